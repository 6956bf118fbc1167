//! The one function that all generated launchers hand their arguments to, which keeps each of them thin.

use alloc::format;
use core::ffi::c_void;
use core::marker::PhantomData;
use core::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::error_codes::{CL_INVALID_ARG_SIZE, CL_OUT_OF_RESOURCES, ClError};
use opencl3::event::Event;
use opencl3::kernel::{Kernel as ClKernel, set_kernel_arg};
use opencl3::memory::{ClMem, Sampler};

use super::confirm::Generic;
use super::range::Sizes;
use super::refusal::{Attempt, explain_local};
use super::{Error, ErrorKind, Local, Program, Range, Result};
use crate::launch::twin;
use crate::{Kernel, Registry};

/// A kernel object that nothing else has, so that `&mut self` is all it takes to keep its arguments from a race.
#[derive(Debug)]
pub struct Launcher {
    object: ClKernel,
    kernel: &'static Kernel,
    /// As the device's compiler saw it, which a late `-D` may have changed.
    required_size: Option<[usize; 3]>,
    /// The most bytes of local memory that any of the program's devices has.
    local_memory: u64,
}

/// All that differs between the launchers of two kernels.
pub trait Signature {
    /// The kernel's place in its registry.
    const KERNEL: usize;

    /// The struct of its arguments.
    type Args<'a>
    where
        Self: 'a;

    /// Gives `with` the Rust type of each argument whose type was unknown.
    fn generics<R>(with: impl FnOnce(&[Generic]) -> R) -> R {
        with(&[])
    }

    /// Lists the arguments for [`Launch::with`].
    fn launch(launch: Launch<'_>, args: Self::Args<'_>) -> Launched;
}

/// A launch that lacks only its arguments. Whoever makes one vouches for it.
#[derive(Debug)]
pub struct Launch<'a>(pub(super) &'a mut Launcher, pub(super) &'a CommandQueue, pub(super) Range<'a>);

/// The outcome of a launch.
pub type Launched = Result<Event>;

impl Launch<'_> {
    /// Enqueues the kernel.
    #[inline]
    pub fn with(self, values: &[Value<'_>]) -> Launched {
        // SAFETY: the caller of `Launcher::launch_as` has vouched for it.
        unsafe { self.0.launch(self.1, self.2, values) }
    }
}

/// One argument as the driver takes it. To implement [`Memory`](super::Memory), return that of the buffer inside.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(Raw, PhantomData<&'a ()>);

#[derive(Clone, Copy, Debug)]
enum Raw {
    Bytes(*const c_void, usize),
    Handle(*mut c_void),
    Svm(*const c_void),
    /// The number of elements, and the size of each.
    Local(usize, usize),
}

/// An argument that is passed as its bytes.
#[inline]
pub fn value<T: Copy>(value: &T) -> Value<'_> {
    Value(Raw::Bytes(ptr::from_ref(value).cast(), size_of::<T>()), PhantomData)
}

/// A `local` array.
#[inline]
pub fn local<T>(array: &Local<T>) -> Value<'static> {
    Value(Raw::Local(array.elements, size_of::<T>()), PhantomData)
}

/// An image or a pipe.
#[inline]
pub fn object(object: &impl ClMem) -> Value<'_> {
    Value::handle(object.get())
}

/// A `sampler_t`.
#[inline]
pub fn sampler(sampler: &Sampler) -> Value<'_> {
    Value::handle(sampler.get())
}

impl Value<'_> {
    #[inline]
    pub(super) fn handle(handle: *mut c_void) -> Self {
        Self(Raw::Handle(handle), PhantomData)
    }

    #[inline]
    pub(super) fn svm(pointer: *const c_void) -> Self {
        Self(Raw::Svm(pointer), PhantomData)
    }
}

impl Launcher {
    /// For the kernel that `S` names in this registry.
    pub fn of<S: Signature>(program: &Program, registry: &Registry) -> Result<Self> {
        S::generics(|generics| Self::new(program, registry.kernel_at(S::KERNEL), generics))
    }

    /// For another kernel with the same parameters.
    pub fn like<S: Signature>(program: &Program, registry: &Registry, kernel: &'static Kernel) -> Result<Self> {
        twin::check(registry.kernel_at(S::KERNEL), kernel)
            .map_err(|cause| Error::in_kernel(ErrorKind::Mismatch, kernel, None, cause))?;
        S::generics(|generics| Self::new(program, kernel, generics))
    }

