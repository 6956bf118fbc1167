//! Making buffers and images of the host's data, and reading them back, without `unsafe`.

use alloc::vec::Vec;
use core::fmt::Display;
use core::ptr;

use bytemuck::Pod;
use opencl3::command_queue::CommandQueue;
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::memory::{self, Buffer, ClMem, Image};
use opencl3::types::{CL_NON_BLOCKING, cl_image_desc, cl_image_format, cl_mem_flags};

use super::order::Order;
use super::{AsContext, AsQueue, Error, ErrorKind, Result, handles};

const COPIED: cl_mem_flags = memory::CL_MEM_READ_WRITE | memory::CL_MEM_COPY_HOST_PTR;
/// OpenCL has no empty buffer, so one byte with these flags stands for it.
const EMPTY: cl_mem_flags = COPIED | memory::CL_MEM_ALLOC_HOST_PTR | memory::CL_MEM_HOST_NO_ACCESS;

/// The safe methods of `opencl3`'s [`Buffer`]. Generated types are `Pod` with `Builder::pod`.
pub trait BufferExt<T>: Sized + sealed::Sealed {
    /// A buffer with a copy of these elements.
    ///
    /// # Errors
    ///
    /// [`Memory`](ErrorKind::Memory) if the device has no room for it.
    fn from_slice<Via>(context: &impl AsContext<Via>, content: &[T]) -> Result<Self, Error>;

    /// A buffer of this many zeros.
    ///
    /// # Errors
    ///
    /// As [`from_slice`](Self::from_slice).
    fn zeros<Via>(context: &impl AsContext<Via>, length: usize) -> Result<Self, Error>;

    /// Waits for the queue and for every earlier `run` in its context, and gives the elements.
    ///
    /// # Errors
    ///
    /// [`Memory`](ErrorKind::Memory) if the driver refuses the copy, or a command before it has failed.
    fn read<Via>(&self, queue: &impl AsQueue<Via>) -> Result<Vec<T>, Error>;
}

/// The same for an [`Image`] with two dimensions. `T` is one pixel, such as `[f32; 4]` for `CL_RGBA` and `CL_FLOAT`.
pub trait ImageExt: Sized + sealed::Sealed {
    /// An image of this width and height, with a copy of these rows of pixels.
    ///
    /// # Errors
    ///
    /// [`Memory`](ErrorKind::Memory) if the pixels do not fit the format or the size, or the driver refuses those.
    fn from_slice<T: Pod, Via>(
        context: &impl AsContext<Via>,
        format: cl_image_format,
        size: [usize; 2],
        pixels: &[T],
    ) -> Result<Self, Error>;

    /// As [`BufferExt::read`].
    ///
    /// # Errors
    ///
    /// Also if it has other pixels or dimensions.
    fn read<T: Pod, Via>(&self, queue: &impl AsQueue<Via>) -> Result<Vec<T>, Error>;
}

mod sealed {
    pub trait Sealed {}

    impl<T> Sealed for super::Buffer<T> {}
    impl Sealed for super::Image {}
}

impl<T: Pod> BufferExt<T> for Buffer<T> {
    fn from_slice<Via>(context: &impl AsContext<Via>, content: &[T]) -> Result<Self> {
        let (flags, bytes) = match bytemuck::cast_slice::<T, u8>(content) {
            [] => (EMPTY, &[0][..]),
            bytes => (COPIED, bytes),
        };
        let refused = |code| refusal(format_args!("make a buffer of {} bytes", bytes.len()), code);
        let (context, _) = context.parts().map_err(refused)?;
        // SAFETY: the driver only copies the bytes, before it returns.
        let made = unsafe { memory::create_buffer(context, flags, bytes.len(), bytes.as_ptr().cast_mut().cast()) };
        made.map(Buffer::new).map_err(|code| refused(ClError(code)))
    }

    fn zeros<Via>(context: &impl AsContext<Via>, length: usize) -> Result<Self> {
        Self::from_slice(context, &zeros(length)?)
    }

