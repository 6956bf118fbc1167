//! The macros that no source defines: the compiler's, and those of headers that are not read.

use std::fmt::Write;
use std::process::Command;

use kernel_registry_build::Warning;

use crate::support::{Tree, json, kernel, module, run, sizes, tool};

/// A module whose kernel `k` has an argument of 8 bytes if the test holds, and of 4 otherwise.
fn choosing(file: &str, prelude: &str, test: &str) -> Tree {
    let keyword = if file.ends_with(".cu") { "__global__" } else { "kernel" };
    let choice = format!("#if {test}\ntypedef double T;\n#else\ntypedef int T;\n#endif");
    Tree::new(&[(file, &format!("{prelude}\n{choice}\n{keyword} void k(T x, short y) {{}}"))])
}

fn outcome(file: &str, prelude: &str, test: &str) -> (String, Vec<String>) {
    let tree = choosing(file, prelude, test);
    let builder = tree.builder().target("x86_64-unknown-linux-gnu");
    (sizes(kernel(&json(&builder)["modules"][0], "k")), tree.warnings(&builder))
}

/// Tests each macro that the compiler lists, and its value if that is a plain number. None may come out false.
fn check_against(mut compiler: Command, file: &str, prelude: &str, least_percent_known: usize) {
    let tree = Tree::new(&[(file, prelude)]);
    let listing = run(compiler.arg(tree.path(file)));
    let keyword = if file.ends_with(".cu") { "__global__" } else { "kernel" };
    let (mut source, mut tests) = (prelude.to_owned(), Vec::new());
    for line in listing.lines().filter_map(|line| line.strip_prefix("#define ")) {
        let (name, value) = line.split_once([' ', '(']).unwrap_or((line, ""));
        tests.push(format!("defined({name})"));
        let is_number = value.trim_end_matches(['U', 'L']).parse::<u64>().is_ok();
        tests.extend(is_number.then(|| format!("{name} == {value}")));
    }
    for (index, test) in tests.iter().enumerate() {
        writeln!(source, "#if {test}\ntypedef double T{index};\n#else\ntypedef int T{index};\n#endif").unwrap();
        writeln!(source, "{keyword} void k{index}(T{index} x) {{}}").unwrap();
    }
    let all = Vec::from_iter(module(file, &source)["kernels"].as_array().unwrap().iter().map(sizes));
    let wrong = Vec::from_iter(tests.iter().zip(&all).filter(|(_, size)| *size == "4").map(|(test, _)| test));
    assert!(all.len() == tests.len() && wrong.is_empty(), "these read as false: {wrong:?}");
    let known = all.iter().filter(|size| *size == "8").count();
    assert!(known * 100 >= all.len() * least_percent_known, "only {known} of {} tests are known", all.len());
}

