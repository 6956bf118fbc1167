//! Finding the `-D` and `-U` options that would switch a skipped branch on.
//!
//! The branch's test is cut into goals at its `&&`s. Each goal that does not hold is tried with one of its macros
//! changed to 1, to nothing, or to a number near one that the goal mentions. That solves what people write.

use std::rc::Rc;

use super::Preprocessor;
use super::definition::{Form, Macro, Visibility, parenthesised};
use super::explore::earlier_branches;
use crate::base::hash;
use crate::front::c::{Column, Directive, DirectiveKind, Kind, LexedFile, Symbol, Test, Token, symbol};

/// Bounds the search for one branch.
const GOALS: usize = 24;
const OPERANDS: usize = 6;
const GOAL_LENGTH: usize = 512;
/// A search that fails has tried everything. After this many in one module, none is begun.
const FAILED_SEARCHES: usize = 1024;

/// A macro's value, as assumed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Assumption {
    pub name: Symbol,
    /// `None`: not defined.
    value: Option<u64>,
    /// Whether the test allows no other value, so that code may use this one too.
    is_exact: bool,
}

struct Goal {
    test: Rc<[Token]>,
    wanted: bool,
}

impl Preprocessor<'_> {
    /// Changes macros until the branch's condition holds. Also tells whether earlier text may depend on the change.
    pub(super) fn switch_on(&mut self, file: &LexedFile, branch: usize) -> (Vec<Assumption>, bool) {
        let mut goals = Vec::new();
        add_goals(&test_tokens(&file.directives[branch]), true, &mut goals);
        for earlier in earlier_branches(&file.directives, branch) {
            add_goals(&test_tokens(&file.directives[earlier]), false, &mut goals);
        }
        let (mut assumptions, mut affects_earlier_text) = (Vec::new(), false);
        for reached in 1..=goals.len() {
            let goal = &goals[reached - 1];
            if self.meets(goal) {
                continue;
            }
            let names = self.changeable_names(&goal.test);
            let in_use: Vec<_> = names.iter().copied().filter(|&name| self.was_in_use(name)).collect();
            let found = self.solve(&goals[..reached], &names);
            affects_earlier_text |= found.map_or(!in_use.is_empty(), |found| in_use.contains(&found.name));
            assumptions.extend(found);
        }
        (assumptions, affects_earlier_text)
    }

    /// Makes assumptions for a whole module, which its own `#define`s cannot change.
    pub(super) fn pin(&mut self, assumptions: &[Assumption]) {
        self.pinned = assumptions.iter().map(|assumption| assumption.name).collect();
        for &assumption in assumptions {
            self.assume(assumption);
            self.add_to_history(hash::mix(assumption.name.0.into(), assumption.is_exact.into()));
        }
    }

    fn was_in_use(&self, name: Symbol) -> bool {
        self.macro_named(name).is_some() || self.state.get(Column::Tested, name.0) != 0
    }

    /// Finds and makes one change that meets the last goal and keeps the others.
    fn solve(&mut self, goals: &[Goal], names: &[Symbol]) -> Option<Assumption> {
        if self.budget.failed_searches == FAILED_SEARCHES || goals.iter().any(|goal| goal.test.len() > GOAL_LENGTH) {
            return None;
        }
        let goal = goals.last()?;
        let is_exact = match &*goal.test {
            [_, operator, _] => operator.is(if goal.wanted { symbol::EQUAL } else { symbol::NOT_EQUAL }),
            _ => false,
        };
        let mut values = vec![Some(1), None, Some(0)];
        for operand in goal.test.iter().filter(|token| matches!(token.kind, Kind::Number | Kind::Name)).take(OPERANDS) {
            let value = self.evaluate(&Rc::from([*operand])).ok().and_then(|value| u64::try_from(value.value).ok());
            for near in value.into_iter().flat_map(|value| [Some(value), value.checked_add(1), value.checked_sub(1)]) {
                if !values.contains(&near) {
                    values.push(near);
                }
            }
        }
        for &name in names {
            for &value in &values {
                let (mark, assumption) = (self.state.mark(), Assumption { name, value, is_exact });
                self.assume(assumption);
                if goals.iter().rev().all(|goal| self.meets(goal)) {
                    return Some(assumption);
                }
                self.state.roll_back(mark);
            }
        }
        self.budget.failed_searches += usize::from(!names.is_empty());
        None
    }

    /// The macros of a test, those that are not defined first: they are the likely options.
    fn changeable_names(&self, test: &[Token]) -> Vec<Symbol> {
        let is_called = |at: usize| test.get(at + 1).is_some_and(|next| next.is(symbol::OPEN_PAREN));
        let is_name = |&at: &usize| test[at].kind == Kind::Name && !test[at].is(symbol::DEFINED) && !is_called(at);
        let mut names: Vec<_> = (0..test.len()).filter(is_name).take(OPERANDS).map(|at| test[at].symbol).collect();
        names.sort_by_key(|&name| self.is_defined(name));
        names
    }

    fn meets(&mut self, goal: &Goal) -> bool {
        self.evaluate(&goal.test).is_ok_and(|value| value.is_true()) == goal.wanted
    }

    fn assume(&mut self, Assumption { name, value, is_exact }: Assumption) {
        let definition = match (value, self.macro_named(name)) {
            (None, _) => return self.uninstall(name),
            // `#ifdef MAKE_KERNEL` wants the definition that an earlier skipped branch gave.
            (Some(_), Some(skipped))
                if skipped.visibility == Visibility::SkippedBranches && skipped.mentions_kernel =>
            {
                Macro { visibility: Visibility::Everywhere, ..Macro::clone(skipped) }
            }
            (Some(value), _) => {
                let body = vec![Token::new(Kind::Number, self.symbols.intern(&value.to_string()), 0)];
                let visibility = if is_exact { Visibility::Everywhere } else { Visibility::Conditions };
                Macro { visibility, ..Macro::new(name, Form::Object, body) }
            }
        };
        let id = self.add_macro(definition);
        self.install(id);
    }
}

