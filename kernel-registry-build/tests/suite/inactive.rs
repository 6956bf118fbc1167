//! Kernels in branches that are not taken, broken braces, and headers that are read once for several modules.

use std::fmt::Write;

use kernel_registry_build::Builder;
use serde_json::{Value, json};

use crate::support::{Tree, column, json, kernel, module, run, sizes, tool};

/// Each kernel's name and condition, and the warnings.
fn read(file: &str, source: &str) -> (Value, Vec<String>) {
    let tree = Tree::new(&[(file, source)]);
    let read = json(&tree.builder());
    let kernels = read["modules"][0]["kernels"].as_array().unwrap();
    assert!(kernels.iter().all(|kernel| kernel["active"] == kernel["condition"].is_null()));
    (
        kernels.iter().map(|kernel| json!([kernel["name"], kernel["condition"]])).collect(),
        tree.warnings(&tree.builder()),
    )
}

fn assert_quiet(source: &str, expected: Value) {
    assert_eq!(read("a.cl", source), (expected, Vec::new()), "{source}");
}

#[test]
fn an_inactive_kernel_has_its_condition_as_text() {
    let source = "#ifdef A\nkernel void a() {}
        #elif B > 1 || C\nkernel void b() {}
        #  ifndef D\nkernel void nested() {}\n#  endif
        #else\nkernel void c() {}\n#endif";
    let expected = json!([
        ["a", "defined(A)"],
        ["b", "!defined(A) && (B > 1 || C)"],
        ["nested", "!defined(A) && (B > 1 || C) && !defined(D)"],
        ["c", null],
    ]);
    assert_quiet(source, expected);
}

#[test]
fn if_zero_hides_kernels() {
    let source = "#if 0\nkernel void a() {}\n#ifdef X\nkernel void b() {}\n#endif\n#else\nkernel void c() {}\n#endif
        #ifdef X\n#if 0\nkernel void d() {}\n#endif\n#endif";
    assert_quiet(source, json!([["c", null]]));
}

#[test]
fn macros_make_inactive_kernels_too() {
    let source = "#define MAKE(T) kernel void fill_##T(global T* p) {}
        #ifdef FP64\nMAKE(double)\n#define LOCAL(n) kernel void n() {}\nLOCAL(inner)\n#endif
        #ifdef LATER\n#define OTHER(n) kernel void n() {}\n#endif
        #ifdef LATER\nOTHER(other)\n#endif\nMAKE(float)";
    let expected = json!([
        ["fill_double", "defined(FP64)"],
        ["inner", "defined(FP64)"],
        ["other", "defined(LATER)"],
        ["fill_float", null],
    ]);
    assert_quiet(source, expected);
}

#[test]
fn one_name_in_exclusive_branches_is_no_duplicate() {
    let source = "#if A\nkernel void k(int n) {}\n#elif B\nkernel void k(long n) {}\n#else\nkernel void k() {}\n#endif";
    assert_quiet(source, json!([["k", "A"], ["k", "!A && B"], ["k", null]]));
}

#[test]
fn a_skipped_branch_leaves_nothing_behind() {
    let source = "typedef int t;\n#ifdef A\n#define n m\n#pragma pack(1)\ntypedef long t; constant int c = 1;
        kernel void a(t n) {}\n#endif\ntypedef struct { char c; t i; } s; kernel void b(s n) {}";
    let read = module("a.cl", source);
    let b = &kernel(&read, "b")["args"][0];
    assert_eq!((&b["name"], &b["size"], &read["constants"]), (&json!("n"), &json!(8), &json!([])));
}