    fn read<Via>(&self, queue: &impl AsQueue<Via>) -> Result<Vec<T>> {
        let refused = |code| refusal("read a buffer", code);
        let bytes = self.flags().and_then(|flags| size(self, flags)).map_err(refused)?;
        let mut elements = zeros(bytes.checked_div(size_of::<T>()).unwrap_or(0))?;
        if !elements.is_empty() {
            // SAFETY: the buffer has that many elements, any bytes are a value of one, and `in_turn` waits.
            in_turn(queue, |queue| unsafe { queue.enqueue_read_buffer(self, CL_NON_BLOCKING, 0, &mut elements, &[]) })
                .map_err(refused)?;
        }
        Ok(elements)
    }
}

impl ImageExt for Image {
    fn from_slice<T: Pod, Via>(
        context: &impl AsContext<Via>,
        format: cl_image_format,
        [width, height]: [usize; 2],
        pixels: &[T],
    ) -> Result<Self> {
        let refused = |code| refusal(format_args!("make an image of {width} by {height}"), code);
        let context = handles::retain(context).map_err(refused)?;
        // SAFETY: zero is valid for every field.
        let shape = cl_image_desc { image_type: memory::CL_MEM_OBJECT_IMAGE2D, ..unsafe { core::mem::zeroed() } };
        let shape = |image_width, image_height| cl_image_desc { image_width, image_height, ..shape };
        // SAFETY: no memory is given. Only the driver knows the size of each format's pixels.
        let probe =
            unsafe { Image::create(&context, memory::CL_MEM_READ_WRITE, &format, &shape(1, 1), ptr::null_mut()) };
        check_pixel::<T>(probe.and_then(|probe| probe.element_size()).map_err(refused)?)?;
        if width.checked_mul(height) != Some(pixels.len()) {
            return Err(fault(format_args!(
                "an image of {width} by {height} cannot be made of {} pixels",
                pixels.len()
            )));
        }
        // SAFETY: the slice has all its pixels, which the driver only copies, before it returns.
        unsafe { Image::create(&context, COPIED, &format, &shape(width, height), pixels.as_ptr().cast_mut().cast()) }
            .map_err(refused)
    }

    fn read<T: Pod, Via>(&self, queue: &impl AsQueue<Via>) -> Result<Vec<T>> {
        let refused = |code| refusal("read an image", code);
        if self.mem_type().map_err(refused)? != memory::CL_MEM_OBJECT_IMAGE2D {
            return Err(fault("only an image with two dimensions can be read"));
        }
        check_pixel::<T>(self.element_size().map_err(refused)?)?;
        let (origin, region) = ([0; 3], [self.width().map_err(refused)?, self.height().map_err(refused)?, 1]);
        let mut pixels = zeros::<T>(region[0] * region[1])?;
        let target = pixels.as_mut_ptr().cast();
        // SAFETY: there is room for the region, any bytes are a pixel, and `in_turn` waits.
        in_turn(queue, |queue| unsafe {
            queue.enqueue_read_image(self, CL_NON_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, target, &[])
        })
        .map_err(refused)?;
        Ok(pixels)
    }
}

/// The bytes of an object with these flags.
#[inline]
pub(super) fn size(object: &impl ClMem, flags: cl_mem_flags) -> Result<usize, ClError> {
    object.size().map(|size| if (flags, size) == (EMPTY, 1) { 0 } else { size })
}

/// Enqueues a command after all runs so far, and waits for it. Other threads need not wait meanwhile.
pub(super) fn in_turn<Via>(
    queue: &impl AsQueue<Via>,
    enqueue: impl FnOnce(&CommandQueue) -> Result<Event, ClError>,
) -> Result<(), ClError> {
    let queue = handles::borrow(queue);
    let order = Order::of(queue.context()?);
    order.turn(&queue).and_then(|_turn| enqueue(&queue))?.wait()
}

fn zeros<T: Pod>(length: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(length)
        .map_err(|()| fault(format_args!("the host has no room for {length} elements")))
}

fn check_pixel<T>(bytes: usize) -> Result<()> {
    match size_of::<T>() {
        own if own == bytes => Ok(()),
        own => Err(fault(format_args!("the image's pixels have {bytes} bytes, and their Rust type has {own}"))),
    }
}

fn fault(message: impl Display) -> Error {
    Error::new(ErrorKind::Memory, message)
}

pub(super) fn refusal(what: impl Display, code: ClError) -> Error {
    fault(format_args!("the driver cannot {what}: {code}")).with_code(code)
}
