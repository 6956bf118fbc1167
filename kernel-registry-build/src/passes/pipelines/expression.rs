//! The arguments and initialisers of a control function. The split form keeps only the locals from one launch to the
//! next, so nothing else may change.

use super::Source;
use crate::base::Diagnostic;
use crate::ir::code::{Expr, ExprKind, is_stage};
use crate::ir::{Function, Passing, Shape};

/// `is_fixed` tells the variables that must not change.
pub fn check(
    it: &Expr,
    is_call: bool,
    is_fixed: &dyn Fn(usize) -> bool,
    source: &Source<'_>,
) -> Result<(), Diagnostic> {
    let acts = |it: &&Expr| it.target().is_some() || source.callee(it).is_some_and(is_stage);
    if let Some(it) = it.parts().skip(is_call.into()).find(acts) {
        let message = "an argument or an initialiser in a control function cannot assign, or call a stage";
        return Err(source.code.error(it.words.start, message));
    }
    changed(it, is_fixed, source).map_or(Ok(()), |it| {
        let message = "a stage cannot change a parameter or a counter; take it as `const`, or copy it to a local";
        Err(source.code.error(it.words.start, message))
    })
}

/// The part of a fixed variable that is handed on in a way that lets it be written.
fn changed<'e>(it: &'e Expr, is_fixed: &dyn Fn(usize) -> bool, source: &Source<'_>) -> Option<&'e Expr> {
    let overloads = source.callee(it).and_then(|name| source.by_name.get(name)).map_or(&[][..], |all| all);
    let is_subscript = matches!(it.kind, ExprKind::Index(..));
    it.operands().into_iter().enumerate().find_map(|(position, operand)| {
        let operand = if operand.is_implicit() && operand.ty.pointee().is_some() { operand.bare() } else { operand };
        let (place, is_address) = match &operand.kind {
            ExprKind::Address(place) => (&**place, true),
            _ => (operand, matches!(operand.ty.shape, Shape::Array(..)) && !is_subscript),
        };
        let may_write = |function: &&Function| match function.parameters.as_ref().map(|all| all.get(position)) {
            None => is_address,
            Some(None) => false,
            Some(Some((arg, declaration))) => {
                (is_address || declaration.contains('&'))
                    && !matches!(arg.passing, Passing::Pointer { is_const: true, .. })
            }
        };
        let is_open = if overloads.is_empty() { is_address } else { overloads.iter().any(may_write) };
        if is_open && place.variable().is_some_and(is_fixed) { Some(place) } else { changed(place, is_fixed, source) }
    })
}
