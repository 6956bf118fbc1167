//! Counted loops, and the nests of them that run in parallel.

use super::dependence::{self, Outer};
use crate::base::{Diagnostic, Warning};
use crate::ir::code::{Code, Expr, ExprKind, Operator, Routine, Statement, StatementKind, Variable};
use crate::passes::pipelines::Source;

/// `for (T counter = start; counter < bound; counter++) body`.
pub struct Header<'a> {
    pub counter: usize,
    pub start: &'a Expr,
    pub bound: &'a Expr,
    pub body: &'a Statement,
}

pub struct Nest<'a> {
    pub statement: &'a Statement,
    /// One for each axis. The innermost loop is the x axis.
    pub headers: Vec<Header<'a>>,
}

impl<'a> Header<'a> {
    pub fn of(statement: &'a Statement, routine: &Routine) -> Option<Self> {
        let StatementKind::Loop(it) = &statement.kind else { return None };
        let [Statement { kind: StatementKind::Declare(counter, Some(start)), .. }] = &it.start[..] else { return None };
        let ExprKind::Binary(Operator::Less, tested, bound) = &it.condition.as_ref()?.kind else { return None };
        let (step, variable) = (it.step.as_ref()?, &routine.variables[*counter]);
        let adds_one = match &step.kind {
            ExprKind::Step { operator, .. } => *operator == Operator::Add,
            ExprKind::Assign(Some(Operator::Add), _, value) => value.integer() == Some(1),
            _ => false,
        };
        let is_wide = variable.ty.is_integer() && variable.ty.size() >= Some(4) || variable.ty.name == "std::size_t";
        let is_tested = matches!(tested.kind, ExprKind::Variable(own) if own == *counter);
        (adds_one && is_wide && is_tested && step.target()?.is_variable(*counter)).then_some(Self {
            counter: *counter,
            start,
            bound,
            body: &it.body,
        })
    }
}

impl<'a> Nest<'a> {
    /// Those of a loop kernel: its outermost counted loops, but for those with a literal bound beside others. Of several,
    /// one that cannot be parallel stays in one thread, with a warning.
    pub fn all(
        routine: &'a Routine,
        axes: usize,
        source: &Source<'a>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Self>, Diagnostic> {
        let code = source.code;
        let is_for = |it: &&Statement| code.words.get(it.words.start).is_some_and(|word| word.text == "for");
        let loops = routine.body.iter().flatten().filter(is_for);
        let rank = |it: &Statement| Header::of(it, routine).map(|header| header.bound.integer().is_none());
        let best = loops.clone().map(rank).max().flatten();
        let (loops, mut nests, mut faults) =
            (Vec::from_iter(loops.filter(|it| rank(it) == best)), Vec::new(), Vec::new());
        for statement in &loops {
            let is_outer = |it: &Variable| !statement.words.contains(&it.declarator.start);
            let outer = Vec::from_iter(routine.variables.iter().map(|it| is_outer(it).then(|| Outer::of(it))));
            let checked = |nest| {
                if loops.len() == 1 {
                    Ok(nest)
                } else {
                    dependence::of_loops(&nest, routine, &outer, source).map(|_| nest)
                }
            };
            match Self::new(statement, routine, axes, code).and_then(checked) {
                Ok(nest) => nests.push(nest),
                Err(fault) => faults.push(fault),
            }
        }
        if nests.is_empty() {
            let at = routine.body.iter().flatten().next().map_or(routine.at, |first| first.words.start);
            return Err(faults.into_iter().next().unwrap_or_else(|| code.error(at, Self::shape(routine, axes))));
        }
        let serial = |it: Diagnostic| Diagnostic {
            kind: Some(Warning::SerialLoop),
            message: format!("a loop runs in one thread: {}", it.message),
            ..it
        };
        warnings.extend(faults.into_iter().map(serial));
        Ok(nests)
    }

    fn shape(routine: &Routine, axes: usize) -> String {
        format!("`{}` must have {axes} perfectly nested `for` loops, with no statement between them", routine.name)
    }

    fn new(statement: &'a Statement, routine: &Routine, axes: usize, code: &Code) -> Result<Self, Diagnostic> {
        let (mut headers, mut next) = (Vec::new(), statement);
        for _ in 0..axes {
            let header = Header::of(next, routine).ok_or_else(|| match &*code.words[next.words.start].text {
                "for" => code.error(
                    next.words.start,
                    "this loop is not of the form `for (int i = start; i < bound; i++)`, with a counter of 32 bits or more",
                ),
                _ => code.error(next.words.start, Self::shape(routine, axes)),
            })?;
            next = header.body.bare();
            headers.insert(0, header);
        }
        let varies = |it: &&Expr| it.target().is_some() || headers.iter().any(|header| it.is_variable(header.counter));
        let limits = || headers.iter().flat_map(|header| [header.start, header.bound]);
        if let Some(it) = limits().flat_map(Expr::parts).find(varies).or(limits().find(|it| it.ty.is_floating())) {
            return Err(code.error(it.words.start, "each loop must run between two integers that no iteration changes"));
        }
        check_jumps(headers[0].body, false, code).map(|()| Self { statement, headers })
    }

    pub fn body(&self) -> &'a Statement {
        self.headers[0].body
    }
}

/// A `break` is only in order inside a loop or a `switch` of the body's own.
fn check_jumps(statement: &Statement, may_break: bool, code: &Code) -> Result<(), Diagnostic> {
    use StatementKind::*;
    let text = |at: usize| &*code.words[at].text;
    if matches!(statement.kind, Break | Return(_) | Unknown(_)) {
        let may_break = may_break || matches!(text(statement.words.start), "for" | "while" | "switch" | "do");
        let jumps = |&at: &usize| matches!(text(at), "return" | "goto") || text(at) == "break" && !may_break;
        if let Some(at) = statement.words.clone().find(jumps) {
            return Err(
                code.error(at, format!("`{}` jumps out of the loops, and one thread cannot stop the others", text(at)))
            );
        }
    }
    let may_break = may_break || matches!(statement.kind, Loop(_) | Switch(..));
    statement.children().into_iter().try_for_each(|child| check_jumps(child, may_break, code))
}
