//! The Rust type that is given for a launcher's type parameter, and what it says of the device's type.
//!
//! It is told by its `TypeId`, which `typeid` gives without a `'static` bound.

use alloc::vec::Vec;
use core::any::{TypeId, type_name};

use crate::data::Half;
use crate::{Type, TypeKind};

/// A generated or mapped Rust type, and a device type that it stands for.
#[derive(Debug)]
pub struct Binding {
    rust: fn() -> TypeId,
    device: &'static Type,
}

/// The Rust type of one argument whose type was unknown.
#[derive(Clone, Copy, Debug)]
pub struct Generic {
    pub(crate) index: usize,
    pub(super) id: TypeId,
    pub(super) name: &'static str,
    pub(crate) size: usize,
    bindings: &'static [Binding],
}

/// What a Rust type is on the device.
pub enum Identity {
    /// One of these scalars or vectors.
    Named(Vec<&'static str>),
    /// A struct, a union or an enum.
    Declared(&'static Type),
    /// An array of this scalar. It may well be a struct, but is no scalar or vector of another.
    Lanes(&'static str),
    /// Only its size is known.
    Unknown,
}

/// `T` stands for this type of the device.
pub const fn binding<T>(device: &'static Type) -> Binding {
    Binding { rust: typeid::of::<T>, device }
}

/// `T` is given for the argument at this index. `bindings` has the types of its registry.
pub fn generic<T>(index: usize, bindings: &'static [Binding]) -> Generic {
    Generic { index, id: typeid::of::<T>(), name: type_name::<T>(), size: size_of::<T>(), bindings }
}

impl Generic {
    pub(super) fn identity(&self) -> Identity {
        let bound = self.bindings.iter().filter(|binding| (binding.rust)() == self.id).map(|binding| binding.device);
        let (built_in, declared): (Vec<_>, Vec<_>) =
            bound.partition(|ty| matches!(ty.kind(), TypeKind::Scalar | TypeKind::Vector));
        let number = NUMBERS.iter().find(|number| (number.ids)().contains(&self.id));
        let mut names = Vec::from_iter(built_in.iter().map(|ty| ty.name()));
        match (number, &declared[..]) {
            (Some(number), _) if (number.ids)()[0] != self.id => {
                number.lane.filter(|_| names.is_empty()).map_or(Identity::Unknown, Identity::Lanes)
            }
            (Some(number), []) => {
                names.extend(number.names);
                Identity::Named(names)
            }
            (None, []) if !names.is_empty() => Identity::Named(names),
            (None, &[ty]) if names.is_empty() => Identity::Declared(ty),
            // It is mapped to several types that no one check covers, or to none.
            _ => Identity::Unknown,
        }
    }
}

struct Number {
    /// Its own, and those of its arrays that are as long as a vector.
    ids: fn() -> [TypeId; 6],
    names: &'static [&'static str],
    /// `None` if arrays of it serve as plain bits.
    lane: Option<&'static str>,
}

const fn number<T: 'static>(names: &'static [&'static str], has_lanes: bool) -> Number {
    Number { ids: ids::<T>, names, lane: if has_lanes { Some(names[0]) } else { None } }
}

fn ids<T: 'static>() -> [TypeId; 6] {
    use typeid::of;
    [of::<T>(), of::<[T; 2]>(), of::<[T; 3]>(), of::<[T; 4]>(), of::<[T; 8]>(), of::<[T; 16]>()]
}

const NUMBERS: &[Number] = &[
    number::<i8>(&["char", "signed char"], true),
    // The bindings have a `u8` for a `bool`, and `opencl3` has a `u16` for a `half`.
    number::<u8>(&["uchar", "bool"], false),
    number::<u16>(&["ushort", "half"], false),
    number::<i16>(&["short"], true),
    number::<i32>(&["int"], true),
    number::<u32>(&["uint"], true),
    number::<i64>(&["long"], true),
    number::<u64>(&["ulong"], true),
    number::<isize>(if size_of::<isize>() == 8 { &["long"] } else { &["int"] }, true),
    number::<usize>(if size_of::<usize>() == 8 { &["ulong"] } else { &["uint"] }, true),
    number::<Half>(&["half"], true),
    number::<f32>(&["float"], true),
    number::<f64>(&["double"], true),
];
