//! The one function that all generated launchers hand their arguments to, which keeps each of them thin.

use alloc::format;
use core::ffi::c_void;
use core::marker::PhantomData;
use core::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::kernel::{Kernel as ClKernel, set_kernel_arg};
use opencl3::memory::{ClMem, Sampler};

use super::{Error, ErrorKind, Local, Program, Range, Result};
use crate::Kernel;

/// A kernel object that nothing else has, so that `&mut self` is all it takes to keep its arguments from a race.
#[derive(Debug)]
pub struct Launcher {
    object: ClKernel,
    kernel: &'static Kernel,
    /// As the device's compiler saw it, which a late `-D` may have changed.
    required_size: Option<[usize; 3]>,
}

/// One argument as the driver takes it. To implement [`Memory`](super::Memory), return that of the buffer inside.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(Raw, PhantomData<&'a ()>);

#[derive(Clone, Copy, Debug)]
enum Raw {
    Bytes(*const c_void, usize),
    Handle(*mut c_void),
    Svm(*const c_void),
    /// A size in bytes, unless it overflows.
    Local(Option<usize>),
}

/// An argument that is passed as its bytes.
#[inline]
pub fn value<T: Copy>(value: &T) -> Value<'_> {
    Value(Raw::Bytes(ptr::from_ref(value).cast(), size_of::<T>()), PhantomData)
}

/// A `local` array.
#[inline]
pub fn local<T>(array: &Local<T>) -> Value<'static> {
    Value(Raw::Local(array.elements.checked_mul(size_of::<T>())), PhantomData)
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
    /// `generic_sizes` has an argument's index and the size of its Rust type, for each type that was unknown.
    pub fn new(program: &Program, kernel: &'static Kernel, generic_sizes: &[(usize, usize)]) -> Result<Self> {
        let fault = |cause: &str| Error::in_kernel(ErrorKind::Load, kernel, None, cause);
        if !ptr::eq(kernel.module(), program.module()) {
            return Err(fault(&format!("the program was built from another module, {}", program.module().title())));
        }
        let object = ClKernel::create(program.as_raw(), kernel.name()).map_err(|code| {
            let condition = kernel.condition().map(|condition| format!("; it needs `{condition}`")).unwrap_or_default();
            fault(&format!("the program as built does not give it ({code}){condition}")).with_code(code)
        })?;
        program.confirm(kernel, &object, generic_sizes)?;
        let required_size =
            program.devices().first().and_then(|&device| object.get_compile_work_group_size(device).ok());
        let required_size = required_size.and_then(|size| size.try_into().ok()).filter(|size| *size != [0; 3]);
        Ok(Self { object, kernel, required_size })
    }

    /// # Safety
    ///
    /// The values must be the kernel's arguments, and the conditions in the docs of [`opencl`](super) must hold.
    #[inline]
    pub unsafe fn launch(&mut self, queue: &CommandQueue, range: Range<'_>, values: &[Value<'_>]) -> Result<Event> {
        for (index, value) in values.iter().enumerate() {
            // SAFETY: the caller vouches for the value.
            unsafe { self.set(index as u32, value.0) }.map_err(|code| self.refused(Some(index), code))?;
        }
        let extents = [Some(range.global), range.local, range.offset];
        let dimensions = extents.iter().flatten().map(|extent| extent.dimensions).max().unwrap_or(1);
        let global = range.global.filled(1);
        let local = range.local.map(|size| size.filled(1)).or(self.required_size);
        let offset = range.offset.map(|offset| offset.filled(0));
        let pointer = |extent: &Option<[usize; 3]>| extent.as_ref().map_or(ptr::null(), |extent| extent.as_ptr());
        let (kernel, offset, local) = (self.object.get(), pointer(&offset), pointer(&local));
        // SAFETY: each array has three elements and outlives the call, and the caller vouches for the rest.
        unsafe {
            queue.enqueue_nd_range_kernel(kernel, dimensions as u32, offset, global.as_ptr(), local, range.wait_list)
        }
        .map_err(|code| self.refused(None, code))
    }

    #[inline]
    unsafe fn set(&self, index: u32, value: Raw) -> Result<(), ClError> {
        // SAFETY: `Value` borrows the bytes or the object that it points to, and the driver copies them at once.
        unsafe {
            match value {
                Raw::Bytes(bytes, size) => Ok(set_kernel_arg(self.object.get(), index, size, bytes)?),
                Raw::Handle(handle) => self.object.set_arg(index, &handle),
                Raw::Svm(pointer) => self.object.set_arg_svm_pointer(index, pointer),
                Raw::Local(Some(size)) => self.object.set_arg_local_buffer(index, size),
                Raw::Local(None) => Err(ClError(opencl3::error_codes::CL_INVALID_ARG_SIZE)),
            }
        }
    }

    #[cold]
    fn refused(&self, argument: Option<usize>, code: ClError) -> Error {
        let (kind, what) =
            if argument.is_some() { (ErrorKind::Argument, "it") } else { (ErrorKind::Launch, "the launch") };
        let arg = argument.and_then(|index| self.kernel.args().get(index).copied());
        let hint = match self.required_size {
            Some(size) if code.0 == opencl3::error_codes::CL_INVALID_WORK_GROUP_SIZE => {
                format!("; the kernel requires work-groups of {size:?}, and a global size that is a multiple of that")
            }
            _ => alloc::string::String::new(),
        };
        Error::in_kernel(kind, self.kernel, arg, format_args!("the driver refused {what}: {code}{hint}"))
            .with_code(code)
    }
}
