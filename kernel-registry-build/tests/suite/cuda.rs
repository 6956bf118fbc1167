//! Declarations in CUDA C++.

use serde_json::{Value, json};

use crate::support::{Tree, column, json, kernel, module};

/// The kernels of a source that gives no warning but for overloads.
fn kernels(source: &str) -> Value {
    let tree = Tree::new(&[("a.cu", source)]);
    let builder = tree.builder().target("x86_64-unknown-linux-gnu");
    let warnings = tree.warnings(&builder);
    assert!(warnings.iter().all(|warning| warning.contains("duplicate-name")), "{warnings:#?}");
    json(&builder)["modules"][0]["kernels"].take()
}

fn sizes(kernels: &Value) -> Value {
    kernels.as_array().unwrap().iter().map(|kernel| column(&kernel["args"], "size")).collect()
}

#[test]
fn specifiers_and_attributes_come_in_any_order() {
    for head in [
        "__global__ void __launch_bounds__(128, 2) k(int n)",
        "__launch_bounds__(2 * 64, 2) static __global__ void k(int n)",
        "void __global__ __launch_bounds__(128, 2) __cluster_dims__(2, 1, 1) k(int n) noexcept",
        "[[deprecated(\"old\")]] __global__ __launch_bounds__(128, 2) void k([[maybe_unused]] int n)",
        "extern \"C\" __global__ __attribute__((launch_bounds(128, 2))) void k(const __grid_constant__ int n)",
        "__global__ __launch_bounds__(128, 2) auto k(int n) -> void",
        "__global__ void __launch_bounds__(128, 2) k [[maybe_unused]] (int n)",
        "constexpr int T = 128; inline __global__ void __launch_bounds__(T, T > 64 ? 2 : 4) k(int n)",
    ] {
        let read = kernels(&format!("{head} {{}}"));
        assert_eq!(column(&read, "name"), json!(["k"]), "{head}");
        assert_eq!(read[0]["launch_bounds"], json!({"max_threads": 128, "min_blocks": 2}), "{head}");
        assert_eq!(column(&read[0]["args"], "name"), json!(["n"]), "{head}");
    }
}

#[test]
fn only_c_linkage_gives_the_symbol() {
    let read = kernels(
        r#"extern "C" __global__ void a() {}
        extern "C" { namespace n { __global__ void b() {} } extern "C++" { __global__ void c() {} } }
        __global__ void d() {}
        extern "C" __global__ void e(int); __global__ void e(int n) {}
        static __global__ void f() {}
        namespace { __global__ void g() {} }"#,
    );
    assert_eq!(column(&read, "name"), json!(["a", "n::b", "c", "d", "e", "f", "g"]));
    assert_eq!(column(&read, "symbol"), json!(["a", "b", null, null, "e", null, null]));
    assert_eq!(column(&read, "external"), json!([true, true, true, true, true, false, false]));
}

#[test]
fn toolkit_and_library_types_need_no_headers() {
    let read = kernels(
        "#include <cuda_fp16.h>
        __global__ void k(const __half* __restrict__ a, float3 b, std::uint16_t c, ::size_t d, dim3 e, half2 f) {}",
    );
    assert_eq!(sizes(&read), json!([[8, 12, 2, 8, 12, 4]]));
    let a = &read[0]["args"][0];
    assert_eq!([&a["element_size"], &a["const"], &a["restrict"]], [&json!(2), &json!(true), &json!(true)]);
}

#[test]
fn a_source_may_define_a_toolkit_name_itself() {
    let source = "namespace n { struct half { float f; }; __global__ void a(half h, ::half g) {} }
        typedef char uint; __global__ void b(uint u) {}";
    assert_eq!(sizes(&kernels(source)), json!([[4, 2], [1]]));
}

#[test]
fn the_architecture_is_750_unless_it_is_defined() {
    let tree = Tree::new(&[("a.cu", "struct S { char c[__CUDA_ARCH__]; }; __global__ void k(S s) {}")]);
    assert_eq!(sizes(&json(&tree.builder())["modules"][0]["kernels"]), json!([[750]]));
    assert_eq!(sizes(&json(&tree.builder().define("__CUDA_ARCH__", 900))["modules"][0]["kernels"]), json!([[900]]));
}

