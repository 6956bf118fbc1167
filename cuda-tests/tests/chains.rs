//! What chains and classes hand to the driver. No kernel runs, so each test says what the host reads back.

#![cfg(target_os = "linux")]
// The recording driver runs nothing, so no launch here can break a rule.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

#[allow(dead_code)]
mod driver;

use cuda_tests::runners::sieve::{self, Sieve, SieveKeepArgs, SieveLookArgs};
use driver::Driver;
use kernel_registry::__private::chain;
use kernel_registry::cuda::{ErrorKind, Null, Nvrtc, Program};
use kernel_registry::pipeline::Form;

/// The driver gives these, as 32-bit numbers, for the host's reads in their order.
fn start(reads: &[&[u32]]) -> Option<(Driver, Program)> {
    let image = Nvrtc::new(&sieve::MODULE).compile(86).unwrap();
    let mut settings = Vec::from_iter(sieve::MODULE.kernels().iter().map(|kernel| {
        let sizes = kernel.args().iter().map(|arg| format!("{} ", arg.size().unwrap()));
        (format!("SIZES_{}", image.symbol(kernel).unwrap()), sizes.collect::<String>())
    }));
    let reads = reads.concat().iter().map(|word| format!("{word} ")).collect();
    settings.extend([("READS".into(), reads), ("RECORD_COPIES".into(), "1".into())]);
    let driver = Driver::start(&Vec::from_iter(settings.iter().map(|(name, value)| (&**name, &**value))))?;
    let program = Program::from_image(&driver.context, &image).unwrap();
    Some((driver, program))
}

/// The data and the sizes.
const CONSTRUCTED: &[u32] = &[3, 0, 0, 0, 0, 0, 0, 0];
const END: &[u32] = &[0; 8];

/// The bytes of each copy, and the grid, the block and the last parameter of each launch.
fn outline(driver: &Driver) -> Vec<String> {
    let short = |line: &String| match Vec::from_iter(line.split(' '))[..] {
        ["launch", _, grid, block, .., last] => format!("{grid} {block} {last}"),
        ["copy", .., bytes] => bytes.into(),
        _ => line.clone(),
    };
    driver.take().iter().map(short).collect()
}

#[test]
#[ignore = "needs NVRTC"]
fn a_method_launches_what_its_control_kernel_asks_for() {
    let request = [1, 0, 1000, 0, 1, 0, 1, 0];
    let Some((driver, program)) = start(&[CONSTRUCTED, &request, END, &[3, 42], &[0; 6]]) else { return };
    let stream = driver.context.default_stream();
    let mut sieve = Sieve::new(&program, &stream).unwrap();
    driver.take();
    unsafe { sieve.sum(&stream) }.unwrap();
    let reduction = chain::chains(&sieve::MODULE).iter().flat_map(|it| it.loops).find(|it| it.join.is_some());
    let group = reduction.unwrap().group[0];
    let reduce = [1000_u32.div_ceil(group), 1].map(|blocks| format!("{blocks}x1x1 {group}x1x1 00000000"));
    assert_eq!(outline(&driver), ["1x1x1 1x1x1 01000000", &reduce[0], &reduce[1], "1x1x1 1x1x1 00000000"]);
    assert_eq!((sieve.data.m_least, sieve.data.m_sum), (3, 42));
}

#[test]
#[ignore = "needs NVRTC"]
fn only_what_has_changed_is_sent() {
    let Some((driver, program)) = start(&[CONSTRUCTED]) else { return };
    let stream = driver.context.default_stream();
    let mut sieve = Sieve::new(&program, &stream).unwrap();
    driver.take();
    sieve.data.m_least = 9;
    unsafe { sieve.look(&stream, Form::Fused, SieveLookArgs { tid: 0, out: &mut Null }) }.unwrap();
    assert_eq!(outline(&driver), ["0900000000000000"]);
    sieve.m_table.assign(&stream, &[7]).unwrap();
    unsafe { sieve.look(&stream, Form::Split, SieveLookArgs { tid: 0, out: &mut Null }) }.unwrap();
    assert_eq!(outline(&driver), ["07000000", &format!("{}010000000100000000000000", "0".repeat(24))]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_full_container_and_a_foreign_stream_are_errors() {
    let Some((driver, program)) = start(&[CONSTRUCTED, END, &[3, 0], &[9, 4, 5, 0, 0, 0]]) else { return };
    let stream = driver.context.default_stream();
    let mut sieve = Sieve::new(&program, &stream).unwrap();
    sieve.m_kept.reserve(&stream, 4).unwrap();
    let error = unsafe { sieve.keep(&stream, SieveKeepArgs { r#in: &Null, n: 9 }) }.unwrap_err();
    assert!(error.to_string().contains("`m_kept` has a capacity of 4, and `Keep` needed a size of 9"), "{error}");
    assert_eq!((error.kind(), sieve.m_kept.len()), (ErrorKind::Memory, 4));

    let foreign = kernel_registry::cuda::context(1).unwrap().default_stream();
    assert!(sieve.m_kept.read(&foreign).is_err() && unsafe { sieve.sum(&foreign) }.is_err());
    sieve.m_kept.resize(&stream, 6).unwrap();
    assert_eq!(sieve.m_kept.read(&stream).unwrap(), [0; 6]);
}
