//! One handle for all OpenCL modules of a registry.

use alloc::boxed::Box;
use std::sync::Mutex;

use opencl3::context::Context;

use super::launcher::{Signature, kernel_of};
use super::threads::is_thread_safe;
use super::{AsContext, AsQueue, Error, ErrorKind, Program, ProgramBuilder, Range, handles};
use crate::launch::contract::{Contracted, Trusted};
use crate::launch::programs::{Programs, kernels_methods};
use crate::{Language, Module, Registry};

/// Launches any OpenCL kernel of a registry, and builds each module when it is first used. Threads can share it.
pub struct Kernels {
    context: Context,
    options: Box<dyn Fn(ProgramBuilder) -> ProgramBuilder + Send + Sync>,
    programs: Programs<Program>,
}

kernels_methods!();

impl Kernels {
    /// Builds nothing yet.
    ///
    /// # Errors
    ///
    /// [`Unavailable`](ErrorKind::Unavailable) if the driver does not know the context.
    pub fn new<Via>(context: &impl AsContext<Via>, registry: &'static Registry) -> Result<Self, Error> {
        Self::with(context, registry, |builder| builder)
    }

    /// The same with options for each module: `|builder| builder.define("REAL", "float")`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn with<Via>(
        context: &impl AsContext<Via>,
        registry: &'static Registry,
        options: impl Fn(ProgramBuilder) -> ProgramBuilder + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let context = handles::retain(context).map_err(|code| Error::unavailable(Some(code)))?;
        Ok(Self { context, options: Box::new(options), programs: Programs::new(registry) })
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
    pub unsafe fn launch<'a, 'r, A: Signature<Args<'a> = A> + 'a, Via, Q: AsQueue<Via>>(
        &self,
        queue: &Q,
        range: impl Into<Range<'r>>,
        args: A,
    ) -> Result<Q::Event, Error> {
        // SAFETY: the caller vouches for it.
        unsafe { self.program(kernel_of::<A>().module())?.launch(queue, range, args) }
    }

    /// Checks the call against the kernel's contract, and enqueues it.
    ///
    /// # Errors
    ///
    /// Those of [`program`](Self::program) and [`Program::run`].
    pub fn run<'a, A: Signature<Args<'a> = A> + Contracted<Trusted> + 'a, Via, Q: AsQueue<Via>>(
        &self,
        queue: &Q,
        args: A,
    ) -> Result<Option<Q::Event>, Error> {
        self.program(kernel_of::<A>().module())?.run(queue, args)
    }

    fn build(&self, module: &'static Module) -> Result<Program, Error> {
        static TURN: Mutex<()> = Mutex::new(());
        let _alone = (!is_thread_safe(self.context.devices().iter().copied())).then(|| TURN.lock());
        (self.options)(Program::builder(module)).build(&self.context)
    }

    fn is_own(module: &Module) -> bool {
        module.language() == Language::OpenCl
    }
}
