//! A type with the qualifiers that the model's types leave out.

use std::sync::Arc;

use kernel_registry::{Access, AddressSpace};

use crate::front::c::{Keyword, Symbol, symbol};
use crate::ir::{Layout, Shape, Type};

#[derive(Clone)]
pub struct Ty {
    pub ty: Arc<Type>,
    /// For an array, those of its elements.
    pub qualifiers: Qualifiers,
    /// For a pointer, those of what it points to.
    pub pointee: Qualifiers,
    /// An alignment from a typedef, which holds for members but leaves the size as it is.
    pub align: Option<u64>,
    /// The scope of a class's or an enum's members.
    pub members: Symbol,
    /// A reference is a pointer as a member or a parameter, but not to `sizeof` or to a template.
    pub is_reference: bool,
}

#[derive(Clone, Copy)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_restrict: bool,
    pub space: Option<AddressSpace>,
    pub access: Option<Access>,
}

impl Ty {
    pub fn new(ty: Arc<Type>) -> Self {
        let (qualifiers, pointee) = (Qualifiers::NONE, Qualifiers::NONE);
        Self { ty, qualifiers, pointee, align: None, members: symbol::EMPTY, is_reference: false }
    }

    pub fn unknown(spelling: String) -> Self {
        Self::new(Type::unknown(spelling))
    }

    pub fn pointer(self, size: u64) -> Self {
        Self { pointee: self.qualifiers, ..Self::new(Type::pointer(self.ty, size)) }
    }

    /// What a pointer or a reference leads to, or an element of an array.
    pub fn target(&self) -> Option<Self> {
        match &self.ty.shape {
            Shape::Pointer(target) => Some(Self { qualifiers: self.pointee, ..Self::new(target.clone()) }),
            Shape::Array(element, _) => Some(Self { ty: element.clone(), ..self.clone() }),
            _ => None,
        }
    }

    pub fn without_reference(self) -> Self {
        self.target().filter(|_| self.is_reference).unwrap_or(self)
    }

    pub fn layout(&self) -> Option<Layout> {
        self.ty.layout.map(|layout| Layout { align: self.align.unwrap_or(layout.align), ..layout })
    }
}

impl Qualifiers {
    pub const NONE: Self = Self { is_const: false, is_restrict: false, space: None, access: None };

    /// False if the keyword is no qualifier.
    pub fn add(&mut self, keyword: Keyword) -> bool {
        match keyword {
            Keyword::Const => self.is_const = true,
            Keyword::Volatile => {}
            Keyword::Restrict => self.is_restrict = true,
            // `__constant__ __device__` is constant memory, in either order.
            Keyword::Global => self.space = self.space.or(Some(AddressSpace::Global)),
            Keyword::Constant => self.space = Some(AddressSpace::Constant),
            Keyword::Local => self.space = Some(AddressSpace::Local),
            Keyword::Private => self.space = Some(AddressSpace::Private),
            Keyword::Generic => self.space = Some(AddressSpace::Generic),
            Keyword::ReadOnly => self.access = Some(Access::ReadOnly),
            Keyword::WriteOnly => self.access = Some(Access::WriteOnly),
            Keyword::ReadWrite => self.access = Some(Access::ReadWrite),
            _ => return false,
        }
        true
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_restrict: self.is_restrict || other.is_restrict,
            space: self.space.or(other.space),
            access: self.access.or(other.access),
        }
    }
}