#[test]
fn split_signatures_do_not_derail_the_file() {
    let next = "kernel void next() {}";
    for (source, expected) in [
        ("kernel void k(int a\n#ifdef B\n, int b\n#endif\n) {}", json!([["k", null], ["next", null]])),
        (
            "#ifdef A\nkernel void a(long n)\n#else\nkernel void b(int n)\n#endif\n{ }",
            json!([["a", "defined(A)"], ["b", null], ["next", null]]),
        ),
        (
            "#ifndef A\nkernel void a(long n,\n#else\nkernel void b(\n#endif\nint m) { }",
            json!([["b", "defined(A)"], ["a", null], ["next", null]]),
        ),
        (
            "#ifndef A\nkernel void a() {\n#else\nkernel void b() {\n#endif\n}",
            json!([["b", "defined(A)"], ["a", null], ["next", null]]),
        ),
        (
            "kernel void\n#ifdef A\na\n#else\nb\n#endif\n(int n) {}",
            json!([["a", "defined(A)"], ["b", null], ["next", null]]),
        ),
        ("#ifdef A\nkernel\n#endif\nvoid a(int n) {}", json!([["a", "defined(A)"], ["next", null]])),
    ] {
        assert_quiet(&format!("{source}\n{next}"), expected);
    }
}

#[test]
fn branches_with_unbalanced_braces_do_not_derail_the_file() {
    let source = "kernel void a(int n) {\n#ifdef A\nif (n) {\n#else\nif (!n) {\n#endif\n}\n#ifdef B\n{\n#endif
        #ifdef B\n}\n#endif\n}\n#ifdef C\nkernel void b() { {\n#endif\n#ifdef D\n} }\n#endif\nkernel void c() {}";
    assert_quiet(source, json!([["a", null], ["b", "defined(C)"], ["c", null]]));
}

#[test]
fn a_surplus_or_missing_brace_warns_and_reading_resumes() {
    for (broken, message) in [
        ("kernel void a() { } }", "closes nothing"),
        ("kernel void a() { if (1) { }", "never closed"),
        ("kernel void a() {}\nint helper() { for (;;) {\n}", "never closed"),
    ] {
        for (file, keyword) in [("a.cl", "kernel"), ("a.cu", "__global__")] {
            let source = format!("{broken}\ntypedef short t;\nkernel void b(t n) {{}}").replace("kernel", keyword);
            let (kernels, warnings) = read(file, &source);
            assert_eq!(kernels, json!([["a", null], ["b", null]]), "{source}");
            assert!(matches!(&warnings[..], [only] if only.contains(message)), "{source}: {warnings:?}");
        }
    }
}

#[test]
fn a_condition_that_cannot_be_evaluated_warns_and_is_not_taken() {
    let (kernels, warnings) = read("a.cl", "#if 8 / BLOCK > 1\nkernel void a() {}\n#else\nkernel void b() {}\n#endif");
    assert_eq!(kernels, json!([["a", "8 / BLOCK > 1"], ["b", null]]));
    assert!(matches!(&warnings[..], [only] if only.contains("unknown-condition")), "{warnings:?}");
}

#[test]
fn inactive_cuda_kernels_keep_their_namespace_and_template() {
    let source = "namespace n {\n#if __CUDA_ARCH__ >= 800\nnamespace m { template <class T> __global__ void a(T) {} }
        #endif\ntemplate <class T> __global__ void b(T) {}\n#ifdef HALF\ntemplate __global__ void b<half>(half);
        #endif\n}\n__global__ void c() {}";
    let expected =
        json!([["n::m::a", "__CUDA_ARCH__ >= 800"], ["n::b", null], ["n::b<__half>", "defined(HALF)"], ["c", null]]);
    assert_eq!(read("a.cu", source), (expected, Vec::new()));
}

#[test]
fn thousands_of_conditionals_are_all_listed() {
    let mut source = String::new();
    for index in 0..3000 {
        writeln!(source, "#if MODE == {}\nkernel void k{index}(int n) {{}}\n#endif", index + 1).unwrap();
    }
    let read = module("a.cl", &source);
    assert_eq!(read["kernels"].as_array().unwrap().len(), 3000);
    assert_eq!(kernel(&read, "k2999")["args"][0]["size"], 4);
}

