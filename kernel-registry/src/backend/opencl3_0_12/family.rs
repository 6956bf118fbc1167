//! One launcher for kernels that differ only in types.

use core::marker::PhantomData;

use super::kernels::{FromKernels, FromProgram, Kernels};
use super::launcher::Launcher;
use super::value::With;
use super::{AsQueue, Bound, Error, ErrorKind, Program, Range};
use crate::launch::contract::{Checked, Trusted};
use crate::launch::family::{self, family_methods};
use crate::{Kernel, Module};

/// Launches one kernel of a family. It goes by the generated aliases, such as `Scale<f32>` and `AnyScale<f32>`.
pub struct Family<S, F = (), T = ()>(Launcher, PhantomData<fn(S, F, T)>);

/// What the families of one signature share.
pub trait FamilySignature: family::Types {
    /// The struct of their arguments.
    type Args<'a>;

    /// Gives `with` the arguments in their order.
    fn list<R>(args: &Self::Args<'_>, with: impl With<R>) -> R;
}

family_methods!();

impl<S: FamilySignature, F, T> Family<S, F, T> {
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
        S::list(&args, |values| unsafe { self.0.launch(queue, range.into(), values) })
    }

    /// Keeps these arguments for many launches.
    pub fn bind(self, args: S::Args<'_>) -> Bound<S::Args<'_>> {
        // SAFETY: the kernel is a member for `S`.
        unsafe { self.0.bind(args, |args, with| S::list(args, with)) }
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

impl<S: FamilySignature, F> Family<S, F, Trusted> {
    /// Checks the call against the kernel's contract, and enqueues it. There is no event for an empty range.
    ///
    /// # Errors
    ///
    /// [`Contract`](ErrorKind::Contract) if it has none or the call breaks it, and those of [`launch`](Self::launch).
    pub fn run<Via, Q: AsQueue<Via>>(&mut self, queue: &Q, args: S::Args<'_>) -> Result<Option<Q::Event>, Error> {
        // SAFETY: the kernel is a member for `S`.
        S::list(&args, |values| unsafe { self.0.run::<Trusted, _, _>(queue, None, values) })
    }
}

impl<S: FamilySignature, F> Family<S, F, Checked> {
    /// The same where the build script does not trust the contracts.
    ///
    /// # Errors
    ///
    /// The same.
    ///
    /// # Safety
    ///
    /// The kernel must keep its contract.
    pub unsafe fn run<Via, Q: AsQueue<Via>>(
        &mut self,
        queue: &Q,
        args: S::Args<'_>,
    ) -> Result<Option<Q::Event>, Error> {
        // SAFETY: the kernel is a member for `S`, and the caller vouches for the rest.
        S::list(&args, |values| unsafe { self.0.run::<Checked, _, _>(queue, None, values) })
    }
}
