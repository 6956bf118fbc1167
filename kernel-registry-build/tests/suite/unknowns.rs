//! What cannot be known is marked so, and never guessed.

use serde_json::{Value, json};

use crate::support::{Tree, column, json, kernel, module};

#[test]
fn an_unknown_type_keeps_its_spelling_and_has_no_size() {
    let tree = Tree::new(&[("a.cl", "kernel void k(global const DATA_T* x, DATA_T alpha, real_t BETA, int n) {}")]);
    let k = &json(&tree.builder())["modules"][0]["kernels"][0];
    assert_eq!(column(&k["args"], "type"), json!(["global const DATA_T*", "DATA_T", "real_t", "int"]));
    assert_eq!(column(&k["args"], "size"), json!([8, null, null, 4]));
    assert_eq!((&k["args"][0]["element_size"], &k["complete"]), (&Value::Null, &json!(true)));
    let warnings = tree.warnings(&tree.builder());
    assert!(matches!(&warnings[..], [only] if only.contains("the size of `DATA_T` is unknown")), "{warnings:?}");
}

#[test]
fn an_unknown_macro_around_the_keyword_is_stepped_over() {
    for head in [
        "KERNEL_ATTR kernel void k(int n)",
        "SUB_GROUP(16) ATTR(a, (b)) __kernel void k(int n)",
        "kernel REQD_SIZE(8, 1, 1) void k(int n)",
        "kernel void REQD_SIZE(8, 1, 1) k(int n)",
        "kernel ATTR void OTHER k(int n) TRAILING(1)",
        "DECLARE_TABLE(x)\nDECLARE_TABLE(y)\nkernel void k(int n)",
    ] {
        let read = module("a.cl", &format!("{head} {{}}"));
        assert_eq!(column(&read["kernels"], "name"), json!(["k"]), "{head}");
        assert_eq!(column(&kernel(&read, "k")["args"], "size"), json!([4]), "{head}");
    }
}

#[test]
fn an_unknown_macro_in_the_list_invents_no_argument() {
    for (list, names) in [
        ("int n POST_OP_ARGS", json!(["n"])),
        ("global float* x EXTRA(a, b), int n", json!(["x", "n"])),
        ("int n, MORE_ARGS", json!(["n"])),
        ("FIRST_ARGS int n", json!(["n"])),
        ("TENSOR(src), int n, TENSOR(dst)", json!(["n"])),
        ("OPTIONAL(global int* p,) int n", json!(["n"])),
        ("DATA_T alpha POST_OP_ARGS", json!(["alpha"])),
        ("int M POST_OP_ARGS", json!(["M"])),
        ("global float* RESTRICT out", json!(["out"])),
        ("int n\n#include \"missing.inc\"\n", json!(["n"])),
        ("ALL_ARGS", json!([])),
    ] {
        let read = module("a.cl", &format!("kernel void k({list}) {{}}"));
        let k = kernel(&read, "k");
        assert_eq!((column(&k["args"], "name"), &k["complete"]), (names, &json!(false)), "{list}");
    }
}

#[test]
fn a_name_that_an_unknown_macro_makes_is_a_warning() {
    let tree = Tree::new(&[("a.cl", "kernel void NAME(add)(int n) {}\nkernel void next() {}")]);
    assert_eq!(column(&json(&tree.builder())["modules"][0]["kernels"], "name"), json!(["next"]));
    assert!(tree.warnings(&tree.builder())[0].contains("unread-kernel"));
}

#[test]
fn an_unknown_work_group_size_is_left_out() {
    let read = module("a.cl", "kernel __attribute__((reqd_work_group_size(LWS, 1, 1))) void k() {}");
    assert_eq!(kernel(&read, "k")["work_group_size"], Value::Null);
}

/// Checks that each source defines an `S` of unknown size, and that what follows is read as usual.
fn assert_unknown(file: &str, target: &str, sources: &[&str]) {
    let keyword = if file.ends_with(".cu") { "__global__" } else { "kernel" };
    for source in sources {
        let rest = "typedef struct { S inner[2]; } Outer; typedef struct { short s; } Known;";
        let tree = Tree::new(&[(file, &format!("{source}\n{rest} {keyword} void k(S s, Outer o, Known n) {{}}"))]);
        let read = &json(&tree.builder().target(target))["modules"][0];
        assert_eq!(column(&kernel(read, "k")["args"], "size"), json!([null, null, 2]), "{source}");
    }
}

const LINUX: &str = "x86_64-unknown-linux-gnu";

#[test]
fn anything_unknown_in_a_struct_makes_its_size_unknown() {
    let sources = [
        "typedef struct { int a[COUNT]; } S;",
        "typedef struct { int a[2][COUNT * 0 + 1]; } S;",
        "enum { A = FIRST, B }; typedef struct { int a[B]; } S;",
        "typedef struct { int a[1 / 0]; } S;",
        "typedef struct { int a[-1]; } S;",
        "typedef struct { DATA_T a; } S;",
        "typedef struct { int a; MORE_FIELDS } S;",
        "typedef struct { int a; MORE_FIELDS; } S;",
        "typedef struct { FIELD(int, a); int b; } S;",
        "typedef struct { HEADER int b; } S;",
        "typedef struct { char c; int a ALIGNED(16); } S;",
        "typedef struct { char c; int a __attribute__((aligned(N))); } S;",
        "typedef struct PACKED T { char c; int a; } S;",
        "typedef struct ALIGN(16) { char c; } S;",
        "typedef struct { char c; int a; } PACKED S;",
        "struct T { char c; int a; } PACKED; typedef struct T S;",
        "PACKED_BEGIN struct T { char c; int a; }; typedef struct T S;",
        "typedef struct { int a;\n#include \"missing.inc\"\n} S;",
        "#pragma pack(push, PACKING)\ntypedef struct { char c; int a; } S;\n#pragma pack(pop)",
        "typedef enum { A = FIRST } S;",
        "enum {\n#include \"missing.inc\"\nCOUNT }; typedef struct { char c[COUNT + 1]; } S;",
        "typedef int S __attribute__((mode(DI)));",
    ];
    assert_unknown("a.cl", LINUX, &sources);
    assert_unknown("a.cu", LINUX, &sources);
}

