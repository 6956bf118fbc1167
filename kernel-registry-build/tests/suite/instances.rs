//! What nvcc compiles, we build: instances that the reader cannot work out, and sources that get in the checks' way.

#![cfg(all(feature = "nvcc", target_os = "linux"))]

use kernel_registry_build::{Builder, Nvcc};
use serde_json::Value;

use crate::support::Tree;

struct Built {
    /// Each kernel that has an entry, as `name(type name, …)`.
    kernels: Vec<String>,
    launchers: Vec<String>,
    code: String,
}

fn build(source: &str, more: impl Fn(Builder) -> Builder) -> Built {
    build_with(source, Nvcc::ptx(), more)
}

fn build_with(source: &str, nvcc: Nvcc, more: impl Fn(Builder) -> Builder) -> Built {
    let tree = Tree::new(&[("k/m.cu", source)]);
    let builder = Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).cuda_launchers().nvcc(nvcc);
    let catalog = more(builder).read().unwrap();
    catalog.write(tree.path("out")).unwrap();
    let (json, code) = (serde_json::from_str::<Value>(&catalog.to_json()).unwrap(), tree.read("out/kernels.rs"));
    let describe = |kernel: &Value| {
        let args = kernel["args"].as_array().unwrap().iter().map(|arg| format!("{} {}", arg["type"], arg["name"]));
        format!("{}({})", kernel["name"], Vec::from_iter(args).join(", ")).replace('"', "")
    };
    let kernels = json["modules"][0]["kernels"].as_array().unwrap().iter().filter(|it| !it["symbol"].is_null());
    let aliases = code.lines().filter_map(|line| line.trim().strip_prefix("pub type ")?.split([' ', '<']).next());
    let launchers = aliases.filter(|&name| !name.ends_with("Args") && name != "Kernels").map(str::to_owned).collect();
    Built { kernels: kernels.map(describe).collect(), launchers, code }
}

