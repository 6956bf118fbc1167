//! What can go wrong between a module and a running kernel.

use core::fmt;
use std::boxed::Box;
use std::format;

use cudarc::driver::DriverError;

use crate::launch::contract::Breach;
use crate::launch::failure::{Failure, error_methods};
use crate::{Arg, Kernel, Module};

/// A failure to compile, load or launch. Its text names the kernel and the file, and has the compiler's log.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `main` show it as it is.
pub struct Error(Box<Failure<ErrorKind, DriverError>>);

/// The step at which an [`Error`] arose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The machine has no driver, no device, or no NVRTC.
    Unavailable,
    /// NVRTC refused the source or the options.
    Build,
    /// The compiler or the driver sees another signature or layout than the Rust bindings have.
    Mismatch,
    /// The module, the kernel or the variable cannot be had on this device.
    Load,
    /// A launch or a copy cannot be made, or the driver refused it.
    Launch,
    /// `run` refused the call, and launched nothing.
    Contract,
    /// The memory of a chain or a class cannot be made or copied, or a container has no room.
    Memory,
}

error_methods!(DriverError);

impl Error {
    #[cold]
    pub(super) fn of_breach(kernel: &'static Kernel, breach: Breach) -> Self {
        Self(Failure::in_kernel(ErrorKind::Contract, kernel, breach.arg(kernel), breach.cause))
    }

    pub(super) fn in_module(kind: ErrorKind, module: &Module, cause: impl fmt::Display) -> Self {
        Self(Failure::in_module(kind, module, cause))
    }

    pub(super) fn in_kernel(kind: ErrorKind, kernel: &'static Kernel, cause: impl fmt::Display) -> Self {
        Self(Failure::in_kernel(kind, kernel, None, cause))
    }

    pub(super) fn with_remark(mut self, remark: &str) -> Self {
        self.0.message += &format!("; {remark}");
        self
    }

    pub(super) fn with_code(mut self, code: DriverError) -> Self {
        self.0.message += &format!(": {:?}", code.0);
        self.0.code = Some(code);
        self
    }
}
