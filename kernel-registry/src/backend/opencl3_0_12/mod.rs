//! Building modules and launching kernels through [`opencl3`].
//!
//! With `Builder::opencl_launchers`, each kernel gets a launcher and a struct of its arguments:
//!
//! ```text
//! let kernels = kernels::saxpy::Kernels::new(&context)?;
//! let done = unsafe { kernels.launch(&queue, n, SaxpyArgs { n: n as u32, a: 2.0, x: &x, y: &mut y }) }?;
//! ```
//!
//! A kernel with a contract also has `run`, which derives the range and checks the call. With
//! `Builder::trust_contracts` that is a safe function: `kernels.run(&queue, SaxpyArgs { n, a: 2.0, x: &x, y: &mut y })?`.
//!
//! # Safety
//!
//! The count and types of the arguments are checked by the Rust compiler, and confirmed by the device's. A launch is
//! `unsafe` for what neither can see. The caller makes sure that:
//!
//! - for this range and these values, the kernel stays inside every buffer, image and local array that it is given,
//!   and reads through no [`Null`]; it writes through no pointer that the build script declared `read_only`;
//! - each image has the dimensions that its parameter declares, and each memory object's flags allow what the kernel
//!   does with it;
//! - until the returned event completes, nothing else writes memory that the kernel uses or reads memory that it
//!   writes, and no shared virtual memory or host memory behind a buffer is freed;
//! - the events that the launch waits for are alive;
//! - memory passed through [`Cast`] or as a `void*` is aligned for what the kernel takes it for, and memory that the
//!   kernel writes is left with valid values of its Rust element type;
//! - a type of your own that is given for a type parameter is the type that the device has, since only its size is
//!   confirmed;
//! - on the device, no struct has a further member in what is padding in Rust;
//! - parameters of one type have not changed places, if the driver does not give their names;
//! - with [`confirm(false)`](ProgramBuilder::confirm), the device sees all signatures, layouts, enumerators and
//!   constants as the build script did.

mod bound;
mod builder;
mod cache;
mod checker;
mod compiler;
pub(crate) mod confirm;
mod description;
mod device;
pub(crate) mod driver;
mod error;
mod facts;
pub(crate) mod family;
pub(crate) mod handles;
pub(crate) mod kernels;
pub(crate) mod launcher;
mod log;
mod macros;
mod memory;
mod order;
pub(crate) mod program;
mod range;
mod refusal;
pub(crate) mod runner;
pub(crate) mod share;
mod symbols;
mod text;
mod threads;
mod transfer;
pub(crate) mod value;
mod work_groups;

pub use bound::Bound;
pub use builder::ProgramBuilder;
#[cfg(fuzzing)]
pub use cache::reencode;
pub use cache::{CacheFiller, CacheQueue};
pub use device::{default_device, open_default_device};
pub use driver::Vector;
pub use error::{Error, ErrorKind};
pub use family::Family;
pub use handles::{AsContext, AsQueue};
pub use kernels::Kernels;
pub use memory::{Cast, Elements, Local, Memory, Null, Shared, Svm};
#[cfg(feature = "ocl-0_19")]
pub use ocl;
pub use opencl3;
pub use opencl3::memory::Buffer;
pub use program::Program;
pub use range::{Extent, Range};
pub use share::{Share, share};
pub use transfer::{BufferExt, ImageExt};
pub use value::Value;

type Result<T, E = Error> = core::result::Result<T, E>;
