//! C's integer arithmetic: promotions, the usual conversions, and wrapping at the type's width.

use super::{Failure, Outcome, Widths};
use crate::front::c::{Symbol, symbol};

/// At most 64 bits wide. One bit is `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerType {
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// Always in the range of `ty`.
    pub value: i128,
    pub ty: IntegerType,
}

impl IntegerType {
    pub const fn signed(bits: u32) -> Self {
        Self { bits, signed: true }
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, signed: false }
    }

    pub fn holds(self, value: i128) -> bool {
        Integer::new(value, self).value == value
    }

    fn promoted(self, widths: Widths) -> Self {
        if self.bits < widths.int { Self::signed(widths.int) } else { self }
    }

    /// The usual arithmetic conversions (C11 6.3.1.8).
    pub fn common(self, other: Self, widths: Widths) -> Self {
        let (a, b) = (self.promoted(widths), other.promoted(widths));
        if a.bits > b.bits || (a.bits == b.bits && !a.signed) { a } else { b }
    }
}

impl Integer {
    /// Wraps the value into the type.
    pub fn new(value: i128, ty: IntegerType) -> Self {
        let spare = 128 - ty.bits;
        let value = match ty {
            IntegerType { bits: 1, .. } => i128::from(value != 0),
            IntegerType { signed: true, .. } => value << spare >> spare,
            IntegerType { signed: false, .. } => ((value as u128) << spare >> spare) as i128,
        };
        Self { value, ty }
    }

    pub fn truth(value: bool, widths: Widths) -> Self {
        Self { value: value.into(), ty: IntegerType::signed(widths.int) }
    }

    pub fn is_true(self) -> bool {
        self.value != 0
    }

    pub fn convert(self, ty: IntegerType) -> Self {
        Self::new(self.value, ty)
    }

    pub fn apply_unary(self, operator: Symbol, widths: Widths) -> Self {
        let ty = self.ty.promoted(widths);
        match operator {
            symbol::MINUS => Self::new(-self.value, ty),
            symbol::TILDE => Self::new(!self.value, ty),
            symbol::NOT => Self::truth(!self.is_true(), widths),
            _ => self.convert(ty),
        }
    }

    pub fn apply(self, operator: Symbol, other: Self, widths: Widths) -> Outcome {
        let ty = self.ty.common(other.ty, widths);
        let (a, b) = (self.convert(ty).value, other.convert(ty).value);
        let truth = |value| Ok(Self::truth(value, widths));
        let value = match operator {
            symbol::SHIFT_LEFT | symbol::SHIFT_RIGHT => return self.shift(operator, other.value, widths),
            symbol::AND => return truth(a != 0 && b != 0),
            symbol::OR => return truth(a != 0 || b != 0),
            symbol::EQUAL => return truth(a == b),
            symbol::NOT_EQUAL => return truth(a != b),
            symbol::LESS => return truth(a < b),
            symbol::GREATER => return truth(a > b),
            symbol::LESS_EQUAL => return truth(a <= b),
            symbol::GREATER_EQUAL => return truth(a >= b),
            symbol::PLUS => a + b,
            symbol::MINUS => a - b,
            symbol::STAR => a.wrapping_mul(b),
            symbol::SLASH => a.checked_div(b).ok_or(Failure::DivisionByZero)?,
            symbol::PERCENT => a.checked_rem(b).ok_or(Failure::DivisionByZero)?,
            symbol::AMPERSAND => a & b,
            symbol::PIPE => a | b,
            symbol::CARET => a ^ b,
            _ => return Err(Failure::Syntax),
        };
        Ok(Self::new(value, ty))
    }

    /// A count outside the width is undefined, and compilers differ on it.
    fn shift(self, operator: Symbol, count: i128, widths: Widths) -> Outcome {
        let ty = self.ty.promoted(widths);
        let count = u32::try_from(count).ok().filter(|&count| count < ty.bits).ok_or(Failure::Unknown)?;
        Ok(Self::new(if operator == symbol::SHIFT_LEFT { self.value << count } else { self.value >> count }, ty))
    }
}
