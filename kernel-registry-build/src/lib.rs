//! Reads OpenCL C, CUDA C++, PTX and SPIR-V kernels in a build script, embeds their sources, and generates a registry of them.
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
//! | `pipelines` | `Builder::pipelines` |
//! | `cc` | `Builder::link_c_table` |
//! | `spirv-grammar` | The `grammar` module, and `Builder::spirv_grammar` |
//! | `inspect` | A [`Catalog`] as JSON and as a table |

// The model and the readers serve all features.
#![cfg_attr(not(all(feature = "inspect", feature = "nvcc", feature = "pipelines")), allow(dead_code))]

mod builder;
mod catalog;
mod check;
mod collections;
mod cuda;
mod declarations;
mod diagnostic;
mod emit;
mod error;
mod expression;
#[cfg(feature = "spirv-grammar")]
pub mod grammar;
mod hash;
mod input;
mod lex;
mod limits;
mod model;
mod nvcc;
mod options;
mod output;
#[cfg(feature = "pipelines")]
mod pipeline;
mod preprocess;
mod program;
mod ptx;
mod read;
mod run;
mod source;
mod spirv;
mod state;
mod target;

pub use builder::Builder;
pub use catalog::Catalog;
pub use diagnostic::Warning;
pub use error::Error;
pub use kernel_registry::Language;
#[cfg(feature = "nvcc")]
pub use nvcc::Nvcc;
pub use options::Variant;
