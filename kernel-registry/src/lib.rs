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
//! The crate is `no_std`. Without the default `alloc` feature it needs no allocator either. A back end needs `std`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `opencl3-0_12`, `cudarc-0_19`, `wgpu-31`, `ash-0_38` | The module `opencl`, `cuda`, `wgpu` or `ash`, which generated launchers are built on |
//! | `ocl-0_19` | The contexts, queues and memory of `ocl`, for OpenCL's launchers |
//! | `bytemuck` | `Pod` for generated types |
//! | `vector` | The module `vector`, with types that several registries can share |
//!
//! Generated code also calls a hidden module, so it compiles only with the version of this crate that its generator had.

#![no_std]
// Tools that try each feature alone turn on what back ends share without any of them.
#![cfg_attr(
    all(
        feature = "__launch",
        not(any(feature = "opencl3-0_12", feature = "cudarc-0_19", feature = "wgpu-31", feature = "ash-0_38"))
    ),
    allow(unused)
)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "__launch")]
extern crate std;

#[doc(hidden)]
pub mod __private;
mod backend;
#[cfg(feature = "__launch")]
mod launch;
mod registry;
#[cfg(feature = "vector")]
#[allow(unsafe_code)]
pub mod vector;

#[cfg(feature = "ash-0_38")]
pub use backend::ash_0_38 as ash;
#[cfg(feature = "cudarc-0_19")]
pub use backend::cudarc_0_19 as cuda;
#[cfg(feature = "opencl3-0_12")]
pub use backend::opencl3_0_12 as opencl;
#[cfg(feature = "wgpu-31")]
pub use backend::wgpu_31 as wgpu;
pub use registry::*;
