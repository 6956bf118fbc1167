//! A module, loaded into a context.

pub(crate) mod variables;

use core::ptr;
use std::string::{String, ToString};
use std::sync::{Arc, OnceLock};
use std::vec::Vec;

use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream};
use cudarc::nvrtc::Ptx;

use super::checker::Checker;
use super::launcher::{Launcher, Signature, kernel_of};
use super::{Error, ErrorKind, Grid, Image, Nvrtc, Result};
use crate::launch::baked::LateMacros;
use crate::launch::contract::{Contracted, Trust, Trusted};
use crate::{Architecture, Kernel, Module};

/// A loaded module, from which any number of launchers can be made, on any thread.
///
/// It keeps each function that it has looked up, so a launcher is cheap enough to make for one launch.
#[derive(Debug)]
pub struct Program {
    loaded: Arc<CudaModule>,
    context: Arc<CudaContext>,
    module: &'static Module,
    target: Architecture,
    symbols: Symbols,
    /// By the index of a kernel.
    launchers: Vec<OnceLock<Launcher>>,
    /// Why `run` refuses it.
    objection: Option<String>,
    pub(super) macros: LateMacros,
}

#[derive(Debug)]
enum Symbols {
    Registry,
    /// NVRTC's, by the index of a kernel and by the name of a variable.
    Lowered {
        kernels: Vec<Option<String>>,
        variables: Vec<(&'static str, String)>,
    },
}

impl Program {
    /// Loads the fatbin or the PTX that the module has for this device. A module that is only source is compiled by
    /// NVRTC, with [`Nvrtc`]'s defaults.
    ///
    /// # Errors
    ///
    /// [`Load`](ErrorKind::Load) if the module was compiled for newer devices only, and those of [`Nvrtc::compile`].
    pub fn load(context: &Arc<CudaContext>, module: &'static Module) -> Result<Self, Error> {
        load_with(context, module, |nvrtc| nvrtc)
    }

    fn load_compiled(context: &Arc<CudaContext>, module: &'static Module) -> Result<Self> {
        let device = architecture(context, module)?;
        let Some(target) = module.target_for(device) else {
            let compiled = list(module.targets().iter());
            let cause = std::format!("it is compiled for the architectures {compiled}, and the device has {device}");
            return Err(Error::in_module(ErrorKind::Load, module, cause));
        };
        let code = match module.fatbin() {
            Some(fatbin) => fatbin.into(),
            None => [module.ptx_for(device).unwrap_or_default().as_bytes(), b"\0"].concat(),
        };
        Self::from_code(context, module, target, code, Symbols::Registry)
    }

    /// Loads what NVRTC has compiled.
    ///
    /// # Errors
    ///
    /// [`Load`](ErrorKind::Load) if the driver refuses it, as it does an image for another architecture.
    pub fn from_image(context: &Arc<CudaContext>, image: &Image) -> Result<Self, Error> {
        let symbols = Symbols::Lowered { kernels: image.kernels.clone(), variables: image.variables.clone() };
        let program = Self::from_code(context, image.module, image.target, image.bytes().into(), symbols)?;
        Ok(Self { objection: image.objection.clone(), macros: image.macros.clone(), ..program })
    }

    fn from_code(
        context: &Arc<CudaContext>,
        module: &'static Module,
        target: Architecture,
        code: Vec<u8>,
        symbols: Symbols,
    ) -> Result<Self> {
        let refused = |code| Error::in_module(ErrorKind::Load, module, "the driver cannot load it").with_code(code);
        let loaded = context.load_module(Ptx::from_binary(code)).map_err(refused)?;
        let launchers = module.kernels().iter().map(|_| OnceLock::new()).collect();
        Ok(Self {
            loaded,
            context: context.clone(),
            module,
            target,
            symbols,
            launchers,
            objection: None,
            macros: LateMacros::default(),
        })
    }

    /// The module that it was loaded from.
    pub fn module(&self) -> &'static Module {
        self.module
    }

    /// That of the module's [`targets`](Module::targets) whose code was loaded. For code from NVRTC it is the nearest
    /// one, which need not be the architecture that was compiled for.
    pub fn target(&self) -> Architecture {
        self.target
    }

    /// The context that it is loaded into.
    pub fn context(&self) -> &Arc<CudaContext> {
        &self.context
    }

    /// The driver's function for one of the module's kernels, to launch without types.
    ///
    /// # Errors
    ///
    /// [`Load`](ErrorKind::Load), naming the kernel, if the code for this device does not have it.
    pub fn function(&self, kernel: &'static Kernel) -> Result<CudaFunction, Error> {
        Ok(self.launcher(kernel)?.function().clone())
    }

