//! The integer types of C++, and its rules for converting between them.

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    pub width: u32,
    pub is_signed: bool,
}

pub const BOOL: Integer = Integer::unsigned(1);
pub const SHORT: Integer = Integer::signed(16);
pub const INT: Integer = Integer::signed(32);
pub const UINT: Integer = Integer::unsigned(32);
pub const LONG: Integer = Integer::signed(64);
pub const ULONG: Integer = Integer::unsigned(64);

/// From the widest to the narrowest.
pub const ALL: [Integer; 9] =
    [ULONG, LONG, UINT, INT, Integer::unsigned(16), SHORT, Integer::unsigned(8), Integer::signed(8), BOOL];
pub const NUMBERS: &[Integer] = ALL.split_last().unwrap().1;

impl Integer {
    const fn signed(width: u32) -> Self {
        Self { width, is_signed: true }
    }

    pub const fn unsigned(width: u32) -> Self {
        Self { width, is_signed: false }
    }

    /// No value's magnitude is more than two to this power.
    pub fn bits(self) -> u32 {
        self.width - u32::from(self.is_signed)
    }

    pub fn promoted(self) -> Self {
        if self.width < 32 { INT } else { self }
    }

    /// The usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        let (a, b) = (self.promoted(), other.promoted());
        if a.width > b.width || a.width == b.width && !a.is_signed { a } else { b }
    }

    /// Whether computing a result of this magnitude in this type is defined.
    pub fn can_compute(self, bits: u32) -> bool {
        !self.is_signed || bits < self.bits()
    }
}

/// A name of one word, so that it can begin a functional cast.
impl std::fmt::Display for Integer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            BOOL => f.write_str("bool"),
            SHORT => f.write_str("short"),
            INT => f.write_str("int"),
            UINT => f.write_str("unsigned"),
            Self { width, is_signed } => write!(f, "{}int{width}_t", if is_signed { "" } else { "u" }),
        }
    }
}
