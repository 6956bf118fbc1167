//! CUDA C++'s words and macros.

use kernel_registry::Language;

use crate::front::c::{self, Dialect, Keyword, OutsideMacros, Spellings, Target};
use crate::ir::Syntax;

pub static DIALECT: Dialect = Dialect {
    language: Language::Cuda,
    keywords: KEYWORDS,
    contextual_keywords: &[],
    predefined,
    outside_macros: OutsideMacros {
        table: include_str!("macros.txt"),
        possible: POSSIBLE,
        absent: ABSENT,
        in_version,
        // clang calls itself GCC 4, and CUDA 11 asks for Visual Studio 2015.
        oldest: &[("__GNUC__", 4), ("_MSC_VER", 1900)],
    },
    defined_by_flag,
    belongs_to_device: |_| false,
    architecture_macro: Some("__CUDA_ARCH__"),
    builtin_type: super::types::builtin,
    library_namespaces: &["std", "cuda::std", "thrust"],
    has_header,
    unsigned_prefix: "unsigned ",
    has_long_long: true,
    has_spaces_in_types: false,
    has_host_code: true,
    is_always_confirmed: false,
    lists_shared_memory: true,
    lists_prototypes: false,
    syntax: Syntax {
        is_cpp: true,
        kernel: "__global__",
        global: "",
        long: "long long",
        thread_ids: [
            "::blockIdx.x * (size_t)::blockDim.x + ::threadIdx.x",
            "::blockIdx.y * (size_t)::blockDim.y + ::threadIdx.y",
            "::blockIdx.z * (size_t)::blockDim.z + ::threadIdx.z",
        ],
        local_id: "::threadIdx.x",
        group_id: "::blockIdx.x",
        function: "inline __device__ ",
        local: "__shared__",
        barrier: "__syncthreads()",
    },
};

const KEYWORDS: Spellings = &[
    (Keyword::Kernel, "__global__"),
    (Keyword::Global, "__device__ __managed__"),
    (Keyword::Constant, "__constant__"),
    (Keyword::Local, "__shared__"),
    (Keyword::Constexpr, "constexpr consteval"),
    (Keyword::Ignored, "__host__ __forceinline__ __forceinline __noinline__ __inline_hint__ __grid_constant__"),
    (Keyword::Ignored, "mutable explicit constinit thread_local __cdecl __stdcall"),
    (Keyword::IgnoredCall, "__maxnreg__ __cluster_dims__ __block_size__ noexcept throw"),
    (Keyword::Declspec, "__declspec"),
    (Keyword::Alignas, "alignas"),
    (Keyword::LaunchBounds, "__launch_bounds__"),
    (Keyword::Class, "class"),
    (Keyword::Alignof, "alignof"),
    (Keyword::Typeof, "decltype typeof"),
    (Keyword::StaticAssert, "static_assert"),
    (Keyword::Namespace, "namespace"),
    (Keyword::Using, "using"),
    (Keyword::Template, "template"),
    (Keyword::Typename, "typename"),
    (Keyword::Virtual, "virtual"),
    (Keyword::Friend, "friend"),
    (Keyword::Operator, "operator"),
    (Keyword::Public, "public"),
    (Keyword::NonPublic, "private protected"),
];

/// That of the table, and of a module that nvcc is not asked about.
const VERSION: (u32, u32) = (13, 0);

const MACROS: &[&str] = &[
    "__cplusplus 201703L",
    "__CUDACC__ 1",
    "__NVCC__ 1",
    // The oldest architecture that CUDA 13 compiles for.
    "__CUDA_ARCH__ 750",
    "__CUDA_ARCH_LIST__ __CUDA_ARCH__",
    "__align__(n) __attribute__((aligned(n)))",
    "__builtin_align__(n) __align__(n)",
    "__location__(a) __attribute__((a))",
    "__annotate__(a) __attribute__((a))",
    "__CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature",
    "INT8_MAX 127",
    "UINT8_MAX 255",
    "INT16_MAX 32767",
    "UINT16_MAX 65535",
    "INT32_MAX 2147483647",
    "UINT32_MAX 4294967295U",
    "INT64_MAX 9223372036854775807LL",
    "UINT64_MAX 18446744073709551615ULL",
    "cudaTextureType1D 0x01",
    "cudaTextureType2D 0x02",
    "cudaTextureType3D 0x03",
    "cudaTextureTypeCubemap 0x0C",
    "cudaTextureType1DLayered 0xF1",
    "cudaTextureType2DLayered 0xF2",
    "cudaTextureTypeCubemapLayered 0xFC",
];

