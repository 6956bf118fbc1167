//! What passes for a context or a queue: the driver's object, from whichever crate, and all that derefs to one.
//!
//! Rust cannot have one `impl` for a foreign type and another for all that deref. The parameter `Via` keeps them apart,
//! and is always inferred.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Deref;

use opencl3::command_queue::CommandQueue;
use opencl3::context::{Context, context};
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::types::{cl_command_queue, cl_context, cl_device_id};

/// A context of `opencl3` or of `ocl`, or a reference or smart pointer to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no OpenCL context",
    note = "one of `ocl` needs the feature `ocl-0_19`"
)]
pub trait AsContext<Via>: sealed::Context<Via> {}

/// A command queue of `opencl3` or of `ocl`, or a reference or smart pointer to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no OpenCL queue",
    note = "one of `ocl` needs the feature `ocl-0_19`"
)]
pub trait AsQueue<Via>: sealed::Queue<Via> {
    /// The event that a launch gives: that of the queue's crate.
    type Event: sealed::Event;
}

pub(crate) mod sealed {
    use super::{ClError, Vec, cl_command_queue, cl_context, cl_device_id};

    pub trait Context<Via> {
        fn parts(&self) -> Result<(cl_context, Vec<cl_device_id>), ClError>;
    }

    pub trait Queue<Via> {
        fn raw(&self) -> cl_command_queue;
    }

    pub trait Event {
        fn adopt(event: super::Event) -> Self;
    }
}

#[derive(Debug)]
pub enum Itself {}

#[derive(Debug)]
pub struct Target<Via>(PhantomData<Via>);

impl AsContext<Itself> for Context {}

impl sealed::Context<Itself> for Context {
    fn parts(&self) -> Result<(cl_context, Vec<cl_device_id>), ClError> {
        Ok((self.get(), self.devices().into()))
    }
}

impl<Via, T: Deref<Target: AsContext<Via>> + ?Sized> AsContext<Target<Via>> for T {}

impl<Via, T: Deref<Target: AsContext<Via>> + ?Sized> sealed::Context<Target<Via>> for T {
    fn parts(&self) -> Result<(cl_context, Vec<cl_device_id>), ClError> {
        (**self).parts()
    }
}

impl AsQueue<Itself> for CommandQueue {
    type Event = Event;
}

impl sealed::Queue<Itself> for CommandQueue {
    #[inline]
    fn raw(&self) -> cl_command_queue {
        self.get()
    }
}

impl sealed::Event for Event {
    #[inline]
    fn adopt(event: Event) -> Self {
        event
    }
}

impl<Via, T: Deref<Target: AsQueue<Via>> + ?Sized> AsQueue<Target<Via>> for T {
    type Event = <T::Target as AsQueue<Via>>::Event;
}

impl<Via, T: Deref<Target: AsQueue<Via>> + ?Sized> sealed::Queue<Target<Via>> for T {
    #[inline]
    fn raw(&self) -> cl_command_queue {
        (**self).raw()
    }
}

/// The queue as `opencl3` has it, for as long as it is borrowed.
#[inline]
pub fn borrow<Via>(queue: &impl AsQueue<Via>) -> impl Deref<Target = CommandQueue> {
    // Every device has three dimensions, and only `ExecuteKernel` asks.
    ManuallyDrop::new(CommandQueue::new(queue.raw(), 3))
}

/// A reference of our own to the same context.
pub(super) fn retain<Via>(source: &(impl AsContext<Via> + ?Sized)) -> Result<Context, ClError> {
    let (raw, devices) = source.parts()?;
    // SAFETY: the context is alive, and the `Context` made below gives this reference up when it is dropped.
    unsafe { context::retain_context(raw) }?;
    Ok(Context::new(raw, &devices))
}
