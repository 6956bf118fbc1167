//! Each CUDA kernel, compiled by NVRTC and run by its contract.

use std::sync::Arc;

use kernel_registry::cuda::cudarc::driver::CudaStream;
use kernel_registry::cuda::open_default_device;

use crate::kernels::{blas, image, particles, reduction};
use crate::{Result, check};

const N: u32 = 1000;

pub fn run_all() -> Result {
    let (context, stream) = match open_default_device() {
        Ok(opened) => opened,
        Err(error) => {
            println!("The CUDA kernels were not run: {error}");
            return Ok(());
        }
    };
    println!("CUDA on {}:", context.name()?);
    // One wrong result does not keep the other kernels from running.
    [gemv(&stream), grayscale(&stream), maximum(&stream), energy(&stream)].into_iter().collect()
}

fn gemv(stream: &Arc<CudaStream>) -> Result {
    use blas::gemv::{GemvArgs, Kernels};
    let rows: Vec<_> = (0..N).map(|row| [row as f32, 1.0, -2.0]).collect();
    let matrix = stream.clone_htod(rows.as_flattened())?;
    let x = stream.clone_htod(&[0.5, 3.0, 1.0])?;
    let mut y = stream.alloc_zeros(rows.len())?;
    Kernels::new(stream.context())?.run(stream, GemvArgs { rows: N, columns: 3, matrix: &matrix, x: &x, y: &mut y })?;
    check("gemv", &stream.clone_dtoh(&y)?, &rows.iter().map(|row| 0.5 * row[0] + 1.0).collect::<Vec<_>>())
}

fn grayscale(stream: &Arc<CudaStream>) -> Result {
    use image::grayscale::{GrayscaleArgs, Kernels, data, types::Uchar4};
    let kernels = Kernels::new(stream.context())?;
    kernels.write(stream, &data::CHANNEL_WEIGHTS, &[0.25, 0.5, 0.25])?;
    let pixels: Vec<_> = (0..N).map(|i| Uchar4::new(i as u8, 10, 20, 255)).collect();
    let colour = stream.clone_htod(&pixels)?;
    let mut brightness = stream.alloc_zeros(pixels.len())?;
    kernels.run(stream, GrayscaleArgs { pixels: N, colour: &colour, brightness: &mut brightness })?;
    check(
        "grayscale",
        &stream.clone_dtoh(&brightness)?,
        &pixels.iter().map(|pixel| 0.25 * f32::from(pixel.x) + 10.0).collect::<Vec<_>>(),
    )
}

fn maximum(stream: &Arc<CudaStream>) -> Result {
    use reduction::maximum::{Kernels, PartialMaximaArgs, constants};
    const BLOCK: usize = constants::GROUP_SIZE as usize;
    let values: Vec<_> = (0..N).map(|i| (i * 37 % 1009) as f32).collect();
    let input = stream.clone_htod(&values)?;
    let mut maxima = stream.alloc_zeros(values.len().div_ceil(BLOCK))?;
    Kernels::new(stream.context())?.run(stream, PartialMaximaArgs { n: N, input: &input, maxima: &mut maxima })?;
    let expected: Vec<_> = values.chunks(BLOCK).map(|block| block.iter().copied().fold(0.0, f32::max)).collect();
    check("partial_maxima", &stream.clone_dtoh(&maxima)?, &expected)
}

fn energy(stream: &Arc<CudaStream>) -> Result {
    use particles::energy::types::{Float3, Particle};
    use particles::energy::{Kernels, PhysicsTotalEnergyArgs};
    let at_height = |y: u32| Particle::new(Float3::new(0.0, y as f32, 0.0), Float3::new(3.0, 0.0, 4.0), 2.0);
    let particles = stream.clone_htod(&(0..N).map(at_height).collect::<Vec<_>>())?;
    let mut energies = stream.alloc_zeros(N as usize)?;
    let args = PhysicsTotalEnergyArgs {
        n: N,
        gravity: [0.0, -10.0, 0.0].into(),
        particles: &particles,
        energies: &mut energies,
    };
    Kernels::new(stream.context())?.run(stream, args)?;
    check("total_energy", &stream.clone_dtoh(&energies)?, &(0..N).map(|y| 25.0 + 20.0 * y as f32).collect::<Vec<_>>())
}
