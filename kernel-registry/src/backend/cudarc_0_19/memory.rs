//! What can be passed for a pointer.
//!
//! A pointer to `const` takes a `&`, and any other a `&mut` of something writable. The wrappers here are the explicit
//! ways around that, and around the element type. An `Option` of any of them, or of a reference, is null if it is `None`.

use core::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut, UnifiedSlice};

use super::Value;

/// Device memory of any element type, which is what a `const void*` takes.
///
/// Implement these traits for a buffer type of your own by forwarding to the slice inside.
pub trait Memory {
    /// Its address, once the stream has been made to wait for earlier writes.
    fn as_argument<'a>(&'a self, stream: &'a CudaStream) -> Value<'a>;
}

/// Writable device memory of any element type, which is what a `void*` takes.
#[diagnostic::on_unimplemented(message = "`{Self}` is not device memory that a kernel may write to")]
pub trait MemoryMut {
    /// Its address, once the stream has been made to wait for earlier reads and writes.
    fn as_mut_argument<'a>(&'a mut self, stream: &'a CudaStream) -> Value<'a>;
}

/// Device memory that holds elements of type `T`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not device memory with elements of type `{T}`")]
pub trait Elements<T>: Memory {}

/// Writable device memory that holds elements of type `T`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not writable device memory with elements of type `{T}`")]
pub trait ElementsMut<T>: MemoryMut {}

macro_rules! slices {
    (read $($readable:ty),*; write $($writable:ty),*) => {
        $(
            impl<T> Memory for $readable {
                fn as_argument<'a>(&'a self, stream: &'a CudaStream) -> Value<'a> {
                    Value::read(self, stream)
                }
            }

            impl<T> Elements<T> for $readable {}
        )*
        $(
            impl<T> MemoryMut for $writable {
                fn as_mut_argument<'a>(&'a mut self, stream: &'a CudaStream) -> Value<'a> {
                    Value::written(self, stream)
                }
            }

            impl<T> ElementsMut<T> for $writable {}
        )*
    };
}

slices! {
    read CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>, UnifiedSlice<T>;
    write CudaSlice<T>, CudaViewMut<'_, T>, UnifiedSlice<T>
}

/// A null pointer: `bias: &Null`.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// A device address from elsewhere, taken on trust to point to elements of type `T`.
#[derive(Clone, Copy, Debug)]
pub struct Address<T>(u64, PhantomData<fn() -> T>);

impl<T> Address<T> {
    /// Wraps a `CUdeviceptr`.
    pub const fn new(address: u64) -> Self {
        Self(address, PhantomData)
    }
}

/// Lets a kernel write to memory that is borrowed elsewhere too: `x: &data, y: &mut Shared(&data)`.
#[derive(Debug)]
pub struct Shared<'a, M: ?Sized>(pub &'a M);

/// Passes memory as holding another element type, such as floats for a `float4*`: `x: &Cast(&floats)`.
#[derive(Debug)]
pub struct Cast<'a, M: ?Sized>(pub &'a M);

/// For wrappers that are the same whether they are read or written.
macro_rules! wrappers {
    ($([$($generics:tt)*] $ty:ty, [$($typed:tt)*], |$this:ident, $stream:pat_param| $value:expr;)*) => {$(
        impl<$($generics)*> Memory for $ty {
            fn as_argument<'a>(&'a self, $stream: &'a CudaStream) -> Value<'a> {
                let $this = self;
                $value
            }
        }

        impl<$($generics)*> MemoryMut for $ty {
            fn as_mut_argument<'a>(&'a mut self, stream: &'a CudaStream) -> Value<'a> {
                Memory::as_argument(self, stream)
            }
        }

        impl<$($typed)*> Elements<T> for $ty {}
        impl<$($typed)*> ElementsMut<T> for $ty {}
    )*};
}

wrappers! {
    [] Null, [T], |_null, _| Value::address(0);
    [T] Address<T>, [T], |address, _| Value::address(address.0);
    [M: Memory + ?Sized] Shared<'_, M>, [T, M: Elements<T> + ?Sized], |shared, stream| shared.0.as_argument(stream);
    [M: Memory + ?Sized] Cast<'_, M>, [T, M: Memory + ?Sized], |cast, stream| cast.0.as_argument(stream);
}

/// Each kind is listed, since one `impl` for `Option<M>` would need one for `&M`, and that could collide with a user's.
macro_rules! options {
    (read $([$($generics:tt)*] $ty:ty, [$($typed:tt)*];)*) => {$(
        impl<$($generics)*> Memory for Option<$ty> {
            fn as_argument<'a>(&'a self, stream: &'a CudaStream) -> Value<'a> {
                self.as_ref().map_or(Value::address(0), |memory| memory.as_argument(stream))
            }
        }

        impl<$($typed)*> Elements<T> for Option<$ty> {}
    )*};
    (write $([$($generics:tt)*] $ty:ty, [$($typed:tt)*];)*) => {$(
        impl<$($generics)*> MemoryMut for Option<$ty> {
            fn as_mut_argument<'a>(&'a mut self, stream: &'a CudaStream) -> Value<'a> {
                self.as_mut().map_or(Value::address(0), |memory| memory.as_mut_argument(stream))
            }
        }

        impl<$($typed)*> ElementsMut<T> for Option<$ty> {}
    )*};
    (both $($kinds:tt)*) => {
        options!(read $($kinds)*);
        options!(write $($kinds)*);
    };
}

options! {
    read
    [M: Memory + ?Sized] &M, [T, M: Elements<T> + ?Sized];
    [M: Memory + ?Sized] &mut M, [T, M: Elements<T> + ?Sized];
    [T] CudaView<'_, T>, [T];
}

options! {
    write
    [M: MemoryMut + ?Sized] &mut M, [T, M: ElementsMut<T> + ?Sized];
}

options! {
    both
    [T] CudaSlice<T>, [T];
    [T] CudaViewMut<'_, T>, [T];
    [T] UnifiedSlice<T>, [T];
    [T] Address<T>, [T];
    [M: Memory + ?Sized] Shared<'_, M>, [T, M: Elements<T> + ?Sized];
    [M: Memory + ?Sized] Cast<'_, M>, [T, M: Memory + ?Sized];
}

impl<M: Memory + ?Sized> Memory for Arc<M> {
    fn as_argument<'a>(&'a self, stream: &'a CudaStream) -> Value<'a> {
        (**self).as_argument(stream)
    }
}

impl<T, M: Elements<T> + ?Sized> Elements<T> for Arc<M> {}
