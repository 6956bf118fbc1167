//! Which headers belong to a compiler, a toolkit or an operating system. It is normal that they are missing.

const STANDARD: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal \
    stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string tgmath time uchar wchar wctype";

const STANDARD_CPP: &str = "algorithm array atomic bit bitset cassert cctype cfloat chrono cinttypes climits cmath \
    complex cstdarg cstddef cstdint cstdio cstdlib cstring ctime functional initializer_list iostream iterator limits \
    map memory new numeric optional string string_view tuple type_traits utility variant vector version";

const CUDA_CORE: &str = "builtin_types channel_descriptor common_functions cooperative_groups cuComplex cuda \
    cudaTypedefs cuda_awbarrier cuda_awbarrier_primitives cuda_bf16 cuda_device_runtime_api cuda_egl_interop cuda_fp16 \
    cuda_fp4 cuda_fp6 cuda_fp8 cuda_gl_interop cuda_occupancy cuda_pipeline cuda_pipeline_primitives cuda_runtime \
    cuda_runtime_api device_atomic_functions device_double_functions device_functions device_launch_parameters \
    device_types driver_functions driver_types host_config host_defines library_types math_constants math_functions mma \
    surface_indirect_functions surface_types texture_indirect_functions texture_types vector_functions vector_types";

const CUDA_CORE_FOLDERS: &str = "cooperative_groups crt cub cuda nv thrust";

const OTHER: &str = "alloca arm_neon cuda_d3d11_interop cuda_profiler_api cuda_surface_types cuda_texture_types \
    cudaGL cudaProfiler dlfcn emmintrin fcntl immintrin intrin io malloc memory nccl npp nppdefs nppi npps nvToolsExt \
    nvjpeg nvml nvrtc omp opencl-c opencl-c-base optix pthread strings surface_functions texture_fetch_functions \
    unistd windows Windows xmmintrin";

const OTHER_PREFIXES: &str = "cublas cudnn cufft cufile cupti curand cusolver cusparse cutensor optix_ sm_";

const OTHER_FOLDERS: &str = "CL GL OpenCL bits hip hipblas hipcub linux nvtx3 rocblas rocwmma sys";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether any compiler of C++ is sure to find the header.
pub fn is_standard_header(name: &str) -> bool {
    name.strip_suffix(".h").map_or_else(|| lists(STANDARD_CPP, name), |stem| lists(STANDARD, stem))
}

/// Whether nvcc is.
pub fn is_cuda_header(name: &str) -> bool {
    match (name.split_once('/'), name.strip_suffix(".h").or(name.strip_suffix(".hpp"))) {
        (Some((folder, _)), _) => lists(CUDA_CORE_FOLDERS, folder),
        (None, stem) => is_standard_header(name) || stem.is_some_and(|stem| lists(CUDA_CORE, stem)),
    }
}

pub fn is_system_header(name: &str) -> bool {
    is_cuda_header(name)
        || match (name.split_once('/'), name.strip_suffix(".h")) {
            (Some((folder, _)), _) => lists(OTHER_FOLDERS, folder),
            (None, Some(stem)) => {
                lists(OTHER, stem) || OTHER_PREFIXES.split(' ').any(|prefix| stem.starts_with(prefix))
            }
            // Only the C++ library has headers without an extension.
            (None, None) => !name.contains('.') && !name.is_empty(),
        }
}

/// How the names of a library's headers begin, and how its macros do. The last stands for all other system headers.
const LIBRARIES: [(&str, &str); 9] = [
    ("cub/ thrust/ cuda/", "CUB_ THRUST_ CCCL_ NV_"),
    ("cu", "CU_ CUBLAS CUDNN CUFFT CUFILE CUPTI CURAND CUSOLVER CUSPARSE CUTENSOR"),
    ("nv npp nccl optix", "NV_ NVML NVJPEG NVRTC NVTX NPP NCCL OPTIX"),
    ("hip roc", "HIP ROC"),
    ("CL/ OpenCL/", "CL_"),
    ("GL/", "GL_ GLEW GLUT GLX"),
    ("windows Windows", "WIN NTDDI"),
    ("sys/ linux/ dlfcn", "MAP_ MADV_ PROT_ RTLD_ SYS_ SO_ LINUX_"),
    ("", "_"),
];

/// A bit for each library that a header may belong to. `None` if it may define any name.
pub fn libraries_of(header: &str) -> Option<u32> {
    is_system_header(header).then(|| libraries(|(headers, _)| begins_with_any(header, headers)))
}

/// A bit for each library that may define a macro.
pub fn libraries_with(name: &str) -> u32 {
    libraries(|(_, macros)| begins_with_any(name, macros))
}

fn libraries(fits: impl Fn((&str, &str)) -> bool) -> u32 {
    LIBRARIES.into_iter().zip(0..).map(|(library, bit)| u32::from(fits(library)) << bit).sum()
}

fn begins_with_any(name: &str, starts: &str) -> bool {
    starts.split(' ').any(|start| name.starts_with(start))
}
