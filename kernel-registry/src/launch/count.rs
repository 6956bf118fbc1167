//! The integers that a range or a grid is given in.

/// An integer that counts along one axis.
pub trait Count {
    fn widen(self) -> i128;
}

macro_rules! counts {
    ($($integer:ty),*) => {$(
        impl Count for $integer {
            #[inline]
            fn widen(self) -> i128 {
                self as i128
            }
        }
    )*};
}

// Once there are several to choose from, rustc makes a literal an `i32`.
counts!(u32, usize, i32);
