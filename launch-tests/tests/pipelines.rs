//! The fused form, the split form and a serial run of the same source on the host all give the same result.

// Every buffer has an element for each thread.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, non_snake_case)]

mod pipelines {
    include!(concat!(env!("OUT_DIR"), "/pipelines.rs"));
}

use std::sync::LazyLock;

use kernel_registry::opencl::{Program, default_device};
use kernel_registry::pipeline::Form;
use launch_tests::Gpu;
use pipelines::all::*;

static DEVICE: LazyLock<(Gpu, Program)> = LazyLock::new(|| {
    let gpu = Gpu::open();
    let program = gpu.build(&MODULE);
    (gpu, program)
});

/// No multiple of a work-group, and then larger, so that the scratch buffers have to grow. A simulator gets less work.
static SIZES: LazyLock<[[u32; 3]; 2]> = LazyLock::new(|| {
    let is_simulated = default_device().unwrap().name().unwrap() == "Oclgrind Simulator";
    [[5, 3, 2], if is_simulated { [13, 5, 5] } else { [67, 9, 5] }]
});

fn input(length: u32) -> Vec<u32> {
    (0..length).map(|i| i * 7919 + 13).collect()
}

/// The extent of a thread id, given how many of them the pipeline has.
fn extent(name: &str, [x, y, z]: [u32; 3], ids: usize) -> u32 {
    match (name, ids) {
        ("tid", _) | ("tidX", 1) => x * y * z,
        ("tidX", _) => x,
        ("tidY", 2) => y * z,
        ("tidY", _) => y,
        _ => z,
    }
}

macro_rules! cases {
    ($($name:ident $runner:ident $args:ident [$($id:ident)*];)*) => {$(
        #[test]
        #[ignore = "needs OpenCL"]
        fn $name() {
            unsafe extern "C" {
                fn $name($($id: u32,)* width: u32, height: u32, n: i32, src: *const u32, dst: *mut u32);
            }
            let ((gpu, program), ids) = (&*DEVICE, [$(stringify!($id)),*].len());
            let mut runner = $runner::new(program).unwrap();
            for (size, n) in [(SIZES[0], 3), (SIZES[1], 3), (SIZES[1], -1)] {
                let (width, height, src) = (size[0], size[1], input(size.iter().product()));
                let mut expected = vec![1; src.len()];
                for mut thread in 0..src.len() as u32 {
                    let mut next = |extent| (thread % extent, thread /= extent).0;
                    unsafe { $name($(next(extent(stringify!($id), size, ids)),)* width, height, n, src.as_ptr(), expected.as_mut_ptr()) };
                }
                assert!(expected.iter().any(|&value| value != 1));
                // Twice split, since the flags of one run must not reach the next.
                for form in [Form::Fused, Form::Split, Form::Split] {
                    let (src, mut dst) = (gpu.upload(&src), gpu.upload(&vec![1; src.len()]));
                    let args = $args { $($id: extent(stringify!($id), size, ids),)* width, height, n, src: &src, dst: &mut dst };
                    unsafe { runner.run(&gpu.queue, form, args) }.unwrap().unwrap().wait().unwrap();
                    assert!(gpu.download(&dst) == expected, "{form:?} differs at {size:?} with n = {n}");
                }
            }
        }
    )*};
}

cases! {
    two_loops TwoLoopsPipeline TwoLoopsMegaArgs [tid];
    return_in_loop ReturnInLoopPipeline ReturnInLoopMegaArgs [tid];
    shared_stage SharedStagePipeline SharedStageMegaArgs [tid];
    odd_names OddNamesPipeline OddNamesMegaArgs [tid];
}

include!(concat!(env!("OUT_DIR"), "/cases.rs"));

#[test]
#[ignore = "needs OpenCL"]
fn without_threads_nothing_is_launched() {
    use kernel_registry::opencl::Null;
    let (gpu, program) = &*DEVICE;
    let args = TwoLoopsMegaArgs { tid: 0, width: 0, height: 0, n: 1, src: &Null, dst: &mut Null };
    let mut runner = TwoLoopsPipeline::new(program).unwrap();
    assert!(unsafe { runner.run(&gpu.queue, Form::Split, args) }.unwrap().is_none());
}

#[test]
#[ignore = "needs OpenCL"]
fn too_many_threads_are_not_taken_for_none() {
    let (gpu, program) = &*DEVICE;
    let args = WideIdsMegaArgs { tid: u64::MAX, dst: &mut kernel_registry::opencl::Null };
    let mut runner = WideIdsPipeline::new(program).unwrap();
    assert!(unsafe { runner.run(&gpu.queue, Form::Split, args) }.is_err());
}

#[test]
#[ignore = "needs OpenCL"]
fn grid_kernels_agree_with_their_loops() {
    unsafe extern "C" {
        fn kernel1D_double(size: i32, src: *const u32, dst: *mut u32);
        fn kernel2D_window(width: u32, height: u32, src: *const u32, dst: *mut u32);
        fn kernel3D_coordinates(depth: i32, width: i32, height: i32, dst: *mut u32);
    }
    let ((gpu, program), values) = (&*DEVICE, input(105));
    let (src, mut dst, mut expected) = (gpu.upload(&values), gpu.upload(&[0; 105]), [0; 105]);
    unsafe {
        kernel3D_coordinates(3, 7, 5, expected.as_mut_ptr());
        kernel2D_window(21, 5, values.as_ptr(), expected.as_mut_ptr());
        kernel1D_double(100, values.as_ptr(), expected.as_mut_ptr());
        let args = Kernel3dCoordinatesGridArgs { depth: 3, width: 7, height: 5, dst: &mut dst };
        Kernel3dCoordinatesGrid::new(program).unwrap().launch(&gpu.queue, [8, 8, 4], args).unwrap();
        let args = Kernel2dWindowGridArgs { width: 21, height: 5, src: &src, dst: &mut dst };
        Kernel2dWindowGrid::new(program).unwrap().launch(&gpu.queue, [24, 8], args).unwrap();
        let args = Kernel1dDoubleGridArgs { size: 100, src: &src, dst: &mut dst };
        Kernel1dDoubleGrid::new(program).unwrap().launch(&gpu.queue, 128, args).unwrap();
    }
    assert_eq!(gpu.download(&dst), expected);
    let extents: Vec<_> = KERNEL3D_COORDINATES_GRID.args().iter().map(|arg| arg.extent()).collect();
    assert_eq!(extents, [Some(2), Some(0), Some(1), None]);
}
