//! The one function that all generated launchers hand their arguments to, which keeps each of them thin.

use core::ffi::c_void;
use core::fmt::Display;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, DriverError, LaunchConfig, result};

use super::checker::Checker;
use super::{Error, ErrorKind, Grid, Program, Result, Value};
use crate::Kernel;
use crate::launch::contract::Trust;
use crate::launch::signature::signature;
use crate::launch::twin;

/// CUDA takes the arguments with each launch, so one launcher serves any number of threads. A program has one for each
/// kernel, and gives out clones.
#[derive(Clone, Debug)]
pub struct Launcher(Arc<Function>);

#[derive(Debug)]
struct Function {
    loaded: CudaFunction,
    context: Arc<CudaContext>,
    kernel: &'static Kernel,
    /// How much dynamic shared memory it is known to be allowed.
    shared_limit: AtomicU32,
    /// What its `__launch_bounds__` allow in a block.
    most_threads: usize,
    checker: Checker,
}

signature! {
    /// Lists the arguments for [`Launch::with`].
    fn launch(launch: Launch<'_>, args: Self::Args<'_>) -> Launched;
}

/// A launch that lacks only its arguments.
pub struct Launch<'a>(&'a CudaStream, Enqueue<'a>);

/// It gets the arguments, and a pointer to each.
type Enqueue<'a> = &'a mut dyn FnMut(&[Value<'_>], &mut [*mut c_void]) -> Launched;

/// The outcome of a launch.
pub type Launched = Result<()>;

impl<'a> Launch<'a> {
    /// One that `enqueue` makes on this stream.
    pub fn new(stream: &'a CudaStream, enqueue: Enqueue<'a>) -> Self {
        Self(stream, enqueue)
    }

    /// That which it goes to.
    pub fn stream(&self) -> &'a CudaStream {
        self.0
    }

    /// Enqueues the kernel.
    #[inline]
    pub fn with<const N: usize>(self, values: &[Value<'_>; N]) -> Launched {
        self.1(values, &mut values.each_ref().map(Value::parameter))
    }
}

impl Launcher {
    /// For the kernel that `S` names.
    pub fn of<S: Signature>(program: &Program) -> Result<Self, Error> {
        Self::new(program, kernel_of::<S>())
    }

    /// For another kernel with the same parameters.
    pub fn like<S: Signature>(program: &Program, kernel: &'static Kernel) -> Result<Self, Error> {
        twin::check(kernel_of::<S>(), kernel).map_err(|cause| Error::in_kernel(ErrorKind::Mismatch, kernel, cause))?;
        Self::new(program, kernel)
    }

    pub(super) fn new(program: &Program, kernel: &'static Kernel) -> Result<Self, Error> {
        program.launcher(kernel).cloned()
    }

    pub(super) fn from_function(loaded: CudaFunction, program: &Program, kernel: &'static Kernel) -> Self {
        let most_threads =
            kernel.launch_bounds_for(program.target()).map_or(usize::MAX, |it| it.max_threads() as usize);
        let (context, checker) = (program.context().clone(), program.checker(kernel));
        Self(Arc::new(Function { loaded, context, kernel, shared_limit: AtomicU32::new(0), most_threads, checker }))
    }

    /// The driver's object.
    pub fn function(&self) -> &CudaFunction {
        &self.0.loaded
    }

    /// # Safety
    ///
    /// `list` must give the kernel's arguments, and the conditions in the docs of [`cuda`](super) must hold.
    #[inline]
    pub unsafe fn launch(
        &self,
        stream: &CudaStream,
        grid: Grid,
        list: impl FnOnce(Launch<'_>) -> Launched,
    ) -> Launched {
        // This comes first, since listing the arguments already makes the stream wait for them.
        let Some(config) = self.admit(stream, &grid)? else { return Ok(()) };
        // SAFETY: the caller vouches for it, and the values outlive the call.
        list(Launch(stream, &mut |_, parameters| unsafe { self.enqueue(stream, config, parameters) }))
    }

    /// # Safety
    ///
    /// `list` must give the kernel's arguments. Unless `T` is `Trusted`, the kernel must keep its contract.
    #[inline]
    pub unsafe fn run<T: Trust>(&self, stream: &CudaStream, list: impl FnOnce(Launch<'_>) -> Launched) -> Launched {
        list(Launch(stream, &mut |values, parameters| {
            self.0.checker.run::<T>(stream, values, |work| {
                let Some(config) = self.admit(stream, &Grid::of(work, self.0.most_threads))? else { return Ok(()) };
                // SAFETY: the call meets the contract, and the checker has seen to the rest of the list.
                unsafe { self.enqueue(stream, config, parameters) }
            })
        }))
    }

    /// Checks a launch without calling the driver. `None` if there is nothing to do.
    pub(super) fn admit(&self, stream: &CudaStream, grid: &Grid) -> Result<Option<LaunchConfig>> {
        if *stream.context() != self.0.context {
            return Err(self.fault("the stream belongs to another context than the program"));
        }
        grid.config().map_err(|count| {
            let why = if count < 0 { "negative" } else { "too large" };
            self.fault(format_args!("the grid has a count of {count}, which is {why}"))
        })
    }

    /// `config` is what [`admit`](Self::admit) gave for this stream.
    pub(super) unsafe fn enqueue(
        &self,
        stream: &CudaStream,
        config: LaunchConfig,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let LaunchConfig { grid_dim, block_dim, shared_mem_bytes } = config;
        self.0.context.bind_to_thread().map_err(|code| self.fault("the context cannot be used").with_code(code))?;
        if shared_mem_bytes > self.0.shared_limit.load(Ordering::Acquire) {
            self.allow_shared(shared_mem_bytes)
                .map_err(|code| self.fault("the device has too little shared memory").with_code(code))?;
        }
        let (function, stream) = (self.function().cu_function(), stream.cu_stream());
        // SAFETY: the driver copies the parameters before it returns, and the caller vouches for the rest.
        unsafe { result::launch_kernel(function, grid_dim, block_dim, shared_mem_bytes, stream, parameters) }
            .map_err(|code| self.fault("the driver refused the launch").with_code(code))
    }

    /// More than about 48 KiB has to be asked for. The limit belongs to the function, so it must never be lowered.
    #[cold]
    fn allow_shared(&self, bytes: u32) -> Result<(), DriverError> {
        static RAISING: Mutex<()> = Mutex::new(());
        let _alone = RAISING.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = bytes.try_into().unwrap_or(i32::MAX);
        if self.function().get_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)? < wanted {
            self.function().set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, wanted)?;
        }
        self.0.shared_limit.fetch_max(bytes, Ordering::Release);
        Ok(())
    }

    fn fault(&self, cause: impl Display) -> Error {
        Error::in_kernel(ErrorKind::Launch, self.0.kernel, cause)
    }
}
