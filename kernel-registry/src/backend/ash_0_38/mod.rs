//! Dispatching compute shaders through [`ash`], on your own device, buffers and command buffers.
//!
//! With `Builder::ash_launchers`, each entry point gets a launcher and a struct of its arguments:
//!
//! ```text
//! let kernels = kernels::saxpy::Kernels::new(&context)?;
//! unsafe { kernels.launch(commands, n, SaxpyArgs { settings, x: &x, y: &mut y }) }?;
//! ```
//!
//! # Safety
//!
//! A launch is `unsafe` for what Vulkan leaves to its users. The caller makes sure that:
//!
//! - the command buffer is of the context's device and of a queue that computes, is being recorded outside a render
//!   pass, and no other thread uses it;
//! - every buffer, view and sampler is of that device, has the usage, the layout and the length that it is given with,
//!   and lives until the commands have run. So does the launcher or its program, and it is not reset before;
//! - for this range and these values the shader stays inside its buffers, and every device address is valid;
//! - barriers order it with whatever else uses its memory. [`Context::barrier`] records one.
//!
//! [`Context::new`] has what the device must be able to do. A launch leaves its own pipeline, descriptor sets and push
//! constants bound, so bind yours again before a dispatch of your own.

mod buffer;
mod context;
mod error;
pub(crate) mod launchers;
mod layout;
mod pipeline;
mod shader;
mod slots;
pub(crate) mod value;
mod writes;

pub use ash;
pub use buffer::{Buffer, Cast, Elements, Memory, OneOf, Shared};
pub use context::Context;
pub use error::{Error, ErrorKind};
pub use launchers::{Family, Kernels, Launcher, Program};
pub use value::Value;

pub use crate::launch::shader::constants::Constants;
pub use crate::launch::shader::range::Range;
