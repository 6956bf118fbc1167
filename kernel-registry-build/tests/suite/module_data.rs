//! Variables on the device, shared memory and textures.

use serde_json::{Value, json};

use crate::support::{column, kernel, module};

/// These fields of each object in a list.
fn rows(list: &Value, fields: &[&str]) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| fields.iter().map(|field| item[field].clone()).collect::<Value>())
        .collect()
}

const FACTS: &[&str] = &["name", "type", "extents", "size", "pointer", "initialized"];

#[test]
fn cuda_constants_have_their_type_extents_and_size() {
    let source = r#"constexpr int N = 5; struct P { float3 at; int id; }; const int host_only = 1;
        __constant__ float weights[N * 2], bias = 1.0f, *table, grid[2][3] = {{1}, {2}};
        static __device__ __constant__ const unsigned mask{7};
        P __constant__ points[4];
        __constant__ int direct(3);
        extern "C" { __constant__ __align__(16) char text[] = "ab" "c\n"; }
        namespace n { __constant__ const float* rows[2]; }"#;
    let expected = json!([
        ["weights", "float[10]", [10], 40, false, false],
        ["bias", "float", [], 4, false, true],
        ["table", "float*", [], 8, true, false],
        ["grid", "float[2][3]", [2, 3], 24, false, true],
        ["mask", "unsigned", [], 4, false, true],
        ["points", "P[4]", [4], 64, false, false],
        ["direct", "int", [], 4, false, true],
        ["text", "char[5]", [5], 5, false, true],
        ["n::rows", "float*[2]", [2], 16, true, false],
    ]);
    assert_eq!(rows(&module("a.cu", source)["constants"], FACTS), expected);
}

#[test]
fn device_variables_are_listed_and_functions_are_not() {
    let source = "__device__ int counter; __managed__ double total = 0; __device__ float twice(float);
        __device__ int get() { static int inner; return inner; } __device__ float (*op)(float) = twice;
        extern __device__ short late[]; __device__ short late[3];
        __device__ struct { int a, b; } unnamed; __device__ volatile bool flag;";
    let expected = json!([["counter", 4], ["total", 8], ["op", 8], ["late", 6], ["unnamed", 8], ["flag", 1]]);
    assert_eq!(rows(&module("a.cu", source)["globals"], &["name", "size"]), expected);
}

#[test]
fn opencl_program_scope_constants_are_listed() {
    let source = r#"constant float taps[] = {1, 2, 3,}, scale = 2;
        static __constant const uint2 pairs[] = {(uint2)(1, 2), (uint2)(3, 4)};
        constant char* constant name = "x";
        typedef constant short entry; entry lut[2][2] = {{1, 2}, {3, 4}};
        constant int* lookup(int i);
        kernel void k() { constant int inner = 1; }"#;
    let expected = json!([
        ["taps", "float[3]", [3], 12, false, true],
        ["scale", "float", [], 4, false, true],
        ["pairs", "uint2[2]", [2], 16, false, true],
        ["name", "char*", [], 8, true, true],
        ["lut", "entry[2][2]", [2, 2], 8, false, true],
    ]);
    assert_eq!(rows(&module("a.cl", source)["constants"], FACTS), expected);
}

#[test]
fn the_length_from_an_initializer_is_right_or_unknown() {
    for (declaration, size) in [
        ("int a[] = {f(1, 2), (3), 4}", json!(12)),
        ("int a[][2] = {{1, 2}, {3}}", json!(16)),
        ("char a[][4] = {\"ab\", \"cd\"}", json!(8)),
        ("char a[] = {\"abc\"}", json!(4)),
        ("float a[] = {M_PI_F, -M_PI_F, FLT_MAX / 2}", json!(12)),
        ("float2 a[] = {make_float2(1, 2), {3, 4}}", json!(16)),
        ("P a[] = {{1, 2}, {3, 4}}", json!(16)),
        ("P a[] = {1, 2, 3, 4}", Value::Null),
        ("P a[] = {(1), (2), (3), (4)}", Value::Null),
        ("Named a[] = {\"a\", \"b\"}", Value::Null),
        ("int a[][2] = {1, 2, 3, 4}", Value::Null),
        ("int a[] = {[7] = 1}", Value::Null),
        ("int a[] = {VALUES}", Value::Null),
        ("int a[] = {1,\n#include \"missing.inc\"\n}", Value::Null),
    ] {
        let types = "struct P { int x, y; }; struct Named { char first[4], last[4]; };";
        let read = module("a.cu", &format!("{types} __constant__ {declaration};"));
        assert_eq!(column(&read["constants"], "size"), json!([size]), "{declaration}");
    }
}

