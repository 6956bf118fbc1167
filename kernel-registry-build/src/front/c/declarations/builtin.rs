//! Reading the types that need no declaration.

use std::sync::Arc;

use kernel_registry::Scalar::Bool;

use super::Parser;
use super::attributes::Vector;
use super::ty::Ty;
use crate::front::c::builtin::{arithmetic, integer_scalar, vector};
use crate::front::c::{IntegerType, Keyword, Symbol, Token};
use crate::ir::{Shape, Type};

/// The keywords of an arithmetic type, in any order: a bit for each, and one more for a second `long`.
#[derive(Clone, Copy)]
pub struct Words(u32);

impl Words {
    pub const NONE: Self = Self(0);
    const LONG_LONG: u32 = 1 << 31;

    /// False if the keyword is none of them.
    pub fn add(&mut self, keyword: Keyword) -> bool {
        if !keyword.is_type_word() {
            return false;
        }
        self.0 |=
            if self.has(keyword) && matches!(keyword, Keyword::Long) { Self::LONG_LONG } else { 1 << keyword as u32 };
        true
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn has(self, keyword: Keyword) -> bool {
        self.0 & 1 << keyword as u32 != 0
    }

    /// The type's name in C++, without `unsigned`.
    fn base(self) -> Option<&'static str> {
        use Keyword::*;
        Some(match () {
            () if self.has(Complex) || (self.has(Long) && self.has(Double)) => return Option::None,
            () if self.has(Void) => "void",
            () if self.has(Bool) => "bool",
            () if self.has(Float) => "float",
            () if self.has(Double) => "double",
            () if self.has(Char) && self.has(Signed) => "signed char",
            () if self.has(Char) => "char",
            () if self.has(Short) => "short",
            () if self.has(Int128) => "__int128",
            () if self.0 & Self::LONG_LONG != 0 => "long long",
            () if self.has(Long) => "long",
            () => "int",
        })
    }
}

impl Parser<'_> {
    pub(super) fn arithmetic(&mut self, words: Words) -> Option<Arc<Type>> {
        let target = self.target;
        let make = || arithmetic(words.base()?, words.has(Keyword::Unsigned), target);
        self.env.arithmetic.entry(words.0).or_insert_with(make).clone()
    }

    /// The type of this qualified name, if the compiler or its headers define one.
    pub(super) fn builtin(&mut self, name: Symbol) -> Option<Ty> {
        let (text, target) = (self.symbols.text(name), self.target);
        let make = || {
            let ty = (target.dialect.builtin_type)(text, target)?;
            let is_pointer_sized = POINTER_SIZED.iter().any(|name| text.rsplit(':').next() == Some(name));
            Some(Ty::new(if is_pointer_sized && target.dialect.has_host_code { ty.pointer_sized() } else { ty }))
        };
        self.env.builtins.entry(name).or_insert_with(make).clone()
    }

    /// The vector that `ext_vector_type` or `vector_size` makes of a scalar.
    pub(super) fn vector_by_attribute(&mut self, element: &Type, size: Vector, name: Token) -> Option<Arc<Type>> {
        let Shape::Scalar(scalar) = element.shape else { return None };
        let lanes = match size {
            Vector::Lanes(lanes) => lanes,
            Vector::Bytes(bytes) => bytes / scalar.size(),
        };
        let lanes = u8::try_from(lanes).ok().filter(|&lanes| lanes > 0 && scalar != Bool)?;
        // Beyond 16 bytes, GCC aligns by the host's instruction set.
        let is_certain = !self.target.dialect.has_host_code || u64::from(lanes) * scalar.size() <= 16;
        is_certain.then(|| vector(&self.qualified_name(name.symbol), scalar, lanes))
    }
}

const POINTER_SIZED: [&str; 5] = ["size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

/// The name of a type of which only the width and the sign are known: `long` or `long long`, `int` or an enum.
pub const SOME_INTEGER: &str = "(integer)";

/// A type for the value of a constant expression.
pub fn integer(ty: IntegerType) -> Arc<Type> {
    let kind = if ty.bits == 1 { Bool } else { integer_scalar(u64::from(ty.bits / 8), ty.signed) };
    Type::scalar(SOME_INTEGER, kind)
}
