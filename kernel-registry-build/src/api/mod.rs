//! What build scripts call.

mod builder;
mod catalog;
mod error;
#[cfg(feature = "spirv-grammar")]
pub mod grammar;

pub use builder::Builder;
pub use catalog::Catalog;
pub use error::Error;

pub use crate::base::Warning;
pub use crate::front::Variant;
#[cfg(feature = "nvcc")]
pub use crate::front::cuda::Nvcc;
pub use crate::front::glsl::Glslc;
