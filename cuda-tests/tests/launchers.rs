//! What launchers hand to the driver. No kernel runs.

#![cfg(target_os = "linux")]
// The recording driver runs nothing, so no launch here can break a rule.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod driver;

use std::thread;

use cuda_tests::kernels::recorded::{calls, other};
use cudarc::driver::{CudaSlice, LaunchConfig};
use driver::Driver;
use kernel_registry::cuda::{self, Address, Cast, Elements, ElementsMut, ErrorKind, Grid, Null, Shared};

const NOTHING: [&str; 0] = [];

/// How the driver prints a pointer to the n-th allocation, or null for 0.
fn allocation(number: u8) -> String {
    format!("00000000{number:02x}000000")
}

fn copy_line(from: u8, to: u8) -> String {
    format!("launch copy 1x1x1 1x1x1 0 {} {}", allocation(from), allocation(to))
}

#[test]
fn a_grid_comes_from_any_count() {
    let Some(driver) = Driver::start(&[]) else { return };
    let idle = calls::Idle::new(&driver.load(&calls::MODULE)).unwrap();
    let (small, length) = (1000_u32, 1000_usize);
    let config = LaunchConfig { grid_dim: (1, 2, u32::MAX), block_dim: (4, 5, 6), shared_mem_bytes: 7 };
    for (grid, expected) in [
        (Grid::new(4, 256), "4x1x1 256x1x1 0"),
        (Grid::covering(small, 128), "8x1x1 128x1x1 0"),
        (Grid::covering([1920, 1080], [16, 16]), "120x68x1 16x16x1 0"),
        (Grid::covering([small, 3, 5], [128, 2, 1]), "8x2x5 128x2x1 0"),
        (Grid::covering(length, 128), "8x1x1 128x1x1 0"),
        (Grid::covering([length as _, 3], small), "1x3x1 1000x1x1 0"),
        (Grid::new((length, 2, 3), (1_usize, 2)), "1000x2x3 1x2x1 0"),
        (Grid::new((length, small), (32, 2, 1)).shared::<f32>(3), "1000x1000x1 32x2x1 12"),
        (Grid::covering(5_000_000_000_usize, 256), "19531250x1x1 256x1x1 0"),
        (Grid::covering(u32::MAX, 1024), "4194304x1x1 1024x1x1 0"),
        (config.into(), "1x2x4294967295 4x5x6 7"),
    ] {
        unsafe { idle.launch(&driver.context.default_stream(), grid, calls::IdleArgs {}) }.unwrap();
        assert_eq!(driver.take(), [format!("launch idle {expected}")]);
    }
}

#[test]
fn a_count_that_does_not_fit_fails_the_launch() {
    let Some(driver) = Driver::start(&[]) else { return };
    let idle = calls::Idle::new(&driver.load(&calls::MODULE)).unwrap();
    let wraps_to_one = (1_usize << 32) + 1;
    for (grid, expected) in [
        (Grid::new(-1, 1), "-1, which is negative"),
        (Grid::new(1, (1, -2)), "-2, which is negative"),
        (Grid::new((0, 1, -3), 1), "-3, which is negative"),
        (Grid::covering(-4, 128), "-4, which is negative"),
        (Grid::covering(0, -5), "-5, which is negative"),
        (Grid::covering(usize::MAX, -6), "-6, which is negative"),
        (Grid::new(wraps_to_one, 1), "4294967297, which is too large"),
        (Grid::new((1, wraps_to_one - 1), 1), "4294967296, which is too large"),
        (Grid::covering(1, wraps_to_one), "4294967297, which is too large"),
        (Grid::covering(usize::MAX, 2), "9223372036854775808, which is too large"),
    ] {
        let error = unsafe { idle.launch(&driver.context.default_stream(), grid, calls::IdleArgs {}) }.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Launch);
        assert_eq!(
            error.to_string(),
            format!("kernel `idle` (recorded/calls.cu:1): the grid has a count of {expected}")
        );
    }
    assert_eq!(driver.take(), NOTHING);
}

