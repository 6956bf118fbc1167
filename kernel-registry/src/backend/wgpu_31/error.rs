//! What can go wrong between a module and a dispatch.

use alloc::boxed::Box;
use alloc::string::ToString;
use core::convert::Infallible;
use core::fmt;
use core::pin::pin;
use core::task::{Context, Poll, Waker};

use crate::launch::failure::{Failure, error_methods};
use crate::launch::shader::error::shader_errors;
use crate::{Arg, Kernel, Module};

/// A failure to make a pipeline or to launch. Its text names the kernel and the argument, and has what `wgpu` said.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `main` show it as it is.
pub struct Error(Box<Failure<ErrorKind, Infallible>>);

shader_errors!();
error_methods!();

/// Gives what `wgpu` finds wrong with the work, in place of its panic. A browser answers too late for this, and tells
/// the device's own handler.
pub(super) fn validated<T>(
    device: &wgpu::Device,
    work: impl FnOnce() -> T,
    fault: impl FnOnce() -> Error,
) -> Result<T, Error> {
    if cfg!(target_family = "wasm") {
        return Ok(work());
    }
    let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal].map(|kind| device.push_error_scope(kind));
    let made = work();
    let said = scopes.into_iter().rev().map(|scope| at_once(scope.pop()).flatten()).fold(None, Option::or);
    said.map_or(Ok(made), |error| Err(fault().with_log(error.to_string())))
}

/// Outside a browser, the futures of `wgpu` that report on a call are ready when it returns.
pub(super) fn at_once<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(answer) => Some(answer),
        Poll::Pending => None,
    }
}
