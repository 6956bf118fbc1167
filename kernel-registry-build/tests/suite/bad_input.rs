//! Input that must be refused, input that is made to cost too much, and honest input that is only large.
//!
//! No test looks at a clock. The hostile cases are so large that exponential or quadratic work would never end.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use insta::assert_snapshot;

use crate::support::{Tree, column, kernel, module};

const KERNEL: &str = "kernel void k(int a) {}\n";
const DEEP: usize = 100_000;

fn error(files: &[(&str, &str)]) -> String {
    let tree = Tree::new(files);
    tree.error(&tree.builder())
}

/// The message of the first error.
fn cause(files: &[(&str, &str)]) -> String {
    error(files).lines().next().unwrap().trim_start_matches("error: ").to_owned()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn nested(open: &str, inside: &str, close: &str) -> String {
    [&open.repeat(DEEP), inside, &close.repeat(DEEP)].concat()
}

/// Macros `M0` to `M40`, each twice the one before.
fn doubling(first: &str) -> String {
    format!("#define M0 {first}\n") + &numbered(40, |n| format!("#define M{} M{n} M{n}\n", n + 1))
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

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|at| at.file_type().is_file());
    files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
}

#[test]
fn the_last_good_output_stays_whole() {
    let (tree, out) = (Tree::new(&[("a.cl", KERNEL), ("b.cl", "kernel void other() {}")]), Tree::new(&[]));
    let generate = || tree.builder().read().and_then(|catalog| catalog.write(out.root()));
    generate().unwrap();
    let good = contents(out.root());
    assert!(good.contains_key(&out.path("kernels.rs")));
    tree.write("a.cl", "kernel void renamed() {}");
    tree.write("b.cl", "/* open");
    generate().unwrap_err();
    assert_eq!(contents(out.root()), good);
}