/// Keywords to the reader but macros to nvcc, so portable code asks whether they are defined.
const KEYWORD_MACROS: &str = "__global__ __device__ __host__ __constant__ __shared__ __managed__ __forceinline__ \
    __launch_bounds__ __grid_constant__";

/// What another host compiler, another version of the libraries or a flag of nvcc defines.
const POSSIBLE: &str = "__clang* __llvm__ __NVCOMPILER* __INTEL_* __has_* __CUDACC_* __cpp_lib_* _GLIBCXX* __glibcxx* _LIBCPP* \
    _PSTL* _CCCL* _LIBCUDACXX*";

/// NVRTC is taken to agree with nvcc, which it confirms when it runs. The architecture's macros come with each reading.
const ABSENT: &str = "__CUDACC_RTC* __CUDA_ARCH_* __OPENCL* __HIP* __METAL* __APPLE__ __INTELLISENSE__";

fn predefined(target: Target) -> Vec<String> {
    const MSVC_PRAGMA: &str = "__pragma(...) _Pragma(#__VA_ARGS__)";
    // nvcc passes on the macros of the host's compiler.
    let host: &[&str] = match (target.windows, target.pointer_size) {
        (true, 8) => &["_WIN32 1", "_WIN64 1", "_MSC_VER 1930", MSVC_PRAGMA],
        (true, _) => &["_WIN32 1", "_MSC_VER 1930", MSVC_PRAGMA],
        (false, 8) => &["__linux__ 1", "__GNUC__ 12", "__LP64__ 1"],
        (false, _) => &["__linux__ 1", "__GNUC__ 12"],
    };
    let mut definitions: Vec<_> = MACROS.iter().chain(host).map(|&line| line.to_owned()).collect();
    let (major, minor) = target.version.unwrap_or(VERSION);
    definitions.extend([format!("__CUDACC_VER_MAJOR__ {major}"), format!("__CUDACC_VER_MINOR__ {minor}")]);
    definitions.push(format!("CUDART_VERSION {}", major * 1000 + minor * 10));
    // Under nvcc it comes from the table, once `cuda.h` is included.
    definitions.extend(target.version.is_none().then(|| "CUDA_VERSION CUDART_VERSION".into()));
    definitions.extend(KEYWORD_MACROS.split(' ').map(|word| format!("{word} {word}")));
    definitions.push(format!("__SIZEOF_POINTER__ {}", target.pointer_size));
    definitions.extend(target.arch.filter(|_| !target.windows).map(|arch| format!("__{arch}__ 1")));
    definitions
}

/// The runtime and the driver's header have one version. The libraries in the toolkit have their own.
fn in_version(name: &str, target: Target) -> Option<[&'static str; 2]> {
    match name {
        _ if target.version? == VERSION => None,
        "CUDA_VERSION" => Some(["=", "CUDART_VERSION"]),
        _ => ["CCCL_", "CUB_", "THRUST_", "NV_"].iter().any(|start| name.starts_with(start)).then_some(["?", ""]),
    }
}

fn has_header(name: &str, target: Target) -> bool {
    match name.split('.').next().unwrap_or_default() {
        "cuda_fp4" | "cuda_fp6" if target.is_older_than(12, 8) => false,
        "cuda_fp8" if target.is_older_than(11, 8) => false,
        _ => c::is_cuda_header(name),
    }
}

fn defined_by_flag(flag: &str) -> Option<String> {
    standard_macro(flag.trim_start_matches('-').strip_prefix("std=c++").filter(|year| *year != "17")?)
}

/// For the `20` of `c++20`.
pub fn standard_macro(year: &str) -> Option<String> {
    let value = match year {
        "98" | "03" => 199711,
        "11" | "0x" => 201103,
        "14" | "1y" => 201402,
        "17" | "1z" => 201703,
        "20" | "2a" => 202002,
        _ => return None,
    };
    Some(format!("__cplusplus {value}L"))
}
