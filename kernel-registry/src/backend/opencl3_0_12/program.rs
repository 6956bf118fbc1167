//! A module, compiled for the devices of a context.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::{fmt, ptr};
use std::sync::{Mutex, OnceLock, PoisonError};

use opencl3::device::Device;
use opencl3::error_codes::{CL_INVALID_KERNEL_NAME, ClError};
use opencl3::kernel::Kernel as ClKernel;
use opencl3::program::Program as ClProgram;

use super::compiler::{Built, Compiler};
use super::confirm::{Confirmation, Generic};
use super::launcher::{Launcher, Signature, kernel_of};
use super::order::Order;
use super::symbols::Symbols;
use super::{AsContext, AsQueue, Error, ErrorKind, ProgramBuilder, Range, Result};
use crate::launch::baked::LateMacros;
use crate::launch::contract::{Contracted, Trust, Trusted};
use crate::{Kernel, Module};

/// A compiled module, from which any number of launchers can be made, on any thread.
pub struct Program {
    object: ClProgram,
    is_from_cache: bool,
    compiler: Compiler,
    /// `None` if it is turned off.
    confirmation: Option<Confirmation>,
    symbols: OnceLock<Symbols>,
    /// Those of [`launch`](Self::launch), by the index of a kernel.
    launchers: Vec<Mutex<Option<Launcher>>>,
    pub(super) order: Arc<Order>,
    /// Why `run` refuses it.
    pub(super) objection: Option<String>,
    pub(super) macros: LateMacros,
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

    pub(super) fn new(
        built: Built,
        compiler: Compiler,
        confirmation: Option<Confirmation>,
        objection: Option<String>,
        macros: LateMacros,
    ) -> Self {
        let (object, is_from_cache) = (built.object, built.recorded.is_some());
        let launchers = compiler.module.kernels().iter().map(|_| Mutex::new(None)).collect();
        let order = Arc::new(Order::of(compiler.context.get()));
        Self {
            object,
            is_from_cache,
            compiler,
            confirmation,
            symbols: OnceLock::new(),
            launchers,
            order,
            objection,
            macros,
        }
    }

    /// For a build with options.
    pub fn builder(module: &'static Module) -> ProgramBuilder {
        ProgramBuilder::new(module)
    }

    /// The module that it was built from.
    pub fn module(&self) -> &'static Module {
        self.compiler.module
    }

    /// Whether it was loaded from the [cache](ProgramBuilder::cache), and not compiled.
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    /// The driver's object, for binaries, logs and kernels that have no launcher.
    pub fn as_raw(&self) -> &ClProgram {
        &self.object
    }

    /// Enqueues the kernel that these arguments are for. The program keeps one launcher of each kernel for this, and
    /// threads take turns with it for as long as the driver takes to enqueue.
    ///
    /// # Errors
    ///
    /// Those of its launcher's `new` and `launch`.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside the memory that it is given, and nothing may race with it.
    /// [`opencl`](super#safety) has the whole list.
    pub unsafe fn launch<'a, 'r, A: Signature<Args<'a> = A> + 'a, Via, Q: AsQueue<Via>>(
        &self,
        queue: &Q,
        range: impl Into<Range<'r>>,
        args: A,
    ) -> Result<Q::Event, Error> {
        // SAFETY: the launcher is that of `A`, and the caller vouches for the rest.
        self.with_launcher::<A, _>(|it| A::list(&args, |values| unsafe { it.launch(queue, range.into(), values) }))
    }

    /// Checks the call against the kernel's contract, and enqueues it. There is no event for an empty range.
    ///
    /// # Errors
    ///
    /// Those of its launcher's `new` and `run`.
    pub fn run<'a, A: Signature<Args<'a> = A> + Contracted<Trusted> + 'a, Via, Q: AsQueue<Via>>(
        &self,
        queue: &Q,
        args: A,
    ) -> Result<Option<Q::Event>, Error> {
        // SAFETY: the build script vouches for the contract.
        unsafe { run::<Trusted, _, _, _>(self, queue, args) }
    }

    fn with_launcher<S: Signature, R>(&self, work: impl FnOnce(&mut Launcher) -> Result<R>) -> Result<R> {
        let kernel = self.own(kernel_of::<S>())?;
        // Each launch sets all arguments, so one that panicked has left nothing amiss.
        let mut kept = self.launchers[kernel.index as usize].lock().unwrap_or_else(PoisonError::into_inner);
        work(match &mut *kept {
            Some(launcher) => launcher,
            none => none.insert(Launcher::of::<S>(self)?),
        })
    }

    fn own(&self, kernel: &'static Kernel) -> Result<&'static Kernel> {
        if ptr::eq(kernel.module(), self.module()) {
            return Ok(kernel);
        }
        let cause = format!("the program was built from another module, {}", self.module().title());
        Err(Error::in_kernel(ErrorKind::Load, kernel, None, cause))
    }

    pub(super) fn devices(&self) -> &[Device] {
        &self.compiler.devices
    }

    /// A new object for the kernel, once its bindings are confirmed with these types for its type parameters.
    pub(super) fn load(&self, kernel: &'static Kernel, generics: &[Generic]) -> Result<ClKernel> {
        let fault = |cause: &str| Error::in_kernel(ErrorKind::Load, kernel, None, cause);
        self.own(kernel)?;
        self.macros.admit(kernel).map_err(|cause| Error::in_kernel(ErrorKind::Mismatch, kernel, None, cause))?;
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

/// # Safety
///
/// Unless `T` is `Trusted`, the kernel must keep its contract.
pub unsafe fn run<'a, T: Trust, A: Signature<Args<'a> = A> + Contracted<T> + 'a, Via, Q: AsQueue<Via>>(
    program: &Program,
    queue: &Q,
    args: A,
) -> Result<Option<Q::Event>> {
    program.with_launcher::<A, _>(|it| {
        // SAFETY: the launcher is that of `A`, and the caller vouches for the rest.
        A::list(&args, |values| unsafe { it.run::<T, _, _>(queue, Some(A::CONTRACT), values) })
    })
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("module", &self.module().path())
            .field("options", &self.compiler.options)
            .finish_non_exhaustive()
    }
}
