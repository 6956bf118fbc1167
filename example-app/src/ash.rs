//! Runs the GLSL kernel on the first Vulkan device that computes.

#![allow(unsafe_code)]

use kernel_registry::ash::ash::{Entry, Instance, vk};
use kernel_registry::ash::{Buffer, Context};

use crate::kernels::shaders::power::{Constants, Kernels, PowerArgs};
use crate::{Result, check};

pub fn run_all() -> Result {
    // SAFETY: each object is made from the one before it. The library is never unloaded, and the process ends soon.
    unsafe {
        let entry = Entry::load().ok().map(|entry| &*Box::leak(Box::new(entry)));
        let instance = entry.and_then(|entry| entry.create_instance(&Default::default(), None).ok());
        let computes = |instance: &Instance, physical| {
            let families = instance.get_physical_device_queue_family_properties(physical);
            Some((physical, families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE))? as u32))
        };
        let found = instance
            .as_ref()
            .and_then(|it| it.enumerate_physical_devices().ok()?.into_iter().find_map(|one| computes(it, one)));
        let Some((instance, (physical, family))) = instance.zip(found) else {
            println!("The GLSL kernel was not run: this machine has no Vulkan device.");
            return Ok(());
        };
        println!("ash on {:?}", instance.get_physical_device_properties(physical).device_name_as_c_str()?);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let device =
            instance.create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)?;
        let context = Context::new(&instance, physical, &device);
        let (mut values, mapped) =
            upload(&context, &instance.get_physical_device_memory_properties(physical), [1.0, 2.0, 3.0])?;
        let pool =
            device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
        let commands = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
        )?;
        device.begin_command_buffer(commands[0], &Default::default())?;

        let kernels = Kernels::with(&context, Constants { EXPONENT: 3 })?;
        kernels.run(commands[0], PowerArgs { values: &mut values, factor: 0.5 })?;

        context.barrier(commands[0]);
        device.end_command_buffer(commands[0])?;
        let submission = vk::SubmitInfo::default().command_buffers(&commands);
        device.queue_submit(device.get_device_queue(family, 0), &[submission], vk::Fence::null())?;
        device.device_wait_idle()?;
        check("power", &mapped.read(), &[0.5, 4.0, 13.5])
    }
}

/// A buffer in memory that the host sees, and its address there.
fn upload<const N: usize>(
    context: &Context,
    memory: &vk::PhysicalDeviceMemoryProperties,
    content: [f32; N],
) -> Result<(Buffer<f32>, *mut [f32; N])> {
    let (device, wanted) =
        (context.device(), vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT);
    let info =
        vk::BufferCreateInfo::default().size(size_of_val(&content) as u64).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
    // SAFETY: the memory is as the buffer requires it, and has room for the content.
    unsafe {
        let buffer = device.create_buffer(&info, None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && memory.memory_types[index as usize].property_flags.contains(wanted)
        };
        let index = (0..memory.memory_type_count).find(suits).ok_or("the host sees none of the device's memory")?;
        let memory = device.allocate_memory(
            &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index),
            None,
        )?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<[f32; N]>();
        mapped.write(content);
        Ok((Buffer::from_raw(buffer, 0, N), mapped))
    }
}
