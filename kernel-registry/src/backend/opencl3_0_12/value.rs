//! Arguments as the driver takes them.

use core::ffi::c_void;
use core::marker::PhantomData;
use core::{ptr, slice};

use opencl3::memory::{ClMem, Sampler};

use super::Local;
use crate::Scalar;
use crate::launch::contract;

/// One argument as the driver takes it. To implement [`Memory`](super::Memory), return that of the buffer inside.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(pub(super) Raw, PhantomData<&'a ()>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Raw {
    Bytes(*const c_void, usize),
    Handle(*mut c_void),
    Svm(*const c_void),
    /// The number of elements, and the size of each.
    Local(usize, usize),
}

/// What takes the arguments of a call. It keeps the code of each signature short.
pub trait With<R>: FnOnce(&[Value<'_>]) -> R {}

impl<R, F: FnOnce(&[Value<'_>]) -> R> With<R> for F {}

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
    pub(crate) fn handle(handle: *mut c_void) -> Self {
        Self(Raw::Handle(handle), PhantomData)
    }

    #[inline]
    pub(super) fn svm(pointer: *const c_void) -> Self {
        Self(Raw::Svm(pointer), PhantomData)
    }

    /// The integer that the kernel's own type has at this offset.
    #[inline]
    pub(super) fn integer(&self, offset: usize, scalar: Scalar) -> Option<i128> {
        let Raw::Bytes(bytes, size) = self.0 else { return None };
        // SAFETY: they are borrowed, and neither a generated type nor a mapped one has uninitialised bytes.
        contract::integer(unsafe { slice::from_raw_parts(bytes.cast(), size) }.get(offset..)?, scalar)
    }
}
