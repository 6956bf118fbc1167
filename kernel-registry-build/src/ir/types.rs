//! Device types: immutable, shared, and free of qualifiers and typedefs.

use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::Arc;

use kernel_registry::{Scalar, TypeKind};

use super::Name;
use crate::base::{Set, hash, limits};

/// Types are equal if their names, layouts and parts are, whichever module they come from.
#[derive(Clone)]
pub struct Type {
    /// As C spells it.
    pub name: String,
    pub naming: Naming,
    /// `None` if it has no size, or if the size is not known.
    pub layout: Option<Layout>,
    pub shape: Shape,
    /// Whether it was written as `size_t` or one of its kin. It still has the name of the integer beneath.
    pub is_pointer_sized: bool,
    pub(super) hash: u64,
    depth: usize,
}

#[derive(Clone)]
pub enum Naming {
    /// By the language's own words, such as `unsigned int` or `Point*`.
    Spelled,
    /// By a declaration, in the sources or in a toolkit's header.
    Declared(Name),
    /// A struct, union or enum with neither a tag nor a typedef.
    Unnamed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// The empty classes at its offset 0, itself included, by name.
    pub empty_classes: Vec<Arc<str>>,
}

#[derive(Clone)]
pub struct Field {
    /// Empty for a base class or an anonymous member.
    pub name: String,
    pub ty: Arc<Type>,
    pub offset: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Enumerator {
    pub name: String,
    pub value: Option<i128>,
}

/// Templates and typedefs can double a name at every step.
const LONGEST_NAME: usize = 1024;

impl Type {
    pub fn new(name: String, layout: Option<Layout>, shape: Shape) -> Arc<Self> {
        Self::with_naming(name, Naming::Spelled, layout, shape)
    }

    pub fn with_naming(mut name: String, naming: Naming, layout: Option<Layout>, shape: Shape) -> Arc<Self> {
        let mut hash = hash::mix_str(layout.map_or(0, |layout| hash::mix(layout.size, layout.align)), &name);
        let mut depth = 0;
        let mut add_part = |part: &Type, detail: u64| {
            depth = depth.max(part.depth + 1);
            hash = hash::mix(hash::mix(hash, part.hash), detail);
        };
        match &shape {
            Shape::Pointer(part) | Shape::Array(part, _) => add_part(part, 0),
            Shape::Record(Record { fields, .. }) => {
                fields.iter().for_each(|it| add_part(&it.ty, hash::mix_str(it.offset.unwrap_or(!0), &it.name)));
            }
            Shape::Enum(_, enumerators) => {
                let add = |hash, it: &Enumerator| hash::mix(hash::mix_str(hash, &it.name), it.value.unwrap_or(0) as _);
                hash = enumerators.iter().fold(hash, add);
            }
            _ => {}
        }
        if depth > limits::NESTING || name.len() > LONGEST_NAME {
            name = name.chars().take(LONGEST_NAME / 8).collect();
            return Self::unknown(name + "...");
        }
        Arc::new(Self { name, naming, layout, shape, is_pointer_sized: false, hash, depth })
    }

    pub fn sizeless(name: impl Into<String>, shape: Shape) -> Arc<Self> {
        Self::new(name.into(), None, shape)
    }

    pub fn unknown(spelling: String) -> Arc<Self> {
        Self::sizeless(spelling, Shape::Unknown)
    }

    pub fn scalar(name: &str, scalar: Scalar) -> Arc<Self> {
        Self::new(name.into(), Layout::natural(scalar.size()), Shape::Scalar(scalar))
    }

    pub fn pointer(pointee: Arc<Type>, size: u64) -> Arc<Self> {
        let name = match pointee.shape {
            Shape::Array(..) => pointee.name.replacen('[', "(*)[", 1),
            _ => [&pointee.name, "*"].concat(),
        };
        Self::new(name, Layout::natural(size), Shape::Pointer(pointee))
    }

    pub fn void_pointer(size: u64) -> Arc<Self> {
        Self::pointer(Self::sizeless("void", Shape::Void), size)
    }

