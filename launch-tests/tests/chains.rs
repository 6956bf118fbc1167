//! What runs chains and classes: queues, containers, errors, and the fused form where a plan does not hold.

// Every buffer has an element for each thread.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::fs;
use std::mem::swap;

use kernel_registry::Module;
use kernel_registry::opencl::opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use kernel_registry::opencl::{Buffer, BufferExt, ErrorKind, Null, Program, ProgramBuilder};
use kernel_registry::pipeline::Form;
use kernel_registry_build::Builder;
use launch_tests::Gpu;
use launch_tests::runners::gaps::{self, CountedMegaArgs, CountedPipeline};
use launch_tests::runners::rounds::{self, RoundsArgs, RoundsChain};
use launch_tests::runners::sieve::{self, Sieve, SieveKeepArgs, SieveLookArgs};

fn out_of_order(gpu: &Gpu) -> CommandQueue {
    CommandQueue::create_default(&gpu.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).unwrap()
}

fn sieve(gpu: &Gpu) -> Sieve {
    Sieve::new(&gpu.build(&sieve::MODULE), &gpu.queue).unwrap()
}

#[test]
#[ignore = "needs OpenCL"]
fn a_chain_runs_its_loops_in_order_on_any_queue() {
    let gpu = Gpu::open();
    let mut chain = RoundsChain::new(&gpu.build(&rounds::MODULE)).unwrap();
    let (width, height) = (37, 11);
    for queue in [&gpu.queue, &out_of_order(&gpu)] {
        for (times, n) in [(5, 400), (0, 400), (2, 0)] {
            let mut expected = Vec::from_iter(0..width * height);
            let mut cells = gpu.upload(&expected);
            for _ in 0..times {
                expected[..n as usize].iter_mut().for_each(|cell| *cell = *cell * 3 + 1);
                expected.iter_mut().zip(0..).for_each(|(cell, at)| *cell += at / width);
            }
            unsafe { chain.run(queue, RoundsArgs { times, n, width, height, cells: &mut cells }) }.unwrap();
            assert_eq!(gpu.download(&cells), expected);
        }
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_chain_refuses_too_many_threads_and_a_foreign_queue() {
    let gpu = Gpu::open();
    let mut chain = RoundsChain::new(&gpu.build(&rounds::MODULE)).unwrap();
    let mut run =
        |queue, n| unsafe { chain.run(queue, RoundsArgs { times: 1, n, width: 0, height: 0, cells: &mut Null }) };
    let other = Gpu::open();
    assert!(run(&other.queue, 0).unwrap_err().to_string().contains("another context"));
    for n in [1 << 48, (1 << 63) - 1, u64::MAX] {
        assert!(run(&gpu.queue, n).unwrap_err().to_string().contains("too many threads"));
    }
    run(&gpu.queue, 0).unwrap();
}

#[test]
#[ignore = "needs OpenCL"]
fn a_chain_refuses_a_macro_that_does_not_reach_it() {
    let gpu = Gpu::open();
    let chain = |builder: ProgramBuilder| RoundsChain::new(&builder.build(&gpu.context).unwrap());
    let error = chain(Program::builder(&rounds::MODULE).define("STEP", 2)).unwrap_err();
    assert!(error.kind() == ErrorKind::Mismatch && error.to_string().contains("define `STEP` in build.rs"), "{error}");
    chain(Program::builder(&rounds::MODULE).option("-DSTEP -DOTHER=2")).unwrap();
}

#[test]
#[ignore = "needs OpenCL"]
fn the_forms_agree_where_the_plan_does_not_hold() {
    let (gpu, plain) = (Gpu::open(), || Program::builder(&gaps::MODULE));
    for (builder, n, expected) in [
        (plain(), 4, 9),
        (plain(), -1, 100),
        (plain().define("START", "(2+3)"), 4, 9),
        (plain().define("START", 20), 4, 24),
        (plain().option("-cl-mad-enable -D START=30"), 4, 34),
    ] {
        let mut pipeline = CountedPipeline::new(&builder.build(&gpu.context).unwrap()).unwrap();
        for form in [Form::Fused, Form::Split] {
            let mut counts = gpu.upload(&[0; 3]);
            unsafe { pipeline.run(&gpu.queue, form, CountedMegaArgs { tid: 3, n, counts: &mut counts }) }.unwrap();
            assert_eq!(gpu.download(&counts), [expected; 3], "{form:?} of {builder:?}");
        }
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn members_go_to_the_device_and_come_back() {
    let gpu = Gpu::open();
    let (mut sieve, numbers) = (sieve(&gpu), gpu.upload(&Vec::from_iter(0..1000_u32)));
    assert_eq!((sieve.data.m_least, sieve.m_kept.capacity()), (3, 0));
    for queue in [&gpu.queue, &out_of_order(&gpu)] {
        sieve.m_kept.reserve(queue, 1000).unwrap();
        for least in [3, 990, 990, 1000] {
            sieve.data.m_least = least;
            sieve.m_kept.clear();
            unsafe { sieve.keep(queue, SieveKeepArgs { r#in: &numbers, n: 1000 }) }.unwrap();
            unsafe { sieve.sum(queue) }.unwrap();
            let mut kept = sieve.m_kept.read(queue).unwrap();
            kept.sort();
            assert_eq!((sieve.data.m_sum, kept), ((least..1000).sum(), Vec::from_iter(least..1000)));
        }
        for (form, table, expected) in [
            (Form::Split, &[][..], [1000; 3]),
            (Form::Fused, &[7, 8], [7, 8, 1000]),
            (Form::Split, &[9], [9, 1000, 1000]),
        ] {
            let mut out = Buffer::zeros(&gpu.context, 3).unwrap();
            sieve.m_table.assign(queue, table).unwrap();
            unsafe { sieve.look(queue, form, SieveLookArgs { tid: 3, out: &mut out }) }.unwrap();
            assert_eq!(gpu.download(&out), expected);
        }
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_full_container_is_an_error_of_that_call_alone() {
    let gpu = Gpu::open();
    let (mut sieve, numbers) = (sieve(&gpu), gpu.upload(&[5_u32; 300]));
    for capacity in [0, 100] {
        sieve.m_kept.reserve(&gpu.queue, capacity).unwrap();
        let error = unsafe { sieve.keep(&gpu.queue, SieveKeepArgs { r#in: &numbers, n: 300 }) }.unwrap_err();
        let cause =
            format!("`m_kept` has a capacity of {capacity}, and `Keep` needed a size of 300; reserve that first");
        assert_eq!((error.kind(), error.to_string()), (ErrorKind::Memory, format!("class `Sieve`: {cause}")));
        unsafe { sieve.sum(&gpu.queue) }.unwrap();
        assert_eq!((sieve.m_kept.len(), sieve.data.m_sum as usize), (capacity, 5 * capacity));
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_container_behaves_as_a_vec() {
    let gpu = Gpu::open();
    let (queue, mut vector) = (&out_of_order(&gpu), sieve(&gpu).m_table);
    assert!(vector.is_empty() && vector.read(queue).unwrap().is_empty());
    vector.assign(queue, &[1, 2, 3, 4]).unwrap();
    for (len, expected) in [(2, &[1, 2][..]), (3, &[1, 2, 0]), (6, &[1, 2, 0, 0, 0, 0]), (1, &[1])] {
        vector.resize(queue, len).unwrap();
        assert_eq!(vector.read(queue).unwrap(), expected);
    }
    for (wanted, capacity) in [(2, 6), (50, 50)] {
        vector.reserve(queue, wanted).unwrap();
        assert_eq!((vector.capacity(), vector.read(queue).unwrap()), (capacity, vec![1]));
    }
    assert_eq!(vector.reserve(queue, 1 << 31).unwrap_err().kind(), ErrorKind::Memory);
    assert_eq!(vector.resize(queue, usize::MAX).unwrap_err().kind(), ErrorKind::Memory);
    assert_eq!(format!("{vector:?}"), "Vector { len: 1, capacity: 50 }");
}

#[test]
#[ignore = "needs OpenCL"]
fn containers_can_change_places_within_a_context() {
    let (gpu, other) = (Gpu::open(), Gpu::open());
    let (mut first, mut second, mut foreign) = (sieve(&gpu), sieve(&gpu), sieve(&other));
    first.m_kept.assign(&gpu.queue, &[1, 2]).unwrap();
    second.m_table.assign(&gpu.queue, &[10, 20]).unwrap();
    unsafe { first.sum(&gpu.queue) }.unwrap();
    swap(&mut first.m_kept, &mut second.m_table);
    drop(second);
    unsafe { first.sum(&gpu.queue) }.unwrap();
    assert_eq!(first.data.m_sum, 30);

    swap(&mut first.m_kept, &mut foreign.m_kept);
    let error = unsafe { foreign.sum(&other.queue) }.unwrap_err();
    assert!(error.to_string().contains("`m_kept` belongs to another context"), "{error}");
    assert!(foreign.m_kept.read(&other.queue).is_err() && unsafe { first.sum(&other.queue) }.is_err());
}

/// Reloads a module whose file has had one edit.
fn reload(module: &Module, old: &str, new: &str) -> Result<String, String> {
    let (folder, source) =
        (tempfile::tempdir().unwrap(), fs::read_to_string(format!("runners/{}", module.path())).unwrap());
    let path = folder.path().join(module.path());
    assert!(source.contains(old));
    fs::write(&path, source.replace(old, new)).unwrap();
    Builder::new().file(path).reload(module).map_err(|error| error.to_string())
}

#[test]
fn a_reload_may_change_a_loop_but_not_the_plan_of_its_chain() {
    let edited = |old, new| reload(&rounds::MODULE, old, new);
    edited("* 3 + STEP", "* 5").unwrap();
    let error = edited("kernel2D_mark(width, height, cells);", "").unwrap_err();
    assert!(error.contains("the control function `rounds` has changed"), "{error}");
}

#[test]
fn a_reload_may_change_a_method_but_not_the_members() {
    let edited = |old, new| reload(&sieve::MODULE, old, new);
    edited(">= m_least", "> m_least").unwrap();
    for (old, new) in [("m_least = 3, m_sum = 0", "m_sum = 0, m_least = 3"), ("m_kept, m_table", "m_table, m_kept")] {
        let error = edited(old, new).unwrap_err();
        assert!(error.contains("the class `Sieve` has changed"), "{error}");
    }
}
