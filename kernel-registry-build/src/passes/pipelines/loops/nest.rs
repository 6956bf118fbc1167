//! Counted loops, and the nests of them that run in parallel.

use crate::base::Diagnostic;
use crate::ir::code::{Code, Expr, ExprKind, Operator, Routine, Statement, StatementKind};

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
    /// Those of a loop kernel: its outermost `for` loops, but for those with a literal bound beside others.
    pub fn all(routine: &'a Routine, axes: usize, code: &Code) -> Result<Vec<Self>, Diagnostic> {
        let is_for = |it: &&Statement| code.words.get(it.words.start).is_some_and(|word| word.text == "for");
        let loops = Vec::from_iter(routine.body.iter().flatten().filter(is_for));
        let is_short = |it: &Statement| Header::of(it, routine).is_some_and(|header| header.bound.integer().is_some());
        let are_all_short = loops.iter().all(|it| is_short(it));
        if loops.is_empty() {
            let at = routine.body.iter().flatten().next().map_or(routine.at, |first| first.words.start);
            return Err(code.error(at, Self::shape(routine, axes)));
        }
        let wanted = loops.into_iter().filter(|it| are_all_short || !is_short(it));
        wanted.map(|statement| Self::new(statement, routine, axes, code)).collect()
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
