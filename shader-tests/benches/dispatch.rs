//! A typed dispatch of saxpy against the same calls by hand. It is timed without layers: recording alone, and
//! from the first call until the device is done.

// Each range fits its buffers, and all is on one device and waited for.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::time::Instant;

use kernel_registry::ash::ash::vk;
use kernel_registry::wgpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use kernel_registry::wgpu::{Needs, wgpu};
use shader_tests::{on_ash, on_wgpu};

const ROUNDS: usize = 501;
const LAUNCHES: usize = 100;

/// Nanoseconds for each launch.
fn time(launch: impl FnMut(usize)) -> f64 {
    let start = Instant::now();
    (0..LAUNCHES).for_each(launch);
    start.elapsed().as_nanos() as f64 / LAUNCHES as f64
}

/// The rounds of the two take turns, and each has its median.
/// A round gives the time of its recording.
fn compare(name: &str, mut round: impl FnMut(bool) -> f64) {
    let mut timed = |is_typed| {
        let start = Instant::now();
        [round(is_typed), start.elapsed().as_nanos() as f64 / LAUNCHES as f64]
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| [timed(true), timed(false)]));
    for (part, what) in ["recorded", "recorded and run"].into_iter().enumerate() {
        let [typed, by_hand] = [0, 1].map(|side| {
            *Vec::from_iter(rounds.iter().map(|it| it[side][part])).select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
        });
        println!(
            "{name}, {what}: typed {typed:.0} ns, by hand {by_hand:.0} ns for each dispatch: {:.3} times",
            typed / by_hand
        );
    }
}

fn with_wgpu() {
    use on_wgpu::saxpy::{Kernels, MODULE, SaxpyArgs};
    let gpu = shader_tests::wgpu::Gpu::with(wgpu::InstanceFlags::empty(), &Needs::of([]));
    let (device, x, mut y) = (&gpu.device, gpu.upload(&[1.0]), gpu.upload(&[0.0]));
    let launcher = Kernels::new(device).unwrap().main().unwrap();
    let source = wgpu::ShaderSource::Wgsl(MODULE.program().into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let layout = &pipeline.get_bind_group_layout(0);
    compare("wgpu", |is_typed| {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let time = time(|_| {
            if is_typed {
                return launcher.launch(&mut pass, 1, SaxpyArgs { a: 2.0, x: &x, y: &mut y }).unwrap();
            }
            let (contents, usage) = (&2f32.to_ne_bytes(), wgpu::BufferUsages::UNIFORM);
            let a = device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
            let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
            let entries =
                &[(0, &a), (1, x.as_raw()), (2, y.as_raw())].map(|(at, it)| entry(at, it.as_entire_binding()));
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(
                0,
                &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
                &[],
            );
            pass.dispatch_workgroups(1, 1, 1);
        });
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        time
    });
}

unsafe fn with_ash() -> Result<(), vk::Result> {
    use on_ash::saxpy::{Kernels, MODULE, SaxpyArgs};
    let gpu = shader_tests::ash::Gpu::with_layers(false);
    let (device, x, mut y) = (&gpu.device, gpu.upload(&[1.0]), gpu.upload(&[0.0]));
    let launcher = Kernels::new(&gpu.context).unwrap().main().unwrap();
    let (stage, ty, point) =
        (vk::ShaderStageFlags::COMPUTE, vk::DescriptorType::STORAGE_BUFFER, vk::PipelineBindPoint::COMPUTE);
    let binding = vk::DescriptorSetLayoutBinding::default().stage_flags(stage).descriptor_type(ty).descriptor_count(1);
    let (bindings, ranges) =
        ([0, 1].map(|at| binding.binding(at)), [vk::PushConstantRange { stage_flags: stage, offset: 0, size: 4 }]);
    let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 2 * LAUNCHES as u32 }];
    unsafe {
        let layouts = [device
            .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)?;
            LAUNCHES];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts[..1]).push_constant_ranges(&ranges);
        let layout = device.create_pipeline_layout(&info, None)?;
        let module =
            device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(MODULE.spirv().unwrap()), None)?;
        let shader = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
        let pipeline = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).map_err(|it| it.1)?[0];
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default().max_sets(LAUNCHES as u32).pool_sizes(&sizes),
            None,
        )?;
        let sets = device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
        )?;
        compare("ash", |is_typed| {
            launcher.reset();
            gpu.submit(|commands| {
                time(|index| {
                    if is_typed {
                        return launcher.launch(commands, 1, SaxpyArgs { a: 2.0, x: &x, y: &mut y }).unwrap();
                    }
                    let infos =
                        [&x, &y].map(|it| [vk::DescriptorBufferInfo { buffer: it.as_raw(), offset: 0, range: 4 }]);
                    let write = vk::WriteDescriptorSet::default().dst_set(sets[index]).descriptor_type(ty);
                    device.update_descriptor_sets(
                        &[0, 1].map(|at| write.dst_binding(at).buffer_info(&infos[at as usize])),
                        &[],
                    );
                    device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[sets[index]], &[]);
                    device.cmd_bind_pipeline(commands, point, pipeline);
                    device.cmd_push_constants(commands, layout, stage, 0, &2f32.to_ne_bytes());
                    device.cmd_dispatch(commands, 1, 1, 1);
                })
            })
        });
    }
    Ok(())
}

fn main() {
    with_wgpu();
    unsafe { with_ash() }.unwrap();
}
