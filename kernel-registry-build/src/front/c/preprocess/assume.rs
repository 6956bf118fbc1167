//! Finding the `-D` and `-U` options that would switch a skipped branch on.
//!
//! The branch's test is cut into goals at its `&&`s. Each goal that does not hold is tried with one of its macros
//! changed to 1, to nothing, or to a number near one that the goal mentions. That solves what people write.

use std::rc::Rc;

use super::definition::{Form, Macro, Visibility, parenthesised};
use super::explore::earlier_branches;
use super::trace::Depends;
use super::{FileId, Preprocessor};
use crate::base::Set;
use crate::front::c::{Counter, Directive, DirectiveKind, Kind, LexedFile, Symbol, Test, Token, lex_fragment, symbol};

/// Bounds the search for one branch.
const GOALS: usize = 24;
pub const OPERANDS: usize = 6;
const GOAL_LENGTH: usize = 512;
/// A search that fails has tried everything. After this many in one module, none is begun.
const FAILED_SEARCHES: usize = 1024;

/// What switches a branch on.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Switch {
    pub(super) goals: Vec<Goal>,
    pub(super) assumptions: Vec<Assumption>,
}

/// A macro's value, as assumed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Assumption {
    pub name: Symbol,
    /// `None`: not defined.
    pub value: Option<i128>,
    /// Whether the test allows no other value, so that code may use this one too.
    pub is_exact: bool,
    /// Whether the macro had another value.
    pub replaces: bool,
    /// It holds once so many `#define`s and `#undef`s of the name have been passed.
    pub since: u32,
}

/// A part of a test, and the value that it is to have.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Goal {
    pub words: Vec<(Kind, Symbol)>,
    pub wanted: bool,
    /// Its names, as of so many `#define`s and `#undef`s of each.
    pub names: Vec<(Symbol, u32)>,
    /// Whether it held without any assumption.
    pub was_met: bool,
}

impl Goal {
    pub fn test(&self) -> Rc<[Token]> {
        self.words.iter().map(|&(kind, symbol)| Token::new(kind, symbol, 0)).collect()
    }
}

impl Switch {
    /// Whether it gives a macro a value that code may use.
    pub fn gives_values(&self) -> bool {
        self.assumptions.iter().any(|it| it.is_exact)
    }

    /// Whether earlier code may have used a value that it replaces, even where no conditional comes between.
    pub fn replaces_values(&self) -> bool {
        self.assumptions.iter().any(|it| it.replaces || it.since > 0)
    }
}

