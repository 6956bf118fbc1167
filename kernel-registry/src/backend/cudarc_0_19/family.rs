//! One launcher for kernels that differ only in types.

use core::marker::PhantomData;

use cudarc::driver::{CudaFunction, CudaStream};

use super::kernels::{FromKernels, FromProgram, Kernels};
use super::launcher::{Launch, Launched, Launcher};
use super::{Error, ErrorKind, Grid, Program};
use crate::launch::contract::{Checked, Trusted};
use crate::launch::family::{self, family_methods};
use crate::{Kernel, Module};

/// Launches one kernel of a family. It goes by the generated aliases, such as `Affine<f32>` and `AnyAffine<f32>`.
pub struct Family<S, F = (), T = ()>(Launcher, PhantomData<fn(S, F, T)>);

/// What the families of one signature share.
pub trait FamilySignature: family::Types {
    /// The struct of their arguments.
    type Args<'a>;

    /// Lists the arguments for [`Launch::with`].
    fn launch(launch: Launch<'_>, args: Self::Args<'_>) -> Launched;
}

family_methods!();

impl<S: FamilySignature, F, T> Family<S, F, T> {
    fn of(program: &Program, kernel: &'static Kernel) -> Result<Self, Error> {
        Launcher::new(program, kernel).map(|launcher| Self(launcher, PhantomData))
    }

    /// The driver's function, for its attributes and occupancy.
    pub fn function(&self) -> &CudaFunction {
        self.0.function()
    }

    /// Enqueues the kernel.
    ///
    /// # Errors
    ///
    /// [`Launch`](ErrorKind::Launch) if the driver refuses it.
    ///
    /// # Safety
    ///
    /// The kernel must stay inside the memory that it is given, and nothing may race with it.
    /// [`cuda`](super#safety) has the whole list.
    pub unsafe fn launch(&self, stream: &CudaStream, grid: impl Into<Grid>, args: S::Args<'_>) -> Result<(), Error> {
        // SAFETY: the kernel is a member for `S`, and the caller vouches for the rest.
        unsafe { self.0.launch(stream, grid.into(), |launch| S::launch(launch, args)) }
    }
}

impl<S: FamilySignature, F> Family<S, F, Trusted> {
    /// Checks the call against the kernel's contract, and enqueues it.
    ///
    /// # Errors
    ///
    /// [`Contract`](ErrorKind::Contract) if it has none or the call breaks it, and those of [`launch`](Self::launch).
    pub fn run(&self, stream: &CudaStream, args: S::Args<'_>) -> Result<(), Error> {
        // SAFETY: the kernel is a member for `S`.
        unsafe { self.0.run::<Trusted>(stream, |launch| S::launch(launch, args)) }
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
    pub unsafe fn run(&self, stream: &CudaStream, args: S::Args<'_>) -> Result<(), Error> {
        // SAFETY: the kernel is a member for `S`, and the caller vouches for the rest.
        unsafe { self.0.run::<Checked>(stream, |launch| S::launch(launch, args)) }
    }
}

impl<S, F, T> Clone for Family<S, F, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}
