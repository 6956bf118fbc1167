//! Each OpenCL kernel, launched through its generated launcher.

#![allow(unsafe_code)]

mod device;
mod render;

use kernel_registry::opencl::opencl3::device::Device;
use kernel_registry::opencl::opencl3::memory::{CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, Sampler};
use kernel_registry::opencl::opencl3::platform::Platform;
use kernel_registry::opencl::{Local, Program};

use self::device::Gpu;
use crate::kernels::{blas, image, particles, reduction};
use crate::{Result, check};

const N: usize = 1000;

pub fn run_all(device: Device, traces_rays: bool) -> Result {
    println!("OpenCL on {} ({}):", device.name()?, Platform::new(device.platform()?).name()?);
    let gpu = Gpu::new(&device)?;
    saxpy(&gpu)?;
    scale_f32(&gpu)?;
    if device.extensions()?.contains("cl_khr_fp64") {
        scale_f64(&gpu)?;
    }
    if device.image_support()? {
        blur(&gpu)?;
    }
    sum(&gpu)?;
    advance(&gpu)?;
    if traces_rays { render::run(&gpu) } else { Ok(()) }
}

fn ramp() -> Vec<f32> {
    (0..N).map(|i| i as f32 / 8.0).collect()
}

fn saxpy(gpu: &Gpu) -> Result {
    use blas::saxpy::{MODULE, Saxpy, SaxpyArgs};
    let mut saxpy = Saxpy::new(&Program::build(&gpu.context, &MODULE)?)?;
    let (x, mut y) = (gpu.upload(&ramp())?, gpu.upload(&[1.0; N])?);
    // SAFETY: both buffers have N elements.
    unsafe { saxpy.launch(&gpu.queue, N, SaxpyArgs { n: N as u32, a: 2.0, x: &x, y: &mut y }) }?;
    check("saxpy", &gpu.download(&y)?, &ramp().iter().map(|x| 2.0 * x + 1.0).collect::<Vec<_>>())
}

fn scale_f32(gpu: &Gpu) -> Result {
    use blas::scale::f32::{MODULE, Scale, ScaleArgs};
    let mut scale = Scale::new(&Program::build(&gpu.context, &MODULE)?)?;
    let mut x = gpu.upload(&ramp())?;
    // SAFETY: the buffer has N elements.
    unsafe { scale.launch(&gpu.queue, N, ScaleArgs { n: N as u32, factor: 0.5, x: &mut x }) }?;
    check("scale [f32]", &gpu.download(&x)?, &ramp().iter().map(|x| 0.5 * x).collect::<Vec<_>>())
}

/// The values are beyond the range of a float until they are scaled.
fn scale_f64(gpu: &Gpu) -> Result {
    use blas::scale::f64::{MODULE, Scale, ScaleArgs};
    let mut scale = Scale::new(&Program::build(&gpu.context, &MODULE)?)?;
    let mut x = gpu.upload(&ramp().iter().map(|&x| f64::from(x) * 1e100).collect::<Vec<_>>())?;
    // SAFETY: the buffer has N elements.
    unsafe { scale.launch(&gpu.queue, N, ScaleArgs { n: N as u32, factor: 1e-100, x: &mut x }) }?;
    check("scale [f64]", &gpu.download(&x)?.iter().map(|&x| x as f32).collect::<Vec<_>>(), &ramp())
}

fn blur(gpu: &Gpu) -> Result {
    use image::blur::{BoxBlur, BoxBlurArgs, MODULE};
    const SIDE: usize = 16;
    let mut blur = BoxBlur::new(&Program::build(&gpu.context, &MODULE)?)?;
    let pixels: Vec<_> =
        (0..SIDE * SIDE).map(|i| [(i * 7 % 13) as f32, (i % 2) as f32, (i / SIDE) as f32, 1.0]).collect();
    let source = gpu.upload_image(SIDE, &pixels)?;
    let mut target = gpu.upload_image(SIDE, &pixels)?;
    let edge = Sampler::create(&gpu.context, 0, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST)?;
    // SAFETY: both images are 2D and as large as the range, and the sampler clamps.
    unsafe {
        blur.launch(
            &gpu.queue,
            [SIDE, SIDE],
            BoxBlurArgs { source: &source, target: &mut target, edge: &edge, radius: 1 },
        )
    }?;

    let around = |at: usize| [at.saturating_sub(1), at, (at + 1).min(SIDE - 1)];
    let mean = |i: usize, channel: usize| {
        let square = around(i / SIDE).into_iter().flat_map(|y| around(i % SIDE).map(|x| pixels[y * SIDE + x][channel]));
        square.sum::<f32>() / 9.0
    };
    let expected: Vec<_> = (0..pixels.len() * 4).map(|at| mean(at / 4, at % 4)).collect();
    check("box_blur", gpu.download_image(SIDE, &target)?.as_flattened(), &expected)
}

fn sum(gpu: &Gpu) -> Result {
    use reduction::sum::{MODULE, PartialSums, PartialSumsArgs, constants};
    const GROUP: usize = constants::GROUP_SIZE as usize;
    let mut partial_sums = PartialSums::new(&Program::build(&gpu.context, &MODULE)?)?;
    let (input, mut sums) = (gpu.upload(&ramp())?, gpu.upload(&[0.0; N.div_ceil(GROUP)])?);
    let args = PartialSumsArgs { n: N as u32, input: &input, scratch: Local::new(GROUP), sums: &mut sums };
    // SAFETY: the input has N elements, and there is a sum for each group. The group's size is the kernel's own.
    unsafe { partial_sums.launch(&gpu.queue, N.next_multiple_of(GROUP), args) }?;
    check(
        "partial_sums",
        &gpu.download(&sums)?,
        &ramp().chunks(GROUP).map(|group| group.iter().sum()).collect::<Vec<_>>(),
    )
}

fn advance(gpu: &Gpu) -> Result {
    use particles::motion::types::{Float3, Particle};
    use particles::motion::{Advance, AdvanceArgs, MODULE};
    let mut advance = Advance::new(&Program::build(&gpu.context, &MODULE)?)?;
    let at_rest = |x: f32| Particle { position: Float3::new(x, 0.0, 1.0), mass: 1.0 + x, ..Particle::default() };
    let mut particles = gpu.upload(&ramp().into_iter().map(at_rest).collect::<Vec<_>>())?;
    let mut energies = gpu.upload(&[0.0; N])?;
    let args = AdvanceArgs {
        n: N as u32,
        dt: 0.5,
        force: [0.0, -8.0, 0.0].into(),
        particles: &mut particles,
        energies: &mut energies,
    };
    // SAFETY: both buffers have N elements.
    unsafe { advance.launch(&gpu.queue, N, args) }?;

    let state =
        |(particle, energy): (Particle, f32)| [particle.position.x, particle.position.y, particle.velocity.y, energy];
    let found: Vec<_> = gpu.download(&particles)?.into_iter().zip(gpu.download(&energies)?).flat_map(state).collect();
    let expected: Vec<_> =
        ramp().into_iter().flat_map(|x| [x, -2.0 / (1.0 + x), -4.0 / (1.0 + x), 8.0 / (1.0 + x)]).collect();
    check("advance", &found, &expected)
}
