//! A Vulkan compute pipeline, built from nothing but the registry's data.

// The test makes, uses and destroys each Vulkan object in order, on one thread.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

use std::ffi::CString;
use std::process::Command;

use ash::vk;
use kernel_registry::{Arg, ArgKind, Kernel};
use kernels::blas::polynomial::MAIN;
use kernels::blas::polynomial::types::{PaddedFloat, Polynomial, Settings};

fn bytes<T: Copy>(values: &[T]) -> &[u8] {
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

struct Gpu {
    device: ash::Device,
    memory_type: u32,
}

impl Gpu {
    /// A buffer in host memory with this content, and that memory.
    unsafe fn buffer(&self, content: &[u8]) -> (vk::Buffer, *mut u8) {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
        unsafe {
            let buffer = self
                .device
                .create_buffer(&vk::BufferCreateInfo::default().size(content.len() as u64).usage(usage), None)
                .unwrap();
            let size = self.device.get_buffer_memory_requirements(buffer).size;
            let memory = self
                .device
                .allocate_memory(
                    &vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(self.memory_type),
                    None,
                )
                .unwrap();
            self.device.bind_buffer_memory(buffer, memory, 0).unwrap();
            let mapped = self.device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()).unwrap().cast::<u8>();
            mapped.copy_from(content.as_ptr(), content.len());
            (buffer, mapped)
        }
    }

    /// With one specialisation constant of four bytes, given by name.
    unsafe fn pipeline(
        &self,
        kernel: &Kernel,
        constant: (&str, u32),
    ) -> (vk::Pipeline, vk::PipelineLayout, vk::DescriptorSetLayout) {
        let (entry, stage) = (kernel.spirv().unwrap(), vk::ShaderStageFlags::COMPUTE);
        let binding = |arg: &&Arg| {
            let binding =
                vk::DescriptorSetLayoutBinding::default().binding(arg.resource()?.binding()).stage_flags(stage);
            Some(binding.descriptor_type(descriptor_type(arg)).descriptor_count(arg.resource()?.count()?))
        };
        let bindings: Vec<_> = kernel.args().iter().filter_map(binding).collect();
        let pushed = kernel.args().iter().find(|arg| arg.kind() == ArgKind::Value).unwrap();
        let ranges = [vk::PushConstantRange::default().stage_flags(stage).size(pushed.size().unwrap() as u32)];
        let id = entry.specialization_constants().iter().find(|known| known.name() == constant.0).unwrap().id();
        let (map, data) =
            ([vk::SpecializationMapEntry { constant_id: id, offset: 0, size: 4 }], constant.1.to_ne_bytes());
        let (specialization, name) =
            (vk::SpecializationInfo::default().map_entries(&map).data(&data), CString::new(kernel.name()).unwrap());
        unsafe {
            let sets = [self
                .device
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)
                .unwrap()];
            let layout = self
                .device
                .create_pipeline_layout(
                    &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges),
                    None,
                )
                .unwrap();
            let module = self
                .device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(entry.words()), None)
                .unwrap();
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(module)
                .name(&name)
                .specialization_info(&specialization);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            (
                self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0],
                layout,
                sets[0],
            )
        }
    }

    /// A descriptor set with these buffers, given by the names of the kernel's resources.
    unsafe fn bind(
        &self,
        kernel: &Kernel,
        layout: vk::DescriptorSetLayout,
        buffers: &[(&str, vk::Buffer)],
    ) -> vk::DescriptorSet {
        let resources = kernel.args().iter().filter(|arg| arg.resource().is_some());
        let sizes: Vec<_> = resources
            .clone()
            .map(|arg| vk::DescriptorPoolSize { ty: descriptor_type(arg), descriptor_count: 1 })
            .collect();
        unsafe {
            let pool = self
                .device
                .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)
                .unwrap();
            let set = self
                .device
                .allocate_descriptor_sets(
                    &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&[layout]),
                )
                .unwrap()[0];
            for arg in resources {
                let buffer = buffers.iter().find(|(name, _)| *name == arg.name()).unwrap().1;
                let info = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
                let write =
                    vk::WriteDescriptorSet::default().dst_set(set).dst_binding(arg.resource().unwrap().binding());
                self.device
                    .update_descriptor_sets(&[write.descriptor_type(descriptor_type(arg)).buffer_info(&info)], &[]);
            }
            set
        }
    }

    unsafe fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) {
        unsafe {
            let pool = self.device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None).unwrap();
            let commands = self
                .device
                .allocate_command_buffers(
                    &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
                )
                .unwrap();
            self.device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default()).unwrap();
            record(commands[0]);
            self.device.end_command_buffer(commands[0]).unwrap();
            let submission = vk::SubmitInfo::default().command_buffers(&commands);
            self.device.queue_submit(self.device.get_device_queue(0, 0), &[submission], vk::Fence::null()).unwrap();
            self.device.device_wait_idle().unwrap();
        }
    }
}

