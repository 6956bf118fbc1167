//! A launcher that keeps its arguments.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::launcher::{Launch, Launched, Launcher};
use super::{AsQueue, Error, Range};

/// A launcher with its arguments, for a loop. It derefs to them, so that one can be changed: `bound.a = 3.0`.
///
/// It borrows their memory for as long as it lives. Give it [`Shared`](super::Shared) for what is read in between.
pub struct Bound<A> {
    pub(super) launcher: Launcher,
    pub(super) args: A,
    pub(super) list: fn(Launch<'_>, &A) -> Launched,
}

impl<A> Bound<A> {
    /// Enqueues the kernel with the arguments as they are now.
    ///
    /// # Errors
    ///
    /// As the launcher's `launch`.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside the memory that it is given, and nothing may race with it.
    /// [`opencl`](super#safety) has the whole list.
    pub unsafe fn launch<'r, Via, Q: AsQueue<Via>>(
        &mut self,
        queue: &Q,
        range: impl Into<Range<'r>>,
    ) -> Result<Q::Event, Error> {
        // SAFETY: `list` is that of the launcher's signature, and the caller vouches for the rest.
        unsafe { self.launcher.launch_on(queue, range.into(), |launch| (self.list)(launch, &self.args)) }
    }
}

impl<A> Deref for Bound<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.args
    }
}

impl<A> DerefMut for Bound<A> {
    fn deref_mut(&mut self) -> &mut A {
        &mut self.args
    }
}

impl<A> fmt::Debug for Bound<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.launcher.fmt(f)
    }
}
