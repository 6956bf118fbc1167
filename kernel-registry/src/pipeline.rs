//! Pipelines as data: a fused kernel, and the plan for launching its stages one by one.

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
    Split,
}

/// A control function with its generated kernels.
#[derive(Debug)]
pub struct Pipeline {
    name: &'static str,
    fused: &'static Kernel,
    scratch: &'static [Scratch],
    steps: &'static [Step],
}

/// A buffer of the split form, with one slot for each thread: a local, or the flags of early exits.
#[derive(Debug)]
pub struct Scratch {
    name: &'static str,
    slot_size: u64,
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

impl Pipeline {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        fused: &'static Kernel,
        scratch: &'static [Scratch],
        steps: &'static [Step],
    ) -> Self {
        Self { name, fused, scratch, steps }
    }

    /// The name of the control function.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The fused kernel. Its arguments are the pipeline's, with each thread id standing for the number of threads.
    pub const fn fused(&self) -> &'static Kernel {
        self.fused
    }

    /// The buffers that the split form needs.
    pub const fn scratch(&self) -> &'static [Scratch] {
        self.scratch
    }

    /// The split form.
    pub const fn steps(&self) -> &'static [Step] {
        self.steps
    }
}

impl Scratch {
    #[doc(hidden)]
    pub const fn new(name: &'static str, slot_size: u64) -> Self {
        Self { name, slot_size }
    }

    /// The local's name, or `kgen_threadFlags`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The bytes for one thread.
    pub const fn slot_size(&self) -> u64 {
        self.slot_size
    }
}

/// What running a plan takes, whichever driver launches it.
#[cfg(any(feature = "opencl3-0_12", feature = "cudarc-0_19"))]
pub(crate) mod run {
    use alloc::vec::Vec;

    use super::{Form, Input, Pipeline, Step};
    use crate::Kernel;

    /// A launch, with the values of the loop counters.
    pub type Visit<'a, E> = &'a mut dyn FnMut(&'static Kernel, &[Input], &[i64]) -> Result<(), E>;

    impl Pipeline {
        /// The fused kernel, and each kernel of the plan once.
        pub(crate) fn kernels(&self) -> Vec<&'static Kernel> {
            let mut kernels = alloc::vec![self.fused];
            let mut open = alloc::vec![self.steps];
            while let Some(steps) = open.pop() {
                for step in steps {
                    match *step {
                        Step::Launch(kernel, _) if kernels.iter().any(|&known| core::ptr::eq(known, kernel)) => {}
                        Step::Launch(kernel, _) => kernels.push(kernel),
                        Step::Loop(_, _, body) => open.push(body),
                    }
                }
            }
            kernels
        }

        /// The threads along each axis, and the number of axes. `integers` has the value of each integer argument.
        pub(crate) fn extents(&self, integers: &[i64]) -> ([usize; 3], usize) {
            let (mut extents, mut axes) = ([1; 3], 1);
            for (axis, &value) in
                self.fused.args().iter().zip(integers).filter_map(|(arg, value)| Some((arg.extent()?, value)))
            {
                (extents[axis], axes) = (usize::try_from(value.max(0)).unwrap_or(usize::MAX), axes.max(axis + 1));
            }
            (extents, axes)
        }

        /// The bytes of each scratch buffer. `None` if they cannot be counted.
        pub(crate) fn scratch_sizes(&self, extents: [usize; 3]) -> Option<Vec<usize>> {
            let size = |slot: u64| {
                extents.iter().try_fold(usize::try_from(slot).ok()?.max(1), |size, &extent| size.checked_mul(extent))
            };
            self.scratch.iter().map(|scratch| size(scratch.slot_size)).collect()
        }

        /// Calls `visit` for each launch of a form, in order.
        pub(crate) fn walk<E>(&self, form: Form, integers: &[i64], visit: Visit<'_, E>) -> Result<(), E> {
            match form {
                Form::Fused => visit(self.fused, &(0..integers.len()).map(Input::Argument).collect::<Vec<_>>(), &[]),
                Form::Split => walk(self.steps, integers, &mut Vec::new(), visit),
            }
        }
    }

    /// The threads of a group for one, two and three axes. Every kernel checks its bounds.
    pub const GROUPS: [[usize; 3]; 3] = [[64, 1, 1], [8, 8, 1], [4, 4, 4]];

    fn walk<E>(steps: &[Step], integers: &[i64], counters: &mut Vec<i64>, visit: Visit<'_, E>) -> Result<(), E> {
        for step in steps {
            let (start, bound, body) = match *step {
                Step::Launch(kernel, inputs) => {
                    visit(kernel, inputs, counters)?;
                    continue;
                }
                Step::Loop(start, Input::Argument(index), body) => (start, integers[index], body),
                Step::Loop(start, Input::Constant(bound), body) => (start, bound.into(), body),
                Step::Loop(..) => continue,
            };
            for counter in start..bound {
                counters.push(counter);
                walk(body, integers, counters, visit)?;
                counters.pop();
            }
        }
        Ok(())
    }
}
