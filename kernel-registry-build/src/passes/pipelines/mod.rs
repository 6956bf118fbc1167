//! Pipelines: kernels that are generated from plain functions.
//!
//! The functions are read first, and wrappers for them are written as source text. The module is then read as usual
//! with that text after it, so the wrappers are kernels like any other. Last, they get what only this module knows.

mod attach;
mod baked;
mod chain;
mod control;
mod expression;
mod frame;
mod local;
mod loops;
mod output;
mod source;
mod split;
mod uses;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::control::Control;
use self::output::{Output, Wrapper};
use self::source::Source;
use crate::base::{Diagnostic, Errors, Set, SourceFile, Warning};
use crate::ir::code::{Code, loop_axes};
use crate::ir::{self, Chain, Class, Function, Pipeline, Syntax, Word};

/// Names that begin so are kept for generated code.
const RESERVED: &str = "kgen_";

/// What was generated for one module.
pub struct Generated {
    pub text: Arc<SourceFile>,
    functions: Vec<Function>,
    syntax: Syntax,
    wrappers: Vec<Wrapper>,
    /// Without the sizes of their slots and frames.
    pipelines: Vec<Pipeline>,
    chains: Vec<Chain>,
    classes: Vec<Class>,
}

/// `None` if the module has no control function and no loop kernel. If it was translated from classes, only their
/// methods count as those.
pub fn generate(
    found: ir::Functions,
    code: &Code,
    classes: Vec<Class>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Generated>, Errors> {
    let ir::Functions { list: functions, other_names, macros, syntax } = found;
    let source = Source::new(&functions, &other_names, code, syntax, !classes.is_empty());
    let methods = Set::from_iter(classes.iter().flat_map(|class| &class.methods).map(|method| &*method.function));
    let (mut output, mut errors, mut controls, mut chains) = (Output::default(), Vec::new(), Vec::new(), Vec::new());
    for (index, function) in functions.iter().enumerate() {
        let (name, routine) = (&*function.name.text, &code.routines[index]);
        let mut chain = |output: &mut _| chain::write(index, &source, output).map(|chain| chains.push(chain));
        let outcome = match loop_axes(name) {
            _ if source.is_class && !methods.contains(name) => continue,
            Some(_) if source.is_class => chain(&mut output),
            Some(axes) => loops::grid::write(index, axes, &source, &mut output).and_then(|is_done| {
                // Its callers may give it what a host cannot.
                let is_part = source.called.contains(&index) && chain::parameters(function, &source).is_err();
                if is_done || is_part { Ok(()) } else { chain(&mut output) }
            }),
            None if control::is_control(index, &source) => Control::read(index, &source).map(|it| controls.push(it)),
            None if source.is_class => chain(&mut output),
            None if function.is_on_device && source.first_call(routine, |name| loop_axes(name).is_some()).is_some() => {
                // It is a sound function all the same, which a kernel may call.
                warnings.extend(chain(&mut output).err().map(|error| no_chain(name, error)));
                continue;
            }
            None => continue,
        };
        errors.extend(outcome.err());
    }
    warnings.append(&mut output.warnings);
    controls.iter().for_each(|control| write_fused(control, &syntax, &mut output));
    let pipelines = split::write_all(&controls, &syntax, &mut output);
    if !output.wrappers.is_empty() && !source.is_class {
        errors.extend(collisions(&functions, &output.wrappers));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let (text, wrappers) =
        (SourceFile::in_memory("<pipelines>", undefine(&macros, &output.text) + &output.text), output.wrappers);
    Ok((!wrappers.is_empty()).then(|| Generated { text, functions, syntax, wrappers, pipelines, chains, classes }))
}

fn no_chain(name: &str, error: Diagnostic) -> Diagnostic {
    let message = format!("`{name}` calls loop kernels, but gets no chain: {}", error.message);
    Diagnostic { kind: Some(Warning::NoChain), message, ..error }
}

/// An `#undef` for each of the macros that the text names.
fn undefine(macros: &[String], text: &str) -> String {
    let names: Set<_> = names(text).collect();
    let named: BTreeSet<_> = macros.iter().filter(|name| names.contains(name.as_str())).collect();
    named.into_iter().flat_map(|name| ["#undef ", name, "\n"]).collect()
}

/// The fused kernel only calls the control function.
fn write_fused(control: &Control<'_>, syntax: &Syntax, output: &mut Output) {
    let (function, extents) = (control.function, control.extent_names());
    let name = &function.name.text;
    let arguments =
        control.parameters.iter().map(|(arg, _)| match extents.iter().position(|extent| *extent == arg.name) {
            Some(axis) => frame::id(axis),
            None => arg.name.clone(),
        });
    let body = format!("    {name}({});\n", arguments.collect::<Vec<_>>().join(", "));
    let parameters: Vec<_> = control.parameters.iter().map(|(_, declaration)| declaration.clone()).collect();
    let name = syntax.write_kernel(
        &function.namespace,
        &format!("{name}Mega"),
        &parameters,
        &extents,
        &body,
        &mut output.text,
    );
    output.wrappers.push(Wrapper::of(function, name, extents));
}

fn collisions(functions: &[Function], wrappers: &[Wrapper]) -> Option<Diagnostic> {
    let mut taken = Set::default();
    if let Some(twin) = wrappers.iter().find(|wrapper| !taken.insert(&*wrapper.name)) {
        let message = format!("`{}` is overloaded, and each would become the kernel `{}`", twin.origin.text, twin.name);
        return Some(error(&twin.origin, message).help("rename one"));
    }
    let taken: Set<_> = wrappers.iter().map(|wrapper| wrapper.name.identifier()).collect();
    let is_reserved = |name: &str| name.starts_with(RESERVED) || taken.contains(name);
    for function in functions {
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

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|name| !name.is_empty())
}

fn spell(words: &[Word]) -> String {
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

fn error(word: &Word, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(word.span.clone())
}
