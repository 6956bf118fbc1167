//! The types of operators' results. An operator of a struct becomes a call.

use std::sync::Arc;

use kernel_registry::Scalar::*;

use super::expression::unknown;
use super::{Parser, constant, library, types};
use crate::ir::code::{Expr, ExprKind, Operator, Words};
use crate::ir::{Shape, Type};

/// The integer promotions.
pub fn promoted(ty: &Arc<Type>) -> Arc<Type> {
    ty.number()
        .map_or(ty.clone(), |it| library::scalar(if matches!(it, Bool | I8 | U8 | I16 | U16) { I32 } else { it }))
}

/// The usual arithmetic conversions (C11 6.3.1.8).
pub fn common(a: &Arc<Type>, b: &Arc<Type>) -> Arc<Type> {
    let rank = |ty: &Arc<Type>| ty.number().map(|it| (ty.is_floating(), it.size(), matches!(it, U32 | U64 | U128)));
    std::cmp::max_by_key(promoted(a), promoted(b), rank)
}

fn is_record(it: &Expr) -> bool {
    matches!(it.ty.shape, Shape::Record(_))
}

fn untyped() -> Arc<Type> {
    Type::unknown("(unknown)".into())
}

impl Parser<'_> {
    pub(super) fn unary(&mut self, operator: Operator, operand: Expr, words: Words) -> Expr {
        if let Some(call) = self.overloaded(operator.spelling(), &[&operand], &words) {
            return call;
        }
        let ty = match (operator, &operand.ty.shape) {
            (Operator::Not, Shape::Scalar(_) | Shape::Enum(..)) => library::scalar(Bool),
            (_, Shape::Scalar(_) | Shape::Enum(..)) => promoted(&operand.ty),
            (Operator::Add | Operator::Subtract, Shape::Vector(..)) => operand.ty.clone(),
            _ => untyped(),
        };
        Expr::new(ExprKind::Unary(operator, Box::new(operand)), ty, words)
    }

    pub(super) fn binary(&mut self, operator: Operator, a: Expr, b: Expr, words: Words) -> Expr {
        use Operator::*;
        if let Some(call) = self.overloaded(operator.spelling(), &[&a, &b], &words) {
            return call;
        }
        let (left, right) = (types::decayed(&a.ty), types::decayed(&b.ty));
        let are_numbers = left.number().and(right.number()).is_some();
        let (ty, [a, b]) = match (operator, &left.shape, &right.shape) {
            (Comma, ..) => (b.ty.clone(), [a, b]),
            (And | Or, ..) if are_numbers => (library::scalar(Bool), [a, b]),
            (ShiftLeft | ShiftRight, ..) if are_numbers => (promoted(&left), [a, b]),
            _ if are_numbers => {
                (if operator.compares() { library::scalar(Bool) } else { common(&left, &right) }, [a, b])
            }
            (_, Shape::Pointer(_), Shape::Pointer(_)) => {
                (library::scalar(if operator.compares() { Bool } else { I64 }), [a, b])
            }
            (Add | Subtract, Shape::Pointer(_), _) => (left.clone(), [a, b]),
            (Add, _, Shape::Pointer(_)) => (right.clone(), [b, a]),
            (Add | Subtract | Multiply | Divide, Shape::Vector(..), _) => (left.clone(), [a, self.lanes(b, &left)]),
            (Add | Subtract | Multiply | Divide, _, Shape::Vector(..)) => (right.clone(), [self.lanes(a, &right), b]),
            _ => (untyped(), [a, b]),
        };
        Expr::new(ExprKind::Binary(operator, Box::new(a), Box::new(b)), ty, words)
    }

    /// An operand of a vector's operator: a number stands for itself in all lanes.
    fn lanes(&mut self, it: Expr, vector: &Arc<Type>) -> Expr {
        let words = it.words.clone();
        if it.ty.number().is_some() { self.construct(vector, vec![it], words) } else { self.convert(it, vector) }
    }

    pub(super) fn assign(&mut self, operator: Option<Operator>, place: Expr, value: Expr, words: Words) -> Expr {
        let call = operator.and_then(|it| self.overloaded(&format!("{}=", it.spelling()), &[&place, &value], &words));
        if let Some(call) = call {
            return call;
        }
        let (mut ty, is_vector) = (place.ty.clone(), matches!(place.ty.shape, Shape::Vector(..)));
        let value = match operator {
            None => self.convert(value, &ty),
            Some(Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide) if is_vector => {
                self.lanes(value, &ty)
            }
            Some(_) => {
                if value.ty.number().is_none() || ty.number().is_none() && ty.pointee().is_none() {
                    ty = untyped();
                }
                value
            }
        };
        Expr::new(ExprKind::Assign(operator, Box::new(place), Box::new(value)), ty, words)
    }

    pub(super) fn step(&mut self, operator: Operator, place: Expr, is_postfix: bool, words: Words) -> Expr {
        // The postfix operator is the one that takes an `int` too.
        let mark = is_postfix.then(|| constant::integer(0, &library::scalar(I32), words.clone()));
        let operands = Vec::from_iter([&place].into_iter().chain(&mark));
        if let Some(call) = self.overloaded(&operator.spelling().repeat(2), &operands, &words) {
            return call;
        }
        let ty =
            if matches!(place.ty.shape, Shape::Scalar(_) | Shape::Pointer(_)) { place.ty.clone() } else { untyped() };
        Expr::new(ExprKind::Step { operator, place: Box::new(place), is_postfix }, ty, words)
    }

    pub(super) fn select(&mut self, [condition, a, b]: [Expr; 3], words: Words) -> Expr {
        let ty = match a.ty.number().and(b.ty.number()) {
            Some(_) if !a.ty.is_same(&b.ty) => common(&a.ty, &b.ty),
            None if a.ty.number().is_some() && b.ty.is_unknown() => untyped(),
            _ => types::decayed(&a.ty),
        };
        let all = [condition, self.convert(a, &ty), self.convert(b, &ty)];
        Expr::new(ExprKind::Select(Box::new(all)), ty, words)
    }

    pub(super) fn deref(&mut self, pointer: Expr, words: Words) -> Expr {
        let ty = types::decayed(&pointer.ty).pointee().cloned().unwrap_or_else(untyped);
        match pointer.kind {
            ExprKind::Address(place) if matches!(place.kind, ExprKind::Object) => Expr { words, ..*place },
            _ => Expr::new(ExprKind::Deref(Box::new(pointer)), ty, words),
        }
    }

    pub(super) fn index(&mut self, whole: Expr, index: Expr, words: Words) -> Expr {
        let ty = match &whole.ty.shape {
            Shape::Record(_) if self.translates => return self.method_call(whole, "operator[]", vec![index], words),
            Shape::Pointer(element) | Shape::Array(element, _) => element.clone(),
            Shape::Vector(lane, _) => library::scalar(*lane),
            _ => untyped(),
        };
        Expr::new(ExprKind::Index(Box::new(whole), Box::new(index)), ty, words)
    }

    pub(super) fn field(&self, whole: Expr, name: &str, words: Words) -> Expr {
        let ty = match &whole.ty.shape {
            Shape::Record(record) => record.fields.iter().find(|field| field.name == name).map(|it| it.ty.clone()),
            Shape::Vector(lane, lanes) => {
                let is_numbered = !self.translates && name.len() == 2 && name.starts_with(['s', 'S']);
                let is_lane = ["x", "y", "z", "w"].iter().take((*lanes).into()).any(|it| *it == name);
                (is_lane || is_numbered).then(|| library::scalar(*lane))
            }
            _ => None,
        };
        match ty {
            None if self.translates => {
                unknown(format!("`{}` has no member `{name}`", whole.ty.name), vec![whole], words)
            }
            _ => Expr::new(ExprKind::Field(Box::new(whole), name.into()), ty.unwrap_or_else(untyped), words),
        }
    }

    /// The call of the user's operator, if there is one for these operands.
    fn overloaded(&mut self, spelling: &str, operands: &[&Expr], words: &Words) -> Option<Expr> {
        let may_have_one = |it: &&Expr| is_record(it) || matches!(it.ty.shape, Shape::Vector(..) | Shape::Enum(..));
        (self.translates && operands.iter().any(may_have_one)).then_some(())?;
        let operands: Vec<_> = operands.iter().map(|&it| it.clone()).collect();
        self.operator_call(&format!("operator{spelling}"), &operands, operands.iter().any(is_record), words)
    }
}
