//! Pipelines: kernels that are generated from plain functions.
//!
//! The functions are read first, and wrappers for them are written as source text. The module is then read as usual
//! with that text after it, so the wrappers are kernels like any other. Last, they get what only this module knows.

mod control;
mod dialect;
mod loops;
mod split;
mod uses;
mod words;

use std::sync::Arc;

use kernel_registry::pipeline::Input;

use self::control::Control;
use self::dialect::Dialect;
use crate::diagnostic::Diagnostic;
use crate::model::{Function, Kernel, Module, Pipeline, Step, Word};
use crate::source::SourceFile;
use crate::target::Target;

/// Names that begin so are kept for generated code.
const RESERVED: &str = "kgen_";

/// What was generated for one module.
pub struct Generated {
    pub text: Arc<SourceFile>,
    functions: Vec<Function>,
    wrappers: Vec<Wrapper>,
    /// Without the sizes of their slots.
    pipelines: Vec<Pipeline>,
}

/// A generated kernel.
struct Wrapper {
    /// Qualified.
    name: String,
    /// The name of the function that it stands for, or else the first word of its statement.
    origin: Word,
    doc: String,
    /// The names of the arguments that are the number of threads along each axis.
    extents: Vec<String>,
}

#[derive(Default)]
struct Output {
    text: String,
    wrappers: Vec<Wrapper>,
}

/// `None` if the module has no control function and no loop kernel.
pub fn generate(functions: Vec<Function>, target: Target) -> Result<Option<Generated>, Vec<Diagnostic>> {
    let (dialect, mut output, mut errors, mut controls) =
        (Dialect::new(target), Output::default(), Vec::new(), Vec::new());
    for function in &functions {
        let outcome = if let Some(axes) = loops::axes(function) {
            loops::write(function, axes, &dialect, &mut output)
        } else if !control::is_stage(&function.name.text) && control::calls_stage(&function.body) {
            Control::parse(function, &functions, &dialect).map(|control| controls.push(control))
        } else {
            continue;
        };
        errors.extend(outcome.err());
    }
    controls.iter().for_each(|control| write_fused(control, &dialect, &mut output));
    let pipelines = split::write_all(&controls, &dialect, &mut output);
    if !output.wrappers.is_empty() {
        errors.extend(collisions(&functions, &output.wrappers));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let text = SourceFile::in_memory("<pipelines>", output.text);
    Ok((!output.wrappers.is_empty()).then(|| Generated { text, wrappers: output.wrappers, pipelines, functions }))
}

/// The fused kernel only calls the control function.
fn write_fused(control: &Control<'_>, dialect: &Dialect, output: &mut Output) {
    let (function, extents) = (control.function, control.extent_names());
    let name = &function.name.text;
    let arguments =
        control.parameters.iter().map(|(arg, _)| match extents.iter().position(|extent| *extent == arg.name) {
            Some(axis) => dialect::id(axis),
            None => arg.name.clone(),
        });
    let body = format!("    {name}({});\n", arguments.collect::<Vec<_>>().join(", "));
    let parameters: Vec<_> = control.parameters.iter().map(|(_, declaration)| declaration.clone()).collect();
    let name =
        dialect.kernel(&function.namespace, &format!("{name}Mega"), &parameters, &extents, &body, &mut output.text);
    output.wrappers.push(Wrapper { name, origin: function.name.clone(), doc: function.doc.clone(), extents });
}

fn collisions(functions: &[Function], wrappers: &[Wrapper]) -> Option<Diagnostic> {
    for function in functions {
        let is_reserved = |name: &str| {
            name.starts_with(RESERVED) || wrappers.iter().any(|wrapper| wrapper.name.rsplit("::").next() == Some(name))
        };
        let parameter = function.parameters.iter().flatten().map(|(arg, _)| (&arg.name, &function.name));
        let mut names =
            [&function.name].into_iter().chain(&function.body).map(|word| (&word.text, word)).chain(parameter);
        if let Some((name, word)) = names.find(|(name, _)| is_reserved(name)) {
            return Some(collision(name).at(word.span.clone()));
        }
    }
    None
}

fn collision(name: &str) -> Diagnostic {
    Diagnostic::error(format!("the name `{name}` is kept for the code that pipelines generate")).help("rename it")
}

impl Generated {
    /// Completes the wrappers in the module that was read with them, and gives it its pipelines.
    pub fn attach(self, module: &mut Module) -> Result<(), Diagnostic> {
        let names = module
            .kernels
            .iter()
            .filter(|kernel| !Arc::ptr_eq(&kernel.span.file, &self.text))
            .map(|kernel| &kernel.name);
        let is_taken =
            |name: &&String| name.starts_with(RESERVED) || self.wrappers.iter().any(|wrapper| wrapper.name == **name);
        if let Some(name) = names.chain(module.variables.iter().map(|variable| &variable.name)).find(is_taken) {
            return Err(collision(name).at(self.wrappers[0].origin.span.clone()));
        }
        for wrapper in &self.wrappers {
            let uses = uses::of(&wrapper.origin.text, &self.functions, module);
            let Some(kernel) = module.kernels.iter_mut().find(|kernel| kernel.name == wrapper.name) else { continue };
            (kernel.span, kernel.doc, kernel.uses) = (wrapper.origin.span.clone(), wrapper.doc.clone(), uses);
            for arg in &mut kernel.args {
                if let Some(axis) = wrapper.extents.iter().position(|name| *name == arg.name) {
                    *arg = arg.with_extent(axis);
                }
            }
        }
        for mut pipeline in self.pipelines {
            size_slots(&pipeline.steps, &module.kernels, &mut pipeline.scratch)?;
            module.pipelines.push(pipeline);
        }
        Ok(())
    }
}

/// A slot has the size that the reader found for the elements of the kernels' scratch arguments.
fn size_slots(steps: &[Step], kernels: &[Kernel], scratch: &mut [(String, u64)]) -> Result<(), Diagnostic> {
    for step in steps {
        let (name, inputs) = match step {
            Step::Loop(_, _, body) => {
                size_slots(body, kernels, scratch)?;
                continue;
            }
            Step::Launch(name, inputs) => (name, inputs),
        };
        let kernel = kernels
            .iter()
            .find(|kernel| kernel.name == *name && kernel.incomplete.is_none() && kernel.args.len() == inputs.len());
        let kernel =
            kernel.ok_or_else(|| Diagnostic::error(format!("the generated kernel `{name}` cannot be read back")))?;
        for (arg, input) in kernel.args.iter().zip(inputs) {
            let Input::Scratch(index) = *input else { continue };
            let (local, size) = &mut scratch[index];
            let unknown = || {
                Diagnostic::error(format!(
                    "the size of the local `{local}` is unknown, and the split form has to store it"
                ))
            };
            *size = arg.payload().size().ok_or_else(|| unknown().at(kernel.span.clone()))?;
        }
    }
    Ok(())
}