/// Earlier conditionals choose types for later ones, in each way that sources do it.
const CONFIGURABLE: &str = "
#ifdef FP64
typedef double real;
#else
typedef float real;
#endif
#if WIDTH == 4
#define VECTOR int4
#elif WIDTH == 8
#define VECTOR int8
#else
#define VECTOR int
#endif
typedef struct {
    char tag;
#ifdef EXTRA
    long extra;
#endif
} item;
#ifndef TILE
#define TILE 2
#endif
typedef struct { short at[TILE]; } tile;
#ifdef BIG
#define DERIVED
#endif
#ifdef DERIVED
typedef long index_t;
#else
typedef short index_t;
#endif

#ifdef FP64
kernel void fp64(global real* x, real a) {}
#endif
#if WIDTH == 4
kernel void four(VECTOR v) {}
#elif WIDTH == 8
kernel void eight(VECTOR v) {}
#endif
#if defined(EXTRA) && defined(FP64)
kernel void both(item i, real a) {}
#endif
#if TILE == 16
kernel void tiled(tile t) {}
#endif
#ifdef BIG
kernel void big(index_t i) {}
#endif
#ifdef LOCAL
typedef struct { long r; char c; } own;
kernel void own_type(own o
#ifdef LOCAL
    , uchar3 more
#endif
) {}
#endif
";

#[test]
#[ignore = "needs clang"]
fn inactive_signatures_agree_with_clang_when_switched_on() {
    let tree = Tree::new(&[("a.cl", CONFIGURABLE)]);
    let read = &json(&tree.builder())["modules"][0];
    let switches = [
        ("fp64", "-DFP64"),
        ("four", "-DWIDTH=4"),
        ("eight", "-DWIDTH=8"),
        ("both", "-DEXTRA -DFP64"),
        ("tiled", "-DTILE=16"),
        ("big", "-DBIG"),
        ("own_type", "-DLOCAL"),
    ];
    assert_eq!(column(&read["kernels"], "name"), switches.iter().map(|(name, _)| *name).collect::<Value>());
    for (name, defines) in switches {
        // A prototype that differs from the definition is an error.
        let (mut checks, mut parameters) = (String::new(), Vec::new());
        for arg in kernel(read, name)["args"].as_array().unwrap() {
            let resolved = arg["resolved_type"].as_str().unwrap();
            let space = arg["address_space"].as_str().unwrap_or_default();
            parameters.push(format!("{space} {resolved}"));
            writeln!(checks, "_Static_assert(sizeof({space} {resolved}) == {}, \"\");", arg["size"]).unwrap();
        }
        tree.write("check.c", format!("{CONFIGURABLE}{checks}kernel void {name}({});", parameters.join(", ")));
        let options = format!("-x cl -cl-std=CL1.2 -target spir64 -fsyntax-only {defines}");
        run(tool("CLANG", "clang-15").args(options.split(' ')).arg(tree.path("check.c")));
    }
}

#[test]
fn an_inactive_signature_never_takes_a_size_from_the_other_branch() {
    // More configurations than the reader tries one by one.
    let mut source = String::new();
    for index in 0..60 {
        writeln!(source, "#ifdef W{index}\ntypedef long t{index};\n#else\ntypedef char t{index};\n#endif").unwrap();
        writeln!(source, "#ifdef W{index}\nkernel void k{index}(t{index} n) {{}}\n#endif").unwrap();
    }
    let read = module("a.cl", &source);
    assert_eq!(kernel(&read, "k0")["args"][0]["size"], 8);
    for index in 0..60 {
        let args = &kernel(&read, &format!("k{index}"))["args"];
        assert!(args[0]["size"] == 8 || args[0]["size"].is_null(), "{args}");
    }
}

