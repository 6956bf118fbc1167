//! `run` on a real driver: what it launches, and each thing that it refuses.

// Memory is made with flags and in ways that the safe functions do not offer.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::fmt::Debug;
use std::ptr;

use kernel_registry::opencl::opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use kernel_registry::opencl::opencl3::event::{self, Event};
use kernel_registry::opencl::opencl3::memory::{self, Image, Sampler};
use kernel_registry::opencl::opencl3::types::cl_image_format;
use kernel_registry::opencl::{
    Buffer, BufferExt, Cast, Error, ErrorKind, ImageExt, Kernels, Local, Null, ProgramBuilder, Shared, Svm, share,
};
use kernel_registry::pipeline::Form;
use launch_tests::trusted::calls::types::Shape;
use launch_tests::trusted::calls::{self, AddArgs, CopyArgs};
use launch_tests::trusted::{REGISTRY, open, staged};
use launch_tests::{Gpu, checked};

const FLOATS: cl_image_format =
    cl_image_format { image_channel_order: memory::CL_RGBA, image_channel_data_type: memory::CL_FLOAT };

fn start() -> (Gpu, calls::Kernels) {
    let gpu = Gpu::open();
    let kernels = calls::Kernels::new(&gpu.context).unwrap();
    (gpu, kernels)
}