#[test]
fn cxx_that_is_not_followed_makes_the_size_unknown() {
    let sources = [
        "struct S : Missing { int a; };",
        "struct B { int a; }; struct S : virtual B { int b; };",
        "struct S { std::vector<int> v; };",
        "struct S { int S::*member; };",
        "struct E {}; struct S { [[no_unique_address]] E e; int a; };",
        "constexpr int f(int n) { int m = n; return m; } struct S { char c[f(2)]; };",
        "constexpr int f(int) { return 1; } constexpr int f(long) { return 2; } struct S { char c[f(1)]; };",
        "template <int N> constexpr int f() { return 1; } template <> constexpr int f<2>() { return 2; }
         struct S { char c[f<2>()]; };",
        "constexpr int n() { return 1; } struct B { static constexpr int n() { return 2; } };
         struct S : B { char c[n()]; };",
        "template <class T> struct W { char c; }; template <class T> struct W<W<T>> { long l; }; using S = W<W<int>>;",
        "template <class T> constexpr int n = 1; template <> constexpr int n<long> = 2;
         template <class T> constexpr int f(T) { return n<T>; } struct S { char c[f(1L)]; };",
        "template <class... T> struct W { char c[sizeof...(T)]; }; using S = W<int, int>;",
        "template <int N> struct W { W<N + 1> next; }; using S = W<0>;",
    ];
    assert_unknown("a.cu", LINUX, &sources);
}

#[test]
fn the_size_is_unknown_where_compilers_differ() {
    assert_unknown("a.cl", LINUX, &["typedef long long S;", "typedef long double S;"]);
    let between_device_and_host = [
        "typedef long double S;",
        "struct B { int i; }; struct __attribute__((packed)) S : B { char c; };",
        "#pragma pack(push, 2)\nstruct S { char c; alignas(16) short s; };\n#pragma pack(pop)",
        "struct __attribute__((packed, aligned(2))) S { char c; alignas(16) short s; };",
        "struct B { B() = default; int i; char c; }; struct S : B { char d; };",
    ];
    assert_unknown("a.cu", LINUX, &between_device_and_host);
    let under_microsoft_rules = ["struct S { char a : 1; int b : 1; };", "struct S { virtual void f(); float4 v; };"];
    assert_unknown("a.cu", "x86_64-pc-windows-msvc", &under_microsoft_rules);
}

#[test]
fn endless_names_and_template_arguments_have_no_size() {
    let (path, less, open) = ("a::".repeat(20_000), "a < ".repeat(2_000), "A<".repeat(2_000));
    let sources = [
        format!("typedef {path}a S;"),
        format!("typedef {open}int S;"),
        format!("struct S {{ int a[{path}a]; }};"),
        format!("struct S {{ int a[{less}1]; }};"),
    ];
    assert_unknown("a.cu", LINUX, &sources.each_ref().map(String::as_str));
}

#[test]
fn a_member_with_its_keyword_and_braces_is_no_definition() {
    let source = "enum Mode { A, B }; namespace n { struct In { double d; }; } struct In { double d; };
        struct P { int a; enum Mode mode{B}; struct In in{}; struct n::In other{1.0}; int z; };
        struct Q final { int a; }; struct R : Q { int b; };
        __global__ void k(P p, Q q) {}";
    assert_eq!(column(&kernel(&module("a.cu", source), "k")["args"], "size"), json!([32, 4]));
}

#[test]
fn what_a_compiler_may_take_otherwise_has_no_size() {
    for (file, members, size) in [
        ("a.cl", "int a; char PAD(12); int b;", None),
        ("a.cl", "int a __attribute__((align(16)));", None),
        ("a.cl", "char a[(1 ? -1 : UNKNOWN) > 0 ? 8 : 4];", None),
        ("a.cl", "char a[1 ? 4 : UNKNOWN];", Some(4)),
        ("a.cu", "int a; [[aligned(16)]] int b;", None),
        ("a.cu", "int a; [[gnu::aligned(16)]] int b;", Some(32)),
        ("a.cu", "int a; char f(int); int b;", Some(8)),
    ] {
        let keyword = if file == "a.cl" { "kernel" } else { "__global__" };
        let read = module(file, &format!("struct S {{ {members} }}; {keyword} void k(struct S s) {{}}"));
        assert_eq!(kernel(&read, "k")["args"][0]["size"], json!(size), "{members}");
    }
}

#[test]
fn a_macro_of_the_compilers_comes_back_from_pop_macro() {
    let source = "#pragma push_macro(\"M_PI_F\")\n#undef M_PI_F\n#pragma pop_macro(\"M_PI_F\")
        #ifdef M_PI_F\ntypedef long T;\n#else\ntypedef char T;\n#endif\nkernel void k(T x) {}";
    assert_eq!(kernel(&module("a.cl", source), "k")["args"][0]["size"], 8);
}
