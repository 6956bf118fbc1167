//! What running a pipeline takes, whichever driver launches it.

use alloc::vec::Vec;

use super::baked::LateMacros;
use crate::pipeline::{Form, Input, Pipeline, Step};
use crate::{Kernel, Scalar};

/// A launch, with the values of the loop counters.
pub type Visit<'a, E> = &'a mut dyn FnMut(&'static Kernel, &[Input], &[i64]) -> Result<(), E>;

impl Pipeline {
    /// Whether the split form still does what the control function does in a program with these macros.
    pub(crate) fn has_plan_for(&self, macros: &LateMacros) -> bool {
        self.kernels().into_iter().all(|kernel| macros.admit(kernel).is_ok())
    }

    /// Whether it does for these arguments. An unsigned counter takes a negative bound for a very large one.
    pub(crate) fn has_plan_with(&self, integers: &[i64]) -> bool {
        self.wrapping_bounds.iter().all(|&index| integers[index] >= 0)
    }

    /// The fused kernel, and each kernel of the plan once.
    pub(crate) fn kernels(&self) -> Vec<&'static Kernel> {
        let mut kernels = alloc::vec![self.fused()];
        let mut open = alloc::vec![self.steps()];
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

    /// The value of each argument that is an integer, which `read` gives for its index and type.
    pub(crate) fn integers(&self, read: impl Fn(usize, Scalar) -> Option<i128>) -> Vec<i64> {
        let args = self.fused().bound_args().iter().enumerate();
        // As a negative number, one that is too large would mean no threads, or no iterations of a loop.
        let narrow = |value: i128| value.try_into().unwrap_or(i64::MAX);
        args.map(|(index, arg)| arg.ty().scalar().and_then(|scalar| read(index, scalar)).map_or(0, narrow)).collect()
    }

    /// The threads along each axis, and the number of axes. `integers` has the value of each integer argument.
    pub(crate) fn extents(&self, integers: &[i64]) -> ([usize; 3], usize) {
        let (mut extents, mut axes) = ([1; 3], 1);
        let args = self.fused().bound_args().iter().zip(integers);
        for (axis, &value) in args.filter_map(|(arg, value)| Some((arg.extent()?, value))) {
            (extents[axis], axes) = (usize::try_from(value.max(0)).unwrap_or(usize::MAX), axes.max(axis + 1));
        }
        (extents, axes)
    }

    /// The bytes of each scratch buffer. `None` if they cannot be counted.
    pub(crate) fn scratch_sizes(&self, extents: [usize; 3]) -> Option<Vec<usize>> {
        let size = |slot: u64| {
            extents.iter().try_fold(usize::try_from(slot).ok()?.max(1), |size, &extent| size.checked_mul(extent))
        };
        self.scratch().iter().map(|scratch| size(scratch.slot_size())).collect()
    }

    /// Calls `visit` for each launch of a form, in order.
    pub(crate) fn walk<E>(&self, form: Form, integers: &[i64], visit: Visit<'_, E>) -> Result<(), E> {
        match form {
            Form::Fused => visit(self.fused(), &(0..integers.len()).map(Input::Argument).collect::<Vec<_>>(), &[]),
            Form::Split => walk(self.steps(), integers, &mut Vec::new(), visit),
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
