//! A launcher that keeps its arguments.

use core::fmt;
use core::ops::{Deref, DerefMut};

use opencl3::event::Event;

use super::handles::{self, sealed};
use super::launcher::Launcher;
use super::{AsQueue, Error, Range, Value};

/// A signature's `list`, for one type of result.
pub type List<A> = fn(&A, &dyn Fn(&[Value<'_>]) -> Result<Event, Error>) -> Result<Event, Error>;

/// A launcher with its arguments, for a loop. It derefs to them, so that one can be changed: `bound.a = 3.0`.
///
/// It borrows their memory for as long as it lives. Give it [`Shared`](super::Shared) for what is read in between.
pub struct Bound<A> {
    pub(super) launcher: Launcher,
    pub(super) args: A,
    pub(super) list: List<A>,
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
        let (queue, range) = (handles::borrow(queue), range.into());
        // SAFETY: `list` is that of the launcher's signature, `self` is ours alone, and the caller vouches for the rest.
        (self.list)(&self.args, &|values| unsafe { self.launcher.enqueue(&queue, range, values) })
            .map(sealed::Event::adopt)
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
