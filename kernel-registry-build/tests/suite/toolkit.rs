//! nvcc as it is installed and set up: versions, wrappers, its environment, linking, warnings and constants.

#![cfg(all(feature = "nvcc", target_os = "linux"))]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use kernel_registry_build::{Builder, Nvcc, Warning};

use crate::consumer::{Consumer, INCLUDE, target_dir};
use crate::support::{Tree, run};

const ANSWER: &str = "unsafe extern \"C\" { fn answer(launches: bool) -> i32; }\n\
    fn main() { print!(\"{}\", unsafe { answer(false) }); }";

const CALLER: &str = "__device__ int twice(int x);\n__global__ void apply(int* x) { *x = twice(*x); }\n\
    extern \"C\" int answer(bool launches) { if (launches) apply<<<1, 1>>>(nullptr); return *new int(42); }\n";

const CALLEE: &str = "__device__ int twice(int x) { return 2 * x; }\n";

fn builder(tree: &Tree, settings: Nvcc) -> Builder {
    Builder::new().dir(tree.path("k")).out_dir(tree.path("out")).nvcc(settings)
}

/// `settings` follows `Nvcc::`.
fn consumer(name: &str, settings: &str, files: &[(&str, &str)]) -> Consumer {
    let consumer =
        Consumer::new(name, 2024, "", &format!(".dir(\"k\").nvcc(kernel_registry_build::Nvcc::{settings})"), files);
    consumer.add_build_features(r#""nvcc", "pipelines""#);
    consumer
}

fn library(name: &str) -> Consumer {
    let files = [("k/m.cu", &*format!("{CALLER}{CALLEE}")), ("src/main.rs", ANSWER)];
    consumer(name, "static_library(\"answer\")", &files)
}

/// nvcc 13.0 and nvcc 12.4.
fn both() -> [String; 2] {
    ["NVCC", "OLD_NVCC"].map(|name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set")))
}

fn script(tree: &Tree, path: &str, text: &str) -> PathBuf {
    tree.write(path, format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(tree.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    tree.path(path)
}

fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
#[ignore = "needs nvcc, and nvcc 12.4 from conda-forge"]
fn macros_and_types_follow_the_version() {
    let source = "#ifdef CUDA_VERSION\n#define EARLY 1\n#else\n#define EARLY 0\n#endif
        #include <cuda.h>
        #define SEEN_NVCC (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__)
        #define SEEN_BUILD __CUDACC_VER_BUILD__
        #define SEEN_RUNTIME CUDART_VERSION
        #define SEEN_DRIVER (CUDA_VERSION + EARLY)
        #if __has_include(<cuda_fp4.h>)
        __global__ void narrow() {}
        #endif
        #if defined __CUDA_ARCH_SPECIFIC__ && defined __CUDACC_DEVICE_ATOMIC_BUILTINS__
        #define SEEN_NEWER 2
        #elif defined __CUDA_ARCH_SPECIFIC__ || defined __CUDACC_DEVICE_ATOMIC_BUILTINS__
        #define SEEN_NEWER 1
        #else
        #define SEEN_NEWER 0
        #endif
        #if CUDART_VERSION < 13000
        #include <older.h>
        #endif
        struct Mapped { char tag; CUtensorMap map; };
        __global__ void k(Mapped* m, double4_32a* v) {}";
    let main = "fn main() { use kernels::m::{K, constants::*};
        let sizes = [0, 1].map(|it| K.args()[it].element_size());
        print!(\"{SEEN_NVCC} {SEEN_RUNTIME} {SEEN_DRIVER} {SEEN_NEWER} {sizes:?} {}\", SEEN_BUILD > 0); }";
    let files = [
        ("k/m.cu", source),
        ("library/older.h", "struct double4_32a { char own[5]; };"),
        ("library/more.h", &"// More.\n".repeat(200_000)),
        ("src/main.rs", &format!("{INCLUDE}{main}")),
    ];
    let settings = "ptx().flag(\"-Ilibrary\")).cuda_architecture(\"90a\").constants(\"^SEEN_\"";
    let consumer = consumer("toolkit_versions", settings, &files);
    assert_eq!(
        both().map(|nvcc| run(consumer.command(&["run"]).env("NVCC", nvcc))),
        ["1300 13000 13000 2 [Some(256), Some(32)] true", "1204 12040 12040 0 [Some(192), None] true"]
    );
}

#[test]
#[ignore = "needs nvcc"]
fn the_environment_and_relative_paths_reach_the_reader() {
    let source = "#include <found.h>\n__global__ void k(char (*a)[FIRST], char (*b)[LAST], char (*c)[FILED], Found* d, Forced* e) {}";
    let main = "fn main() { print!(\"{:?} \", kernels::m::MODULE.architectures());
        kernels::m::K.args().iter().for_each(|it| print!(\"{}\", it.element_size().unwrap())); }";
    let files = [
        ("k/m.cu", source),
        ("my headers/found.h", "struct Found { char x[4]; };"),
        ("setup/forced.h", "struct Forced { char x[5]; };"),
        ("setup/flags", "-DFILED=3 -include setup/forced.h"),
        ("src/main.rs", &format!("{INCLUDE}{main}")),
    ];
    let consumer =
        consumer("toolkit_environment", "ptx().flag(\"-DFIRST=1,LAST=1\").flag(\"-optf=setup/flags\")", &files);
    let outcome = |more: &[(&str, &str)]| {
        let mut command = consumer.command(&["run"]);
        command
            .env("NVCC_PREPEND_FLAGS", "-DFIRST=9 -arch sm_80 -I\"my headers\"")
            .env("NVCC_APPEND_FLAGS", "-D LAST=2");
        run(command.env_remove("CUDA_COMPUTE_CAP").envs(more.iter().copied()))
    };
    assert_eq!(outcome(&[]), "[80] 12345");
    consumer.tree.write("setup/flags", "-DFILED=6 -include setup/forced.h");
    assert_eq!(outcome(&[]), "[80] 12645");
    assert_eq!(outcome(&[("CUDA_COMPUTE_CAP", "90")]), "[90] 12645");
    assert_eq!(outcome(&[("DOCS_RS", "1"), ("NVCC", "/no/nvcc")]), "[] 12645");
}

#[test]
#[ignore = "needs nvcc, and nvcc 12.4 from conda-forge"]
fn relocatable_code_is_linked_behind_a_wrapper() {
    let nested = "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }";
    let files = [
        ("k/a.cu", CALLER),
        ("k/b.cu", CALLEE),
        ("k/c.cu", nested),
        ("k/d.cu", "__global__ void whole() {}"),
        ("src/main.rs", ANSWER),
    ];
    let settings = r#"static_library("answer").file_flag("^a", "-rdc=true").file_flag("^b", "-dc")
        .file_flag("^c", "--relocatable-device-code").file_flag("^c", "true")).cuda_architecture("80 90""#;
    let consumer = consumer("toolkit_relocatable", settings, &files);
    for (index, nvcc) in both().iter().enumerate() {
        let wrapper = script(&consumer.tree, &format!("bin/nvcc{index}"), &format!("exec '{nvcc}' \"$@\""));
        assert_eq!(run(consumer.command(&["run"]).env("NVCC", wrapper).env_remove("CUDA_PATH")), "42");
    }
    consumer.tree.write("k/b.cu", "");
    let error = consumer.fail(&["check"]);
    assert!(error.contains("the library answer") && error.contains("Undefined reference to '_Z5twicei'"), "{error}");
}

#[test]
#[ignore = "needs nvcc, and nvcc 12.4 from conda-forge"]
fn the_host_compiler_is_that_of_the_environment_or_of_a_flag() {
    let consumer = library("toolkit_host_compiler");
    let compiler = |name: &str| {
        let log = consumer.tree.path(&format!("bin/{name}.log"));
        (
            script(
                &consumer.tree,
                &format!("bin/{name}"),
                &format!("echo \"$@\" >>'{}'\nexec g++ \"$@\"", log.display()),
            ),
            log,
        )
    };
    let has_compiled = |log| fs::read_to_string(log).is_ok_and(|text| text.contains(" -c "));
    let [(_, first_log), (second, second_log), (third, third_log)] = ["a-g++", "b-g++", "c-g++"].map(compiler);
    let [new, old] = both();
    run(consumer.command(&["check"]).env("NVCC", new).env("NVCC_CCBIN", "bin/a-g++"));
    run(consumer.command(&["check"]).env("NVCC", old).env("NVCC_CCBIN", &second));
    assert!(has_compiled(first_log) && has_compiled(second_log));
    run(consumer
        .command(&["check"])
        .env("NVCC_CCBIN", "/no/g++")
        .env("NVCC_PREPEND_FLAGS", format!("-ccbin {}", third.display())));
    assert!(has_compiled(third_log));
}

#[test]
#[ignore = "needs nvcc"]
fn the_runtime_is_static_or_shared_and_the_program_may_be_static() {
    let consumer = library("toolkit_runtime");
    let needed =
        |folder: &str| run(Command::new("readelf").arg("-d").arg(target_dir().join(folder).join("toolkit_runtime")));
    for (flags, is_shared) in [("-cudart=shared", true), ("--cudart static", false), ("--cudart shared", true)] {
        assert_eq!(run(consumer.command(&["run"]).env("NVCC_APPEND_FLAGS", flags)), "42");
        assert_eq!(needed("debug").contains("libcudart.so"), is_shared);
    }
    let triple = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let command = || {
        let mut command = consumer.command(&["run", "--target", &triple]);
        command.env("RUSTFLAGS", "-Ctarget-feature=+crt-static");
        command
    };
    assert_eq!(run(&mut command()), "42");
    assert!(!needed(&format!("{triple}/debug")).contains("NEEDED"));
    let error = failure(command().env("NVCC_APPEND_FLAGS", "-cudart=shared"));
    assert!(error.contains("a program with `crt-static` cannot link the shared CUDA runtime"), "{error}");
}

#[test]
#[ignore = "needs nvcc"]
fn two_runtimes_are_refused() {
    let tree = Tree::new(&[("k/a.cu", ""), ("k/b.cu", "")]);
    let settings = Nvcc::static_library("both").file_flag("^a", "-cudart=shared").file_flag("^b", "-cudart=static");
    assert!(tree.error(&builder(&tree, settings)).contains("`-cudart=shared`, and another `-cudart=static`"));
}

const WARNED: &str = "__global__ void k() { int a, b, c, d; }\n#warning look here\n\
    __global__ void __launch_bounds__(1024, 64) crowded() {}";

#[test]
#[ignore = "needs nvcc"]
fn nvccs_warnings_outlast_the_cache_and_have_a_level() {
    let tree = Tree::new(&[("k/m.cu", WARNED)]);
    let builder = builder(&tree, Nvcc::fatbin()).cuda_architecture("80 90");
    let first = tree.warnings(&builder);
    for text in ["m.cu(1): warning #177-D: variable \"d\"", "#warning look here", "m.cu: ptxas warning : Value of"] {
        assert_eq!(first.concat().matches(text).count(), 1, "{first:?}");
    }
    assert_eq!(tree.warnings(&builder.clone().deny(Warning::All)), first);
    assert!(tree.warnings(&builder.clone().allow(Warning::Nvcc)).is_empty());
    assert!(tree.error(&builder.deny(Warning::Nvcc)).contains("error[nvcc]"));
}

#[test]
#[ignore = "needs nvcc"]
fn cargo_shows_each_of_nvccs_warnings() {
    let consumer = consumer("toolkit_warnings", "ptx()", &[("k/m.cu", WARNED), ("src/lib.rs", "")]);
    let messages = consumer.succeed(&["check"]);
    assert_eq!(
        messages.lines().filter(|line| line.starts_with("warning: ") && line.contains("[nvcc] m.cu")).count(),
        5,
        "{messages}"
    );
}

#[test]
#[ignore = "needs nvcc"]
fn our_checks_cause_no_warning() {
    let source = "struct Base { int a; };\nstruct Derived : Base { int b; [[deprecated]] int old; };\n\
        [[deprecated]] __global__ void k(Derived d) {}\n[[deprecated]] __constant__ int table[2];\n\
        [[deprecated]] constexpr int former = 3;\n#define COUNT former\n#define HALF 0.5f";
    let tree = Tree::new(&[("k/m.cu", source)]);
    let builder = builder(&tree, Nvcc::ptx().flag("-Werror=all-warnings").flag("-Xcompiler=-Wall,-Wextra"));
    assert_eq!(tree.warnings(&builder.constants("COUNT|HALF")), [""; 0]);
}

#[test]
#[ignore = "needs nvcc"]
fn constants_are_confirmed_for_each_architecture() {
    let source = "enum class Mode { Add = 3 };
        #define N (__CUDA_ARCH__ / 10)\n#define T 0.1f\n#define THIRD (1.0 / 3)\n#define TINY 1e-40f\n#define YES true
        #define LEAST (-9223372036854775807LL - 1)\n#define MOST 0xffffffffffffffffULL\n#define MODE Mode::Add
        #define HERE __LINE__\n#define NEXT __COUNTER__\n#define BEYOND (1e308 * 10)\n#define UNUSABLE CUDART_PI_F
        #define WRAPPED (2147483647 + 1)\n#include <library.h>
        #if __CUDA_ARCH__ >= 900 && defined ASSUMED
        #define TILE 128\n#define RATE 0.5\n#define BIG 0x7fffffffffffffff\n#define ONLY 1
        #else
        #define TILE 64\n#define RATE 0.5000001\n#define BIG 0x7ffffffffffffffe
        #endif
        __global__ void k() {}";
    let tree =
        Tree::new(&[("k/m.cu", source), ("library/library.h", ""), ("library/more.h", &"// More.\n".repeat(200_000))]);
    let flag = format!("-I{}", tree.path("library").display());
    for settings in [Nvcc::ptx(), Nvcc::static_library("constants")] {
        let builder = builder(&tree, settings.flag(&flag)).cuda_architecture("80 90").constants(".");
        builder.clone().define("ASSUMED", 1).read().unwrap().write(tree.path("out")).unwrap();
        let files = tree.contents().into_iter().filter(|(path, _)| path.ends_with(".rs"));
        let code = String::from_iter(files.map(|(_, text)| String::from_utf8(text).unwrap()));
        assert!(["TILE_SM_90", "LEAST", "UNUSABLE"].iter().all(|it| code.contains(it)) && !code.contains("__CUDACC"));

        assert!(!tree.warnings(&builder).concat().contains("[nvcc]"));

        let error = tree.error(&builder.assume_defined("ASSUMED", 1));
        let wrong = error.lines().filter_map(|line| line.split_once("failed with")?.1.split_once("the constant "));
        assert_eq!(
            Vec::from_iter(wrong.map(|(_, claim)| claim.trim_end_matches('"'))),
            ["BIG, read as 9223372036854775807", "RATE, read as 0.5", "TILE, read as 128", "ONLY, read as 1"]
                .map(|it| format!("{it} for sm_90")),
            "{error}"
        );
    }
}

#[test]
fn a_build_script_can_ask_for_the_architectures() {
    let chosen =
        |builder: Builder| Vec::from_iter(builder.chosen_cuda_architectures().unwrap().iter().map(ToString::to_string));
    assert_eq!(chosen(Builder::new().cuda_architecture("sm_90a").cuda_architecture("8.6")), ["86", "90a"]);
    let error = Builder::new().cuda_architecture("hopper").chosen_cuda_architectures().unwrap_err();
    assert!(error.to_string().contains("\"hopper\" is no CUDA architecture"));

    let consumer = consumer("toolkit_chosen", "ptx()", &[("src/main.rs", "fn main() { print!(env!(\"CHOSEN\")); }")]);
    let script = r#"fn main() {
        let chosen = kernel_registry_build::Builder::new().chosen_cuda_architectures().unwrap();
        println!("cargo::rustc-env=CHOSEN={}\ncargo::rerun-if-env-changed=CUDA_COMPUTE_CAP", chosen[0].number());
    }"#;
    consumer.tree.write("build.rs", script);
    assert_eq!(["", "89,86"].map(|list| run(consumer.command(&["run"]).env("CUDA_COMPUTE_CAP", list))), ["75", "86"]);
}