#[test]
fn an_empty_grid_does_nothing() {
    let Some(driver) = Driver::start(&[("RECORD_LOOKUPS", "1")]) else { return };
    let copy = calls::Copy::new(&driver.load(&calls::MODULE)).unwrap();
    let stream = driver.context.new_stream().unwrap();
    let mut to = stream.alloc_zeros::<f32>(1).unwrap();
    driver.take();
    let mut launch = |stream, grid| unsafe { copy.launch(stream, grid, calls::CopyArgs { from: &Null, to: &mut to }) };
    for grid in [Grid::new(0, 1), Grid::covering(0_usize, 0), Grid::covering([9, 0], 4).shared::<u8>(1 << 20)] {
        launch(&stream, grid).unwrap();
    }
    assert_eq!(driver.take(), NOTHING);

    let foreign = cuda::context(1).unwrap().default_stream();
    assert!(launch(&foreign, Grid::new(0, 1)).unwrap_err().to_string().contains("another context"));
}

#[test]
fn values_are_handed_over_as_their_bytes() {
    let Some(driver) = Driver::start(&[]) else { return };
    let values = calls::Values::new(&driver.load(&calls::MODULE)).unwrap();
    let args = calls::ValuesArgs { small: 7, wide: [1.0, 0.0, 2.0].into(), last: -2.0 };
    unsafe { values.launch(&driver.context.default_stream(), Grid::new(1, 1), args) }.unwrap();
    assert_eq!(driver.take(), ["launch values 1x1x1 1x1x1 0 07 0000803f0000000000000040 00000000000000c0"]);
}

#[test]
fn an_option_is_its_memory_or_null() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    let check = |from: &dyn Elements<f32>, to: &mut dyn ElementsMut<f32>, [from_number, to_number]: [u8; 2]| {
        let copy = calls::Copy::new(&program).unwrap();
        unsafe { copy.launch(&stream, Grid::new(1, 1), calls::CopyArgs { from, to }) }.unwrap();
        assert_eq!(driver.take(), [copy_line(from_number, to_number)]);
    };
    let [mut first, mut second] = [(); 2].map(|()| stream.alloc_zeros::<f32>(4).unwrap());
    let integers = stream.alloc_zeros::<i32>(4).unwrap();
    check(&Some(&first), &mut Some(&mut second), [1, 2]);
    check(&None::<&CudaSlice<f32>>, &mut None::<&mut CudaSlice<f32>>, [0, 0]);
    check(&Some(&mut first), &mut None::<CudaSlice<f32>>, [1, 0]);
    check(&Some(first.as_view()), &mut Some(second.as_view_mut()), [1, 2]);
    check(&Some(&first as &dyn Elements<f32>), &mut Some(&mut second as &mut dyn ElementsMut<f32>), [1, 2]);
    check(&Some(Cast(&integers)), &mut Some(Shared(&first)), [3, 1]);
    check(&Some(Address::new(2 << 32)), &mut Shared(&Some(&first)), [2, 1]);
    let (first, mut second) = (Some(first), Some(second));
    check(&first, &mut second, [1, 2]);

    let args = calls::UntypedArgs { from: &None::<&CudaSlice<u8>>, to: &mut second };
    unsafe { calls::Untyped::new(&program).unwrap().launch(&stream, Grid::new(1, 1), args) }.unwrap();
    assert_eq!(driver.take(), [copy_line(0, 2).replace("copy", "untyped")]);
}

#[test]
fn a_program_looks_each_function_up_once() {
    let Some(driver) = Driver::start(&[("RECORD_LOOKUPS", "1")]) else { return };
    let (program, later) = (driver.load(&calls::MODULE), driver.load(&other::MODULE));
    for _ in 0..2 {
        let copy = calls::Copy::new(&program).unwrap();
        assert_eq!(copy.function().cu_function(), program.function(&calls::COPY).unwrap().cu_function());
        calls::Idle::new(&program).unwrap();
        calls::Values::new(&program).unwrap();
        other::Elsewhere::new(&later).unwrap();
    }
    assert_eq!(driver.take(), ["look up copy", "look up idle", "look up values", "look up elsewhere"]);

    for error in [other::Elsewhere::new(&program).unwrap_err(), calls::Values::new(&later).unwrap_err()] {
        assert!(error.kind() == ErrorKind::Load && error.to_string().contains("another module"), "{error}");
    }
}

#[test]
fn the_launchers_of_a_kernel_share_its_limit_of_shared_memory() {
    let Some(driver) = Driver::start(&[("RECORD_LOOKUPS", "1")]) else { return };
    let (program, stream) = (driver.load(&calls::MODULE), driver.context.default_stream());
    for bytes in [65536, 65536, 50000, 70000] {
        let grid = Grid::new(1, 1).shared::<u8>(bytes);
        unsafe { calls::Idle::new(&program).unwrap().launch(&stream, grid, calls::IdleArgs {}) }.unwrap();
    }
    let (ask, launch) = ("ask idle for attribute 8", |bytes| format!("launch idle 1x1x1 1x1x1 {bytes}"));
    let [first, less, more] = [65536, 50000, 70000].map(launch);
    assert_eq!(
        driver.take(),
        ["look up idle", ask, "attribute 8 65536", &first, &first, &less, ask, "attribute 8 70000", &more]
    );
}

