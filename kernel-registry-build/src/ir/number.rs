//! The values of macros.

/// The value of a macro, in the type that C gives it.
#[derive(Clone, Copy)]
pub enum Number {
    Integer { value: i128, bits: u32, signed: bool },
    Single(f32),
    Double(f64),
}

/// A NaN is the same as itself.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Integer { value, bits, signed }, Self::Integer { value: v, bits: b, signed: s }) => {
                (value, bits, signed) == (v, b, s)
            }
            (Self::Single(a), Self::Single(b)) => a.to_bits() == b.to_bits(),
            (Self::Double(a), Self::Double(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}
