//! Contexts, queues, events and sizes. The usual types of `ocl` deref to those of `ocl::core`.

use alloc::vec::Vec;
use core::mem::ManuallyDrop;
use core::slice;

use ocl::SpatialDims;
use ocl::core::{ClWaitListPtr, CommandQueue, Context};
use opencl3::context::context::{CL_CONTEXT_DEVICES, get_context_info};
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::types::{cl_command_queue, cl_context, cl_device_id};

use crate::opencl::handles::{Itself, sealed};
use crate::opencl::{AsContext, AsQueue, Extent, Range};

impl AsContext<Itself> for Context {}

impl sealed::Context<Itself> for Context {
    fn parts(&self) -> Result<(cl_context, Vec<cl_device_id>), ClError> {
        let devices = get_context_info(self.as_ptr(), CL_CONTEXT_DEVICES)?.to_vec_intptr();
        Ok((self.as_ptr(), devices.into_iter().map(|device| device as cl_device_id).collect()))
    }
}

impl AsQueue<Itself> for CommandQueue {
    // `ocl::Event` is a future, which rustc would have every launch use. It is made of this one by `into`.
    type Event = ocl::core::Event;
}

impl sealed::Queue<Itself> for CommandQueue {
    #[inline]
    fn raw(&self) -> cl_command_queue {
        self.as_ptr()
    }
}

impl sealed::Event for ocl::core::Event {
    #[inline]
    fn adopt(event: Event) -> Self {
        // SAFETY: it takes over the one reference, which `event` then does not give up.
        unsafe { Self::from_raw_create_ptr(ManuallyDrop::new(event).get()) }
    }
}

impl Range<'_> {
    /// Makes the launch wait for an `Event`, an `EventList` or an `EventArray` of `ocl`.
    ///
    /// Needs the feature `ocl-0_19`.
    pub fn after_events(self, events: &impl ClWaitListPtr) -> Range<'_> {
        self.after(match events.count() {
            0 => &[],
            // SAFETY: the trait is `unsafe` to implement for promising that many events there, and they are borrowed.
            count => unsafe { slice::from_raw_parts(events.as_ptr_ptr(), count as usize) },
        })
    }
}

/// `Unspecified` is a size of zero, which the driver judges.
impl From<SpatialDims> for Extent {
    fn from(size: SpatialDims) -> Self {
        match size {
            SpatialDims::Unspecified => 0.into(),
            SpatialDims::One(x) => x.into(),
            SpatialDims::Two(x, y) => [x, y].into(),
            SpatialDims::Three(x, y, z) => [x, y, z].into(),
        }
    }
}

impl From<SpatialDims> for Range<'_> {
    fn from(global: SpatialDims) -> Self {
        Self::new(global)
    }
}
