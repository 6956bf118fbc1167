//! A module, compiled for the devices of a context.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::{fmt, ptr};
use std::sync::OnceLock;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::{CL_INVALID_KERNEL_NAME, ClError};
use opencl3::kernel::Kernel as ClKernel;
use opencl3::program::Program as ClProgram;

use super::compiler::Compiler;
use super::confirm::{Confirmation, Generic};
use super::symbols::Symbols;
use super::{Error, ErrorKind, Result};
use crate::{Kernel, Module};

/// A compiled module, from which any number of launchers can be made, on any thread.
pub struct Program {
    object: ClProgram,
    compiler: Compiler,
    /// `None` if it is turned off.
    confirmation: Option<Confirmation>,
    symbols: OnceLock<Symbols>,
}

/// Options for building a [`Program`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ProgramBuilder {
    module: &'static Module,
    source: Option<String>,
    options: Vec<String>,
    confirms: bool,
    isolates: bool,
}

impl Program {
    /// Compiles a module for all devices of the context, and has their compiler confirm the Rust bindings.
    ///
    /// # Errors
    ///
    /// As [`ProgramBuilder::build`].
    pub fn build(context: &Context, module: &'static Module) -> Result<Self, Error> {
        Self::builder(module).build(context)
    }

    /// For a build with options.
    pub fn builder(module: &'static Module) -> ProgramBuilder {
        // The defines are in the program's text.
        let options = module.options().iter().filter(|option| !option.starts_with("-D"));
        let options = options.map(|&option| option.into()).collect();
        ProgramBuilder { module, source: None, options, confirms: true, isolates: false }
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

impl ProgramBuilder {
    /// Adds compiler options, such as `-DTILE=32` or `-cl-fast-relaxed-math`. A `-D` overrides the build script's.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Compiles this text in place of the embedded program, such as what `Builder::reload` has read from disk. The
    /// bindings are confirmed against it.
    pub fn source(self, program: impl Into<String>) -> Self {
        Self { source: Some(program.into()), ..self }
    }

    /// Turns the confirmation of the bindings off or on. It needs clang's built-in functions, which nearly every
    /// OpenCL compiler has. Without it, it is for the caller of a launch to know that the signatures and layouts hold.
    pub fn confirm(self, confirms: bool) -> Self {
        Self { confirms, ..self }
    }

    /// Lets a kernel that does not match its bindings block only itself: [`build`](Self::build) succeeds, and the `new`
    /// of that kernel's launcher gives the [`Mismatch`](ErrorKind::Mismatch). A constant that differs still fails the
    /// build, since any kernel may depend on it.
    pub fn isolate_mismatches(self, isolates: bool) -> Self {
        Self { isolates, ..self }
    }

    /// Compiles the module for all devices of the context.
    ///
    /// # Errors
    ///
    /// [`Build`](ErrorKind::Build) with the compiler's log, or [`Mismatch`](ErrorKind::Mismatch) if a
    /// device's macros or a `-D` change a signature, a layout or a constant.
    pub fn build(&self, context: &Context) -> Result<Program, Error> {
        let mut compiler = Compiler::new(context, self.module, self.options.join(" "))?;
        compiler.source.clone_from(&self.source);
        let (object, confirmation) = if self.confirms {
            let (object, confirmation) = Confirmation::build(&mut compiler, self.isolates)?;
            (object, Some(confirmation))
        } else {
            (compiler.compile(&compiler.program())?, None)
        };
        Ok(Program { object, compiler, confirmation, symbols: OnceLock::new() })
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
