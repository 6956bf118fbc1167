//! Pipelines: kernels that are generated from plain functions.
//!
//! The functions are read first, and wrappers for them are written as source text. The module is then read as usual
//! with that text after it, so the wrappers are kernels like any other. Last, they get what only this module knows.

mod attach;
mod control;
mod expression;
mod frame;
mod loops;
mod split;
mod uses;
mod words;
mod writes;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::control::Control;
use crate::base::{Diagnostic, Map, Set, SourceFile};
use crate::ir::Syntax;
use crate::ir::{self, Function, Name, Pipeline, Word};

/// Names that begin so are kept for generated code.
const RESERVED: &str = "kgen_";

/// What was generated for one module.
pub struct Generated {
    pub text: Arc<SourceFile>,
    functions: Vec<Function>,
    syntax: Syntax,
    wrappers: Vec<Wrapper>,
    /// Without the sizes of their slots.
    pipelines: Vec<Pipeline>,
}

/// A generated kernel.
struct Wrapper {
    name: Name,
    /// The name of the function that it stands for, or of the local that it initialises.
    origin: Word,
    doc: String,
    constants: Vec<ir::contract::Constant>,
    /// The names of the arguments that are the number of threads along each axis.
    extents: Vec<String>,
    /// The words of the user's that it runs.
    runs: Vec<Word>,
}

/// By their names without a namespace.
type Functions<'a> = Map<&'a str, Vec<&'a Function>>;

#[derive(Default)]
struct Output {
    text: String,
    wrappers: Vec<Wrapper>,
}

/// `None` if the module has no control function and no loop kernel.
pub fn generate(found: ir::Functions) -> Result<Option<Generated>, Vec<Diagnostic>> {
    let ir::Functions { list: functions, macros, syntax } = found;
    let mut output = Output::default();
    let mut errors = Vec::new();
    let mut controls = Vec::new();
    let by_name = by_name(&functions);
    for function in &functions {
        let outcome = if let Some(axes) = loops::axes(function) {
            loops::write(function, axes, &syntax, &mut output)
        } else if control::is_control(function, &by_name) {
            Control::parse(function, &by_name, &syntax).map(|control| controls.push(control))
        } else {
            continue;
        };
        errors.extend(outcome.err());
    }
    controls.iter().for_each(|control| write_fused(control, &syntax, &mut output));
    let pipelines = split::write_all(&controls, &syntax, &mut output);
    if !output.wrappers.is_empty() {
        errors.extend(collisions(&functions, &output.wrappers));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let text = SourceFile::in_memory("<pipelines>", undefine(&macros, &output.text) + &output.text);
    Ok((!output.wrappers.is_empty()).then(|| Generated {
        text,
        wrappers: output.wrappers,
        pipelines,
        functions,
        syntax,
    }))
}

fn by_name(functions: &[Function]) -> Functions<'_> {
    let mut by_name = Functions::default();
    functions.iter().for_each(|function| by_name.entry(&function.name.text).or_default().push(function));
    by_name
}

/// An `#undef` for each of the macros that the text names.
fn undefine(macros: &[String], text: &str) -> String {
    let names: Set<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').collect();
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
        return Some(words::error(&twin.origin, message).help("rename one"));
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

impl Wrapper {
    /// For a kernel that runs the whole function.
    fn of(function: &Function, name: Name, extents: Vec<String>) -> Self {
        let origin = function.name.clone();
        Self {
            name,
            runs: vec![origin.clone()],
            origin,
            doc: function.doc.clone(),
            constants: function.constants.clone(),
            extents,
        }
    }
}
