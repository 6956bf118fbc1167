//! Warnings: which there are, how they are grouped, and their levels.

use insta::assert_snapshot;
use kernel_registry_build::{Builder, Warning};

use crate::support::Tree;

const KERNEL: &str = "kernel void k(global int* a) {}\n";

#[test]
fn a_duplicate_name_shows_both_places() {
    let tree = Tree::new(&[("a.cl", KERNEL), ("b.cl", KERNEL)]);
    assert_snapshot!(tree.warnings(&tree.builder()).join("\n"), @"
    warning[duplicate-name]: several kernels are called `k`
      --> a.cl:1:13
      |
    1 | kernel void k(global int* a) {}
      |             ^
      |
      --> b.cl:1:13
      |
    1 | kernel void k(global int* a) {}
      |             - another one
      |
      = help: lookup by name gives the first; `kernels_named` and the generated items reach each of them
    ");
}

#[test]
fn one_definition_through_two_modules_is_no_duplicate_and_neither_are_exclusive_branches() {
    let include = "#include \"k.h\"\n";
    let branches = "#ifdef A\nkernel void twin(int a) {}\n#else\nkernel void twin(long a) {}\n#endif\n";
    let tree = Tree::new(&[
        ("a.cl", include),
        ("b.cl", include),
        ("k.h", &format!("{KERNEL}{branches}")),
        ("c.cl", "kernel void k(global int* a);"),
    ]);
    assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
}

#[test]
fn system_and_toolkit_headers_never_warn() {
    let headers =
        ["cuda_fp16.h", "cuda_runtime.h", "stdint.h", "cstdio", "cub/cub.cuh", "curand_kernel.h", "sys/types.h"];
    let includes: String = headers.iter().map(|name| format!("#include <{name}>\n#include \"{name}\"\n")).collect();
    let tree = Tree::new(&[("m.cu", &format!("{includes}#include <some_library.h>\n__global__ void k() {{}}"))]);
    assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
}

#[test]
fn a_missing_header_suggests_the_folder_that_has_it() {
    let module = format!("#include \"lib/types.h\"\n#include <util.h>\n#include \"cuda_utils.h\"\n{KERNEL}");
    let tree = Tree::new(&[("src/k/m.cl", &module), ("src/lib/types.h", ""), ("src/k/include/util.h", "")]);
    let builder = Builder::new().dir(tree.path("src/k"));
    assert_snapshot!(tree.warnings(&builder).join("\n"), @r#"
    warning[missing-header]: the header `lib/types.h` is not found
      --> src/k/m.cl:1:1
      |
    1 | #include "lib/types.h"
      | ^^^^^^^^^^^^^^^^^^^^^^
      |
      = the header `util.h` is not found (src/k/m.cl:2)
      = the header `cuda_utils.h` is not found (src/k/m.cl:3)
      = help: add `.include_dir("src")`, or `-I` for the CLI
      = help: add `.include_dir("src/k/include")`, or `-I` for the CLI
    "#);
}

#[test]
fn a_kind_is_one_warning_however_often_it_arises() {
    let module = |name| format!("#include \"h.h\"\nkernel void {name}(DATA_T a, OTHER_T b) {{}}\n");
    let tree = Tree::new(&[("a.cl", &module("a")), ("b.cl", &module("b")), ("h.h", "#error no type\n")]);
    assert_snapshot!(tree.warnings(&tree.builder()).join("\n\n"), @"
    warning[error-directive]: #error no type
      --> h.h:1:1
      |
    1 | #error no type
      | ^^^^^^^^^^^^^^

    warning[unknown-type]: the size of `DATA_T` is unknown
      --> a.cl:2:13
      |
    2 | kernel void a(DATA_T a, OTHER_T b) {}
      |             ^
      |
      = also in 1 other place
      = the size of `OTHER_T` is unknown (a.cl:2 and 1 other place)
      = help: if it is given at run time, add a define or a variant for it
    ");
}

#[test]
fn kinds_are_allowed_or_denied_singly_or_together() {
    let tree = Tree::new(&[("a.cl", "#error stop\nkernel void k(DATA_T a) {}\n")]);
    let kinds = |builder: Builder| {
        tree.warnings(&builder).iter().map(|text| text.split(':').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(kinds(tree.builder()), ["warning[error-directive]", "warning[unknown-type]"]);
    assert_eq!(kinds(tree.builder().allow(Warning::UnknownType)), ["warning[error-directive]"]);
    assert_eq!(kinds(tree.builder().deny(Warning::UnknownType).allow(Warning::All)), [""; 0]);
    let denied = tree.error(&tree.builder().deny(Warning::All).allow(Warning::ErrorDirective));
    assert!(
        denied.starts_with("error[unknown-type]: the size of `DATA_T` is unknown") && !denied.contains("stop"),
        "{denied}"
    );
}

#[test]
fn to_deny_all_leaves_the_level_of_a_kind_that_it_does_not_cover() {
    let source = "#ifdef cl_khr_fp64\ntypedef double T;\n#else\ntypedef float T;\n#endif\nkernel void k(T x) {}";
    let tree = Tree::new(&[("a.cl", source)]);
    let builder = || tree.builder().allow(Warning::UnknownType);
    assert!(tree.warnings(&builder()).concat().contains("[doubtful-macro]"));
    let others = |builder: kernel_registry_build::Builder| builder.deny(Warning::All).allow(Warning::UnknownType);
    assert_eq!(tree.warnings(&others(builder().allow(Warning::DoubtfulMacro))), [""; 0]);
    assert!(tree.error(&others(builder().deny(Warning::DoubtfulMacro))).starts_with("error[doubtful-macro]"));
}

#[test]
fn an_empty_tree_warns() {
    let tree = Tree::new(&[("a.cl", "KERNEL_WORD void k() {}")]);
    assert!(tree.warnings(&tree.builder())[0].starts_with("warning[no-kernels]"));
}
