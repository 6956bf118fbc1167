//! The launchers on `wgpu`.

#![forbid(unsafe_code)]

use kernel_registry::data::Half;
use kernel_registry::wgpu::wgpu::{self, BufferUsages, Features, TextureUsages};
use kernel_registry::wgpu::{Buffer, Cast, Error, ErrorKind, Kernels, Needs, Range, Shared};
use shader_tests::on_wgpu::saxpy::{self, SaxpyArgs};
use shader_tests::on_wgpu::{REGISTRY, edges, greedy, images, mixed, names, shift};
use shader_tests::wgpu::Gpu;

fn open() -> (Gpu, Kernels) {
    let gpu = Gpu::open(REGISTRY.kernels());
    let kernels = Kernels::new(&gpu.device, &REGISTRY).unwrap();
    (gpu, kernels)
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(outcome: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}

#[test]
fn saxpy_takes_two_lines() {
    let gpu = Gpu::open([]);
    let (x, mut y) = (gpu.upload(&[1.0; 100]), gpu.upload(&[0.5; 100]));
    let kernels = saxpy::Kernels::new(&gpu.device).unwrap();
    kernels.launch(&gpu.queue, y.len(), SaxpyArgs { a: 2.0, x: &x, y: &mut y }).unwrap();
    assert_eq!(gpu.read(&y), [2.5; 100]);
}

#[test]
fn glsl_runs_too() {
    use shader_tests::glsl_on_wgpu::saxpy::{Kernels, MAIN, SaxpyArgs};
    let gpu = Gpu::open([&MAIN]);
    let (x, mut y) = (gpu.upload(&[1.0; 3]), gpu.upload(&[0.5; 3]));
    Kernels::new(&gpu.device).unwrap().launch(&gpu.queue, 3, SaxpyArgs { a: 2.0, x: &x, y: &mut y }).unwrap();
    assert_eq!(gpu.read(&y), [2.5; 3]);
}

#[test]
fn each_dispatch_in_an_encoder_or_a_pass_keeps_its_own_uniform() {
    let (gpu, kernels) = open();
    let (launcher, x, mut y) = (kernels.get::<saxpy::Saxpy>().unwrap(), gpu.upload(&[1.0]), gpu.upload(&[0.0]));
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    launcher.launch(&mut encoder, 1, SaxpyArgs { a: 1.0, x: &x, y: &mut y }).unwrap();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for a in [10.0, 100.0] {
        launcher.launch(&mut pass, 1, SaxpyArgs { a, x: &x, y: &mut y }).unwrap();
    }
    drop(pass);
    assert_eq!(gpu.read(&y), [0.0]);
    gpu.queue.submit([encoder.finish()]);
    assert_eq!(gpu.read(&y), [111.0]);
}

#[test]
fn immediates_are_a_value_and_elements_have_their_stride() {
    use mixed::types::{PaddedVec3, Step};
    let (gpu, kernels) = open();
    let mut points = gpu.upload(&[PaddedVec3::new([1.0, 2.0, 3.0].into()); 2]);
    let step = Step::new([1.0, 0.5, -1.0].into(), 2);
    kernels.launch(&gpu.queue, 2, mixed::AdvanceArgs { step, points: &mut points }).unwrap();
    assert_eq!(gpu.read(&points)[1].value, [3.0, 3.0, 1.0].into());
}

#[test]
fn overrides_have_defaults_and_the_range_follows_the_size_that_they_give() {
    let (gpu, _) = open();
    let run = |constants| {
        let (mut count, mut numbers) = (gpu.upload(&[0]), gpu.upload(&[9; 6]));
        let kernels = mixed::Kernels::with(&gpu.device, constants).unwrap();
        kernels.launch(&gpu.queue, 4, mixed::NumberArgs { count: &mut count, numbers: &mut numbers }).unwrap();
        (gpu.read(&count)[0], gpu.read(&numbers))
    };
    assert_eq!(run(mixed::Constants::default()), (4, vec![-2, -1, 0, 1, 9, 9]));
    assert_eq!(
        run(mixed::Constants { width: 3, offset: -5, doubles: true, scale: None }),
        (6, vec![-10, -8, -6, -4, -2, 0])
    );
}

#[test]
fn an_override_without_a_default_must_be_given_where_it_is_used() {
    let (gpu, kernels) = open();
    refusal(kernels.get::<mixed::Scaled>(), ErrorKind::Load, "scale");
    let kernels =
        mixed::Kernels::with(&gpu.device, mixed::Constants { scale: Some(3.0), ..Default::default() }).unwrap();
    let floats = gpu.upload(&[1f32, 2.0, 3.0, 4.0]);
    kernels.launch(&gpu.queue, 1, mixed::ScaledArgs { points: &mut Cast(&floats) }).unwrap();
    assert_eq!(gpu.read(&floats), [3.0, 6.0, 9.0, 4.0]);
}

#[test]
fn a_range_is_rounded_up_on_each_axis_and_checked_against_the_device() {
    let (gpu, kernels) = open();
    let threads = |range: Range| {
        let mut count = gpu.upload(&[0]);
        kernels.launch(&gpu.queue, range, mixed::ThreadsArgs { count: &mut count }).map(|()| gpu.read(&count)[0])
    };
    assert_eq!(threads((3, 3, 9).into()).unwrap(), 2 * 3 * 24);
    assert_eq!(threads(Range::groups([3, 2])).unwrap(), 6 * 24);
    assert_eq!(threads((u32::MAX, 0).into()).unwrap(), 0);
    refusal(
        threads((1, 3 * 65535 + 1).into()),
        ErrorKind::Launch,
        "65536 work-groups along y, and the device allows 65535",
    );
    refusal(threads((-1).into()), ErrorKind::Launch, "along x is -1");
}

#[test]
fn a_buffer_that_does_not_suit_is_refused_by_name() {
    let (gpu, kernels) = open();
    let (x, y) = (gpu.upload(&[1f32; 256]), gpu.upload(&[0f32; 256]));
    let launch = |x: &Buffer<f32>, y| kernels.launch(&gpu.queue, 1, SaxpyArgs { a: 1.0, x, y: &mut Shared(y) });
    refusal(
        launch(&x.slice(1..), &y),
        ErrorKind::Argument,
        "argument `x`: it begins at byte 4, and the device needs a multiple of 256",
    );
    refusal(launch(&x.slice(..0), &y), ErrorKind::Argument, "argument `x`: it has 0 bytes");
    refusal(launch(&y, &y), ErrorKind::Argument, "argument `y`: its buffer is also that of `x`");
    let descriptor =
        wgpu::BufferDescriptor { label: None, size: 4, usage: BufferUsages::COPY_DST, mapped_at_creation: false };
    let plain = Buffer::from_raw(&gpu.device, gpu.device.create_buffer(&descriptor));
    refusal(launch(&plain, &y), ErrorKind::Argument, "argument `x`: its buffer lacks the usage");
    refusal(plain.read(&gpu.queue), ErrorKind::Memory, "COPY_SRC");
    refusal(Buffer::<u64>::zeros(&gpu.device, usize::MAX), ErrorKind::Memory, "the device allows");
    let part = y.slice(64..65);
    launch(&x, &part).unwrap();
    assert_eq!(gpu.read(&y.slice(63..66)), [0.0, 1.0, 0.0]);
}

#[test]
fn what_the_device_lacks_is_named_and_needs_asks_for_it() {
    let plain = Gpu::open([]);
    refusal(mixed::Kernels::new(&plain.device), ErrorKind::Build, "IMMEDIATES");
    let launcher = greedy::Kernels::new(&plain.device).unwrap().main();
    refusal(launcher, ErrorKind::Load, "`max_compute_workgroup_storage_size` of 32000, and the device has 16384");
    assert_eq!(Needs::of([&mixed::ADVANCE]).features(), Features::IMMEDIATES);
    let (gpu, kernels) = open();
    let mut out = gpu.upload(&[0]);
    kernels.launch(&gpu.queue, 1, greedy::GreedyArgs { out: &mut out }).unwrap();
    assert_eq!(gpu.read(&out), [5]);
}

fn texture(gpu: &Gpu, format: wgpu::TextureFormat, usage: TextureUsages) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

#[test]
fn a_texture_that_does_not_suit_is_refused() {
    let (gpu, kernels) = open();
    let paint = |format, usage| {
        let canvas = &texture(&gpu, format, usage).create_view(&Default::default());
        kernels.launch(&gpu.queue, 1, images::PaintArgs { canvas })
    };
    let outcome = paint(wgpu::TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    refusal(outcome, ErrorKind::Argument, "argument `canvas`: its texture lacks the usage");
    refusal(paint(wgpu::TextureFormat::R32Float, TextureUsages::STORAGE_BINDING), ErrorKind::Argument, "R32Float");
}

#[test]
fn textures_and_samplers_are_arguments() {
    let (gpu, kernels) = open();
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
    let texture = texture(&gpu, wgpu::TextureFormat::Rgba8Unorm, usage);
    let (view, nearest) = (texture.create_view(&Default::default()), gpu.device.create_sampler(&Default::default()));
    let mut colour = Buffer::zeros(&gpu.device, 1).unwrap();
    kernels.launch(&gpu.queue, [2, 2], images::PaintArgs { canvas: &view }).unwrap();
    kernels.launch(&gpu.queue, 1, images::PickArgs { picture: &view, nearest: &nearest, colour: &mut colour }).unwrap();
    assert_eq!(gpu.read(&colour), [[1.0, 0.0, 0.0, 1.0].into()]);
}

#[test]
fn variants_are_a_family() {
    let (gpu, kernels) = open();
    let (mut floats, mut integers) = (gpu.upload(&[1.5]), gpu.upload(&[4]));
    let (of_floats, of_integers) =
        (kernels.get::<shift::Shift<f32>>().unwrap(), kernels.get::<shift::Shift<i32>>().unwrap());
    of_floats.launch(&gpu.queue, 1, shift::ShiftArgs { by: 0.25, data: &mut floats }).unwrap();
    of_integers.launch(&gpu.queue, 1, shift::ShiftArgs { by: -7, data: &mut integers }).unwrap();
    assert_eq!((gpu.read(&floats), gpu.read(&integers)), (vec![1.75], vec![-3]));
    refusal(shift::Shift::<u32>::find_kernel(), ErrorKind::Load, "no kernel for `u32`");
}

#[test]
fn a_launcher_refuses_the_program_of_another_module() {
    let (_gpu, kernels) = open();
    refusal(
        saxpy::Saxpy::new(kernels.program(&images::MODULE).unwrap()),
        ErrorKind::Load,
        "another module, images.wgsl",
    );
    refusal(
        images::Paint::for_kernel(kernels.program(&images::MODULE).unwrap(), &images::PICK),
        ErrorKind::Mismatch,
        "`paint`",
    );
}

#[test]
fn a_block_with_a_tail_needs_room_for_one_element() {
    let (gpu, kernels) = open();
    let launch = |floats: &Buffer<f32>| kernels.launch(&gpu.queue, 1, edges::TailArgs { list: &mut Cast(floats) });
    refusal(
        launch(&gpu.upload(&[0.5; 7])),
        ErrorKind::Argument,
        "argument `list`: it has 28 bytes, and the shader needs at least 32",
    );
    let floats = gpu.upload(&[0.5; 8]);
    launch(&floats).unwrap();
    assert_eq!(gpu.read(&floats)[4], 4.5);
}

#[test]
fn blocks_of_glsl_have_padding_at_their_end_and_push_constants_may_begin_late() {
    use shader_tests::glsl_on_wgpu::rounded::{Kernels, MAIN, RoundedArgs, types};
    let gpu = Gpu::open([&MAIN]);
    let kernels = Kernels::new(&gpu.device).unwrap();
    let (late, wide) = (types::Late::new(1.0), types::Wide::new(Default::default(), 2.0));
    let launch =
        |floats: &Buffer<f32>| kernels.launch(&gpu.queue, 1, RoundedArgs { late, wide, point: &mut Cast(floats) });
    refusal(launch(&gpu.upload(&[0.0; 3])), ErrorKind::Argument, "`point`: it has 12 bytes");
    let floats = gpu.upload(&[0.0; 4]);
    launch(&floats).unwrap();
    assert_eq!(gpu.read(&floats)[..3], [1.0, 2.0, -3.0]);
}

#[test]
fn overrides_of_each_type_keep_their_bits() {
    let (gpu, _) = open();
    let run = |constants| {
        let mut words = gpu.upload(&[0; 4]);
        let kernels = edges::Kernels::with(&gpu.device, constants).unwrap();
        kernels.launch(&gpu.queue, 1, edges::ConstantsArgs { words: &mut words }).unwrap();
        gpu.read(&words)
    };
    assert_eq!(run(Default::default()), [u32::MAX, 1 << 31, 3, 6]);
    assert_eq!(run(edges::Constants2 { large: 7, small: -1, half: Half(0x4000), r#box: 0.0 }), [7, u32::MAX, 4, 0]);
}

#[test]
fn a_kernel_needs_the_features_of_its_whole_module() {
    let gpu = Gpu::open([&mixed::THREADS]);
    mixed::Kernels::new(&gpu.device).unwrap().threads().unwrap();
}

#[test]
fn immediates_need_no_more_room_than_wgpu_gives_them() {
    assert_eq!(Needs::of([&shader_tests::glsl_on_wgpu::saxpy::MAIN]).limits().max_immediate_size, 4);
}

#[test]
fn a_kernel_may_only_name_its_resources_or_have_none() {
    let (gpu, kernels) = open();
    kernels.launch(&gpu.queue, 1, edges::PhonyArgs { idle: &gpu.upload(&[0]), r: Default::default() }).unwrap();
    kernels.launch(&gpu.queue, 1, edges::NothingArgs {}).unwrap();
}

#[test]
fn a_module_that_wgpu_cannot_translate_is_refused_with_the_reason() {
    let gpu = Gpu::open([]);
    refusal(shader_tests::glsl_on_wgpu::sized::Kernels::new(&gpu.device), ErrorKind::Build, "Constant [");
}

#[test]
fn a_family_leaves_the_constants_their_name() {
    let (gpu, _) = open();
    names::ConstantsFamily::<u32>::new(&names::Kernels::with(&gpu.device, names::Constants::default()).unwrap())
        .unwrap();
}

#[test]
fn a_block_with_a_tail_needs_room_for_its_alignment() {
    let (gpu, kernels) = open();
    let launch = |length| {
        let floats = gpu.upload(&vec![0f32; length]);
        kernels.launch(&gpu.queue, 1, edges::AlignedTailArgs { aligned: &mut Cast(&floats) })
    };
    refusal(launch(15), ErrorKind::Argument, "64");
    launch(16).unwrap();
}

#[test]
fn one_texture_cannot_be_read_and_written() {
    let (gpu, kernels) = open();
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
    let texture = texture(&gpu, wgpu::TextureFormat::Rgba8Unorm, usage);
    let [one, other] = [(); 2].map(|()| texture.create_view(&Default::default()));
    let copy = |picture| kernels.launch(&gpu.queue, 1, images::CopyArgs { canvas: &one, picture });
    refusal(copy(&one), ErrorKind::Argument, "argument `canvas`: its view is also that of `picture`");
    refusal(copy(&other), ErrorKind::Argument, "conflicting usages");
}

#[test]
fn spirv_may_point_at_resources_that_it_never_reaches() {
    use shader_tests::glsl_on_wgpu::idle::{IdleArgs, Kernels, MAIN, types};
    let gpu = Gpu::open([&MAIN]);
    let [mut result, mut near, mut far] = [(); 3].map(|()| gpu.upload(&[types::Cell::new(0)]));
    let args = IdleArgs { result: &mut result, near: &mut near, far: &mut far, settings: Default::default() };
    Kernels::new(&gpu.device).unwrap().launch(&gpu.queue, 1, args).unwrap();
    assert_eq!(gpu.read(&result)[0].value, 7);
}
