//! A module, compiled for the devices of a context.

use alloc::format;
use core::{fmt, ptr};
use std::sync::OnceLock;

use opencl3::device::Device;
use opencl3::error_codes::{CL_INVALID_KERNEL_NAME, ClError};
use opencl3::kernel::Kernel as ClKernel;
use opencl3::program::Program as ClProgram;

use super::compiler::Compiler;
use super::confirm::{Confirmation, Generic};
use super::symbols::Symbols;
use super::{AsContext, Error, ErrorKind, ProgramBuilder, Result};
use crate::{Kernel, Module};

/// A compiled module, from which any number of launchers can be made, on any thread.
pub struct Program {
    object: ClProgram,
    compiler: Compiler,
    /// `None` if it is turned off.
    confirmation: Option<Confirmation>,
    symbols: OnceLock<Symbols>,
}

impl Program {
    /// Compiles a module for all devices of the context, and has their compiler confirm the Rust bindings.
    ///
    /// # Errors
    ///
    /// As [`ProgramBuilder::build`].
    pub fn build<Via>(context: &impl AsContext<Via>, module: &'static Module) -> Result<Self, Error> {
        Self::builder(module).build(context)
    }

    pub(super) fn new(object: ClProgram, compiler: Compiler, confirmation: Option<Confirmation>) -> Self {
        Self { object, compiler, confirmation, symbols: OnceLock::new() }
    }

    /// For a build with options.
    pub fn builder(module: &'static Module) -> ProgramBuilder {
        ProgramBuilder::new(module)
    }

    /// The module that it was built from.
    pub fn module(&self) -> &'static Module {
        self.compiler.module
    }

    /// The driver's object, for binaries, logs and kernels that have no launcher.
    pub fn as_raw(&self) -> &ClProgram {
        &self.object
    }

    pub(super) fn devices(&self) -> &[Device] {
        &self.compiler.devices
    }

    /// A new object for the kernel, once its bindings are confirmed with these types for its type parameters.
    pub(super) fn load(&self, kernel: &'static Kernel, generics: &[Generic]) -> Result<ClKernel> {
        let fault = |cause: &str| Error::in_kernel(ErrorKind::Load, kernel, None, cause);
        if !ptr::eq(kernel.module(), self.module()) {
            return Err(fault(&format!("the program was built from another module, {}", self.module().title())));
        }
        let missing = |cause: &str, code| {
            let condition = kernel.condition().map(|condition| format!("; it needs `{condition}`")).unwrap_or_default();
            fault(&format!("{cause}{condition}")).with_code(code)
        };
        let symbol = match kernel.symbol() {
            Some(symbol) => symbol,
            None => {
                let symbols = self.symbols.get_or_init(|| Symbols::find(&self.compiler, &self.object));
                symbols.of(kernel).map_err(|cause| missing(&cause, ClError(CL_INVALID_KERNEL_NAME)))?
            }
        };
        let object = ClKernel::create(&self.object, symbol)
            .map_err(|code| missing(&format!("the program as built does not give it ({code})"), code))?;
        if let Some(confirmation) = &self.confirmation {
            confirmation.of_launcher(&self.compiler, kernel, symbol, &object, generics)?;
        }
        Ok(object)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("module", &self.module().path())
            .field("options", &self.compiler.options)
            .finish_non_exhaustive()
    }
}
