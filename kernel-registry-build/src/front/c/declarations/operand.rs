//! The types of expressions, as far as `sizeof`, `typeof` and `offsetof` in a declaration need them.

use kernel_registry::Scalar;

use super::Parser;
use super::scope::Entity;
use super::ty::Ty;
use crate::base::limits;
use crate::front::c::{Integer, IntegerType, Kind, Token, string_length, symbol};
use crate::ir::{Field, Shape, Type};

impl Parser<'_> {
    /// The type that these tokens spell, or that of the object that they name.
    pub(super) fn operand_type(&mut self, operand: &[Token]) -> Option<Ty> {
        if let Some(ty) = self.known_type(operand) {
            return Some(ty);
        }
        let mut parser = self.on(operand)?;
        parser.unary_type().filter(|_| parser.tokens.is_empty())
    }

    /// Reads a type in parentheses, a cast of a number, or an object with `*`, `[…]`, `.` and `->`.
    pub(super) fn unary_type(&mut self) -> Option<Ty> {
        let stars = self.tokens.iter().take(limits::NESTING).take_while(|token| token.is(symbol::STAR)).count();
        self.take(stars);
        let mut ty = self.primary_type()?;
        loop {
            ty = match self.peek().spelling(self.symbols) {
                "[" => self.group(symbol::OPEN_BRACKET).and(ty.without_reference().target())?,
                "." => self.member_type(&ty.without_reference())?,
                "->" => self.member_type(&ty.without_reference().target()?)?,
                _ => break,
            };
        }
        (0..stars).try_fold(ty, |ty, _| Some(self.complete(&ty.without_reference().target()?)))
    }

    fn primary_type(&mut self) -> Option<Ty> {
        if let Some(inside) = self.group(symbol::OPEN_PAREN) {
            if self.peek().kind == Kind::Number {
                self.advance();
            }
            return self.operand_type(inside);
        }
        if self.peek().kind == Kind::String {
            let length = string_length(self.advance().spelling(self.symbols))?;
            return Some(Ty::new(Type::array(Type::scalar("char", Scalar::I8), Some(length + 1), "")));
        }
        let Entity::Value(ty, _) = self.name()? else { return None };
        ty
    }

    /// Reads `.name` or `->name`.
    fn member_type(&mut self, record: &Ty) -> Option<Ty> {
        let [_, name] = *self.take(2) else { return None };
        let record = self.complete(record);
        if !self.target.is_cpp() {
            return Some(Ty::new(field(&record.ty, name.spelling(self.symbols))?.ty.clone()));
        }
        // Only the member's declaration tells a reference from a pointer.
        match self.look_up_member(&record, name.symbol) {
            Some(Entity::Value(ty, _)) => ty,
            _ => None,
        }
    }

    /// Reads `offsetof(T, member)`.
    pub(super) fn offset_of(&mut self) -> Option<u64> {
        self.advance();
        let [ty @ .., _, name] = self.group(symbol::OPEN_PAREN)? else { return None };
        let record = self.known_type(ty)?;
        field(&record.ty, name.spelling(self.symbols))?.offset
    }

    /// Reads OpenCL's `vec_step(T)`.
    pub(super) fn vec_step(&mut self) -> Option<Integer> {
        self.advance();
        let lanes = match self.unary_type()?.ty.shape {
            Shape::Scalar(_) => 1,
            Shape::Vector(_, 3) => 4,
            Shape::Vector(_, lanes) => lanes,
            _ => return None,
        };
        Some(Integer::new(lanes.into(), IntegerType::signed(32)))
    }
}

fn field<'t>(record: &'t Type, name: &str) -> Option<&'t Field> {
    let Shape::Record(record) = &record.shape else { return None };
    record.fields.iter().find(|field| field.name == name)
}
