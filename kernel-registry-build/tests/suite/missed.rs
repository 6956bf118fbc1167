//! Kernels that are written in unusual ways are listed all the same.

use serde_json::json;

use crate::support::{column, kernel, module, sizes};

#[test]
fn the_attribute_behind_the_keyword_makes_a_kernel() {
    let source = "__attribute__((global)) void a(int x) {}\nvoid __attribute__((used, global)) b(short x) {}
        __location__(global) void c() {}\n#ifdef MORE\n__attribute__((global)) void d() {}\n#endif
        __attribute__((device)) void no(int global) {}";
    let read = module("a.cu", source);
    assert_eq!(column(&read["kernels"], "name"), json!(["a", "b", "c", "d"]));
    assert_eq!(sizes(kernel(&read, "b")), "2");
}

#[test]
fn each_declarator_is_a_kernel() {
    let read = module("a.cl", "kernel void a(int x), b(long x, char y), c(void);");
    assert_eq!(column(&read["kernels"], "name"), json!(["a", "b", "c"]));
    assert_eq!(sizes(kernel(&read, "b")), "8 1");
}

#[test]
fn wide_spaces_are_spaces() {
    let read = module("a.cl", "\u{3000}kernel\u{a0}void a(int\u{2003}x) {}\nkernel void b() {}");
    assert_eq!(column(&read["kernels"], "name"), json!(["a", "b"]));
    assert_eq!(sizes(kernel(&read, "a")), "4");
}

#[test]
fn a_macro_that_is_empty_here_may_make_kernels_elsewhere() {
    for (macros, call) in [
        ("#define MAKE(n) kernel void n(long x) {}\n#else\n#define MAKE(n)", "MAKE(a)"),
        ("#define ENTRY kernel\n#else\n#define ENTRY", "ENTRY void a(long x) {}"),
    ] {
        let read = module("a.cl", &format!("#ifdef A\n{macros}\n#endif\n{call}\nkernel void b() {{}}"));
        assert_eq!((sizes(kernel(&read, "a")), &kernel(&read, "a")["condition"]), ("8".into(), &json!("defined(A)")));
        assert_eq!(kernel(&read, "b")["active"], true);
    }
}

#[test]
fn a_macro_may_pass_kernels_on_only_elsewhere() {
    for (macros, call) in [
        ("#define IF_A(x) x\n#else\n#define IF_A(x)", "IF_A(kernel void a(long x) {})"),
        ("#define IF_A(...) __VA_ARGS__\n#else\n#define IF_A(...)", "IF_A(int n;) IF_A(MAKE(a, long))"),
        ("#define EACH(X) X(b, int) X(a, long)\n#else\n#define EACH(X) X(b, int)", "EACH(MAKE)"),
    ] {
        let read =
            module("a.cl", &format!("#define MAKE(n, T) kernel void n(T x) {{}}\n#ifdef A\n{macros}\n#endif\n{call}"));
        assert_eq!((sizes(kernel(&read, "a")), &kernel(&read, "a")["condition"]), ("8".into(), &json!("defined(A)")));
    }
}
