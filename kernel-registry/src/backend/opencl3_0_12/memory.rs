//! What can be passed for a pointer.
//!
//! A pointer to `const` or `constant` data takes a `&`, and any other a `&mut`. The wrappers here are the explicit ways
//! around that, and around the element type.

use alloc::rc::Rc;
use alloc::sync::Arc;
use core::marker::PhantomData;

use opencl3::memory::{Buffer, ClMem};
use opencl3::svm::SvmVec;

use super::Value;

/// Device memory of any element type, which is what a `void*` takes.
///
/// Implement it, and [`Elements`], for a buffer type of your own by forwarding to the buffer inside.
pub trait Memory {
    /// The driver's view of it.
    fn as_argument(&self) -> Value<'_>;
}

/// Device memory that holds elements of type `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not device memory with elements of type `{T}`",
    label = "the kernel wants `{T}` here"
)]
pub trait Elements<T>: Memory {}

/// A pointer into shared virtual memory, such as one to the middle of an allocation.
#[derive(Clone, Copy, Debug)]
pub struct Svm<T>(pub *const T);

/// A null pointer: `bias: &Null`.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// Lets a kernel write to memory that is borrowed elsewhere too: `x: &data, y: &mut Shared(&data)`.
#[derive(Debug)]
pub struct Shared<'a, M: ?Sized>(pub &'a M);

/// Passes memory as holding another element type, such as floats for a `float4*`: `x: &Cast(&floats)`.
#[derive(Debug)]
pub struct Cast<'a, M: ?Sized>(pub &'a M);

/// Each with the generics of its `Memory` and of its `Elements<T>`.
macro_rules! memory {
    ($([$($generics:tt)*] $ty:ty, [$($typed:tt)*], |$this:ident| $value:expr;)*) => {$(
        impl<$($generics)*> Memory for $ty {
            fn as_argument(&self) -> Value<'_> {
                let $this = self;
                $value
            }
        }

        impl<$($typed)*> Elements<T> for $ty {}
    )*};
}

memory! {
    // Sub-buffers, too, are of this type.
    [T] Buffer<T>, [T], |buffer| Value::handle(buffer.get());
    [T] SvmVec<'_, T>, [T], |vector| Value::svm(vector.as_ptr().cast());
    [T] Svm<T>, [T], |pointer| Value::svm(pointer.0.cast());
    [] Null, [T], |_null| Value::handle(core::ptr::null_mut());
    [M: Memory + ?Sized] Shared<'_, M>, [T, M: Elements<T> + ?Sized], |shared| shared.0.as_argument();
    [M: Memory + ?Sized] Cast<'_, M>, [T, M: Memory + ?Sized], |cast| cast.0.as_argument();
    [M: Memory + ?Sized] Arc<M>, [T, M: Elements<T> + ?Sized], |owner| (**owner).as_argument();
    [M: Memory + ?Sized] Rc<M>, [T, M: Elements<T> + ?Sized], |owner| (**owner).as_argument();
    [M: Memory + ?Sized] Option<&M>, [T, M: Elements<T> + ?Sized], |it| it.map_or(Null.as_argument(), M::as_argument);
    [M: Memory] Option<Arc<M>>, [T, M: Elements<T>], |it| it.as_deref().map_or(Null.as_argument(), M::as_argument);
    [T] Option<Buffer<T>>, [T], |it| it.as_ref().map_or(Null.as_argument(), Buffer::as_argument);
}

/// The size of a `local` array, in elements. For `local void*` they are bytes.
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    pub(super) elements: usize,
    element: PhantomData<fn() -> T>,
}

impl<T> Local<T> {
    /// Room for this many elements in each work-group.
    pub const fn new(elements: usize) -> Self {
        Self { elements, element: PhantomData }
    }
}