#[test]
fn a_shared_header_reads_the_same_as_in_a_module_alone() {
    let header = "#pragma once\n#ifndef REAL\n#define REAL float\n#endif\n#pragma pack(push, 2)
        namespace n { template <class T> struct Box { char c; T t; }; struct Late; using Real = Box<REAL>; }
        __constant__ n::Real scale[__COUNTER__ + 1]; extern __shared__ int pool[]; texture<REAL> image;
        /// Shared.
        template <class T> __global__ void fill(n::Box<T> b) {}
        __global__ void early(n::Late* p) {}
        #ifdef EXTRA\n__global__ void extra(n::Real r) {}\n#endif\n";
    let body = "#include \"common.h\"\nstruct n::Late { char c; LATE l; }; using namespace n;
        template __global__ void fill<LATE>(Box<LATE>);
        __global__ void own(Real r, Box<LATE> b, Late l) { pool[0] = 1; }";
    let starts = ["", "", "#define REAL double\n", "#define EXTRA\n", "#pragma pack(1)\n", "#include \"open.h\"\n", ""];
    let tree = Tree::new(&[("common.h", header), ("open.h", "typedef int")]);
    for (index, start) in starts.iter().enumerate() {
        let late = ["char", "int", "double"][index % 3];
        tree.write(&format!("m{index}.cu"), format!("{start}{}", body.replace("LATE", late)));
    }
    let together = json(&tree.builder());
    assert_eq!(column(&kernel(&together["modules"][1], "own")["args"], "size"), json!([6, 6, 6]));
    for index in 0..starts.len() {
        let alone = json(&Builder::new().file(tree.path(&format!("m{index}.cu"))));
        assert_eq!(together["modules"][index], alone["modules"][0], "module {index}");
    }
}

#[test]
fn a_long_macro_of_statements_may_still_make_a_kernel() {
    let source = "#define HEAD(name) kernel void name(global int* first)\n\
        #define MAKE(name) HEAD(name) { first[0] = first[1] + first[2] + first[3] + first[4] + first[5]; }\n\
        #ifdef MORE\nMAKE(inactive)\n#endif\nMAKE(active)";
    let kernels = &module("m.cl", source)["kernels"];
    assert_eq!(
        (column(kernels, "name"), column(kernels, "active")),
        (json!(["inactive", "active"]), json!([false, true]))
    );
}

#[test]
fn a_size_is_unknown_if_another_configuration_of_the_kernel_has_another() {
    for (choice, test, expected) in [
        ("#ifndef T\n#define T float\n#endif", "defined T && X", "?"),
        ("#if BITS == 64\n#define T long\n#else\n#define T int\n#endif", "BITS > 0", "?"),
        ("#if BITS == 64\n#define T long\n#else\n#define T int\n#endif", "BITS > 64", "4"),
        ("#ifdef D\n#define USE 1\n#define T long\n#else\n#define USE 0\n#define T int\n#endif", "USE", "8|?"),
        ("typedef struct { char c[N]; } T;", "N == 3", "3"),
    ] {
        let read = module("a.cl", &format!("{choice}\n#if {test}\nkernel void k(T x) {{}}\n#endif"));
        let found = sizes(kernel(&read, "k"));
        assert!(expected.split('|').any(|size| size == found), "{choice} {test}: {found}");
    }
}

#[test]
fn a_skipped_branch_may_redefine_a_built_in_type() {
    for (option, ty, expected) in [("A", "float", "8"), ("B", "float", "?"), ("B", "uint", "?")] {
        let source =
            format!("#ifdef {option}\n#define {ty} double\n#endif\n#ifdef A\nkernel void k({ty} x) {{}}\n#endif");
        let found = sizes(kernel(&module("a.cl", &source), "k"));
        assert!(found == expected || found == "?", "{source}: {found}");
    }
}

#[test]
fn an_open_address_space_leaves_the_sizes_known() {
    let choice = "#ifdef L\n#define SPACE local\n#else\n#define SPACE global\n#endif";
    let read = module("a.cl", &format!("{choice}\n#ifdef K\nkernel void k(SPACE float* a, long n) {{}}\n#endif"));
    assert_eq!(sizes(kernel(&read, "k")), "4 8");
}
