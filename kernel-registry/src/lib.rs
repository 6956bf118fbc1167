//! The types behind a registry of GPU kernels that `kernel-registry-build` generates.
//!
//! A [`Registry`] holds [`Module`]s, one per source file and variant. A module holds [`Kernel`]s, and a kernel
//! describes its [`Arg`]s. All of it is static data: nothing is allocated or initialised at start-up.
//!
//! ```
//! fn describe(registry: &kernel_registry::Registry) {
//!     for kernel in registry.kernels() {
//!         println!("{} in {}", kernel.name(), kernel.module().path());
//!         for arg in kernel.args() {
//!             println!("  {}: {} ({:?} bytes)", arg.name(), arg.spelling(), arg.size());
//!         }
//!     }
//! }
//! ```
//!
//! The crate is `no_std`. Without the default `alloc` feature it needs no allocator either. The features
//! `opencl3-0_12` and `cudarc-0_19` add the modules `opencl` and `cuda`, which generated launchers are built on.
//!
//! Generated code also calls a hidden module, so it compiles only with the version of this crate that its generator had.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "opencl3-0_12", feature = "cudarc-0_19"))]
extern crate std;

#[doc(hidden)]
pub mod __private;
mod backend;
#[cfg(any(feature = "opencl3-0_12", feature = "cudarc-0_19"))]
mod launch;
mod registry;
#[cfg(feature = "vector")]
#[allow(unsafe_code)]
pub mod vector;

#[cfg(feature = "cudarc-0_19")]
pub use backend::cudarc_0_19 as cuda;
#[cfg(feature = "opencl3-0_12")]
pub use backend::opencl3_0_12 as opencl;
pub use registry::*;