#[test]
fn namespaces_qualify_kernels_and_scope_types() {
    let read = kernels(
        "using T = char;
        namespace a { using T = short; namespace b { __global__ void inner(T t, ::T u) {} } __global__ void late(T); }
        namespace a::b { using U = double; }
        namespace ab = a::b;
        __global__ void outer(T t, a::T u, ab::U v) {}
        __global__ void a::late(T t) {}
        namespace c { inline namespace v1 { using V = int; } __global__ void versioned(V v, c::V w) {} }",
    );
    assert_eq!(column(&read, "name"), json!(["a::b::inner", "outer", "a::late", "c::versioned"]));
    assert_eq!(sizes(&read), json!([[2, 1], [1, 2, 8], [2], [4, 4]]));
}

#[test]
fn using_brings_names_in() {
    let source = "namespace a { struct P { int x, y; }; typedef short S; constexpr int N = 3; }
        using a::P; using std::uint8_t; using std::array; using Callback = void (*)(int, float);
        namespace b { using namespace a; using Row = array<S, N>; }
        __global__ void k(P p, uint8_t u, b::S s, b::Row r, Callback c) {}";
    assert_eq!(sizes(&kernels(source)), json!([[8, 1, 2, 6, 8]]));
}

#[test]
fn enums_have_the_size_of_the_type_beneath() {
    let source = "enum class A { X }; enum struct B : std::uint8_t { X = 2 }; enum C : long long; enum class D : short;
        enum E { BIG = 1ull << 40 }; struct S { enum class F : char { X }; };
        __global__ void k(A a, B b, C c, D d, enum E e, S::F f) {}";
    assert_eq!(sizes(&kernels(source)), json!([[4, 1, 8, 2, 8, 1]]));
}

#[test]
fn classes_have_alignment_methods_bases_and_template_arguments() {
    let read = kernels(
        "struct alignas(16) A { float x; __device__ float get() const { return x; } };
        template <class T, int N = 2> struct Row { T at[N]; };
        class B : public Row<short, 3> { char c; public: B() : c{0} {} };
        typedef struct { float x, y, z; } __align__(16) C;
        typedef __align__(16) struct { float x, y, z; } D;
        __global__ void k(A a, B b, Row<Row<double>> r, C c, D d) {}",
    );
    assert_eq!(sizes(&read), json!([[16, 8, 32, 16, 12]]));
    assert_eq!(column(&read[0]["args"], "align"), json!([16, 2, 8, 16, 16]));
}

#[test]
fn overloads_are_kept_apart_and_joined_with_their_prototypes() {
    let read = kernels(
        "typedef float real;
        // Single.
        __global__ void k(const real);
        // Double.
        __global__ void k(double x[]);
        __global__ void k(float x) {}
        __global__ void k(double* x) {}
        __global__ void k(const double* x) {}",
    );
    assert_eq!(column(&read, "doc"), json!(["Single.", "Double.", ""]));
    assert_eq!(sizes(&read), json!([[4], [8], [8]]));
}

