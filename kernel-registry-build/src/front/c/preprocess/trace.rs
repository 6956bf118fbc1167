//! Tracing which [choices](super::choice) each macro and each declaration depends on.
//!
//! A macro depends on the conditionals that define it in any of their branches. A declaration depends on the conditionals
//! around it and inside it, and on all that it names. The trace may say too much, which only costs further readings.

use super::choice::{Choice, Free};
use super::conditional::Conditional;
use super::{FileId, Header, Preprocessor};
use crate::base::{Set, hash};
use crate::front::c::{Column, Counter, Directive, DirectiveKind, Keyword, Kind, LexedFile, Symbol, Token, symbol};

/// A set of choices, by the number of its node.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Depends(pub(super) u32);

impl Depends {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy)]
pub enum Node {
    Choice(Choice),
    Both(Depends, Depends),
}

impl Preprocessor<'_> {
    /// Each once, in an order that does not depend on the modules that were read before.
    pub fn choices(&self, depends: Depends) -> impl Iterator<Item = Choice> {
        let (mut open, mut seen) = (vec![depends], Set::from_iter([Depends::NONE]));
        std::iter::from_fn(move || {
            loop {
                let next = open.pop()?;
                match seen.insert(next).then(|| self.node(next)) {
                    Some(Node::Choice(choice)) => return Some(choice),
                    Some(Node::Both(first, second)) => open.extend([second, first]),
                    None => {}
                }
            }
        })
    }

    /// What the tokens since the last call depend on, apart from the conditionals around them.
    pub fn take_depends(&mut self) -> Depends {
        let own = Depends(self.state.counter(Counter::Depends));
        self.state.set_counter(Counter::Depends, 0);
        self.unsettled.clear();
        self.both(Depends(self.state.counter(Counter::AllDepend)), own)
    }

    /// The first reading is traced from its first doubt on, to tell whether any other is needed.
    pub fn is_first_reading(&self) -> bool {
        self.scenario.free == Free::First
    }

    /// After the state has been replayed.
    pub fn resume_trace(&mut self) {
        self.is_traced |= self.state.counter(Counter::Doubts) != 0;
    }

    /// The choices that had to go as they did for the reading to come here.
    pub fn choices_around(&self) -> Depends {
        self.conditionals.last().map_or(Depends::NONE, |conditional| conditional.choices)
    }

    /// The branches that the reading is in.
    pub fn branches_around(&self) -> Vec<u32> {
        self.conditionals.iter().map(|it| self.files.get(it.file).first_directive + it.branch as u32).collect()
    }

    /// Once a module has been read: the branches that other choices might have taken.
    pub fn skipped_branches(&self) -> Vec<(u32, Depends)> {
        let latest_first = Vec::from_iter(self.state.values(Counter::Skipped));
        latest_first.chunks(2).map(|pair| (pair[1], Depends(pair[0]))).collect()
    }

    /// For a name that has just been declared by tokens that depend on this.
    pub fn declare(&mut self, name: Symbol, depends: Depends) {
        let depends = self.both(depends, self.enclosing());
        self.add(Column::NameDepends, name.0, depends);
    }

    pub fn name_depends(&self, name: Symbol) -> Depends {
        Depends(self.state.get(Column::NameDepends, name.0))
    }

    pub fn macro_depends(&self, name: Symbol) -> Depends {
        Depends(self.state.get(Column::MacroDepends, name.0))
    }

    pub fn both(&mut self, first: Depends, second: Depends) -> Depends {
        match (first, second) {
            (Depends::NONE, only) | (only, Depends::NONE) => only,
            _ if first == second || matches!(self.node(first), Node::Both(_, last) if last == second) => first,
            _ => self.add_node(Node::Both(first, second)),
        }
    }

    pub(super) fn node(&self, depends: Depends) -> Node {
        self.nodes[depends.0 as usize - 1]
    }

    pub(super) fn add_node(&mut self, node: Node) -> Depends {
        self.nodes.push(node);
        self.add_to_history(self.nodes.len() as u64);
        Depends(self.nodes.len() as u32)
    }

    pub fn enclosing(&self) -> Depends {
        self.conditionals.last().map_or(Depends::NONE, |conditional| conditional.depends)
    }

    pub(super) fn add_to(&mut self, counter: Counter, depends: Depends) {
        self.add(Column::Counter, counter as u32, depends);
    }

    fn add(&mut self, column: Column, row: u32, depends: Depends) {
        if depends.0 != 0 {
            let all = self.both(Depends(self.state.get(column, row)), depends);
            self.state.set(column, row, all.0);
            self.add_to_history(hash::mix(row.into(), all.0.into()));
        }
    }

    /// For a name in the code.
    pub(super) fn trace_name(&mut self, name: Token) {
        let (of_macro, of_name) = (self.macro_depends(name.symbol), self.name_depends(name.symbol));
        if of_macro.0 != 0 || of_name.0 != 0 {
            self.add_to(Counter::Depends, of_macro);
            self.add_to(Counter::Depends, of_name);
            self.unsettled.push(name.position..=name.position);
        }
    }

    /// For a conditional that begins or ends inside a declaration. `outside` is what that depends on without it.
    pub(super) fn trace_inner_conditional(&mut self, conditional: Conditional, outside: Depends) {
        if conditional.depends != outside {
            let file = &self.files.get(conditional.file).file;
            let Directive { first, last, .. } = file.directives[conditional.branch];
            self.unsettled.push(file.base + file.directives[first].start..=file.base + file.directives[last].start);
        }
    }

    /// Whether a choice may have changed the reading of all text, as a pragma or a `using namespace` does.
    pub fn does_all_depend(&self) -> bool {
        self.state.counter(Counter::AllDepend) != 0
    }

    /// For a `#define` or an `#undef`, taken or not. What the scenario assumes of the macro may hold from here on.
    pub(super) fn trace_change(&mut self, name: Symbol, is_taken: bool) {
        if is_taken && self.enclosing() == Depends::NONE {
            self.state.set(Column::MacroDepends, name.0, 0);
        }
        self.add(Column::MacroDepends, name.0, self.enclosing());
        let passed = self.state.get(Column::Passed, name.0) + 1;
        self.state.set(Column::Passed, name.0, passed);
        self.add_to_history(hash::mix(name.0.into(), self.enclosing().0.into()));
        self.assume_due(|assumed, since| assumed == name && since == passed);
    }

    pub(super) fn assume_due(&mut self, is_due: impl Fn(Symbol, u32) -> bool) {
        for &assumption in self.scenario.clone().switch.assumptions.iter().filter(|it| is_due(it.name, it.since)) {
            self.assume(assumption);
            if assumption.is_exact {
                self.state.set(Column::MacroDepends, assumption.name.0, 0);
            }
        }
    }

    /// For what has changed the reading of all later text, by the tokens since `before` was current.
    pub(super) fn trace_setting(&mut self, before: u32) {
        if self.state.counter(Counter::Depends) != before {
            self.add_to(Counter::AllDepend, Depends(self.state.counter(Counter::Depends)));
        }
    }

    /// All that a skipped branch would have changed depends on its conditional.
    pub(super) fn trace_skipped(&mut self, file: &LexedFile, branch: usize) {
        let (depends, end) = (self.enclosing(), file.directives[branch].next);
        let directives = &file.directives[branch + 1..end];
        directives.iter().filter_map(Directive::changed_macro).for_each(|name| self.trace_change(name, false));
        if depends == Depends::NONE {
            return;
        }
        self.state.append(Counter::Skipped, self.branch_row(branch));
        self.state.append(Counter::Skipped, depends.0);
        let text = &file.tokens[file.directives[branch].token + 1..file.directives[end].token];
        let last = text.iter().rfind(|token| token.kind != Kind::Directive);
        if last.is_some_and(|last| !matches!(last.symbol, symbol::SEMICOLON | symbol::CLOSE_BRACE)) {
            self.add_to(Counter::Depends, depends);
        }
        let mut headers = Set::default();
        self.trace_text(self.frame().id, directives, text, &mut headers);
        let mut done = 0;
        while let Some(&id) = headers.get_index(done) {
            let header = self.files.get(id).file.clone();
            self.budget.owe(header.tokens.len());
            for name in header.directives.iter().filter_map(Directive::changed_macro) {
                self.add(Column::MacroDepends, name.0, depends);
            }
            self.trace_text(id, &header.directives, &header.tokens, &mut headers);
            done += 1;
        }
    }

    /// For text that is skipped. Adds the headers that it would include.
    fn trace_text(&mut self, file: FileId, directives: &[Directive], text: &[Token], headers: &mut Set<FileId>) {
        let text = Vec::from_iter(text.iter().copied().filter(|token| token.kind != Kind::Directive));
        let count = |brace| text.iter().filter(|token| token.is(brace)).count();
        let changes_scope =
            text.windows(2).any(|pair| pair[0].keyword == Keyword::Using && pair[1].keyword == Keyword::Namespace)
                || (text.iter().any(|token| token.keyword == Keyword::Namespace)
                    && count(symbol::OPEN_BRACE) != count(symbol::CLOSE_BRACE));
        let mut changes_all = changes_scope || text.iter().any(|token| self.may_be_pragma(*token));
        for directive in directives {
            match Header::literal(&directive.tokens, false, &self.symbols).filter(|_| directive.kind.is_include()) {
                Some(header) => {
                    let found = self.files.resolve(file, header, &mut self.symbols).and_then(Result::ok);
                    headers.extend(found.filter(|&id| !self.is_spent(id)));
                }
                None => changes_all |= self.may_change_anything(directive),
            }
        }
        let depends = self.enclosing();
        declared_names(&text).for_each(|name| self.add(Column::NameDepends, name.0, depends));
        if changes_all {
            self.add_to(Counter::AllDepend, depends);
        }
    }

    /// Whether to include a header again does nothing.
    fn is_spent(&self, id: FileId) -> bool {
        let header = self.files.get(id);
        self.state.get(Column::Once, header.original.0) != 0 || header.guard.is_some_and(|guard| self.is_defined(guard))
    }

    fn may_be_pragma(&self, token: Token) -> bool {
        token.is(symbol::PRAGMA)
            || (token.kind == Kind::Name && self.macro_named(token.symbol).is_some_and(|it| it.disturbs_bodies))
    }

    fn may_change_anything(&mut self, directive: &Directive) -> bool {
        match Header::literal(&directive.tokens, false, &self.symbols) {
            _ if directive.kind == DirectiveKind::Pragma => self.is_followed_pragma(&directive.tokens),
            _ if !directive.kind.is_include() => false,
            Some(header) => self.files.resolve(self.frame().id, header, &mut self.symbols).is_some(),
            None => true,
        }
    }

    /// Whether a conditional has anything in its branches that a declaration could depend on.
    pub(super) fn may_change_declarations(&mut self, file: &LexedFile, branch: &Directive) -> bool {
        let mut inner = file.directives[branch.first + 1..branch.last].iter();
        self.body_depth == 0 || inner.any(|it| it.changed_macro().is_some() || self.may_change_anything(it))
    }
}

/// The names that stand where a declaration outside all brackets, but those of namespaces, has its own.
fn declared_names(text: &[Token]) -> impl Iterator<Item = Symbol> {
    use symbol::*;
    let (mut depth, mut is_scope) = (0, false);
    text.windows(2).filter_map(move |pair| {
        let [name, next] = [pair[0], pair[1]];
        match name.symbol {
            OPEN_BRACE if is_scope => is_scope = false,
            OPEN_PAREN | OPEN_BRACE => (depth, is_scope) = (depth + 1, false),
            CLOSE_PAREN | CLOSE_BRACE => depth = 0.max(depth - 1),
            SEMICOLON => is_scope = false,
            _ => is_scope |= name.keyword == Keyword::Namespace || (name.is(C_LINKAGE) && next.is(OPEN_BRACE)),
        }
        let ends_name = matches!(next.symbol, SEMICOLON | ASSIGN | COMMA | COLON | LESS | OPEN_BRACE | OPEN_BRACKET);
        (depth == 0 && name.is_identifier() && (ends_name || next.keyword.is_attribute())).then_some(name.symbol)
    })
}
