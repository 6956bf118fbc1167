//! What can go wrong between a module and a running kernel.

use alloc::boxed::Box;
use alloc::format;
use core::fmt;

use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};

use crate::launch::contract::Breach;
use crate::launch::failure::{Failure, error_methods};
use crate::{Arg, Kernel, Module};

/// A failure to build, load or launch. Its text names the kernel, file and argument, and has the build log.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `main` show it as it is.
pub struct Error(Box<Failure<ErrorKind, i32>>);

/// The step at which an [`Error`] arose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The machine has no OpenCL library, driver or device.
    Unavailable,
    /// The device's compiler refused the source or the options.
    Build,
    /// The device's compiler sees another signature, layout or value than the Rust bindings have.
    Mismatch,
    /// The program does not have the kernel.
    Load,
    /// The driver refused an argument.
    Argument,
    /// The driver refused the launch.
    Launch,
    /// `run` refused the call, and enqueued nothing.
    Contract,
    /// A buffer or an image cannot be made or read, or a container has no room.
    Memory,
}

type MaybeArg = Option<&'static Arg>;

error_methods!(i32);

impl Error {
    pub(super) fn unavailable(cause: Option<ClError>) -> Self {
        let missing = match cause {
            Some(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => "this machine has no OpenCL library",
            _ => "this machine has no OpenCL platform with a device",
        };
        let advice = "install your GPU's OpenCL driver, or PoCL to run on the CPU (Debian and Ubuntu: pocl-opencl-icd)";
        let mut failure = Failure::new(ErrorKind::Unavailable, format_args!("{missing}; {advice}"));
        failure.code = cause.map(|cause| cause.0);
        Self(failure)
    }

    pub(super) fn build(module: &Module, cause: impl fmt::Display) -> Self {
        Self(Failure::new(ErrorKind::Build, format_args!("cannot build {}: {cause}", module.title())))
    }

    pub(super) fn mismatch(module: &Module, kernel: Option<&'static Kernel>, arg: MaybeArg, expectation: &str) -> Self {
        let cause = format!(
            "the device's compiler does not confirm that {expectation}; \
             give the build script the defines that apply on this device, as a variant if they differ between devices"
        );
        match kernel {
            Some(kernel) => Self::in_kernel(ErrorKind::Mismatch, kernel, arg, cause),
            None => Self(Failure::in_module(ErrorKind::Mismatch, module, cause)),
        }
    }

    pub(super) fn in_kernel(kind: ErrorKind, kernel: &'static Kernel, arg: MaybeArg, cause: impl fmt::Display) -> Self {
        Self(Failure::in_kernel(kind, kernel, arg, cause))
    }

    #[cold]
    pub(super) fn of_breach(kernel: &'static Kernel, breach: &Breach) -> Self {
        Self::in_kernel(ErrorKind::Contract, kernel, breach.arg(kernel), &breach.cause)
    }

    #[cold]
    pub(super) fn of_order(kernel: &'static Kernel, code: ClError) -> Self {
        let cause = format!("the queue cannot be made to wait for the earlier runs of the program's context: {code}");
        Self::in_kernel(ErrorKind::Launch, kernel, None, cause).with_code(code)
    }

    pub(super) fn duplicate(&self) -> Self {
        Self(self.0.clone())
    }

    pub(super) fn with_code(mut self, code: ClError) -> Self {
        self.0.code = Some(code.0);
        self
    }
}
