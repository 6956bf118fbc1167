//! The values of macros.

/// The value of a macro, in the type that C gives it.
#[derive(Clone, Copy)]
pub enum Number {
    Integer { value: i128, bits: u32, signed: bool },
    Single(f32),
    Double(f64),
}

impl Number {
    /// Whether type and bits are equal, which tells 0 from -0 and holds for NaN.
    pub fn is_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Integer { value, bits, signed }, Self::Integer { value: v, bits: b, signed: s }) => {
                (value, bits, signed) == (v, b, s)
            }
            (Self::Single(a), Self::Single(b)) => a.to_bits() == b.to_bits(),
            (Self::Double(a), Self::Double(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer { value, .. } => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}
