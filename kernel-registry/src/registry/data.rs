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

// The macros below hold the `unsafe` that generated types need, so that those can live in a crate that forbids it.

/// For a type whose fields, listed here, cover all its bytes.
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    ($name:ty: $($field:ty),*) => {
        // SAFETY: every field can be zero.
        unsafe impl $crate::bytemuck::Zeroable for $name where $($field: $crate::bytemuck::Pod),* {}
        // SAFETY: the type is `repr(C)`, every field is `Pod`, and the assertion rules out padding between them.
        unsafe impl $crate::bytemuck::Pod for $name where $($field: $crate::bytemuck::Pod),* {}
        const _: () = ::core::assert!(::core::mem::size_of::<$name>() == 0 $(+ ::core::mem::size_of::<$field>())*);
    };
}

/// Refuses a mapped type that cannot hold any bytes. The compiler validates each constant, and an enum, a `bool`, a
/// `char`, a `NonZero` or a reference fails for one of these patterns.
#[doc(hidden)]
#[macro_export]
macro_rules! __any_bytes {
    ($ty:ty) => {
        const _: [$ty; 3] = {
            const SIZE: usize = ::core::mem::size_of::<$ty>();
            // SAFETY: it is only evaluated at compile time, where an invalid value is an error.
            unsafe { ::core::mem::transmute::<[[u8; SIZE]; 3], [$ty; 3]>([[0; SIZE], [0xff; SIZE], [0x5a; SIZE]]) }
        };
    };
}

/// `Default` for a generated type. Arrays of more than 32 elements keep it from being derived.
#[doc(hidden)]
#[macro_export]
macro_rules! __zero_default {
    ($name:ty) => {
        impl ::core::default::Default for $name {
            fn default() -> Self {
                // SAFETY: any bytes are a valid value of a generated type, and of a type that is mapped into one.
                unsafe { ::core::mem::zeroed() }
            }
        }
    };
}

/// The methods for one member of a union, which is a struct of `bytes` so that none of them is ever uninitialised.
#[doc(hidden)]
#[macro_export]
macro_rules! __union_member {
    ($get:ident, $set:ident, $from:ident: $ty:ty) => {
        /// The bytes, read as this member.
        #[must_use]
        pub fn $get(&self) -> $ty {
            let bytes = &self.bytes[..::core::mem::size_of::<$ty>()];
            // SAFETY: the slice has the member's size, and any bytes are a valid value of it.
            unsafe { bytes.as_ptr().cast::<$ty>().read_unaligned() }
        }

        /// Overwrites the bytes of this member.
        pub fn $set(&mut self, value: $ty) {
            let bytes = &mut self.bytes[..::core::mem::size_of::<$ty>()];
            // SAFETY: the slice has the member's size, and the member has no uninitialised bytes.
            unsafe { bytes.as_mut_ptr().cast::<$ty>().write_unaligned(value) }
        }

        /// A union with this member set, and its other bytes zero.
        #[must_use]
        pub fn $from(value: $ty) -> Self {
            let mut union = <Self as ::core::default::Default>::default();
            union.$set(value);
            union
        }
    };
}
