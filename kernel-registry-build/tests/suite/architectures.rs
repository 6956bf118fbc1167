//! CUDA modules that are read, and compiled, for several architectures.

use std::fs;

use kernel_registry_build::{Builder, Variant, Warning};
use serde_json::{Value, json};

use crate::support::{Tree, column, json, kernel};

fn for_all(builder: Builder, architectures: &str) -> Builder {
    architectures.split(' ').fold(builder, Builder::cuda_architecture)
}

fn targets(of: &Value) -> Value {
    column(&of["targets"], "architecture")
}

/// `NAME: type = value` for each generated constant.
fn constants(builder: &Builder) -> Vec<String> {
    let out = Tree::new(&[]);
    builder.read().unwrap().write(out.root()).unwrap();
    let code = fs::read_to_string(out.path("kernels.rs")).unwrap();
    code.lines()
        .filter_map(|line| Some(line.trim().strip_prefix("pub const ")?.strip_suffix(';')?.to_owned()))
        .collect()
}

const FORMS: &str = r#"
#if defined(__CUDA_ARCH_SPECIFIC__)
typedef char real;
extern "C" __global__ void specific() {}
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
typedef short real;
#else
typedef int real;
#endif
extern "C" __global__ void each(real* x) {}
extern "C" __global__ void all() {}
"#;

fn assert_forms_are_apart(module: &Value) {
    assert_eq!(targets(module), json!(["sm_100", "sm_100f", "sm_100a"]));
    let describe = |it: &Value| json!([it["name"], it["args"][0]["element_size"], it["architectures"], targets(it)]);
    assert_eq!(
        Vec::from_iter(module["kernels"].as_array().unwrap().iter().map(describe)),
        [
            json!(["specific", null, [100], ["sm_100a"]]),
            json!(["each", 4, [100], ["sm_100"]]),
            json!(["all", null, [100], ["sm_100", "sm_100f", "sm_100a"]]),
            json!(["each", 2, [100], ["sm_100f"]]),
            json!(["each", 1, [100], ["sm_100a"]]),
        ]
    );
}

#[test]
fn the_forms_of_one_architecture_stay_apart() {
    let tree = Tree::new(&[("m.cu", FORMS)]);
    assert_forms_are_apart(&json(&for_all(tree.builder(), "sm_100a 10.0 compute_100f 100"))["modules"][0]);
}

#[test]
fn a_source_is_read_for_the_form_of_the_ptx_beside_it() {
    let ptx = ".version 8.0\n.target sm_90a\n.entry specific() {}\n.entry each(.param .u64 x) {}\n.entry all() {}";
    let module = &json(&Tree::new(&[("m.cu", FORMS), ("m.ptx", ptx)]).builder())["modules"][0];
    assert_eq!((targets(module), &kernel(module, "each")["args"][0]["element_size"]), (json!(["sm_90a"]), &json!(1)));
}

#[test]
fn a_constant_that_differs_is_there_for_each_architecture() {
    let source = "#define C_SAME 1\n#define C_TILE_SM_75 9\n#if __CUDA_ARCH__ >= 800\n#define C_TILE 128\n#define C_NEW 1\n\
        #define C_TYPE 1u\n#define C_ZERO -0.0\n#else\n#define C_TILE 64\n#define C_OLD 1\n#define C_TYPE 1\n#define C_ZERO 0.0\n#endif\n\
        __global__ void k() {}";
    let tree = Tree::new(&[("m.cu", source)]);
    let builder = for_all(tree.builder().constants("^C_"), "75 90a");
    assert_eq!(
        constants(&builder).join("; "),
        "C_SAME: i32 = 1; C_TILE_SM_75: i32 = 9; C_NEW_SM_90A: i32 = 1; C_OLD_SM_75: i32 = 1; C_TILE_SM_75_: i32 = 64; \
         C_TILE_SM_90A: i32 = 128; C_TYPE_SM_75: i32 = 1; C_TYPE_SM_90A: u32 = 1; C_ZERO_SM_75: f64 = 0.0; \
         C_ZERO_SM_90A: f64 = -0.0"
    );
    let error = tree.error(&builder.deny(Warning::All));
    let is_named = |name| error.contains(&format!("the constant `C_{name}` differs between the architectures"));
    assert_eq!(["OLD", "TILE", "TYPE", "ZERO", "SAME", "NEW"].map(is_named), [true, true, true, true, false, false]);
}

