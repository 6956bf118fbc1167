//! Loop kernels: `kernel2D_*` and its kin, whose nested loops become the grid. The innermost loop is the x axis.

use std::fmt::Write;
use std::sync::Arc;

use super::frame;
use super::words::{self, Header, Words, error};
use super::{Output, Wrapper, writes};
use crate::base::Diagnostic;
use crate::ir::Syntax;
use crate::ir::{Arg, Function, Word};

/// `None` if the function is no loop kernel.
pub fn axes(function: &Function) -> Option<usize> {
    ["kernel1D_", "kernel2D_", "kernel3D_"]
        .iter()
        .position(|prefix| function.name.text.starts_with(prefix))
        .map(|index| index + 1)
}

pub fn write(function: &Function, axes: usize, syntax: &Syntax, output: &mut Output) -> Result<(), Diagnostic> {
    let parameters = syntax.parameters(function)?;
    let (headers, body) = nest(function, axes, parameters)?;
    check_jumps(body)?;
    writes::check(body.rest, &headers, parameters)?;

    // Each counter has a scope of its own, as it had. `continue` ends the thread's iteration.
    let mut text = String::new();
    for (axis, header) in headers.iter().enumerate().rev() {
        let _ = writeln!(text, "    {{ {} {} = {};", words::spell(header.ty), header.counter.text, frame::id(axis));
    }
    let _ = writeln!(text, "    do {{ {} }} while (0);\n    {}", words::spell(body.rest), "}".repeat(axes));
    let extents: Vec<_> = headers.iter().map(|header| header.bound.text.clone()).collect();
    let declarations: Vec<_> = parameters.iter().map(|(_, declaration)| declaration.clone()).collect();
    let name = syntax.write_kernel(
        &function.namespace,
        &format!("{}Grid", function.name.text),
        &declarations,
        &extents,
        &text,
        &mut output.text,
    );
    output.wrappers.push(Wrapper::of(function, name, extents));
    Ok(())
}

/// The loops' headers, the innermost first, and the body inside them all.
fn nest<'f>(
    function: &'f Function,
    axes: usize,
    parameters: &[(Arc<Arg>, String)],
) -> Result<(Vec<Header<'f>>, Words<'f>), Diagnostic> {
    let mut body = Words { rest: &function.body, fallback: &function.name };
    let mut headers = Vec::new();
    for _ in 0..axes {
        let message = format!(
            "the body of `{}` must be {axes} perfectly nested `for` loops, with no statement around them",
            function.name.text
        );
        if body.peek() != "for" {
            return Err(error(body.here(), message));
        }
        let header = body.header()?;
        let is_size = parameters.iter().any(|(arg, _)| arg.name == header.bound.text && arg.ty.is_integer())
            && !headers.iter().chain([&header]).any(|other: &Header<'_>| other.counter.text == header.bound.text);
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
    Ok((headers, body))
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
