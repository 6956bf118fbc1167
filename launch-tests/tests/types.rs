//! Generated types and constants, as Rust sees them.

use kernel_registry::data::Unaligned;
use launch_tests::kernels::structs::constants::*;
use launch_tests::kernels::types::{Body, Either, Float3, Float4, Mode, Outer, Packed};
use launch_tests::kernels::{bodies, structs};

#[test]
fn layouts_are_the_devices() {
    assert_eq!((size_of::<Float3>(), align_of::<Float3>()), (16, 16));
    assert_eq!((size_of::<Body>(), std::mem::offset_of!(Body, position)), (64, 16));
    assert_eq!((size_of::<Packed>(), align_of::<Packed>()), (25, 1));
    assert_eq!((size_of::<Outer>(), align_of::<Outer>()), (256, 64));
}

#[test]
fn structs_are_made_without_naming_the_padding_and_it_is_zero() {
    let by_call = Body::new(7, Float3::new(1.0, 2.0, 3.0), [[0; 2]; 3], Mode::NEAREST, [0, 0]);
    let by_name = Body { tag: 7, position: [1.0, 2.0, 3.0].into(), ..Body::default() };
    assert_eq!(by_call, by_name);
    assert_eq!(bytemuck::bytes_of(&by_call)[..16], [7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(<[f32; 3]>::from(by_name.position), [1.0, 2.0, 3.0]);
    assert_eq!(Packed::new(1, Float4::default(), 9).id, Unaligned::new(9));
}

#[test]
fn a_union_reads_the_same_bytes_as_each_member() {
    let mut either = Either::from_lanes(Float4::new(1.0, 2.0, 0.0, 0.0));
    assert_eq!(either.words(), [1f32.to_bits(), 2f32.to_bits(), 0, 0]);
    either.set_byte(5);
    assert_eq!(either.bytes[0], 5);
}

#[test]
fn enums_keep_their_values() {
    assert_eq!([Mode::NEAREST, Mode::LINEAR, Mode::BACKWARDS], [Mode(0), Mode(4), Mode(-1)]);
}

#[test]
fn a_type_from_a_shared_header_is_one_type() {
    let body: structs::types::Body = bodies::types::Body { tag: 3, ..Default::default() };
    assert_eq!(body.tag, 3);
}

#[test]
fn macros_become_constants_of_their_c_type() {
    assert_eq!((K_LANES, K_MASK, K_BIG, K_NEGATIVE), (3i32, 255u32, 1i64 << 40, -6i32));
    assert_eq!((K_HALF, K_THIRD, K_TINY), (0.5f32, 1.0f64 / 3.0, -0.1875f32));
}

#[test]
fn a_member_may_be_named_like_an_enum() {
    use launch_tests::kernels::awkward::types::{Probe, Reach};
    assert_eq!(Probe::new(Reach::FAR, 7), Probe { Reach: Reach(1), reach: 7 });
}
