//! Kernels that differ only in types, and their generic launchers.

use kernel_registry_build::{Builder, Variant};
use serde_json::{Value, json};

use crate::support::{Tree, json};

/// Each as `name: kernel<types> …`.
fn families(builder: &Builder) -> Vec<String> {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let member = |it: &Value| {
        format!(" {}<{}>", text(&it["kernel"]), Vec::from_iter(list(&it["types"]).iter().map(text)).join(", "))
    };
    let family =
        |it: Value| format!("{}:{}", text(&it["name"]), String::from_iter(list(&it["members"]).iter().map(member)));
    list(&json(builder)["modules"]).iter().flat_map(|module| list(&module["families"])).map(family).collect()
}

fn of_cuda(kernels: &[&str]) -> Vec<String> {
    let source = String::from_iter(kernels.iter().flat_map(|kernel| ["__global__ void ", kernel, " {}\n"]));
    families(&Tree::new(&[("m.cu", &source)]).builder().families())
}

#[test]
fn they_are_opt_in_and_have_the_documented_json() {
    let tree =
        Tree::new(&[("m.cl", "kernel void fill_f32(global float* x) {}\nkernel void fill_u8(global uchar* x) {}")]);
    assert_eq!(json(&tree.builder())["modules"][0]["families"], json!([]));
    let members = json!([{ "kernel": "fill_f32", "types": ["float"] }, { "kernel": "fill_u8", "types": ["uchar"] }]);
    assert_eq!(
        json(&tree.builder().families())["modules"][0]["families"],
        json!([{ "name": "fill", "members": members }])
    );
}

#[test]
fn words_for_types_stand_anywhere_in_a_name() {
    assert_eq!(
        of_cuda(&[
            "cast_f32_to_u8(const float* x, unsigned char* y)",
            "cast_f8_e4m3_to_bf16(const __nv_fp8_e4m3* x, __nv_bfloat16* y)"
        ]),
        ["cast_to: cast_f32_to_u8<float, unsigned char> cast_f8_e4m3_to_bf16<__nv_fp8_e4m3, __nv_bfloat16>"]
    );
    assert_eq!(of_cuda(&["sumFloat(float* x)", "sumInt(int* x)"]), ["sum: sumFloat<float> sumInt<int>"]);
    assert_eq!(of_cuda(&["q4_K_f16(void* x)", "q4_K_f32(void* x)"]), ["q4_K: q4_K_f16<__half> q4_K_f32<float>"]);
}

#[test]
fn kernels_that_differ_in_more_stay_out() {
    for odd in [
        "k_f64(float* x, int n)",
        "k_f64(const double* x, int n)",
        "k_f64(double* n, int x)",
        "k_f64(double* x, long n)",
        "k_f64(double* x)",
        "k_f64(double* x, WHAT n)",
    ] {
        assert_eq!(
            of_cuda(&[odd, "k_f32(float* x, int n)", "k_i32(int* __restrict__ x, int n)"]),
            ["k: k_f32<float> k_i32<int>"],
            "{odd}"
        );
    }
    for pair in [
        ["scan_long(float* x)", "scan_short(float* x)"],
        ["f32(float* x)", "f64(double* x)"],
        ["a_f32(float* x)", "b_f64(double* x)"],
    ] {
        assert_eq!(of_cuda(&pair), [""; 0], "{pair:?}");
    }
}

#[test]
fn of_two_definitions_the_active_one_is_the_member() {
    let source = "#if __CUDA_ARCH__ >= 900\n__global__ void k_f32(float* x, int extra) {}\n__global__ void k_f64(double* x) {}\n\
        #else\n__global__ void k_f32(float* x) {}\n#endif";
    assert_eq!(families(&Tree::new(&[("m.cu", source)]).builder().families()), ["k: k_f64<double> k_f32<float>"]);
}

#[test]
fn kernels_that_claim_one_type_stay_out_and_an_overload_does_not_count() {
    let kernels = ["k_f32(float* x)", "k_float(float* x)", "k_f64(double* x)", "k_i32(int* x)"];
    assert_eq!(of_cuda(&kernels), ["k: k_f64<double> k_i32<int>"]);
    let kernels = ["k_f32(float* x, int n)", "k_f32(float* x)", "k_f64(double* x)"];
    assert_eq!(of_cuda(&kernels), ["k: k_f32<float> k_f64<double>"]);
}

#[test]
fn functions_of_one_name_in_two_scopes_make_two_families() {
    let instance = |(op, ty)| format!("template __global__ void k<{op}::f, {ty}>({ty}*);\n");
    let source = "struct Sum { static __device__ void f(); }; struct Max { static __device__ void f(); };\n\
        template <void (*F)(), class T> __global__ void k(T* x) {}\n"
        .to_owned()
        + &[("Sum", "float"), ("Max", "float"), ("Max", "int"), ("Sum", "double")].map(instance).concat();
    assert_eq!(
        families(&Tree::new(&[("m.cu", &source)]).builder().families()),
        [
            "k_Sum_f: k<Sum::f, float><float> k<Sum::f, double><double>",
            "k_Max_f: k<Max::f, float><float> k<Max::f, int><int>"
        ]
    );
}

#[test]
fn a_family_within_one_variant_has_no_type_for_its_name() {
    let tree = Tree::new(&[("m.cl", "kernel void k_i32(global int* x) {}\nkernel void k_u8(global uchar* x) {}")]);
    assert_eq!(
        families(&tree.builder().families().variant("m.cl", Variant::new("f32"))),
        ["k: k_i32<int> k_u8<uchar>"]
    );
}

