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
//! The crate is `no_std`. Without the default `alloc` feature it needs no allocator either.
//!
//! Items hidden from these docs are for generated code alone, which is why this crate and the generator must have the
//! same version.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod arg;
mod kernel;
mod module;
mod registry;
mod text;
mod types;
mod variable;
mod vocabulary;

pub use arg::Arg;
pub use kernel::{Kernel, LaunchBounds};
pub use module::Module;
pub use registry::Registry;
#[doc(hidden)]
pub use text::{Edit, Text};
pub use types::{Field, Type};
pub use variable::{Texture, Variable};
pub use vocabulary::{Access, AddressSpace, ArgKind, Language, ReadMode, Scalar, TypeKind};
