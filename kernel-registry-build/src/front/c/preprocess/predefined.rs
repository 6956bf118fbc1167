//! The macros that each language's compiler defines, and those of the headers that are not read.
//!
//! Only what holds on every device is here. An extension such as `cl_khr_fp64` is for the user to define.

use std::fmt::Write;

use crate::ir::target::Target;

const COMMON: &[&str] = &[
    "__STDC__ 1",
    "CHAR_BIT 8",
    "SCHAR_MAX 127",
    "SCHAR_MIN (-128)",
    "UCHAR_MAX 255",
    "SHRT_MAX 32767",
    "SHRT_MIN (-32768)",
    "USHRT_MAX 65535",
    "INT_MAX 2147483647",
    "INT_MIN (-2147483647-1)",
    "UINT_MAX 0xffffffff",
];

const OPENCL: &[&str] = &[
    "__STDC_VERSION__ 199901L",
    "__OPENCL_VERSION__ 120",
    "__OPENCL_C_VERSION__ 120",
    "CL_VERSION_1_0 100",
    "CL_VERSION_1_1 110",
    "CL_VERSION_1_2 120",
    "CL_VERSION_2_0 200",
    "CL_VERSION_3_0 300",
    "__ENDIAN_LITTLE__ 1",
    "__IMAGE_SUPPORT__ 1",
    "CHAR_MAX SCHAR_MAX",
    "CHAR_MIN SCHAR_MIN",
    "LONG_MAX 0x7fffffffffffffffL",
    "LONG_MIN (-0x7fffffffffffffffL-1)",
    "ULONG_MAX 0xffffffffffffffffUL",
    "__kernel_exec(n, type) __kernel __attribute__((work_group_size_hint(n, 1, 1), vec_type_hint(type)))",
    "kernel_exec(n, type) __kernel_exec(n, type)",
];

const CUDA: &[&str] = &[
    "__cplusplus 201703L",
    "__CUDACC__ 1",
    "__NVCC__ 1",
    // The oldest architecture that CUDA 13 compiles for.
    "__CUDA_ARCH__ 750",
    "__CUDA_ARCH_LIST__ __CUDA_ARCH__",
    "__CUDACC_VER_MAJOR__ 13",
    "__CUDACC_VER_MINOR__ 0",
    "CUDART_VERSION 13000",
    "CUDA_VERSION 13000",
    "__align__(n) __attribute__((aligned(n)))",
    "__builtin_align__(n) __align__(n)",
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
const CUDA_KEYWORDS: &[&str] = &[
    "__global__",
    "__device__",
    "__host__",
    "__constant__",
    "__shared__",
    "__managed__",
    "__forceinline__",
    "__launch_bounds__",
    "__grid_constant__",
];

/// The definitions as the text of a header.
pub fn predefined(target: Target) -> String {
    let mut definitions: Vec<String> = Vec::new();
    if target.is_cuda() {
        definitions.extend(CUDA_KEYWORDS.iter().map(|word| format!("{word} {word}")));
        definitions.push(format!("__SIZEOF_POINTER__ {}", target.pointer_size));
        // nvcc passes on the macros of the host's compiler.
        let host: &[&str] = match (target.windows, target.pointer_size) {
            (true, 8) => &["_WIN32 1", "_WIN64 1", "_MSC_VER 1930"],
            (true, _) => &["_WIN32 1", "_MSC_VER 1930"],
            (false, 8) => &["__linux__ 1", "__GNUC__ 12", "__LP64__ 1"],
            (false, _) => &["__linux__ 1", "__GNUC__ 12"],
        };
        definitions.extend(host.iter().map(|&text| text.to_owned()));
        definitions.extend(target.arch.filter(|_| !target.windows).map(|arch| format!("__{arch}__ 1")));
    }
    let fixed = COMMON.iter().chain(if target.is_cuda() { CUDA } else { OPENCL }).copied();
    fixed.chain(definitions.iter().map(String::as_str)).fold(String::new(), |mut text, definition| {
        let _ = writeln!(text, "#define {definition}");
        text
    })
}
