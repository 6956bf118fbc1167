//! Dispatching compute shaders through [`wgpu`].
//!
//! With `Builder::wgpu_launchers`, each entry point gets a launcher and a struct of its arguments:
//!
//! ```text
//! let kernels = kernels::saxpy::Kernels::new(&device)?;
//! kernels.launch(&queue, n, SaxpyArgs { a: 2.0, x: &x, y: &mut y })?;
//! ```
//!
//! Nothing here is `unsafe`, since `wgpu` keeps a shader inside its buffers.

#![forbid(unsafe_code)]

mod buffer;
mod device;
mod entry;
mod error;
pub(crate) mod launchers;
mod needs;
mod pipeline;
mod reach;
mod shader;
mod size;
mod target;
pub(crate) mod value;

pub use buffer::{Buffer, Cast, Elements, Memory, OneOf, Shared};
pub use device::open_default_device;
pub use error::{Error, ErrorKind};
pub use launchers::{Family, Kernels, Launcher, Program};
pub use needs::Needs;
pub use target::Target;
pub use value::Value;
pub use wgpu;

pub use crate::launch::shader::constants::Constants;
pub use crate::launch::shader::range::Range;
