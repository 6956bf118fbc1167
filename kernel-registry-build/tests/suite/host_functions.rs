//! The `extern "C"` functions of a CUDA module's host code.

use serde_json::json;

use crate::support::{column, module};

const SOURCE: &str = r#"
#include <cstdint>
#include <cuda_runtime.h>
struct Size { float width, height; };
struct Padded { float a; double b; };
extern "C" { int declared(const char* name); }
int declared(const char* name) { return name[0]; }
int declared(long) { return 0; }
#define SCALE(T) extern "C" T scale_##T(T x, bool twice) { return twice ? 2 * x : x; }
SCALE(float) SCALE(int64_t)
namespace n { extern "C" {
/// The area.
__attribute__((visibility("default"))) auto area(Size size, const float** factors, size_t which) -> float {
    return size.width * size.height * *factors[which];
}
static void own() {}
inline void inlined() {}
__device__ void on_device() {}
extern "C++" void mangled() {}
} }
extern "C" void elsewhere(int);
extern "C" __global__ void kernel() {}
extern "C" cudaError_t is_null(cudaStream_t stream, int* answer) { *answer = !stream; return cudaErrorNotReady; }
extern "C" double by_value(Padded p) { return p.b; }
#ifndef __CUDA_ARCH__
extern "C" const Size* type(void) { static Size size{2, 3}; return &size; }
#else
extern "C" void never() {}
#endif
"#;

#[test]
fn those_that_the_hosts_linker_will_have_are_listed() {
    let functions = &module("m.cu", SOURCE)["host_functions"];
    assert_eq!(
        column(functions, "name"),
        json!(["declared", "scale_float", "scale_int64_t", "area", "is_null", "by_value", "type"])
    );
    assert_eq!(
        column(functions, "returns"),
        json!(["int", "float", "int64_t", "float", "cudaError_t", "double", "const Size*"])
    );
    let area = &functions[3];
    assert_eq!((column(&area["args"], "size"), &area["doc"]), (json!([8, 8, 8]), &json!("The area.")));
}

#[test]
fn none_is_invented_and_a_result_keeps_its_spelling() {
    let source = r#"
        struct S { S(); ~S(); };
        template <class T> struct Box { void open(); };
        extern "C" {
        S::S() {}
        S::~S() {}
        void guarded() try {} catch (...) {}
        static void own(int); void own(int) {}
        inline void inlined(); void inlined() {}
        void renamed() asm("other"); void renamed() {}
        __attribute__((ms_abi)) void foreign(int) {}
        __host__ __device__ float both() { return 0; }
        cublasStatus_t status() { return {}; }
        }
        namespace { extern "C" void unnamed() {} }"#;
    let functions = &module("m.cu", source)["host_functions"];
    assert_eq!(column(functions, "name"), json!(["guarded", "both", "status", "unnamed"]));
    assert_eq!(column(functions, "returns"), json!(["void", "float", "cublasStatus_t", "void"]));
}

#[test]
fn one_that_depends_on_a_doubtful_macro_is_incomplete() {
    let source = "#ifdef __clang__\ntypedef double real;\n#else\ntypedef float real;\n#endif\n\
        extern \"C\" void f(real x) {}\nextern \"C\" void g(float x) { real y; }";
    assert_eq!(column(&module("m.cu", source)["host_functions"], "complete"), json!([false, true]));
}

#[cfg(all(feature = "nvcc", target_os = "linux"))]
mod linked {
    use kernel_registry_build::{Builder, Nvcc, Variant, Warning};

    use super::SOURCE;
    use crate::consumer::INCLUDE;
    use crate::nvcc::{consumer, recorded};
    use crate::support::Tree;

