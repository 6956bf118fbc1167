//! A typed launch, and a `run` that checks its contract, against the same `opencl3` calls by hand: time, and allocations on the Rust side.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use kernel_registry::opencl::Kernels;
use kernel_registry::opencl::opencl3::event::{self, Event};
use kernel_registry::opencl::opencl3::kernel::Kernel;
use kernel_registry::opencl::opencl3::memory::ClMem;
use launch_tests::Gpu;
use launch_tests::trusted::REGISTRY;
use launch_tests::trusted::calls::{Add, AddArgs, MODULE};

const ROUNDS: usize = 1001;
const LAUNCHES: usize = 100;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it hands every call to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Nanoseconds for each launch, and allocations in all. The queue is held back meanwhile, so that what is timed is the
/// host's side alone and not the driver's threads.
fn round(gpu: &Gpu, mut launch: impl FnMut()) -> (f64, usize) {
    let gate = Event::new(event::create_user_event(gpu.context.get()).unwrap());
    // SAFETY: the event is alive.
    unsafe { gpu.queue.enqueue_barrier_with_wait_list(&[gate.get()]) }.unwrap();
    let (allocations, start) = (ALLOCATIONS.load(Ordering::Relaxed), Instant::now());
    (0..LAUNCHES).for_each(|_| launch());
    let measured =
        (start.elapsed().as_nanos() as f64 / LAUNCHES as f64, ALLOCATIONS.load(Ordering::Relaxed) - allocations);
    event::set_user_event_status(gate.get(), event::CL_COMPLETE).unwrap();
    gpu.queue.finish().unwrap();
    measured
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let gpu = Gpu::open();
    let kernels = Kernels::new(&gpu.context, &REGISTRY).unwrap();
    let program = kernels.program(&MODULE).unwrap();
    let (mut typed, by_hand) = (Add::new(program).unwrap(), Kernel::create(program.as_raw(), "add").unwrap());
    let (a, b, mut out) = (gpu.upload(&[1]), gpu.upload(&[2]), gpu.upload(&[0]));
    let mut times = [const { Vec::new() }; 5];
    let mut others = [(); 3].map(|()| gpu.upload(&[0]));
    let mut allocations = 0;
    // The first call of each kind makes what later ones keep.
    for is_timed in (0..=ROUNDS).map(|round| round > 0) {
        // SAFETY: one work-item, and each buffer has one element.
        let rounds = unsafe {
            [
                round(&gpu, || drop(typed.launch(&gpu.queue, 1, AddArgs { a: &a, b: &b, out: &mut out }).unwrap())),
                round(&gpu, || drop(kernels.launch(&gpu.queue, 1, AddArgs { a: &a, b: &b, out: &mut out }).unwrap())),
                round(&gpu, || drop(typed.run(&gpu.queue, AddArgs { a: &a, b: &b, out: &mut out }).unwrap())),
                round(&gpu, || {
                    others.rotate_left(1);
                    let [a, b, out] = &mut others;
                    drop(typed.run(&gpu.queue, AddArgs { a, b, out }).unwrap())
                }),
                round(&gpu, || {
                    by_hand.set_arg(0, &a.get()).unwrap();
                    by_hand.set_arg(1, &b.get()).unwrap();
                    by_hand.set_arg(2, &out.get()).unwrap();
                    gpu.queue.enqueue_nd_range_kernel(by_hand.get(), 1, ptr::null(), &1, ptr::null(), &[]).unwrap();
                }),
            ]
        };
        for (times, (time, allocated)) in times.iter_mut().zip(rounds).filter(|_| is_timed) {
            times.push(time);
            allocations += allocated;
        }
    }
    let [typed, shared, run, changing, by_hand] = times.map(median);
    println!("typed {typed:.0} ns, by hand {by_hand:.0} ns for each launch: {:.3} times", typed / by_hand);
    println!("through the registry's shared handle: {:.3} times", shared / by_hand);
    println!("by its contract: {:.3} times", run / by_hand);
    println!("the same with other buffers in each call: {:.3} times", changing / by_hand);
    println!("{allocations} allocations in {} typed launches", 4 * ROUNDS * LAUNCHES);
}
