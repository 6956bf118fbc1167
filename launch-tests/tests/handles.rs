//! The short ways to a launch: handles, bound arguments, rounded ranges, and memory as programs hold it.

// Each launch below stays inside the buffers that its test makes.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{ptr, thread};

use kernel_registry::opencl::opencl3::memory::{self, Buffer, Image, Sampler};
use kernel_registry::opencl::opencl3::types::{cl_image_desc, cl_image_format};
use kernel_registry::opencl::{ErrorKind, Kernels, Range, Shared, default_device, share};
use launch_tests::Gpu;
use launch_tests::kernels::handy::{self, BrightenArgs, MeasureArgs, ShiftArgs};
use launch_tests::kernels::{REGISTRY, arguments, defaulted, typed};

#[test]
#[ignore = "needs OpenCL"]
fn threads_share_a_modules_handle() {
    let gpu = Gpu::open();
    let kernels = handy::Kernels::new(&gpu.context).unwrap();
    thread::scope(|scope| {
        for by in [1.0, 2.0, 3.0] {
            let (gpu, kernels) = (&gpu, &kernels);
            scope.spawn(move || {
                let (x, mut y, mut z) = (gpu.upload(&[10.0]), gpu.upload(&[0.0]), gpu.upload(&[0.0]));
                for _ in 0..20 {
                    unsafe { kernels.launch(&gpu.queue, 1, ShiftArgs { n: 1, x: &x, y: &mut y, by }) }.unwrap();
                }
                unsafe { kernels.shift().unwrap().launch(&gpu.queue, 1, ShiftArgs { n: 1, x: &y, y: &mut z, by }) }
                    .unwrap();
                assert_eq!(gpu.download(&z), [10.0 + 2.0 * by]);
            });
        }
    });
    let error = unsafe { kernels.launch(&gpu.queue, 1, arguments::NothingArgs {}) }.unwrap_err();
    assert!(error.to_string().contains("built from another module, handy.cl"), "{error}");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_registrys_handle_builds_each_module_once_when_it_is_first_used() {
    let (gpu, built) = (Gpu::open(), Arc::new(Mutex::new(Vec::new())));
    let log = built.clone();
    let kernels = Kernels::with(&gpu.context, &REGISTRY, move |builder| {
        log.lock().unwrap().push((builder.module().path(), builder.module().variant()));
        builder
    });
    let (kernels, launches) = (kernels.unwrap(), AtomicUsize::new(0));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut out = gpu.upload(&[0]);
                unsafe { kernels.launch(&gpu.queue, 1, arguments::FillArgs { value: 1, out: &mut out }) }.unwrap();
                launches.fetch_add(gpu.download(&out)[0] as usize, Ordering::Relaxed);
            });
        }
    });
    kernels.get::<arguments::Add>().unwrap();
    kernels.get::<typed::Plus<i64>>().unwrap();
    kernels.find::<typed::Plus<i64>>().unwrap();
    assert_eq!(launches.into_inner(), 3);
    assert_eq!(*built.lock().unwrap(), [("arguments.cl", None), ("typed.cl", Some("whole"))]);
    let foreign = launch_tests::shared::REGISTRY.modules()[0];
    assert!(kernels.program(foreign).unwrap_err().to_string().contains("of another registry"));
}

#[test]
#[ignore = "needs OpenCL"]
fn all_modules_are_built_at_once_and_the_first_failure_is_told() {
    let (gpu, count) = (Gpu::open(), Arc::new(AtomicUsize::new(0)));
    let (registry, counter) = (&launch_tests::shared::REGISTRY, count.clone());
    let kernels = Kernels::with(&gpu.context, registry, move |builder| {
        counter.fetch_add(1, Ordering::Relaxed);
        if builder.module().path() == "defaulted.cl" { builder.define("WORD", "?") } else { builder }
    });
    let kernels = kernels.unwrap();
    assert!(kernels.build_all().unwrap_err().to_string().starts_with("cannot build defaulted.cl"));
    kernels.program(&launch_tests::shared::handy::MODULE).unwrap();
    assert_eq!(count.load(Ordering::Relaxed), 2);
}

