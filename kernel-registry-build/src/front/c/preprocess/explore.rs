//! Reading a branch that is not taken, to find the kernels in it, and then undoing all of it.
//!
//! Each branch is explored where it stands, with the macros of that moment. A conditional inside it is evaluated as
//! usual and its own skipped branches are explored in turn, so every line is read once.

use std::rc::Rc;

use super::assume::Assumption;
use super::conditional::Conditional;
use super::definition::{Macro, Visibility};
use super::makers::forwards;
use super::{Preprocessor, Switch};
use crate::front::c::{
    Changes, Column, Directive, DirectiveKind, Keyword, Kind, LexedFile, Mark, Symbol, Test, Token, symbol,
};

/// How often one branch is explored in one module: a header without a guard may be included many times.
const VISITS: u32 = 16;
/// How many tokens of macros are searched for the kernel keyword, for each name in a skipped branch.
pub const LOOKAHEAD: usize = 1024;
/// How many earlier branches of an `#elif` chain are spelled out in a condition, and taken into account.
const EARLIER_BRANCHES: usize = 8;

pub struct Exploration {
    /// The heights of the stacks when it began.
    pub frames: usize,
    cursors: usize,
    pub definitions: Vec<u32>,
    switch: Switch,
    /// Whether it has used a macro of another skipped branch.
    is_borrowing: bool,
    /// What the conditional had changed before this branch, which the branch must not see.
    set_aside: Changes,
    /// Once the branch has ended: the index of the token at which reading went on.
    left_at: Option<usize>,
    conditionals: Vec<Conditional>,
    resume_at: usize,
    mark: Mark,
    outer: Option<Box<Exploration>>,
}

