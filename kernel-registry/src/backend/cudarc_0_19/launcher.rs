//! The one function that all generated launchers hand their arguments to, which keeps each of them thin.

use core::ffi::c_void;
use core::fmt::Display;
use core::marker::PhantomData;
use core::ptr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, DriverError, LaunchConfig, SyncOnDrop, result};

use super::{Error, ErrorKind, Grid, Program, Result};
use crate::Kernel;
use crate::launch::programs::Home;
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
}

/// All that differs between the launchers of two kernels.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not tell which kernel it is for",
    note = "a family, and a kernel with type parameters, is launched through its launcher"
)]
pub trait Signature {
    /// The kernel's place in its registry.
    const KERNEL: usize;

    /// That registry.
    type Home: Home;

    /// The struct of its arguments.
    type Args<'a>
    where
        Self: 'a;

    /// Lists the arguments for [`Launch::with`].
    fn launch(launch: Launch<'_>, args: Self::Args<'_>) -> Launched;
}

/// The kernel that `S` is for.
#[inline]
pub fn kernel_of<S: Signature>() -> &'static Kernel {
    S::Home::registry().kernel_at(S::KERNEL)
}

/// A launch that lacks only its arguments. Whoever makes one vouches for it.
#[derive(Debug)]
pub struct Launch<'a>(pub(super) &'a Launcher, pub(super) &'a CudaStream, pub(super) LaunchConfig);

/// The outcome of a launch.
pub type Launched = Result<()>;

impl<'a> Launch<'a> {
    /// That which it goes to.
    pub fn stream(&self) -> &'a CudaStream {
        self.1
    }

    /// Enqueues the kernel.
    pub fn with<const N: usize>(self, values: &[Value<'_>; N]) -> Launched {
        // SAFETY: the caller of `Launcher::launch_as` has vouched for it, and the values outlive the call.
        unsafe { self.0.enqueue(self.1, self.2, &mut values.each_ref().map(Value::parameter)) }
    }
}

/// One argument as the driver takes it.
#[derive(Debug)]
pub struct Value<'a>(Raw<'a>);

#[derive(Debug)]
enum Raw<'a> {
    Bytes(*const c_void, PhantomData<&'a ()>),
    /// The guard records the use of a slice when it is dropped, after the launch.
    Address {
        address: u64,
        _guard: Option<SyncOnDrop<'a>>,
    },
}

/// An argument that is passed as its bytes.
#[inline]
pub fn value<T: Copy>(value: &T) -> Value<'_> {
    Value(Raw::Bytes(ptr::from_ref(value).cast(), PhantomData))
}

impl<'a> Value<'a> {
    pub(super) fn address(address: u64) -> Self {
        Self(Raw::Address { address, _guard: None })
    }

    pub(super) fn tracked((address, guard): (u64, SyncOnDrop<'a>)) -> Self {
        Self(Raw::Address { address, _guard: Some(guard) })
    }

    pub(super) fn parameter(&self) -> *mut c_void {
        match &self.0 {
            Raw::Bytes(bytes, _) => bytes.cast_mut(),
            Raw::Address { address, .. } => ptr::from_ref(address).cast_mut().cast(),
        }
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

    pub(super) fn from_function(loaded: CudaFunction, context: Arc<CudaContext>, kernel: &'static Kernel) -> Self {
        Self(Arc::new(Function { loaded, context, kernel, shared_limit: AtomicU32::new(0) }))
    }

    /// The driver's object.
    pub fn function(&self) -> &CudaFunction {
        &self.0.loaded
    }

    /// # Safety
    ///
    /// It must have been made for `S`, and the conditions in the docs of [`cuda`](super) must hold.
    pub unsafe fn launch_as<S: Signature>(&self, stream: &CudaStream, grid: Grid, args: S::Args<'_>) -> Launched {
        // This comes first, since listing the arguments already makes the stream wait for them.
        let Some(config) = self.admit(stream, &grid)? else { return Ok(()) };
        S::launch(Launch(self, stream, config), args)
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
