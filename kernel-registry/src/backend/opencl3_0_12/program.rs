//! A module, compiled for the devices of a context.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::{fmt, ptr};

use opencl3::context::{Context, context};
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::kernel::Kernel as ClKernel;
use opencl3::program::Program as ClProgram;
use opencl3::types::cl_device_id;

use super::confirm::Checks;
use super::{Error, Result};
use crate::{Kernel, Language, Module};

/// A compiled module, from which any number of launchers can be made, on any thread.
pub struct Program {
    object: ClProgram,
    compiler: Compiler,
    /// The kernels whose bindings were confirmed with the build. `None` if confirmation is off.
    confirmed: Option<Vec<&'static Kernel>>,
}

/// Options for building a [`Program`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ProgramBuilder {
    module: &'static Module,
    source: Option<String>,
    options: Vec<String>,
    confirms: bool,
}

/// All that it takes to compile the module again.
struct Compiler {
    context: Context,
    devices: Vec<Device>,
    module: &'static Module,
    /// In place of the module's own program.
    source: Option<String>,
    options: String,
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
        ProgramBuilder { module, source: None, options: options.map(|&option| option.into()).collect(), confirms: true }
    }

    /// The module that it was built from.
    pub fn module(&self) -> &'static Module {
        self.compiler.module
    }

    /// The driver's object, for binaries, logs and kernels that have no launcher.
    pub fn as_raw(&self) -> &ClProgram {
        &self.object
    }

    pub(super) fn devices(&self) -> Vec<cl_device_id> {
        self.compiler.device_ids()
    }

    /// Confirms what the build could not: the parameters' names and, with another compilation, a kernel that was
    /// inactive or the sizes of generic arguments.
    pub(super) fn confirm(&self, kernel: &'static Kernel, object: &ClKernel, sizes: &[(usize, usize)]) -> Result<()> {
        let Some(confirmed) = &self.confirmed else { return Ok(()) };
        if !sizes.is_empty() || !confirmed.iter().any(|&known| ptr::eq(known, kernel)) {
            let mut checks = Checks::new(self.module());
            checks.add_kernel(kernel, sizes);
            self.compiler.compile(Some(&checks)).map_err(|error| checks.blame(error))?;
        }
        confirm_names(kernel, object)
    }
}

/// A prototype cannot tell that two parameters of one type have changed places. A driver need not give the names.
fn confirm_names(kernel: &'static Kernel, object: &ClKernel) -> Result<(), Error> {
    for (index, &arg) in (0..).zip(kernel.args()).filter(|(_, arg)| !arg.name().is_empty()) {
        let found = object.get_arg_name(index).unwrap_or_default();
        // A driver's macros may put a reserved prefix before the name of a built-in function, as in `_cl_step`.
        let is_reserved = |prefix: &str| prefix.len() > 1 && prefix.starts_with('_') && prefix.ends_with('_');
        let is_same = found.strip_suffix(arg.name()).is_some_and(|prefix| prefix.is_empty() || is_reserved(prefix));
        if !found.is_empty() && !is_same {
            let expectation = format!("parameter {index} is `{}`: it is `{found}`", arg.name());
            return Err(Error::mismatch(kernel.module(), Some(kernel), Some(arg), &expectation));
        }
    }
    Ok(())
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

    /// Compiles the module for all devices of the context.
    ///
    /// # Errors
    ///
    /// [`Build`](super::ErrorKind::Build) with the compiler's log, or [`Mismatch`](super::ErrorKind::Mismatch) if a
    /// device's macros or a `-D` change a signature, a layout or a constant.
    pub fn build(&self, context: &Context) -> Result<Program, Error> {
        let mut compiler = Compiler::new(context, self.module, self.options.join(" "))?;
        compiler.source.clone_from(&self.source);
        if !self.confirms {
            return Ok(Program { object: compiler.compile(None)?, compiler, confirmed: None });
        }
        let is_before_1_2 = |version: String| version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1");
        if !compiler.devices.iter().any(|device| device.version().is_ok_and(is_before_1_2)) {
            compiler.options += " -cl-kernel-arg-info";
        }
        let all = self.module.kernels().iter().copied();
        let is_known = |kernel: &&Kernel| kernel.is_active() && kernel.is_defined() && kernel.has_complete_args();
        let mut kernels: Vec<_> = all.clone().filter(is_known).collect();
        let object = compiler.compile(Some(&Checks::of(self.module, &kernels))).or_else(|_| {
            // Either the source is at fault, or a check is. This device may well lack a kernel, or have its twin from
            // another branch: that only matters to whoever asks for its launcher.
            let plain = compiler.compile(None)?;
            let exists = |name: &str| plain.kernel_names().split(';').any(|found| found.trim() == name);
            kernels.retain(|kernel| {
                exists(kernel.name()) && all.clone().filter(|twin| twin.name() == kernel.name()).count() == 1
            });
            let checks = Checks::of(self.module, &kernels);
            compiler.compile(Some(&checks)).map_err(|error| checks.blame(error))
        })?;
        Ok(Program { object, compiler, confirmed: Some(kernels) })
    }
}

impl Compiler {
    fn new(context: &Context, module: &'static Module, options: String) -> Result<Self, Error> {
        if module.language() != Language::OpenCl {
            return Err(Error::build(module, "it is not OpenCL C"));
        }
        if options.contains('\0') {
            return Err(Error::build(module, "an option has a NUL character"));
        }
        let devices: Vec<_> = context.devices().iter().copied().map(Device::new).collect();
        let first = devices.first().ok_or_else(|| Error::unavailable(None))?;
        // SAFETY: the context is alive, and the `Context` made below gives this reference up when it is dropped.
        unsafe { context::retain_context(context.get()) }
            .map_err(|code| Error::build(module, ClError(code)).with_code(ClError(code)))?;
        Ok(Self { context: Context::wrap_cl_context(context.get(), first), devices, module, source: None, options })
    }

    fn device_ids(&self) -> Vec<cl_device_id> {
        self.devices.iter().map(Device::id).collect()
    }

    fn compile(&self, checks: Option<&Checks>) -> Result<ClProgram, Error> {
        let mut source = self.source.clone().unwrap_or_else(|| self.module.program());
        if let Some(checks) = checks {
            source = checks.around(&source);
        }
        let failed = |code| Error::build(self.module, ClError(code)).with_code(ClError(code));
        // One string: `opencl3` 0.12 hands several to the driver in the wrong layout.
        let mut object = ClProgram::create_from_source(&self.context, &source).map_err(|code| failed(code.0))?;
        match object.build(&self.device_ids(), &self.options) {
            Ok(()) => Ok(object),
            Err(code) => {
                let mut logs: Vec<_> =
                    self.devices.iter().filter_map(|device| object.get_build_log(device.id()).ok()).collect();
                logs.dedup();
                Err(failed(code.0).with_log(logs.join("\n").trim().into()))
            }
        }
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
