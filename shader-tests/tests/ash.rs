//! The launchers on `ash`.

// Each range fits its buffers, and all is on one device and waited for.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use kernel_registry::ash::ash::vk;
use kernel_registry::ash::{ErrorKind, Kernels, OneOf};
use shader_tests::ash::Gpu;
use shader_tests::on_ash::saxpy::{self, SaxpyArgs};
use shader_tests::on_ash::{REGISTRY, blocks, images, kinds, shift};

#[test]
fn saxpy_takes_two_lines() {
    let gpu = Gpu::open();
    let (x, mut y) = (gpu.upload(&[1.0; 100]), gpu.upload(&[0.5; 100]));
    let kernels = saxpy::Kernels::new(&gpu.context).unwrap();
    gpu.submit(|commands| unsafe { kernels.launch(commands, 100, SaxpyArgs { a: 2.0, x: &x, y: &mut y }) }).unwrap();
    assert_eq!(gpu.read(&y), [2.5; 100]);
}

#[test]
fn a_message_of_the_layers_fails_a_test() {
    if std::env::var_os("LEAK").is_some() {
        let gpu = Gpu::open();
        return std::mem::forget(saxpy::Kernels::new(&gpu.context));
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.arg("a_message_of_the_layers").env("LEAK", "").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(!output.status.success() && said.contains("has not been destroyed"), "{said}");
}

#[test]
fn many_launches_before_one_submit_each_keep_their_buffers_and_uniforms() {
    use blocks::types::{Extra, LineSettings};
    let gpu = Gpu::open();
    let (kernels, singles) = (Kernels::new(&gpu.context, &REGISTRY).unwrap(), gpu.upload(&[1f32, 2.0]));
    let mut all = Vec::from_iter((0..40).map(|_| gpu.upload(&[0.0; 2])));
    for round in [0.0, 1000.0] {
        gpu.submit(|commands| {
            for (index, sums) in all.iter_mut().enumerate() {
                let (line_settings, extra) = (LineSettings::new(index as f32, [0.0, 1.0].into()), Extra::new(round));
                let args = blocks::BlocksArgs { singles: &singles, unused: &singles, line_settings, extra, sums };
                unsafe { kernels.launch(commands, 2, args) }.unwrap();
            }
        });
        for (index, sums) in all.iter().enumerate() {
            assert_eq!(gpu.read(sums), [round + index as f32, round + 2.0 * index as f32]);
        }
        unsafe { kernels.reset() };
    }
}

#[test]
fn a_binding_takes_the_type_of_any_of_its_blocks_and_constants_have_defaults() {
    use blocks::types::{LineSettings, Vec2};
    let gpu = Gpu::open();
    let run = |constants, singles: &dyn OneOf<_>| {
        let (kernels, unused, mut sums) =
            (blocks::Kernels::with(&gpu.context, constants).unwrap(), gpu.upload(&[0.0]), gpu.upload(&[0.0; 3]));
        let line_settings = LineSettings { slope: 10.0, ..Default::default() };
        let args =
            blocks::BlocksArgs { singles, unused: &unused, line_settings, extra: Default::default(), sums: &mut sums };
        gpu.submit(|commands| unsafe { kernels.launch(commands, 1, args) }).unwrap();
        gpu.read(&sums)
    };
    assert_eq!(run(blocks::Constants::default(), &gpu.upload(&[1f32, 2.0])), [9.0, 19.0, 0.0]);
    let constants = blocks::Constants { local_size_x: 3, WIDE: true, BIAS: 5 };
    assert_eq!(run(constants, &gpu.upload(&[Vec2::from([1.0, 2.0]); 3])), [35.0; 3]);
    let names = Vec::from_iter(blocks::MAIN.args().iter().map(|arg| arg.name()));
    assert_eq!(names, ["Wide", "Single", "Unused", "LineSettings", "extra", "Sums"]);
}

#[test]
fn constants_of_every_type_have_their_defaults() {
    let kinds::Constants { tiny, r#type, lowest, highest, small, endless, self_ } = Default::default();
    assert_eq!((tiny, r#type, lowest, highest), (i8::MIN, u16::MAX, i64::MIN, u64::MAX));
    assert_eq!((small.0, endless, self_), (0x3e00, f32::NEG_INFINITY, -1e300));
}

#[test]
fn the_builder_adapts_blocks_whose_names_the_launcher_does_not_have() {
    let gpu = Gpu::open();
    let (mut pairs, table) = (gpu.upload(&[[0u32; 2]; 2]), gpu.upload(&[0]));
    _ = kinds::KindsArgs { words: &mut pairs, table: &table };
}

#[test]
fn a_barrier_orders_two_launches() {
    let gpu = Gpu::open();
    let kernels = Kernels::new(&gpu.context, &REGISTRY).unwrap();
    let (of_floats, of_integers) =
        (kernels.get::<shift::Shift<f32>>().unwrap(), kernels.get::<shift::Shift<i32>>().unwrap());
    let (mut x, mut y, mut integers) = (gpu.upload(&[1.0]), gpu.upload(&[0.0]), gpu.upload(&[4]));
    gpu.submit(|commands| unsafe {
        of_integers.launch(commands, 1, shift::ShiftArgs { by: -7, data: &mut integers }).unwrap();
        of_floats.launch(commands, 1, shift::ShiftArgs { by: 0.5, data: &mut x }).unwrap();
        gpu.context.barrier(commands);
        kernels.launch(commands, 1, SaxpyArgs { a: 2.0, x: &x, y: &mut y }).unwrap();
    });
    assert_eq!((gpu.read(&y), gpu.read(&integers)), (vec![3.0], vec![-3]));
}

#[test]
fn what_is_beyond_the_device_is_refused_by_name() {
    let gpu = Gpu::open();
    let (kernels, x, mut y) =
        (saxpy::Kernels::new(&gpu.context).unwrap(), gpu.upload(&[0.0; 8]), gpu.upload(&[0.0; 8]));
    let mut refusal = |range: usize, x| {
        gpu.submit(|commands| unsafe { kernels.launch(commands, range, SaxpyArgs { a: 1.0, x: &x, y: &mut y }) })
            .unwrap_err()
    };
    let error = refusal(1, x.slice(1..));
    assert_eq!((error.kind(), error.arg().unwrap().name()), (ErrorKind::Argument, "x"), "{error}");
    let error = refusal(1 << 30, x);
    assert!(error.to_string().contains("16777216 work-groups along x"), "{error}");
    let constants = blocks::Constants { local_size_x: 1 << 20, ..Default::default() };
    let error = blocks::Kernels::with(&gpu.context, constants).unwrap().main().unwrap_err();
    assert!(error.to_string().contains("`max_compute_work_group_size[0]` of 1048576"), "{error}");
}

#[test]
fn images_samplers_and_texel_buffers_are_arguments() {
    let gpu = Gpu::open();
    let (kernels, device, out) = (images::Kernels::new(&gpu.context).unwrap(), &gpu.device, gpu.upload(&[0f32]));
    let (format, image_layout, usage) =
        (vk::Format::R32_SFLOAT, vk::ImageLayout::GENERAL, vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED);
    let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).usage(usage);
    let info = info.extent(vk::Extent3D { width: 4, height: 1, depth: 1 }).mip_levels(1).array_layers(1);
    let whole =
        vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
    unsafe {
        let image = device.create_image(&info.samples(vk::SampleCountFlags::TYPE_1), None).unwrap();
        let memory = gpu.allocate(device.get_image_memory_requirements(image));
        device.bind_image_memory(image, memory, 0).unwrap();
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(format);
        let image_view = device.create_image_view(&info.subresource_range(whole), None).unwrap();
        let info = vk::BufferViewCreateInfo::default().buffer(out.as_raw()).format(format).range(vk::WHOLE_SIZE);
        let (texels, nearest) = (
            device.create_buffer_view(&info, None).unwrap(),
            device.create_sampler(&Default::default(), None).unwrap(),
        );
        gpu.submit(|commands| {
            let change =
                vk::ImageMemoryBarrier::default().image(image).subresource_range(whole).new_layout(image_layout);
            let change = change.dst_access_mask(vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE);
            let stage = vk::PipelineStageFlags::COMPUTE_SHADER;
            device.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &[], &[], &[change]);
            let canvas = vk::DescriptorImageInfo { image_view, image_layout, ..Default::default() };
            kernels.launch(commands, 1, images::ImagesArgs { canvas, picture: canvas, nearest, texels }).unwrap();
        });
        device.destroy_sampler(nearest, None);
        device.destroy_buffer_view(texels, None);
        device.destroy_image_view(image_view, None);
        device.destroy_image(image, None);
        device.free_memory(memory, None);
    }
    assert_eq!(gpu.read(&out), [7.0]);
}
