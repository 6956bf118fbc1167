//! Launches on a real OpenCL driver.

// Each launch below stays inside the buffers that its test makes.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use half::f16;
use kernel_registry::opencl::opencl3::event::{self, Event};
use kernel_registry::opencl::opencl3::svm::SvmVec;
use kernel_registry::opencl::{Cast, ErrorKind, Local, Null, Program, Range, Shared, Svm, default_device};
use launch_tests::Gpu;
use launch_tests::kernels::arguments::*;
use launch_tests::kernels::{broken, options, structs, tiles, types};

fn open() -> (Gpu, Program) {
    let gpu = Gpu::open();
    let program = gpu.build(&MODULE);
    (gpu, program)
}

#[test]
#[ignore = "needs OpenCL"]
fn every_scalar_arrives_whole() {
    let (gpu, program) = open();
    let mut out = gpu.upload(&[0.0; 10]);
    let args = ScalarsArgs {
        a: -1,
        b: 255,
        c: -2,
        d: 65535,
        e: -3,
        f: u32::MAX,
        g: -1 << 40,
        h: 1 << 63,
        i: 0.5,
        j: 1e200,
        out: &mut out,
    };
    unsafe { Scalars::new(&program).unwrap().launch(&gpu.queue, 1, args) }.unwrap();
    let expected = [-1.0, 255.0, -2.0, 65535.0, -3.0, 4294967295.0, -(2f64.powi(40)), 2f64.powi(63), 0.5, 1e200];
    assert_eq!(gpu.download(&out), expected);
}

#[test]
#[ignore = "needs OpenCL"]
fn one_buffer_is_input_and_output_and_a_pointer_may_be_null() {
    let (gpu, program) = open();
    let (mut add, data) = (Add::new(&program).unwrap(), gpu.upload(&[1, 2]));
    unsafe { add.launch(&gpu.queue, 2, AddArgs { a: &data, b: &Null, out: &mut Shared(&data) }) }.unwrap();
    assert_eq!(gpu.download(&data), [101, 102]);
}

#[test]
#[ignore = "needs OpenCL"]
fn void_takes_any_buffer_and_a_cast_changes_the_element_type() {
    let (gpu, program) = open();
    let (from, mut to) = (gpu.upload(&[1u32, 2]), gpu.upload(&[0i32; 2]));
    unsafe { CopyBytes::new(&program).unwrap().launch(&gpu.queue, 8, CopyBytesArgs { from: &from, to: &mut to }) }
        .unwrap();
    unsafe { SwapLanes::new(&program).unwrap().launch(&gpu.queue, 1, SwapLanesArgs { pairs: &mut Cast(&to) }) }
        .unwrap();
    assert_eq!(gpu.download(&to), [2, 1]);
}

