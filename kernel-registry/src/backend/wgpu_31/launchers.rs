//! The types that launch.

use super::pipeline::Pipeline;
use super::shader::Shader;
use super::{Error, ErrorKind, Range, Target, Value};
use crate::launch::shader::launchers::shader_launchers;

shader_launchers!(wgpu::Device);

impl Pipeline {
    fn launch_listed(&self, target: impl Target, range: Range, list: impl FnOnce(Launch<'_>) -> Launched) -> Launched {
        let mut target = Some(target);
        list(&mut |values| target.take().map_or(Ok(()), |target| self.launch(target, range, values)))
    }

    fn run_listed<T: Trust>(&self, target: impl Target, list: impl FnOnce(Launch<'_>) -> Launched) -> Launched {
        let mut target = Some(target);
        list(&mut |values| target.take().map_or(Ok(()), |target| self.launch(target, self.range::<T>(values)?, values)))
    }
}

impl<S: Signature> Launcher<S> {
    /// Dispatches the kernel: at once on a queue, or when an encoder or a pass is submitted.
    ///
    /// # Errors
    ///
    /// [`Launch`](ErrorKind::Launch) if the range is too large for the device, and [`Argument`](ErrorKind::Argument) if
    /// a buffer's size, offset or usage, a texture or a sampler does not suit it. Nothing has been recorded then.
    pub fn launch(&self, target: impl Target, range: impl Into<Range>, args: S::Args<'_>) -> Result<(), Error> {
        self.0.launch_listed(target, range.into(), |launch| S::launch(launch, &args))
    }

    /// Checks the call against the kernel's contract, and dispatches it over the range that this gives.
    ///
    /// # Errors
    ///
    /// [`Contract`](ErrorKind::Contract) if the call breaks it, and those of [`launch`](Self::launch).
    pub fn run<T: Trust>(&self, target: impl Target, args: S::Args<'_>) -> Result<(), Error>
    where
        S: Contracted<T>,
    {
        self.0.run_listed::<T>(target, |launch| S::launch(launch, &args))
    }
}

impl<S: FamilySignature, F, T: Trust> Family<S, F, T> {
    /// Checks the call against the kernel's contract, and dispatches it.
    ///
    /// # Errors
    ///
    /// As [`Launcher::run`], and if this member has no contract.
    pub fn run(&self, target: impl Target, args: S::Args<'_>) -> Result<(), Error> {
        self.0.run_listed::<T>(target, |launch| S::launch(launch, &args))
    }
}

impl<S: FamilySignature, F, T> Family<S, F, T> {
    /// Dispatches the kernel.
    ///
    /// # Errors
    ///
    /// As [`Launcher::launch`].
    pub fn launch(&self, target: impl Target, range: impl Into<Range>, args: S::Args<'_>) -> Result<(), Error> {
        self.0.launch_listed(target, range.into(), |launch| S::launch(launch, &args))
    }
}

impl Program {
    /// Dispatches the kernel that these arguments are for.
    ///
    /// # Errors
    ///
    /// Those of [`Launcher::new`] and [`Launcher::launch`].
    pub fn launch<'a, A: Signature<Args<'a> = A> + 'a>(
        &self,
        target: impl Target,
        range: impl Into<Range>,
        args: A,
    ) -> Result<(), Error> {
        self.pipeline(kernel_of::<A>())?.launch_listed(target, range.into(), |launch| A::launch(launch, &args))
    }

    /// Checks the call against the kernel's contract, and dispatches it.
    ///
    /// # Errors
    ///
    /// Those of [`Launcher::new`] and [`Launcher::run`].
    pub fn run<'a, T: Trust, A: Signature<Args<'a> = A> + Contracted<T> + 'a>(
        &self,
        target: impl Target,
        args: A,
    ) -> Result<(), Error> {
        self.pipeline(kernel_of::<A>())?.run_listed::<T>(target, |launch| A::launch(launch, &args))
    }
}

impl Kernels {
    /// Dispatches the kernel that these arguments are for.
    ///
    /// # Errors
    ///
    /// Those of [`program`](Self::program) and [`Program::launch`].
    pub fn launch<'a, A: Signature<Args<'a> = A> + 'a>(
        &self,
        target: impl Target,
        range: impl Into<Range>,
        args: A,
    ) -> Result<(), Error> {
        self.program(kernel_of::<A>().module())?.launch(target, range, args)
    }

    /// Checks the call against the kernel's contract, and dispatches it.
    ///
    /// # Errors
    ///
    /// Those of [`program`](Self::program) and [`Program::run`].
    pub fn run<'a, T: Trust, A: Signature<Args<'a> = A> + Contracted<T> + 'a>(
        &self,
        target: impl Target,
        args: A,
    ) -> Result<(), Error> {
        self.program(kernel_of::<A>().module())?.run(target, args)
    }
}