#[test]
fn a_thread_needs_no_context_of_its_own() {
    fn on_new_thread<T: Send>(work: impl FnOnce() -> Result<T, cuda::Error> + Send) -> T {
        thread::scope(|scope| scope.spawn(work).join().unwrap().unwrap())
    }
    let Some(driver) = Driver::start(&[("SIZES_gain", "4")]) else { return };
    let (context, stream) = (&driver.context, driver.context.default_stream());
    let program = on_new_thread(|| cuda::Program::load(context, &calls::MODULE));
    let idle = on_new_thread(|| calls::Idle::new(&program));
    on_new_thread(|| program.function(&calls::COPY));
    on_new_thread(|| program.variable(&stream, "gain").map(drop));
    on_new_thread(|| unsafe { idle.launch(&stream, Grid::new(1, 1).shared::<u8>(65536), calls::IdleArgs {}) });
    assert_eq!(driver.take(), ["load .target sm_80", "attribute 8 65536", "launch idle 1x1x1 1x1x1 65536"]);
}

#[test]
fn a_launch_goes_to_its_stream() {
    let Some(driver) = Driver::start(&[]) else { return };
    let idle = calls::Idle::new(&driver.load(&calls::MODULE)).unwrap();
    let [first, second] = [(); 2].map(|()| driver.context.new_stream().unwrap());
    for stream in [second, driver.context.default_stream(), first] {
        unsafe { idle.launch(&stream, Grid::new(1, 1), calls::IdleArgs {}) }.unwrap();
    }
    let line = |place| format!("launch idle 1x1x1 1x1x1 0{place}");
    assert_eq!(driver.take(), [" on stream 2", "", " on stream 1"].map(line));
}

#[test]
fn events_order_the_streams_that_use_a_slice() {
    let Some(driver) = Driver::start(&[("RECORD_COPIES", "1")]) else { return };
    let copy = calls::Copy::new(&driver.load(&calls::MODULE)).unwrap();
    let [first, second] = [(); 2].map(|()| driver.context.new_stream().unwrap());
    let mut slice = first.clone_htod(&[1.0_f32]).unwrap();
    assert!(driver.take().contains(&format!("copy to {} 0000803f on stream 1", allocation(1))));
    // A slice has one event for its last read, and one for its last write.
    let (after_read, after_write) = ("wait for event 1", "wait for event 2");
    let (read, written) = ("record event 1", "record event 2");
    let check = |stream, number: u8, args: calls::CopyArgs<'_>, expected: &[&str]| {
        unsafe { copy.launch(stream, Grid::new(1, 1), args) }.unwrap();
        assert_eq!(driver.take(), Vec::from_iter(expected.iter().map(|line| format!("{line} on stream {number}"))));
    };
    let reading = [after_write, &copy_line(1, 0), read];
    let writing = [after_read, after_write, &copy_line(0, 1), written];
    check(&first, 1, calls::CopyArgs { from: &Null, to: &mut slice }, &writing);
    check(&second, 2, calls::CopyArgs { from: &slice, to: &mut Null }, &reading);
    check(&first, 1, calls::CopyArgs { from: &Null, to: &mut Some(&mut slice) }, &writing);
    check(&second, 2, calls::CopyArgs { from: &Some(&slice), to: &mut Null }, &reading);
}

#[test]
fn a_familys_launcher_shares_the_function_and_the_rules_for_grids() {
    let Some(driver) = Driver::start(&[("RECORD_LOOKUPS", "1")]) else { return };
    let (program, stream) = (driver.load(&other::MODULE), driver.context.default_stream());
    other::ScaleF32::new(&program).unwrap();
    let launch = |blocks: i32| unsafe {
        other::Scale::<f32>::new(&program)?.launch(&stream, Grid::new(blocks, 1), other::ScaleArgs { by: 2.0 })
    };
    assert_eq!([1, 0, -1].map(|blocks| launch(blocks).is_ok()), [true, true, false]);
    assert_eq!(driver.take(), ["look up scale_f32", "launch scale_f32 1x1x1 1x1x1 0 00000040"]);
}