    /// Enqueues the kernel that these arguments are for.
    ///
    /// # Errors
    ///
    /// Those of its launcher's `new` and `launch`.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside the memory that it is given, and nothing may race with it.
    /// [`cuda`](super#safety) has the whole list.
    pub unsafe fn launch<'a, A: Signature<Args<'a> = A> + 'a>(
        &self,
        stream: &CudaStream,
        grid: impl Into<Grid>,
        args: A,
    ) -> Result<(), Error> {
        // SAFETY: the launcher is that of `A`, and the caller vouches for the rest.
        unsafe { self.launcher(kernel_of::<A>())?.launch(stream, grid.into(), |launch| A::launch(launch, args)) }
    }

    /// Checks the call against the kernel's contract, and enqueues it.
    ///
    /// # Errors
    ///
    /// Those of its launcher's `new` and `run`.
    pub fn run<'a, A: Signature<Args<'a> = A> + Contracted<Trusted> + 'a>(
        &self,
        stream: &CudaStream,
        args: A,
    ) -> Result<(), Error> {
        // SAFETY: the build script vouches for the contract.
        unsafe { run::<Trusted, _>(self, stream, args) }
    }

    pub(super) fn checker(&self, kernel: &'static Kernel) -> Checker {
        let required = kernel.work_group_size_for(self.target).map(|size| size.map(|threads| threads as usize));
        Checker { kernel, required, objection: self.objection.clone() }
    }

    pub(super) fn launcher(&self, kernel: &'static Kernel) -> Result<&Launcher> {
        if !ptr::eq(kernel.module(), self.module) {
            let cause = std::format!("the program was loaded from another module, {}", self.module.title());
            return Err(Error::in_kernel(ErrorKind::Load, kernel, cause));
        }
        let kept = &self.launchers[kernel.index as usize];
        if let Some(launcher) = kept.get() {
            return Ok(launcher);
        }
        self.macros.admit(kernel).map_err(|cause| Error::in_kernel(ErrorKind::Mismatch, kernel, cause))?;
        let function = self.look_up(kernel)?;
        Ok(kept.get_or_init(|| Launcher::from_function(function, self, kernel)))
    }

    fn look_up(&self, kernel: &'static Kernel) -> Result<CudaFunction> {
        let fault = |cause: core::fmt::Arguments<'_>| Error::in_kernel(ErrorKind::Load, kernel, cause);
        let inactive = || kernel.condition().filter(|_| kernel.architectures().is_empty());
        let symbol = match &self.symbols {
            Symbols::Registry => kernel.symbol().filter(|_| kernel.is_in(self.target)).ok_or_else(|| {
                if let Some(condition) = inactive() {
                    let all = list(self.module.targets().iter());
                    return fault(format_args!(
                        "it is inactive on the architectures {all}, since it needs `{condition}`"
                    ));
                }
                let own = list(self.module.targets().iter().filter(|&&target| kernel.is_in(target)));
                let what = "it is compiled for the architectures";
                fault(format_args!("{what} {own}, and this device runs the code for {}", self.target))
            })?,
            Symbols::Lowered { kernels, .. } => kernels[kernel.index as usize].as_deref().ok_or_else(|| {
                let why =
                    inactive().map(|it| std::format!("it is inactive, since it needs `{it}`, so ")).unwrap_or_default();
                fault(format_args!("{why}NVRTC was not asked for it; list it in `Nvrtc::kernels`"))
            })?,
        };
        self.context
            .bind_to_thread()
            .map_err(|code| fault(format_args!("the context cannot be used")).with_code(code))?;
        self.loaded
            .load_function(symbol)
            .map_err(|code| fault(format_args!("the driver does not find `{symbol}`")).with_code(code))
    }
}

/// # Safety
///
/// Unless `T` is `Trusted`, the kernel must keep its contract.
pub unsafe fn run<'a, T: Trust, A: Signature<Args<'a> = A> + 'a>(
    program: &Program,
    stream: &CudaStream,
    args: A,
) -> Result<()> {
    // SAFETY: the launcher is that of `A`, and the caller vouches for the rest.
    unsafe { program.launcher(kernel_of::<A>())?.run::<T>(stream, |launch| A::launch(launch, args)) }
}

/// [`Program::load`] with options for a module that NVRTC compiles.
pub fn load_with(
    context: &Arc<CudaContext>,
    module: &'static Module,
    options: impl FnOnce(Nvrtc) -> Nvrtc,
) -> Result<Program> {
    if module.fatbin().is_some() || module.ptx().is_some() {
        return Program::load_compiled(context, module);
    }
    // Only a module of a static library is compiled and yet has no code. NVRTC takes one that has no host code.
    let is_in_library = !module.architectures().is_empty();
    options(Nvrtc::new(module)).load(context).map_err(|error| match error.kind() {
        ErrorKind::Build if is_in_library => error.with_remark(IN_LIBRARY),
        _ => error,
    })
}

const IN_LIBRARY: &str =
    "the module was compiled into a static library, has no PTX, and is called through its host functions";

/// Such as `[80, 90a]`.
fn list<'a>(targets: impl Iterator<Item = &'a Architecture>) -> String {
    std::format!("[{}]", Vec::from_iter(targets.map(ToString::to_string)).join(", "))
}

/// The device's compute capability as one number, such as 86.
pub(super) fn architecture(context: &CudaContext, module: &Module) -> Result<u32, Error> {
    let unknown =
        |code| Error::in_module(ErrorKind::Load, module, "the device does not tell its architecture").with_code(code);
    let (major, minor) = context.compute_capability().map_err(unknown)?;
    Ok((major * 10 + minor).unsigned_abs())
}
