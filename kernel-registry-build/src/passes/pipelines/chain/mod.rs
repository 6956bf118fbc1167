//! Chains: functions that run loop kernels one after another, with any code between them.
//!
//! That code runs on the device too, in one thread, so that it means just what its compiler makes of it. The function
//! becomes a state machine whose variables are in a frame in global memory. It runs up to a parallel loop, asks the
//! host to launch that, and is resumed afterwards. Called loop kernels are written out in it, each call by itself.

mod kernels;
mod machine;
mod reduce;
mod variables;

use self::machine::Machine;
use super::{Output, Source, error};
use crate::base::{Diagnostic, Map, Set};
use crate::ir::code::{Callee, Code, ExprKind, Statement, loop_axes};
use crate::ir::{Chain, Shape};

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
    let parameters = source.syntax.parameters(function)?;
    if let Some((arg, _)) = parameters.iter().find(|(arg, _)| matches!(arg.ty.shape, Shape::Unknown)) {
        return Err(error(
            &function.name,
            format!("the type of `{}` is unknown, and a chain has to store it", arg.name),
        ));
    }
    let mut machine = Machine::new(index, source);
    machine.run(routine, parameters)?;
    output.warnings.append(&mut machine.warnings);
    Ok(kernels::write(machine, parameters, output))
}
