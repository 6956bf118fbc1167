//! Tests whose value the sources do not settle.
//!
//! In a traced reading, each such test is a choice: the scenario may decide it either way. A test is no choice if it has
//! one value for all that its free macros may be, given what switches the wanted branch on. The same test on the same
//! macros is one choice, wherever it stands.

use std::rc::Rc;

use super::assume::{Assumption, Goal, OPERANDS, Switch, goals_of, test_tokens};
use super::outside::Freedom;
use super::trace::{Depends, Node};
use super::{FileId, Preprocessor};
use crate::base::{Set, hash};
use crate::front::c::{Column, Counter, Directive, DirectiveKind, Kind, LexedFile, Symbol, Token, symbol};

/// A test is tried with no more values of its macros than this. Beyond it, it may go either way.
const MOST_TRIALS: usize = 256;

/// One of the ways to read a module.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Scenario {
    pub reports_branches: bool,
    pub free: Free,
    pub switch: Rc<Switch>,
    /// The value of the test of each of these branches.
    pub decisions: Vec<(u32, bool)>,
}

/// The macros that might be otherwise.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Free {
    /// As in the first reading: the doubtful ones, once one has turned up.
    #[default]
    First,
    /// Those that the real compiler or an unread header may define, except for these.
    Doubtful(Rc<[Symbol]>),
    /// Also any that a `-D` may define.
    All,
}

#[derive(Clone, Copy)]
pub struct Choice {
    /// The first branch that has this test, and that one's value.
    pub branch: u32,
    pub holds: bool,
    /// Tells apart the places that have the same test.
    pub place: usize,
    /// The first macro that is to blame for it.
    pub name: Symbol,
    /// A hash of the test and of how far its macros have come, and the test's value if it is not negated.
    same: (u64, bool),
}

/// What a test has asked about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Consulted {
    Defined(Symbol),
    Value(Symbol),
    /// One that the compiler may find where we do not.
    Header(Symbol),
}

impl Consulted {
    pub fn name(self) -> Symbol {
        let (Self::Defined(name) | Self::Value(name) | Self::Header(name)) = self;
        name
    }
}

