//! A buffer of `wgpu` with an element type, which its own lack.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::ops::RangeBounds;
use std::sync::mpsc;

use bytemuck::Pod;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferDescriptor, BufferUsages, COPY_BUFFER_ALIGNMENT, Device, Queue};

use super::error::validated;
use super::value::Raw;
use super::{Error, ErrorKind, Value};
use crate::launch::shader::memory::{self, memory_traits};

/// Elements of type `T` in a `wgpu::Buffer`, or in a part of one.
pub struct Buffer<T> {
    raw: wgpu::Buffer,
    device: Device,
    /// In bytes.
    offset: u64,
    length: usize,
    /// Whether the bytes after the last element are only there to make a whole word.
    is_padded: bool,
    element: PhantomData<fn() -> T>,
}

memory_traits!();

const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

impl<T: Pod> Buffer<T> {
    /// A storage buffer with this content, which can be copied from and to.
    ///
    /// # Errors
    ///
    /// [`Memory`](ErrorKind::Memory) if the device allows no buffer so large.
    pub fn from_slice(device: &Device, content: &[T]) -> Result<Self, Error> {
        let descriptor = BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(content), usage: USAGE };
        Self::create(device, content.len(), |_| device.create_buffer_init(&descriptor))
    }

    /// The same with this many zeros.
    ///
    /// # Errors
    ///
    /// As [`from_slice`](Self::from_slice).
    pub fn zeros(device: &Device, length: usize) -> Result<Self, Error> {
        let create = |size| {
            device.create_buffer(&BufferDescriptor { label: None, size, usage: USAGE, mapped_at_creation: false })
        };
        Self::create(device, length, create)
    }

    fn create(device: &Device, length: usize, create: impl FnOnce(u64) -> wgpu::Buffer) -> Result<Self, Error> {
        let (size, limit) =
            ((length as u128 * size_of::<T>() as u128).next_multiple_of(4), device.limits().max_buffer_size);
        let too_large =
            || Error::new(ErrorKind::Memory, format!("a buffer cannot have {size} bytes; the device allows {limit}"));
        let size = u64::try_from(size).ok().filter(|&size| size <= limit).ok_or_else(too_large)?;
        Ok(Self { length, is_padded: true, ..Self::from_raw(device, create(size)) })
    }

    /// Waits for all that the queue has been given, and gives the elements. It blocks, and so is not for a browser.
    ///
    /// # Errors
    ///
    /// [`Memory`](ErrorKind::Memory) if the buffer lacks the usage `COPY_SRC`, or the device is lost.
    pub fn read(&self, queue: &Queue) -> Result<Vec<T>, Error> {
        let device = &self.device;
        let fault =
            |cause: &dyn fmt::Display| Error::new(ErrorKind::Memory, format!("a buffer cannot be read: {cause}"));
        let (skipped, bytes) = (self.offset % COPY_BUFFER_ALIGNMENT, self.length * size_of::<T>());
        if bytes == 0 {
            return Ok(alloc::vec![T::zeroed(); self.length]);
        }
        let (size, usage) = (
            (skipped + bytes as u64).next_multiple_of(COPY_BUFFER_ALIGNMENT),
            BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        );
        let copy = || {
            let staging =
                device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
            let mut encoder = device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&self.raw, self.offset - skipped, &staging, 0, size);
            queue.submit([encoder.finish()]);
            staging
        };
        let (staging, (sender, mapped)) =
            (validated(device, copy, || fault(&"`wgpu` refuses the copy"))?, mpsc::channel());
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| fault(&error))?;
        mapped.recv().map_err(|error| fault(&error))?.map_err(|error| fault(&error))?;
        let view = staging.get_mapped_range(..).map_err(|error| fault(&error))?;
        Ok(bytemuck::pod_collect_to_vec(&view[skipped as usize..][..bytes]))
    }
}

impl<T> Buffer<T> {
    /// Takes a buffer that you have made on this device to hold as many elements as it has room for.
    pub fn from_raw(device: &Device, raw: wgpu::Buffer) -> Self {
        let length = raw.size().checked_div(size_of::<T>() as u64).unwrap_or(0).try_into().unwrap_or(usize::MAX);
        Self { raw, device: device.clone(), offset: 0, length, is_padded: false, element: PhantomData }
    }

    /// The whole buffer that the elements are in.
    pub fn as_raw(&self) -> &wgpu::Buffer {
        &self.raw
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
        let (offset, is_padded) =
            (self.offset + (start * size_of::<T>()) as u64, self.is_padded && start + length == self.length);
        Self { raw: self.raw.clone(), device: self.device.clone(), offset, length, is_padded, element: PhantomData }
    }
}

impl<T> Memory for Buffer<T> {
    fn as_argument(&self) -> Value<'_> {
        let size = (self.length * size_of::<T>()) as u64;
        Value(Raw::Buffer(&self.raw, [self.offset, if self.is_padded { size.next_multiple_of(4) } else { size }], size))
    }
}

/// It has no element type, so it is passed as `&Cast(&buffer)`.
impl Memory for wgpu::Buffer {
    fn as_argument(&self) -> Value<'_> {
        Value(Raw::Buffer(self, [0, self.size()], self.size()))
    }
}

impl Memory for wgpu::BufferSlice<'_> {
    fn as_argument(&self) -> Value<'_> {
        Value(Raw::Buffer(self.buffer(), [self.offset(), self.size()], self.size()))
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("offset", &self.offset).field("length", &self.length).finish_non_exhaustive()
    }
}