/// A branch's test as an expression. `#else` has none.
fn test_tokens(directive: &Directive) -> Vec<Token> {
    let (DirectiveKind::If(test) | DirectiveKind::Elif(test), Some(&first)) =
        (directive.kind, directive.tokens.first())
    else {
        return Vec::new();
    };
    let defined = Token::new(Kind::Name, symbol::DEFINED, first.position);
    match test {
        Test::Expression => directive.tokens.to_vec(),
        Test::Defined => vec![defined, first],
        Test::Undefined => vec![Token::new(Kind::Punct, symbol::NOT, first.position), defined, first],
    }
}

/// Cuts a test that is to be true at its `&&`s, and one that is to be false at its `||`s.
fn add_goals(test: &[Token], wanted: bool, goals: &mut Vec<Goal>) {
    let mut open = vec![(test, wanted)];
    for _ in 0..4 * GOALS {
        let Some((test, wanted)) = open.pop().filter(|(test, _)| goals.len() < GOALS && !test.is_empty()) else {
            return;
        };
        let is_negated = test[0].is(symbol::NOT);
        let operand = &test[usize::from(is_negated)..];
        let cut = match top_level(test, symbol::OR) {
            _ if top_level(test, symbol::QUESTION).is_some() => None,
            Some(_) if wanted => None,
            None if wanted => top_level(test, symbol::AND),
            or => or,
        };
        match (cut, parenthesised(operand)) {
            (Some(at), _) => open.extend([(&test[at + 1..], wanted), (&test[..at], wanted)]),
            (None, Some(inside)) if inside.len() + 2 == operand.len() => open.push((inside, wanted != is_negated)),
            _ => goals.push(Goal { test: test.into(), wanted }),
        }
    }
}

fn top_level(tokens: &[Token], wanted: Symbol) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(token.is(symbol::OPEN_PAREN)) - i32::from(token.is(symbol::CLOSE_PAREN));
        depth == 0 && token.is(wanted)
    })
}
