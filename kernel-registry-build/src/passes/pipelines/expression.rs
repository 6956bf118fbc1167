//! The arguments and initialisers of a control function. The split form keeps only the locals from one launch to the
//! next, so nothing else may change.

use super::Functions;
use super::control::{self, Action, Control, Kind, Variable};
use super::words::{self, Words, error};
use crate::base::{Diagnostic, Map};
use crate::ir::{Function, Passing, Shape, Type, Word};

pub fn check(action: &Action<'_>, control: &Control<'_>, functions: &Functions<'_>) -> Result<(), Diagnostic> {
    let words = action.words;
    let is_designator = |at: usize| {
        at > 2 && words[at].text == "=" && words[at - 2].text == "." && matches!(&*words[at - 3].text, "{" | ",")
    };
    let assignment = (0..words.len()).find(|&at| words::is_assignment(&words[at]) && !is_designator(at));
    let own_call = words.iter().position(|word| word.text == "(").filter(|_| action.kind == Kind::Call);
    let call = control::stage_call(&words[own_call.unwrap_or(0)..], functions);
    if let Some(word) = assignment.map(|at| &words[at]).or(call) {
        return Err(error(word, "an argument or an initialiser in a control function cannot assign, or call a stage"));
    }
    let arguments = arguments(words, functions);
    for (at, variable) in &action.variables {
        let ty = match variable {
            Variable::Parameter(index) => Some(&*control.parameters[*index].0.ty),
            Variable::Counter(..) => None,
            Variable::Local(_) => continue,
        };
        if may_change(words, *at, ty, &arguments) {
            let message = "a stage cannot change a parameter or a counter; take it as `const`, or copy it to a local";
            return Err(error(&words[*at], message));
        }
    }
    Ok(())
}

/// By the range of its words, each argument of a call: the functions that may be meant, and its position.
type Arguments<'f> = Map<(usize, usize), (&'f [&'f Function], usize)>;

fn arguments<'f>(words: &[Word], functions: &'f Functions<'_>) -> Arguments<'f> {
    let mut arguments = Map::default();
    let mut open = Vec::new();
    let mut callee = &[][..];
    for (at, word) in words.iter().enumerate() {
        match &*word.text {
            "(" | "[" | "{" => open.push((std::mem::take(&mut callee), 0, at + 1)),
            end @ ("," | ")" | "]" | "}") => {
                let Some((callee, position, start)) = open.pop() else { continue };
                arguments.insert((start, at), (callee, position));
                open.extend((end == ",").then_some((callee, position + 1, at + 1)));
            }
            name if !words::is_member(words, at) => callee = functions.get(name).map_or(callee, |all| all),
            _ => {}
        }
    }
    arguments
}

/// Whether the variable at this index, or a part of it, is handed on in a way that lets it be written.
fn may_change(words: &[Word], at: usize, ty: Option<&Type>, arguments: &Arguments<'_>) -> bool {
    let Some((mut end, ty)) = part(words, at, ty) else { return false };
    let is_whole_argument = |start, end| arguments.get(&(start, end)).filter(|(callee, _)| !callee.is_empty());
    let mut start = at;
    let mut is_address = ty.is_some_and(|ty| matches!(ty.shape, Shape::Array(..)));
    while start > 0 && is_whole_argument(start, end).is_none() {
        match &*words[start - 1].text {
            "(" if words.get(end).is_some_and(|next| next.text == ")") => end += 1,
            "&" if !words::follows_operand(words, start - 1) => is_address = true,
            "sizeof" => return false,
            _ => break,
        }
        start -= 1;
    }
    let Some((callee, position)) = is_whole_argument(start, end) else { return is_address };
    callee.iter().any(|function| match function.parameters.as_ref().map(|all| all.get(*position)) {
        None => is_address,
        Some(None) => false,
        Some(Some((arg, declaration))) => {
            (is_address || declaration.contains('&')) && !matches!(arg.passing, Passing::Pointer { is_const: true, .. })
        }
    })
}

/// Follows the members and subscripts after a variable to their end and their type. `None` if they leave it through a
/// pointer.
fn part<'t>(words: &[Word], at: usize, mut ty: Option<&'t Type>) -> Option<(usize, Option<&'t Type>)> {
    let mut rest = Words { rest: &words[at + 1..], fallback: &words[at] };
    loop {
        ty = match (rest.peek(), ty.map(|ty| &ty.shape)) {
            ("->", _) | ("[", Some(Shape::Pointer(_))) => return None,
            ("[", shape) if rest.group("[").is_some() => match shape {
                Some(Shape::Array(element, _)) => Some(element),
                _ => None,
            },
            (".", shape) => match (rest.take(2), shape) {
                ([_, name], Some(Shape::Record(record))) => {
                    record.fields.iter().find(|field| field.name == name.text).map(|field| &*field.ty)
                }
                _ => None,
            },
            _ => return Some((words.len() - rest.rest.len(), ty)),
        };
    }
}
