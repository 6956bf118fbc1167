//! Chains: functions that run loop kernels one after another, with any code between them.
//!
//! That code runs on the device too, in one thread, so that it means just what its compiler makes of it. The function
//! becomes a state machine whose variables are in a frame in global memory. It runs up to a parallel loop, asks the
//! host to launch that, and is resumed afterwards. Called loop kernels are written out in it, each call by itself.

mod kernels;
mod machine;
mod reduce;
mod variables;

use std::sync::Arc;

use kernel_registry::Scalar;

use self::machine::Machine;
use super::{Output, Source, error};
use crate::base::{Diagnostic, Map, Set};
use crate::ir::code::{Callee, Code, ExprKind, Statement, loop_axes};
use crate::ir::{Arg, Chain, Function};

/// Who calls each routine.
pub fn callers(code: &Code) -> Map<usize, Vec<usize>> {
    let mut callers = Map::<_, Vec<_>>::default();
    for (index, routine) in code.routines.iter().enumerate() {
        for it in routine.body.iter().flatten().flat_map(Statement::expressions) {
            if let ExprKind::Call(Callee::Routine(callee), _) = it.kind {
                callers.entry(callee).or_default().push(index);
            }
        }
    }
    callers
}

/// The loop kernels, and all that call one through any others.
pub fn launching(code: &Code, callers: &Map<usize, Vec<usize>>) -> Set<usize> {
    let mut open =
        Vec::from_iter((0..code.routines.len()).filter(|&index| loop_axes(&code.routines[index].name).is_some()));
    let mut all = Set::default();
    while let Some(index) = open.pop() {
        if all.insert(index) {
            open.extend(callers.get(&index).into_iter().flatten());
        }
    }
    all
}

/// The chain lacks the size of its frame.
pub fn write(index: usize, source: &Source<'_>, output: &mut Output) -> Result<Chain, Diagnostic> {
    let (function, routine) = (&source.functions[index], &source.code.routines[index]);
    let parameters = parameters(function, source)?;
    let mut machine = Machine::new(index, source);
    machine.run(routine, parameters)?;
    output.warnings.append(&mut machine.warnings);
    Ok(kernels::write(machine, parameters, output))
}

/// A function's parameters, if a chain's kernels can take and store them all.
pub fn parameters<'f>(function: &'f Function, source: &Source<'_>) -> Result<&'f [(Arc<Arg>, String)], Diagnostic> {
    let (parameters, name) = (source.syntax.parameters(function)?, &function.name);
    let is_twin = |other: &&&Function| other.is_on_device && other.namespace == function.namespace;
    if source.by_name[&*name.text].iter().filter(is_twin).count() > 1 {
        return Err(error(name, format!("`{}` is overloaded", name.text)).help("rename one"));
    }
    for (arg, _) in parameters {
        let differs = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"].iter().any(|name| arg.ty.is_called(name));
        if arg.ty.is_unknown() {
            return Err(error(name, format!("the type of `{}` is unknown, and a chain has to store it", arg.name)));
        } else if !source.syntax.is_cpp && (differs || arg.ty.number() == Some(Scalar::Bool)) {
            return Err(error(name, format!("OpenCL lets no kernel take `{}`", arg.declaration)));
        }
    }
    Ok(parameters)
}
