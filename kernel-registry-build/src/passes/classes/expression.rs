//! Expressions as values.

use kernel_registry::Scalar;

use super::Written;
use super::function::Body;
use super::places::is_place;
use super::types::Space;
use crate::ir::code::{Expr, ExprKind, Operator};
use crate::ir::{Shape, Type};

/// The precedences above those of the binary operators.
pub const PREFIX: u8 = 13;
pub const POSTFIX: u8 = 14;

/// The text of an expression.
pub struct Piece {
    pub text: String,
    pub precedence: u8,
    /// Where it lies, or for a pointer where that leads.
    pub space: Space,
}

impl Piece {
    pub fn new(text: String, precedence: u8) -> Self {
        Self { text, precedence, space: Space::Private }
    }

    pub fn name(text: impl Into<String>) -> Self {
        Self::new(text.into(), POSTFIX)
    }

    pub fn in_space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Where this precedence is needed.
    pub fn operand(&self, least: u8) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn argument(&self) -> String {
        self.operand(Operator::ASSIGNMENT)
    }

    /// `- -a` needs its space, so a prefix takes parentheses from another.
    pub fn after(&self, prefix: &str) -> Self {
        let least = if self.text.starts_with(['-', '+', '&']) { POSTFIX } else { PREFIX };
        Self::new(format!("{prefix}{}", self.operand(least)), PREFIX).in_space(self.space)
    }

    pub fn before(&self, suffix: &str) -> Self {
        Self::name(self.operand(POSTFIX) + suffix).in_space(self.space)
    }

    /// Compilers warn of a mix of the operators beneath `+` that has no parentheses.
    pub fn with(&self, operator: Operator, right: &Self) -> Self {
        let own = operator.precedence();
        let least =
            |it: &Self, least| if matches!(own, 3 | 5..=7 | 10) && it.precedence != own { PREFIX } else { least };
        let (left, right) =
            (self.operand(least(self, own + u8::from(operator.compares()))), right.operand(least(right, own + 1)));
        let space = if operator == Operator::Comma { "" } else { " " };
        Self::new(format!("{left}{space}{} {right}", operator.spelling()), own).in_space(self.space)
    }
}

