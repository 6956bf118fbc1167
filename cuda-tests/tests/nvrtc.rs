//! The headers that NVRTC is supplied with, held against nvcc and against NVIDIA's own.

#![cfg(target_os = "linux")]

use std::process::Command;
use std::{env, fs};

use cuda_tests::kernels::compiled::{empty, host, traits, wide};
use kernel_registry::Module;
use kernel_registry::cuda::{ErrorKind, Nvrtc};

const CASES: [&str; 3] =
    [include_str!("headers/numbers.cu"), include_str!("headers/math.cu"), include_str!("headers/traits.cu")];

const SUPPLIED: [&str; 10] =
    ["cstdint", "cstddef", "cstdlib", "climits", "cfloat", "cmath", "cassert", "cstdio", "cstring", "type_traits"];

fn includes(headers: &[&str]) -> String {
    headers.iter().map(|header| format!("#include <{header}>\n")).collect()
}

/// Gives the PTX. A compile that succeeds only with the host's integers would hide a fault, so that one fails here.
fn compile(source: &str, options: &[&str]) -> String {
    let nvrtc = Nvrtc::new(&empty::MODULE).option("-arch=compute_80");
    let source = format!("#ifdef KERNEL_REGISTRY_HOST_INTEGERS\n#error\n#endif\n{source}");
    let image = options.iter().fold(nvrtc.source(source), |nvrtc, option| nvrtc.option(*option)).compile(80).unwrap();
    String::from_utf8(image.bytes().into()).unwrap()
}

/// Each kernel's name and symbol, which must be the same in a cubin and in PTX.
fn symbols(module: &'static Module) -> Vec<String> {
    let [cubin, ptx] = ["-arch=sm_80", "-arch=compute_80"].map(|option| {
        let image = Nvrtc::new(module).option(option).compile(80).unwrap();
        Vec::from_iter(module.kernels().iter().filter_map(|it| Some(format!("{} {}", it.name(), image.symbol(it)?))))
    });
    assert_eq!(cubin, ptx);
    cubin
}

#[test]
#[ignore = "needs nvcc"]
fn the_cases_hold_under_nvcc() {
    let folder = tempfile::tempdir().unwrap();
    let modules = [&wide::MODULE, &traits::MODULE, &host::MODULE].map(Module::source);
    for source in CASES.into_iter().chain(modules) {
        fs::write(folder.path().join("case.cu"), source).unwrap();
        let mut nvcc = Command::new(env::var_os("NVCC").unwrap_or("nvcc".into()));
        let output = nvcc.args(["-ptx", "--expt-relaxed-constexpr", "case.cu"]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn the_cases_hold_beside_macros_with_common_names() {
    for source in CASES {
        assert!(
            compile(&format!("#define T float\n#define N 4\n#define A 1\n#define U 2\n{source}"), &[])
                .contains(".target sm_80")
        );
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn the_cases_hold_without_nvidias_headers() {
    const HIDDEN: &str = "HEADERS_ARE_HIDDEN";
    if env::var_os(HIDDEN).is_some() {
        for source in CASES {
            compile(&format!("#if __has_include(<cuda/std/type_traits>)\n#error\n#endif\n{source}"), &[]);
        }
        return;
    }
    let toolkit = tempfile::tempdir().unwrap();
    fs::create_dir(toolkit.path().join("include")).unwrap();
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["--ignored", "--exact", "the_cases_hold_without_nvidias_headers"]);
    let output = test.env(HIDDEN, "1").env("CUDA_PATH", toolkit.path()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains(" 1 passed"), "{text}");
}

#[test]
#[ignore = "needs NVRTC"]
fn the_headers_serve_each_version_of_cpp() {
    let uses = "__global__ void k(std::decay_t<std::int64_t>* x) { *x = std::sqrt(*x) + std::isnan(INFINITY); }";
    for version in ["-std=c++11", "-std=c++14", "-std=c++20"] {
        assert!(compile(&(includes(&SUPPLIED) + uses), &[version]).contains("sqrt.rn.f64"), "{version}");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn the_headers_go_with_nvidias_in_either_order() {
    let nvidias = includes(&[
        "cuda_fp16.h",
        "cuda_bf16.h",
        "cuda_pipeline.h",
        "cooperative_groups.h",
        "cub/warp/warp_reduce.cuh",
        "cuda/std/cmath",
        "cuda/std/complex",
        "cuda/std/cstdlib",
    ]);
    let uses = "
        struct Pair { int a, b; };
        static_assert(offsetof(Pair, b) == 4 && std::is_same_v<std::true_type, cuda::std::true_type>, \"\");
        static_assert(std::is_same_v<std::int64_t, long long> && std::is_same_v<std::uintptr_t, cuda::std::uintptr_t>, \"\");
        __global__ void k(double* x, int n) {
            using namespace std;
            *x = cuda::std::sqrt(n) + std::sqrt(n) + sqrt(move(*x)) + cuda::std::isnan(NAN) + isnormal(*x) + INT64_MAX;
        }";
    for headers in [includes(&SUPPLIED) + &nvidias, nvidias + &includes(&SUPPLIED)] {
        assert!(compile(&(headers + uses), &[]).contains("sqrt.rn.f64"));
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn numbers_are_classified() {
    let cases = [
        ("NAN", "NAN"),
        ("-HUGE_VAL", "INFINITE"),
        ("-0.0f", "ZERO"),
        ("0", "ZERO"),
        ("FLT_MIN", "NORMAL"),
        ("-1e-38f", "SUBNORMAL"),
        ("1e-38", "NORMAL"),
        ("DBL_MIN", "NORMAL"),
        ("2e-308", "SUBNORMAL"),
    ];
    for (value, class) in cases {
        // The compiler folds the call, so the PTX has the number.
        let kernel = format!("__global__ void k(int* x) {{ *x = 1000 + std::fpclassify({value}) - FP_{class}; }}");
        let ptx = compile(&(includes(&["cmath", "cfloat"]) + &kernel), &[]);
        assert!(ptx.contains(", 1000;") && !ptx.contains("setp"), "{value}: {ptx}");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn nvidias_int64_t_passes_the_checks_and_names_the_sources_own_instances() {
    let expected = [
        "mixed _Z5mixedPKxymlx4Span",
        "over _Z4overPx",
        "over _Z4overPf",
        "fill<long> _Z4fillIxEvPT_",
        "fill<unsigned long> _Z4fillImEvPT_",
        "pair<unsigned long, long> _Z4pairIylEvPT_PT0_",
        "along_l<long> _Z7along_lIlEvPT_",
        "along_x<long> _Z7along_xIlEvPT_",
        "both<long> _Z4bothIlEvPT_",
        "both<long long> _Z4bothIxEvPT_",
    ];
    assert_eq!(symbols(&wide::MODULE), expected);
    assert_eq!(symbols(&traits::MODULE), ["sum<long> _Z3sumIxEvPT_", "max _Z3maxPyx"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn another_sign_width_or_kind_still_fails_the_checks() {
    for (from, to) in [("uint64_t b", "int64_t b"), ("int64_t* a", "int32_t* a"), ("int64_t start", "double start")] {
        let error = Nvrtc::new(&wide::MODULE).source(wide::MODULE.program().replace(from, to)).compile(80).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_source_that_needs_the_hosts_int64_t_gets_it() {
    assert_eq!(symbols(&host::MODULE), ["over _Z4overPl", "over _Z4overPx"]);
}
