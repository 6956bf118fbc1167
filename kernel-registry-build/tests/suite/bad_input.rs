//! Input that must be refused, with a message that gives its place.

use std::fs;

use insta::assert_snapshot;

use crate::support::{Tree, kernel, module};

pub const KERNEL: &str = "kernel void k(int a) {}\n";

pub fn error(files: &[(&str, &str)]) -> String {
    let tree = Tree::new(files);
    tree.error(&tree.builder())
}

/// The message of the first error.
pub fn cause(files: &[(&str, &str)]) -> String {
    error(files).lines().next().unwrap().trim_start_matches("error: ").to_owned()
}

#[test]
fn unterminated_comment_in_a_nested_header() {
    let files = [("a.cl", "\n#include \"b.h\"\n"), ("b.h", "#include \"c.h\"\n"), ("c.h", "int a;\nint b; /* open\n")];
    assert_snapshot!(error(&files), @r#"
    error: unterminated comment
      --> c.h:2:8
      |
    2 | int b; /* open
      |        ^^
      |
      --> a.cl:2:1
      |
    2 | #include "b.h"
      | -------------- included from here
      |
      --> b.h:1:1
      |
    1 | #include "c.h"
      | -------------- included from here
    "#);
}

#[test]
fn unterminated_comment_or_raw_string_in_a_body() {
    let files = [("a.cl", "kernel void k() {\n  f(); /* open\n}\n"), ("b.cu", "void f() {\n  g(R\"x(open)\");\n}\n")];
    assert_snapshot!(error(&files), @r#"
    error: unterminated comment
      --> a.cl:2:8
      |
    2 |   f(); /* open
      |        ^^

    error: unterminated raw string
      --> b.cu:2:6
      |
    2 |   g(R"x(open)");
      |      ^^
    "#);
}

#[test]
fn unterminated_if() {
    let files = [("a.cl", "#include \"b.h\"\n#endif\n"), ("c.cl", "#include \"b.h\"\n"), ("b.h", "#ifdef A\n#else\n")];
    assert_snapshot!(error(&files), @r#"
    error: `#endif` without `#if`
      --> a.cl:2:1
      |
    2 | #endif
      | ^^^^^^

    error: unterminated `#if`: no `#endif` closes it
      --> b.h:1:1
      |
    1 | #ifdef A
      | ^^^^^^^^
      |
      --> c.cl:1:1
      |
    1 | #include "b.h"
      | -------------- included from here
    "#);
}

#[test]
fn branches_out_of_order() {
    assert_snapshot!(error(&[("a.cl", "#if A\n#else\n#elif B\n#endif\n"), ("b.cl", "int a;\n#else\n")]), @r"
    error: `#elif` after `#else`
      --> a.cl:3:1
      |
    3 | #elif B
      | ^^^^^^^

    error: `#else` without `#if`
      --> b.cl:2:1
      |
    2 | #else
      | ^^^^^
    ");
}

#[test]
fn unterminated_macro_call() {
    let files = [("a.cl", "#include \"b.h\"\n"), ("b.h", "#define F(x) x\n#define G F(1\nG;\n")];
    assert_snapshot!(error(&files), @r#"
    error: the call of the macro `F` has no closing `)`
      --> b.h:3:1
      |
    2 | #define G F(1
      |         - in the expansion of this macro
    3 | G;
      | ^
      |
      --> a.cl:1:1
      |
    1 | #include "b.h"
      | -------------- included from here
    "#);
}

#[test]
fn binary_file() {
    assert_snapshot!(error(&[("a.cl", "#include \"b.h\"\n"), ("b.h", "text\n\x7fELF\x02\0\0")]), @r#"
    error: this is a binary file, not source text: it has a NUL byte
      --> b.h:2:6
      |
    2 | �ELF�
      |    ^
      |
      --> a.cl:1:1
      |
    1 | #include "b.h"
      | -------------- included from here
      |
      = help: if it is UTF-16, save it with a byte order mark, or as UTF-8
    "#);
}

#[test]
fn missing_folder() {
    let tree = Tree::new(&[]);
    let error = tree.error(&kernel_registry_build::Builder::new().dir(tree.path("absent")));
    assert!(error.starts_with("error: cannot read `absent`: "), "{error}");
}

#[cfg(unix)]
#[test]
fn unreadable_files() {
    let tree = Tree::new(&[("a.cl", "#include \"pipe.h\"\n")]);
    crate::support::run(std::process::Command::new("mkfifo").arg(tree.path("pipe.h")));
    std::os::unix::fs::symlink("gone", tree.path("dangling.cl")).unwrap();
    assert_snapshot!(tree.error(&tree.builder()), @r#"
    error: cannot read `dangling.cl`: No such file or directory (os error 2)

    error: cannot read `pipe.h`: it is not a regular file
      --> a.cl:1:1
      |
    1 | #include "pipe.h"
      | ----------------- included from here
    "#);
}

#[test]
fn oversized_file() {
    let tree = Tree::new(&[]);
    fs::File::create(tree.path("a.cl")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_snapshot!(tree.error(&tree.builder()), @r"error: cannot read `a.cl`: it is larger than 64 MiB");
}

#[test]
fn a_fault_in_a_skipped_branch_is_none() {
    let text = format!("#define F(x) x\n#ifdef A\nkernel void F(\n#endif\n{KERNEL}");
    assert_eq!(kernel(&module("a.cl", &text), "k")["active"], true);
}

#[test]
fn the_last_good_output_stays_whole() {
    let (tree, out) = (Tree::new(&[("a.cl", KERNEL), ("b.cl", "kernel void other() {}")]), Tree::new(&[]));
    let generate = || tree.builder().read().and_then(|catalog| catalog.write(out.root()));
    generate().unwrap();
    let good = out.contents();
    assert!(good.contains_key("kernels.rs"));
    tree.write("a.cl", "kernel void renamed() {}");
    tree.write("b.cl", "/* open");
    generate().unwrap_err();
    assert_eq!(out.contents(), good);
}

#[test]
fn a_target_that_is_no_triple_is_refused_where_sizes_depend_on_it() {
    let tree = Tree::new(&[("a.cl", KERNEL), ("b.cu", "__global__ void b(long n) {}")]);
    let builder = tree.builder().target("windows");
    assert!(tree.error(&builder).starts_with("error: \"windows\" is no Rust target triple"));
    assert!(builder.exclude_paths("cu$").read().is_ok());
}
