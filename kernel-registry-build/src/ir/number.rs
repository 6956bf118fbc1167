//! The values of macros.

/// The value of a macro, in the type that C gives it.
#[derive(Clone, Copy)]
pub enum Number {
    Integer { value: i128, bits: u32, signed: bool },
    Single(f32),
    Double(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer { value, .. } => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}