    #[test]
    #[ignore = "needs nvcc"]
    fn they_are_called_through_their_declarations() {
        let main = r#"
            fn main() {
                use kernels::{m::host, types::Size};
                let (stream, mut answer) = (kernel_registry::cuda::context(0).unwrap().default_stream(), 0);
                let mut factors = [std::ptr::null(), std::ptr::from_ref(&10.0f32)];
                unsafe {
                    assert_eq!(host::declared(c"a".as_ptr()), 97);
                    assert_eq!((host::scale_float(1.5, true), host::scale_int64_t(-3, false)), (3.0, -3));
                    assert_eq!(host::area(Size::new(4.0, 0.5), factors.as_mut_ptr(), 1usize), 20.0);
                    assert_eq!((host::is_null(stream.cu_stream(), &mut answer), answer), (600, 1));
                    print!("{:?}", *host::r#type());
                }
            }"#;
        let calls = r#".dir("k").cuda_launchers().size_t_is_usize().host_functions().nvcc(kernel_registry_build::Nvcc::static_library("m"))"#;
        let consumer = consumer(
            "host_functions",
            calls,
            &[("k/m.cu", SOURCE), ("src/main.rs", &format!("#![deny(warnings)]\n{INCLUDE}{main}"))],
        );
        assert_eq!(recorded(&consumer, &[]), "Size { width: 2.0, height: 3.0 }");
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn a_struct_with_padding_beside_an_integer_goes_by_value() {
        let source = r#"
            struct Span { const char* text; int length; };
            struct Mixed { double scale; short count; };
            struct Wide { float a; double b; char c; };
            extern "C" Mixed mix(Span s, Mixed m, float x, Wide w, const char* names[], int&& moved) noexcept {
                return {m.scale * x + w.a + w.b, short(s.text[s.length] + m.count + w.c + names[0][0] + moved)};
            }"#;
        let main = r#"
            fn main() {
                use kernels::{m::host, types::*};
                let (span, mut names) = (Span::new(c"ab".as_ptr() as u64, 1), [c"\x01".as_ptr()]);
                let wide = Wide::new(0.25, 10.0, 3);
                let mixed = unsafe { host::mix(span, Mixed::new(1.5, 200), 2.0, wide, names.as_mut_ptr(), &mut 4000) };
                print!("{} {}", mixed.scale, mixed.count);
            }"#;
        let calls = r#".dir("k").host_functions().deny(kernel_registry_build::Warning::Nvcc).nvcc(kernel_registry_build::Nvcc::static_library("m"))"#;
        let consumer =
            consumer("host_structs", calls, &[("k/m.cu", source), ("src/main.rs", &format!("{INCLUDE}{main}"))]);
        assert_eq!(recorded(&consumer, &[]), "13.25 4302");
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn one_that_two_variants_define_or_that_takes_a_mapped_vector_has_none() {
        let source = r#"extern "C" { void both(REAL x) {} void NAME(float4* p) {} void VALUE(float4 v) {} }"#;
        let tree = Tree::new(&[("k/m.cu", source)]);
        let add = |builder: Builder, ty| {
            let variant = Variant::new(ty).define("REAL", ty).define("NAME", format!("own_{ty}"));
            builder.variant("m.cu", variant.define("VALUE", format!("value_{ty}")))
        };
        let builder = builder(&tree).host_functions().map_type("float4", "glam::Vec4").deny(Warning::Nvcc);
        ["float", "double"].into_iter().fold(builder, add).read().unwrap().write(tree.path("out")).unwrap();
        let code = tree.read("out/kernels.rs");
        let declared = code.split("link_name = \"").skip(1).filter_map(|rest| rest.split('"').next());
        assert_eq!(Vec::from_iter(declared), ["own_float", "own_double"]);
        assert!(code.contains("another module or variant defines it too"), "{code}");
    }

    fn builder(tree: &Tree) -> Builder {
        Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).nvcc(Nvcc::static_library("m"))
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn they_are_opt_in_and_one_that_rust_would_call_wrongly_has_none() {
        let tree = Tree::new(&[("k/m.cu", SOURCE)]);
        let code =
            |builder: Builder| builder.read().unwrap().write(tree.path("out")).map(|()| tree.read("out/kernels.rs"));
        assert!(!code(builder(&tree).types()).unwrap().contains("mod host"));
        let code = code(builder(&tree).host_functions()).unwrap();
        assert!(code.contains("by_value has no declaration") && !code.contains("fn by_value"), "{code}");
        assert!(code.contains("fn is_null(stream: *mut ::core::ffi::c_void"), "{code}");
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn nvcc_confirms_their_arguments_and_results() {
        let source = "#include <cuda_fp16.h>\n#if defined(CUDART_INF_FP16)\ntypedef double real;\n\
            #else\ntypedef float real;\n#endif\nextern \"C\" void f(real* x) {}\nextern \"C\" real g() { return 0; }";
        let tree = Tree::new(&[("k/m.cu", source)]);
        let error = tree.error(&builder(&tree).host_functions().assume_undefined("CUDART_INF_FP16"));
        assert!(
            error.contains("wrong about argument 0 of `f`") && error.contains("wrong about the result of `g`"),
            "{error}"
        );
    }
}
