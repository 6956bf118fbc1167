//! A bound on chains such as `a + b + …`. naga limits brackets, but follows these by recursion until the stack ends.

use super::program::Program;
use super::scan::{Kind, pieces};
use crate::base::Diagnostic;

/// What `limits::STACK_SIZE` has room for in an unoptimised naga.
const OPERATORS: usize = 4000;
/// An `else if` takes as much stack as this many operators.
const ELSE: usize = 4;

/// What stands between two brackets.
#[derive(Default)]
struct Level {
    /// The length of the current chain, and the depth of the deepest bracket in it.
    chain: usize,
    inner: usize,
    /// What the `else`s of the current statement come to.
    branches: usize,
    deepest: usize,
}

pub fn check(program: &Program) -> Result<(), Diagnostic> {
    let (mut level, mut outer, mut follows_block) = (Level::default(), Vec::new(), false);
    for (kind, range) in pieces(&program.text).filter(|(kind, _)| *kind != Kind::Comment) {
        let is_else = follows_block && &program.text[range.clone()] == "else";
        if follows_block || matches!(kind, Kind::Mark(b',' | b';')) {
            (level.chain, level.inner, level.branches) = (0, 0, if is_else { level.branches + ELSE } else { 0 });
        }
        follows_block = kind == Kind::Mark(b'}');
        match kind {
            Kind::Mark(b'(' | b'[' | b'{') => outer.push(std::mem::take(&mut level)),
            Kind::Mark(close @ (b')' | b']' | b'}')) => {
                let closed = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.inner = level.inner.max(closed.deepest);
                level.chain += usize::from(close == b']');
            }
            Kind::Mark(b',' | b';') => {}
            Kind::Mark(_) => level.chain += 1,
            _ => {}
        }
        level.deepest = level.deepest.max(level.branches + level.chain + level.inner);
        if level.deepest > OPERATORS {
            let message = format!("this chain has more than {OPERATORS} operators, or {} `else if`s", OPERATORS / ELSE);
            return Err(Diagnostic::error(message).at(program.span(range)).help("split it into several statements"));
        }
    }
    Ok(())
}