#[test]
fn macro_bomb_shows_its_macros_and_includes() {
    let header = doubling("x") + "M40\n";
    assert_snapshot!(error(&[("a.cl", "#include \"b.h\"\n"), ("b.h", &header)]), @r#"
    error: a macro call expands to more than 4 million tokens
       --> b.h:42:1
       |
    38 | #define M37 M36 M36
       |         --- in the expansion of this macro
    39 | #define M38 M37 M37
       |         --- in the expansion of this macro
    40 | #define M39 M38 M38
       |         --- in the expansion of this macro
    41 | #define M40 M39 M39
       |         --- in the expansion of this macro
    42 | M40
       | ^^^
       |
       --> a.cl:1:1
       |
     1 | #include "b.h"
       | -------------- included from here
       |
       = help: look for a macro or a header that repeats itself at every level
    "#);
}

#[test]
fn macro_bombs() {
    let calls = "D(".repeat(40) + "x" + &")".repeat(40);
    let bombs = [
        doubling("") + "M40",
        doubling("+ 1") + "#if M40\n#endif",
        doubling("x") + "#include M40",
        doubling("x") + "#ifdef A\nkernel void k(M40) {}\n#endif",
        doubling("__LINE__ __FILE__ __COUNTER__ _Pragma(\"pack(push, 1)\")") + "M40",
        doubling("+ ## warns") + "M40",
        doubling("x") + &"M17 ".repeat(1000),
        format!("#define D(x) x x\n{calls}"),
        format!("#define C(x) x ## x\n#define D(x) C(x)\n{calls}"),
        format!("#define S(x) #x\n#define D(x) S(x)\n{calls}"),
        format!("#define F(x) {}\n{}", "x ".repeat(DEEP), "F() ".repeat(DEEP)),
        format!("#define F(...) {}\nF({})", ", ## __VA_ARGS__".repeat(DEEP), "x ".repeat(DEEP)),
        format!("#define F(x, y) x\n{}", nested("F(", "x", ")")),
    ];
    for (index, bomb) in bombs.iter().enumerate() {
        let cause = cause(&[("a.cl", bomb)]);
        assert!(cause.ends_with(" million tokens"), "bomb {index}: {cause}");
    }
}

#[test]
fn a_bomb_in_an_opencl_body_is_stepped_over() {
    let text = doubling("x;") + "kernel void k() { M40 }";
    assert_eq!(kernel(&module("a.cl", &text), "k")["active"], true);
}

#[test]
fn include_cycle() {
    let files = [("a.cl", "#include \"b.h\"\n"), ("b.h", "#include \"c.h\"\n"), ("c.h", "#include \"b.h\"\n")];
    assert_snapshot!(error(&files), @r#"
    error: includes are nested more than 200 deep
      --> c.h:1:1
      |
    1 | #include "b.h"
      | ^^^^^^^^^^^^^^
      |
      --> a.cl:1:1
      |
    1 | #include "b.h"
      | -------------- included from here
      |
      --> b.h:1:1
      |
    1 | #include "c.h"
      | -------------- included from here
      |
      = help: a file that includes itself, directly or not, needs an include guard or `#pragma once`
    "#);
}

#[test]
fn include_bombs() {
    let cause = |module: &str, leaf: &str| {
        let tree = Tree::new(&[("a.cl", module), ("0.h", leaf)]);
        (0..40).for_each(|n| tree.write(&format!("{}.h", n + 1), format!("#include \"{n}.h\"\n").repeat(2)));
        tree.error(&tree.builder()).lines().next().unwrap().to_owned()
    };
    let long_condition = format!("#if {}1\n#endif", "1 + ".repeat(10_000));
    let causes = [
        cause("#include \"40.h\"", ""),
        cause("#include \"40.h\"", "#include \"missing.h\""),
        cause("#include \"40.h\"", &long_condition),
        cause("#ifdef A\n#include \"40.h\"\n#endif", KERNEL),
        cause("#if 0\n#include \"40.h\"\n#endif", KERNEL),
    ];
    assert_snapshot!(causes.join("\n"), @r"
    error: macros and includes expand to more than 4 million tokens
    error: macros and includes expand to more than 4 million tokens
    error: macros and includes expand to more than 5 million tokens
    error: macros and includes expand to more than 4 million tokens
    error: with its includes in place, the module is larger than 256 MiB
    ");
}

#[test]
fn deep_nesting_is_refused() {
    let cases = [
        nested("(", "", ")"),
        format!("kernel void k(int {}) {{}}", nested("(", "a", ")")),
        format!("int a{};", nested("[", "1", "]")),
        nested("struct {", "int a;", "} a;"),
        nested("#if 1\n", "", "#endif\n"),
        format!("#if {}\n#endif", nested("(", "1", ")")),
        format!("#if {}\n#endif", nested("- ", "1", "")),
        format!("#if {}\n#endif", nested("1 ? ", "1", " : 1")),
        format!("#define F(x) x\n{}", nested("F(", "1", ")")),
        format!("#define F(x) x\n{}M0", numbered(1000, |n| format!("#define M{n} F(M{})\n", n + 1))),
    ];
    let mut causes: Vec<_> = cases.iter().map(|text| cause(&[("a.cl", text)])).collect();
    causes.push(cause(&[("a.cu", &nested("namespace a {", "", "}"))]));
    let header = "#if 1\n".repeat(200) + "#include \"a.h\"\n" + &"#endif\n".repeat(200);
    causes.push(cause(&[("a.cl", "#include \"a.h\""), ("a.h", &header)]));
    assert_snapshot!(causes.join("\n"), @r"
    brackets are nested more than 256 deep
    brackets are nested more than 256 deep
    brackets are nested more than 256 deep
    brackets are nested more than 256 deep
    conditionals are nested more than 256 deep
    the condition is nested more than 256 deep
    the condition is nested more than 256 deep
    the condition is nested more than 256 deep
    a macro call expands to more than 4 million tokens
    macro calls are nested more than 256 deep
    brackets are nested more than 256 deep
    conditionals are nested more than 256 deep
    ");
}

/// The size of `T` after this text, and proof that reading went on.
fn size_after(text: &str) -> Option<u64> {
    let module = module("a.cu", &format!("{text}\n__global__ void k(T t) {{}}"));
    kernel(&module, "k")["args"][0]["size"].as_u64()
}

#[test]
fn deep_types_and_constants_have_no_size() {
    let bound = |bound: String| format!("struct T {{ int a[{bound}]; }};");
    let cases = [
        bound(nested("- ", "1", "")),
        bound(nested("(int)", "1", "")),
        bound(nested("sizeof ", "1", "")),
        bound(nested("a < ", "1", "")),
        bound(nested("a::", "a", "")),
        format!("typedef {} T;", nested("A<", "int", "")),
        format!("typedef {} T;", nested("a::", "a", "")),
        bound(nested("1 ? ", "1", " : 1")),
        format!("struct T {{ int a{}; }};", "[1]".repeat(DEEP)),
        format!("template <class U> struct A {{ U u; }}; typedef {} T;", nested("A<", "int", ">")),
    ];
    for (index, text) in cases.iter().enumerate() {
        assert_eq!(size_after(text), None, "case {index}");
    }
}

#[test]
fn deep_braces_and_pointers_hide_no_kernel() {
    let braces = nested("{", "", "}");
    for text in [format!("void f() {braces}"), format!("int a[] = {braces};"), format!("int {}a;", "*".repeat(DEEP))] {
        assert_eq!(size_after(&format!("{text} typedef short T;")), Some(2));
    }
}

#[test]
fn doubling_types_have_no_size() {
    let chain = |step: fn(usize) -> String| format!("typedef char T0; {} typedef T70 T;", numbered(70, step));
    let cases = [
        chain(|n| format!("typedef struct {{ T{n} a, b; }} T{};", n + 1)),
        "template <class A, class B> struct P { A a; B b; };".to_owned()
            + &chain(|n| format!("typedef P<T{n}, T{n}> T{};", n + 1)),
        "template <int N> struct P { P<N + 1> a; P<N + 2> b; }; typedef P<0> T;".to_owned(),
        "constexpr int f(int n) { return n ? f(n - 1) + f(n - 1) : 1; } struct T { int a[f(60)]; };".to_owned(),
    ];
    for (index, text) in cases.iter().enumerate() {
        assert_eq!(size_after(text), None, "case {index}");
    }
}

#[test]
fn thousands_of_branches_each_keep_their_kernel() {
    const COUNT: usize = 5000;
    let kernel = |n| format!("kernel void k{n}(int a) {{}}\n");
    let texts = [
        numbered(COUNT, |n| format!("#ifdef A{n}\n{}#endif\n", kernel(n))),
        format!("#if 0\n{}#endif", numbered(COUNT, |n| format!("#elif X == {n}\n{}", kernel(n)))),
        numbered(COUNT, |n| format!("#if X * X == -1 - {n}\n{}#endif\n", kernel(n))),
    ];
    for text in texts {
        let names = column(&module("a.cl", &text)["kernels"], "name");
        assert_eq!(names, (0..COUNT).map(|n| format!("k{n}")).collect::<serde_json::Value>());
    }
}

#[test]
fn branches_that_each_read_the_rest_of_the_file_are_refused() {
    let text = numbered(20_000, |n| format!("#ifdef A{n}\nkernel void\n#endif\n"));
    assert!(cause(&[("a.cl", &text)]).ends_with(" million tokens"));
}

#[test]
fn large_honest_input_is_within_the_limits() {
    let round = "#define ROUND(a, b) a += rotate(b, 7) ^ (a & b) | (~a & 0x5a827999);\n";
    let tree = Tree::new(&[
        ("table.cl", &format!("constant int table[] = {{{}}};\n{KERNEL}", "1, ".repeat(500_000))),
        ("chain.cl", &(numbered(50_000, |n| format!("#define M{n} M{}\n", n + 1)) + "kernel void M0() {}")),
        ("unrolled.cu", &format!("{round}__global__ void unrolled() {{\n{}}}", "  ROUND(x, y)\n".repeat(50_000))),
        ("repeats.cl", &numbered(2000, |n| format!("#define NAME r{n}\n#include \"body.h\"\n#undef NAME\n"))),
        ("body.h", &format!("kernel void NAME(int a) {{\n{}}}", "  a += a * 3;\n".repeat(20))),
        ("choice.cl", &numbered(60, |n| format!("#if A{n}\n#include \"big.h\"\nkernel void c{n}() {{}}\n#endif\n"))),
        ("big.h", &format!("#pragma once\n{}", "void f(int, int);\n".repeat(5000))),
    ]);
    let modules = crate::support::json(&tree.builder())["modules"].take();
    let counts: Vec<_> =
        column(&modules, "kernels").as_array().unwrap().iter().map(|all| all.as_array().unwrap().len()).collect();
    assert_eq!(counts, [1, 60, 2000, 1, 1]);
    assert_eq!(modules[3]["constants"][0]["size"], 2_000_000);
}

#[test]
fn a_target_that_is_no_triple_is_refused_where_sizes_depend_on_it() {
    let tree = Tree::new(&[("a.cl", KERNEL), ("b.cu", "__global__ void b(long n) {}")]);
    let builder = tree.builder().target("windows");
    assert!(tree.error(&builder).starts_with("error: \"windows\" is no Rust target triple"));
    assert!(builder.exclude_paths("cu$").read().is_ok());
}