const DIFFERING: &str = r#"
#if __CUDA_ARCH__ >= 900
#define T 1024
#define SPACE __device__
__constant__ int newer;
#else
#define T 256
#define SPACE __constant__
#endif
namespace n { __constant__ float lut[T]; }
SPACE int moved;
__constant__ int same;
extern "C" __global__ void __launch_bounds__(T) k(float* x) {
    __shared__ float tile[T], one;
#if __CUDA_ARCH__ >= 900
    extern __shared__ int rest[];
    __shared__ int barrier;
#endif
}
extern "C" __global__ void __launch_bounds__(64, 2) fixed() {}
"#;

#[test]
fn variables_and_bounds_that_differ_have_no_single_value() {
    let tree = Tree::new(&[("m.cu", DIFFERING)]);
    let builder = for_all(tree.builder(), "75 90");
    let module = &json(&builder)["modules"][0];
    assert_eq!((column(&module["constants"], "name"), &module["globals"]), (json!(["same", "newer"]), &json!([])));
    let sizes = |of: &Value, list| [0, 1].map(|index| column(&of["targets"][index][list], "size"));
    assert_eq!(sizes(module, "constants"), [json!([1024, 4, 4]), json!([4, 4096, 4])]);
    assert_eq!(sizes(module, "globals"), [json!([]), json!([4])]);

    let k = kernel(module, "k");
    assert_eq!(
        json!([k["launch_bounds"], column(&k["shared"], "name"), k["dynamic_shared"]]),
        json!([null, ["one"], true])
    );
    assert_eq!(column(&column(&k["targets"], "launch_bounds"), "max_threads"), json!([256, 1024]));
    assert_eq!(sizes(k, "shared"), [json!([1024, 4]), json!([4096, 4, null, 4])]);
    assert_eq!(kernel(module, "fixed")["launch_bounds"], json!({ "max_threads": 64, "min_blocks": 2 }));

    let [warning] = &tree.warnings(&builder)[..] else { panic!("one kind of warning is due") };
    for cause in ["launch bound of `k`", "`tile` of `k`", "`barrier` of `k`", "`rest` of `k`", "`n::lut`", "`moved`"] {
        assert!(warning.contains(&format!("{cause} differs")), "{warning}");
    }
    assert_eq!(warning.matches(" differs between").count(), 6, "{warning}");
    let table = builder.read().unwrap().to_string();
    assert!(
        table.contains("float[256], 1024 bytes for sm_75") && table.contains("at most 1024 threads for sm_90"),
        "{table}"
    );
    assert!(tree.warnings(&for_all(tree.builder(), "75 80")).is_empty());
}

#[test]
fn an_inactive_kernel_keeps_what_all_architectures_agree_on() {
    let source = "#if __CUDA_ARCH__ >= 900\ntypedef double real;\n#define T 128\n#else\ntypedef float real;\n#define T 64\n#endif\n\
        #ifdef LATER\n__global__ void __launch_bounds__(T) k(real* x, real a, int n) {}\n#endif";
    let module = &json(&for_all(Tree::new(&[("m.cu", source)]).builder(), "75 90"))["modules"][0];
    let Value::Array(args) = &kernel(module, "k")["args"] else { panic!("no arguments") };
    assert_eq!(json!([args[0]["element_size"], args[1]["size"], args[2]["size"]]), json!([null, null, 4]));
    assert_eq!(kernel(module, "k")["launch_bounds"], Value::Null);
}

const TEMPLATES: &str = r#"
#if __CUDA_ARCH__ >= 900
struct Cell { double value; };
template <class T> __global__ void newer(T x) {}
#else
struct Cell { float value; };
#endif
template <class T> __global__ void fill(T* x, Cell* cells) {}
template <int N> __global__ void __launch_bounds__(__CUDA_ARCH__ >= 900 ? 2 * N : N) bounded() {}
"#;

/// The size of a `Cell` and the targets of each instance of `fill`, and each target's bound of `bounded`.
fn assert_instances_differ(module: &Value) {
    let fills = module["kernels"].as_array().unwrap().iter().filter(|it| it["name"] == "fill<int>");
    let fills: Vec<_> = fills.map(|it| json!([it["args"][1]["element_size"], targets(it)])).collect();
    assert_eq!(fills, [json!([4, ["sm_75", "sm_80"]]), json!([8, ["sm_90"]])]);
    let bounded = kernel(module, "bounded<32>");
    assert_eq!(column(&column(&bounded["targets"], "launch_bounds"), "max_threads"), json!([32, 32, 64]));
    assert_eq!(bounded["launch_bounds"], Value::Null);
}

#[test]
fn a_named_instance_is_read_for_each_architecture() {
    let tree = Tree::new(&[("m.cu", TEMPLATES)]);
    let builder = ["fill<int>", "bounded<32>", "newer<char>"].into_iter().fold(tree.builder(), Builder::instance);
    let module = &json(&for_all(builder, "75 80 90"))["modules"][0];
    assert_instances_differ(module);
    assert_eq!(targets(kernel(module, "newer<char>")), json!(["sm_90"]));
}

