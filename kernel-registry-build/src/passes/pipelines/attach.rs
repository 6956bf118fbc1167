//! Giving the wrappers, once they are read as kernels, what their text does not say.

use std::sync::Arc;

use kernel_registry::pipeline::Input;

use super::baked::Macros;
use super::source::by_name;
use super::uses::Uses;
use super::{Generated, RESERVED, collision, no_chain};
use crate::base::{Diagnostic, Map, Set};
use crate::ir::code::loop_axes;
use crate::ir::{Chain, Kernel, Module, Step};

impl Generated {
    /// Completes the wrappers in the module that was read with them, and gives it its pipelines.
    /// `source` is the text that its classes were translated from.
    pub fn attach(
        mut self,
        module: &mut Module,
        source: &str,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let wrappers: Map<_, _> = self.wrappers.iter().map(|wrapper| (&*wrapper.name, wrapper)).collect();
        let written = module.kernels.iter().filter(|kernel| !Arc::ptr_eq(&kernel.span.file, &self.text));
        let mut names =
            written.map(|kernel| &kernel.name).chain(module.variables.iter().map(|variable| &variable.name));
        if let Some(name) = names.find(|name| name.starts_with(RESERVED) || wrappers.contains_key(&***name)) {
            return Err(collision(name).at(self.wrappers[0].origin.span.clone()));
        }
        module.classes = self.classes;
        let functions = by_name(&self.functions);
        let mut uses = Uses::new(&functions, module);
        let mut completed = Vec::new();
        for (index, kernel) in module.kernels.iter().enumerate() {
            let Some(&wrapper) = wrappers.get(&*kernel.name) else { continue };
            completed.push((index, wrapper, uses.of(wrapper, kernel.args.iter().map(|arg| &**arg))));
        }
        let macros = Macros::of(&(module.program() + source));
        let mut baked = Map::default();
        for (index, wrapper, uses) in completed {
            let kernel = &mut module.kernels[index];
            let copied = wrapper.copied.iter().map(|&index| &self.functions[index]);
            kernel.baked = baked.entry(&wrapper.copied).or_insert_with(|| macros.in_functions(copied)).clone();
            (kernel.span, kernel.doc, kernel.uses) = (wrapper.origin.span.clone(), wrapper.doc.clone(), uses);
            kernel.constants.clone_from(&wrapper.constants);
            for arg in &mut kernel.args {
                if let Some(axis) = wrapper.extents.iter().position(|name| *name == arg.name) {
                    Arc::make_mut(arg).extent = Some(axis as u8);
                }
            }
        }
        for kernel in &mut module.kernels {
            if module.classes.iter().any(|class| class.constructor == *kernel.name) {
                kernel.baked = macros.all();
            }
        }
        let kernels = module.kernels.iter().map(|kernel| (&*kernel.name, kernel)).collect();
        let slots = Slots { kernels, are_copied: !self.syntax.is_cpp };
        for pipeline in &mut self.pipelines {
            slots.kernel(&pipeline.fused)?;
            slots.size(&pipeline.steps, &mut pipeline.scratch)?;
        }
        let mut dropped = Set::default();
        for mut chain in self.chains {
            match slots.frame_size(&chain) {
                Ok(size) => {
                    chain.frame_size = size;
                    module.chains.push(chain);
                }
                Err(error) if module.classes.is_empty() && !is_loop_kernel(&chain) => {
                    warnings.push(no_chain(&chain.name, error));
                    let loops = chain.loops.into_iter().flat_map(|it| it.join.into_iter().chain([it.kernel]));
                    dropped.extend(loops.chain([chain.control]));
                }
                Err(error) => return Err(error),
            }
        }
        module.kernels.retain(|kernel| !dropped.contains(&*kernel.name));
        module.pipelines = self.pipelines;
        Ok(())
    }
}

fn is_loop_kernel(chain: &Chain) -> bool {
    chain.name.rsplit("::").next().and_then(loop_axes).is_some()
}

/// A slot has the size that the reader found for the elements of the kernels' scratch arguments.
struct Slots<'a> {
    kernels: Map<&'a str, &'a Kernel>,
    /// Whether a local lives at another address in each launch.
    are_copied: bool,
}

impl Slots<'_> {
    fn kernel(&self, name: &str) -> Result<&Kernel, Diagnostic> {
        self.kernels.get(name).copied().filter(|kernel| kernel.incomplete.is_none()).ok_or_else(|| unreadable(name))
    }

    fn frame_size(&self, chain: &Chain) -> Result<u64, Diagnostic> {
        let control = self.kernel(&chain.control)?;
        let frame = control.args.iter().nth_back(1).map(|arg| arg.payload());
        frame.filter(|it| !(self.are_copied && it.holds_pointer())).and_then(|it| it.size()).ok_or_else(|| {
            let message =
                format!("a variable of `{}` cannot be stored: its size is unknown, or it holds a pointer", chain.name);
            Diagnostic::error(message).at(control.span.clone())
        })
    }

    fn size(&self, steps: &[Step], scratch: &mut [(String, u64)]) -> Result<(), Diagnostic> {
        steps.iter().try_for_each(|step| match step {
            Step::Loop(_, _, body) => self.size(body, scratch),
            Step::Launch(name, inputs) => self.size_inputs(self.kernel(name)?, inputs, scratch),
        })
    }

    fn size_inputs(&self, kernel: &Kernel, inputs: &[Input], scratch: &mut [(String, u64)]) -> Result<(), Diagnostic> {
        if kernel.args.len() != inputs.len() {
            return Err(unreadable(&kernel.name));
        }
        for (arg, input) in kernel.args.iter().zip(inputs) {
            let Input::Scratch(index) = *input else { continue };
            let (local, size) = &mut scratch[index];
            let fault = |message| Diagnostic::error(message).at(kernel.span.clone());
            if self.are_copied && arg.payload().holds_pointer() {
                let message =
                    format!("the local `{local}` holds a pointer, which OpenCL does not keep valid between launches");
                return Err(fault(message).help("keep an index instead"));
            }
            *size = arg.payload().size().ok_or_else(|| {
                fault(format!("the size of the local `{local}` is unknown, and the split form has to store it"))
            })?;
        }
        Ok(())
    }
}

fn unreadable(name: &str) -> Diagnostic {
    Diagnostic::error(format!("the generated kernel `{name}` cannot be read back"))
}