fn descriptor_type(arg: &Arg) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(arg.resource().unwrap().descriptor() as i32)
}

#[test]
#[ignore = "needs Vulkan on the CPU (lavapipe)"]
fn the_polynomial_shader_agrees_with_rust() {
    let x: Vec<_> = (0..100).map(|i| i as f32 / 4.0).collect();
    let polynomial = Polynomial::new([1.0, -2.0, 0.5, 0.25].map(PaddedFloat::new));
    let settings = Settings::new(99, [2.0, 10.0].into());
    let found = unsafe {
        let library = ash::Entry::load().unwrap();
        let instance = library.create_instance(&vk::InstanceCreateInfo::default(), None).unwrap();
        let is_cpu = |device: &vk::PhysicalDevice| {
            instance.get_physical_device_properties(*device).device_type == vk::PhysicalDeviceType::CPU
        };
        let physical = instance.enumerate_physical_devices().unwrap().into_iter().find(is_cpu).unwrap();
        let memory = instance.get_physical_device_memory_properties(physical);
        let memory_type = memory
            .memory_types
            .iter()
            .position(|ty| ty.property_flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT))
            .unwrap() as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let gpu = Gpu {
            device: instance
                .create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)
                .unwrap(),
            memory_type,
        };

        let (pipeline, layout, set_layout) = gpu.pipeline(&MAIN, ("DEGREE", 3));
        let (output, mapped) = gpu.buffer(bytes(&[0f32; 100]));
        let set = gpu.bind(
            &MAIN,
            set_layout,
            &[("x", gpu.buffer(bytes(&x)).0), ("y", output), ("polynomial", gpu.buffer(bytes(&[polynomial])).0)],
        );
        gpu.submit(|commands| {
            gpu.device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            gpu.device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &[set], &[]);
            gpu.device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::COMPUTE, 0, bytes(&[settings]));
            gpu.device.cmd_dispatch(commands, settings.count.div_ceil(MAIN.work_group_size().unwrap()[0]), 1, 1);
        });
        let found = mapped.cast::<[f32; 100]>().read();
        gpu.device.destroy_device(None);
        instance.destroy_instance(None);
        found
    };
    let expected = x[..99].iter().map(|x| 10.0 + 2.0 * (1.0 - 2.0 * x + 0.5 * x * x + 0.25 * x * x * x));
    assert_eq!(found.to_vec(), expected.chain([0.0]).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs glslang"]
fn the_binary_is_that_of_its_source() {
    let (folder, scratch) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../kernels/blas"), tempfile::tempdir().unwrap());
    let fresh = scratch.path().join("fresh.spv");
    assert!(
        Command::new("glslangValidator")
            .arg("-V")
            .arg(format!("{folder}/polynomial.comp"))
            .arg("-o")
            .arg(&fresh)
            .status()
            .unwrap()
            .success()
    );
    // The header has the compiler's version.
    assert_eq!(std::fs::read(fresh).unwrap()[20..], bytes(MAIN.module().spirv().unwrap())[20..]);
}
