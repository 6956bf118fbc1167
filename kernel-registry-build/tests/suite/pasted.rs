//! Names and types that `##` makes from a macro which is only given at run time.

use serde_json::{Value, json};

use crate::support::{Tree, json, module};

const CAT: &str = "#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n";

fn only_kernel(text: &str) -> Value {
    module("a.cl", &format!("{CAT}{text}"))["kernels"][0].take()
}

#[test]
fn a_name_that_needs_a_macro_has_no_symbol() {
    for (text, name) in [
        ("kernel void CAT(scale_, T)(global T* x) {}", "scale_##T"),
        ("kernel void CAT(T, _sum)(global int* x) { T sum = 0; }", "T##_sum"),
        ("kernel void CAT(fill, N)(global CAT(float, N)* x) {}", "fill##N"),
        ("kernel void CAT(k, N)(global int* x) { for (int i = 0; i < N; i++) x[i] = 0; }", "k##N"),
        ("kernel void CAT(k, N)(global int* x) { local int tile[N]; }", "k##N"),
        ("kernel void CAT(k, N)(global int* x) { CAT(int, N) lanes = 0; }", "k##N"),
        ("__attribute__((reqd_work_group_size(N, 1, 1))) kernel void CAT(k, N)(int a) {}", "k##N"),
        ("kernel void CAT(k, T)(global int* x) { x[0] = (T)1; }", "k##T"),
        ("kernel void CAT(k, T)(global int* x) { global T* p = 0; }", "k##T"),
        ("kernel void CAT(k, OP)(global float* x) { x[0] = OP(x[0]); }", "k##OP"),
        ("#if W > 1\nkernel void CAT(k, W)(int a) {}\n#endif", "k##W"),
        ("#ifdef NAME\nkernel void NAME(int a) {}\n#endif", "NAME"),
        ("#ifndef OP\n#error give OP\n#endif\nkernel void CAT(k_, OP)(int a) {}", "k_##OP"),
    ] {
        let kernel = only_kernel(text);
        assert_eq!((&kernel["name"], &kernel["symbol"]), (&json!(name), &Value::Null), "{text}");
    }
}

#[test]
fn a_word_that_the_source_compiles_without_is_no_macro() {
    for (text, name) in [
        ("kernel void CAT(scale_, T)(global float* x) {}", "scale_T"),
        ("typedef float T;\nkernel void CAT(scale_, T)(global T* x) {}", "scale_T"),
        ("kernel void CAT_(scale_, T)(global T* x) {}", "scale_T"),
        ("enum { N = 4 };\nkernel void CAT(k, N)(global int* x) { x[N] = 0; }", "kN"),
        ("constant float N[1] = {1};\nkernel void CAT(k, N)(global int* x) { x[0] = N[0]; }", "kN"),
        ("kernel void CAT(k, W)(global int* x, global int* W) { x[0] = W[0]; }", "kW"),
        ("kernel void CAT(k, N)(global int* x) { int i = 0, N = 2; x[i] = N; }", "kN"),
        ("struct S { int N; };\nkernel void CAT(k, N)(global struct S* s) { s->N = s->N * 2; }", "kN"),
        ("float OP(float);\nkernel void CAT(k, OP)(global float* x) { x[0] = OP(x[0]); }", "kOP"),
        ("kernel void CAT(k_, sin)(global float* x) { x[0] = sin(x[0]); }", "k_sin"),
        ("#if W == 4\nkernel void CAT(k, W)(int a) {}\n#endif", "k4"),
    ] {
        assert_eq!(only_kernel(text)["symbol"], name, "{text}");
    }
}

#[test]
fn a_pasted_type_keeps_its_pieces_until_the_macro_is_given() {
    let tree = Tree::new(&[("a.cl", &format!("{CAT}kernel void CAT(k, WIDTH)(global CAT(float, WIDTH)* x) {{}}"))]);
    let kernel = |builder| json(&builder)["modules"][0]["kernels"][0].take();
    let (open, given) = (kernel(tree.builder()), kernel(tree.builder().define("WIDTH", "4")));
    assert_eq!(
        (&open["args"][0]["type"], &open["args"][0]["element_size"]),
        (&json!("global float##WIDTH*"), &Value::Null)
    );
    assert_eq!((&given["symbol"], &given["args"][0]["element_size"]), (&json!("k4"), &json!(16)));
}
