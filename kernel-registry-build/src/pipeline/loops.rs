//! Loop kernels: `kernel2D_*` and its kin, whose nested loops become the grid. The innermost loop is the x axis.

use std::fmt::Write;
use std::sync::Arc;

use super::dialect::{self, Dialect};
use super::words::{self, Header, Words, error};
use super::{Output, Wrapper};
use crate::collections::Map;
use crate::diagnostic::Diagnostic;
use crate::model::{Arg, Function, Passing, Word, WordClass};

pub fn axes(function: &Function) -> Option<usize> {
    ["kernel1D_", "kernel2D_", "kernel3D_"]
        .iter()
        .position(|prefix| function.name.text.starts_with(prefix))
        .map(|index| index + 1)
}

pub fn write(function: &Function, axes: usize, dialect: &Dialect, output: &mut Output) -> Result<(), Diagnostic> {
    let parameters = dialect.parameters(function)?;
    let (mut body, mut headers) = (Words { rest: &function.body, fallback: &function.name }, Vec::new());
    for _ in 0..axes {
        let message = format!(
            "the body of `{}` must be {axes} perfectly nested `for` loops, with no statement around them",
            function.name.text
        );
        if body.peek() != "for" {
            return Err(error(body.here(), message));
        }
        let header = body.header()?;
        let is_size = parameters.iter().any(|(arg, _)| arg.name == header.bound.text && arg.ty.is_integer());
        if header.start != 0
            || !is_size
            || headers.iter().any(|outer: &Header<'_>| outer.bound.text == header.bound.text)
        {
            return Err(error(header.bound, "each loop must run from 0 up to an integer parameter of its own"));
        }
        headers.insert(0, header);
        let inner = body.statement();
        if body.rest.iter().any(|word| word.text != ";") {
            return Err(error(body.here(), message));
        }
        body = inner;
    }
    check_jumps(body)?;
    check_writes(body.rest, &headers, parameters)?;

    let mut text = String::new();
    for (axis, header) in headers.iter().enumerate() {
        let _ = writeln!(text, "    {} {} = {};", words::spell(header.ty), header.counter.text, dialect::id(axis));
    }
    // `continue` then ends the thread's turn, as it did.
    let _ = writeln!(text, "    do {{ {} }} while (0);", words::spell(body.rest));
    let extents: Vec<_> = headers.iter().map(|header| header.bound.text.clone()).collect();
    let declarations: Vec<_> = parameters.iter().map(|(_, declaration)| declaration.clone()).collect();
    let name = dialect.kernel(
        &function.namespace,
        &format!("{}Grid", function.name.text),
        &declarations,
        &extents,
        &text,
        &mut output.text,
    );
    output.wrappers.push(Wrapper { name, origin: function.name.clone(), doc: function.doc.clone(), extents });
    Ok(())
}

/// A `break` is only in order inside a loop or a `switch` of the body's own.
fn check_jumps(mut body: Words<'_>) -> Result<(), Diagnostic> {
    let refuse = |word: &Word| {
        Err(error(word, format!("`{}` jumps out of the loops, and one thread cannot stop the others", word.text)))
    };
    if let Some(word) = body.rest.iter().find(|word| matches!(&*word.text, "return" | "goto")) {
        return refuse(word);
    }
    while let [word] = body.take(1) {
        match &*word.text {
            "break" => return refuse(word),
            "for" | "while" | "switch" | "do" => _ = (body.group("("), body.statement()),
            _ => {}
        }
    }
    Ok(())
}

/// The axes that a value depends on, as bits: at all, and other than through a load from memory.
#[derive(Clone, Copy, Default)]
struct Reach {
    any: u8,
    direct: u8,
    /// Whether it may be an address in one of the buffers.
    is_address: bool,
}

/// Refuses what makes one turn depend on another: a write to anything that the turns share, such as a sum.
fn check_writes(body: &[Word], headers: &[Header<'_>], parameters: &[(Arc<Arg>, String)]) -> Result<(), Diagnostic> {
    let mut shared = Map::default();
    shared.extend(
        parameters
            .iter()
            .map(|(arg, _)| (&*arg.name, Reach { is_address: arg.passing != Passing::Value, ..Reach::default() })),
    );
    shared.extend(
        headers.iter().enumerate().map(|(axis, header)| {
            (&*header.counter.text, Reach { any: 1 << axis, direct: 1 << axis, is_address: false })
        }),
    );
    let (all, mut locals) = ((1 << headers.len()) - 1, Map::<&str, Reach>::default());
    for (at, word) in body.iter().enumerate() {
        if is_declared(body, at) {
            locals.entry(&word.text).or_default();
        }
        if !words::is_assignment(word) {
            continue;
        }
        let target = target(body, at);
        let Some(root) =
            words::variables(target).map(|at| &target[at]).find(|word| matches!(word.class, WordClass::Name))
        else {
            continue;
        };
        let reach_of =
            |words: &[Word], is_target| reach(words, is_target, &|name| locals.get(name).or(shared.get(name)).copied());
        let (place, value) = (
            reach_of(target, true),
            reach_of(Words { rest: &body[at + 1..], fallback: word }.until(&[";", ",", ")"]), false),
        );
        let is_declaration = target.first().is_some_and(|first| matches!(first.class, WordClass::Type(_)));
        let is_indirect =
            !is_declaration && (target[0].text == "*" || target.iter().any(|word| matches!(&*word.text, "[" | "->")));
        let is_safe = match locals.get_mut(&&*root.text) {
            Some(local) if !(local.is_address && is_indirect) => {
                *local = Reach {
                    any: local.any | value.any,
                    direct: local.direct | value.direct,
                    is_address: local.is_address || value.is_address,
                };
                true
            }
            _ => is_indirect && (if word.text == "=" { place.any } else { place.direct }) == all,
        };
        if !is_safe {
            let message = format!(
                "`{}` is written by more than one turn of the loops: a reduction cannot become a grid kernel",
                words::spell(target).replace(' ', "")
            );
            return Err(error(root, message).help("use an atomic function, or give each turn an element of its own"));
        }
    }
    Ok(())
}

/// What the assignment or the increment at this index writes to.
fn target(body: &[Word], at: usize) -> &[Word] {
    let precedes_operand =
        body.get(at + 1).is_some_and(|next| matches!(next.class, WordClass::Name) || matches!(&*next.text, "*" | "("));
    if !body[at].text.ends_with('=') && precedes_operand {
        return Words { rest: &body[at + 1..], fallback: &body[at] }.until(&[";", ",", ")", "]"]);
    }
    let mut start = at;
    while start > 0 {
        let opens = |open: &usize| words::group_length(&body[*open..]) == Some(start - open) && start - open > 1;
        start = match &*body[start - 1].text {
            ")" | "]" => match (0..start).rev().find(opens) {
                Some(open) if open == 0 || !matches!(&*body[open - 1].text, "if" | "for" | "while") => open,
                _ => break,
            },
            "." | "->" | "*" => start - 1,
            text if !matches!(body[start - 1].class, WordClass::Other) && !matches!(text, "else" | "do") => start - 1,
            _ => break,
        };
    }
    &body[start..at]
}

/// `is_target`: a subscript at the start is what is written, and no load.
fn reach(words: &[Word], is_target: bool, look_up: &dyn Fn(&str) -> Option<Reach>) -> Reach {
    let (mut total, mut load_end) = (Reach::default(), 0);
    for (count, at) in words::variables(words).enumerate() {
        let Some(own) = look_up(&words[at].text) else { continue };
        let is_subscripted =
            words.get(at + 1).is_some_and(|next| next.text == "[") && (at == 0 || words[at - 1].text != "&");
        total.any |= own.any;
        total.direct |= if at < load_end { 0 } else { own.direct };
        total.is_address |= own.is_address && !is_subscripted && at >= load_end;
        if is_subscripted && own.is_address && !(is_target && count == 0) {
            load_end = load_end.max(at + 1 + words::group_length(&words[at + 1..]).unwrap_or(0));
        }
    }
    total
}

/// Whether the name at this index is being declared: it follows a type, or a comma in a declaration.
fn is_declared(body: &[Word], at: usize) -> bool {
    let start = body[..at].iter().rposition(|word| matches!(&*word.text, ";" | "{" | "}")).map_or(0, |end| end + 1);
    let is_type = |word: &Word| matches!(word.class, WordClass::Type(_));
    let mut earlier = Words { rest: &body[start..at], fallback: &body[at] };
    let mut is_listed = false;
    while is_type(&body[start]) && !earlier.rest.is_empty() {
        earlier.until(&[","]);
        is_listed = earlier.consume(",") && earlier.rest.iter().all(|word| word.text == "*");
    }
    matches!(body[at].class, WordClass::Name)
        && (is_listed || body[..at].iter().rfind(|word| word.text != "*").is_some_and(is_type))
}
