//! Literals, and the values of constant expressions.

use std::sync::Arc;

use kernel_registry::Scalar;

use super::expression::unknown;
use super::scope::Entity;
use super::{Parsed, Parser, library};
use crate::front::c::builtin::integer_scalar;
use crate::front::c::declarations::arithmetic_type;
use crate::front::c::{Integer, IntegerType, Symbol, Value, Widths, expression, symbol};
use crate::ir::code::{Expr, ExprKind, Operator, Variable, Words};
use crate::ir::{Number, Type};

const WIDTHS: Widths = Widths { int: 32, long: 64, char_is_signed: true };

fn value(number: Number) -> Value {
    match number {
        Number::Integer { value, bits, signed } => Integer::new(value, IntegerType { bits, signed }).into(),
        Number::Single(value) => Value::Single(value),
        Number::Double(value) => Value::Double(value),
    }
}

fn symbol(operator: Operator) -> Symbol {
    use Operator::*;
    match operator {
        Not => symbol::NOT,
        Complement => symbol::TILDE,
        Comma => symbol::COMMA,
        Or => symbol::OR,
        And => symbol::AND,
        BitOr => symbol::PIPE,
        BitXor => symbol::CARET,
        BitAnd => symbol::AMPERSAND,
        Equal => symbol::EQUAL,
        Unequal => symbol::NOT_EQUAL,
        Less => symbol::LESS,
        Greater => symbol::GREATER,
        AtMost => symbol::LESS_EQUAL,
        AtLeast => symbol::GREATER_EQUAL,
        ShiftLeft => symbol::SHIFT_LEFT,
        ShiftRight => symbol::SHIFT_RIGHT,
        Add => symbol::PLUS,
        Subtract => symbol::MINUS,
        Multiply => symbol::STAR,
        Divide => symbol::SLASH,
        Remainder => symbol::PERCENT,
    }
}

/// An integer as a literal of a type that is a number.
pub fn integer(value: i128, ty: &Arc<Type>, words: Words) -> Expr {
    let value = Value::from(Integer::new(value, IntegerType { bits: 64, signed: value < 0 }));
    match arithmetic_type(ty).and_then(|ty| value.convert(ty).ok()) {
        Some(value) => Expr::new(ExprKind::Literal(value.into()), ty.clone(), words),
        None => unknown(format!("`{}` is no number", ty.name), Vec::new(), words),
    }
}

impl Parser<'_> {
    /// Reads a number, a character or a string.
    pub(super) fn literal(&mut self) -> Expr {
        let (words, text) = (self.at()..self.at() + 1, self.advance());
        let value = match text {
            "true" | "false" => return integer((text == "true").into(), &library::scalar(Scalar::Bool), words),
            _ if text.ends_with('\'') => expression::character(text, WIDTHS).map(|it| {
                let is_char = self.is_cpp && text.starts_with('\'') && IntegerType::signed(8).holds(it.value);
                Value::from(if is_char { it.convert(IntegerType::signed(8)) } else { it })
            }),
            _ => expression::number(text, WIDTHS),
        };
        let scalar = match value {
            Ok(Value::Integer(Integer { ty, .. })) => integer_scalar((ty.bits / 8).into(), ty.signed),
            Ok(Value::Single(_)) => Scalar::F32,
            Ok(Value::Double(_)) => Scalar::F64,
            Err(_) => return unknown(format!("the literal {text} is not translated"), Vec::new(), words),
        };
        Expr::new(ExprKind::Literal(value.map_or(Number::Single(0.0), Number::from)), library::scalar(scalar), words)
    }

    pub(super) fn constant(&self, it: &Expr) -> Option<Number> {
        let of = |operand: &Expr| self.constant(operand).map(value);
        let result = match &it.kind {
            ExprKind::Literal(number) => value(*number),
            ExprKind::Variable(index) => value(*self.place.values.get(index)?),
            ExprKind::Convert(inner) => of(inner)?,
            ExprKind::Unary(operator, a) => of(a)?.apply_unary(symbol(*operator), WIDTHS).ok()?,
            ExprKind::Binary(operator, a, b) => of(a)?.apply(symbol(*operator), of(b)?, WIDTHS).ok()?,
            ExprKind::Select(all) => of(&all[if of(&all[0])?.is_true() { 1 } else { 2 }])?,
            // Other sizes differ between the host and the devices.
            ExprKind::SizeOf(ty) => Integer::new(ty.number()?.size().into(), IntegerType::unsigned(64)).into(),
            _ => return None,
        };
        result.convert(arithmetic_type(&it.ty)?).ok().map(Number::from)
    }

    pub(super) fn integer_constant(&self, it: &Expr) -> Option<i128> {
        if let Number::Integer { value, .. } = self.constant(it)? { Some(value) } else { None }
    }

    /// With literals in place of all that is constant, in lists too.
    pub(super) fn folded(&self, it: Expr) -> Expr {
        match (self.constant(&it), it.kind) {
            (Some(number), _) => Expr::new(ExprKind::Literal(number), it.ty, it.words),
            (None, ExprKind::List(all)) => {
                Expr::new(ExprKind::List(all.into_iter().map(|item| self.folded(item)).collect()), it.ty, it.words)
            }
            (None, ExprKind::Convert(inner)) if inner.ty.is_same(&it.ty) => self.folded(*inner),
            (None, kind) => Expr { kind, ..it },
        }
    }

    /// Reads the initialiser of a constant of a namespace or a class, which is then known by its value.
    pub(super) fn read_constant(&mut self, scope: &str, mut variable: Variable, initializer: Words) -> Parsed<Expr> {
        let name = variable.name.clone();
        self.scopes.bind(scope, &name, Entity::Unknown(format!("the value of `{name}` is not known")), 0);
        let read = |parser: &mut Self| parser.over(initializer, |parser| parser.initializer(&mut variable));
        let value = self.within(scope, 0..0, read)?.ok_or_else(|| format!("`{name}` has no value here"))?;
        let mut value = self.folded(value);
        if !matches!(value.kind, ExprKind::Literal(_)) {
            let constant = Expr::new(ExprKind::Constant(self.constants.len()), value.ty.clone(), value.words.clone());
            self.constants.push((name.clone(), std::mem::replace(&mut value, constant)));
        }
        self.scopes.bind(scope, &name, Entity::Value(value.clone()), 0);
        Ok(value)
    }
}