#[test]
fn a_scratch_slot_has_room_for_every_architecture() {
    let source = "#if __CUDA_ARCH__ >= 900\ntypedef double real;\n#else\ntypedef float real;\n#endif\n\
        __device__ void kernel_load(unsigned tid, const int* src, real* v) { *v = src[tid]; }\n\
        __device__ void kernel_store(unsigned tid, const real* v, int* dst) { dst[tid] = *v; }\n\
        __device__ void copy(unsigned tid, const int* src, int* dst) { real v; kernel_load(tid, src, &v); kernel_store(tid, &v, dst); }";
    let module = &json(&for_all(Tree::new(&[("m.cu", source)]).builder().pipelines(), "75 90"))["modules"][0];
    assert_eq!(column(&module["pipelines"][0]["scratch"], "slot_size"), json!([8]));
}

#[test]
fn a_variants_architecture_is_the_readers() {
    let tree = Tree::new(&[("m.cu", FORMS)]);
    let variants = [("a", "--gpu-architecture=compute_90a"), ("b", "-arch sm_86"), ("c", "--use_fast_math")];
    let add = |builder: Builder, (name, option)| builder.variant("m.cu", Variant::new(name).option(option));
    let modules = &json(&variants.into_iter().fold(tree.builder(), add))["modules"];
    assert_eq!(
        [0, 1, 2].map(|index| targets(&modules[index])),
        [json!(["sm_90a"]), json!(["sm_86"]), json!(["sm_75"])]
    );
}

#[cfg(all(feature = "nvcc", target_os = "linux"))]
mod compiled {
    use kernel_registry_build::Nvcc;

    use super::*;
    use crate::consumer::INCLUDE;
    use crate::nvcc::{consumer, recorded};
    use crate::support::{run, tool};

