//! Moving data to and from a device with plain `opencl3`.

use std::ptr;

use kernel_registry::opencl::opencl3::command_queue::CommandQueue;
use kernel_registry::opencl::opencl3::context::Context;
use kernel_registry::opencl::opencl3::device::Device;
use kernel_registry::opencl::opencl3::memory::{self, Buffer, ClMem, Image};
use kernel_registry::opencl::opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use crate::Result;

pub struct Gpu {
    pub context: Context,
    pub queue: CommandQueue,
}

const COPY: u64 = memory::CL_MEM_READ_WRITE | memory::CL_MEM_COPY_HOST_PTR;

impl Gpu {
    pub fn new(device: &Device) -> Result<Self> {
        let context = Context::from_device(device)?;
        Ok(Self { queue: CommandQueue::create_default(&context, 0)?, context })
    }

    pub fn upload<T: Copy>(&self, data: &[T]) -> Result<Buffer<T>> {
        // SAFETY: the driver copies `data` before it returns.
        Ok(unsafe { Buffer::create(&self.context, COPY, data.len(), data.as_ptr().cast_mut().cast()) }?)
    }

    pub fn download<T: Copy + Default>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut data = vec![T::default(); buffer.size()? / size_of::<T>()];
        // SAFETY: the read blocks, and `data` has the buffer's size.
        unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut data, &[]) }?;
        Ok(data)
    }

    /// A square image of RGBA floats.
    pub fn upload_image(&self, side: usize, pixels: &[[f32; 4]]) -> Result<Image> {
        assert_eq!(pixels.len(), side * side);
        let format =
            cl_image_format { image_channel_order: memory::CL_RGBA, image_channel_data_type: memory::CL_FLOAT };
        // SAFETY: zero is valid for every field, and the driver copies the pixels before it returns.
        unsafe {
            let mut shape: cl_image_desc = std::mem::zeroed();
            (shape.image_type, shape.image_width, shape.image_height) = (memory::CL_MEM_OBJECT_IMAGE2D, side, side);
            Ok(Image::create(&self.context, COPY, &format, &shape, pixels.as_ptr().cast_mut().cast())?)
        }
    }

    pub fn download_image(&self, side: usize, image: &Image) -> Result<Vec<[f32; 4]>> {
        let mut pixels = vec![[0.0; 4]; side * side];
        let (origin, region) = ([0; 3], [side, side, 1]);
        let target = ptr::from_mut(&mut pixels[..]).cast();
        // SAFETY: the read blocks, and `pixels` has room for the region.
        unsafe {
            self.queue.enqueue_read_image(image, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, target, &[])
        }?;
        Ok(pixels)
    }
}
