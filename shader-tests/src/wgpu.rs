//! A device of `wgpu`.

use kernel_registry::__private::bytemuck::Pod;
use kernel_registry::Kernel;
use kernel_registry::wgpu::wgpu::{self, InstanceFlags};
use kernel_registry::wgpu::{Buffer, Needs};

use crate::messages::{self, Watch};

/// Vulkan on the CPU.
pub struct Gpu {
    /// Its queue.
    pub queue: wgpu::Queue,
    /// The device.
    pub device: wgpu::Device,
    _watch: Watch,
}

/// `wgpu` passes on what the layers say as a log.
struct Log;

impl log::Log for Log {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        let text = record.args().to_string();
        if self.enabled(record.metadata())
            && (text.contains("VALIDATION") || text.contains("VK_LAYER_KHRONOS_validation"))
        {
            messages::add(text);
        }
    }

    fn flush(&self) {}
}

impl Gpu {
    /// With what these kernels need.
    pub fn open<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Self {
        Self::with(InstanceFlags::VALIDATION | InstanceFlags::DEBUG, &Needs::of(kernels))
    }

    /// The flags say whether the layers are on.
    pub fn with(flags: InstanceFlags, needs: &Needs) -> Self {
        _ = log::set_logger(&Log);
        log::set_max_level(log::LevelFilter::Warn);
        let usual = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::VULKAN, flags, ..usual });
        let options = wgpu::RequestAdapterOptions { force_fallback_adapter: true, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
        let (required_features, required_limits) = (needs.features(), needs.limits());
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { queue, device, _watch: Watch }
    }

    /// A buffer with this content.
    pub fn upload<T: Pod>(&self, content: &[T]) -> Buffer<T> {
        Buffer::from_slice(&self.device, content).unwrap()
    }

    /// The content of a buffer.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Vec<T> {
        buffer.read(&self.device, &self.queue).unwrap()
    }
}
