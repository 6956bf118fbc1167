//! The user's device, with what launchers must know of it.

use alloc::sync::Arc;
use core::fmt;

use ash::vk;

/// A Vulkan device with its limits. It is cheap to clone, and does not own the device.
#[derive(Clone)]
pub struct Context(pub(super) Arc<Device>);

pub(super) struct Device {
    pub raw: ash::Device,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
}

impl Context {
    /// # Safety
    ///
    /// The device must have been made from this physical device of this instance, and must outlive every program and
    /// launcher that is made with the context, since they destroy their objects when they are dropped.
    ///
    /// Making those is safe, though a driver does not check the code that it is given. So each module that they are made
    /// of must be valid for the device: it has the version of SPIR-V, and the features and extensions that the module's
    /// capabilities need. The values of constants must keep it valid, and its shared memory within the device's limit.
    pub unsafe fn new(instance: &ash::Instance, physical: vk::PhysicalDevice, device: &ash::Device) -> Self {
        // SAFETY: the caller vouches for the handles.
        let (properties, memory) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_memory_properties(physical),
            )
        };
        Self(Arc::new(Device { raw: device.clone(), limits: properties.limits, memory }))
    }

    /// The device.
    pub fn device(&self) -> &ash::Device {
        &self.0.raw
    }

    /// Records a barrier, after which shaders, copies and the host see all that shaders and copies before it wrote.
    ///
    /// # Safety
    ///
    /// The command buffer must be as a [launch](super#safety) needs it.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let (stages, writes) = (Stage::COMPUTE_SHADER | Stage::TRANSFER, Access::SHADER_WRITE | Access::TRANSFER_WRITE);
        let reads = Access::SHADER_READ | Access::UNIFORM_READ | Access::TRANSFER_READ | Access::HOST_READ;
        let barrier = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(reads | writes)];
        // SAFETY: the caller vouches for the command buffer.
        unsafe {
            self.device().cmd_pipeline_barrier(
                commands,
                stages,
                stages | Stage::HOST,
                Default::default(),
                &barrier,
                &[],
                &[],
            )
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(&self.device().handle()).finish()
    }
}
