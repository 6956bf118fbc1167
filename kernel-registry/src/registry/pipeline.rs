//! Pipelines as data: a fused kernel, and the plan for launching its stages one by one.

use super::record::record;
use crate::Kernel;

/// Which of a pipeline's two forms to run. Which is faster depends on the device.
///
/// They compute the same only if no thread reads what another thread writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// One kernel that runs the whole control function in each thread.
    Fused,
    /// A launch for each stage call, with the locals in scratch buffers.
    ///
    /// The fused kernel runs in its place where the plan does not hold: for a negative bound of an unsigned counter, and
    /// in a program whose run-time macros would change the control function.
    Split,
}

record! {
    /// A control function with its generated kernels.
    #[derive(Debug)]
    pub struct Pipeline {
        /// The name of the control function.
        name: &'static str,
        /// The fused kernel. Its arguments are the pipeline's, with each thread id standing for the number of threads.
        fused: &'static Kernel,
        /// The buffers that the split form needs.
        scratch: &'static [Scratch],
        /// The split form.
        steps: &'static [Step];
        /// The signed arguments that bound a loop and are compared as unsigned.
        wrapping_bounds: &'static [usize],
    }
}

record! {
    /// A buffer of the split form, with one slot for each thread: a local, or the flags of early exits.
    #[derive(Debug)]
    pub struct Scratch {
        /// The local's name, or `kgen_threadFlags`.
        name: &'static str,
        /// The bytes for one thread.
        slot_size: u64,
    }
}

/// One step of the split form.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Step {
    /// Launches a kernel over all threads, with one input for each of its arguments.
    Launch(&'static Kernel, &'static [Input]),
    /// Repeats steps with a counter that runs from a start up to a bound, which is a constant or an argument.
    Loop(i64, Input, &'static [Step]),
}

/// Where a step gets a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Input {
    /// The pipeline's argument with this index.
    Argument(usize),
    /// The scratch buffer with this index.
    Scratch(usize),
    /// The counter of the enclosing loop at this depth, 0 being the outermost, as an `i64`.
    Counter(usize),
    /// This number.
    Constant(u32),
}

/// Something that a generated kernel uses, through any function that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Use {
    /// A stage or a helper function, by name.
    Function(&'static str),
    /// A variable of the module.
    Variable(&'static str),
    /// A CUDA texture reference.
    Texture(&'static str),
    /// `fp64`, `fp16`, `atomics` or `images`.
    Feature(&'static str),
}
