//! OpenCL C's words and macros.

use kernel_registry::Language;

use crate::front::c::{Dialect, Keyword, OutsideMacros, Spellings};
use crate::ir::Syntax;

pub static DIALECT: Dialect = Dialect {
    language: Language::OpenCl,
    keywords: KEYWORDS,
    contextual_keywords: &["generic", "pipe", "vec_step"],
    predefined: |_| MACROS.iter().map(|&line| line.to_owned()).collect(),
    outside_macros: OutsideMacros {
        table: include_str!("macros.txt"),
        possible: POSSIBLE,
        absent: ABSENT,
        in_version: |_, _| None,
        oldest: &[],
    },
    defined_by_flag,
    belongs_to_device,
    architecture_macro: None,
    builtin_type: super::types::builtin,
    library_namespaces: &[],
    has_header: |_, _| false,
    unsigned_prefix: "u",
    // They are reserved, and compilers disagree on their size.
    has_long_long: false,
    has_spaces_in_types: true,
    has_host_code: false,
    is_always_confirmed: true,
    lists_shared_memory: false,
    lists_prototypes: true,
    syntax: Syntax {
        is_cpp: false,
        kernel: "__kernel",
        global: "__global ",
        long: "long",
        thread_ids: ["get_global_id(0)", "get_global_id(1)", "get_global_id(2)"],
        local_id: "get_local_id(0)",
        group_id: "get_group_id(0)",
        function: "",
        local: "__local",
        barrier: "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
    },
};

const KEYWORDS: Spellings = &[
    (Keyword::Kernel, "kernel __kernel"),
    (Keyword::Restrict, "restrict"),
    (Keyword::Global, "global __global"),
    (Keyword::Constant, "constant __constant"),
    (Keyword::Local, "local __local"),
    (Keyword::Private, "private __private"),
    // Plain `generic` is an ordinary name before OpenCL C 2.0.
    (Keyword::Generic, "__generic"),
    (Keyword::ReadOnly, "read_only __read_only"),
    (Keyword::WriteOnly, "write_only __write_only"),
    (Keyword::ReadWrite, "read_write __read_write"),
];

/// Only what holds on every device. An extension such as `cl_khr_fp64` is for the user to define.
const MACROS: &[&str] = &[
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

/// The vendors' extensions and marks, and what clang defines only on request or has as an operator.
const POSSIBLE: &str = "cl_khr_* cl_ext_* cl_APPLE_* cl_altera_* cl_amd_* cl_arm_* cl_clang_* cl_img_* cl_intel_* cl_nv_* \
    cl_qcom_* cles_khr_* __opencl_c_* __EMBEDDED_PROFILE__ __FAST_RELAXED_MATH__ FP_FAST_FMA* __NV_CL_C_VERSION __AMD* \
    __GPU__ __CPU__ __gfx* __APPLE__ __has_* __is_identifier";

const ABSENT: &str = "__cplusplus __OPENCL_CPP_VERSION__ __CUDA* __NVCC__ __HIP* __METAL* _MSC_VER";

fn defined_by_flag(flag: &str) -> Option<String> {
    let version: u8 = flag.strip_prefix("-cl-std=CL")?.replace('.', "").parse().ok()?;
    Some(format!("__OPENCL_C_VERSION__ {version}0"))
}

/// An extension of a known vendor, an optional feature, or a fact about the device.
fn belongs_to_device(name: &str) -> bool {
    const VENDORS: &str = "khr ext APPLE altera amd arm clang codeplay img intel loader mesa nv pocl qcom";
    const PREFIXES: &str = "__opencl_c_ __cl_clang_ cles_khr_ CL_VERSION_";
    const FACTS: &str = "__OPENCL_VERSION__ __OPENCL_C_VERSION__ __IMAGE_SUPPORT__ __EMBEDDED_PROFILE__ \
        __ENDIAN_LITTLE__ FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF";
    let vendor = name.strip_prefix("cl_").and_then(|rest| rest.split_once('_')).map(|(vendor, _)| vendor);
    vendor.is_some_and(|vendor| VENDORS.split(' ').any(|known| known == vendor))
        || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || FACTS.split(' ').any(|fact| fact == name)
}
