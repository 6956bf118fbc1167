//! A buffer of the user's, with an element type and a length.

use core::fmt;
use core::marker::PhantomData;
use core::ops::RangeBounds;

use ash::vk;

use super::Value;
use super::value::Raw;
use crate::launch::shader::memory::{self, memory_traits};

/// Elements of type `T` in a `vk::Buffer`, which it does not own.
pub struct Buffer<T> {
    raw: vk::Buffer,
    /// In bytes.
    offset: u64,
    length: usize,
    element: PhantomData<fn() -> T>,
}

memory_traits!();

impl<T> Buffer<T> {
    /// This many elements, from this byte of the buffer on.
    pub fn from_raw(raw: vk::Buffer, offset: u64, length: usize) -> Self {
        Self { raw, offset, length, element: PhantomData }
    }

    /// The whole buffer that the elements are in.
    pub fn as_raw(&self) -> vk::Buffer {
        self.raw
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Some of the elements. To be bound, they must begin at a multiple of the device's offset alignment.
    ///
    /// # Panics
    ///
    /// If the range is not inside the buffer.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let (start, length) = memory::part(range, self.length);
        Self::from_raw(self.raw, self.offset.saturating_add(bytes::<T>(start)), length)
    }
}

fn bytes<T>(elements: usize) -> u64 {
    (elements as u64).saturating_mul(size_of::<T>() as u64)
}

impl<T> Memory for Buffer<T> {
    #[inline]
    fn as_argument(&self) -> Value<'_> {
        Value(Raw::Buffer(vk::DescriptorBufferInfo {
            buffer: self.raw,
            offset: self.offset,
            range: bytes::<T>(self.length),
        }))
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("raw", &self.raw)
            .field("offset", &self.offset)
            .field("length", &self.length)
            .finish()
    }
}
