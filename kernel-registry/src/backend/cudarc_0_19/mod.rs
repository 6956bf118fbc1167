//! Loading modules and launching kernels through [`cudarc`].
//!
//! With `Builder::cuda_launchers`, each kernel gets a launcher and a struct of its arguments:
//!
//! ```text
//! let context = cuda::context(0)?;
//! let kernels = kernels::gemv::Kernels::new(&context)?;
//! unsafe { kernels.launch(&stream, Grid::covering(rows, 256), GemvArgs { rows, columns, matrix: &a, x: &x, y: &mut y }) }?;
//! ```
//!
//! A kernel with a contract also has `run`, which derives the grid and checks the call. With
//! `Builder::trust_contracts` that is a safe function.
//!
//! # Safety
//!
//! The count and types of the arguments are checked by the Rust compiler, and confirmed by the CUDA compiler or
//! against the PTX. A launch is `unsafe` for what none of them can see. The caller makes sure that:
//!
//! - for this grid and these values, the kernel stays inside every slice and the dynamic shared memory that it is
//!   given, reads through no [`Null`], and writes through no pointer that the build script declared `read_only`;
//! - every [`Address`], and every pointer inside a struct, is valid until the kernel has finished;
//! - no other stream uses memory that the kernel writes through [`Shared`], [`Cast`] or an address. For slices that are
//!   passed as they are, `cudarc` orders the streams, except that a write waits only for the last stream that read.

mod checker;
pub(crate) mod driver;
mod error;
pub(crate) mod family;
mod grid;
pub(crate) mod kernels;
pub(crate) mod launcher;
mod macros;
mod memory;
mod nvrtc;
pub(crate) mod program;
pub(crate) mod runner;
pub(crate) mod value;

use std::sync::Arc;

pub use cudarc;
use cudarc::driver::{CudaContext, CudaStream};
pub use driver::Vector;
pub use error::{Error, ErrorKind};
pub use family::Family;
pub use grid::{Dim, Grid};
pub use kernels::Kernels;
pub use memory::{Address, Cast, Elements, ElementsMut, Memory, MemoryMut, Null, Shared};
#[cfg(fuzzing)]
pub use nvrtc::reencode;
pub use nvrtc::{Image, Nvrtc};
pub use program::Program;
pub use program::variables::Symbol;
pub use value::Value;

type Result<T, E = Error> = core::result::Result<T, E>;

/// The [`context`] of the first device, and its default stream.
///
/// # Errors
///
/// As [`context`].
pub fn open_default_device() -> Result<(Arc<CudaContext>, Arc<CudaStream>), Error> {
    context(0).map(|context| (context.clone(), context.default_stream()))
}

/// The primary context of a device. Unlike `CudaContext::new`, it does not panic on a machine without a driver.
///
/// # Errors
///
/// [`ErrorKind::Unavailable`] if there is no driver or no such device.
pub fn context(ordinal: usize) -> Result<Arc<CudaContext>, Error> {
    let is_present = {
        #[allow(unused_imports)]
        use cudarc::driver::sys::*;
        // SAFETY: it loads the driver's library, as any use of CUDA would.
        unsafe { is_culib_present() }
    };
    if !is_present {
        let cause = "this machine has no CUDA driver; it comes with NVIDIA's GPU driver";
        return Err(Error::new(ErrorKind::Unavailable, cause));
    }
    CudaContext::new(ordinal).map_err(|code| {
        Error::new(ErrorKind::Unavailable, format_args!("cannot open CUDA device {ordinal}")).with_code(code)
    })
}

/// `cudarc` has a function of this name only where it loads a library at run time, and a glob import of that one hides
/// this. A library that is linked is there.
#[allow(dead_code)]
unsafe fn is_culib_present() -> bool {
    true
}
