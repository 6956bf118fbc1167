//! The types that C's keywords spell, and the parts that a dialect makes its own types of.

use std::sync::Arc;

use kernel_registry::Scalar::{self, *};

use super::Target;
use crate::ir::{Layout, Shape, Type};

pub fn integer_scalar(size: u64, signed: bool) -> Scalar {
    let (signed_form, unsigned_form) = match size {
        1 => (I8, U8),
        2 => (I16, U16),
        4 => (I32, U32),
        8 => (I64, U64),
        _ => (I128, U128),
    };
    if signed { signed_form } else { unsigned_form }
}

/// `base` is the name in C++, without `unsigned`.
pub fn arithmetic(base: &str, unsigned: bool, target: Target) -> Option<Arc<Type>> {
    let size = match base {
        "void" => return Some(Type::sizeless(base, Shape::Void)),
        "bool" => return Some(Type::scalar(base, Bool)),
        "float" => return Some(Type::scalar(base, F32)),
        "double" => return Some(Type::scalar(base, F64)),
        "char" | "signed char" => 1,
        "short" => 2,
        "int" => 4,
        "long" => target.long_size,
        _ if !target.dialect.has_long_long => return None,
        "long long" => 8,
        _ => 16,
    };
    let prefix = if unsigned { target.dialect.unsigned_prefix } else { "" };
    let signed = !unsigned && (base != "char" || target.char_is_signed);
    Some(Type::scalar(&[prefix, base].concat(), integer_scalar(size, signed)))
}

pub fn opaque(name: &str, size: u64, align: u64) -> Option<Arc<Type>> {
    Some(Type::new(name.into(), Some(Layout { size, align }), Shape::Opaque))
}

/// Splits `uint4` into `uint` and 4.
pub fn split_lanes(name: &str) -> Option<(&str, u8)> {
    let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((base, name[base.len()..].parse().ok().filter(|_| !name[base.len()..].starts_with('0'))?))
}

/// Three lanes take the room of four (OpenCL C 1.2, 6.1.5).
pub fn vector(name: &str, scalar: Scalar, lanes: u8) -> Arc<Type> {
    let size = scalar.size() * u64::from(lanes).next_power_of_two();
    Type::new(name.into(), Layout::natural(size), Shape::Vector(scalar, lanes))
}