impl Body<'_, '_> {
    pub fn value(&mut self, it: &Expr) -> Written<Piece> {
        let at = it.words.start;
        let piece = match &it.kind {
            ExprKind::Literal(number) => {
                let text = self.to.literal(*number);
                Piece::new(text.clone(), if text.starts_with('-') { PREFIX } else { POSTFIX })
            }
            ExprKind::Constant(index) if !is_place(it, self.to.code) => Piece::name(self.to.constant(*index)? + "()"),
            ExprKind::Variable(_) | ExprKind::Constant(_) | ExprKind::Object | ExprKind::Deref(_) => self.place(it)?,
            ExprKind::Field(..) | ExprKind::Index(..) => self.part(it, false)?,
            ExprKind::Address(place) => self.address(place, false)?,
            ExprKind::Unary(Operator::Not, a) => self.truth(a)?.after("!"),
            ExprKind::Unary(operator, a) => self.operand_of(it, *operator, 1, a)?.after(operator.spelling()),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), a, b) => {
                self.truth(a)?.with(*operator, &self.truth(b)?)
            }
            ExprKind::Binary(operator, a, b) => {
                let (a, b) = (self.operand_of(it, *operator, 2, a)?, self.value(b)?);
                a.with(*operator, &b).in_space(if *operator == Operator::Comma { b.space } else { a.space })
            }
            ExprKind::Assign(operator, target, value) => {
                let mut piece = self.value(value)?;
                // Pipelines do not know every type, and must see that such a sum is rounded at each step.
                if operator.is_some() && target.ty.is_integer() && value.ty.is_floating() {
                    piece = piece.after(&format!("({})", self.to.type_name(&value.ty, at)?));
                }
                self.assignment(it, *operator, target, piece)?
            }
            ExprKind::Step { operator, place, is_postfix } => {
                let (place, sign) = (self.place(place)?, operator.spelling().repeat(2));
                if *is_postfix { place.before(&sign) } else { place.after(&sign) }
            }
            ExprKind::Select(all) => {
                let branches = [self.value(&all[1])?, self.value(&all[2])?];
                self.select(&all[0], branches, it.ty.pointee().is_some())?
            }
            ExprKind::Convert(inner) => self.converted(inner, &it.ty, at)?,
            ExprKind::Call(callee, arguments) if is_place(it, self.to.code) => {
                self.call(callee, arguments, it)?.after("*")
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, it)?,
            ExprKind::List(items) => self.list(items, it)?,
            ExprKind::SizeOf(ty) => {
                match ty.size().or(ty.number().map(Scalar::size)).filter(|_| ty.innermost().number().is_some()) {
                    Some(size) => Piece::name(size.to_string()).after(&format!("({})", self.to.scalar(Scalar::U64))),
                    None => {
                        return self
                            .fault(at, format!("the size of `{}` differs between the host and the devices", ty.name));
                    }
                }
            }
            ExprKind::Unknown(reason, operands) => {
                // The first cause is the one to tell.
                operands
                    .iter()
                    .filter(|it| it.ty.is_unknown() && !matches!(it.kind, ExprKind::List(_)))
                    .try_for_each(|it| self.value(it).map(drop))?;
                return self.fault(at, reason);
            }
        };
        match it.kind {
            _ if !it.ty.is_unknown() => Ok(piece),
            ExprKind::Variable(_) | ExprKind::Field(..) | ExprKind::Call(..) => {
                self.to.type_name(&it.ty, at).map(|_| piece)
            }
            _ => self.fault(
                at,
                format!("`{}` is not translated for operands of these types", self.to.code.quote(&it.words)),
            ),
        }
    }

    /// The first operand of an operator, which may have to be defined.
    fn operand_of(&mut self, it: &Expr, operator: Operator, operands: usize, first: &Expr) -> Written<Piece> {
        if matches!(it.ty.shape, Shape::Vector(..)) && operator != Operator::Comma {
            self.to.vector_operator(operator, operands, &it.ty, it.words.start);
        }
        self.value(first)
    }

    pub fn number(&mut self, it: &Expr) -> Written<Piece> {
        let piece = self.value(it)?;
        if it.ty.number().is_some() {
            Ok(piece)
        } else {
            self.fault(it.words.start, format!("`{}` is no number", it.ty.name))
        }
    }

    /// As a condition.
    pub fn truth(&mut self, it: &Expr) -> Written<Piece> {
        match it.ty.pointee().is_some() || it.ty.is_floating() && it.ty.number().is_some() {
            true => Ok(self.value(it)?.with(Operator::Unequal, &Piece::name("0"))),
            false => self.number(it),
        }
    }

    pub fn select(&mut self, condition: &Expr, [a, b]: [Piece; 2], are_pointers: bool) -> Written<Piece> {
        if are_pointers && a.space != b.space {
            return self.fault(
                condition.words.start,
                "both sides of this `?:` must lead into locals, or both into buffers and members",
            );
        }
        let text = format!("{} ? {} : {}", self.truth(condition)?.operand(3), a.argument(), b.operand(3));
        Ok(Piece::new(text, Operator::ASSIGNMENT).in_space(a.space))
    }

    pub fn assignment(
        &mut self,
        it: &Expr,
        operator: Option<Operator>,
        target: &Expr,
        mut value: Piece,
    ) -> Written<Piece> {
        let (place, at, mut sign) = (self.place(target)?, it.words.start, operator.map_or("", Operator::spelling));
        match (operator, &target.ty.shape) {
            (_, Shape::Array(..)) => return self.fault(at, "an array or a container cannot be assigned as a whole"),
            (None, Shape::Pointer(_)) if place.space != value.space => {
                return self.fault(at, "a pointer must always lead into locals, or always into buffers and members");
            }
            (Some(operator), Shape::Vector(..)) => self.to.vector_operator(operator, 0, &target.ty, at),
            (Some(operator), Shape::Scalar(Scalar::Bool)) => {
                if target.parts().any(|it| it.target().is_some() || matches!(it.kind, ExprKind::Call(..))) {
                    return self.fault(at, "this `bool` would be named twice: bind a reference to it first");
                }
                (value, sign) = (place.with(operator, &value).with(Operator::Unequal, &Piece::name("0")), "");
            }
            _ => {}
        }
        Ok(Piece::new(format!("{} {sign}= {}", place.operand(PREFIX), value.argument()), Operator::ASSIGNMENT)
            .in_space(place.space))
    }

    fn converted(&mut self, inner: &Expr, ty: &Type, at: usize) -> Written<Piece> {
        let piece = self.value(inner)?;
        let element = inner.ty.parts().next().filter(|_| matches!(inner.ty.shape, Shape::Array(_, Some(_))));
        Ok(match (&ty.shape, inner.ty.number()) {
            _ if inner.ty.is_same(ty) || element.zip(ty.pointee()).is_some_and(|(a, b)| a.is_same(b)) => piece,
            (Shape::Void, _) => piece.after("(void)"),
            (Shape::Scalar(Scalar::Bool), Some(_)) => piece.with(Operator::Unequal, &Piece::name("0")),
            (Shape::Scalar(_) | Shape::Enum(..), Some(from)) if Some(from) == ty.number() => piece,
            (Shape::Scalar(_) | Shape::Enum(..), Some(_)) => piece.after(&format!("({})", self.to.type_name(ty, at)?)),
            (Shape::Vector(..), _) => {
                Piece::name(format!("{}({})", self.to.vector_conversion(&inner.ty, ty, at)?, piece.argument()))
            }
            _ => {
                return self
                    .fault(at, format!("a conversion from `{}` to `{}` is not translated", inner.ty.name, ty.name));
            }
        })
    }

    fn list(&mut self, items: &[Expr], it: &Expr) -> Written<Piece> {
        let name = self.to.type_name(&it.ty, it.words.start)?;
        let text = match it.ty.shape {
            _ if items.is_empty() => self.to.zero(&it.ty, &name),
            Shape::Vector(..) => {
                let lanes = items.iter().map(|it| Ok(self.value(it)?.argument())).collect::<Written<Vec<_>>>()?;
                self.to.vector(&it.ty, lanes.into_iter())
            }
            _ if self.to.syntax.is_cpp => name + &self.initializer(it)?,
            _ => format!("({name}){}", self.initializer(it)?),
        };
        Ok(Piece::new(text, PREFIX))
    }

    /// A value where braces may stand.
    pub fn initializer(&mut self, it: &Expr) -> Written<String> {
        match (&it.kind, &it.ty.shape) {
            (ExprKind::List(items), Shape::Record(_) | Shape::Array(..)) => {
                let items = items.iter().map(|item| self.item(item)).collect::<Written<Vec<_>>>()?;
                Ok(format!(
                    "{{{}}}",
                    if items.is_empty() && !self.to.syntax.is_cpp { "0".into() } else { items.join(", ") }
                ))
            }
            (_, Shape::Array(..)) => {
                self.value(it).and_then(|_| self.fault(it.words.start, "an array must be initialised with braces"))
            }
            _ => Ok(self.value(it)?.argument()),
        }
    }

    /// C++ narrows nothing in braces, and a `bool` or an operator's result is an `int` by now.
    fn item(&mut self, it: &Expr) -> Written<String> {
        match it.ty.number().filter(|it| it.size() < 4 && self.to.syntax.is_cpp) {
            Some(scalar) => Ok(self.value(it)?.after(&format!("({})", self.to.scalar(scalar))).text),
            None => self.initializer(it),
        }
    }
}
