//! What can be passed for a pointer.
//!
//! A pointer to `const` or `constant` data takes a `&`, and any other a `&mut`. The wrappers here are the explicit ways
//! around that, and around the element type.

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

/// Sub-buffers, too, are of this type.
impl<T> Memory for Buffer<T> {
    fn as_argument(&self) -> Value<'_> {
        Value::handle(self.get())
    }
}

impl<T> Elements<T> for Buffer<T> {}

impl<T> Memory for SvmVec<'_, T> {
    fn as_argument(&self) -> Value<'_> {
        Value::svm(self.as_ptr().cast())
    }
}

impl<T> Elements<T> for SvmVec<'_, T> {}

/// A pointer into shared virtual memory, such as one to the middle of an allocation.
#[derive(Clone, Copy, Debug)]
pub struct Svm<T>(pub *const T);

impl<T> Memory for Svm<T> {
    fn as_argument(&self) -> Value<'_> {
        Value::svm(self.0.cast())
    }
}

impl<T> Elements<T> for Svm<T> {}

/// A null pointer: `bias: &Null`.
#[derive(Clone, Copy, Debug)]
pub struct Null;

impl Memory for Null {
    fn as_argument(&self) -> Value<'_> {
        Value::handle(core::ptr::null_mut())
    }
}

impl<T> Elements<T> for Null {}

/// Lets a kernel write to memory that is borrowed elsewhere too: `x: &data, y: &mut Shared(&data)`.
#[derive(Debug)]
pub struct Shared<'a, M: ?Sized>(pub &'a M);

impl<M: Memory + ?Sized> Memory for Shared<'_, M> {
    fn as_argument(&self) -> Value<'_> {
        self.0.as_argument()
    }
}

impl<T, M: Elements<T> + ?Sized> Elements<T> for Shared<'_, M> {}

/// Passes memory as holding another element type, such as floats for a `float4*`: `x: &Cast(&floats)`.
#[derive(Debug)]
pub struct Cast<'a, M: ?Sized>(pub &'a M);

impl<M: Memory + ?Sized> Memory for Cast<'_, M> {
    fn as_argument(&self) -> Value<'_> {
        self.0.as_argument()
    }
}

impl<T, M: Memory + ?Sized> Elements<T> for Cast<'_, M> {}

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