#[test]
#[ignore = "needs OpenCL"]
fn local_memory_is_sized_in_elements() {
    let (gpu, program) = open();
    let mut data = gpu.upload(&(0..64).collect::<Vec<i64>>());
    let args = ReverseGroupArgs { data: &mut data, scratch: Local::new(32) };
    unsafe { ReverseGroup::new(&program).unwrap().launch(&gpu.queue, Range::new(64).local(32), args) }.unwrap();
    assert_eq!(gpu.download(&data), (0..32).rev().chain((32..64).rev()).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs OpenCL"]
fn the_required_work_group_size_is_the_default() {
    let (gpu, program) = open();
    let (mut kernel, mut out) = (GroupShape::new(&program).unwrap(), gpu.upload(&[0; 2]));
    unsafe { kernel.launch(&gpu.queue, [8, 8], GroupShapeArgs { out: &mut out }) }.unwrap();
    assert_eq!(gpu.download(&out), [4, 2]);

    let error = unsafe { kernel.launch(&gpu.queue, [7, 8], GroupShapeArgs { out: &mut out }) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Launch);
    assert!(error.to_string().starts_with("kernel `group_shape` (arguments.cl:23): the driver refused"), "{error}");
    assert!(error.to_string().contains("work-groups of [4, 2, 1]"), "{error}");
}

#[test]
#[ignore = "needs OpenCL"]
fn a_range_with_fewer_axes_does_not_escape_the_required_work_group_size() {
    let (gpu, program) = open();
    let (mut kernel, mut out) = (GroupShape::new(&program).unwrap(), gpu.upload(&[0; 2]));
    for range in [Range::new(8), Range::new(8).local(4)] {
        let error = unsafe { kernel.launch(&gpu.queue, range, GroupShapeArgs { out: &mut out }) }.unwrap_err();
        assert!(error.kind() == ErrorKind::Launch && error.to_string().contains("work-groups of [4, 2, 1]"), "{error}");
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn an_empty_work_group_is_refused_unless_the_range_is_empty() {
    let (gpu, program) = open();
    let mut nothing = Nothing::new(&program).unwrap();
    let mut launch = |range| unsafe { nothing.launch(&gpu.queue, range, NothingArgs {}) };
    for size in [[0, 0], [0, 4], [4, 0]] {
        let error = launch(Range::new([8, 8]).local(size)).unwrap_err();
        let expected = format!("a work-group cannot be empty; the global size is [8, 8], the work-group size {size:?}");
        assert!(error.kind() == ErrorKind::Launch && error.to_string().ends_with(&expected), "{error}");
    }
    launch(Range::new(0).local(0)).unwrap().wait().unwrap();
}

#[test]
#[ignore = "needs OpenCL"]
fn the_local_arrays_of_a_kernel_count_along_with_its_arguments() {
    let (gpu, most) = (Gpu::open(), default_device().unwrap().local_mem_size().unwrap() as usize);
    let launch = |own: usize, given: usize| {
        let program = Program::builder(&tiles::MODULE).define("OWN", own).build(&gpu.context).unwrap();
        let mut out = gpu.upload(&[0]);
        let args = tiles::TwoTilesArgs { given: Local::new(given), out: &mut out };
        unsafe { tiles::TwoTiles::new(&program).unwrap().launch(&gpu.queue, 1, args) }.map(|_| gpu.download(&out))
    };
    assert_eq!(launch(most / 2, most / 4).unwrap(), [3]);
    for (own, given) in [(most / 2, most), (2 * most, 1)] {
        let error = launch(own, given).unwrap_err();
        let expected = format!("take {} bytes of local memory, and the device has {most}", own + given);
        assert!(error.kind() == ErrorKind::Launch && error.to_string().ends_with(&expected), "{error}");
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_refused_launch_names_the_sizes_and_the_limit() {
    let (gpu, program) = open();
    let (mut fill, device) = (Fill::new(&program).unwrap(), default_device().unwrap());
    let mut refusal = |range: Range<'_>| {
        let error = unsafe { fill.launch(&gpu.queue, range, FillArgs { value: 0, out: &mut Null }) }.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Launch);
        error.to_string().split_once("; ").unwrap().1.to_owned()
    };
    let (most, along) = (device.max_work_group_size().unwrap(), device.max_work_item_sizes().unwrap());
    let limit = format!("a work-group of this kernel may have {most} work-items, and {along:?} along the axes");
    assert_eq!(
        refusal(Range::new(1000).local(48).offset(7)),
        format!(
            "the global size is [1000], the work-group size [48], the offset [7]; \
             the global size is not a multiple of the work-group size; {limit}"
        )
    );
    for size in [[2 * most, 1], [most, 2]] {
        assert_eq!(
            refusal(Range::new(size).local(size)),
            format!("the global size is {size:?}, the work-group size {size:?}; {limit}, but has {}", 2 * most)
        );
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn a_refused_local_array_names_its_size_and_the_limit() {
    let (gpu, program) = open();
    let (mut kernel, most) =
        (ReverseGroup::new(&program).unwrap(), default_device().unwrap().local_mem_size().unwrap());
    for (elements, kind) in [(most as usize / 8 + 1, ErrorKind::Launch), (1 << 62, ErrorKind::Argument)] {
        let args = ReverseGroupArgs { data: &mut Null, scratch: Local::new(elements) };
        let error = unsafe { kernel.launch(&gpu.queue, 1, args) }.unwrap_err();
        let expected = format!("take {} bytes of local memory, and the device has {most}", elements as u128 * 8);
        assert!(error.kind() == kind && error.to_string().ends_with(&expected), "{error}");
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn offsets_and_sub_buffers_reach_a_part_of_a_buffer() {
    let (gpu, program) = open();
    let (mut fill, mut whole) = (Fill::new(&program).unwrap(), gpu.upload(&[0; 2048]));
    let mut part = unsafe { whole.create_sub_buffer(0, 1024, 4) }.unwrap();
    unsafe { fill.launch(&gpu.queue, Range::new(2).offset(1), FillArgs { value: 5, out: &mut whole }) }.unwrap();
    unsafe { fill.launch(&gpu.queue, 2, FillArgs { value: 6, out: &mut part }) }.unwrap();
    gpu.queue.finish().unwrap();
    let data = gpu.download(&whole);
    assert_eq!((&data[..4], &data[1023..1027]), (&[0, 5, 5, 0][..], &[0, 6, 6, 0][..]));
}

#[test]
#[ignore = "needs OpenCL"]
fn shared_virtual_memory_is_passed_whole_or_from_a_pointer() {
    let (gpu, program) = open();
    let (mut fill, mut data) = (Fill::new(&program).unwrap(), SvmVec::<i32>::allocate(&gpu.context, 4).unwrap());
    unsafe { fill.launch(&gpu.queue, 4, FillArgs { value: 1, out: &mut data }) }.unwrap();
    let done =
        unsafe { fill.launch(&gpu.queue, 2, FillArgs { value: 2, out: &mut Svm(data.as_ptr().add(2)) }) }.unwrap();
    done.wait().unwrap();
    assert_eq!(data[..], [1, 1, 2, 2]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_launch_waits_for_its_list_and_returns_its_event() {
    let (gpu, program) = open();
    let (mut fill, mut out) = (Fill::new(&program).unwrap(), gpu.upload(&[0]));
    // The first launch may compile, which would pass for waiting.
    unsafe { fill.launch(&gpu.queue, 1, FillArgs { value: 0, out: &mut out }) }.unwrap().wait().unwrap();
    let (gate, is_open) = (Event::new(event::create_user_event(gpu.context.get()).unwrap()), AtomicBool::new(false));
    let args = FillArgs { value: 9, out: &mut out };
    let done = unsafe { fill.launch(&gpu.queue, Range::new(1).after(&[gate.get()]), args) }.unwrap();
    // Another thread opens the gate, since a driver may run its queue in the thread that flushes it.
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(300));
            is_open.store(true, Ordering::SeqCst);
            event::set_user_event_status(gate.get(), event::CL_COMPLETE).unwrap();
        });
        done.wait().unwrap();
        assert!(is_open.load(Ordering::SeqCst));
    });
    assert_eq!(gpu.download(&out), [9]);
}

#[test]
#[ignore = "needs OpenCL"]
fn threads_that_share_a_program_keep_their_own_arguments() {
    let (gpu, program) = open();
    std::thread::scope(|scope| {
        for value in 1..=4 {
            let (gpu, program) = (&gpu, &program);
            scope.spawn(move || {
                let (mut fill, mut out) = (Fill::new(program).unwrap(), gpu.upload(&[0; 50]));
                for at in 0..50 {
                    unsafe { fill.launch(&gpu.queue, Range::new(1).offset(at), FillArgs { value, out: &mut out }) }
                        .unwrap();
                }
                assert_eq!(gpu.download(&out), [value; 50]);
            });
        }
    });
}

#[test]
#[ignore = "needs OpenCL"]
fn mapped_types_and_awkward_names_work() {
    let (gpu, program) = open();
    let (halves, mut floats, mut sum) = (gpu.upload(&[f16::from_f32(1.5)]), gpu.upload(&[0.0]), gpu.upload(&[0]));
    unsafe { Widen::new(&program).unwrap().launch(&gpu.queue, 1, WidenArgs { r#in: &halves, out: &mut floats }) }
        .unwrap();
    let args = RustWordsArgs { r#type: 1, self_: 2, unnamed: 4, A: 8, a: 16, None_: 32, r#in: &mut sum };
    unsafe { RustWords::new(&program).unwrap().launch(&gpu.queue, 1, args) }.unwrap();
    unsafe { Nothing::new(&program).unwrap().launch(&gpu.queue, 1, NothingArgs {}) }.unwrap();
    assert_eq!((gpu.download(&floats), gpu.download(&sum)), (vec![1.5], vec![63]));
}

#[test]
#[ignore = "needs OpenCL"]
fn the_device_reads_each_member_where_rust_wrote_it() {
    use types::{Body, Either, Float4, Mode, Outer, OuterAnon1, OuterPixel, Packed};
    let gpu = Gpu::open();
    let body = Body::new(1, [0.0, 0.0, 2.0].into(), [[0, 0], [0, 0], [0, 3]], Mode::LINEAR, [0, 5]);
    let packed = Packed::new(0, Float4::new(0.0, 0.0, 0.0, 8.0), 9);
    let mut outer = Outer::new(body, OuterAnon1::from_f(6.0), OuterPixel::new(0, 7), packed, [0.0; 40]);
    outer.table[39] = 10.0;
    let (mut out, mut bodies) = (gpu.upload(&[0.0; 11]), gpu.upload(&[Body::default(); 2]));
    let args = structs::UnpackArgs {
        outer,
        either: Either::from_words([0, 11f32.to_bits(), 0, 0]),
        out: &mut out,
        bodies: &mut bodies,
    };
    unsafe { structs::Unpack::new(&gpu.build(&structs::MODULE)).unwrap().launch(&gpu.queue, 1, args) }.unwrap();
    assert_eq!(gpu.download(&out), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]);
    assert_eq!(gpu.download(&bodies), [Body::default(), body]);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_variant_is_built_with_its_options() {
    use options::{plain, relaxed};
    let gpu = Gpu::open();
    let (mut first, mut second) = (gpu.upload(&[0]), gpu.upload(&[0]));
    let (program, other) = (gpu.build(&plain::MODULE), gpu.build(&relaxed::MODULE));
    unsafe { plain::Report::new(&program).unwrap().launch(&gpu.queue, 1, plain::ReportArgs { out: &mut first }) }
        .unwrap();
    unsafe { relaxed::Report::new(&other).unwrap().launch(&gpu.queue, 1, relaxed::ReportArgs { out: &mut second }) }
        .unwrap();
    // A driver is free to ignore this option, and Oclgrind does.
    let is_relaxed = gpu.defines("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math");
    assert_eq!((gpu.download(&first), gpu.download(&second)), (vec![10], vec![40 + i32::from(is_relaxed)]));
    let given = other.as_raw().get_build_options(gpu.context.default_device()).unwrap();
    assert!(given.contains("-cl-fast-relaxed-math"), "{given}");

    let error = relaxed::Report::new(&program).unwrap_err();
    assert!(error.to_string().ends_with("built from another module, options.cl (variant `plain`)"), "{error}");
}

#[test]
#[ignore = "needs OpenCL"]
fn errors_name_the_file_the_line_and_the_argument() {
    let (gpu, program) = open();
    let error = Program::build(&gpu.context, &broken::MODULE).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Build);
    let is_the_message = |line: &str| line.contains("broken.cl:4:15: ") && line.contains("'no_such_member'");
    assert!(error.build_log().unwrap().lines().any(is_the_message), "{error}");
    assert_eq!(Program::builder(&MODULE).option("-D\0").build(&gpu.context).unwrap_err().kind(), ErrorKind::Build);

    let args = ReverseGroupArgs { data: &mut Null, scratch: Local::new(0) };
    let error = unsafe { ReverseGroup::new(&program).unwrap().launch(&gpu.queue, 1, args) }.unwrap_err();
    assert_eq!(
        error.to_string(),
        "kernel `reverse_group` (arguments.cl:17), argument `scratch`: the driver refused it: CL_INVALID_ARG_SIZE"
    );
}
