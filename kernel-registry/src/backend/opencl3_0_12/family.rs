//! One launcher for kernels that differ only in types.

use core::marker::PhantomData;

use opencl3::command_queue::CommandQueue;
use opencl3::event::Event;

use super::launcher::{Launch, Launched, Launcher};
use super::{Error, ErrorKind, Program, Range};
use crate::Kernel;
use crate::launch::family::{self, family_methods};

/// Launches one kernel of a family. It goes by the generated aliases, such as `Scale<f32>` and `AnyScale<f32>`.
pub struct Family<S, F = ()>(Launcher, PhantomData<fn(S, F)>);

/// What the families of one signature share.
pub trait FamilySignature: family::Types {
    /// The struct of their arguments.
    type Args<'a>;

    /// Lists the arguments for [`Launch::with`].
    fn launch(launch: Launch<'_>, args: Self::Args<'_>) -> Launched;
}

family_methods!();

impl<S: FamilySignature, F> Family<S, F> {
    fn of(program: &Program, kernel: &'static Kernel) -> Result<Self, Error> {
        Launcher::new(program, kernel, &[]).map(|launcher| Self(launcher, PhantomData))
    }

    /// Enqueues the kernel.
    ///
    /// # Errors
    ///
    /// [`Argument`](ErrorKind::Argument) or [`Launch`](ErrorKind::Launch) if the driver refuses it.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside the memory that it is given, and nothing may race with it.
    /// [`opencl`](super#safety) has the whole list.
    pub unsafe fn launch<'r>(
        &mut self,
        queue: &CommandQueue,
        range: impl Into<Range<'r>>,
        args: S::Args<'_>,
    ) -> Result<Event, Error> {
        S::launch(Launch(&mut self.0, queue, range.into()), args)
    }
}