    /// `bound` is how the length is spelled if it is unknown.
    pub fn array(element: Arc<Type>, length: Option<u64>, bound: &str) -> Arc<Self> {
        let bound = length.map_or_else(|| bound.to_owned(), |length| length.to_string());
        let innermost = &*element.innermost().name;
        let (inner, extents) = element.name.strip_prefix(innermost).map_or((&*element.name, ""), |it| (innermost, it));
        let size = element.layout.zip(length).and_then(|(layout, length)| layout.size.checked_mul(length));
        let layout = element.layout.zip(size.filter(|&size| size < Layout::LARGEST));
        let layout = layout.map(|(element, size)| Layout { size, ..element });
        Self::new(format!("{inner}[{bound}]{extents}"), layout, Shape::Array(element, length))
    }

    pub fn pointer_sized(&self) -> Arc<Self> {
        Arc::new(Self { is_pointer_sized: true, hash: hash::mix(self.hash, 1), ..self.clone() })
    }

    pub fn renamed(&self, name: Name) -> Arc<Self> {
        Self::with_naming(name.to_string(), Naming::Declared(name), self.layout, self.shape.clone())
    }

    /// The same name for another layout and shape.
    pub fn reshaped(&self, layout: Option<Layout>, shape: Shape) -> Arc<Self> {
        Self::with_naming(self.name.clone(), self.naming.clone(), layout, shape)
    }

    /// The name without `struct`, `union` or `enum`, if it has one.
    pub fn own_name(&self) -> Option<&str> {
        match &self.naming {
            Naming::Spelled => Some(&self.name),
            Naming::Declared(name) => Some(name),
            Naming::Unnamed => None,
        }
    }

    /// Whether a build script may mean it by this name. `struct` may be left out, and `half` is CUDA's `__half` too.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name
            || self.own_name() == Some(name)
            || (!matches!(self.shape, Shape::Record(_)) && self.name.strip_prefix("__") == Some(name))
    }

    /// The types that it is made of: its pointee, its element or its fields.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Arc<Type>> {
        let (inner, fields) = match &self.shape {
            Shape::Pointer(inner) | Shape::Array(inner, _) => (Some(inner), &[][..]),
            Shape::Record(record) => (None, &record.fields[..]),
            _ => (None, &[][..]),
        };
        inner.into_iter().chain(fields.iter().map(|field| &field.ty))
    }

    /// Whether the two are equal if their parts are.
    fn has_outline_of(&self, other: &Self) -> bool {
        let has_shape = match (&self.shape, &other.shape) {
            (Shape::Scalar(a), Shape::Scalar(b)) => a == b,
            (Shape::Vector(a, a_lanes), Shape::Vector(b, b_lanes)) => (a, a_lanes) == (b, b_lanes),
            (Shape::Enum(a, a_values), Shape::Enum(b, b_values)) => (a, a_values) == (b, b_values),
            (Shape::Record(a), Shape::Record(b)) => {
                a.fields.iter().map(|it| (&it.name, it.offset)).eq(b.fields.iter().map(|it| (&it.name, it.offset)))
            }
            _ => true,
        };
        has_shape && self.name == other.name && self.layout == other.layout && self.kind() == other.kind()
    }

    /// The type beneath all array extents.
    pub fn innermost(&self) -> &Type {
        match &self.shape {
            Shape::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// Whether it is a pointer, or has one in a member or an element.
    pub fn holds_pointer(&self) -> bool {
        let (mut open, mut seen) = (vec![self], Set::default());
        while let Some(ty) = open.pop() {
            if matches!(ty.shape, Shape::Pointer(_)) {
                return true;
            }
            open.extend(ty.parts().map(|part| &**part).filter(|&part| seen.insert(part)));
        }
        false
    }

    #[cfg_attr(not(feature = "pipelines"), expect(dead_code))]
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

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        if ptr::eq(self, other) {
            return true;
        }
        if self.hash != other.hash {
            return false;
        }
        // Types share their parts, so recursion could take exponential time.
        let (mut open, mut seen) = (vec![(self, other)], Set::default());
        while let Some((a, b)) = open.pop() {
            if !a.has_outline_of(b) {
                return false;
            }
            let parts = a.parts().zip(b.parts()).filter(|(a, b)| !Arc::ptr_eq(a, b));
            let parts = parts.map(|(a, b)| (&**a, &**b));
            open.extend(parts.filter(|&(a, b)| seen.insert([a, b].map(ptr::from_ref))));
        }
        true
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Layout {
    /// No device has room for more, and sums of such sizes in bits cannot overflow.
    pub const LARGEST: u64 = 1 << 48;

    /// Aligned to its size.
    pub fn natural(size: u64) -> Option<Self> {
        Some(Self { size, align: size })
    }
}
