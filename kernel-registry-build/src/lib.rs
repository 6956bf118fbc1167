//! Reads OpenCL C, CUDA C++, PTX, GLSL, WGSL and SPIR-V kernels in a build script, embeds their sources, and generates a
//! registry of them.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), kernel_registry_build::Error> {
//!     kernel_registry_build::Builder::new().dir("kernels").generate()
//! }
//! ```
//!
//! The crate that is being built depends on `kernel-registry`, and takes the result in with
//! `mod kernels { include!(concat!(env!("OUT_DIR"), "/kernels.rs")); }`. No compiler, driver or GPU is needed.
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `nvcc` | `Builder::nvcc`, to compile CUDA in the build script; it includes `demangle` |
//! | `demangle` | Reading PTX with C++ symbols |
//! | `pipelines` | `Builder::pipelines`, `Builder::class` and `Builder::cuda_class` |
//! | `cc` | `Builder::link_c_table` |
//! | `spirv-grammar` | The `grammar` module, and `Builder::spirv_grammar` |
//! | `wgsl` | `Builder::wgsl` and `Builder::preprocess_wgsl`, with naga |
//! | `inspect` | A [`Catalog`] as JSON and as a table |

mod api;
mod back;
mod base;
mod driver;
mod front;
mod host;
mod ir;
mod passes;

#[cfg(feature = "nvcc")]
pub use api::Nvcc;
#[cfg(feature = "spirv-grammar")]
pub use api::grammar;
pub use api::{Builder, Catalog, Error, Glslc, Variant, Warning};
#[cfg(feature = "pipelines")]
pub use front::classes::VECTOR_MATH;
pub use kernel_registry::{Architecture, Language};
