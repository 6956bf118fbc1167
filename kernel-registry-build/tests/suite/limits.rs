//! Input that is made to cost too much, and honest input that is only large.
//!
//! No test looks at a clock. Large cases show that a limit holds and the stack suffices; small ones have their work
//! counted.

use insta::assert_snapshot;
use serde_json::Value;

use crate::bad_input::{KERNEL, cause, error};
use crate::support::{Tree, column, json, kernel, module};
use crate::work::{Outcome, assert_linear, trees};

const DEEP: usize = 100_000;

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn nested(depth: usize, open: &str, inside: &str, close: &str) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

/// Macros from `M0` up, each twice the one before.
fn doubling(levels: usize, first: &str) -> String {
    format!("#define M0 {first}\n") + &numbered(levels, |n| format!("#define M{} M{n} M{n}\n", n + 1))
}

/// The size of the first argument of the kernel `k`.
fn first_size(module: &Value) -> Option<u64> {
    kernel(module, "k")["args"][0]["size"].as_u64()
}

fn first_sizes(outcomes: Vec<Outcome>) -> Vec<Option<u64>> {
    outcomes.into_iter().map(|outcome| first_size(&outcome.unwrap())).collect()
}

#[test]
fn macro_bomb_shows_its_macros_and_includes() {
    let header = doubling(40, "x") + "M40\n";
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

/// Each expands to about two to the power of `levels`, or to the square of `width`.
fn macro_bombs(levels: usize, width: usize) -> [String; 13] {
    let calls = nested(levels, "D(", "x", ")");
    [
        format!("{}M{levels}", doubling(levels, "")),
        format!("{}#if M{levels}\n#endif", doubling(levels, "+ 1")),
        format!("{}#include M{levels}", doubling(levels, "x")),
        format!("{}#ifdef A\nkernel void b(M{levels}) {{}}\n#endif", doubling(levels, "x")),
        format!("{}M{levels}", doubling(levels, "__LINE__ __FILE__ __COUNTER__ _Pragma(\"pack(push, 1)\")")),
        format!("{}M{levels}", doubling(levels, "+ ## warns")),
        doubling(levels, "x") + &format!("M{} ", width.ilog2()).repeat(width),
        format!("#define D(x) x x\n{calls}"),
        format!("#define C(x) x ## x\n#define D(x) C(x)\n{calls}"),
        format!("#define S(x) #x\n#define D(x) S(x)\n{calls}"),
        format!("#define F(x) {}\n{}", "x ".repeat(width), "F() ".repeat(width)),
        format!("#define F(...) {}\nF({})", ", ## __VA_ARGS__".repeat(width), "x ".repeat(width)),
        format!("#define F(x, y) x\n{}", nested(width, "F(", "x", ")")),
    ]
}

#[test]
fn macro_bombs_are_refused() {
    for (index, bomb) in macro_bombs(40, DEEP).iter().enumerate() {
        let cause = cause(&[("a.cl", bomb)]);
        assert!(cause.ends_with(" million tokens"), "bomb {index}: {cause}");
    }
}

/// So the limit on tokens is one on work.
#[test]
#[ignore = "needs valgrind"]
fn macro_bombs_take_work_in_proportion_to_their_tokens() {
    let bombs =
        |tokens: usize| macro_bombs(tokens.ilog2() as usize, tokens.isqrt()).map(|bomb| KERNEL.to_owned() + &bomb);
    let outcomes = assert_linear(1024, Tree::builder, |tokens| trees("a.cl", bombs(tokens)));
    assert_eq!(first_sizes(outcomes), [Some(4); 13]);
}

#[test]
#[ignore = "needs valgrind"]
fn a_bomb_in_an_opencl_body_is_stepped_over() {
    let text = |levels| format!("{}kernel void k(int a) {{ M{levels} }}", doubling(levels, "x;"));
    assert_eq!(first_sizes(assert_linear(40, Tree::builder, |levels| trees("a.cl", [text(levels)]))), [Some(4)]);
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

/// In each, every header includes the one below it twice.
fn include_bombs(levels: usize, terms: usize) -> Vec<Tree> {
    let bomb = |before: &str, after: &str, leaf: &str| {
        let tree =
            Tree::new(&[("a.cl", &format!("{KERNEL}{before}\n#include \"{levels}.h\"\n{after}")), ("0.h", leaf)]);
        (0..levels).for_each(|n| tree.write(&format!("{}.h", n + 1), format!("#include \"{n}.h\"\n").repeat(2)));
        tree
    };
    vec![
        bomb("", "", ""),
        bomb("", "", "#include \"missing.h\""),
        bomb("", "", &format!("#if {}1\n#endif", "1 + ".repeat(terms))),
        bomb("#ifdef A", "#endif", KERNEL),
        bomb("#if 0", "#endif", KERNEL),
    ]
}

#[test]
#[ignore = "needs valgrind"]
fn include_bombs_take_work_in_proportion_to_their_includes() {
    let outcomes = assert_linear(512, Tree::builder, |includes| include_bombs(includes.ilog2() as usize, 10));
    assert_eq!(first_sizes(outcomes), [Some(4); 5]);
}

#[test]
fn include_bombs_are_refused() {
    let cause = |tree: &Tree| tree.error(&tree.builder()).lines().next().unwrap().to_owned();
    let causes: Vec<_> = include_bombs(40, 10_000).iter().map(cause).collect();
    assert_snapshot!(causes.join("\n"), @r"
    error: macros and includes expand to more than 4 million tokens
    error: macros and includes expand to more than 4 million tokens
    error: macros and includes expand to more than 5 million tokens
    error: macros and includes expand to more than 4 million tokens
    error: with its includes in place, the module is larger than 256 MiB
    ");
}

fn deep_nesting(depth: usize) -> [String; 8] {
    [
        nested(depth, "(", "", ")"),
        format!("kernel void k(int {}) {{}}", nested(depth, "(", "a", ")")),
        format!("int a{};", nested(depth, "[", "1", "]")),
        nested(depth, "struct {", "int a;", "} a;"),
        nested(depth, "#if 1\n", "", "#endif\n"),
        format!("#if {}\n#endif", nested(depth, "(", "1", ")")),
        format!("#if {}\n#endif", nested(depth, "- ", "1", "")),
        format!("#if {}\n#endif", nested(depth, "1 ? ", "1", " : 1")),
    ]
}

#[test]
#[ignore = "needs valgrind"]
fn deep_nesting_is_refused_in_linear_work() {
    for outcome in assert_linear(4000, Tree::builder, |depth| trees("a.cl", deep_nesting(depth))) {
        assert!(outcome.unwrap_err().ends_with(" nested more than 256 deep"));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let calls = [
        format!("#define F(x) x\n{}", nested(DEEP, "F(", "1", ")")),
        format!("#define F(x) x\n{}M0", numbered(1000, |n| format!("#define M{n} F(M{})\n", n + 1))),
    ];
    let mut causes: Vec<_> = deep_nesting(DEEP).iter().chain(&calls).map(|text| cause(&[("a.cl", text)])).collect();
    causes.push(cause(&[("a.cu", &nested(DEEP, "namespace a {", "", "}"))]));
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

/// The kernel shows the size of `T`, and that reading went on.
fn with_kernel(text: String) -> String {
    text + "\n__global__ void k(T t) {}"
}

fn deep_types(depth: usize) -> [String; 10] {
    let bound = |bound: String| format!("struct T {{ int a[{bound}]; }};");
    let types = [
        bound(nested(depth, "- ", "1", "")),
        bound(nested(depth, "(int)", "1", "")),
        bound(nested(depth, "sizeof ", "1", "")),
        bound(nested(depth, "a < ", "1", "")),
        bound(nested(depth, "a::", "a", "")),
        format!("typedef {} T;", nested(depth, "A<", "int", "")),
        format!("typedef {} T;", nested(depth, "a::", "a", "")),
        bound(nested(depth, "1 ? ", "1", " : 1")),
        format!("struct T {{ int a{}; }};", "[1]".repeat(depth)),
        format!("template <class U> struct A {{ U u; }}; typedef {} T;", nested(depth, "A<", "int", ">")),
    ];
    types.map(with_kernel)
}

#[test]
fn deep_types_and_constants_have_no_size() {
    assert_eq!(deep_types(DEEP).map(|text| first_size(&module("a.cu", &text))), [None; 10]);
}

#[test]
#[ignore = "needs valgrind"]
fn deep_types_and_constants_take_linear_work() {
    assert_eq!(first_sizes(assert_linear(2000, Tree::builder, |depth| trees("a.cu", deep_types(depth)))), [None; 10]);
}

fn deep_braces_and_pointers(depth: usize) -> [String; 3] {
    let braces = nested(depth, "{", "", "}");
    [format!("void f() {braces}"), format!("int a[] = {braces};"), format!("int {}a;", "*".repeat(depth))]
        .map(|text| with_kernel(text + " typedef short T;"))
}

#[test]
fn deep_braces_and_pointers_hide_no_kernel() {
    assert_eq!(deep_braces_and_pointers(DEEP).map(|text| first_size(&module("a.cu", &text))), [Some(2); 3]);
}

#[test]
#[ignore = "needs valgrind"]
fn deep_braces_and_pointers_take_linear_work() {
    let outcomes = assert_linear(8000, Tree::builder, |depth| trees("a.cu", deep_braces_and_pointers(depth)));
    assert_eq!(first_sizes(outcomes), [Some(2); 3]);
}

fn doubling_types(levels: usize) -> [String; 4] {
    let chain = |step: fn(usize) -> String| format!("typedef char T0; {} typedef T{levels} T;", numbered(levels, step));
    let types = [
        chain(|n| format!("typedef struct {{ T{n} a, b; }} T{};", n + 1)),
        "template <class A, class B> struct P { A a; B b; };".to_owned()
            + &chain(|n| format!("typedef P<T{n}, T{n}> T{};", n + 1)),
        "template <int N> struct P { P<N + 1> a; P<N + 2> b; }; typedef P<0> T;".to_owned(),
        format!("constexpr int f(int n) {{ return n ? f(n - 1) + f(n - 1) : 1; }} struct T {{ int a[f({levels})]; }};"),
    ];
    types.map(with_kernel)
}

#[test]
fn doubling_types_have_no_size() {
    assert_eq!(doubling_types(70).map(|text| first_size(&module("a.cu", &text))), [None; 4]);
}

#[test]
#[ignore = "needs valgrind"]
fn doubling_types_take_linear_work() {
    // The function is evaluated call by call, until the limit on such steps ends it.
    let types = |levels| trees("a.cu", doubling_types(levels).into_iter().take(3));
    assert_eq!(first_sizes(assert_linear(16, Tree::builder, types)), [Some(1 << 16), Some(1 << 16), None]);
}

fn branches(count: usize) -> [String; 4] {
    let kernel = |n| format!("kernel void k{n}(int a) {{}}\n");
    [
        numbered(count, |n| format!("#ifdef A{n}\n{}#endif\n", kernel(n))),
        numbered(count, |n| format!("#if X == {}\n{}#endif\n", n + 1, kernel(n))),
        format!("#if 0\n{}#endif", numbered(count, |n| format!("#elif X == {n}\n{}", kernel(n)))),
        numbered(count, |n| format!("#if X * X == -1 - {n}\n{}#endif\n", kernel(n))),
    ]
}

#[track_caller]
fn assert_numbered_kernels(module: &Value, count: usize) {
    assert_eq!(column(&module["kernels"], "name"), (0..count).map(|n| format!("k{n}")).collect::<Value>());
}

#[test]
fn thousands_of_branches_each_keep_their_kernel() {
    for text in branches(5000) {
        assert_numbered_kernels(&module("a.cl", &text), 5000);
    }
}

#[test]
#[ignore = "needs valgrind"]
fn branches_take_linear_work() {
    for outcome in assert_linear(300, Tree::builder, |count| trees("a.cl", branches(count))) {
        assert_numbered_kernels(&outcome.unwrap(), 300);
    }
}

#[test]
fn branches_that_each_read_the_rest_of_the_file_are_refused() {
    let text = numbered(20_000, |n| format!("#ifdef A{n}\nkernel void\n#endif\n"));
    assert!(cause(&[("a.cl", &text)]).ends_with(" million tokens"));
}

fn honest_input(size: usize) -> Vec<Tree> {
    let round = "#define ROUND(a, b) a += rotate(b, 7) ^ (a & b) | (~a & 0x5a827999);\n";
    let repeat = |n| format!("#define NAME r{n}\n#include \"body.h\"\n#undef NAME\n");
    let choice = |n| format!("#if A{n}\n#include \"big.h\"\nkernel void c{n}() {{}}\n#endif\n");
    vec![
        Tree::new(&[("a.cl", &format!("constant int table[] = {{{}}};\n{KERNEL}", "1, ".repeat(10 * size)))]),
        Tree::new(&[("a.cl", &(numbered(size, |n| format!("#define M{n} M{}\n", n + 1)) + "kernel void M0() {}"))]),
        Tree::new(&[("a.cu", &format!("{round}__global__ void k() {{\n{}}}", "  ROUND(x, y)\n".repeat(size)))]),
        Tree::new(&[
            ("a.cl", &numbered(size / 25, repeat)),
            ("body.h", &format!("kernel void NAME(int a) {{\n{}}}", "  a += a * 3;\n".repeat(20))),
        ]),
        Tree::new(&[
            ("a.cl", &numbered(60, choice)),
            ("big.h", &format!("#pragma once\n{}", "void f(int, int);\n".repeat(size / 10))),
        ]),
    ]
}

fn kernel_count(module: &Value) -> usize {
    module["kernels"].as_array().unwrap().len()
}

#[test]
fn large_honest_input_is_within_the_limits() {
    let modules: Vec<_> = honest_input(50_000).iter().map(|tree| json(&tree.builder())["modules"][0].take()).collect();
    assert_eq!(modules.iter().map(kernel_count).collect::<Vec<_>>(), [1, 1, 1, 2000, 60]);
    assert_eq!(modules[0]["constants"][0]["size"], 2_000_000);
}

#[test]
#[ignore = "needs valgrind"]
fn honest_input_takes_linear_work() {
    let outcomes = assert_linear(1000, Tree::builder, honest_input).into_iter();
    assert_eq!(outcomes.map(|outcome| kernel_count(&outcome.unwrap())).collect::<Vec<_>>(), [1, 1, 1, 40, 60]);
}
