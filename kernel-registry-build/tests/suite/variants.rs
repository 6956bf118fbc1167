//! Defines, variants, forced includes and headers supplied as text.

use kernel_registry_build::Variant;
use serde_json::json;

use crate::support::{Tree, column, json};

#[test]
fn each_variant_is_read_on_its_own_and_carries_its_options() {
    let tree = Tree::new(&[("m.cl", "kernel void k(REAL x) {}\n#if WIDE\nkernel void extra() {}\n#endif")]);
    let wide = Variant::new("f64").define("REAL", "double").option("-DWIDE").option("-cl-mad-enable");
    let builder = tree.builder().define("REAL", "float").variant("m.cl", Variant::new("f32")).variant("m.cl", wide);
    let modules = &json(&builder)["modules"];
    assert_eq!(column(modules, "variant"), json!(["f32", "f64"]));
    assert_eq!(column(modules, "options"), json!([["-DREAL=float"], ["-DREAL=double", "-DWIDE=1", "-cl-mad-enable"]]));
    assert_eq!([0, 1].map(|at| modules[at]["kernels"][0]["args"][0]["size"].clone()), [4, 8]);
    assert_eq!([0, 1].map(|at| modules[at]["kernels"][1]["active"].clone()), [false, true]);
    assert_eq!(tree.warnings(&builder), [""; 0]);
}

#[test]
fn one_string_may_hold_several_options_and_the_language_version_reaches_the_reader() {
    let tree =
        Tree::new(&[("m.cl", "#if __OPENCL_C_VERSION__ == 200 && A == 1 && B == 2\nkernel void k() {}\n#endif")]);
    let variant = Variant::new("v").option("-DA=2 - 1  -cl-std=CL2.0 -D B=2");
    let module = &json(&tree.builder().variant("m.cl", variant))["modules"][0];
    assert_eq!(module["options"], json!(["-DA=2 - 1", "-DB=2", "-cl-std=CL2.0"]));
    assert_eq!(module["kernels"][0]["active"], true);
}

#[test]
fn a_define_for_reading_alone_reaches_neither_the_options_nor_the_program() {
    let tree = Tree::new(&[("m.cl", "#if WIDE == 2 && !defined(GONE)\nkernel void k(REAL x) {}\n#endif")]);
    let builder = tree.builder().define("WIDE", 1).define("GONE", 1).assume_defined("REAL", "float");
    let builder = builder.assume_defined("WIDE", 2).assume_undefined("GONE").define("REAL", "long");
    let module = &json(&builder)["modules"][0];
    assert_eq!((&module["kernels"][0]["active"], &module["kernels"][0]["args"][0]["size"]), (&json!(true), &json!(8)));
    assert_eq!(module["options"], json!(["-DREAL=long"]));
    let program = builder.read().unwrap().program("m.cl", None).unwrap();
    assert_eq!(Vec::from_iter(program.lines().filter(|line| line.starts_with("#define"))), ["#define REAL long"]);
}

#[test]
fn a_devices_own_macro_is_for_reading_alone_however_it_is_defined() {
    let own = "cl_khr_fp16 cl_intel_subgroups cles_khr_int64 __opencl_c_fp64 __cl_clang_bitfields __OPENCL_VERSION__ \
        __IMAGE_SUPPORT__ CL_VERSION_2_1 FP_FAST_FMAF";
    let users = "cl_float cl_my_flag USE_cl_khr_fp16";
    for name in own.split(' ').chain(users.split(' ')) {
        let tree = Tree::new(&[("m.cl", &format!("#if {name} == 7\nkernel void k() {{}}\n#endif"))]);
        let with = |variant| tree.builder().variant("m.cl", variant);
        let (plain, is_given) = (Variant::new("v"), users.split(' ').any(|it| it == name));
        for builder in [
            with(plain.clone()).define(name, 7),
            with(plain.clone().define(name, 7)),
            with(plain.option(format!("-D {name}=7"))),
        ] {
            let module = &json(&builder)["modules"][0];
            assert_eq!(module["kernels"][0]["active"], true, "{name}");
            assert_eq!(module["options"] != json!([]), is_given, "{name}");
            let program = builder.read().unwrap().program("m.cl", Some("v")).unwrap();
            assert_eq!(program.contains("#define"), is_given, "{program}");
        }
    }
}

#[test]
fn a_variant_needs_its_module_and_a_name_of_its_own() {
    let tree = Tree::new(&[("m.cl", "")]);
    let with =
        |module| tree.error(&tree.builder().variant("m.cl", Variant::new("a")).variant(module, Variant::new("a")));
    assert!(with("other.cl").starts_with("error: the variant `a` is for `other.cl`, but there is no such module"));
    assert_eq!(with("m.cl"), "error: `m.cl` has two variants called `a`");
}

#[test]
fn forced_includes_and_supplied_headers_come_before_and_into_the_module() {
    let tree = Tree::new(&[
        ("m.cl", "#include <generated/size.h>\nkernel void k(A a, B b, C c) {}"),
        ("first.h", "typedef char A;"),
    ]);
    let builder = tree
        .builder()
        .header_text("second.h", "typedef struct { A bytes[3]; } B;\r\n")
        .header_text("generated/size.h", "typedef long C;")
        .force_include(tree.path("first.h"))
        .force_include("second.h");
    let found = json(&builder);
    assert_eq!(column(&found["modules"][0]["kernels"][0]["args"], "size"), json!([1, 3, 8]));
    assert_eq!(found["headers"], json!(["first.h", "generated/size.h", "second.h"]));
    let program = builder.read().unwrap().program("m.cl", None).unwrap();
    assert!(
        program.find("char A;") < program.find("} B;") && program.find("} B;") < program.find("long C;"),
        "{program}"
    );
    assert!(tree.error(&tree.builder().force_include("absent.h")).starts_with("error: cannot read `absent.h`"));
}

#[test]
fn a_define_cannot_reach_beyond_its_line() {
    let tree = Tree::new(&[("m.cl", "kernel void NAME(k)() {}")]);
    assert_eq!(json(&tree.builder().define("NAME(x)", "x##_1"))["modules"][0]["kernels"][0]["name"], "k_1");
    for (name, value) in [("A", "1\n#error"), ("A", "/* open"), ("A", "1 \\"), ("A B", "1"), ("", "1"), ("1A", "1")] {
        assert!(tree.error(&tree.builder().define(name, value)).starts_with("error: cannot define"), "{name} {value}");
    }
}
