//! The types that launch.

use ash::vk::CommandBuffer;

use super::pipeline::Pipeline;
use super::shader::Shader;
use super::{Context, Error, ErrorKind, Range, Value};
use crate::launch::shader::launchers::shader_launchers;

shader_launchers!(Context);

impl<S: Signature> Launcher<S> {
    /// Records a dispatch of the kernel, with descriptors of its own, so that many can be recorded before one submit.
    ///
    /// # Errors
    ///
    /// [`Launch`](ErrorKind::Launch) if the range is too large for the device, and [`Argument`](ErrorKind::Argument) if
    /// a buffer's size or offset does not suit it. Nothing has been recorded then.
    ///
    /// # Safety
    ///
    /// [`ash`](super#safety) has the list.
    pub unsafe fn launch(
        &self,
        commands: CommandBuffer,
        range: impl Into<Range>,
        args: S::Args<'_>,
    ) -> Result<(), Error> {
        let range = range.into();
        // SAFETY: the pipeline is that of `S`, and the caller vouches for the rest.
        S::launch(&mut |values| unsafe { self.0.launch(commands, range, values) }, &args)
    }

    /// Checks the call against the kernel's contract, and records it over the range that this gives.
    ///
    /// # Errors
    ///
    /// [`Contract`](ErrorKind::Contract) if the call breaks it, and those of [`launch`](Self::launch).
    ///
    /// # Safety
    ///
    /// As for `launch`, but that the shader need only keep its contract.
    pub unsafe fn run<T: Trust>(&self, commands: CommandBuffer, args: S::Args<'_>) -> Result<(), Error>
    where
        S: Contracted<T>,
    {
        // SAFETY: the pipeline is that of `S`, and the caller vouches for the rest.
        S::launch(&mut |values| unsafe { self.0.run::<T>(commands, values) }, &args)
    }

    /// As [`Program::reset`], for all launchers of this kernel that were made from one program.
    ///
    /// # Safety
    ///
    /// The same.
    pub unsafe fn reset(&self) {
        self.0.reset();
    }
}

impl<S: FamilySignature, F, T: Trust> Family<S, F, T> {
    /// Checks the call against the kernel's contract, and records it over the range that this gives.
    ///
    /// # Errors
    ///
    /// As [`Launcher::run`], and if this member has no contract.
    ///
    /// # Safety
    ///
    /// As for `launch`, but that the shader need only keep its contract.
    pub unsafe fn run(&self, commands: CommandBuffer, args: S::Args<'_>) -> Result<(), Error> {
        // SAFETY: the pipeline is that of a member for `S`, and the caller vouches for the rest.
        S::launch(&mut |values| unsafe { self.0.run::<T>(commands, values) }, &args)
    }
}

impl<S: FamilySignature, F, T> Family<S, F, T> {
    /// Records a dispatch of the kernel.
    ///
    /// # Errors
    ///
    /// As [`Launcher::launch`].
    ///
    /// # Safety
    ///
    /// [`ash`](super#safety) has the list.
    pub unsafe fn launch(
        &self,
        commands: CommandBuffer,
        range: impl Into<Range>,
        args: S::Args<'_>,
    ) -> Result<(), Error> {
        let range = range.into();
        // SAFETY: the pipeline is that of a member for `S`, and the caller vouches for the rest.
        S::launch(&mut |values| unsafe { self.0.launch(commands, range, values) }, &args)
    }

    /// As [`Launcher::reset`].
    ///
    /// # Safety
    ///
    /// The same.
    pub unsafe fn reset(&self) {
        self.0.reset();
    }
}

impl Program {
    /// Records a dispatch of the kernel that these arguments are for.
    ///
    /// # Errors
    ///
    /// Those of [`Launcher::new`] and [`Launcher::launch`].
    ///
    /// # Safety
    ///
    /// [`ash`](super#safety) has the list.
    pub unsafe fn launch<'a, A: Signature<Args<'a> = A> + 'a>(
        &self,
        commands: CommandBuffer,
        range: impl Into<Range>,
        args: A,
    ) -> Result<(), Error> {
        let (pipeline, range) = (self.pipeline(kernel_of::<A>())?, range.into());
        // SAFETY: the pipeline is that of `A`, and the caller vouches for the rest.
        A::launch(&mut |values| unsafe { pipeline.launch(commands, range, values) }, &args)
    }

    /// Checks the call against the kernel's contract, and records it over the range that this gives.
    ///
    /// # Errors
    ///
    /// Those of [`Launcher::new`] and [`Launcher::run`].
    ///
    /// # Safety
    ///
    /// As for `launch`, but that the shader need only keep its contract.
    pub unsafe fn run<'a, T: Trust, A: Signature<Args<'a> = A> + Contracted<T> + 'a>(
        &self,
        commands: CommandBuffer,
        args: A,
    ) -> Result<(), Error> {
        // SAFETY: the pipeline is that of `A`, and the caller vouches for the rest.
        A::launch(&mut |values| unsafe { self.pipeline(kernel_of::<A>())?.run::<T>(commands, values) }, &args)
    }

    /// Lets later launches use the descriptors of all earlier ones again. Without it, they add up until it is dropped.
    ///
    /// # Safety
    ///
    /// The commands of those launches must have run or been discarded, and are not to be submitted again.
    pub unsafe fn reset(&self) {
        self.pipelines.iter().filter_map(OnceLock::get).for_each(|pipeline| pipeline.reset());
    }
}

impl Kernels {
    /// Records a dispatch of the kernel that these arguments are for.
    ///
    /// # Errors
    ///
    /// Those of [`program`](Self::program) and [`Program::launch`].
    ///
    /// # Safety
    ///
    /// [`ash`](super#safety) has the list.
    pub unsafe fn launch<'a, A: Signature<Args<'a> = A> + 'a>(
        &self,
        commands: CommandBuffer,
        range: impl Into<Range>,
        args: A,
    ) -> Result<(), Error> {
        // SAFETY: the caller vouches for it.
        unsafe { self.program(kernel_of::<A>().module())?.launch(commands, range, args) }
    }

    /// Checks the call against the kernel's contract, and records it over the range that this gives.
    ///
    /// # Errors
    ///
    /// Those of [`program`](Self::program) and [`Program::run`].
    ///
    /// # Safety
    ///
    /// As for `launch`, but that the shader need only keep its contract.
    pub unsafe fn run<'a, T: Trust, A: Signature<Args<'a> = A> + Contracted<T> + 'a>(
        &self,
        commands: CommandBuffer,
        args: A,
    ) -> Result<(), Error> {
        // SAFETY: the caller vouches for it.
        unsafe { self.program(kernel_of::<A>().module())?.run(commands, args) }
    }

    /// As [`Program::reset`], for all its programs.
    ///
    /// # Safety
    ///
    /// The same.
    pub unsafe fn reset(&self) {
        // SAFETY: the caller vouches for it.
        self.programs.built().for_each(|program| unsafe { program.reset() });
    }
}
