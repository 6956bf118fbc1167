//! Device types and their layout.

use super::record::record;
use crate::{Scalar, TypeKind};

record! {
    /// A type as the device's compiler sees it: typedefs resolved, qualifiers dropped.
    #[derive(Debug)]
    pub struct Type {
        /// The name in C, such as `uint`, `float4*` or `Particle[2]`. An unknown type keeps its spelling.
        name: &'static str,
        /// The form of the type.
        kind: TypeKind,
        /// The number type of a scalar, of a vector's lanes, or beneath an enum.
        scalar: Option<Scalar>,
        /// What a pointer points to, or what an array holds.
        element: Option<&'static Type>,
        /// The lanes of a vector, or the length of an array if that is known.
        count: Option<u64>,
        /// The members of a struct or union, without its bit-fields.
        fields: &'static [Field];
        /// Size and alignment.
        layout: Option<[u64; 2]>,
        #[cfg_attr(not(feature = "opencl3-0_12"), allow(dead_code))]
        enumerators: &'static [(&'static str, i128)],
    }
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
}
