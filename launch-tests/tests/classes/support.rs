//! Inputs and comparisons.

use std::fmt::Debug;
use std::sync::LazyLock;

use bytemuck::Pod;
use kernel_registry::opencl::default_device;

/// A buffer cannot be empty, and what lies after the elements in use shows a write beyond them.
pub const SPARE: usize = 8;

static IS_SIMULATED: LazyLock<bool> =
    LazyLock::new(|| default_device().unwrap().name().unwrap() == "Oclgrind Simulator");

/// A simulator gets less work.
pub fn unless_simulated<T>(usual: T, simulated: T) -> T {
    if *IS_SIMULATED { simulated } else { usual }
}

/// None, one, no multiple of a work-group, and more than one round of all groups. The large one comes twice, and
/// smaller ones follow it, so that what one call leaves behind would show in the next.
pub fn sizes() -> [usize; 7] {
    let large = unless_simulated(200_003, 1031);
    [0, 1, 67, large, large, 300, 0]
}

/// The same for pictures.
pub fn areas() -> [[usize; 2]; 7] {
    let large = unless_simulated([523, 389], [37, 19]);
    [[0, 0], [1, 1], [13, 7], large, large, [3, 70], [5, 0]]
}

/// `length` scattered numbers, and the spare ones.
pub fn noise(length: usize) -> impl Iterator<Item = u32> {
    (0..(length + SPARE) as u32).map(move |i| {
        let mixed = (i + length as u32 + 1).wrapping_mul(0x9e37_79b9);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).rotate_right(13)
    })
}

/// The same between -1000 and 1000.
pub fn integers(length: usize) -> Vec<i32> {
    noise(length).map(|number| (number % 2001) as i32 - 1000).collect()
}

/// The floats that vectors or structs are made of.
pub fn lanes<T: Pod>(values: &[T]) -> &[f32] {
    bytemuck::cast_slice(values)
}

/// Whether the difference is within `tolerance` times the host's value, or times 1 if that is more.
pub fn is_close(device: f32, host: f32, tolerance: f32) -> bool {
    (device - host).abs() <= tolerance * host.abs().max(1.0)
}

#[track_caller]
pub fn assert_close(device: &[f32], host: &[f32], tolerance: f32, what: &str) {
    assert_all(device, host, |&device, &host| is_close(device, host, tolerance), what);
}

#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(device: &[T], host: &[T], what: &str) {
    assert_all(device, host, T::eq, what);
}

/// For elements that were pushed, whose order is not specified.
#[track_caller]
pub fn assert_same_set<T: Ord + Debug>(mut device: Vec<T>, mut host: Vec<T>, what: &str) {
    device.sort();
    host.sort();
    assert_same(&device, &host, what);
}

#[track_caller]
fn assert_all<T: Debug>(device: &[T], host: &[T], agree: impl Fn(&T, &T) -> bool, what: &str) {
    assert_eq!(device.len(), host.len(), "{what}: the lengths on the device and on the host");
    if let Some(at) = device.iter().zip(host).position(|(device, host)| !agree(device, host)) {
        panic!("{what}: element {at} is {:?} on the device and {:?} on the host", device[at], host[at]);
    }
}

/// Members that must be exactly equal.
macro_rules! assert_members {
    ($device:ident, $host:ident, $what:expr, $($member:ident),+) => {{
        let what = $what;
        $($crate::support::assert_same(
            &[$device.data.$member],
            &[$host.get(stringify!($member).trim_end_matches('_'))],
            &format!("{what}: {}", stringify!($member)),
        );)+
    }};
}
pub(crate) use assert_members;
