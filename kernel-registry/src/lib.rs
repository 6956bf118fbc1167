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
//! Items hidden from these docs are for generated code alone, which is why this crate and the generator must have the
//! same version.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "opencl3-0_12", feature = "cudarc-0_19"))]
extern crate std;

mod arg;
#[cfg(feature = "cudarc-0_19")]
pub mod cuda;
pub mod data;
pub mod gcn;
mod kernel;
mod module;
#[cfg(feature = "opencl3-0_12")]
pub mod opencl;
pub mod pipeline;
mod registry;
pub mod spirv;
mod sync;
mod text;
mod types;
mod variable;
mod vocabulary;

pub use arg::Arg;
#[cfg(feature = "bytemuck")]
#[doc(hidden)]
pub use bytemuck;
#[doc(hidden)]
pub use kernel::KernelDetails;
pub use kernel::{Kernel, LaunchBounds};
pub use module::Module;
#[doc(hidden)]
pub use module::{Compiled, ModuleDetails, Shared};
pub use registry::Registry;
#[doc(hidden)]
pub use text::Text;
pub use types::{Field, Type};
pub use variable::{Texture, Variable};
pub use vocabulary::{Access, AddressSpace, ArgKind, Language, ReadMode, Scalar, TypeKind};
