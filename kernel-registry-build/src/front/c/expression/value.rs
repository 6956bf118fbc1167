//! Arithmetic on integers and floating values together.

use super::{Failure, Integer, IntegerType, Outcome, Widths};
use crate::front::c::{Symbol, symbol};
use crate::ir::Number;

#[derive(Clone, Copy)]
pub enum Value {
    Integer(Integer),
    Single(f32),
    Double(f64),
}

/// The type of a value.
#[derive(Clone, Copy)]
pub enum Arithmetic {
    Integer(IntegerType),
    Single,
    Double,
}

impl Value {
    pub fn is_true(self) -> bool {
        match self {
            Self::Integer(integer) => integer.is_true(),
            _ => self.to_f64() != 0.0,
        }
    }

    fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer.value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    /// The usual arithmetic conversions (C11 6.3.1.8).
    pub fn common_type(self, other: Self, widths: Widths) -> Arithmetic {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Arithmetic::Integer(a.ty.common(b.ty, widths)),
            (Self::Double(_), _) | (_, Self::Double(_)) => Arithmetic::Double,
            _ => Arithmetic::Single,
        }
    }

    /// A floating value that an integer type has no room for is undefined (C11 6.3.1.4).
    pub fn convert(self, ty: Arithmetic) -> Outcome<Self> {
        let whole = self.to_f64() as i128;
        Ok(match (self, ty) {
            (Self::Integer(integer), Arithmetic::Integer(ty)) => integer.convert(ty).into(),
            (Self::Integer(integer), Arithmetic::Single) => Self::Single(integer.value as f32),
            (_, Arithmetic::Integer(ty)) if ty.bits == 1 => Integer::new(self.is_true().into(), ty).into(),
            (_, Arithmetic::Integer(ty)) if self.to_f64().is_finite() && ty.holds(whole) => {
                Integer::new(whole, ty).into()
            }
            (_, Arithmetic::Integer(_)) => return Err(Failure::Unknown),
            (_, Arithmetic::Single) => Self::Single(self.to_f64() as f32),
            (_, Arithmetic::Double) => Self::Double(self.to_f64()),
        })
    }

    pub fn apply_unary(self, operator: Symbol, widths: Widths) -> Outcome<Self> {
        Ok(match (self, operator) {
            (Self::Integer(integer), _) => integer.apply_unary(operator, widths).into(),
            (Self::Single(value), symbol::MINUS) => Self::Single(-value),
            (Self::Double(value), symbol::MINUS) => Self::Double(-value),
            (_, symbol::NOT) => Integer::truth(!self.is_true(), widths).into(),
            (_, symbol::PLUS) => self,
            _ => return Err(Failure::Syntax),
        })
    }

    pub fn apply(self, operator: Symbol, other: Self, widths: Widths) -> Outcome<Self> {
        if let (Self::Integer(a), Self::Integer(b)) = (self, other) {
            return Ok(Self::Integer(a.apply(operator, b, widths)?));
        }
        let ty = self.common_type(other, widths);
        let (a, b) = (self.convert(ty)?.to_f64(), other.convert(ty)?.to_f64());
        // A double has over twice the digits of a float, so rounding twice gives what float arithmetic would.
        let number = |value| Self::Double(value).convert(ty);
        let truth = |value| Ok(Integer::truth(value, widths).into());
        match operator {
            symbol::PLUS => number(a + b),
            symbol::MINUS => number(a - b),
            symbol::STAR => number(a * b),
            symbol::SLASH => number(a / b),
            symbol::AND => truth(a != 0.0 && b != 0.0),
            symbol::OR => truth(a != 0.0 || b != 0.0),
            symbol::EQUAL => truth(a == b),
            symbol::NOT_EQUAL => truth(a != b),
            symbol::LESS => truth(a < b),
            symbol::GREATER => truth(a > b),
            symbol::LESS_EQUAL => truth(a <= b),
            symbol::GREATER_EQUAL => truth(a >= b),
            _ => Err(Failure::Syntax),
        }
    }
}

impl From<Integer> for Value {
    fn from(integer: Integer) -> Self {
        Self::Integer(integer)
    }
}

impl From<Value> for Number {
    fn from(value: Value) -> Self {
        match value {
            Value::Integer(Integer { value, ty }) => Self::Integer { value, bits: ty.bits, signed: ty.signed },
            Value::Single(value) => Self::Single(value),
            Value::Double(value) => Self::Double(value),
        }
    }
}