impl Preprocessor<'_> {
    /// Notes the doubtful names of a test that has just been evaluated, if its conditional can matter.
    pub(super) fn note_doubts(&mut self, file: &LexedFile, index: usize) {
        let doubts = self.free_names(file, index, &Free::First);
        if !doubts.is_empty() && self.may_change_declarations(file, &file.directives[index]) {
            for (name, _) in doubts {
                self.state.append(Counter::Doubts, name.0);
                self.add_to_history(name.0.into());
            }
            self.is_traced = true;
        }
    }

    /// Once a module has been read: how to read it for its doubts, if it has any. Its own macros are none.
    pub fn doubtful_scenario(&self) -> Option<Scenario> {
        let is_own = |&name: &Symbol| self.is_own_macro(name);
        let (own, others): (Vec<_>, Vec<_>) =
            Set::from_iter(self.state.values(Counter::Doubts)).into_iter().map(Symbol).partition(is_own);
        (!others.is_empty()).then(|| Scenario { free: Free::Doubtful(own.into()), ..Scenario::default() })
    }

    /// Whether a file that the module has entered defines the name, in any branch.
    pub fn is_own_macro(&self, name: Symbol) -> bool {
        let mut files = self.state.values(Counter::Files).map(|id| self.files.get(FileId(id)));
        files.any(|it| {
            it.file.base != 0 && it.changes(name).iter().any(|&at| it.file.directives[at].kind == DirectiveKind::Define)
        })
    }

    /// In a traced reading: whether to take a branch whose test came to `value`, what that depends on, and its own choice.
    pub(super) fn choose(&mut self, file: &LexedFile, index: usize, value: bool) -> (bool, Depends, Depends) {
        let (directive, scenario) = (&file.directives[index], self.scenario.clone());
        let is_current =
            |goal: &&Goal| goal.names.iter().all(|&(name, since)| self.state.get(Column::Passed, name.0) == since);
        let goals = Vec::from_iter(scenario.switch.goals.iter().filter(is_current));
        let is_given = |part: &Goal| goals.iter().any(|goal| goal.words == part.words && goal.wanted == part.wanted);
        let are_given = |parts: Vec<Goal>| !parts.is_empty() && parts.iter().all(is_given);
        if let Some(wanted) =
            [false, true].into_iter().find(|&wanted| !goals.is_empty() && are_given(goals_of(directive, wanted)))
        {
            return (wanted, Depends::NONE, Depends::NONE);
        }
        let consulted = Set::from_iter(self.consulted.iter().map(|it| it.name()));
        let inputs = consulted.iter().fold(Depends::NONE, |all, &name| self.both(all, self.macro_depends(name)));
        let free = self.free_names(file, index, &scenario.free);
        let Some(&(name, _)) = free.first() else { return (value, inputs, Depends::NONE) };
        if let Some(only) = self.only_value(&test_tokens(directive), &free, &goals) {
            return (only, inputs, Depends::NONE);
        }
        let (words, sign) = match &goals_of(directive, true)[..] {
            [only] => (only.words.clone(), only.wanted),
            _ => (directive.tokens.iter().map(|token| (token.kind, token.symbol)).collect(), true),
        };
        let versions = consulted.iter().map(|name| self.state.get(Column::Passed, name.0));
        let key = words.iter().map(|(_, word)| word.0).chain(versions).fold(0, |key, it| hash::mix(key, it.into()));
        let earlier =
            self.state.list(Column::Choices, name.0).take(MOST_TRIALS).find_map(|own| match self.node(Depends(own)) {
                Node::Choice(choice) if choice.same.0 == key => Some(choice),
                _ => None,
            });
        let (branch, place) = (self.branch_row(index), self.nodes.len());
        let holds = scenario.decisions.iter().find(|it| it.0 == branch).map_or(value, |it| it.1);
        let first = earlier.unwrap_or(Choice { branch, holds, place, name, same: (key, holds == sign) });
        let (holds, own) = (first.same.1 == sign, self.add_node(Node::Choice(Choice { place, ..first })));
        if earlier.is_none() {
            self.state.push(Column::Choices, name.0, own.0);
        }
        (holds, self.both(inputs, own), own)
    }

    /// Of the names that the last test consulted, those that might be otherwise.
    fn free_names(&mut self, file: &LexedFile, index: usize, free: &Free) -> Vec<(Symbol, Freedom)> {
        let (mut names, mut at) = (Vec::<(Symbol, Freedom)>::new(), 0);
        while at < self.consulted.len() {
            let (consulted, name) = (self.consulted[at], self.consulted[at].name());
            at += 1;
            let freedom = match (consulted, free) {
                (Consulted::Header(_), _) => Some(Freedom::Any),
                (_, Free::Doubtful(own)) if own.contains(&name) => None,
                (_, Free::All) if self.is_option(name) => Some(Freedom::Any),
                (Consulted::Defined(_), _) => self.doubt(name).filter(|&freedom| freedom == Freedom::Any),
                _ => self.doubt(name),
            };
            if let Some(freedom) = freedom
                && names.len() < MOST_TRIALS
                && !names.iter().any(|it| it.0 == name)
                && !self.is_guard(file, index)
            {
                names.push((name, freedom));
            }
        }
        names
    }

    /// Whether a `-D` may say otherwise about this name than this reading does.
    fn is_option(&mut self, name: Symbol) -> bool {
        let (switch, passed) = (self.scenario.switch.clone(), self.state.get(Column::Passed, name.0));
        let given = switch.assumptions.iter().rfind(|it| it.name == name && it.since == passed);
        if let Some(assumed) = given.or(self.explored_assumption(name)) {
            return !assumed.is_exact || assumed.value.is_none();
        }
        if !self.is_defined(name) {
            return self.state.get(Column::Undefined, name.0) == 0 && !self.listed(name).is_absent();
        }
        // The build script's own define stands, unless the branch has a goal that another value might meet.
        let is_given = self
            .macro_named(name)
            .and_then(|it| it.name_position)
            .is_some_and(|at| self.files.at(at).source.key.starts_with('<'));
        is_given && switch.goals.iter().any(|goal| !goal.was_met && goal.names.iter().any(|it| it.0 == name))
    }

    /// Whether the directive is `#ifndef X`, and the next defines `X` for no other use than that.
    fn is_guard(&self, file: &LexedFile, index: usize) -> bool {
        let [test, next @ Directive { kind: DirectiveKind::Define, .. }, ..] = &file.directives[index..] else {
            return false;
        };
        let guards_file = self.files.get(self.frame().id).guard == next.subject() && file.tokens.len() > 3;
        test.absent_name().is_some_and(|name| next.subject() == Some(name))
            && test.next == test.last
            && (next.tokens.len() == 1 || guards_file)
    }

    /// The value that a test has whatever its free macros are, as long as they meet the goals.
    ///
    /// If names are only compared with numbers, the numbers' neighbours are all the cases that there are.
    fn only_value(&mut self, test: &[Token], free: &[(Symbol, Freedom)], goals: &[&Goal]) -> Option<bool> {
        let is_free = |name: Symbol| free.iter().any(|it| it.0 == name);
        let is_written = |&(name, _): &(Symbol, Freedom)| test.iter().any(|token| token.is(name));
        (only_compares(test) && free.iter().all(is_written)).then_some(())?;
        let applies = |goal: &&&Goal| goal.names.iter().all(|it| is_free(it.0)) && only_compares(&goal.test());
        let goals = Vec::from_iter(goals.iter().filter(applies));
        (!goals.is_empty() || test.len() > 4 || free[0].1 == Freedom::Value).then_some(())?;
        let mut values = Set::default();
        for test in goals.iter().map(|goal| goal.test()).chain([test.into()]) {
            test.chunks(OPERANDS).for_each(|part| values.extend(self.likely_values(part)));
        }
        let trials = values.len().checked_pow(free.len() as u32).filter(|&trials| trials <= MOST_TRIALS)?;
        let (test, mut found) = (Rc::from(test), None);
        for mut trial in 0..trials {
            let mark = self.state.mark();
            for &(name, freedom) in free {
                let least = (freedom == Freedom::Value).then(|| self.least_value(name));
                let value = values[trial % values.len()].max(least);
                self.assume(Assumption { name, value, is_exact: false, replaces: false, since: 0 });
                trial /= values.len();
            }
            let value = goals.iter().all(|goal| self.meets(goal)).then(|| self.evaluate(&test));
            self.state.roll_back(mark);
            if let Some(value) = value
                && *found.get_or_insert(value.ok()?.is_true()) != value.ok()?.is_true()
            {
                return None;
            }
        }
        found
    }
}

fn only_compares(test: &[Token]) -> bool {
    use symbol::*;
    test.iter().all(|token| {
        let is_comparison = matches!(token.symbol, EQUAL | NOT_EQUAL | LESS | GREATER | LESS_EQUAL | GREATER_EQUAL);
        is_comparison
            || matches!(token.kind, Kind::Name | Kind::Number)
            || matches!(token.symbol, AND | OR | NOT | OPEN_PAREN | CLOSE_PAREN)
    })
}