#[test]
fn a_kernel_lists_its_shared_variables() {
    let source = "constexpr int N = 2;
        __global__ void k(int n) {
            __shared__ float tile[16][16 + 1], sum;
            for (int i = 0; i < n; ++i) { constexpr int N = 8; static __shared__ volatile short inner[N]; }
            if (n) { typedef double real; real __shared__ wide[N]; }
            __shared__ union { int i; char c[6]; } either;
            __shared__ T unknown[4];
        }
        __global__ void none() {}";
    let read = module("a.cu", source);
    let expected = json!([["tile", 1088], ["sum", 4], ["inner", 16], ["wide", 16], ["either", 8], ["unknown", null]]);
    assert_eq!(rows(&kernel(&read, "k")["shared"], &["name", "size"]), expected);
    assert_eq!(column(&read["kernels"], "dynamic_shared"), json!([false, false]));
    assert_eq!(kernel(&read, "none")["shared"], json!([]));
}

#[test]
fn dynamic_shared_memory_is_found_through_names_and_calls() {
    let source = "extern __shared__ float pool[];
        template <class T> struct Scratch { __device__ T* get() { extern __shared__ char raw[]; return (T*)raw; } };
        __device__ int* direct() { extern __shared__ int words[]; return words; }
        __device__ int* indirect() { return direct(); }
        __global__ void own() { extern __shared__ __align__(16) char bytes[]; }
        __global__ void reversed() { __shared__ extern int ints[]; }
        __global__ void file_scope() { pool[0] = 1; }
        __global__ void by_class() { Scratch<int>().get(); }
        __global__ void by_call() { indirect(); }
        __global__ void none(int* bytes) { __shared__ int fixed[2]; bytes[0] = 1; }";
    let read = module("a.cu", source);
    assert_eq!(column(&read["kernels"], "dynamic_shared"), json!([true, true, true, true, true, false]));
    assert_eq!(rows(&read["shared"], &["name", "size"]), json!([["pool", null]]));
}

#[test]
fn shared_memory_is_found_around_statements_that_are_not_read() {
    let source =
        "__global__ void branch() { if constexpr (true) { __shared__ int in[2]; } extern __shared__ float d[]; }
        __global__ void lambda() { const auto f = [&]() { extern __shared__ float e[]; }; }
        __global__ void label(int n) { switch (n) { case 0: extern __shared__ float f[]; } }";
    let read = module("a.cu", source);
    assert_eq!(column(&read["kernels"], "dynamic_shared"), json!([true, true, true]));
    assert_eq!(rows(&kernel(&read, "branch")["shared"], &["name", "size"]), json!([["in", 8], ["d", null]]));
}

#[test]
fn a_vector_attribute_leaves_no_size_of_its_lane() {
    let source = "__device__ float wide __attribute__((vector_size(16)));
        __device__ char bytes[sizeof(float __attribute__((vector_size(16))))];";
    assert_eq!(column(&module("a.cu", source)["globals"], "size"), json!([null, null]));
}

#[test]
fn textures_have_their_type_dimensions_and_read_mode() {
    let source = "texture<float> plain;
        texture<float4, 2> a, b;
        static texture<unsigned char, cudaTextureType3D, cudaReadModeNormalizedFloat> volume;
        namespace n { texture<int2, cudaTextureType2DLayered, cudaReadModeElementType> layers; }
        typedef texture<short, 2, cudaReadModeNormalizedFloat> Depth; Depth depth;
        texture<float, DIMENSIONS, MODE> unknown;
        void bind(texture<float, 2> parameter); int texture_count;";
    let expected = json!([
        ["plain", "float", 1, "element_type"],
        ["a", "float4", 2, "element_type"],
        ["b", "float4", 2, "element_type"],
        ["volume", "unsigned char", 3, "normalized_float"],
        ["n::layers", "int2", 2, "element_type"],
        ["depth", "short", 2, "normalized_float"],
        ["unknown", "float", null, null],
    ]);
    assert_eq!(rows(&module("a.cu", source)["textures"], &["name", "type", "dimensions", "read_mode"]), expected);
}