    fn builder(tree: &Tree, settings: Nvcc, flags: &str) -> Builder {
        let settings = flags.split_whitespace().fold(settings, Nvcc::flag);
        Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).nvcc(settings)
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn each_form_has_the_macros_that_nvcc_gives_it() {
        let listed = run(tool("NVCC", "nvcc").arg("--list-gpu-arch"));
        let forms = listed.lines().flat_map(|name| ["", "a", "f"].map(|suffix| format!("{name}{suffix}")));
        let mut theirs = Vec::new();
        for form in forms {
            let steps = tool("NVCC", "nvcc").args(["--dryrun", "-ptx", "-arch", &form, "m.cu"]).output().unwrap();
            let text = String::from_utf8(steps.stderr).unwrap();
            let defines = text.split_whitespace().filter_map(|word| word.strip_prefix("-D__CUDA_ARCH"));
            let define = |text: &str| {
                text.split_once('=').map_or(format!("{text}: i32 = 1"), |(a, b)| format!("{a}: i32 = {b}"))
            };
            let defines: std::collections::BTreeSet<_> = defines.map(|it| format!("SEEN{}", define(it))).collect();
            theirs.extend(steps.status.success().then_some((form, defines)));
        }
        assert!(theirs.iter().any(|(form, _)| form.ends_with('a')));
        let names = theirs.iter().flat_map(|(_, defines)| defines).map(|it| &it[4..it.find(':').unwrap()]);
        let source: String =
            names.map(|it| format!("#ifdef __CUDA_ARCH{it}\n#define SEEN{it} __CUDA_ARCH{it}\n#endif\n")).collect();
        let tree = Tree::new(&[("m.cu", &source)]);
        for (form, defines) in &theirs {
            let ours = constants(&tree.builder().constants("^SEEN").cuda_architecture(form));
            assert_eq!(std::collections::BTreeSet::from_iter(ours), *defines, "{form}");
        }
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn nvcc_compiles_and_confirms_each_form() {
        let tree = Tree::new(&[("k/m.cu", FORMS)]);
        for settings in [Nvcc::ptx(), Nvcc::fatbin()] {
            let module = &json(&for_all(builder(&tree, settings, ""), "100a 100 100f"))["modules"][0];
            assert_forms_are_apart(module);
            assert_eq!(module["architectures"], json!([100]));
        }
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn an_architecture_in_a_flag_is_the_readers() {
        let source = "#if __CUDA_ARCH__ >= 900\ntypedef double T;\n#else\ntypedef float T;\n#endif\n\
            constexpr int list[] = {__CUDA_ARCH_LIST__};\nstruct List { int each[sizeof(list) / 4]; };\n\
            extern \"C\" __global__ void k(T* y, List list) {}";
        let tree = Tree::new(&[("k/m.cu", source), ("flags", "-O3\n-arch sm_90\n")]);
        let file = format!("--options-file={}", tree.path("flags").display());
        let cases = [
            (Nvcc::ptx(), "-arch=sm_90", "", "90"),
            (Nvcc::ptx(), "-arch=sm_80 --gpu-architecture sm_90a", "86", "90a"),
            (Nvcc::ptx(), "-arch=compute_90 -code=sm_90", "", "90"),
            (
                Nvcc::ptx(),
                "-gencode arch=compute_90,code=sm_90 --generate-code=code=sm_86,arch=compute_80",
                "",
                "80 90",
            ),
            (Nvcc::ptx().file_flag("^m", "-arch=sm_90").file_flag("^other", "-arch=sm_80"), "", "", "90"),
            (Nvcc::ptx(), &file, "", "90"),
            (Nvcc::fatbin(), "-arch=sm_90a", "", "90 90a"),
            (Nvcc::fatbin(), "-arch=compute_90a -code=sm_90a", "80", "80 90a"),
            (Nvcc::fatbin(), "-gencode=arch=compute_90,code=sm_90", "", "75 90"),
        ];
        for (settings, flags, named, expected) in cases {
            let builder = named.split_whitespace().fold(builder(&tree, settings, flags), Builder::cuda_architecture);
            let module = &json(&builder)["modules"][0];
            assert_eq!(targets(module), Value::from_iter(expected.split(' ').map(|it| format!("sm_{it}"))), "{flags}");
            assert_eq!(module["kernels"].as_array().unwrap().last().unwrap()["args"][0]["element_size"], 8, "{flags}");
        }
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn nvcc_is_asked_what_all_major_stands_for() {
        let tree = Tree::new(&[("k/m.cu", "__global__ void k() {}")]);
        let listed = run(tool("NVCC", "nvcc").arg("--list-gpu-arch"));
        let mut numbers: Vec<u32> = listed.lines().map(|name| name["compute_".len()..].parse().unwrap()).collect();
        numbers.sort();
        numbers.dedup_by_key(|number| *number / 10);
        let module = &json(&builder(&tree, Nvcc::fatbin(), "-arch=all-major"))["modules"][0];
        assert_eq!(kernel(module, "k")["architectures"], json!(numbers));
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn an_instance_in_the_ptx_is_read_for_each_architecture() {
        let host = "void host() { fill<int><<<1, 1>>>(0, 0); bounded<32><<<1, 1>>>(); }";
        let tree = Tree::new(&[("k/m.cu", &format!("{TEMPLATES}{host}"))]);
        assert_instances_differ(&json(&for_all(builder(&tree, Nvcc::ptx(), ""), "75 80 90"))["modules"][0]);
    }

    #[test]
    #[ignore = "needs nvcc and NVRTC"]
    fn a_program_gets_what_its_architecture_has() {
        let main = r#"
        use kernel_registry::cuda::{self, Nvrtc, Program};
        fn main() {
            use kernels::{differing, forms, rtc};
            let &[older, plain, specific] = differing::MODULE.targets() else { panic!() };
            assert_eq!(format!("{older} {plain} {specific}"), "80 90 90a");
            assert_eq!([75, 89, 90, 100].map(|it| forms::MODULE.target_for(it)), [None, Some(older), Some(specific), Some(plain)]);
            assert!(forms::MODULE.ptx_for(90).unwrap().contains("sm_90a") && !forms::MODULE.ptx_for(100).unwrap().contains("sm_90a"));
            assert_eq!([older, plain, specific].map(|it| forms::SPECIFIC.is_in(it)), [false, false, true]);
            assert_eq!(forms::MODULE.architectures(), [80, 90]);

            let k = &differing::K;
            assert_eq!([older, specific].map(|it| k.launch_bounds_for(it).unwrap().max_threads()), [256, 1024]);
            assert_eq!([older, plain].map(|it| k.shared_variables_for(it)[0].ty().size()), [Some(1024), Some(4096)]);
            assert_eq!((k.launch_bounds(), k.shared_variables().len()), (None, 1));
            assert_eq!(differing::FIXED.launch_bounds_for(plain).unwrap().min_blocks(), Some(2));
            assert_eq!((differing::constants::T_SM_80, differing::constants::T_SM_90A), (256, 1024));
            let lut = |it| differing::MODULE.variables_for(it).iter().find(|it| it.name() == "n::lut").unwrap().ty().size();
            assert_eq!([older, plain].map(lut), [Some(1024), Some(4096)]);

            let context = cuda::context(0).unwrap();
            let stream = context.default_stream();
            for module in [&differing::MODULE, &rtc::differing::MODULE] {
                let program = Program::load(&context, module).unwrap();
                assert_eq!((program.target(), program.variable(&stream, "n::lut").unwrap().len()), (older, 1024));
                assert_eq!(program.variable(&stream, "newer").unwrap_err().kind(), cuda::ErrorKind::Load);
            }
            println!("{}", forms::Specific::new(&Program::load(&context, &forms::MODULE).unwrap()).unwrap_err());

            let has_specific = |nvrtc: Nvrtc, device| nvrtc.compile(device).unwrap().symbol(&rtc::forms::SPECIFIC).is_some();
            assert_eq!([86, 90, 100].map(|it| has_specific(Nvrtc::new(&rtc::forms::MODULE), it)), [false, true, false]);
            assert!(!has_specific(Nvrtc::new(&rtc::forms::MODULE).option("-arch=sm_90"), 90));
            let family = Nvrtc::new(&rtc::family::f::MODULE);
            let has_family = |device| family.compile(device).unwrap().symbol(&rtc::family::f::FAMILY).is_some();
            assert!(has_family(103));
            let alone = Nvrtc::new(&only::family::MODULE);
            let symbols = |device| [&only::family::FAMILY, &only::family::ANY].map(|it| alone.compile(device).unwrap().symbol(it).is_some());
            assert_eq!([100, 103, 120].map(symbols), [[true, true], [true, true], [false, true]]);

            // A device that can run neither form gets the reading that the compiler confirms.
            let by_number = Nvrtc::new(&mixed::number::MODULE).compile(100).unwrap();
            assert!(by_number.symbol(&mixed::number::NEWER).is_some());
            let by_form = Nvrtc::new(&mixed::form::MODULE).compile(100).unwrap();
            assert_eq!([&mixed::form::HOPPER, &mixed::form::OTHER].map(|it| by_form.symbol(it).is_some()), [false, true]);
        }
        mod mixed { include!(concat!(env!("OUT_DIR"), "/mixed.rs")); }
        mod only { include!(concat!(env!("OUT_DIR"), "/only.rs")); }"#;
        let calls = r#".file("k/rtc/family.cu").name("only").cuda_launchers().cuda_architecture("100f").generate()?;
            kernel_registry_build::Builder::new().dir("mixed").name("mixed").cuda_launchers().cuda_architecture("80 90a").generate()?;
            kernel_registry_build::Builder::new().dir("k").cuda_launchers().constants("^T$")
            .cuda_architecture("80 90 90a").nvcc(kernel_registry_build::Nvcc::ptx().paths("^[^/]*$"))
            .variant("rtc/family.cu", kernel_registry_build::Variant::new("f").option("-arch=sm_100f"))"#;
        let family =
            "#if __CUDA_ARCH_FAMILY_SPECIFIC__ == 1000\n__global__ void family() {}\n#endif\n__global__ void any() {}";
        let files = [
            ("k/differing.cu", DIFFERING),
            ("k/forms.cu", FORMS),
            ("k/rtc/differing.cu", DIFFERING),
            ("k/rtc/forms.cu", FORMS),
            ("k/rtc/family.cu", family),
            ("mixed/number.cu", "#if __CUDA_ARCH__ >= 900\n__global__ void newer() {}\n#endif"),
            (
                "mixed/form.cu",
                "#ifdef __CUDA_ARCH_SPECIFIC__\n__global__ void hopper() {}\n#else\n__global__ void other() {}\n#endif",
            ),
            ("src/main.rs", &format!("{INCLUDE}{main}")),
        ];
        let missing = "kernel `specific` (forms.cu:4): it is compiled for the architectures [90a], and this device runs the code for 80";
        assert_eq!(
            recorded(&consumer("several_architectures", calls, &files), &[("_ZN1n3lutE", "1024")]),
            format!("load .target sm_80\nload cubin\nload .target sm_80\n{missing}\n")
        );
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn an_architecture_from_nvccs_environment_is_the_readers() {
        let main = format!("{INCLUDE}fn main() {{ print!(\"{{:?}}\", kernels::m::EACH.args()[0].element_size()); }}");
        let files = [("k/m.cu", FORMS), ("src/main.rs", &main)];
        let consumer =
            consumer("appended_architecture", ".dir(\"k\").nvcc(kernel_registry_build::Nvcc::ptx())", &files);
        assert_eq!(run(consumer.command(&["run"]).env("NVCC_APPEND_FLAGS", "-arch sm_90a")), "Some(1)");
    }
}
