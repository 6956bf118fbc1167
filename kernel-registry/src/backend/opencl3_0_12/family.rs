//! One launcher for kernels that differ only in types.

use core::marker::PhantomData;

use super::kernels::{FromKernels, FromProgram, Kernels};
use super::launcher::{Launch, Launched, Launcher};
use super::{AsQueue, Bound, Error, ErrorKind, Program, Range};
use crate::launch::family::{self, family_methods};
use crate::{Kernel, Module};

/// Launches one kernel of a family. It goes by the generated aliases, such as `Scale<f32>` and `AnyScale<f32>`.
pub struct Family<S, F = ()>(Launcher, PhantomData<fn(S, F)>);

/// What the families of one signature share.
pub trait FamilySignature: family::Types {
    /// The struct of their arguments.
    type Args<'a>;

    /// Lists the arguments for [`Launch::with`].
    fn launch(launch: Launch<'_>, args: &Self::Args<'_>) -> Launched;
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
    pub unsafe fn launch<'r, Via, Q: AsQueue<Via>>(
        &mut self,
        queue: &Q,
        range: impl Into<Range<'r>>,
        args: S::Args<'_>,
    ) -> Result<Q::Event, Error> {
        // SAFETY: the kernel is a member for `S`, and the caller vouches for the rest.
        unsafe { self.0.launch_on(queue, range.into(), |launch| S::launch(launch, &args)) }
    }

    /// Keeps these arguments for many launches.
    pub fn bind(self, args: S::Args<'_>) -> Bound<S::Args<'_>> {
        // SAFETY: the kernel is a member for `S`.
        unsafe { self.0.bind(args, |launch, args| S::launch(launch, args)) }
    }

    /// The most work-items that a work-group of this kernel may have.
    pub fn work_group_limit(&self) -> usize {
        self.0.work_group_limit()
    }

    /// That which the size of its work-groups had best be a multiple of.
    pub fn preferred_multiple(&self) -> usize {
        self.0.preferred_multiple()
    }
}