impl Preprocessor<'_> {
    pub(super) fn report_skipped_branch(&mut self, file: &LexedFile, index: usize) -> Option<Kind> {
        let directive = &file.directives[index];
        if directive.absent_name().is_some() && self.state.get(Column::Branch, self.branch_row(index)) != 0 {
            // An include guard, the second time round.
            return None;
        }
        self.resolve_skipped_includes(file, index);
        let is_dead = matches!(
            (directive.kind, &*directive.tokens),
            (DirectiveKind::If(Test::Expression) | DirectiveKind::Elif(Test::Expression), [test] | [Token { symbol: symbol::OPEN_PAREN, .. }, test, _])
                if matches!(test.symbol, symbol::ZERO | symbol::FALSE)
        );
        (self.scenario.reports_branches && self.nesting == 0 && !is_dead && !self.has_left_branch())
            .then_some(Kind::SkippedBranch)
    }

    /// After `SkippedBranch`: whether the branch has the kernel keyword outside of directives.
    pub fn skipped_branch_has_keyword(&self) -> bool {
        let mut tokens = self.skipped_tokens();
        while let [token, rest @ ..] = tokens {
            if matches!(token.keyword, Keyword::Kernel) || self.may_be_kernel_attribute(token) {
                return true;
            }
            tokens = rest;
        }
        false
    }

    /// After `SkippedBranch`: false if the branch is sure to make no kernel, and no macro that makes one.
    pub fn skipped_branch_may_make_kernel(&self) -> bool {
        let file = &self.frame().file;
        self.skipped_tokens().iter().any(|token| match token.kind {
            Kind::Directive => match &file.directives[token.index()] {
                Directive { kind: DirectiveKind::Define, tokens, .. } => {
                    forwards(tokens)
                        || tokens.iter().skip(1).any(|token| self.may_make_kernel(token, false, &mut { LOOKAHEAD }))
                }
                directive => directive.kind.is_include(),
            },
            _ => self.may_make_kernel(token, true, &mut { LOOKAHEAD }),
        })
    }

    pub(super) fn may_make_kernel(&self, token: &Token, fears_pasting: bool, fuel: &mut usize) -> bool {
        if !matches!(token.kind, Kind::Name) {
            return matches!(token.kind, Kind::Assembly | Kind::Deferred);
        }
        let Some(definition) = self.macro_named(token.symbol).filter(|found| !found.expanding.get()) else {
            return matches!(token.keyword, Keyword::Kernel) || self.may_be_kernel_attribute(token);
        };
        if definition.mentions_kernel || (fears_pasting && definition.pastes) {
            return true;
        }
        let Some(left) = fuel.checked_sub(definition.body.len() + 8) else { return fears_pasting };
        *fuel = left;
        definition.expanding.set(true);
        let found = definition.body.iter().any(|token| self.may_make_kernel(token, fears_pasting, fuel));
        definition.expanding.set(false);
        found
    }

    fn may_be_kernel_attribute(&self, token: &Token) -> bool {
        token.is(symbol::GLOBAL) && token.is_identifier()
    }

    fn skipped_tokens(&self) -> &[Token] {
        let frame = self.frame();
        &frame.file.tokens[frame.file.directives[frame.directive].token + 1..self.cursor.at]
    }

    /// After `SkippedBranch`: goes back into the branch, until `end_exploration`. False if it was explored too often.
    pub fn begin_exploration(&mut self) -> bool {
        let (file, index) = (self.frame().file.clone(), self.frame().directive);
        let visits = self.visits.entry(self.branch_row(index)).or_default();
        *visits += 1;
        if *visits > VISITS {
            return false;
        }
        let mark = self.conditionals.last().filter(|it| it.taken.is_some()).map_or(self.state.mark(), |it| it.mark);
        self.budget.owe(self.state.writes_since(mark));
        let (outer, set_aside) = (self.exploration.take().map(Box::new), self.state.changes_since(mark));
        self.state.roll_back(mark);
        self.exploration = Some(Exploration {
            frames: self.frames.len(),
            cursors: self.suspended.len(),
            definitions: Vec::new(),
            switch: Switch::default(),
            is_borrowing: false,
            set_aside,
            left_at: None,
            conditionals: self.conditionals.clone(),
            resume_at: self.cursor.at,
            mark,
            outer,
        });
        let switch = self.switch_on(&file, index);
        if let (Some(exploration), Some(conditional)) = (&mut self.exploration, self.conditionals.last_mut()) {
            exploration.definitions.clear();
            (exploration.switch, conditional.explored) = (switch, true);
        }
        if self.error.is_none() {
            self.cursor.at = file.directives[index].token + 1;
        }
        true
    }

    /// Reading goes on after the `#endif`, in case a declaration is left unfinished.
    pub(super) fn end_explored_branch(&mut self) -> Option<Kind> {
        if let Some(exploration) = &mut self.exploration {
            exploration.left_at = Some(self.cursor.at);
        }
        (self.nesting == 0).then_some(Kind::BranchEnd)
    }

    /// Whether an exploration has passed the end of its branch.
    pub fn has_left_branch(&self) -> bool {
        matches!(self.exploration, Some(Exploration { left_at: Some(_), .. }))
    }

    pub fn end_exploration(&mut self) {
        let makers = self.makers_of_exploration();
        let Some(exploration) = self.exploration.take() else { return };
        // A fault in code that the compiler skips is none, but the budget stays spent.
        if !self.is_exhausted() {
            self.error = None;
        }
        self.unwind(exploration.cursors, exploration.frames);
        self.state.roll_back(exploration.mark);
        self.state.replay(&exploration.set_aside);
        self.conditionals = exploration.conditionals;
        self.exploration = exploration.outer.map(|outer| *outer);
        if let Some(left_at) = exploration.left_at {
            // What follows the `#endif` is read again, perhaps for each of many branches.
            self.spend_on_text(8 * self.cursor.at.saturating_sub(left_at), self.cursor.tokens[left_at - 1]);
        }
        if self.error.is_none() {
            self.cursor.at = exploration.resume_at;
            self.keep_kernel_macros(&exploration.definitions);
            self.keep_makers(makers);
        }
    }

    /// If a branch defines a macro that makes kernels, its macros stay on for later skipped branches.
    fn keep_kernel_macros(&mut self, definitions: &[u32]) {
        if !definitions.iter().any(|&id| self.macro_by_id(id).mentions_kernel) {
            return;
        }
        for &id in definitions {
            let definition = self.macro_by_id(id);
            if self.macro_named(definition.name).is_none() {
                let id = self.add_macro(Macro { visibility: Visibility::SkippedBranches, ..Macro::clone(definition) });
                self.install(id);
            }
        }
    }

    /// Whether a macro from an earlier skipped branch may be expanded here.
    pub(super) fn rely_on_skipped_definition(&mut self) -> bool {
        self.exploration.as_mut().map(|exploration| exploration.is_borrowing = true).is_some()
    }

    fn explorations(&self) -> impl Iterator<Item = &Exploration> {
        std::iter::successors(self.exploration.as_ref(), |exploration| exploration.outer.as_deref())
    }

    /// What the open explorations assume of a macro.
    pub(super) fn explored_assumption(&self, name: Symbol) -> Option<&Assumption> {
        self.explorations().find_map(|it| it.switch.assumptions.iter().rfind(|it| it.name == name))
    }

    pub fn exploration_depth(&self) -> usize {
        self.explorations().count()
    }

    /// While exploring: what switches the branch on, and whether the text before it may then read otherwise for certain.
    pub fn switch(&self) -> Option<(Rc<Switch>, bool)> {
        let (mut all, mut is_borrowing) = (self.exploration.as_ref().map(|_| Switch::default())?, false);
        for exploration in self.explorations() {
            // An inner assumption comes later, and so holds.
            all.goals.splice(..0, exploration.switch.goals.iter().cloned());
            all.assumptions.splice(..0, exploration.switch.assumptions.iter().copied());
            is_borrowing |= exploration.is_borrowing;
        }
        let is_stale = is_borrowing || all.replaces_values();
        Some((Rc::new(all), is_stale))
    }

    /// While exploring: what must hold for the compiler to come here, as the operand of an `#if`.
    pub fn condition(&self) -> Option<String> {
        let exploration = self.exploration.as_ref()?;
        let open = if exploration.left_at.is_some() { &exploration.conditionals } else { &self.conditionals };
        let first_skipped = open.iter().position(|conditional| conditional.taken != Some(conditional.branch))?;
        let mut terms = Vec::new();
        for (depth, conditional) in open.iter().enumerate() {
            let entry = self.files.get(conditional.file);
            let directives = &entry.file.directives;
            let is_taken = conditional.taken == Some(conditional.branch);
            let is_guard = entry.guard.is_some() && directives[conditional.branch].absent_name() == entry.guard;
            if is_taken && (is_guard || (depth < first_skipped && conditional.file != open[first_skipped].file)) {
                continue;
            }
            let earlier = earlier_branches(directives, conditional.branch);
            if earlier.last().is_some_and(|&oldest| oldest != directives[oldest].first) {
                terms.push("...".to_owned());
            }
            terms.extend(earlier.iter().rev().filter_map(|&branch| self.test_text(&directives[branch], false)));
            terms.extend(self.test_text(&directives[conditional.branch], true));
        }
        let binds_loosely =
            |term: &str| terms.len() > 1 && !term.starts_with("!(") && (term.contains("||") || term.contains('?'));
        let terms: Vec<_> =
            terms.iter().map(|term| if binds_loosely(term) { format!("({term})") } else { term.clone() }).collect();
        Some(terms.join(" && "))
    }

    fn test_text(&self, directive: &Directive, holds: bool) -> Option<String> {
        let (DirectiveKind::If(test) | DirectiveKind::Elif(test)) = directive.kind else { return None };
        let text = Token::join(&directive.tokens, &self.symbols);
        Some(match test {
            Test::Expression if holds => text,
            Test::Expression if directive.tokens.len() == 1 => format!("!{text}"),
            Test::Expression => format!("!({text})"),
            _ if holds == (test == Test::Defined) => format!("defined({text})"),
            _ => format!("!defined({text})"),
        })
    }
}

/// The branches before this one in its conditional, nearest first.
pub fn earlier_branches(directives: &[Directive], branch: usize) -> Vec<usize> {
    let previous = |&branch: &usize| (branch != directives[branch].first).then(|| directives[branch].previous);
    std::iter::successors(previous(&branch), previous).take(EARLIER_BRANCHES).collect()
}