#[test]
fn a_launcher_takes_another_kernel_only_with_the_same_parameters() {
    let Some(driver) = Driver::start(&[]) else { return };
    let program = driver.load(&other::MODULE);
    let launcher = calls::Idle::for_kernel(&program, &other::ELSEWHERE).unwrap();
    unsafe { launcher.launch(&driver.context.default_stream(), Grid::new(1, 1), calls::IdleArgs {}) }.unwrap();
    assert_eq!(driver.take(), ["launch elsewhere 1x1x1 1x1x1 0"]);
    let error = other::ScaleF32::for_kernel(&program, &other::SCALE_F64).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert_eq!(
        error.to_string(),
        "kernel `scale_f64` (recorded/other.cu:3): its parameters are not those of `scale_f32`: \
         parameter 1 is `double by` here, and `float by` there"
    );
    let longer = calls::Idle::for_kernel(&program, &other::SCALE_F64).unwrap_err().to_string();
    assert!(longer.ends_with("parameter 1 is `double by` here, and missing there"), "{longer}");
    let shorter = other::ScaleF32::for_kernel(&program, &other::ELSEWHERE).unwrap_err().to_string();
    assert!(shorter.ends_with("parameter 1 is missing here, and `float by` there"), "{shorter}");
}

#[test]
fn generic_code_finds_a_familys_kernel_through_the_handle() {
    fn scale<T: Copy + 'static>(all: &cuda::Kernels, driver: &Driver, by: T) -> Result<(), cuda::Error> {
        let launcher = all.find::<other::Scale<T>>()?;
        unsafe { launcher.launch(&driver.context.default_stream(), Grid::new(1, 1), other::ScaleArgs { by }) }
    }
    let Some(driver) = Driver::start(&[]) else { return };
    let all = cuda::Kernels::new(&driver.context, &cuda_tests::kernels::REGISTRY).unwrap();
    assert_eq!(
        scale(&all, &driver, 2_u8).unwrap_err().to_string(),
        "recorded/other.cu: the family `scale` has no kernel for `u8`; it has scale_f32, scale_f64, scale_i8, \
         scale_i16, scale_i32, scale_i64, scale_u16, scale_u32 and 1 more"
    );
    assert_eq!(driver.take(), NOTHING);
    scale(&all, &driver, 2_f32).unwrap();
    scale(&all, &driver, 2_f64).unwrap();
    let launches = ["launch scale_f32 1x1x1 1x1x1 0 00000040", "launch scale_f64 1x1x1 1x1x1 0 0000000000000040"];
    assert_eq!(driver.take(), ["load .target sm_80", launches[0], launches[1]]);
}

#[test]
fn an_inactive_kernel_names_its_condition() {
    let Some(driver) = Driver::start(&[]) else { return };
    assert_eq!(
        other::Scale::<i32>::new(&driver.load(&other::MODULE)).unwrap_err().to_string(),
        "kernel `scale_i32` (recorded/other.cu:6): it is inactive on the architectures [80], since it needs \
         `defined(WITH_INTEGERS)`"
    );
    let generated = include_str!(concat!(env!("OUT_DIR"), "/kernels.rs"));
    assert!(generated.contains("scale_i32, inactive unless defined"));
    assert!(!generated.contains("scale_f32, inactive"));
}

#[test]
fn a_handle_loads_a_module_once_and_launches_by_the_arguments() {
    let Some(driver) = Driver::start(&[]) else { return };
    let (stream, all) =
        (driver.context.default_stream(), cuda::Kernels::new(&driver.context, &cuda_tests::kernels::REGISTRY).unwrap());
    let (from, mut to) = (std::sync::Arc::new(stream.alloc_zeros::<f32>(1).unwrap()), Null);
    for _ in 0..2 {
        unsafe { all.launch(&stream, Grid::new(1, 1), calls::CopyArgs { from: &from, to: &mut to }) }.unwrap();
    }
    let one = other::Kernels::new(&driver.context).unwrap();
    unsafe { one.elsewhere().unwrap().launch(&stream, Grid::new(2, 1), other::ElsewhereArgs {}) }.unwrap();
    let (load, copy) = ("load .target sm_80".to_owned(), copy_line(1, 0));
    assert_eq!(driver.take(), [&load, &copy, &copy, &load, "launch elsewhere 2x1x1 1x1x1 0"]);
}
