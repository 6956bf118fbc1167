//! Whether the host's C++ and Rust pass a value alike.
//!
//! The types of its members choose the registers for a small struct. The generated one has bytes for padding, for a
//! union and for bit-fields, which may choose others.

use kernel_registry::Scalar;

use super::Types;
use crate::ir::{Shape, Type};

/// Four doubles, on AArch64.
const LARGEST_OF_FLOATS: u64 = 32;
const LARGEST_WITH_INTEGERS: u64 = 16;
/// On x86-64 each part of this size goes in a register of its own, which is one for integers if it has any.
const PART: u64 = 8;

pub fn is_passed_alike(ty: &Type, types: &Types<'_>) -> bool {
    let Some(size) = ty.size().filter(|_| is_trivial(ty)) else { return false };
    let mut numbers = Vec::new();
    if size > LARGEST_OF_FLOATS || add_numbers(ty, 0, types, &mut numbers).is_none() {
        return size > LARGEST_OF_FLOATS;
    }
    let is_settled = |start: u64, end: u64| {
        let mut within = numbers.iter().filter(|it| (start..end).contains(&it.offset));
        within.clone().map(|it| it.size).sum::<u64>() == end - start || within.any(|it| !it.is_float)
    };
    match size {
        ..=LARGEST_WITH_INTEGERS => (0..size).step_by(PART as usize).all(|at| is_settled(at, size.min(at + PART))),
        _ => is_settled(0, size),
    }
}

/// A class with a copy constructor of its own goes by address, and `__half2` is one.
fn is_trivial(ty: &Type) -> bool {
    match &ty.shape {
        Shape::Scalar(_) | Shape::Pointer(_) | Shape::Enum(..) => true,
        Shape::Vector(scalar, _) => !matches!(scalar, Scalar::F16 | Scalar::Bf16),
        Shape::Array(element, _) => is_trivial(element),
        Shape::Record(record) => record.is_pod == Some(true) && ty.parts().all(|part| is_trivial(part)),
        _ => false,
    }
}

struct Number {
    offset: u64,
    size: u64,
    is_float: bool,
}

/// Adds those that both languages see. `None` if one is out of line, or if a user's type stands for several of them:
/// that may be a SIMD vector, which has registers of its own.
fn add_numbers(ty: &Type, offset: u64, types: &Types<'_>, numbers: &mut Vec<Number>) -> Option<()> {
    let layout = ty.layout.filter(|layout| offset.is_multiple_of(layout.align))?;
    let is_float = |scalar: &Scalar| matches!(scalar, Scalar::F32 | Scalar::F64);
    let mut add = |size, count, is_float| {
        numbers.extend((0..count).map(|index| Number { offset: offset + index * size, size, is_float }));
    };
    match &ty.shape {
        Shape::Vector(..) | Shape::Record(_) if types.bindings.mapping(ty).is_some() => return None,
        Shape::Scalar(scalar) => add(scalar.size().min(PART), layout.size.div_ceil(PART), is_float(scalar)),
        Shape::Vector(scalar, lanes) => add(scalar.size(), u64::from(*lanes), is_float(scalar)),
        Shape::Array(element, _) => {
            for at in (0..layout.size).step_by(element.size()?.max(1) as usize) {
                add_numbers(element, offset + at, types, numbers)?;
            }
        }
        Shape::Record(record) if record.is_union => {}
        Shape::Record(record) => {
            for field in &record.fields {
                field.ty.layout.filter(|it| it.align <= layout.align)?;
                add_numbers(&field.ty, offset + field.offset?, types, numbers)?;
            }
        }
        _ => add(layout.size, 1, false),
    }
    Some(())
}
