//! A loop kernel that is nothing but its loops, over sizes that are parameters: one kernel, with a thread for each
//! iteration.

use std::fmt::Write;

use super::Nest;
use super::dependence::{self, Outer};
use crate::base::Diagnostic;
use crate::ir::code::ExprKind;
use crate::passes::pipelines::{Output, Source, Wrapper, frame};

/// False if the function is more than that.
pub fn write(index: usize, axes: usize, source: &Source<'_>, output: &mut Output) -> Result<bool, Diagnostic> {
    let (function, routine) = (&source.functions[index], &source.code.routines[index]);
    let nests = Nest::all(routine, axes, source, &mut Vec::new())?;
    let ([nest], 1) = (&nests[..], routine.body.iter().flatten().filter(|it| !it.is_empty()).count()) else {
        return Ok(false);
    };
    let mut extents = Vec::new();
    for header in &nest.headers {
        let ExprKind::Variable(size) = header.bound.kind else { return Ok(false) };
        let name = &routine.variables[size].name;
        let is_hidden = nest.headers.iter().any(|it| routine.variables[it.counter].name == *name);
        if header.start.integer() != Some(0) || !header.bound.ty.is_integer() || extents.contains(name) || is_hidden {
            return Ok(false);
        }
        extents.push(name.clone());
    }
    let outer = Vec::from_iter(routine.variables[..routine.parameters].iter().map(Outer::of).map(Some));
    if !dependence::of_loops(nest, routine, &outer, source)?.is_empty() {
        return Ok(false);
    }
    let Ok(parameters) = source.syntax.parameters(function) else { return Ok(false) };

    // Each counter has a scope of its own, as it had. `continue` ends the thread's iteration.
    let mut text = String::new();
    for (axis, header) in nest.headers.iter().enumerate().rev() {
        let counter = &routine.variables[header.counter];
        let _ = writeln!(text, "    {{ {} {} = {};", source.spell(&counter.specifiers), counter.name, frame::id(axis));
    }
    let _ = writeln!(text, "    do {{ {} }} while (0);\n    {}", source.spell(&nest.body().words), "}".repeat(axes));
    let declarations = Vec::from_iter(parameters.iter().map(|(_, declaration)| declaration.clone()));
    let name = format!("{}Grid", routine.name);
    let name = source.syntax.write_kernel(&function.namespace, &name, &declarations, &extents, &text, &mut output.text);
    output.wrappers.push(Wrapper { copied: vec![index], ..Wrapper::of(function, name, extents) });
    Ok(true)
}
