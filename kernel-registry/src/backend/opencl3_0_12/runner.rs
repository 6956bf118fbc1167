//! Running a pipeline in either form.

use alloc::vec::Vec;
use core::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, create_buffer};

use super::checker::Checker;
use super::launcher::Launcher;
use super::value::value;
use super::{AsQueue, Error, ErrorKind, Memory, Program, Range, Value, handles};
use crate::Kernel;
use crate::launch::contract::Trust;
use crate::launch::plan::GROUPS;
use crate::pipeline::{Form, Input, Pipeline};

/// The launchers and the scratch buffers behind a generated pipeline.
#[derive(Debug)]
pub struct Runner {
    pipeline: &'static Pipeline,
    /// Whether the split form holds with the program's macros.
    has_plan: bool,
    launchers: Vec<(&'static Kernel, Launcher)>,
    /// Each with its size. They only grow.
    scratch: Vec<(Buffer<u8>, usize)>,
    /// Each launch waits for the one before it, so that neither an out-of-order queue nor a second queue can race on
    /// the scratch buffers.
    last: Option<Event>,
    checker: Checker,
}

impl Runner {
    /// Takes the pipeline's kernels from a program of its module.
    pub fn new(program: &Program, pipeline: &'static Pipeline) -> Result<Self, Error> {
        let has_plan = pipeline.has_plan_for(&program.macros);
        let kernels = if has_plan { pipeline.kernels() } else { alloc::vec![pipeline.fused()] };
        let launchers = kernels.into_iter().map(|kernel| Ok((kernel, Launcher::new(program, kernel, &[])?)));
        Ok(Self {
            pipeline,
            has_plan,
            launchers: launchers.collect::<Result<_, Error>>()?,
            scratch: Vec::new(),
            last: None,
            checker: Checker::new(program, pipeline.fused(), &[]),
        })
    }

    /// # Safety
    ///
    /// The values must be the pipeline's arguments. Unless `T` is `Trusted`, it must keep its contract.
    pub unsafe fn run<T: Trust, Via>(
        &mut self,
        queue: &impl AsQueue<Via>,
        form: Form,
        values: &[Value<'_>],
    ) -> Result<Option<&Event>, Error> {
        let fused = self.pipeline.fused();
        let checked = fused.contract::<T>().and_then(|contract| self.checker.check(contract, values, None));
        checked.map_err(|breach| Error::of_breach(fused, &breach))?;
        // SAFETY: the call meets the contract, and the checker has seen to the rest of the list.
        unsafe { self.launch_in_turn(&handles::borrow(queue), form, values) }
    }

    /// # Safety
    ///
    /// As [`launch`](Self::launch), except that it comes after the earlier runs of its context.
    pub(super) unsafe fn launch_in_turn(
        &mut self,
        queue: &CommandQueue,
        form: Form,
        values: &[Value<'_>],
    ) -> Result<Option<&Event>, Error> {
        let order = self.checker.order.clone();
        let _turn = order.turn(queue).map_err(|code| Error::of_order(self.pipeline.fused(), code))?;
        // SAFETY: the turn is ours, and the caller vouches for the rest.
        unsafe { self.launch(queue, form, values) }
    }

    /// # Safety
    ///
    /// As for a launch of the fused kernel.
    pub unsafe fn launch<Via>(
        &mut self,
        queue: &impl AsQueue<Via>,
        form: Form,
        values: &[Value<'_>],
    ) -> Result<Option<&Event>, Error> {
        let queue = &*handles::borrow(queue);
        let integers = &self.pipeline.integers(|index, scalar| values[index].integer(0, scalar));
        let form = if self.has_plan && self.pipeline.has_plan_with(integers) { form } else { Form::Fused };
        let (extents, axes) = self.pipeline.extents(integers);
        if extents.contains(&0) {
            return Ok(None);
        }
        if form == Form::Split {
            self.reserve(queue, extents)?;
        }
        let [x, y, z] = [0, 1, 2]
            .map(|axis| extents[axis].checked_next_multiple_of(GROUPS[axes - 1][axis]).unwrap_or(extents[axis]));
        let range = [Range::new(x), Range::new([x, y]), Range::new([x, y, z])][axes - 1];
        let Self { pipeline, launchers, scratch, last, .. } = self;
        let outcome = pipeline.walk(form, integers, &mut |kernel, inputs, counters| {
            let inputs: Vec<_> = inputs
                .iter()
                .map(|input| match input {
                    Input::Argument(index) => values[*index],
                    Input::Scratch(index) => scratch[*index].0.as_argument(),
                    Input::Counter(depth) => value(&counters[*depth]),
                    Input::Constant(number) => value(number),
                })
                .collect();
            for (_, launcher) in launchers.iter().filter(|(known, _)| ptr::eq(*known, kernel)) {
                let earlier = last.as_ref().map(Event::get);
                // SAFETY: the plan gives each kernel its arguments, the scratch buffers have a slot for each thread,
                // and the caller vouches for the rest.
                *last = Some(unsafe { launcher.enqueue(queue, range.after(earlier.as_slice()), &inputs) }?);
            }
            Ok(())
        });
        // Another queue may only wait for the last launch once this one is flushed.
        let fault = |code| {
            Error::in_kernel(ErrorKind::Launch, pipeline.fused(), None, "the queue cannot be flushed").with_code(code)
        };
        let outcome = outcome.and(queue.flush().map_err(fault));
        // After a failure the buffers may belong to a context in which the kernels cannot run.
        outcome.inspect_err(|_| scratch.clear())?;
        Ok(self.last.as_ref())
    }

    fn reserve(&mut self, queue: &CommandQueue, extents: [usize; 3]) -> Result<(), Error> {
        let fused = self.pipeline.fused();
        let fault = || Error::in_kernel(ErrorKind::Launch, fused, None, "there is no room for its scratch buffers");
        let sizes = self.pipeline.scratch_sizes(extents).ok_or_else(fault)?;
        if self.scratch.iter().map(|(_, size)| size).lt(&sizes) {
            self.scratch.clear();
            let context = queue.context().map_err(|code| fault().with_code(code))?;
            let buffer = |size| {
                // SAFETY: the context is the queue's, and no host memory is given. The driver keeps an old buffer for
                // as long as a launch uses it.
                let memory = unsafe { create_buffer(context, CL_MEM_READ_WRITE, size, ptr::null_mut()) }?;
                Ok((Buffer::new(memory), size))
            };
            let buffers = sizes.into_iter().map(buffer).collect::<Result<_, i32>>();
            self.scratch = buffers.map_err(|code| fault().with_code(ClError(code)))?;
        }
        Ok(())
    }
}