/// `arg` is empty if none is to blame.
#[track_caller]
fn refused<T: Debug>(outcome: Result<T, Error>, arg: &str, words: &str) {
    let error = outcome.unwrap_err();
    assert_eq!((error.kind(), error.arg().map_or("", |arg| arg.name())), (ErrorKind::Contract, arg), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_short_buffer_is_refused_by_name_and_nothing_runs() {
    let (gpu, kernels) = start();
    let (x, mut y) = (gpu.upload(&[5; 10]), gpu.upload(&[0; 1000]));
    let error = kernels.run(&gpu.queue, CopyArgs { n: 1000, x: &x, y: &mut y }).unwrap_err();
    let text = "kernel `copy` (calls.cl:15), argument `x`: its contract needs 1000 elements (`n`), and it has 10";
    assert_eq!(error.to_string(), text);
    refused(kernels.run(&gpu.queue, CopyArgs { n: 11, x: &x, y: &mut y }), "x", "needs 11 elements");
    refused(kernels.run(&gpu.queue, CopyArgs { n: -1, x: &x, y: &mut y }), "n", "`n` is -1");
    assert_eq!(y.read(&gpu.queue).unwrap(), [0; 1000]);
    assert!(kernels.run(&gpu.queue, CopyArgs { n: 10, x: &x, y: &mut y }).unwrap().is_some());
    assert_eq!(y.read(&gpu.queue).unwrap()[9..11], [5, 0]);
}

#[test]
#[ignore = "needs OpenCL"]
fn an_empty_range_does_nothing_and_an_empty_buffer_has_no_elements() {
    let (gpu, kernels) = start();
    let (x, mut y) = (Buffer::from_slice(&gpu.context, &[]).unwrap(), Buffer::zeros(&gpu.context, 0).unwrap());
    assert!(kernels.run(&gpu.queue, CopyArgs { n: 0, x: &x, y: &mut y }).unwrap().is_none());
    refused(kernels.run(&gpu.queue, CopyArgs { n: 1, x: &x, y: &mut y }), "x", "it has 0");
    assert_eq!(y.read(&gpu.queue).unwrap(), [0; 0]);
    assert_eq!(Buffer::<u8>::zeros(&gpu.context, 0).unwrap().read(&gpu.queue).unwrap(), [0; 0]);
    assert_eq!(Buffer::<u64>::zeros(&gpu.context, usize::MAX).unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
#[ignore = "needs OpenCL"]
fn the_range_is_exact_unless_the_kernel_checks_its_bounds() {
    let (gpu, kernels) = start();
    let mut out = gpu.upload(&[0; 4]);
    let mut exact = |size: [u32; 2], tag, stride, group, scratch| {
        let (shape, scratch) = (Shape::new(tag, size.into(), [0, stride]), Local::new(scratch));
        kernels.run(&gpu.queue, calls::ExactArgs { shape, group, scratch, out: &mut out })?;
        out.read(&gpu.queue)
    };
    assert_eq!(exact([6, 4], 0, 1, 3, 6).unwrap(), [6, 4, 3, 2]);
    refused(exact([7, 4], 0, 1, 3, 6), "shape", "`shape.size.x` gives 7 threads, which without `@checks_bounds`");
    refused(exact([6, 3], 0, 1, 3, 6), "shape", "multiple of the work-group size 2");
    refused(exact([6, 4], 7, 1, 3, 6), "shape", "does not hold; `shape.strides[1]` is 1, `shape.tag` is 7");
    refused(exact([6, 4], 0, -1, 3, 6), "shape", "`shape.strides[1]` is -1");
    refused(exact([6, 4], 0, 2, 3, 6), "out", "needs 8 elements (`4 * shape.strides[1]`), and it has 4");
    refused(exact([6, 4], 0, 1, 3, 5), "scratch", "needs 6 elements (`group * WIDTH`), and it has 5");
    refused(exact([6, 4], 0, 1, 0, 6), "group", "must be from 1");
    kernels.run(&gpu.queue, calls::RoundedArgs { n: 5, out: &mut out }).unwrap();
    assert_eq!(out.read(&gpu.queue).unwrap()[0], 8);
}

#[test]
#[ignore = "needs OpenCL"]
fn no_arithmetic_wraps() {
    let (gpu, kernels) = start();
    let mut bytes = gpu.upload(&[0u32; 4]);
    let mut vast = |a, b, c, d| kernels.run(&gpu.queue, calls::VastArgs { a, b, c, d, bytes: &mut bytes });
    vast(1 << 33, 1 << 33, 1, 1 << 62).unwrap();
    refused(vast(17, 1, 1, 1), "bytes", "needs 17 bytes");
    refused(vast(1 << 32, 1 << 32, 1, 1), "bytes", "needs 18446744073709551616 bytes");
    refused(vast(1 << 63, 1 << 63, 4, 1), "bytes", "is beyond 128 bits");
    refused(vast(1, 1, 1, 0), "bytes", "divides by zero; `a` is 1, `b` is 1, `c` is 1, `d` is 0");
    refused(vast(1, 1, 1, -1), "bytes", "is -1, which is no length");
}

#[test]
#[ignore = "needs OpenCL"]
fn only_a_nullable_pointer_may_be_null() {
    let (gpu, kernels) = start();
    let mut y = gpu.upload(&[0; 2]);
    kernels.run(&gpu.queue, CopyArgs { n: 2, x: &Null, y: &mut y }).unwrap();
    assert_eq!(y.read(&gpu.queue).unwrap(), [-1; 2]);
    refused(kernels.run(&gpu.queue, CopyArgs { n: 2, x: &y, y: &mut Null }), "y", "it is null");
}

#[test]
#[ignore = "needs OpenCL"]
fn what_is_written_overlaps_nothing() {
    let (gpu, kernels) = start();
    let (whole, mut out) = (gpu.upload(&[1; 1024]), gpu.upload(&[0; 1024]));
    kernels.run(&gpu.queue, AddArgs { a: &whole, b: &whole, out: &mut out }).unwrap();
    refused(kernels.run(&gpu.queue, AddArgs { a: &out, b: &whole, out: &mut Shared(&whole) }), "out", "with `b`");
    let part = |start, length| unsafe { whole.create_sub_buffer(0, start, length) }.unwrap();
    kernels.run(&gpu.queue, CopyArgs { n: 512, x: &part(0, 512), y: &mut part(512, 512) }).unwrap();
    refused(kernels.run(&gpu.queue, CopyArgs { n: 1, x: &part(0, 513), y: &mut part(512, 1) }), "y", "with `x`");
    refused(kernels.run(&gpu.queue, CopyArgs { n: 1, x: &whole, y: &mut part(512, 1) }), "y", "with `x`");
    refused(kernels.run(&gpu.queue, CopyArgs { n: 3, x: &out, y: &mut part(512, 2) }), "y", "it has 2");
}

#[test]
#[ignore = "needs OpenCL"]
fn the_hosts_memory_wrong_flags_and_other_contexts_are_refused() {
    let ((gpu, kernels), other) = (start(), Gpu::open());
    let (mut host, mut y) = ([0; 1024], gpu.upload(&[0; 4]));
    let with = |flags, host| unsafe { Buffer::<i32>::create(&gpu.context, flags, 1024, host) }.unwrap();
    let lent = with(memory::CL_MEM_USE_HOST_PTR, host.as_mut_ptr().cast());
    let part = unsafe { lent.create_sub_buffer(0, 0, 4) }.unwrap();
    let [mut written, mut read] =
        [memory::CL_MEM_WRITE_ONLY, memory::CL_MEM_READ_ONLY].map(|it| with(it, ptr::null_mut()));
    let mut from =
        |x: &dyn kernel_registry::opencl::Elements<i32>| kernels.run(&gpu.queue, CopyArgs { n: 4, x, y: &mut y });
    refused(from(&lent), "x", "CL_MEM_USE_HOST_PTR");
    refused(from(&part), "x", "CL_MEM_USE_HOST_PTR");
    refused(from(&Svm(host.as_ptr())), "x", "shared virtual memory");
    refused(from(&written), "x", "CL_MEM_WRITE_ONLY");
    refused(from(&other.upload(&[0; 4])), "x", "another context");
    refused(from(&Cast(&gpu.upload(&[0u8; 15]))), "x", "it has 3");
    from(&Cast(&gpu.upload(&[0u8; 16]))).unwrap();
    refused(kernels.run(&gpu.queue, CopyArgs { n: 4, x: &y, y: &mut read }), "y", "CL_MEM_READ_ONLY");
    kernels.run(&gpu.queue, CopyArgs { n: 4, x: &y, y: &mut written }).unwrap();
    refused(kernels.run(&gpu.queue, AddArgs { a: &read, b: &read, out: &mut written }), "out", "no `@write_only`");
    let error = kernels.run(&other.queue, CopyArgs { n: 4, x: &Null, y: &mut y }).unwrap_err();
    assert!(error.to_string().contains("CL_INVALID_CONTEXT"), "{error}");
}

#[test]
#[ignore = "needs OpenCL"]
fn images_give_their_size_and_are_held_to_their_declaration() {
    let (gpu, kernels) = start();
    let image = |width| Image::from_slice(&gpu.context, FLOATS, [width, 2], &vec![[1.5f32; 4]; width * 2]).unwrap();
    let sampler = |mode| Sampler::create(&gpu.context, 0, mode, memory::CL_FILTER_NEAREST).unwrap();
    let (mut target, clamp) = (image(3), sampler(memory::CL_ADDRESS_CLAMP_TO_EDGE));
    let (same, row) = (share(&target), unsafe {
        let mut shape: kernel_registry::opencl::opencl3::types::cl_image_desc = std::mem::zeroed();
        (shape.image_type, shape.image_width) = (memory::CL_MEM_OBJECT_IMAGE1D, 3);
        Image::create(&gpu.context, 0, &FLOATS, &shape, ptr::null_mut()).unwrap()
    });
    let mut paint = |source: &Image, edge: &Sampler| {
        kernels.run(&gpu.queue, calls::PaintArgs { source, target: &mut target, edge })
    };
    refused(paint(&image(2), &clamp), "target", "`width(target)` is 3, `width(source)` is 2");
    refused(paint(&same, &clamp), "target", "shares memory with `source`");
    refused(paint(&row, &clamp), "source", "no `image2d_t`");
    refused(paint(&image(3), &sampler(memory::CL_ADDRESS_NONE)), "edge", "CL_ADDRESS_NONE");
    paint(&image(3), &clamp).unwrap();
    assert_eq!(target.read::<[f32; 4], _>(&gpu.queue).unwrap(), [[3.0; 4]; 6]);
    for error in [
        target.read::<f32, _>(&gpu.queue).map(drop),
        row.read::<[f32; 4], _>(&gpu.queue).map(drop),
        Image::from_slice(&gpu.context, FLOATS, [2, 2], &[0f32; 4]).map(drop),
        Image::from_slice(&gpu.context, FLOATS, [2, 2], &[[0f32; 4]; 3]).map(drop),
    ] {
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Memory);
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn other_queues_wait_for_a_run() {
    let (gpu, kernels) = start();
    let second = CommandQueue::create_default(&gpu.context, 0).unwrap();
    let unordered = CommandQueue::create_default(&gpu.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).unwrap();
    let (ones, [mut a, mut b, mut c]) = (gpu.upload(&[1; 64]), [(); 3].map(|()| gpu.upload(&[0; 64])));
    let gate = Event::new(event::create_user_event(gpu.context.get()).unwrap());
    unsafe { gpu.queue.enqueue_barrier_with_wait_list(&[gate.get()]) }.unwrap();
    kernels.run(&gpu.queue, AddArgs { a: &ones, b: &ones, out: &mut a }).unwrap();
    kernels.run(&unordered, AddArgs { a: &a, b: &a, out: &mut b }).unwrap();
    let last = kernels.run(&unordered, AddArgs { a: &b, b: &b, out: &mut c }).unwrap().unwrap();
    unordered.flush().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    let status = last.command_execution_status().unwrap().0;
    event::set_user_event_status(gate.get(), event::CL_COMPLETE).unwrap();
    assert!(status > event::CL_RUNNING);
    assert_eq!(c.read(&second).unwrap(), [8; 64]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_program_that_the_build_script_has_not_seen_is_refused() {
    let gpu = Gpu::open();
    let fill = |options: &dyn Fn(ProgramBuilder) -> ProgramBuilder, length| {
        let kernels = open::Kernels::with(&gpu.context, |it| options(it.define("ELEMENT", "long")))?;
        let mut out = Buffer::zeros(&gpu.context, length)?;
        kernels.fill::<i64>()?.run(&gpu.queue, open::FillArgs { n: 2, value: 5, out: &mut out })?;
        out.read(&gpu.queue)
    };
    let step = |it: ProgramBuilder| it.option("-cl-mad-enable -D STEP=3");
    assert_eq!(fill(&step, 4).unwrap(), [5, 8, 5, 8]);
    refused(fill(&step, 3), "out", "needs 4 elements (`n * TILE`), and it has 3");
    assert_eq!(fill(&|it| it.define("TILE", 9), 4).unwrap_err().kind(), ErrorKind::Mismatch);
    assert_eq!(fill(&|it| it.source(open::MODULE.program()), 4).unwrap(), [5, 6, 5, 6]);
    refused(fill(&|it| it.source(open::MODULE.program() + "\n"), 4), "", "another source");
    refused(fill(&|it| it.confirm(false), 4), "", "`confirm(false)`");
    refused(fill(&|it| it.define("STEP", "(1)"), 4), "", "a define of `STEP`");
    refused(fill(&|it| it.option("-DOTHER"), 4), "", "a define of `OTHER`");
    refused(fill(&|it| it.option("-I ."), 4), "", "the option `-I`");
    assert_eq!(fill(&|it| unsafe { it.confirm(false).define("OTHER", 1).trust_changes() }, 4).unwrap(), [5, 6, 5, 6]);
}

#[test]
#[ignore = "needs OpenCL"]
fn no_call_gets_the_memory_or_the_length_of_an_earlier_one() {
    let (gpu, kernels) = start();
    let (mut copy, kept, mut y) = (kernels.copy().unwrap(), gpu.upload(&[-7]), gpu.upload(&[0; 8]));
    // A driver soon gives the handle of a deleted buffer to a new one.
    for value in 0..200 {
        let (n, x) = (value % 8 + 1, gpu.upload(&vec![value; value as usize % 8 + 1]));
        for _ in 0..2 {
            refused(copy.run(&gpu.queue, CopyArgs { n: n + 1, x: &x, y: &mut y }), "x", &format!("it has {n}"));
            copy.run(&gpu.queue, CopyArgs { n, x: &x, y: &mut y }).unwrap();
        }
        unsafe { copy.launch(&gpu.queue, 1, CopyArgs { n: 1, x: &kept, y: &mut y }) }.unwrap();
        copy.run(&gpu.queue, CopyArgs { n, x: &x, y: &mut y }).unwrap();
        assert_eq!(y.read(&gpu.queue).unwrap()[0], value);
    }
    let many = Vec::from_iter((1..3000).map(|length| gpu.upload(&vec![0; length])));
    for (x, n) in many.iter().zip(1..).chain(many.iter().zip(1..)) {
        refused(copy.run(&gpu.queue, CopyArgs { n: n + 1, x, y: &mut y }), "x", &format!("it has {n}"));
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_twin_is_held_to_its_own_contract() {
    let (gpu, kernels) = start();
    let args = calls::TwinArgs { n: 1, x: &mut gpu.upload(&[0]), y: &mut gpu.upload(&[0]) };
    refused(calls::Twin::for_kernel(&kernels, &calls::BARE).unwrap().run(&gpu.queue, args), "", "it has no contract");
}

#[test]
#[ignore = "needs OpenCL"]
fn families_macros_and_the_build_script_give_contracts() {
    let gpu = Gpu::open();
    let kernels = Kernels::new(&gpu.context, &REGISTRY).unwrap();
    let (mut negate, mut x) = (kernels.get::<calls::Negate<i64>>().unwrap(), gpu.upload(&[1, 2]));
    refused(negate.run(&gpu.queue, calls::NegateArgs { n: 3, x: &mut x }), "x", "it has 2");
    negate.any().run(&gpu.queue, calls::NegateArgs { n: 2, x: &mut x }).unwrap();
    assert_eq!(x.read(&gpu.queue).unwrap(), [-1, -2]);
    let mut out = gpu.upload(&[0; 5]);
    refused(kernels.run(&gpu.queue, calls::BorrowedArgs { n: 3, out: &mut out }), "out", "needs 6 elements");
    kernels.run(&gpu.queue, calls::BorrowedArgs { n: 2, out: &mut out }).unwrap();
    assert_eq!(out.read(&gpu.queue).unwrap(), [1, 2, 1, 2, 0]);
}

#[test]
#[ignore = "needs OpenCL"]
fn pipelines_and_loop_kernels_know_their_threads() {
    let gpu = Gpu::open();
    let kernels = staged::Kernels::new(&gpu.context).unwrap();
    let (mut spread, from) = (staged::SpreadPipeline::new(&kernels).unwrap(), gpu.upload(&[1, 2, 3]));
    for form in [Form::Fused, Form::Split] {
        let mut to = gpu.upload(&[0; 5]);
        refused(
            spread.run(&gpu.queue, form, staged::SpreadMegaArgs { tid: 3, from: &from, to: &mut to }),
            "to",
            "needs 6",
        );
        spread.run(&gpu.queue, form, staged::SpreadMegaArgs { tid: 2, from: &from, to: &mut to }).unwrap();
        assert_eq!(to.read(&gpu.queue).unwrap(), [1, -1, 2, -2, 0]);
    }
    let mut cells = gpu.upload(&[0; 6]);
    let mut number =
        |width, height| kernels.run(&gpu.queue, staged::Kernel2dNumberGridArgs { width, height, cells: &mut cells });
    refused(number(3, 3), "cells", "needs 9 elements");
    assert!(number(-3, 2).unwrap().is_none());
    number(3, 2).unwrap();
    assert_eq!(cells.read(&gpu.queue).unwrap(), [0, 1, 2, 10, 11, 12]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_chain_is_checked_as_a_whole() {
    let gpu = Gpu::open();
    let mut chain = staged::Kernel1dTotalChain::new(&gpu.build(&staged::MODULE)).unwrap();
    let (values, mut total) = (gpu.upload(&[1, 2, 3]), gpu.upload(&[10]));
    let mut run = |n| chain.run(&gpu.queue, staged::Kernel1dTotalArgs { n, values: &values, total: &mut total });
    refused(run(4), "values", "needs 4 elements");
    run(3).unwrap();
    assert_eq!(total.read(&gpu.queue).unwrap(), [16]);
}

#[test]
#[ignore = "needs OpenCL"]
#[deny(unused_unsafe)]
fn without_trust_it_checks_the_same_and_is_unsafe() {
    use checked::{calls, staged};
    let gpu = Gpu::open();
    let (kernels, x, mut y) = (calls::Kernels::new(&gpu.context).unwrap(), gpu.upload(&[7]), gpu.upload(&[0; 2]));
    refused(unsafe { kernels.run(&gpu.queue, calls::CopyArgs { n: 2, x: &x, y: &mut y }) }, "x", "it has 1");
    unsafe { kernels.copy().unwrap().run(&gpu.queue, calls::CopyArgs { n: 1, x: &x, y: &mut y }) }.unwrap();
    assert_eq!(y.read(&gpu.queue).unwrap(), [7, 0]);
    let args = calls::NegateArgs { n: 2, x: &mut gpu.upload(&[1f32]) };
    refused(unsafe { calls::Negate::new(&kernels).unwrap().run(&gpu.queue, args) }, "x", "it has 1");
    let mut spread = staged::SpreadPipeline::new(&gpu.build(&staged::MODULE)).unwrap();
    let args = staged::SpreadMegaArgs { tid: 2, from: &x, to: &mut y };
    refused(unsafe { spread.run(&gpu.queue, Form::Split, args) }, "from", "it has 1");
}
