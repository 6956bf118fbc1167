//! The ray tracer, run as one fused kernel and as a launch for each stage.

use std::time::Instant;

use kernel_registry::opencl::opencl3::command_queue::CommandQueue;
use kernel_registry::opencl::opencl3::context::Context;
use kernel_registry::opencl::{Buffer, BufferExt, Program};
use kernel_registry::pipeline::Form;

use crate::Result;
use crate::kernels::render::spheres::types::{Sphere, Uchar4};
use crate::kernels::render::spheres::{MODULE, TraceMegaArgs, TracePipeline};

const SIDE: u32 = 400;

pub fn run(context: &Context, queue: &CommandQueue) -> Result {
    let scene = [
        Sphere::new([0.0, -100.0, 0.0].into(), [0.7, 0.7, 0.6].into(), 100.0, 0.1),
        Sphere::new([-1.1, 0.9, 0.5].into(), [0.9, 0.2, 0.2].into(), 0.9, 0.3),
        Sphere::new([1.0, 1.1, 1.0].into(), [0.8, 0.8, 0.8].into(), 1.1, 0.8),
        Sphere::new([0.2, 0.4, -1.0].into(), [0.1, 0.6, 0.3].into(), 0.4, 0.2),
    ];
    let (spheres, count) = (Buffer::from_slice(context, &scene)?, scene.len() as u32);
    let mut trace = TracePipeline::new(&Program::build(context, &MODULE)?)?;
    let mut render = |form| -> Result<Vec<u8>> {
        let mut pixels = Buffer::<Uchar4>::zeros(context, (SIDE * SIDE) as usize)?;
        // The first run has the driver compile for this range, and makes the scratch buffers.
        for is_timed in [false, true] {
            let start = Instant::now();
            let args = TraceMegaArgs {
                tidX: SIDE,
                tidY: SIDE,
                side: SIDE,
                spheres: &spheres,
                count,
                bounces: 4,
                pixels: &mut pixels,
            };
            trace.run(queue, form, args)?;
            queue.finish()?;
            if is_timed {
                println!("  trace, {form:?}: {:.1?}", start.elapsed());
            }
        }
        Ok(pixels.read(queue)?.into_iter().flat_map(|pixel| [pixel.x, pixel.y, pixel.z]).collect())
    };
    let (fused, split) = (render(Form::Fused)?, render(Form::Split)?);
    // The compiler may round differently in each form, which moves the edge of a sphere by a pixel.
    if fused.iter().zip(&split).filter(|(a, b)| a.abs_diff(**b) > 1).count() > fused.len() / 1000 {
        return Err("the two forms of the pipeline render different pictures".into());
    }
    let path = std::env::current_exe()?.with_file_name("spheres.ppm");
    std::fs::write(&path, [format!("P6 {SIDE} {SIDE} 255\n").into_bytes(), split].concat())?;
    println!("  trace: ok\n  The picture is in {}", path.display());
    Ok(())
}