#[test]
#[ignore = "needs clang"]
fn no_macro_of_clang_reads_as_zero() {
    for target in ["spir64", "x86_64-linux-gnu", "aarch64-linux-gnu", "amdgcn-amd-amdhsa", "nvptx64-nvidia-nvcl"] {
        let mut clang = tool("CLANG", "clang-15");
        clang.args(["-E", "-dM", "-cl-std=CL1.2", "-nogpulib", "-target", target]);
        check_against(clang, "a.cl", "", 50);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn no_macro_of_nvcc_reads_as_zero() {
    let headers = "cassert cfloat climits cmath cstdint cstdio vector cuda.h cuda_bf16.h cuda_fp16.h math_constants.h";
    for prelude in [String::new(), headers.split(' ').map(|header| format!("#include <{header}>\n")).collect()] {
        let mut nvcc = tool("NVCC", "nvcc");
        nvcc.args(["-E", "-std=c++17", "-arch=sm_75", "-Xcompiler", "-dM"]);
        check_against(nvcc, "a.cu", &prelude, 50);
    }
}

#[test]
fn what_every_compiler_defines_is_known() {
    for (file, prelude, test) in [
        ("a.cl", "", "FLT_MANT_DIG == 24 && defined M_PI_F && defined(CLK_LOCAL_MEM_FENCE) && !defined __CUDACC__"),
        ("a.cu", "", "__BYTE_ORDER__ != __ORDER_BIG_ENDIAN__ && __SIZEOF_INT128__ && __cpp_if_constexpr >= 201606"),
        ("a.cu", "#include <cstdint>", "SIZE_MAX > UINT32_MAX && UINTPTR_MAX == 0xffffffffffffffffULL"),
        ("a.cu", "#include <float.h>", "DBL_MANT_DIG == 53 && !defined _WIN32"),
        ("a.cl", "#undef M_PI_F", "!defined M_PI_F"),
        ("a.cu", "", "defined(__GNUC__) && __GNUC__ >= 4"),
    ] {
        assert_eq!(outcome(file, prelude, test), ("8 2".into(), vec![]), "{test}");
    }
}

#[test]
fn what_depends_on_a_doubtful_macro_is_unknown() {
    for (file, prelude, test, name) in [
        ("a.cl", "", "defined cl_khr_fp64", "cl_khr_fp64"),
        ("a.cl", "", "__clang_major__ >= 10", "__clang_major__"),
        ("a.cl", "#ifdef __NV_CL_C_VERSION\n#define WIDE 1\n#endif", "WIDE", "__NV_CL_C_VERSION"),
        ("a.cu", "", "__GNUC__ > 12", "__GNUC__"),
        ("a.cu", "#include <cublas_v2.h>", "CUBLAS_VER_MAJOR >= 12", "CUBLAS_VER_MAJOR"),
        ("a.cu", "#include <library/config.h>", "LIBRARY_WIDE", "LIBRARY_WIDE"),
    ] {
        let (sizes, warnings) = outcome(file, prelude, test);
        assert_eq!(sizes, "? 2", "{test}");
        assert!(warnings.len() == 1 && warnings[0].contains(&format!("depends on `{name}`")), "{warnings:?}");
    }
}

#[test]
fn guards_own_names_and_options_are_not_doubtful() {
    let unread = "#include <library/config.h>\n";
    assert_eq!(outcome("a.cl", "", "USE_DOUBLE"), ("4 2".into(), vec![]));
    assert_eq!(
        outcome("a.cu", &format!("{unread}#ifndef WIDE\n#define WIDE 1\n#endif"), "WIDE"),
        ("8 2".into(), vec![])
    );
    assert_eq!(
        outcome("a.cu", &format!("{unread}#ifndef A_H\n#define A_H\n#define W 1\n#endif"), "W"),
        ("8 2".into(), vec![])
    );
}

#[test]
fn a_doubt_that_changes_no_declaration_costs_nothing() {
    let prelude =
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define W 1\n#else\n#define W 2\n#endif";
    assert_eq!(outcome("a.cl", prelude, "W"), ("8 2".into(), vec![]));
}

#[test]
fn a_system_header_casts_no_doubt_on_an_option() {
    for header in ["mutex", "sys/mman.h", "cublas_v2.h"] {
        assert_eq!(outcome("a.cu", &format!("#include <{header}>"), "defined CUDA_USE_DOUBLE"), ("4 2".into(), vec![]));
    }
}

#[test]
fn a_doubt_reaches_through_headers_members_and_later_definitions() {
    let tree = Tree::new(&[
        ("wide.h", "#define float double\n"),
        ("member.h", "typedef struct { int a;\n#ifdef cl_khr_fp16\nint b;\n#endif\n} S;\n"),
        ("a.cl", "#ifdef cl_khr_fp64\n#include \"wide.h\"\n#endif\nkernel void k(float x, int n) {}"),
        ("b.cl", "#include \"member.h\"\nkernel void k(S x, int n) {}"),
        ("c.cl", "#include \"member.h\"\nkernel void k(global S* x, int n) {}"),
        (
            "d.cl",
            "kernel void k(global struct L* x, int n) {}\nstruct L { int a;\n#ifdef cl_khr_fp16\nint b;\n#endif\n};",
        ),
        ("e.cl", "kernel void k(int n,\n#ifdef cl_khr_fp16\nchar extra,\n#endif\nlong m) {}"),
    ]);
    let read = json(&tree.builder());
    let found = Vec::from_iter(read["modules"].as_array().unwrap().iter().map(|it| sizes(kernel(it, "k"))));
    assert_eq!(found, ["? 4", "? 4", "? 4", "? 4", "4 ?"]);
}

#[test]
fn beyond_the_limit_of_choices_plain_arguments_stay_known() {
    let members = String::from_iter((0..12).map(|it| format!("#ifdef cl_khr_{it}\nint m{it};\n#endif\n")));
    let source = format!("typedef struct {{ int a;\n{members}}} S;\nkernel void k(global float* x, S s, uint n) {{}}");
    assert_eq!(sizes(kernel(&module("a.cl", &source), "k")), "4 ? 4");
}

#[test]
fn a_doubtful_constant_is_left_out() {
    let source = "#ifdef __clang__\n#define C_A 1\n#else\n#define C_A 2\n#endif\n#define C_B (C_A + 1)\n#define C_C 3\nkernel void k() {}";
    let tree = Tree::new(&[("in/a.cl", source), ("in/b.cu", "#define C_D __GNUC__\n__global__ void j() {}")]);
    tree.builder().constants("^C_").out_dir(tree.path("out")).generate().unwrap();
    let code = std::fs::read_to_string(tree.path("out/kernels.rs")).unwrap();
    assert_eq!(
        ["C_A", "C_B", "C_C", "C_D"].map(|name| code.contains(&format!("const {name}"))),
        [false, false, true, false]
    );
}

#[test]
fn a_build_script_settles_a_doubt() {
    let tree = choosing("a.cl", "", "defined cl_khr_fp64");
    for (builder, expected) in [
        (tree.builder().assume_defined("cl_khr_fp64", "1"), "8 2"),
        (tree.builder().assume_undefined("cl_khr_fp64"), "4 2"),
    ] {
        assert_eq!(sizes(kernel(&json(&builder)["modules"][0], "k")), expected);
        assert!(tree.warnings(&builder).is_empty());
    }
    assert!(tree.builder().deny(Warning::All).read().is_ok());
    assert!(tree.builder().deny(Warning::DoubtfulMacro).read().is_err());
}

#[test]
fn floating_constants_are_evaluated_as_in_c() {
    let cases = [
        ("(2.0f * M_PI_F)", "f32 = 6.2831855"),
        ("FLT_EPSILON", "f32 = 1.1920929e-7"),
        ("-INFINITY", "f32 = f32::from_bits(4286578688)"),
        ("(5u > 2 ? 1.5f : 2.5f)", "f32 = 1.5"),
        ("((1 ? 2 : 2.5f) / 4)", "f32 = 0.5"),
        ("(1 / 2 * 3.0)", "f64 = 0.0"),
        ("((int)2.7f)", "i32 = 2"),
        ("((uchar)(FLT_MAX > 1.0f) + (int)-2.7)", "i32 = -1"),
        ("((float)1 / 4)", "f32 = 0.25"),
        ("((int)1e20f)", ""),
        ("(1.0f % 2)", ""),
    ];
    let defines =
        String::from_iter(cases.iter().zip(0..).map(|((text, _), index)| format!("#define C_{index} {text}\n")));
    let tree = Tree::new(&[("in/a.cl", &format!("{defines}kernel void k() {{}}"))]);
    tree.builder().constants("^C_").out_dir(tree.path("out")).generate().unwrap();
    let code = std::fs::read_to_string(tree.path("out/kernels.rs")).unwrap().replace(' ', "");
    for ((text, expected), index) in cases.iter().zip(0..) {
        let found =
            code.split_once(&format!("constC_{index}:")).map_or("", |(_, rest)| rest.split(';').next().unwrap());
        assert_eq!(found, expected.replace(' ', ""), "{text}");
    }
}

#[test]
fn each_branch_of_a_doubt_may_have_its_own_version_of_a_kernel() {
    for (test, ty, expected, warnings) in [
        ("defined cl_khr_fp64", "double", "? 4", 1),
        ("HAS_DOUBLE", "double", "? 4", 1),
        ("defined cl_khr_fp64", "float", "4 4", 0),
        ("defined USE_DOUBLE", "double", "4 4", 0),
    ] {
        let source = format!(
            "#ifdef cl_khr_fp64\n#define HAS_DOUBLE 1\n#endif
            #if {test}\nkernel void k({ty} x, int n) {{}}\n#else\nkernel void k(float x, int n) {{}}\n#endif"
        );
        let tree = Tree::new(&[("a.cl", &source)]);
        let active = &json(&tree.builder())["modules"][0]["kernels"][1];
        assert_eq!((&*sizes(active), tree.warnings(&tree.builder()).len()), (expected, warnings), "{source}");
    }
}
