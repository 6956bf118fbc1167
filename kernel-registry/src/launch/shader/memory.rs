//! What can be passed for a storage buffer.

use alloc::format;
use alloc::string::String;

/// Says that a binding with several blocks, which `Self` stands for, has one with elements of type `T`.
#[diagnostic::on_unimplemented(message = "none of the blocks on this binding has elements of type `{T}`")]
pub trait Takes<T> {}

/// The traits and wrappers of a back end that has a `Value` and a `Buffer<T>` that is `Memory`.
macro_rules! memory_traits {
    () => {
        /// Device memory of any element type. Implement it, and [`Elements`], for a buffer type of your own by
        /// forwarding to a [`Buffer`].
        pub trait Memory {
            /// The driver's view of it.
            fn as_argument(&self) -> Value<'_>;
        }

        /// Device memory that holds elements of type `T`.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` is not device memory with elements of type `{T}`",
            label = "the shader wants `{T}` here"
        )]
        pub trait Elements<T>: Memory {}

        /// Device memory for a binding that has several blocks, with the elements of any of them.
        pub trait OneOf<Blocks>: Memory {}

        /// Lets a shader write to memory that is borrowed elsewhere too: `y: &mut Shared(&data)`.
        #[derive(Debug)]
        pub struct Shared<'a, M: ?Sized>(pub &'a M);

        /// Passes memory as holding another element type, such as floats for a `vec4`: `x: &Cast(&floats)`.
        #[derive(Debug)]
        pub struct Cast<'a, M: ?Sized>(pub &'a M);

        impl<T> Elements<T> for Buffer<T> {}

        impl<T, Blocks: $crate::launch::shader::memory::Takes<T>> OneOf<Blocks> for Buffer<T> {}

        $crate::launch::shader::memory::forward! {
            Shared<'_, M>, |this| this.0, [Elements<T>] [OneOf<T>];
            alloc::sync::Arc<M>, |this| this.as_ref(), [Elements<T>] [OneOf<T>];
            Cast<'_, M>, |this| this.0, [Memory] [Memory];
        }
    };
}

/// For wrappers of an `M`, each with what that must be for them to be `Elements<T>`, and `OneOf<T>`.
macro_rules! forward {
    ($($ty:ty, |$this:ident| $inner:expr, [$($elements:tt)*] [$($one_of:tt)*];)*) => {$(
        impl<M: Memory + ?Sized> Memory for $ty {
            fn as_argument(&self) -> Value<'_> {
                let $this = self;
                M::as_argument($inner)
            }
        }

        impl<T, M: $($elements)* + ?Sized> Elements<T> for $ty {}
        impl<T, M: $($one_of)* + ?Sized> OneOf<T> for $ty {}
    )*};
}
pub(crate) use {forward, memory_traits};

/// The first element and the length of a part of `length` elements.
///
/// # Panics
///
/// If it is not inside them, as a slice does.
pub fn part(range: impl core::ops::RangeBounds<usize>, length: usize) -> (usize, usize) {
    let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
    let units = &[(); usize::MAX][..length];
    (length - units[(bounds.0, core::ops::Bound::Unbounded)].len(), units[bounds].len())
}

/// What the shader and the device want of a binding, in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub least: u64,
    pub most: u64,
    /// Of its offset. It is a power of two.
    pub alignment: u64,
}

impl Bounds {
    /// The error is the cause.
    #[inline]
    pub fn check(&self, extent @ [offset, size]: [u64; 2]) -> Result<(), String> {
        let suits = (self.least..=self.most).contains(&size) && offset & (self.alignment - 1) == 0;
        if suits { Ok(()) } else { Err(self.cause(extent)) }
    }

    #[cold]
    fn cause(self, [offset, size]: [u64; 2]) -> String {
        let Self { least, most, alignment } = self;
        match () {
            () if size < least => format!("it has {size} bytes, and the shader needs at least {least}"),
            () if size > most => format!("it has {size} bytes, and the device binds at most {most}"),
            () => format!("it begins at byte {offset}, and the device needs a multiple of {alignment}"),
        }
    }
}
