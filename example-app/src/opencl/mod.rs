//! Each OpenCL kernel, run by its contract.

mod render;

use kernel_registry::opencl::opencl3::command_queue::CommandQueue;
use kernel_registry::opencl::opencl3::context::Context;
use kernel_registry::opencl::opencl3::device::Device;
use kernel_registry::opencl::opencl3::memory::{self, Image, Sampler};
use kernel_registry::opencl::opencl3::platform::Platform;
use kernel_registry::opencl::opencl3::types::cl_image_format;
use kernel_registry::opencl::{Buffer, BufferExt, ImageExt, Local};

use crate::kernels::{blas, image, particles, reduction};
use crate::{Result, check};

const N: usize = 1000;

pub fn run_all(context: &Context, queue: &CommandQueue, traces_rays: bool) -> Result {
    let device = Device::new(queue.device()?);
    println!("OpenCL on {} ({}):", device.name()?, Platform::new(device.platform()?).name()?);
    saxpy(context, queue)?;
    scale_f32(context, queue)?;
    if device.extensions()?.contains("cl_khr_fp64") {
        scale_f64(context, queue)?;
    }
    if device.image_support()? {
        blur(context, queue)?;
    }
    sum(context, queue)?;
    advance(context, queue)?;
    if traces_rays { render::run(context, queue) } else { Ok(()) }
}

fn ramp() -> Vec<f32> {
    (0..N).map(|i| i as f32 / 8.0).collect()
}

fn saxpy(context: &Context, queue: &CommandQueue) -> Result {
    use blas::saxpy::{Kernels, SaxpyArgs};
    let (x, mut y) = (Buffer::from_slice(context, &ramp())?, Buffer::from_slice(context, &[1.0; N])?);
    Kernels::new(context)?.run(queue, SaxpyArgs { n: N as u32, a: 2.0, x: &x, y: &mut y })?;
    check("saxpy", &y.read(queue)?, &ramp().iter().map(|x| 2.0 * x + 1.0).collect::<Vec<_>>())
}

fn scale_f32(context: &Context, queue: &CommandQueue) -> Result {
    use blas::scale::f32::{Kernels, ScaleArgs};
    let mut x = Buffer::from_slice(context, &ramp())?;
    Kernels::new(context)?.run(queue, ScaleArgs { n: N as u32, factor: 0.5, x: &mut x })?;
    check("scale [f32]", &x.read(queue)?, &ramp().iter().map(|x| 0.5 * x).collect::<Vec<_>>())
}

/// The values are beyond the range of a float until they are scaled.
fn scale_f64(context: &Context, queue: &CommandQueue) -> Result {
    use blas::scale::f64::{Kernels, ScaleArgs};
    let mut x = Buffer::from_slice(context, &ramp().iter().map(|&x| f64::from(x) * 1e100).collect::<Vec<_>>())?;
    Kernels::new(context)?.run(queue, ScaleArgs { n: N as u32, factor: 1e-100, x: &mut x })?;
    check("scale [f64]", &x.read(queue)?.iter().map(|&x| x as f32).collect::<Vec<_>>(), &ramp())
}

fn blur(context: &Context, queue: &CommandQueue) -> Result {
    use image::blur::{BoxBlurArgs, Kernels};
    const SIDE: usize = 16;
    let format = cl_image_format { image_channel_order: memory::CL_RGBA, image_channel_data_type: memory::CL_FLOAT };
    let pixels: Vec<_> =
        (0..SIDE * SIDE).map(|i| [(i * 7 % 13) as f32, (i % 2) as f32, (i / SIDE) as f32, 1.0]).collect();
    let source = Image::from_slice(context, format, [SIDE; 2], &pixels)?;
    let mut target = Image::from_slice(context, format, [SIDE; 2], &pixels)?;
    let edge = Sampler::create(context, 0, memory::CL_ADDRESS_CLAMP_TO_EDGE, memory::CL_FILTER_NEAREST)?;
    Kernels::new(context)?.run(queue, BoxBlurArgs { source: &source, target: &mut target, edge: &edge, radius: 1 })?;

    let around = |at: usize| [at.saturating_sub(1), at, (at + 1).min(SIDE - 1)];
    let mean = |i: usize, channel: usize| {
        let square = around(i / SIDE).into_iter().flat_map(|y| around(i % SIDE).map(|x| pixels[y * SIDE + x][channel]));
        square.sum::<f32>() / 9.0
    };
    let expected: Vec<_> = (0..pixels.len() * 4).map(|at| mean(at / 4, at % 4)).collect();
    let found: Vec<[f32; 4]> = target.read(queue)?;
    check("box_blur", found.as_flattened(), &expected)
}

fn sum(context: &Context, queue: &CommandQueue) -> Result {
    use reduction::sum::{Kernels, PartialSumsArgs, constants};
    const GROUP: usize = constants::GROUP_SIZE as usize;
    let (input, mut sums) = (Buffer::from_slice(context, &ramp())?, Buffer::zeros(context, N.div_ceil(GROUP))?);
    let args = PartialSumsArgs { n: N as u32, input: &input, scratch: Local::new(GROUP), sums: &mut sums };
    Kernels::new(context)?.run(queue, args)?;
    check("partial_sums", &sums.read(queue)?, &ramp().chunks(GROUP).map(|group| group.iter().sum()).collect::<Vec<_>>())
}

fn advance(context: &Context, queue: &CommandQueue) -> Result {
    use particles::motion::types::{Float3, Particle};
    use particles::motion::{AdvanceArgs, Kernels};
    let at_rest = |x: f32| Particle { position: Float3::new(x, 0.0, 1.0), mass: 1.0 + x, ..Particle::default() };
    let mut particles = Buffer::from_slice(context, &ramp().into_iter().map(at_rest).collect::<Vec<_>>())?;
    let mut energies = Buffer::zeros(context, N)?;
    let args = AdvanceArgs {
        n: N as u32,
        dt: 0.5,
        force: [0.0, -8.0, 0.0].into(),
        particles: &mut particles,
        energies: &mut energies,
    };
    Kernels::new(context)?.run(queue, args)?;

    let state =
        |(particle, energy): (Particle, f32)| [particle.position.x, particle.position.y, particle.velocity.y, energy];
    let found: Vec<_> = particles.read(queue)?.into_iter().zip(energies.read(queue)?).flat_map(state).collect();
    let expected: Vec<_> =
        ramp().into_iter().flat_map(|x| [x, -2.0 / (1.0 + x), -4.0 / (1.0 + x), 8.0 / (1.0 + x)]).collect();
    check("advance", &found, &expected)
}