#[test]
#[ignore = "needs OpenCL"]
fn builds_overlap_unless_the_driver_is_oclgrind_which_would_crash() {
    let (gpu, counts) = (Gpu::open(), Arc::new(Mutex::new(Vec::new())));
    let (log, started) = (counts.clone(), AtomicUsize::new(0));
    let kernels = Kernels::with(&gpu.context, &launch_tests::shared::REGISTRY, move |builder| {
        started.fetch_add(1, Ordering::SeqCst);
        thread::sleep(Duration::from_secs(1));
        log.lock().unwrap().push(started.load(Ordering::SeqCst));
        builder
    });
    kernels.unwrap().build_all().unwrap();
    let is_oclgrind = default_device().unwrap().name().unwrap() == "Oclgrind Simulator";
    let takes_turns = is_oclgrind || thread::available_parallelism().unwrap().get() == 1;
    assert_eq!(*counts.lock().unwrap(), if takes_turns { [1, 2] } else { [2, 2] });
}

#[test]
#[ignore = "needs OpenCL"]
fn a_macro_with_a_default_can_come_at_run_time() {
    let gpu = Gpu::open();
    let wide = defaulted::Kernels::with(&gpu.context, |it| {
        it.define("WORD", "unsigned long").define("NEXT(x)", "(x + sizeof \"a b\")")
    });
    let (wide, mut out) = (wide.unwrap(), gpu.upload(&[0u64]));
    let args = defaulted::SucceedArgs { out: &mut out, value: 1u64 << 40 };
    unsafe { wide.succeed().unwrap().launch(&gpu.queue, 1, args) }.unwrap();
    assert_eq!(gpu.download(&out), [(1 << 40) + 4]);
    assert_eq!(wide.succeed::<f32>().unwrap_err().kind(), ErrorKind::Mismatch);
    defaulted::Kernels::new(&gpu.context).unwrap().succeed::<f32>().unwrap();
    for (name, value) in [("A B", "1"), ("A", "1\nkernel"), ("A", "/*"), ("A", "\\")] {
        let error = defaulted::Kernels::with(&gpu.context, |it| it.define(name, value)).unwrap_err();
        assert!(error.to_string().contains("cannot define"), "{error}");
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn bound_arguments_change_one_at_a_time() {
    let gpu = Gpu::open();
    let (first, second, y) = (gpu.upload(&[1.0]), gpu.upload(&[2.0]), gpu.upload(&[0.0]));
    let (kernels, mut out) = (handy::Kernels::new(&gpu.context).unwrap(), Shared(&y));
    let mut shift = kernels.shift().unwrap().bind(ShiftArgs { n: 1, x: &first, y: &mut out, by: 10.0 });
    let mut results = Vec::new();
    for step in 0..3 {
        unsafe { shift.launch(&gpu.queue, 1) }.unwrap();
        results.extend(gpu.download(&y));
        if step == 0 { shift.by = 20.0 } else { shift.x = &second }
    }
    assert_eq!(results, [11.0, 21.0, 22.0]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_range_is_rounded_up_to_what_the_kernel_allows() {
    let gpu = Gpu::open();
    let (mut measure, mut sizes) =
        (handy::Kernels::new(&gpu.context).unwrap().measure().unwrap(), gpu.upload(&[0u32; 3]));
    let (limit, multiple) = (measure.work_group_limit(), measure.preferred_multiple());
    let mut launched = |range: Range<'_>| {
        let outcome = unsafe { measure.launch(&gpu.queue, range, MeasureArgs { sizes: &mut sizes }) };
        outcome.map(|_| Vec::from_iter(gpu.download(&sizes).into_iter().map(|size| size as usize)))
    };
    assert_eq!(launched(Range::new([10, 3]).local([4, 2]).round_up()).unwrap(), [12, 4, 4]);
    let [global, 1, local] = launched(Range::new(1009).round_up()).unwrap()[..] else { panic!() };
    assert!(local > 1 && local % multiple == 0 && global == 1009usize.next_multiple_of(local), "{global} {local}");
    assert!(
        launched(Range::new(limit).local(limit)).is_ok() && launched(Range::new(limit + 1).local(limit + 1)).is_err()
    );

    let (kernels, mut out) = (arguments::Kernels::new(&gpu.context).unwrap(), gpu.upload(&[0, 0]));
    unsafe { kernels.launch(&gpu.queue, Range::new([5, 1]).round_up(), arguments::GroupShapeArgs { out: &mut out }) }
        .unwrap();
    assert_eq!(gpu.download(&out), [4, 2]);
}

#[test]
#[ignore = "needs OpenCL"]
fn objects_may_be_behind_pointers_and_memory_may_be_absent() {
    let gpu = Arc::new(Gpu::open());
    let (x, mut y) = (Arc::new(gpu.upload(&[1.0])), Arc::new(gpu.upload(&[0.0])));
    let (context, queue) = (Box::new(&gpu.context), Mutex::new(&gpu.queue));
    let kernels = handy::Kernels::new(&context).unwrap();
    unsafe { kernels.launch(&queue.lock().unwrap(), 1, ShiftArgs { n: 1, x: &x, y: &mut y, by: 2.0 }) }.unwrap();
    assert_eq!(gpu.download(&y), [3.0]);
    unsafe { kernels.launch(&gpu.queue, 1, ShiftArgs { n: 1, x: &None::<Buffer<f32>>, y: &mut y, by: 2.0 }) }.unwrap();
    assert_eq!(gpu.download(&y), [2.0]);
}

#[test]
#[ignore = "needs OpenCL"]
fn one_image_is_input_and_output() {
    let (gpu, mut pixels) = (Gpu::open(), [[1.0f32, 2.0, 3.0, 4.0], [0.0; 4]]);
    let format = cl_image_format { image_channel_order: memory::CL_RGBA, image_channel_data_type: memory::CL_FLOAT };
    let shape = cl_image_desc {
        image_type: memory::CL_MEM_OBJECT_IMAGE2D,
        image_width: 2,
        image_height: 1,
        ..unsafe { std::mem::zeroed() }
    };
    let image = unsafe {
        Image::create(&gpu.context, memory::CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.as_mut_ptr().cast())
    }
    .unwrap();
    let nearest = &Sampler::create(&gpu.context, 0, memory::CL_ADDRESS_NONE, memory::CL_FILTER_NEAREST).unwrap();
    let args = BrightenArgs { source: &image, nearest, target: &mut share(&image), by: [10.0; 4].into() };
    unsafe { handy::Kernels::new(&gpu.context).unwrap().launch(&gpu.queue, 1, args) }.unwrap();
    let (origin, region) = ([0; 3], [2, 1, 1]);
    unsafe {
        gpu.queue.enqueue_read_image(
            &image,
            1,
            origin.as_ptr(),
            region.as_ptr(),
            0,
            0,
            ptr::from_mut(&mut pixels).cast(),
            &[],
        )
    }
    .unwrap();
    assert_eq!(pixels[1], [11.0, 12.0, 13.0, 14.0]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_registry_takes_its_vectors_from_the_runtime_crate() {
    use kernel_registry::vector::Float3;
    use launch_tests::shared::handy::{Kernels, TurnArgs};
    let gpu = Gpu::open();
    let mut v = gpu.upload(&[Float3::new(1.0, 2.0, 3.0)]);
    unsafe { Kernels::new(&gpu.context).unwrap().launch(&gpu.queue, 1, TurnArgs { v: &mut v }) }.unwrap();
    assert_eq!(gpu.download(&v), [Float3::from([3.0, 1.0, 2.0])]);
}
