//! Compiling in the build script and at run time, in crates outside the workspace. No GPU is needed.

#![cfg(all(feature = "nvcc", target_os = "linux"))]

use std::collections::BTreeSet;
use std::fs;

use kernel_registry_build::{Builder, Nvcc};
use serde_json::json;

use crate::consumer::{Consumer, INCLUDE};
use crate::support::{Tree, column, json, kernel, run};

/// One of everything that a symbol or a layout check has to cope with.
const HARD: &str = r#"
#include <cstdint>
#include <cuda_fp16.h>
enum class Mode : std::uint8_t { Add, Multiply };
struct Base { double weight; char tag; __host__ __device__ Base() {} };
class Hidden : public Base { int secret; struct Inner { short s; } inner; public: float3 open[2]; };
struct Mixed { union { int i; float f; }; unsigned bits : 3; const int* pointer; __half2 pair; };
namespace { __global__ void unnamed(Mixed m) {} }
static __global__ void internal(const volatile float* __restrict__ in, float (*rows)[4], const int** list, bool flag) {}
__global__ void over(float x) {}
__global__ void over(Hidden h, std::int64_t n = 3) {}
#if __CUDA_ARCH__ >= 900
__global__ void hopper() {}
#endif
namespace la {
__constant__ float taps[3];
template <class T, int N, Mode M = Mode::Add> __global__ void scale(T* data, T by) { extern __shared__ int s[]; data[0] = by * T(taps[0]); }
}
extern "C" __global__ void halves(const __half* in, __half* out, __half by, float4 v, SIZE_T size, void* any) {}
void host() { la::scale<double, 2><<<1, 1>>>(nullptr, 0); }
"#;

/// Valid source that gets in the way of the checks: names that functions share, and macros with common names.
const CROWDED: &str = r#"
#include <math.h>
constexpr float lowest = -INFINITY;
#define N 1024
#define T float
#define count 4
template <class X> __device__ X relu(X x) { return x; }
__global__ void relu(T* x) { *x = relu(*x); }
typedef unsigned char byte;
__global__ void max(T x[N], byte b) {}
__global__ void twice(int a, decltype(a) b) {}
__managed__ int total;
namespace n {
enum class Mode { Add, Multiply };
struct Pair { int a, b; };
extern "C" { __device__ int plain; }
template <class X, Mode M> __global__ void apply(X x) {}
template __global__ void apply<Pair, Mode::Multiply>(Pair);
template <class X> __global__ void fill(X* x) {}
template <class X> __global__ void fill(X* x, Pair range) {}
template __global__ void fill<float>(float*, Pair);
}
#if __CUDA_ARCH__ >= 900
__constant__ int newer;
#endif
"#;

const CROWDED_SYMBOLS: [&str; 5] =
    ["_Z4reluPf", "_Z3maxPfh", "_Z5twiceii", "_ZN1n5applyINS_4PairELNS_4ModeE1EEEvT_", "_ZN1n4fillIfEEvPT_NS_4PairE"];

fn builder(tree: &Tree, settings: Nvcc) -> Builder {
    Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).nvcc(settings)
}

