//! Device types: immutable, shared, and free of qualifiers and typedefs.

use std::sync::Arc;

use kernel_registry::{Scalar, TypeKind};

use crate::base::hash::{mix, mix_str};
use crate::base::limits;

pub struct Type {
    /// As C spells it.
    pub name: String,
    /// `None` if it has no size, or if the size is not known.
    pub layout: Option<Layout>,
    pub shape: Shape,
    /// Equal for equal types, whichever module they come from.
    pub fingerprint: u64,
    depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

#[derive(Clone)]
pub enum Shape {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Pointer(Arc<Type>),
    Array(Arc<Type>, Option<u64>),
    Record(Record),
    Enum(Option<Scalar>, Vec<Enumerator>),
    Image,
    Sampler,
    /// A handle or a toolkit struct, of which only the layout is known, if that.
    Opaque,
    Function,
    /// A struct that is declared and not defined. The number is the reader's key to a later definition.
    Incomplete(u32),
    Unknown,
}

#[derive(Clone)]
pub struct Record {
    pub is_union: bool,
    pub fields: Vec<Field>,
    /// The size without the tail padding that a derived class may reuse. Zero for an empty class.
    pub data_size: Option<u64>,
    /// Whether it is a POD in the sense of C++03, which is what the Itanium ABI asks. `None` where compilers differ.
    pub is_pod: Option<bool>,
    /// The empty classes at its offset 0, itself included, by a hash of their names.
    pub empty_classes: Vec<u64>,
}

#[derive(Clone)]
pub struct Field {
    /// Empty for a base class or an anonymous member.
    pub name: String,
    pub ty: Arc<Type>,
    pub offset: Option<u64>,
}

#[derive(Clone)]
pub struct Enumerator {
    pub name: String,
    pub value: Option<i128>,
}

/// Templates and typedefs can double a name at every step.
const LONGEST_NAME: usize = 1024;

impl Type {
    pub fn new(mut name: String, layout: Option<Layout>, shape: Shape) -> Arc<Self> {
        let mut fingerprint = mix_str(layout.map_or(0, |layout| mix(layout.size, layout.align)), &name);
        let mut depth = 0;
        let mut add_part = |part: &Type, detail: u64| {
            depth = depth.max(part.depth + 1);
            fingerprint = mix(mix(fingerprint, part.fingerprint), detail);
        };
        match &shape {
            Shape::Pointer(part) | Shape::Array(part, _) => add_part(part, 0),
            Shape::Record(record) => {
                record
                    .fields
                    .iter()
                    .for_each(|field| add_part(&field.ty, mix_str(field.offset.unwrap_or(!0), &field.name)));
            }
            Shape::Enum(scalar, enumerators) => {
                let add = |hash, item: &Enumerator| mix(mix_str(hash, &item.name), item.value.unwrap_or(0) as u64);
                fingerprint = enumerators.iter().fold(mix(fingerprint, scalar.map_or(!0, |scalar| scalar as u64)), add);
            }
            Shape::Scalar(scalar) | Shape::Vector(scalar, _) => fingerprint = mix(fingerprint, *scalar as u64),
            _ => {}
        }
        if depth > limits::NESTING || name.len() > LONGEST_NAME {
            name = name.chars().take(LONGEST_NAME / 8).collect();
            return Self::unknown(name + "...");
        }
        let mut ty = Self { name, layout, shape, fingerprint, depth };
        ty.fingerprint = mix(fingerprint, ty.kind() as u64);
        Arc::new(ty)
    }

    pub fn unknown(spelling: String) -> Arc<Self> {
        Self::new(spelling, None, Shape::Unknown)
    }

    pub fn pointer(pointee: Arc<Type>, size: u64) -> Arc<Self> {
        let name = match pointee.shape {
            Shape::Array(..) => pointee.name.replacen('[', "(*)[", 1),
            _ => [&pointee.name, "*"].concat(),
        };
        Self::new(name, Some(Layout { size, align: size }), Shape::Pointer(pointee))
    }

    /// `bound` is how the length is spelled if it is unknown.
    pub fn array(element: Arc<Type>, length: Option<u64>, bound: &str) -> Arc<Self> {
        let bound = length.map_or_else(|| bound.to_owned(), |length| length.to_string());
        let (inner, extents) = element.name.split_at(element.innermost().name.len().min(element.name.len()));
        let size = element.layout.zip(length).and_then(|(layout, length)| layout.size.checked_mul(length));
        let layout = element.layout.zip(size.filter(|&size| size < Layout::LARGEST));
        let layout = layout.map(|(element, size)| Layout { size, ..element });
        Self::new(format!("{inner}[{bound}]{extents}"), layout, Shape::Array(element, length))
    }

    pub fn renamed(&self, name: String) -> Arc<Self> {
        Self::new(name, self.layout, self.shape.clone())
    }

    /// The name without `struct`, `union` or `enum`.
    pub fn bare_name(&self) -> &str {
        ["struct ", "union ", "enum "].iter().find_map(|tag| self.name.strip_prefix(tag)).unwrap_or(&self.name)
    }

    /// The type beneath all array extents.
    pub fn innermost(&self) -> &Type {
        match &self.shape {
            Shape::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    pub fn is_integer(&self) -> bool {
        use Scalar::*;
        matches!(self.shape, Shape::Scalar(I8 | U8 | I16 | U16 | I32 | U32 | I64 | U64))
    }

    pub fn size(&self) -> Option<u64> {
        self.layout.map(|layout| layout.size)
    }

    /// Whether it ought to have a size, and that size could not be worked out.
    pub fn lacks_size(&self) -> bool {
        self.layout.is_none()
            && matches!(self.shape, Shape::Unknown | Shape::Record(_) | Shape::Array(..) | Shape::Enum(..))
    }

    pub fn kind(&self) -> TypeKind {
        match &self.shape {
            Shape::Void => TypeKind::Void,
            Shape::Scalar(_) => TypeKind::Scalar,
            Shape::Vector(..) => TypeKind::Vector,
            Shape::Pointer(_) => TypeKind::Pointer,
            Shape::Array(..) => TypeKind::Array,
            Shape::Record(record) if record.is_union => TypeKind::Union,
            Shape::Record(_) => TypeKind::Struct,
            Shape::Enum(..) => TypeKind::Enum,
            Shape::Image => TypeKind::Image,
            Shape::Sampler => TypeKind::Sampler,
            Shape::Opaque | Shape::Function | Shape::Incomplete(_) => TypeKind::Opaque,
            Shape::Unknown => TypeKind::Unknown,
        }
    }
}

impl Layout {
    /// No device has room for more, and sums of such sizes in bits cannot overflow.
    pub const LARGEST: u64 = 1 << 48;
}