    /// # Safety
    ///
    /// It must have been made for `S`, and the conditions in the docs of [`opencl`](super) must hold.
    #[inline]
    pub unsafe fn launch_as<S: Signature>(
        &mut self,
        queue: &CommandQueue,
        range: Range<'_>,
        args: S::Args<'_>,
    ) -> Launched {
        S::launch(Launch(self, queue, range), args)
    }

    /// `generics` has the Rust type of each argument whose type was unknown.
    pub(super) fn new(program: &Program, kernel: &'static Kernel, generics: &[Generic]) -> Result<Self> {
        let object = program.load(kernel, generics)?;
        let required_size =
            program.devices().first().and_then(|device| object.get_compile_work_group_size(device.id()).ok());
        let required_size = required_size.and_then(|size| size.try_into().ok()).filter(|size| *size != [0; 3]);
        let local_memory = program.devices().iter().map(|device| device.local_mem_size().unwrap_or(u64::MAX)).max();
        Ok(Self { object, kernel, required_size, local_memory: local_memory.unwrap_or(u64::MAX) })
    }

    /// # Safety
    ///
    /// The values must be the kernel's arguments, and the conditions in the docs of [`opencl`](super) must hold.
    #[inline]
    pub(super) unsafe fn launch(
        &mut self,
        queue: &CommandQueue,
        range: Range<'_>,
        values: &[Value<'_>],
    ) -> Result<Event> {
        let mut local_bytes = 0u64;
        for (index, value) in values.iter().enumerate() {
            // SAFETY: the caller vouches for the value.
            unsafe { self.set(index as u32, value.0) }
                .map_err(|code| self.argument_refused(queue, index, value.0, code))?;
            if let Raw::Local(elements, size) = value.0 {
                local_bytes = local_bytes.saturating_add((elements * size) as u64);
            }
        }
        // PoCL takes such a launch, and then ends the process.
        if local_bytes > self.local_memory {
            return Err(self.lacks_local_memory(local_bytes));
        }
        let sizes = range.sizes(self.required_size);
        let pointer = |extent: &Option<[usize; 3]>| extent.as_ref().map_or(ptr::null(), |extent| extent.as_ptr());
        let (kernel, dimensions) = (self.object.get(), sizes.dimensions as u32);
        let (offset, global, local) = (pointer(&sizes.offset), sizes.global.as_ptr(), pointer(&sizes.local));
        // SAFETY: each array has three elements and outlives the call, and the caller vouches for the rest.
        unsafe { queue.enqueue_nd_range_kernel(kernel, dimensions, offset, global, local, range.wait_list) }
            .map_err(|code| self.launch_refused(queue, sizes, code))
    }

    #[inline]
    unsafe fn set(&self, index: u32, value: Raw) -> Result<(), ClError> {
        // SAFETY: `Value` borrows the bytes or the object that it points to, and the driver copies them at once.
        unsafe {
            match value {
                Raw::Bytes(bytes, size) => Ok(set_kernel_arg(self.object.get(), index, size, bytes)?),
                Raw::Handle(handle) => self.object.set_arg(index, &handle),
                Raw::Svm(pointer) => self.object.set_arg_svm_pointer(index, pointer),
                Raw::Local(elements, size) => {
                    let bytes = elements.checked_mul(size).ok_or(ClError(CL_INVALID_ARG_SIZE))?;
                    self.object.set_arg_local_buffer(index, bytes)
                }
            }
        }
    }

    #[cold]
    fn argument_refused(&self, queue: &CommandQueue, index: usize, value: Raw, code: ClError) -> Error {
        let cause = match value {
            Raw::Local(elements @ 1.., size) => format!("{code}; {}", explain_local(queue, elements, size)),
            _ => format!("{code}"),
        };
        let arg = self.kernel.bound_args().get(index).copied();
        Error::in_kernel(ErrorKind::Argument, self.kernel, arg, format_args!("the driver refused it: {cause}"))
            .with_code(code)
    }

    #[cold]
    fn lacks_local_memory(&self, bytes: u64) -> Error {
        let cause = format!("its arrays take {bytes} bytes of local memory, and the device has {}", self.local_memory);
        Error::in_kernel(ErrorKind::Launch, self.kernel, None, cause).with_code(ClError(CL_OUT_OF_RESOURCES))
    }

    #[cold]
    fn launch_refused(&self, queue: &CommandQueue, sizes: Sizes, code: ClError) -> Error {
        let attempt = Attempt { queue, object: &self.object, sizes, required_size: self.required_size };
        let cause = format!("the driver refused the launch: {code}; {}", attempt.explain(code.0));
        Error::in_kernel(ErrorKind::Launch, self.kernel, None, cause).with_code(code)
    }
}
