//! Device types and their layout.

use super::record::record;
use crate::{Scalar, TypeKind};

/// A type as the device's compiler sees it: typedefs resolved, qualifiers dropped.
#[derive(Debug)]
pub struct Type {
    pub(crate) name: &'static str,
    pub(crate) kind: TypeKind,
    /// Size and alignment.
    pub(crate) layout: Option<[u64; 2]>,
    pub(crate) scalar: Option<Scalar>,
    pub(crate) element: Option<&'static Type>,
    pub(crate) count: Option<u64>,
    pub(crate) fields: &'static [Field],
    #[cfg_attr(not(feature = "opencl3-0_12"), allow(dead_code))]
    pub(crate) enumerators: &'static [(&'static str, i128)],
}

record! {
    /// A member of a struct or union. A base class and an anonymous member have an empty name.
    #[derive(Debug)]
    pub struct Field {
        /// The member's name.
        name: &'static str,
        /// The member's type.
        ty: &'static Type,
        /// The offset in bytes. `None` if the layout of the whole is unknown.
        offset: Option<u64>,
    }
}

impl Type {
    /// The name in C, such as `uint`, `float4*` or `Particle[2]`. An unknown type keeps its spelling.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The form of the type.
    pub const fn kind(&self) -> TypeKind {
        self.kind
    }

    /// The size in bytes. `None` if the type has none, or if any part of it is unknown.
    pub const fn size(&self) -> Option<u64> {
        match self.layout {
            Some([size, _]) => Some(size),
            None => None,
        }
    }

    /// The alignment in bytes, where there is a size.
    pub const fn align(&self) -> Option<u64> {
        match self.layout {
            Some([_, align]) => Some(align),
            None => None,
        }
    }

    /// The number type of a scalar, of a vector's lanes, or beneath an enum.
    pub const fn scalar(&self) -> Option<Scalar> {
        self.scalar
    }

    /// What a pointer points to, or what an array holds.
    pub const fn element(&self) -> Option<&'static Type> {
        self.element
    }

    /// The lanes of a vector, or the length of an array if that is known.
    pub const fn count(&self) -> Option<u64> {
        self.count
    }

    /// The members of a struct or union, without its bit-fields.
    pub const fn fields(&self) -> &'static [Field] {
        self.fields
    }
}