#[test]
fn words_can_be_added() {
    let tree = Tree::new(&[(
        "m.cu",
        "struct Q { int a; };\n__global__ void k_q4_0(Q* x) {}\n__global__ void k_s(float* x) {}",
    )]);
    assert_eq!(families(&tree.builder().type_word("Q4_0", "Q").type_word("s", "float")), ["k: k_q4_0<Q> k_s<float>"]);
    assert!(
        tree.error(&tree.builder().type_word("z", "Z"))
            .contains("\"z\" cannot stand for `Z`: no kernel takes that type")
    );
}

#[test]
fn variants_give_their_types_by_name_or_by_what_differs() {
    let tree = Tree::new(&[("m.cl", "kernel void scale(global REAL* x, REAL by) {}")]);
    let with = |variants: &[(&str, &str)]| {
        let add = |builder: Builder, &(name, ty): &(&str, &str)| {
            builder.variant("m.cl", Variant::new(name).define("REAL", ty))
        };
        families(&variants.iter().fold(tree.builder().families(), add))
    };
    assert_eq!(with(&[("narrow", "short"), ("wide", "float4")]), ["scale: scale<short>", "scale: scale<float4>"]);
    assert_eq!(
        with(&[("fast_f32", "float"), ("fast_i32", "int"), ("exact_f32", "float")]),
        ["scale_fast: scale<float>", "scale_fast: scale<int>"]
    );
    assert_eq!(with(&[("a", "float"), ("b", "float"), ("c", "int")]), [""; 0]);
}

#[cfg(all(feature = "nvcc", target_os = "linux"))]
mod launching {
    use crate::consumer::INCLUDE;
    use crate::nvcc::{consumer, recorded};

    const SOURCE: &str = r#"
        #include <cuda_fp16.h>
        #define OP(name, T) extern "C" __global__ void name(size_t n, const T* x, T* y, T by) {}
        OP(add_f32, float) OP(add_f16, __half) OP(add_u16, unsigned short) OP(mul_f32, float) OP(mul_u8, unsigned char)
        extern "C" __global__ void add(int) {}
        extern "C" __global__ void cast_f32_u8(const float* x, void* y) {}
        extern "C" __global__ void cast_u8_f32(const unsigned char* x, void* y) {}
        struct Pair { int a, b; };
        template <class T, int N> __global__ void tile(T value) {}
        template __global__ void tile<bool, 4>(bool);
        template __global__ void tile<Pair, 4>(Pair);"#;

    const MAIN: &str = r#"
        use kernel_registry::cuda::{self, Error, Grid, Null, Program};
        use kernels::m::*;
        fn generic<T: Copy + 'static>(program: &Program, op: &str, by: T) -> Result<(), Error> {
            let launcher: AnyMul<T> = match op {
                "add" => AddFamily::<T>::find(program)?.any(),
                "mul" => Mul::<T>::find(program)?.any(),
                _ => AnyMul::named(program, op.trim())?,
            };
            let args = MulArgs { n: 3usize, x: &Null, y: &mut Null, by };
            unsafe { launcher.launch(&program.context().default_stream(), Grid::new(1, 1), args) }
        }
        fn main() -> Result<(), Error> {
            let context = cuda::context(0)?;
            let (stream, program) = (context.default_stream(), Program::load(&context, &MODULE)?);
            unsafe {
                Cast::<u8, f32>::new(&program)?.launch(&stream, Grid::new(1, 1), CastArgs { x: &Null, y: &mut Null })?;
                Tile4::new(&program)?.launch(&stream, Grid::new(1, 1), Tile4Args { value: types::Pair::new(1, 2) })?;
            }
            generic(&program, "add", 2.0f32)?;
            generic(&program, "add", 7u16)?;
            generic(&program, " mul", 9u8)?;
            println!("{}", generic(&program, "mul", 0i16).unwrap_err());
            println!("{}", generic(&program, "cast", 0u8).unwrap_err());
            Ok(())
        }"#;

    #[test]
    #[ignore = "needs nvcc"]
    fn the_types_choose_the_kernel() {
        let calls = r#".dir("k").cuda_launchers().families().size_t_is_usize().map_type("half", "u16").nvcc(kernel_registry_build::Nvcc::ptx())"#;
        let consumer = consumer("families", calls, &[("k/m.cu", SOURCE), ("src/main.rs", &format!("{INCLUDE}{MAIN}"))]);
        let sizes = [
            ("cast_u8_f32", ""),
            ("_Z4tileI4PairLi4EEvT_", "8"),
            ("add_f32", "8 8 8 4"),
            ("add_u16", "8"),
            ("mul_u8", "8 8 8 1"),
        ];
        insta::assert_snapshot!(recorded(&consumer, &sizes), @r"
        load .target sm_80
        launch cast_u8_f32 1x1x1 1x1x1 0
        launch _Z4tileI4PairLi4EEvT_ 1x1x1 1x1x1 0 0100000002000000
        launch add_f32 1x1x1 1x1x1 0 0300000000000000 0000000000000000 0000000000000000 00000040
        launch add_u16 1x1x1 1x1x1 0 0300000000000000
        launch mul_u8 1x1x1 1x1x1 0 0300000000000000 0000000000000000 0000000000000000 09
        m.cu: the family `mul` has no kernel for `i16`; it has mul_f32, mul_u8
        m.cu: no family `cast` has this signature; those that do are add, mul
        ");

        let library = "#![deny(warnings, missing_docs, clippy::pedantic)]\n//! Kernels.\n";
        consumer.tree.write("src/main.rs", format!("{library}{INCLUDE}fn main() {{}}"));
        consumer.succeed(&["clippy"]);
        consumer.tree.write("src/main.rs", format!("{INCLUDE}fn main() {{ let _ = kernels::m::Mul::<i16>::new; }}"));
        let error = consumer.fail(&["check"]);
        assert!(error.contains("Mul` has no kernel for `Types0<i16>`"), "{error}");
    }
}
