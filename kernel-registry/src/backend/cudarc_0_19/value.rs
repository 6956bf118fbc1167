//! Arguments as the driver takes them.

use core::ffi::c_void;
use core::marker::PhantomData;
use core::{ptr, slice};

use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop};

use crate::Scalar;
use crate::launch::contract;

/// One argument as the driver takes it.
#[derive(Debug)]
pub struct Value<'a>(pub(super) Raw<'a>);

#[derive(Debug)]
pub(super) enum Raw<'a> {
    Bytes(*const c_void, usize, PhantomData<&'a ()>),
    Address(u64, Option<Slice<'a>>),
}

/// What is known of the memory at an address.
#[derive(Debug)]
pub(super) struct Slice<'a> {
    pub bytes: usize,
    /// The stream that frees it.
    owner: Owner,
    /// Whether it was borrowed to be written.
    pub is_exclusive: bool,
    /// Whether some bytes are no value of its element type.
    pub has_invalid_values: bool,
    /// It records the use of the slice when it is dropped, after the launch.
    _guard: SyncOnDrop<'a>,
}

/// It stays valid while the slice that holds the stream is borrowed.
type Owner = *const CudaStream;

/// An argument that is passed as its bytes.
#[inline]
pub fn value<T: Copy>(value: &T) -> Value<'_> {
    Value(Raw::Bytes(ptr::from_ref(value).cast(), size_of::<T>(), PhantomData))
}

impl<'a> Value<'a> {
    pub(super) fn address(address: u64) -> Self {
        Self(Raw::Address(address, None))
    }

    #[inline]
    pub(super) fn read<T>(slice: &'a impl DevicePtr<T>, stream: &'a CudaStream) -> Self {
        Self::tracked::<T>(outline(slice), false, slice.device_ptr(stream))
    }

    #[inline]
    pub(super) fn written<T>(slice: &'a mut impl DevicePtrMut<T>, stream: &'a CudaStream) -> Self {
        Self::tracked::<T>(outline(slice), true, slice.device_ptr_mut(stream))
    }

    #[inline]
    fn tracked<T>(
        (bytes, owner): (usize, Owner),
        is_exclusive: bool,
        (address, _guard): (u64, SyncOnDrop<'a>),
    ) -> Self {
        // The compiler keeps `None` in such bytes: those of a `bool`, a `char`, an enum or a reference.
        let has_invalid_values = size_of::<Option<T>>() == size_of::<T>();
        Self(Raw::Address(address, Some(Slice { bytes, owner, is_exclusive, has_invalid_values, _guard })))
    }

    pub(super) fn parameter(&self) -> *mut c_void {
        match &self.0 {
            Raw::Bytes(bytes, ..) => bytes.cast_mut(),
            Raw::Address(address, _) => ptr::from_ref(address).cast_mut().cast(),
        }
    }

    /// The same argument, whose use only the original records.
    pub(super) fn again(&self) -> Value<'_> {
        Value(match self.0 {
            Raw::Bytes(bytes, size, _) => Raw::Bytes(bytes, size, PhantomData),
            Raw::Address(address, _) => Raw::Address(address, None),
        })
    }

    pub(super) fn slice(&self) -> Option<&Slice<'a>> {
        if let Raw::Address(_, slice) = &self.0 { slice.as_ref() } else { None }
    }

    /// The integer that the kernel's own type has at this offset.
    #[inline]
    pub(super) fn integer(&self, offset: usize, scalar: Scalar) -> Option<i128> {
        let Raw::Bytes(bytes, size, _) = self.0 else { return None };
        // SAFETY: they are borrowed, and neither a generated type nor a mapped one has uninitialised bytes.
        contract::integer(unsafe { slice::from_raw_parts(bytes.cast(), size) }.get(offset..)?, scalar)
    }
}

impl Slice<'_> {
    pub fn owner(&self) -> &CudaStream {
        // SAFETY: the slice has an `Arc` of it, and is borrowed.
        unsafe { &*self.owner }
    }
}

fn outline<T>(slice: &impl DeviceSlice<T>) -> (usize, Owner) {
    (slice.num_bytes(), std::sync::Arc::as_ptr(slice.stream()))
}
