//! A device of `wgpu`.

use kernel_registry::__private::bytemuck::Pod;
use kernel_registry::Kernel;
use kernel_registry::wgpu::wgpu::{self, InstanceFlags};
use kernel_registry::wgpu::{Buffer, Needs};

/// Vulkan on the CPU.
pub struct Gpu {
    /// Its queue.
    pub queue: wgpu::Queue,
    /// The device.
    pub device: wgpu::Device,
}

impl Gpu {
    /// With what these kernels need.
    pub fn open<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Self {
        // It fails if the layers are missing, where `wgpu` would do without them.
        drop(crate::ash::Gpu::open());
        Self::with(InstanceFlags::VALIDATION, &Needs::of(kernels))
    }

    /// The flags say whether the layers are on.
    pub fn with(flags: InstanceFlags, needs: &Needs) -> Self {
        let usual = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::VULKAN, flags, ..usual });
        let options = wgpu::RequestAdapterOptions { force_fallback_adapter: true, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
        let (required_features, required_limits) = (needs.features(), needs.limits());
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { queue, device }
    }

    /// A buffer with this content.
    pub fn upload<T: Pod>(&self, content: &[T]) -> Buffer<T> {
        Buffer::from_slice(&self.device, content).unwrap()
    }

    /// The content of a buffer.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Vec<T> {
        buffer.read(&self.queue).unwrap()
    }
}
