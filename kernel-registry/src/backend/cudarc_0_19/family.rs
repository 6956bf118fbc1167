//! One launcher for kernels that differ only in types.

use core::marker::PhantomData;

use cudarc::driver::{CudaFunction, CudaStream};

use super::kernels::{FromKernels, FromProgram, Kernels};
use super::launcher::{Launch, Launched, Launcher};
use super::{Error, ErrorKind, Grid, Program};
use crate::launch::family::{self, family_methods};
use crate::{Kernel, Module};

/// Launches one kernel of a family. It goes by the generated aliases, such as `Affine<f32>` and `AnyAffine<f32>`.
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
        let Some(config) = self.0.admit(stream, &grid.into())? else { return Ok(()) };
        S::launch(Launch(&self.0, stream, config), args)
    }
}

impl<S, F> Clone for Family<S, F> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}