#[test]
fn default_arguments_are_stepped_over() {
    let read = kernels(
        "template <class A, class B> struct P { A a; B b; }; constexpr int N = 1;
        __global__ void k(int a = f(1, 2), P<int, char> b = P<int, char>{1, 2}, bool c = N < 2, float2 d = {1, 2},
                          const char* e = \",)\", bool f = N > 2, unsigned = 0) {}",
    );
    assert_eq!(column(&read[0]["args"], "name"), json!(["a", "b", "c", "d", "e", "f", ""]));
    assert_eq!(read[0]["args"][1]["type"], "P<int, char>");
}

#[test]
fn a_template_kernel_has_its_parameters_and_no_guessed_sizes() {
    let read = kernels(
        "typedef int T; constexpr int N = 2; template <class U, int M> struct Row { U at[M]; };
        template <typename T, int N = 4, template <class> class Op>
        static __global__ void k(T* p, T t, Row<float, N> r, typename Op<T>::type o, int n) {}",
    );
    assert_eq!(read[0]["template_params"], json!(["typename T", "int N = 4", "template<class> class Op"]));
    assert_eq!((&read[0]["template"], &read[0]["symbol"]), (&json!(true), &Value::Null));
    assert_eq!(sizes(&read), json!([[8, null, null, null, 4]]));
}

#[test]
fn explicit_instantiations_are_kernels_with_sizes() {
    let read = kernels(
        "namespace n { template <class T, int N = 2> __global__ void k(const T* in, T by) { __shared__ T tile[N]; } }
        template __global__ void n::k<float, 8>(const float*, float);
        namespace n { template __global__ void k(const double*, double); }
        template void n::k<short>(const short*, short);
        extern template __global__ void n::k<int>(const int*, int);
        template <> __global__ void n::k<char, 1>(const char* own, char) {}",
    );
    let names = json!(["n::k", "n::k<float, 8>", "n::k<double, 2>", "n::k<short, 2>", "n::k<char, 1>"]);
    assert_eq!(column(&read, "name"), names);
    assert_eq!(sizes(&read), json!([[8, null], [8, 4], [8, 8], [8, 2], [8, 1]]));
    assert_eq!(column(&read[1]["args"], "name"), json!(["in", "by"]));
    assert_eq!(read[1]["shared"][0]["size"], 32);
    assert_eq!(read[4]["args"][0]["name"], "own");
}

#[test]
fn host_code_of_any_kind_is_stepped_over() {
    for host in [
        "int main() try { k<<<dim3{1, 2}, 1>>>(0); } catch (...) { return 1; }",
        "auto f = [](auto x) mutable -> int { return x; }; static int g = [] { return 1; }();",
        "std::map<std::string, std::vector<int>> table = {{\"}\", {1, 2}}}; std::vector<int> v{1, 2};",
        "const char* s = R\"x(__global__ void no() { )\" )x\"; char c = '{'; long n = 1'000;",
        "A::A(int x) : B<int, 2>{x}, y_(x), z_{[] { return 1; }()} {} A::~A() = default;",
        "bool operator<(A a, A b) { return true; } A& A::operator=(A&&) noexcept(true) { return *this; }",
        "template <class T> requires (sizeof(T) > 1) && requires(T t) { t + 1; } void f(T) {}",
        "template <class T> concept Small = requires { sizeof(T) < 4; };",
        "template <class T, std::enable_if_t<(sizeof(T) < 4), int> = 0> auto f(T t) -> decltype(t < 1) { return 0; }",
        "template <int N, bool B = N < 3> struct X {}; template <class... T> struct Y : T... { using T::f...; };",
        "TEST_F(Suite, name) { EXPECT_EQ(1, 1); } PYBIND11_MODULE(m, x) { x.def(\"f\", [] {}); } REGISTER(a, b)",
        "class API W : public virtual B { Q_OBJECT public slots: void f() override {} private: int x : 3; };",
        "struct F { template <class T> friend __global__ void g(F, T); friend __global__ void h(F); };",
        "typedef __global__ void (*Entry)(int); using Other = __global__ void (*)(int);",
        "void launch(__global__ void (*entry)(int), int n) { entry<<<1, 1>>>(n); }",
        "void f() { extern __global__ void elsewhere(int); elsewhere<<<1, 1>>>(1); }",
        "struct Tag* find(int) { return 0; } enum Kind kind() { return {}; } int (*pick(int))(int) { return 0; }",
        "template class std::vector<int>; template int twice<int>(int); static_assert(sizeof(int) == 4, \"{\");",
        "namespace fs = std::filesystem; using namespace std::literals; asm(\"nop\"); int A::*member = &A::x;",
        "long double operator\"\"_km(long double x) { return x; } void* operator new[](size_t n) { return 0; }",
        "template <class T> S(T) -> S<T>; struct { int a; } unnamed{1}; std::function<void(int)> callback{nullptr};",
        "template <> struct std::hash<A> { size_t operator()(const A&) const { return 0; } };",
    ] {
        let read =
            kernels(&format!("namespace n {{\n{host}\nstruct P {{ short s; }};\n__global__ void k(P p) {{}} }}"));
        assert_eq!((column(&read, "name"), sizes(&read)), (json!(["n::k"]), json!([[2]])), "{host}");
    }
}

#[test]
fn declarations_that_name_a_class_again_leave_it_known() {
    let source = "struct P { short s; static const int n; }; template <class T> struct W { T t; static const int n; };
        class EXPORT P; struct P; const int P::n = 1; template <> const int W<char>::n = 2; const int W<int>::n = 3;
        __global__ void k(P p, W<char> w) {}";
    assert_eq!(sizes(&kernels(source)), json!([[2, 1]]));
}

#[test]
fn a_kernel_has_its_doc_and_line() {
    let read = module("a.cu", "\n/// Scales.\ntemplate <class T>\n__global__ void k(T) {}");
    assert_eq!((&kernel(&read, "k")["doc"], &kernel(&read, "k")["line"]), (&json!("Scales."), &json!(4)));
}
