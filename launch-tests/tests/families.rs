//! Generic launchers over a module's variants, on a real driver.

#![allow(unsafe_code)]

use kernel_registry::opencl::{Error, ErrorKind};
use launch_tests::Gpu;
use launch_tests::kernels::typed::{Multiply, Plus, PlusArgs, Widen, WidenArgs};

fn apply<T: bytemuck::Pod>(gpu: &Gpu, adds: bool, data: &[T], by: T) -> Result<Vec<T>, Error> {
    let (program, mut x) = (gpu.build(Plus::<T>::find_kernel()?.module()), gpu.upload(data));
    let mut launcher = if adds { Plus::<T>::find(&program)?.any() } else { Multiply::<T>::find(&program)?.any() };
    // SAFETY: there is a thread for each element.
    unsafe { launcher.launch(&gpu.queue, data.len(), PlusArgs { x: &mut x, by }) }?;
    Ok(gpu.download(&x))
}

#[test]
#[ignore = "needs OpenCL"]
fn generic_code_finds_its_variant_or_fails_by_name() {
    let gpu = Gpu::open();
    assert_eq!(apply(&gpu, true, &[1.0f32, 2.0], 0.5).unwrap(), [1.5, 2.5]);
    assert_eq!(apply(&gpu, false, &[1i64 << 40, -2], 3).unwrap(), [3 << 40, -6]);
    let error = apply(&gpu, true, &[1u8], 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Load);
    assert_eq!(
        error.to_string(),
        "typed.cl: the family `plus` has no kernel for `u8`; it has plus in `real`, plus in `whole`"
    );
}

#[test]
#[ignore = "needs OpenCL"]
fn a_name_and_a_variant_each_give_a_type() {
    let gpu = Gpu::open();
    let (program, mut y) = (gpu.build(Widen::<i8, i64>::kernel().module()), gpu.upload(&[0i64]));
    let args = WidenArgs { x: &gpu.upload(&[-3i8]), y: &mut y };
    // SAFETY: the kernel uses one element of each.
    unsafe { Widen::<i8, i64>::new(&program).unwrap().launch(&gpu.queue, 1, args) }.unwrap();
    assert_eq!(gpu.download(&y), [-3]);
    assert!(Widen::<i8, f32>::new(&program).unwrap_err().to_string().contains("built from another module"));
}

#[test]
#[ignore = "needs OpenCL"]
fn a_plain_launcher_takes_another_kernel_with_the_same_parameters() {
    use launch_tests::kernels::typed::real;
    let gpu = Gpu::open();
    let (program, mut x) = (gpu.build(&real::MODULE), gpu.upload(&[3.0f32]));
    let mut launcher = real::Plus::for_kernel(&program, &real::MULTIPLY).unwrap();
    // SAFETY: there is a thread for the one element.
    unsafe { launcher.launch(&gpu.queue, 1, real::PlusArgs { x: &mut x, by: 4.0 }) }.unwrap();
    assert_eq!(gpu.download(&x), [12.0]);
    assert_eq!(real::Plus::for_kernel(&program, &real::WIDEN_U8).unwrap_err().kind(), ErrorKind::Mismatch);
}
