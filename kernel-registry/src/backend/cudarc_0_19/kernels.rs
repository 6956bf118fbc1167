//! One handle for all CUDA modules of a registry.

use std::boxed::Box;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream};

use super::launcher::{Signature, kernel_of};
use super::program::load_with;
use super::{Error, ErrorKind, Grid, Nvrtc, Program};
use crate::launch::contract::{Contracted, Trusted};
use crate::launch::programs::{Programs, kernels_methods};
use crate::{Language, Module, Registry};

/// Launches any CUDA kernel of a registry, and loads each module when it is first used. Threads can share it.
pub struct Kernels {
    context: Arc<CudaContext>,
    options: Box<dyn Fn(Nvrtc) -> Nvrtc + Send + Sync>,
    programs: Programs<Program>,
}

kernels_methods!();

impl Kernels {
    /// Loads nothing yet.
    ///
    /// # Errors
    ///
    /// None. It returns a `Result` as OpenCL's does.
    pub fn new(context: &Arc<CudaContext>, registry: &'static Registry) -> Result<Self, Error> {
        Self::with(context, registry, |nvrtc| nvrtc)
    }

    /// The same with options for each module that NVRTC compiles: `|nvrtc| nvrtc.option("--use_fast_math")`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn with(
        context: &Arc<CudaContext>,
        registry: &'static Registry,
        options: impl Fn(Nvrtc) -> Nvrtc + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        Ok(Self { context: context.clone(), options: Box::new(options), programs: Programs::new(registry) })
    }

    /// Enqueues the kernel that these arguments are for.
    ///
    /// # Errors
    ///
    /// Those of [`program`](Self::program) and [`Program::launch`].
    ///
    /// # Safety
    ///
    /// As [`Program::launch`].
    pub unsafe fn launch<'a, A: Signature<Args<'a> = A> + 'a>(
        &self,
        stream: &CudaStream,
        grid: impl Into<Grid>,
        args: A,
    ) -> Result<(), Error> {
        // SAFETY: the caller vouches for it.
        unsafe { self.program(kernel_of::<A>().module())?.launch(stream, grid, args) }
    }

    /// Checks the call against the kernel's contract, and enqueues it.
    ///
    /// # Errors
    ///
    /// Those of [`program`](Self::program) and [`Program::run`].
    pub fn run<'a, A: Signature<Args<'a> = A> + Contracted<Trusted> + 'a>(
        &self,
        stream: &CudaStream,
        args: A,
    ) -> Result<(), Error> {
        self.program(kernel_of::<A>().module())?.run(stream, args)
    }

    fn build(&self, module: &'static Module) -> Result<Program, Error> {
        load_with(&self.context, module, &self.options)
    }

    fn is_own(module: &Module) -> bool {
        matches!(module.language(), Language::Cuda | Language::Ptx)
    }
}
