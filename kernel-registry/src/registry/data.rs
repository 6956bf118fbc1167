//! The building blocks of generated structs.
//!
//! Every generated type is plain data: it has no implicit padding, and any bytes are a valid value of it.

use core::fmt;

/// Bytes that the device leaves unused. They are zero when made here, and never make two values differ.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Padding<const N: usize>([u8; N]);

impl<const N: usize> Padding<N> {
    /// All zeros.
    pub const ZERO: Self = Self([0; N]);
}

impl<const N: usize> Default for Padding<N> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<const N: usize> PartialEq for Padding<N> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const N: usize> fmt::Debug for Padding<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}

/// A member of a packed struct that may not be aligned as its type needs.
#[derive(Clone, Copy, Default)]
#[repr(C, packed)]
pub struct Unaligned<T: Copy>(T);

impl<T: Copy> Unaligned<T> {
    /// Wraps a value.
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    /// A copy of the value.
    pub const fn get(self) -> T {
        self.0
    }
}

impl<T: Copy> From<T> for Unaligned<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: Copy + PartialEq> PartialEq for Unaligned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Unaligned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// The bits of a `half`. For arithmetic, map `half` to a type of your own in the build script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Half(pub u16);

/// The bits of an `__nv_bfloat16`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Bfloat16(pub u16);

#[cfg(feature = "bytemuck")]
#[allow(unsafe_code)]
mod pod {
    use bytemuck::{Pod, Zeroable};

    use super::{Bfloat16, Half, Padding, Unaligned};

    // SAFETY: it is an array of bytes.
    unsafe impl<const N: usize> Zeroable for Padding<N> {}
    // SAFETY: as above.
    unsafe impl<const N: usize> Pod for Padding<N> {}
    // SAFETY: it has the bytes of a `T` and no others.
    unsafe impl<T: Copy + Zeroable> Zeroable for Unaligned<T> {}
    // SAFETY: as above.
    unsafe impl<T: Pod> Pod for Unaligned<T> {}

    crate::__pod!(Half: u16);
    crate::__pod!(Bfloat16: u16);
}
