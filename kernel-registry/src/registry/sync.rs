//! `Sync`, spelled out for the types that refer to themselves.
//!
//! The compiler proves it for each static, and does not remember a proof that runs in a circle. With thousands of
//! kernels that takes seconds.

#![allow(unsafe_code)]

use super::text::Text;
use crate::{Kernel, Module, Type};

macro_rules! sync {
    ($($ty:ty),*) => {$(
        // SAFETY: it is `Sync` without this too, which a build of the tests has the compiler prove.
        #[cfg(not(test))]
        unsafe impl Sync for $ty {}

        #[cfg(test)]
        const _: Option<&dyn Sync> = match None::<&$ty> {
            Some(value) => Some(value),
            None => None,
        };
    )*};
}

sync!(Kernel, Module, Text, Type);
