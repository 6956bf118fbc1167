//! Whether the compiler comes to a directive: surely, surely not, or perhaps.
//!
//! Only which macros are defined is followed. That settles guards, so that includes in a circle come to an end.

use super::condition::Test;
use crate::base::Map;

/// `None` is perhaps.
type Answer = Option<bool>;

/// How many macros of a test are tried as its guard, each at the cost of the whole test.
const MOST_GUARDS: usize = 16;

#[derive(Default)]
pub struct Branches {
    /// Whether each is defined. One that is not here is not.
    macros: Map<u64, Answer>,
    /// Each change, with the answer before it.
    changes: Vec<(u64, Answer)>,
    open: Vec<Conditional>,
    /// Whether a macro has an `||` outside parentheses, so that `0 && MACRO` may hold.
    has_loose_macro: bool,
}

struct Conditional {
    /// Whether the compiler comes to the current branch.
    is_reached: Answer,
    /// Whether the test of that branch or of an earlier one holds.
    is_settled: Answer,
    /// The first change in that branch.
    first_change: usize,
    /// A macro that is defined if the conditional's only branch is not taken, as that of an `#ifndef` is.
    guard: Option<u64>,
}

impl Branches {
    pub fn is_reached(&self) -> Answer {
        self.open.last().map_or(Some(true), |last| last.is_reached)
    }

    /// Whether only the compiler can tell if it takes the current branch, once it has come to its conditional.
    pub fn is_in_doubt(&self) -> bool {
        self.open.last().is_some_and(|last| last.first_change != usize::MAX)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn define(&mut self, name: u64, is_loose: bool) {
        self.has_loose_macro |= is_loose && self.is_reached() != Some(false);
        self.set(name, true);
    }

    pub fn undefine(&mut self, name: u64) {
        self.set(name, false);
    }

    pub fn begin(&mut self, test: &Test) {
        let is_guard = |&name: &u64| self.is_defined(name).is_none() && self.holds(test, Some(name)) == Some(true);
        self.enter(test, Some(false), test.macros().into_iter().take(MOST_GUARDS).find(is_guard));
    }

    pub fn go_on(&mut self, test: &Test) {
        if let Some(earlier) = self.leave() {
            self.enter(test, earlier.is_settled, None);
        }
    }

    pub fn end(&mut self) {
        // A guard that its branch defines is defined after it, whether or not the branch was taken.
        let guard = self.open.last().and_then(|last| last.guard).filter(|&name| self.is_defined(name) == Some(true));
        self.leave();
        self.macros.extend(guard.map(|name| (name, Some(true))));
    }

    fn set(&mut self, name: u64, is_defined: bool) {
        if self.is_reached() != Some(false) {
            self.changes.push((name, self.macros.insert(name, Some(is_defined)).unwrap_or(Some(false))));
        }
    }

    /// Supposing that this macro, if any, is not defined.
    fn holds(&self, test: &Test, absent: Option<u64>) -> Answer {
        let holds = |test| self.holds(test, absent);
        match test {
            Test::Constant(value) => Some(*value),
            Test::Defined(name) if absent == Some(*name) => Some(false),
            Test::Defined(name) => self.is_defined(*name),
            Test::Not(test) => not(holds(test)),
            Test::All(tests) if self.has_loose_macro && tests.iter().any(Test::is_open) => None,
            Test::All(tests) => tests.iter().map(holds).fold(Some(true), and),
            Test::Any(tests) => not(tests.iter().map(holds).map(not).fold(Some(true), and)),
            Test::Other => None,
        }
    }

    fn enter(&mut self, test: &Test, was_settled: Answer, guard: Option<u64>) {
        let holds = self.holds(test, None);
        let is_reached = and(self.is_reached(), and(not(was_settled), holds));
        let is_settled = not(and(not(was_settled), not(holds)));
        // What a branch changes is as sure as the branch around it, if its own test is.
        let first_change = if and(not(was_settled), holds).is_some() { usize::MAX } else { self.changes.len() };
        self.open.push(Conditional { is_reached, is_settled, first_change, guard });
    }

    fn leave(&mut self) -> Option<Conditional> {
        let left = self.open.pop()?;
        for &(name, before) in self.changes.get(left.first_change..).unwrap_or_default() {
            self.macros.entry(name).and_modify(|now| *now = now.filter(|_| *now == before));
        }
        Some(left)
    }

    fn is_defined(&self, name: u64) -> Answer {
        self.macros.get(&name).copied().unwrap_or(Some(false))
    }
}

fn and(a: Answer, b: Answer) -> Answer {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

fn not(a: Answer) -> Answer {
    a.map(|it| !it)
}
