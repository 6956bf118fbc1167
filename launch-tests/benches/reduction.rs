//! The sum of 16 million floats through a class, against the fastest of several tree reductions written by hand.

#![allow(unsafe_code)]

mod classes {
    include!(concat!(env!("OUT_DIR"), "/classes.rs"));
}

use std::process::ExitCode;
use std::ptr;
use std::time::Instant;

use classes::array_sum::{ArraySum, ArraySumSumFloatsArgs, MODULE};
use kernel_registry::opencl::opencl3::kernel::Kernel;
use kernel_registry::opencl::opencl3::memory::{Buffer, ClMem};
use kernel_registry::opencl::opencl3::program::Program;
use launch_tests::Gpu;

const LENGTH: u32 = 16_000_000;
const TARGET: f64 = 1.3;
const TRIALS: usize = 7;
const ROUNDS: usize = 101;

/// Two passes of `reduction.cl`.
struct ByHand {
    name: String,
    group: usize,
    groups: usize,
    passes: [Kernel; 2],
    partial: Buffer<f32>,
    total: Buffer<f32>,
}

impl ByHand {
    fn all(gpu: &Gpu) -> Vec<Self> {
        let mut all = Vec::new();
        for group in [64, 256] {
            let (source, options) = (include_str!("reduction.cl"), format!("-DGROUP={group}"));
            let program = Program::create_and_build_from_source(&gpu.context, source, &options).unwrap();
            for loads in ["strided", "blocked", "contiguous"] {
                all.extend([16, 256, 1024, 4096, 16384].map(|groups| Self {
                    name: format!("{loads}, {groups} groups of {group}"),
                    group,
                    groups,
                    passes: [loads, "strided"].map(|name| Kernel::create(&program, name).unwrap()),
                    partial: gpu.upload(&vec![0.0; groups]),
                    total: gpu.upload(&[0.0]),
                }));
            }
        }
        all
    }

    /// `x` must have `LENGTH` elements.
    unsafe fn sum(&self, gpu: &Gpu, x: &Buffer<f32>) -> f32 {
        let passes = [(x, LENGTH, &self.partial, self.groups), (&self.partial, self.groups as u32, &self.total, 1)];
        for (kernel, (from, n, to, groups)) in self.passes.iter().zip(passes) {
            // SAFETY: `from` has `n` elements, and `to` one for each group.
            unsafe {
                kernel.set_arg(0, &from.get()).unwrap();
                kernel.set_arg(1, &n).unwrap();
                kernel.set_arg(2, &to.get()).unwrap();
                let threads = groups * self.group;
                gpu.queue.enqueue_nd_range_kernel(kernel.get(), 1, ptr::null(), &threads, &self.group, &[]).unwrap();
            }
        }
        gpu.download(&self.total)[0]
    }
}

/// The median milliseconds of each of `count` rivals, which take turns. The first round compiles, and is not counted.
fn race(count: usize, rounds: usize, expected: f32, mut sum: impl FnMut(usize) -> f32) -> Vec<f64> {
    let mut times = vec![Vec::new(); count];
    for _ in 0..=rounds {
        for (rival, times) in times.iter_mut().enumerate() {
            let start = Instant::now();
            assert_eq!(sum(rival), expected);
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    let median = |mut times: Vec<f64>| *times[1..].select_nth_unstable_by(rounds / 2, f64::total_cmp).1;
    times.into_iter().map(median).collect()
}

fn main() -> ExitCode {
    let gpu = Gpu::open();
    // Zeros and ones, whose sum is exact in any order.
    let values = Vec::from_iter((0..LENGTH).map(|i| (i.wrapping_mul(0x9e37_79b9) >> 31) as f32));
    let (x, expected) = (gpu.upload(&values), values.iter().sum());

    let candidates = ByHand::all(&gpu);
    // SAFETY: `x` has `LENGTH` elements.
    let by_hand = |candidate: &ByHand| unsafe { candidate.sum(&gpu, &x) };
    let times = race(candidates.len(), TRIALS, expected, |at| by_hand(&candidates[at]));
    candidates.iter().zip(&times).for_each(|(candidate, time)| println!("{time:7.2} ms: {}", candidate.name));
    let (fastest, _) = candidates.iter().zip(times).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();

    let mut class = ArraySum::new(&gpu.build(&MODULE), &gpu.queue).unwrap();
    let mut generated = || {
        // SAFETY: `x` has `LENGTH` elements.
        unsafe { class.sum_floats(&gpu.queue, ArraySumSumFloatsArgs { r#in: &x, n: LENGTH }) }.unwrap();
        class.data.m_sum
    };
    let times = race(2, ROUNDS, expected, |at| if at == 0 { generated() } else { by_hand(fastest) });
    let ratio = times[0] / times[1];
    println!("the class {:.2} ms, by hand ({}) {:.2} ms: {ratio:.3} times", times[0], fastest.name, times[1]);
    if ratio > TARGET {
        eprintln!("error: the target is {TARGET} times");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
