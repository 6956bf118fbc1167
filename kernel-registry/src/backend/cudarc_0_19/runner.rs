//! Running a pipeline in either form.

use core::ptr;
use std::sync::Arc;
use std::vec::Vec;

use cudarc::driver::{CudaContext, CudaSlice, CudaStream};

use super::checker::Checker;
use super::launcher::Launcher;
use super::value::value;
use super::{Error, ErrorKind, Grid, MemoryMut, Program, Value};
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
    context: Arc<CudaContext>,
    /// They only grow.
    scratch: Vec<CudaSlice<u8>>,
    checker: Arc<Checker>,
}

impl Drop for Runner {
    /// `cudarc` frees a slice without binding its context.
    fn drop(&mut self) {
        let _ = self.context.bind_to_thread();
    }
}

impl Runner {
    /// Takes the pipeline's kernels from a program of its module.
    pub fn new(program: &Program, pipeline: &'static Pipeline) -> Result<Self, Error> {
        let has_plan = pipeline.has_plan_for(&program.macros);
        let kernels = if has_plan { pipeline.kernels() } else { alloc::vec![pipeline.fused()] };
        let launchers = kernels.into_iter().map(|kernel| Ok((kernel, Launcher::new(program, kernel)?)));
        let launchers = launchers.collect::<Result<_, Error>>()?;
        let checker = Arc::new(program.checker(pipeline.fused()));
        Ok(Self { pipeline, has_plan, launchers, context: program.context().clone(), scratch: Vec::new(), checker })
    }

    /// # Safety
    ///
    /// The values must be the pipeline's arguments. Unless `T` is `Trusted`, it must keep its contract.
    pub unsafe fn run<T: Trust>(
        &mut self,
        stream: &Arc<CudaStream>,
        form: Form,
        values: &[Value<'_>],
    ) -> Result<(), Error> {
        // SAFETY: the call meets the contract, and the checker has seen to the rest of the list.
        self.checker.clone().run::<T>(stream, values, |_| unsafe { self.launch(stream, form, values) })
    }

    /// # Safety
    ///
    /// As for a launch of the fused kernel.
    pub unsafe fn launch(&mut self, stream: &Arc<CudaStream>, form: Form, values: &[Value<'_>]) -> Result<(), Error> {
        let integers = &self.pipeline.integers(|index, scalar| values[index].integer(0, scalar));
        let fault = |cause| Error::in_kernel(ErrorKind::Launch, self.pipeline.fused(), cause);
        // Scratch buffers of another context would outlast the launch that fails.
        if *stream.context() != self.context {
            return Err(fault("the stream belongs to another context than the program"));
        }
        let form = if self.has_plan && self.pipeline.has_plan_with(integers) { form } else { Form::Fused };
        let (extents, axes) = self.pipeline.extents(integers);
        if extents.contains(&0) {
            return Ok(());
        }
        let ([Ok(x), Ok(y), Ok(z)], Some(sizes)) = (extents.map(u32::try_from), self.pipeline.scratch_sizes(extents))
        else {
            return Err(fault("there are too many threads"));
        };
        if form == Form::Split && self.scratch.iter().map(CudaSlice::len).lt(sizes.iter().copied()) {
            // `cudarc` frees a slice without binding its context.
            self.context.bind_to_thread().map_err(|code| fault("the context cannot be used").with_code(code))?;
            self.scratch.clear();
            let slices = sizes.into_iter().map(|size| stream.alloc_zeros(size)).collect::<Result<_, _>>();
            self.scratch = slices.map_err(|code| fault("there is no room for its scratch buffers").with_code(code))?;
        }
        let grid = Grid::covering([x, y, z], GROUPS[axes - 1].map(|threads| threads as u32));
        let scratch: Vec<_> = self.scratch.iter_mut().map(|slice| slice.as_mut_argument(stream)).collect();
        self.pipeline.walk(form, integers, &mut |kernel, inputs, counters| {
            let parameter = |input: &Input| match input {
                Input::Argument(index) => values[*index].parameter(),
                Input::Scratch(index) => scratch[*index].parameter(),
                Input::Counter(depth) => value(&counters[*depth]).parameter(),
                Input::Constant(number) => value(number).parameter(),
            };
            let mut parameters: Vec<_> = inputs.iter().map(parameter).collect();
            let mut launchers = self.launchers.iter().filter(|(known, _)| ptr::eq(*known, kernel));
            launchers.try_for_each(|(_, launcher)| {
                let Some(config) = launcher.admit(stream, &grid)? else { return Ok(()) };
                // SAFETY: the plan gives each kernel its arguments, the scratch buffers have a slot for each thread,
                // and the caller vouches for the rest.
                unsafe { launcher.enqueue(stream, config, &mut parameters) }
            })
        })
    }
}