fn compiled_folders(tree: &Tree) -> BTreeSet<(std::path::PathBuf, std::time::SystemTime)> {
    let stamps = fs::read_dir(tree.path("out/kernels.nvcc")).unwrap().map(|entry| entry.unwrap().path().join("stamp"));
    stamps.map(|stamp| (stamp.clone(), stamp.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
#[ignore = "needs nvcc"]
fn every_kind_of_kernel_is_bound_for_each_architecture() {
    let tree = Tree::new(&[("k/m.cu", HARD)]);
    let settings = Nvcc::ptx().flag("-DSIZE_T=short");
    let module = &json(
        &builder(&tree, settings)
            .cuda_architecture(80)
            .cuda_architecture("sm_90a")
            .instance("la::scale<float, 8, Mode::Multiply>"),
    )["modules"][0];
    let symbol = |name| kernel(module, name)["symbol"].as_str().unwrap();
    assert!(symbol("unnamed").starts_with("_ZN") && symbol("unnamed").ends_with("7unnamedE5Mixed"));
    assert_eq!(symbol("internal"), "_Z8internalPVKfPA4_fPPKib");
    assert_eq!([&module["kernels"][2]["symbol"], &module["kernels"][3]["symbol"]], ["_Z4overf", "_Z4over6Hiddenl"]);
    assert_eq!(symbol("la::scale<float, 8, 1>"), "_ZN2la5scaleIfLi8EL4Mode1EEEvPT_S2_");
    assert_eq!(column(&kernel(module, "la::scale<double, 2, 0>")["args"], "type"), json!(["double*", "double"]));
    assert_eq!(
        [&kernel(module, "hopper")["architectures"], &kernel(module, "halves")["architectures"]],
        [&json!([90]), &json!([80, 90])]
    );
}

#[test]
#[ignore = "needs nvcc"]
fn shared_names_and_common_macros_do_not_upset_the_checks() {
    let tree = Tree::new(&[(
        "k/m.cu",
        &format!(
            "#include <cstddef>\n{CROWDED}using namespace std;\nvoid max(float* x, int n) {{ ::max<<<1, n>>>(x, (::byte)0); }}"
        ),
    )]);
    let mut symbols = column(&json(&builder(&tree, Nvcc::ptx()))["modules"][0]["kernels"], "symbol");
    symbols.as_array_mut().unwrap().retain(|symbol| !symbol.is_null());
    assert_eq!(symbols, json!(CROWDED_SYMBOLS));
}

#[test]
#[ignore = "needs nvcc"]
fn aligned_typedefs_pass_the_checks() {
    let source = "typedef __align__(16) struct { float x, y, z, w; } Whole;
        typedef struct { float x, y, z; } Short __attribute__((aligned(16)));
        struct Plain { int a; };
        typedef Plain Raised __attribute__((aligned(32)));
        typedef __align__(16) float3 Wide;
        struct Holder { char c; Whole w; Short s; Raised r; Wide v; };
        __global__ void k(Holder h, Whole* w, Short* s, Raised r, Plain p) {}";
    let read = json(&builder(&Tree::new(&[("k/m.cu", source)]), Nvcc::ptx()))["modules"][0].take();
    assert_eq!(crate::support::sizes(&read["kernels"][0]), "96 16 12 4 4");
    assert_eq!(read["structs"].as_array().unwrap().iter().find(|it| it["name"] == "Whole").unwrap()["align"], 16);
}

#[test]
#[ignore = "needs nvcc"]
fn only_what_changed_is_compiled_again() {
    let source = |header| format!("#include {header}\n__global__ void k() {{}}");
    let tree = Tree::new(&[
        ("k/a.cu", &source("\"a.h\"")),
        ("k/b.cu", &source("<library.h>")),
        ("k/a.h", ""),
        ("library/library.h", ""),
    ]);
    let settings = Nvcc::ptx().flag(format!("-I{}", tree.path("library").display()));
    let mut before = BTreeSet::new();
    let mut recompiled = |settings: &Nvcc| {
        builder(&tree, settings.clone()).read().unwrap();
        let now = compiled_folders(&tree);
        assert_eq!(now.len(), 2);
        now.difference(&std::mem::replace(&mut before, now.clone())).count()
    };
    assert_eq!([recompiled(&settings), recompiled(&settings)], [2, 0]);
    tree.write("k/a.h", "// edited");
    assert_eq!(recompiled(&settings), 1);
    tree.write("library/library.h", "// edited");
    assert_eq!(recompiled(&settings), 1);
    assert_eq!(recompiled(&settings.file_flag("^a", "--use_fast_math")), 1);
}

#[test]
#[ignore = "needs nvcc"]
fn a_header_that_hides_another_from_nvcc_is_noticed() {
    let name = |name| format!("extern \"C\" __global__ void {name}() {{}}");
    let tree = Tree::new(&[("k/a.cu", "#include <library.h>"), ("late/library.h", &name("late"))]);
    let flag = |folder| format!("-I{}", tree.path(folder).display());
    let builder = builder(&tree, Nvcc::ptx().flag(flag("early")).flag(flag("late")));
    assert_eq!(column(&json(&builder)["modules"][0]["kernels"], "name"), json!(["late"]));
    tree.write("early/library.h", name("early"));
    assert_eq!(column(&json(&builder)["modules"][0]["kernels"], "name"), json!(["early"]));
}

#[test]
#[ignore = "needs nvcc"]
fn runs_share_nvccs_folder_and_leave_what_is_not_theirs() {
    let kept = ["out/kernels.nvcc/mine/notes", "out/kernels.nvcc/0123456789abcdef/notes"];
    let tree = Tree::new(&[("k/a.cu", "extern \"C\" __global__ void NAME() {}"), (kept[0], "a"), (kept[1], "b")]);
    std::thread::scope(|scope| {
        for name in ["one", "one", "two"] {
            let builder = builder(&tree, Nvcc::ptx()).define("NAME", name);
            scope.spawn(move || assert_eq!(json(&builder)["modules"][0]["kernels"][0]["symbol"], name));
        }
    });
    assert_eq!(kept.map(|path| tree.read(path)), ["a", "b"]);
    assert_eq!(fs::read_dir(tree.path("out/kernels.nvcc")).unwrap().count(), 3);
}

#[test]
#[ignore = "needs nvcc"]
fn nvccs_errors_come_through_and_wrong_bindings_are_one() {
    let tree = Tree::new(&[("k/a.cu", "#include \"h.h\""), ("k/h.h", "\n__global__ void k() { first(); second(); }")]);
    let error = tree.error(&builder(&tree, Nvcc::ptx()));
    assert!(
        error.contains("h.h(2): error: identifier \"first\" is undefined") && error.contains("\"second\""),
        "{error}"
    );

    // Only the reader has this macro.
    let source = "#ifndef ASSUMED\ntypedef const int T; struct S { float b, a; };\n#else\ntypedef float T; struct S { float a, b; };\n#endif\n";
    tree.write("k/a.cu", format!("{source}__global__ void k(T* x, S s) {{}}"));
    let error = tree.error(&builder(&tree, Nvcc::ptx()).assume_defined("ASSUMED", 1));
    assert!(
        error.contains("wrong about argument 0 of `k`, `T* x`") && error.contains("wrong about the member `a` of `S`"),
        "{error}"
    );
}

pub fn consumer(name: &str, calls: &str, files: &[(&str, &str)]) -> Consumer {
    let consumer = Consumer::new(name, 2024, "features = [\"cudarc-0_19\"]", calls, files);
    consumer.add_build_features(r#""nvcc", "pipelines""#);
    let manifest = fs::read_to_string(consumer.tree.path("Cargo.toml")).unwrap();
    let cudarc = "[dependencies.cudarc]\nversion = \"0.19\"\ndefault-features = false\nfeatures = [\"cuda-13000\", \"dynamic-loading\", \"std\"]";
    consumer.tree.write("Cargo.toml", manifest + cudarc);
    consumer
}

#[test]
fn without_nvcc_the_build_fails_except_for_docs() {
    let calls = ".dir(\"k\").define(\"SIZE_T\", \"int\").cuda_launchers().instance(\"la::scale<float, 8>\").nvcc(kernel_registry_build::Nvcc::ptx())";
    let library = format!(
        "//! Library.\n#![deny(warnings, missing_docs, clippy::pedantic)]\n{INCLUDE}pub use kernels::m::{{LaScaleFloat80, Over2Args, data::LA_TAPS}};"
    );
    let consumer = consumer("without_nvcc", calls, &[("k/m.cu", HARD), ("src/lib.rs", &library)]);
    let output = consumer.command(&["check"]).env("NVCC", "/no/nvcc").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("error: the build script asks for nvcc, but `/no/nvcc` cannot be run")
    );
    run(consumer.command(&["clippy"]).env("NVCC", "/no/nvcc").env("DOCS_RS", "1"));
}

#[test]
#[ignore = "needs nvcc"]
fn flags_from_the_environment_are_part_of_the_cache_key() {
    let main = format!("{INCLUDE}fn main() {{ print!(\"{{}}\", kernels::m::MODULE.ptx().unwrap()); }}");
    let files = [("k/m.cu", "__global__ void k(float* x) { *x = 1 / *x; }"), ("src/main.rs", &main)];
    let consumer = consumer("nvcc_environment", ".dir(\"k\").nvcc(kernel_registry_build::Nvcc::ptx())", &files);
    assert!(!run(&mut consumer.command(&["run"])).contains(".approx"));
    consumer.tree.write("k/notes.txt", "makes Cargo run the build script again");
    assert!(run(consumer.command(&["run"]).env("NVCC_APPEND_FLAGS", "--use_fast_math")).contains(".approx"));
}

/// Runs a consumer on the example's recording driver, whose device has the architecture 86.
pub fn recorded(consumer: &Consumer, sizes: &[(&str, &str)]) -> String {
    let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/../example-app/tests/recording_driver.c");
    run(std::process::Command::new("cc")
        .args(["-shared", "-fPIC", driver, "-o"])
        .arg(consumer.tree.path("libcuda.so")));
    let path = format!("{}:{}", consumer.tree.root().display(), std::env::var("LD_LIBRARY_PATH").unwrap_or_default());
    let sizes = sizes.iter().map(|(symbol, sizes)| (format!("SIZES_{symbol}"), sizes));
    run(consumer.command(&["run"]).env("LD_LIBRARY_PATH", path).env("CUDA_COMPUTE_CAP", "80,90").envs(sizes))
}

const LAUNCHES: &str = r#"
use kernel_registry::cuda::{self, Address, Cast, Grid, Null, Program, Shared};
use kernel_registry::data::Half;
fn read<T: Copy>(module: &'static kernel_registry::Module, symbol: &cuda::Symbol<T>) -> Result<T, cuda::Error> {
    let context = cuda::context(0)?;
    Program::load(&context, module)?.read(&context.default_stream(), symbol)
}
fn launches() -> Result<(), Box<dyn std::error::Error>> {
    use kernels::m::*;
    let context = cuda::context(0)?;
    let (stream, program) = (context.default_stream(), Program::load(&context, &MODULE)?);
    let (halves, mut floats) = (stream.alloc_zeros::<Half>(8)?, stream.alloc_zeros::<f32>(8)?);
    program.write(&stream, &data::LA_TAPS, &[1.0, 0.0, 0.0])?;
    let args = HalvesArgs { r#in: &halves.slice(1..), out: &mut Shared(&halves), by: Half(0x3c00), v: [0.0, 0.0, 0.0, 2.0].into(), size: 7, any: &mut Null };
    unsafe {
        Halves::new(&program)?.launch(&stream, Grid::new([2, 3], 4), args)?;
        let scale = LaScaleFloat80::new(&program)?;
        scale.launch(&stream, Grid::new(1, 1).shared::<u8>(1).shared::<u32>(16383), LaScaleFloat80Args { data: &mut floats.slice_mut(2..), by: 1.0 })?;
        Internal::new(&program)?.launch(&stream, Grid::new(1, 1), InternalArgs { r#in: &Cast(&halves), rows: &mut Address::new(9), list: &mut Null, flag: true })?;
        Over::new(&program)?.launch(&stream, Grid::new(1, 1), OverArgs { x: 2.0 })?;
    }
    println!("{}", Hopper::new(&program).unwrap_err());
    Ok(())
}
"#;

const SIZES: &[(&str, &str)] = &[
    ("halves", "8 8 2 16 2 8"),
    ("_ZN2la4tapsE", "12"),
    ("_ZN2la5scaleIfLi8EL4Mode0EEEvPT_S2_", "8 4"),
    ("_Z8internalPVKfPA4_fPPKib", "8 8 8 1"),
    ("_Z4overf", "4"),
    ("plain", "4"),
    ("total", "8"),
];

const RECORDED: &str = "write 0000803f0000000000000000
launch halves 2x3x1 4x1x1 0 0200000001000000 0000000001000000 003c 00000000000000000000000000000040 0700 0000000000000000
attribute 8 65536
launch _ZN2la5scaleIfLi8EL4Mode0EEEvPT_S2_ 1x1x1 1x1x1 65536 0800000002000000 0000803f
launch _Z8internalPVKfPA4_fPPKib 1x1x1 1x1x1 0 0000000001000000 0900000000000000 0000000000000000 01
launch _Z4overf 1x1x1 1x1x1 0 00000040
";

const CALLS: &str = ".dir(\"k\").define(\"SIZE_T\", \"short\").cuda_launchers().instance(\"la::scale<float, 8>\")";

#[test]
#[ignore = "needs nvcc"]
fn ptx_a_fatbin_and_a_library_come_from_one_build_script() {
    let calls = format!(
        "{CALLS}.nvcc(kernel_registry_build::Nvcc::static_library(\"host\").paths(\"^host\"))\
         .nvcc(kernel_registry_build::Nvcc::fatbin().paths(\"^fat\")).nvcc(kernel_registry_build::Nvcc::ptx())"
    );
    let main = r#"
        unsafe extern "C" { fn answer(launches: bool) -> i32; }
        fn main() {
            launches().unwrap();
            Program::load(&cuda::context(0).unwrap(), &kernels::fat::MODULE).unwrap();
            assert_eq!(read(&kernels::crowded::MODULE, &kernels::crowded::data::N_PLAIN).unwrap(), 0x0302_0100);
            println!("{} {:?}", unsafe { answer(false) }, kernels::fat::FAT.architectures());
        }"#;
    let consumer = consumer(
        "with_nvcc",
        &calls,
        &[
            ("k/m.cu", HARD),
            ("k/crowded.cu", CROWDED),
            ("k/fat.cu", "__global__ void fat() {}"),
            (
                "k/host.cu",
                "static __global__ void own(int) {}\nextern \"C\" int answer(bool launches) { if (launches) own<<<1, 1>>>(1); return 42; }",
            ),
            ("src/main.rs", &format!("{INCLUDE}{LAUNCHES}{main}")),
        ],
    );
    let missing =
        "kernel `hopper` (m.cu:13): it is compiled for the architectures [90], and this device runs the code for 80";
    assert_eq!(
        recorded(&consumer, SIZES),
        format!("load .target sm_80\n{RECORDED}{missing}\nload fatbin\nload .target sm_80\n42 [80, 90]\n")
    );
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn a_module_of_a_library_says_so_if_nvrtc_refuses_it() {
    let calls = r#".dir("k").cuda_launchers()
        .nvcc(kernel_registry_build::Nvcc::static_library("linked").paths("^linked").flags(["-D", "T=short"]))"#;
    let main = r#"
        fn main() {
            use kernel_registry::cuda::{self, Program};
            let context = cuda::context(0).unwrap();
            assert_eq!(kernels::linked_host::OWN.to_string(), "own(short x)");
            for module in [&kernels::linked_host::MODULE, &kernels::source::MODULE] {
                let error = Program::load(&context, module).unwrap_err();
                assert!(error.build_log().unwrap().contains("host functions are not allowed"), "{error}");
                println!("{}", error.to_string().lines().next().unwrap());
            }
            let program = Program::load(&context, &kernels::linked_pure::MODULE).unwrap();
            kernels::linked_pure::Pure::new(&program).unwrap();
            println!("{}", kernels::linked_pure::Off::new(&program).unwrap_err());
        }"#;
    let files = [
        ("k/linked_host.cu", "__global__ void own(T x) {}\nint answer() { return 42; }"),
        ("k/linked_pure.cu", "__global__ void pure() {}\n#ifdef ON\n__global__ void off() {}\n#endif"),
        ("k/source.cu", "__global__ void plain() {}\nint answer() { return 42; }"),
        ("src/main.rs", &format!("{INCLUDE}{main}")),
    ];
    let output = recorded(&consumer("library_and_nvrtc", calls, &files), &[("_Z4purev", "")]);
    for line in [
        "linked_host.cu: NVRTC cannot compile it; the module was compiled into a static library, has no PTX, and is \
         called through its host functions\n",
        "source.cu: NVRTC cannot compile it\n",
        "(linked_pure.cu:3): it is inactive, since it needs `defined(ON)`, so NVRTC was not asked for it",
    ] {
        assert!(output.contains(line), "{output}");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_embedded_program_and_confirms_it() {
    let main = r#"
        fn main() {
            use kernel_registry::cuda::{ErrorKind, Nvrtc};
            launches().unwrap();
            let module = &kernels::m::MODULE;
            let hopper = Nvrtc::new(module).kernels(&[&kernels::m::HOPPER]).compile(999).unwrap();
            assert!(!hopper.is_cubin() && hopper.symbol(&kernels::m::HOPPER) == Some("_Z6hopperv"));
            let late = Nvrtc::new(module).option("-DSIZE_T=int").compile(80).unwrap_err();
            assert!(late.kind() == ErrorKind::Mismatch && late.kernel().unwrap().name() == "halves", "{late}");
            assert!(late.to_string().contains("wrong about argument 4 of `halves`, `short size`"), "{late}");
            let edited = |from, to| Nvrtc::new(module).source(module.program().replace(from, to)).compile(80).map(drop);
            assert_eq!(edited("SIZE_T size", "int size").unwrap_err().kind(), ErrorKind::Mismatch);
            assert!(edited("SIZE_T size", "short size").is_ok());
            assert_eq!(Nvrtc::new(module).compile(20).unwrap_err().kind(), ErrorKind::Build);
            let crowded = &kernels::crowded::MODULE;
            let image = Nvrtc::new(crowded).compile(80).unwrap();
            println!("{:?}", crowded.kernels().iter().filter_map(|kernel| image.symbol(kernel)).collect::<Vec<_>>());
            assert_eq!(read(crowded, &kernels::crowded::data::N_PLAIN).unwrap(), 0x0302_0100);
            assert_eq!(read(crowded, &kernels::crowded::data::TOTAL).unwrap_err().kind(), ErrorKind::Mismatch);
            assert_eq!(read(crowded, &kernels::crowded::data::NEWER).unwrap_err().kind(), ErrorKind::Load);
            unsafe { std::env::set_var("CUDA_PATH", ".") };
            let header = Nvrtc::new(&kernels::lacking::MODULE).compile(80).unwrap_err().to_string();
            assert!(header.contains("set CUDA_PATH") && header.contains("lacking.cu(1)"), "{header}");
        }"#;
    let source = HARD.lines().filter(|line| !line.starts_with("void host")).collect::<Vec<_>>().join("\n");
    let files = [
        ("k/m.cu", &*source),
        ("k/crowded.cu", CROWDED),
        ("k/lacking.cu", "#include <cuda_absent.h>"),
        ("src/main.rs", &format!("{INCLUDE}{LAUNCHES}{main}")),
    ];
    let missing = "kernel `hopper` (m.cu:13): NVRTC was not asked for it; list it in `Nvrtc::kernels`";
    assert_eq!(
        recorded(&consumer("with_nvrtc", CALLS, &files), SIZES),
        format!("load cubin\n{RECORDED}{missing}\n{CROWDED_SYMBOLS:?}\n{}", "load cubin\n".repeat(3))
    );
}

#[test]
fn a_wrong_argument_is_a_compile_error() {
    let consumer = consumer(
        "cuda_arguments",
        ".dir(\"k\").cuda_launchers()",
        &[("k/m.cu", "__global__ void axpy(unsigned n, const float* x, float* y) {}")],
    );
    let functions = [
        ("n: 1.0, x, y", "E0308"),
        ("n: 1, x: ints, y", "is not device memory with elements of type `f32`"),
        ("n: 1, x, y: view", "is not writable device memory"),
        ("n: 1, x", "missing field `y`"),
    ];
    let parameters = "x: &CudaSlice<f32>, y: &mut CudaSlice<f32>, ints: &CudaSlice<i32>, view: &mut CudaView<f32>";
    let check = |fields: &str| {
        consumer.tree.write("src/lib.rs", format!("{INCLUDE}use cudarc::driver::*;\npub fn f({parameters}) {{ let _ = kernels::m::AxpyArgs {{ {fields} }}; }}"));
    };
    check("n: 1, x, y");
    consumer.succeed(&["check"]);
    for (fields, expected) in functions {
        check(fields);
        assert!(consumer.fail(&["check"]).contains(expected), "{fields}");
    }
}
