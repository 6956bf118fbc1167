//! Random calls of the OpenCL kernels, with lengths around each limit. What each needs is said again here, in Rust.
//!
//! Under `scripts/on-driver oclgrind`, an invalid access or a race in a call that is let through fails the run.

#![forbid(unsafe_code)]

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

use bytemuck::Pod;
use fastrand::Rng;
use kernel_registry::opencl::opencl3::command_queue::CommandQueue;
use kernel_registry::opencl::opencl3::context::Context;
use kernel_registry::opencl::opencl3::event::Event;
use kernel_registry::opencl::opencl3::memory::{self, Image, Sampler};
use kernel_registry::opencl::opencl3::types::cl_image_format;
use kernel_registry::opencl::{Buffer, BufferExt, Error, ErrorKind, ImageExt, Kernels, Local, open_default_device};
use kernels::{REGISTRY, blas, image, particles, reduction};

const CALLS: usize = 10_000;

struct Trial {
    context: Context,
    queue: CommandQueue,
    kernels: Kernels,
    random: Rng,
    /// The arguments of the call in hand that break its contract.
    faults: Vec<&'static str>,
}

type Outcome = Result<Option<Event>, Error>;

impl Trial {
    /// Mostly small, and otherwise around the end of a work-group.
    fn count(&mut self) -> usize {
        let end = self.random.choice([0, 0, 0, 0, 0, 0, 64, 64, 128, 256]).unwrap();
        self.random.usize(end.max(3) - 3..end + 4)
    }

    fn around(&mut self, name: &'static str, needed: usize) -> usize {
        let length = needed.saturating_add_signed(self.random.choice([-2, -1, 0, 0, 0, 0, 1, 2]).unwrap());
        self.faults.extend((length < needed).then_some(name));
        length
    }

    fn buffer<T: Pod>(&mut self, name: &'static str, needed: usize) -> Buffer<T> {
        let length = self.around(name, needed);
        Buffer::zeros(&self.context, length).unwrap()
    }

    fn image(&mut self) -> Image {
        let format =
            cl_image_format { image_channel_order: memory::CL_RGBA, image_channel_data_type: memory::CL_FLOAT };
        let size @ [width, height] = [(); 2].map(|()| self.random.usize(1..4));
        Image::from_slice(&self.context, format, size, &vec![[1f32; 4]; width * height]).unwrap()
    }

    fn saxpy(&mut self, n: usize) -> Outcome {
        let (x, y) = (&self.buffer::<f32>("x", n), &mut self.buffer::<f32>("y", n));
        self.kernels.run(&self.queue, blas::saxpy::SaxpyArgs { n: n as u32, a: 2.0, x, y })
    }

    fn scale_f32(&mut self, n: usize) -> Outcome {
        let x = &mut self.buffer::<f32>("x", n);
        self.kernels.run(&self.queue, blas::scale::f32::ScaleArgs { n: n as u32, factor: 2.0, x })
    }

    fn scale_f64(&mut self, n: usize) -> Outcome {
        let x = &mut self.buffer::<f64>("x", n);
        self.kernels.run(&self.queue, blas::scale::f64::ScaleArgs { n: n as u32, factor: 2.0, x })
    }

    fn partial_sums(&mut self, n: usize) -> Outcome {
        let (input, sums) = (&self.buffer::<f32>("input", n), &mut self.buffer::<f32>("sums", n.div_ceil(64)));
        let scratch = Local::new(self.around("scratch", 64));
        self.kernels.run(&self.queue, reduction::sum::PartialSumsArgs { n: n as u32, input, scratch, sums })
    }

    fn advance(&mut self, n: usize) -> Outcome {
        let particles = &mut self.buffer::<particles::motion::types::Particle>("particles", n);
        let (energies, force) = (&mut self.buffer::<f32>("energies", n), Default::default());
        self.kernels
            .run(&self.queue, particles::motion::AdvanceArgs { n: n as u32, dt: 1.0, force, particles, energies })
    }

    fn box_blur(&mut self, _: usize) -> Outcome {
        let (source, target) = (&self.image(), &mut self.image());
        let radius = self.random.choice([-2, -1, 0, 0, 1, 1, 1, 2, 8, 9, i32::MAX]).unwrap();
        let mode = self
            .random
            .choice([memory::CL_ADDRESS_CLAMP, memory::CL_ADDRESS_CLAMP_TO_EDGE, memory::CL_ADDRESS_NONE])
            .unwrap();
        self.faults.extend((!(0..=8).contains(&radius)).then_some("radius"));
        self.faults.extend((mode == memory::CL_ADDRESS_NONE).then_some("edge"));
        let edge = &Sampler::create(&self.context, 0, mode, memory::CL_FILTER_NEAREST).unwrap();
        self.kernels.run(&self.queue, image::blur::BoxBlurArgs { source, target, edge, radius })
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn each_call_that_meets_its_contract_runs_and_every_other_is_refused() {
    let (context, queue) = open_default_device().unwrap();
    let kernels = Kernels::new(&context, &REGISTRY).unwrap();
    let mut trial = Trial { context, queue, kernels, random: Rng::with_seed(1), faults: Vec::new() };
    let all = [Trial::saxpy, Trial::scale_f32, Trial::scale_f64, Trial::partial_sums, Trial::advance, Trial::box_blur];
    let [mut run, mut refused] = [[0; 6]; 2];
    for call in 0..CALLS {
        let (kernel, n) = (call % all.len(), trial.count());
        match (all[kernel](&mut trial, n), std::mem::take(&mut trial.faults)) {
            (Ok(event), faults) if faults.is_empty() => {
                run[kernel] += event.inspect(|it| it.wait().unwrap()).iter().len()
            }
            (Err(error), faults)
                if error.kind() == ErrorKind::Contract && faults.contains(&error.arg().unwrap().name()) =>
            {
                refused[kernel] += 1;
            }
            (outcome, faults) => panic!("call {call}, with n = {n} and faults in {faults:?}: {outcome:?}"),
        }
    }
    println!("run: {run:?}, refused: {refused:?}");
    assert!(run.iter().chain(&refused).all(|&count| count > CALLS / 50));
}
