//! What chains and classes need of OpenCL and of CUDA.

use core::fmt::{Arguments, Debug};

use crate::Kernel;
use crate::launch::contract::Trust;
use crate::pipeline::{Form, Pipeline};

/// The threads of one launch.
#[derive(Clone, Copy, Debug)]
pub struct Threads {
    /// A multiple of `group` along each axis, and never 0.
    pub total: [usize; 3],
    pub group: [usize; 3],
    pub axes: usize,
    /// Whether the kernel depends on the size of its groups.
    pub needs_group: bool,
}

impl Threads {
    pub const ONE: Self = Self { total: [1; 3], group: [1; 3], axes: 1, needs_group: true };
}

/// A back end. Each command comes after all earlier ones on its queue, and those on memory wait for their end.
pub trait Driver: Debug {
    type Program;
    type Queue;
    type Error;
    type Launcher: Debug;
    type Runner: Debug;
    type Checker: Debug;
    /// Bytes on the device.
    type Memory: Debug;
    type Value<'a>;

    fn launcher(program: &Self::Program, kernel: &'static Kernel) -> Result<Self::Launcher, Self::Error>;

    fn runner(program: &Self::Program, pipeline: &'static Pipeline) -> Result<Self::Runner, Self::Error>;

    fn checker(program: &Self::Program, kernel: &'static Kernel) -> Self::Checker;

    /// Calls `run` if the values meet the contract of the checker's kernel.
    fn checked<T: Trust>(
        checker: &mut Self::Checker,
        queue: &Self::Queue,
        values: &[Self::Value<'_>],
        run: impl FnOnce() -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error>;

    /// Refuses a queue of another context than the launcher's.
    fn admit(launcher: &Self::Launcher, queue: &Self::Queue) -> Result<(), Self::Error>;

    fn is_on_cpu(queue: &Self::Queue) -> bool;

    /// # Safety
    ///
    /// The values must be the kernel's arguments, and the conditions of a launch must hold.
    unsafe fn launch(
        launcher: &mut Self::Launcher,
        queue: &Self::Queue,
        threads: Threads,
        values: &[Self::Value<'_>],
    ) -> Result<(), Self::Error>;

    /// # Safety
    ///
    /// As for a launch of the fused kernel.
    unsafe fn run(
        runner: &mut Self::Runner,
        queue: &Self::Queue,
        form: Form,
        values: &[Self::Value<'_>],
    ) -> Result<(), Self::Error>;

    /// Waits for all that was enqueued.
    fn finish(queue: &Self::Queue, kernel: &'static Kernel) -> Result<(), Self::Error>;

    /// This many zeros, at least one.
    fn allocate(queue: &Self::Queue, bytes: usize) -> Result<Self::Memory, Self::Error>;

    /// Whether the memory is of the queue's context. The four functions below take no other, and no empty range.
    fn reaches(queue: &Self::Queue, memory: &Self::Memory) -> bool;

    fn write(queue: &Self::Queue, memory: &mut Self::Memory, bytes: &[u8]) -> Result<(), Self::Error>;

    fn read(queue: &Self::Queue, memory: &Self::Memory, bytes: &mut [u8]) -> Result<(), Self::Error>;

    fn copy(queue: &Self::Queue, from: &Self::Memory, to: &mut Self::Memory, bytes: usize) -> Result<(), Self::Error>;

    fn zero(queue: &Self::Queue, memory: &mut Self::Memory, start: usize, end: usize) -> Result<(), Self::Error>;

    /// A null pointer for `None`.
    fn pointer(memory: Option<&Self::Memory>) -> Self::Value<'_>;

    fn number(number: &u32) -> Self::Value<'_>;

    /// The same argument once more.
    fn again<'a>(value: &'a Self::Value<'_>) -> Self::Value<'a>;

    fn launch_error(kernel: &'static Kernel, cause: Arguments<'_>) -> Self::Error;

    fn memory_error(cause: Arguments<'_>) -> Self::Error;
}
