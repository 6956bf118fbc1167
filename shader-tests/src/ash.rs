//! A device of `ash`, with buffers that the host can read.

// Each Vulkan object is made, used and destroyed in order, on one thread.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::cell::RefCell;
use std::ffi::c_void;

use kernel_registry::__private::bytemuck::Pod;
use kernel_registry::ash::ash::{self, vk};
use kernel_registry::ash::{Buffer, Context};

/// Vulkan on the CPU. The layers report whatever has not been destroyed when it is dropped.
pub struct Gpu {
    /// For launchers.
    pub context: Context,
    /// The device.
    pub device: ash::Device,
    instance: ash::Instance,
    _library: ash::Entry,
    pool: vk::CommandPool,
    /// Each with the address that it is mapped at.
    buffers: RefCell<Vec<(vk::Buffer, vk::DeviceMemory, *mut c_void)>>,
}

impl Gpu {
    /// With the layers, which also check barriers.
    pub fn open() -> Self {
        Self::with_layers(true)
    }

    /// A benchmark does without them.
    pub fn with_layers(has_layers: bool) -> Self {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let layers = Vec::from_iter(has_layers.then_some(c"VK_LAYER_KHRONOS_validation".as_ptr()));
        let info = vk::InstanceCreateInfo::default().application_info(&application).enabled_layer_names(&layers);
        unsafe {
            let library = ash::Entry::load().unwrap();
            let instance = library.create_instance(&info, None).unwrap();
            let is_cpu =
                |&it: &_| instance.get_physical_device_properties(it).device_type == vk::PhysicalDeviceType::CPU;
            let physical = instance.enumerate_physical_devices().unwrap().into_iter().find(is_cpu).unwrap();
            let (mut first, mut second) =
                (vk::PhysicalDeviceVulkan11Features::default(), vk::PhysicalDeviceVulkan12Features::default());
            let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut first).push_next(&mut second);
            instance.get_physical_device_features2(physical, &mut all);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut all);
            let device = instance.create_device(physical, &info, None).unwrap();
            let context = Context::new(&instance, physical, &device);
            let pool = device.create_command_pool(&Default::default(), None).unwrap();
            Self { context, device, instance, _library: library, pool, buffers: RefCell::default() }
        }
    }

    /// All memory of a CPU is of the first type.
    pub fn allocate(&self, needs: vk::MemoryRequirements) -> vk::DeviceMemory {
        unsafe { self.device.allocate_memory(&vk::MemoryAllocateInfo::default().allocation_size(needs.size), None) }
            .unwrap()
    }

    /// A buffer with this content.
    pub fn upload<T: Pod>(&self, content: &[T]) -> Buffer<T> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER;
        let info = vk::BufferCreateInfo::default().size(size_of_val(content) as u64).usage(usage);
        unsafe {
            let buffer = self.device.create_buffer(&info, None).unwrap();
            let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer));
            self.device.bind_buffer_memory(buffer, memory, 0).unwrap();
            let mapped = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
            mapped.cast::<T>().copy_from(content.as_ptr(), content.len());
            self.buffers.borrow_mut().push((buffer, memory, mapped));
            Buffer::from_raw(buffer, 0, content.len())
        }
    }

    /// The content of a buffer that [`upload`](Self::upload) gave.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Vec<T> {
        let mapped = self.buffers.borrow().iter().find(|it| it.0 == buffer.as_raw()).unwrap().2;
        unsafe { std::slice::from_raw_parts(mapped.cast(), buffer.len()) }.to_vec()
    }

    /// Runs what is recorded, and waits for it.
    pub fn submit<R>(&self, record: impl FnOnce(vk::CommandBuffer) -> R) -> R {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        unsafe {
            let commands = self.device.allocate_command_buffers(&info).unwrap();
            self.device.begin_command_buffer(commands[0], &Default::default()).unwrap();
            let result = record(commands[0]);
            self.context.barrier(commands[0]);
            self.device.end_command_buffer(commands[0]).unwrap();
            let submission = vk::SubmitInfo::default().command_buffers(&commands);
            self.device.queue_submit(self.device.get_device_queue(0, 0), &[submission], vk::Fence::null()).unwrap();
            self.device.device_wait_idle().unwrap();
            self.device.free_command_buffers(self.pool, &commands);
            result
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        unsafe {
            for (buffer, memory, _) in self.buffers.take() {
                self.device.destroy_buffer(buffer, None);
                self.device.free_memory(memory, None);
            }
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