impl Preprocessor<'_> {
    /// Changes macros until the branch's condition holds.
    pub(super) fn switch_on(&mut self, file: &LexedFile, branch: usize) -> Switch {
        let (mut goals, mut assumptions) = (goals_of(&file.directives[branch], true), Vec::new());
        for earlier in earlier_branches(&file.directives, branch) {
            goals.extend(goals_of(&file.directives[earlier], false));
        }
        goals.truncate(GOALS);
        for index in 0..goals.len() {
            let (test, first) = (goals[index].test(), file.directives[branch].first);
            let names =
                Vec::from_iter(self.changeable_names(&test).into_iter().map(|it| (it, self.changes_before(it, first))));
            (goals[index].was_met, goals[index].names) = (self.meets(&goals[index]), names);
            if !goals[index].was_met {
                assumptions.extend(self.solve(&goals[..=index]));
            }
        }
        Switch { goals, assumptions }
    }

    /// How many `#define`s and `#undef`s of a name stand before this directive of the current file, taken or not.
    fn changes_before(&self, name: Symbol, directive: usize) -> u32 {
        let count = |id| {
            let end = match self.frames.iter().rposition(|frame| frame.id.0 == id) {
                Some(top) if top + 1 == self.frames.len() => directive,
                Some(outer) => self.frames[outer].directive,
                None => usize::MAX,
            };
            self.files.get(FileId(id)).changes(name).partition_point(|&at| at < end) as u32
        };
        self.state.values(Counter::Files).map(count).sum()
    }

    /// Finds and makes one change that meets the last goal and keeps the others.
    fn solve(&mut self, goals: &[Goal]) -> Option<Assumption> {
        if self.budget.failed_searches == FAILED_SEARCHES || goals.iter().any(|goal| goal.words.len() > GOAL_LENGTH) {
            return None;
        }
        let (goal, mut names) = goals.last().map(|goal| (goal, goal.names.clone()))?;
        let equality = if goal.wanted { symbol::EQUAL } else { symbol::NOT_EQUAL };
        let is_equation = matches!(goal.words[..], [_, (_, operator), _] if operator == equality);
        let unsettled = self.unsettled_names(goal);
        // Those that are not defined are the likely options.
        names.sort_by_key(|&(name, _)| self.is_defined(name));
        let values = self.likely_values(&goal.test());
        for &(name, since) in &names {
            let (is_exact, replaces) = (is_equation && unsettled.iter().all(|&it| it == name), self.is_defined(name));
            for &value in &values {
                let (mark, assumption) = (self.state.mark(), Assumption { name, value, is_exact, replaces, since });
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

    /// The names that a goal asks for and that may have other values. Only a traced reading knows of any.
    fn unsettled_names(&mut self, goal: &Goal) -> Vec<Symbol> {
        if !self.is_traced {
            return Vec::new();
        }
        self.consulted.clear();
        self.meets(goal);
        let names = self.consulted.iter().map(|it| it.name());
        names.filter(|&name| !self.is_defined(name) || self.macro_depends(name) != Depends::NONE).collect()
    }

    /// 1, none, 0, and the numbers near those that a test mentions. Negative ones come last.
    pub(super) fn likely_values(&mut self, test: &[Token]) -> Vec<Option<i128>> {
        let mut values = Set::from_iter([Some(1), None, Some(0)]);
        for operand in test.iter().filter(|token| matches!(token.kind, Kind::Number | Kind::Name)).take(OPERANDS) {
            let value = self.evaluate(&Rc::from([*operand])).map_or(0, |it| it.value);
            values.extend([value, value + 1, value - 1].map(Some));
        }
        values.sort_by_key(|value| value.is_some_and(i128::is_negative));
        values.into_iter().collect()
    }

    fn changeable_names(&self, test: &[Token]) -> Set<Symbol> {
        let is_called = |at: usize| test.get(at + 1).is_some_and(|next| next.is(symbol::OPEN_PAREN));
        let is_name = |&at: &usize| test[at].kind == Kind::Name && !test[at].is(symbol::DEFINED) && !is_called(at);
        (0..test.len()).filter(is_name).take(OPERANDS).map(|at| test[at].symbol).collect()
    }

    pub(super) fn meets(&mut self, goal: &Goal) -> bool {
        self.evaluate(&goal.test()).is_ok_and(|value| value.is_true()) == goal.wanted
    }

    pub(super) fn assume(&mut self, Assumption { name, value, is_exact, .. }: Assumption) {
        let definition = match (value, self.macro_named(name)) {
            (None, _) => return self.uninstall(name),
            // `#ifdef MAKE_KERNEL` wants the definition that an earlier skipped branch gave.
            (Some(_), Some(skipped))
                if skipped.visibility == Visibility::SkippedBranches && skipped.mentions_kernel =>
            {
                Macro { visibility: Visibility::Everywhere, ..Macro::clone(skipped) }
            }
            (Some(value), _) => {
                let body = lex_fragment(&value.to_string(), 0, false, &mut self.symbols);
                let visibility = if is_exact { Visibility::Everywhere } else { Visibility::Conditions };
                Macro { visibility, ..Macro::new(name, Form::Object, body) }
            }
        };
        let id = self.add_macro(definition);
        self.install(id);
    }
}

/// A branch's test as an expression. `#else` has none.
pub fn test_tokens(directive: &Directive) -> Vec<Token> {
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

/// Cuts a test that is to be true at its `&&`s, and one that is to be false at its `||`s. What is too much stays whole.
pub fn goals_of(directive: &Directive, wanted: bool) -> Vec<Goal> {
    let test = test_tokens(directive);
    let (mut open, mut goals, mut cuts) = (vec![(&test[..], wanted)], Vec::new(), 0);
    while let Some((test, wanted)) = open.pop() {
        if test.is_empty() {
            continue;
        }
        cuts += 1;
        let is_negated = test[0].is(symbol::NOT);
        let operand = &test[usize::from(is_negated)..];
        let cut = match top_level(test, symbol::OR) {
            _ if top_level(test, symbol::QUESTION).is_some() => None,
            Some(_) if wanted => None,
            None if wanted => top_level(test, symbol::AND),
            or => or,
        };
        match (cut, parenthesised(operand), operand) {
            _ if cuts > 4 * GOALS => goals.push(goal(test, wanted)),
            (Some(at), ..) => open.extend([(&test[at + 1..], wanted), (&test[..at], wanted)]),
            (_, Some(inside), _) if inside.len() + 2 == operand.len() => open.push((inside, wanted != is_negated)),
            (.., [name]) => goals.push(goal(&[*name], wanted != is_negated)),
            (.., [defined, name] | [defined, _, name, _]) if defined.is(symbol::DEFINED) && name.kind == Kind::Name => {
                goals.push(goal(&[*defined, *name], wanted != is_negated))
            }
            _ => goals.push(goal(test, wanted)),
        }
    }
    goals
}

fn goal(test: &[Token], wanted: bool) -> Goal {
    Goal {
        words: test.iter().map(|token| (token.kind, token.symbol)).collect(),
        wanted,
        names: Vec::new(),
        was_met: false,
    }
}

fn top_level(tokens: &[Token], wanted: Symbol) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(token.is(symbol::OPEN_PAREN)) - i32::from(token.is(symbol::CLOSE_PAREN));
        depth == 0 && token.is(wanted)
    })
}