#[test]
#[ignore = "needs nvcc"]
fn an_explicit_instance_is_bound_whatever_its_arguments_are() {
    let source = "#include <type_traits>
        #include <cuda/std/functional>
        #include <cuda_fp8.h>
        #include <thrust/complex.h>
        template <class T, class = std::enable_if_t<std::is_floating_point_v<T>>> __global__ void only(T* p) {}
        template __global__ void only<float>(float*);
        template <class T, class U = std::make_unsigned_t<T>> __global__ void bits(T* in, U* out) {}
        template __global__ void bits<int>(int*, unsigned*);
        __device__ float halve(float x) { return x / 2; }
        __device__ float twice(float x) { return x * 2; }
        template <float (*F)(float)> __global__ void map(float* p) { *p = F(*p); }
        void host() { map<twice><<<1, 1>>>(nullptr); }
        template __global__ void map<halve>(float*);
        template <class Op> __global__ void fold(float* p) {}
        template __global__ void fold<cuda::std::plus<>>(float*);
        template <__nv_fp8_interpretation_t F> __global__ void pack(float* p) {}
        template __global__ void pack<__NV_E5M2>(float*);
        template <class T> __global__ void square(T* p, decltype(sizeof(T)) count) {}
        template __global__ void square<thrust::complex<double>>(thrust::complex<double>*, size_t);
        template <class... T> __global__ void sum(int n, const T*... terms) {}
        template __global__ void sum(int, const float*, const short*);";
    let Built { kernels, launchers, .. } = build(source, |builder| builder);
    insta::assert_snapshot!([kernels.join("\n"), launchers.join(" ")].join("\n"), @r"
    only<float>(float* p)
    bits<int, unsigned int>(int* in, unsigned int* out)
    map<halve>(float* p)
    fold<cuda::std::plus<>>(float* p)
    pack<__NV_E5M2>(float* p)
    square<thrust::complex<double>>(thrust::complex<double>* p, unsigned long count)
    sum<>(int n, const float* terms_0, const short* terms_1)
    map<&twice(float)>(float* p)
    OnlyF32 BitsI32U32 MapHalve FoldPlus PackNvE5m2 SquareComplexDouble Sum MapTwice
    ");
}

#[test]
#[ignore = "needs nvcc"]
fn an_instance_that_the_host_launches_has_its_templates_names_and_a_title() {
    let source = "static __device__ float neg(float x) { return -x; }
        template <class T> static __device__ float cut(float x) { return T(x); }
        template <float (*op)(float), class T> static __global__ void unary(const T* x, T* y) { *y = op(*x); }
        enum class Mode { Add, Multiply };
        template <class T, int N, Mode M, int S> __global__ void tile(T value) {}
        template <class... P> __global__ void many(int n, P... rest) {}
        void host(float* f, int* i) {
            unary<neg><<<1, 1>>>(f, f);
            unary<neg><<<1, 1>>>(i, i);
            unary<cut<char>><<<1, 1>>>(f, f);
            tile<double, 4, Mode::Multiply, -1><<<1, 1>>>(0);
            many<<<1, 1>>>(0);
            many<<<1, 1>>>(2, (const float*)f, 'c');
        }";
    let Built { kernels, launchers, code } =
        build(source, |builder| builder.families().cuda_architecture(80).cuda_architecture(90));
    insta::assert_snapshot!([kernels.join("\n"), launchers.join(" ")].join("\n"), @r"
    unary<&neg(float), float>(const float* x, float* y)
    unary<&neg(float), int>(const int* x, int* y)
    unary<&cut<char>(float), float>(const float* x, float* y)
    tile<double, 4, 1, -1>(double value)
    many<>(int n)
    many<float const*, char>(int n, const float* rest_0, char rest_1)
    UnaryNegF32 UnaryNegI32 UnaryCutI8F32 TileF64x4MultiplyMinus1 Many ManyConstF32PtrI8 UnaryNeg AnyUnaryNeg
    ");
    assert!(code.contains("TileF64x4MultiplyMinus1 as TileDouble411;"), "{code}");
    assert!(code.contains("TILE_F64X4_MULTIPLY_MINUS1 as TILE_DOUBLE_4_1_1;"), "{code}");
}

#[test]
#[ignore = "needs nvcc"]
fn an_instance_that_several_entries_fit_gives_way_to_them() {
    let source = "constexpr int power(int n) { int r = 1; while (r < n) r *= 2; return r; }
        template <int N> __global__ void one(float* p) {}
        template __global__ void one<power(5)>(float*);
        template <int N> __global__ void two(float* p) {}
        template __global__ void two<power(5)>(float*);
        template __global__ void two<power(9)>(float*);";
    let Built { kernels, launchers, .. } = build(source, |builder| builder);
    assert_eq!(kernels, ["one<power(5)>(float* p)", "two<8>(float* p)", "two<16>(float* p)"]);
    assert_eq!(launchers, ["OnePower5", "Two8", "Two16"]);
}

#[test]
#[ignore = "needs nvcc"]
fn the_build_script_can_name_an_instance_for_a_function() {
    let source = "__device__ void a() {} __device__ void b() {}\ntemplate <void (*F)(), class T> __global__ void call(T x) { F(); }";
    let built = build(source, |builder| builder.instance("call<b, int>").instance("call<a, int>"));
    assert_eq!(built.kernels, ["call<b, int>(int x)", "call<a, int>(int x)"]);
    assert!(built.code.find("_Z4callIXadL_Z1bvEE").unwrap() < built.code.find("_Z4callIXadL_Z1avEE").unwrap());
}

#[test]
#[ignore = "needs nvcc"]
fn overloads_on_the_toolkits_types_are_told_apart() {
    let source = "#include <thrust/complex.h>
        __global__ void k(thrust::complex<double>* wide) {}
        __global__ void k(thrust::complex<float>* narrow) {}";
    let kernels = build(source, |builder| builder).kernels;
    assert_eq!(kernels, ["k(thrust::complex<double>* wide)", "k(thrust::complex<float>* narrow)"]);
}

#[test]
#[ignore = "needs nvcc"]
fn the_sources_names_and_late_macros_do_not_reach_the_checks() {
    let source = "struct inner {}; struct same { int width, defined; };
        typedef float real;
        template <class Op> __global__ void zip(real* p, same s) {}
        template __global__ void zip<inner>(real*, same);
        namespace n { struct local {}; template <class T> __global__ void k(T* p) {} template __global__ void k<local>(local*); }
        __global__ void twin(real x) {}
        __global__ void twin(int x) {}
        #define width 640
        #define real double
        #define zip 1
        #define int long";
    let built = build(source, |builder| {
        builder.deny(kernel_registry_build::Warning::All).allow(kernel_registry_build::Warning::DuplicateName)
    });
    assert_eq!(built.launchers, ["ZipInner", "NKLocal", "Twin", "Twin2"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_kernel_has_one_symbol_for_all_architectures() {
    let source = "inline void early() {}\nnamespace { __global__ void hidden(int n) {} }";
    let built = build(source, |builder| builder.cuda_architecture(80).cuda_architecture(90));
    assert_eq!(built.kernels, ["hidden(int n)"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_check_that_does_not_compile_is_left_out_with_a_warning() {
    let source = "#include <cuda_fp16.h>\n#ifndef CUDART_INF_FP16\n__global__ void absent() {}\n#endif\n__global__ void present() {}";
    let tree = Tree::new(&[("k/m.cu", source)]);
    let builder = Builder::new()
        .dir(tree.path("k"))
        .out_dir(tree.path("out"))
        .nvcc(Nvcc::ptx())
        .assume_undefined("CUDART_INF_FP16");
    let kernels = &crate::support::json(&builder)["modules"][0]["kernels"];
    assert_eq!(crate::support::column(kernels, "active"), serde_json::json!([false, true]));
    assert!(tree.warnings(&builder).concat().contains("the bindings of absent cannot be confirmed"));

    tree.write("k/m.cu", "template <void (*F)()> __global__ void call() {}");
    assert!(tree.error(&builder.instance("call<nothing>")).contains("\"nothing\" is undefined"));
}

#[test]
#[ignore = "needs nvcc"]
fn an_instance_is_that_of_its_own_overload() {
    let source = "#include <type_traits>
        template <class T> __global__ void a(T* written) {}
        template <class T> __global__ void a(const T* read) {}
        template __global__ void a<float>(float*);
        template <class T> __global__ void b(T* first, int n, int m) {}
        template <class T, class... More> __global__ void b(T* second, float scale, More... more) {}
        template <class T> __global__ std::enable_if_t<std::is_integral_v<T>> c(T* to, T* from, int n) {}
        template <class T> __global__ std::enable_if_t<!std::is_integral_v<T>> c(T* from, T* to, int n) {}
        template <class T> __global__ void d(T* defined) {}
        template <class T> __global__ void d(T* declared);
        template <class T> __global__ void e(T* first, int n) {}
        template <class T, class = decltype(T() * 2.0)> __global__ void e(T* second) {}
        void host(int* p) { b<<<1, 1>>>(p, 1.f); c<<<1, 1>>>(p, p, 1); d<<<1, 1>>>(p); e<<<1, 1>>>(p); }";
    insta::assert_snapshot!(build(source, |builder| builder).kernels.join("\n"), @r"
    a<float>(float* written)
    b<int, >(int* second, float scale)
    c<int>(int* , int* , int n)
    d<int>(int* defined)
    e<int, double>(int* second)
    ");
}

#[test]
#[ignore = "needs nvcc"]
fn a_constrained_parameter_does_not_pass_for_another_overloads() {
    let source = "#include <concepts>
        template <std::floating_point T> __global__ void k(T* reals) {}
        template <class T> requires std::integral<T> __global__ void k(T* integers, int n) {}
        void host(double* p) { k<<<1, 1>>>(p); }";
    let built = build_with(source, Nvcc::ptx().flag("-std=c++20"), |builder| builder);
    assert_eq!(built.kernels, ["k<double>(double* reals)"]);
}

#[test]
#[ignore = "needs nvcc"]
fn the_checks_make_no_other_instance_than_the_sources() {
    let source = "enum class Op { Add, Mul }; enum class Flip : bool { No, Yes };
        template <auto V> __global__ void value(decltype(V) x) { static_assert(sizeof V == 8 || V == decltype(V)(1)); }
        template __global__ void value<2L>(long);
        template <auto V> __global__ void op(int x) { static_assert(V == Op::Mul); }
        template __global__ void op<Op::Mul>(int);
        template <Flip F> __global__ void flip() {}
        template __global__ void flip<Flip::Yes>();
        template <class T> __global__ void cell(T* p) {}
        template __global__ void cell<volatile int>(volatile int*);
        template __global__ void cell<const int**>(const int***);
        __device__ void use(int*, float) {}
        template <class T, class... A> __global__ void rest(T* p, A... a) { use(p, a...); }
        template __global__ void rest<int>(int*, float);";
    let built = build(source, |builder| builder.deny(kernel_registry_build::Warning::Nvcc));
    insta::assert_snapshot!([built.kernels.join("\n"), built.launchers.join(" ")].join("\n"), @r"
    value<2L>(long x)
    op<Op::Mul>(int x)
    flip<true>()
    cell<volatile int>(int* p)
    cell<const int**>(int*** p)
    rest<int>(int* p, float a_0)
    Value2 OpMul FlipYes CellI32 CellI32PtrPtr RestI32
    ");
}

#[test]
#[ignore = "needs nvcc"]
fn an_instance_that_only_a_check_makes_does_not_fail_the_build() {
    let source = "#include <type_traits>
        typedef volatile int cell;
        template <class T> __global__ void k(T* p) { static_assert(std::is_volatile_v<T>, \"plain\"); }
        template __global__ void k<cell>(cell*);";
    assert_eq!(build(source, |builder| builder).kernels, ["k<int>(int* p)"]);

    let tree = Tree::new(&[("k/m.cu", &source.replace("volatile int", "int"))]);
    let builder = Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).nvcc(Nvcc::ptx());
    assert!(tree.error(&builder).contains("static assertion failed with \"plain\""));
}

#[test]
#[ignore = "needs nvcc"]
fn a_title_has_an_arguments_scope_where_only_that_tells_two_apart() {
    let source = "struct Sum { static __device__ void apply() {} }; struct Max { static __device__ void apply() {} };
        template <void (*F)(), class T> __global__ void fold(T* p) {}
        template __global__ void fold<Sum::apply, float>(float*);
        template __global__ void fold<Max::apply, float>(float*);
        namespace ops { __device__ void neg() {} }
        using namespace ops;
        template __global__ void fold<neg, float>(float*);
        void host(int* p) { fold<Max::apply><<<1, 1>>>(p); fold<neg><<<1, 1>>>(p); }";
    let launchers = build(source, |builder| builder).launchers;
    assert_eq!(launchers, ["FoldSumApplyF32", "FoldMaxApplyF32", "FoldNegF32", "FoldMaxApplyI32", "FoldNegI32"]);
}
