//! What a program has to know of the headers that macros name, in `#include` and in `__has_include`.

use std::rc::Rc;

use super::definition::parenthesised;
use super::{FileId, Header, Preprocessor};
use crate::base::{Map, hash};
use crate::front::c::{Column, Counter, DirectiveKind, Kind, LexedFile, Symbol, Test, Token, symbol};

/// A directive, by its file and index.
pub type Site = (FileId, usize);

/// What came of a directive in which macros name a header.
#[derive(Clone)]
pub struct ComputedInclude {
    pub site: Site,
    /// The directive of the outermost file under which it was reached: `site` itself, or an include.
    pub outermost: Site,
    /// A hash of the directives from there down to `site`, by [`ComputedInclude::descend`] from 0.
    pub route: u64,
    pub outcome: Computed,
}

#[derive(Clone, Copy)]
pub enum Computed {
    /// The file, and the macros that led to it.
    Include(FileId, MacroSet),
    /// The condition with `1` or `0` for each `__has_include` of the user's headers.
    Condition(Symbol),
}

impl ComputedInclude {
    pub fn descend(route: u64, directive: usize) -> u64 {
        hash::mix(route, directive as u64)
    }
}

/// One definition of a macro.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UsedMacro {
    pub name: Symbol,
    /// That of its name in the `#define`.
    pub position: Option<u32>,
    id: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MacroSet(u32);

/// Kept for all modules, since a replayed header refers to it.
#[derive(Default)]
pub struct MacroSets {
    sets: Vec<Rc<[UsedMacro]>>,
    by_ids: Map<Vec<u32>, MacroSet>,
}

impl Preprocessor<'_> {
    pub fn macro_set(&self, set: MacroSet) -> Rc<[UsedMacro]> {
        self.macro_sets.sets[set.0 as usize].clone()
    }

    /// The header that an include names, and the ids of the macros that this took.
    pub(super) fn traced_header(&mut self, file: &LexedFile, index: usize) -> (Option<Header>, Vec<u32>) {
        self.traced = Some(Vec::new());
        let header = self.header(&file.directives[index]);
        (header, self.traced.take().unwrap_or_default())
    }

    /// The header that an include would name with one `#define` in place of its namesake among `used`. `None` if that
    /// takes further macros, or makes no sense.
    pub fn header_with(&mut self, site: Site, used: &[UsedMacro], define: Site) -> Option<Header> {
        let other = self.parse_definition(&self.files.get(define.0).file.clone().directives[define.1]).ok()?;
        let (file, mark) = (self.files.get(site.0).file.clone(), self.state.mark());
        let name = self.macro_by_id(other).name;
        used.iter().for_each(|used| self.state.set(Column::Macro, used.name.0, used.id));
        self.state.set(Column::Macro, name.0, other);
        let found = self.tentatively(|this| this.traced_header(&file, site.1));
        self.state.roll_back(mark);
        // The module has been read, so running out of tokens here only costs this choice.
        self.error = None;
        let (header, ids) = found?;
        header.filter(|_| ids.iter().all(|&id| id == other || used.iter().any(|used| used.id == id)))
    }

    /// Finds the files that a skipped branch's directives name, as far as today's macros tell.
    pub(super) fn resolve_skipped_includes(&mut self, file: &LexedFile, branch: usize) {
        if self.nesting > 0 {
            return;
        }
        let end = file.directives[branch].next;
        if self.files.has_computed_probes {
            self.spend_on_text(end - branch, file.tokens[file.directives[branch].token]);
            (branch + 1..end).for_each(|index| self.record_probes(file, index));
        }
        let computed = &self.files.get(self.frame().id).computed_includes;
        if computed.is_empty() {
            return;
        }
        let computed = computed.clone();
        for &index in computed[computed.partition_point(|&index| index < branch)..].iter().take_while(|&&at| at < end) {
            if let Some((Some(header), ids)) = self.tentatively(|this| this.traced_header(file, index))
                && let Some(Ok(id)) = self.files.resolve(self.frame().id, header, &mut self.symbols)
            {
                self.record_include(index, id, ids);
            }
        }
    }

    /// For expansions that the compiler may never make: a fault in one is none, and gives `None`.
    fn tentatively<T>(&mut self, expand: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.error.is_some() {
            return None;
        }
        let (warnings, resume_at, count) =
            (self.warnings.len(), self.cursor.at, self.state.counter(Counter::Expansions));
        let result = expand(self);
        self.warnings.truncate(warnings);
        if self.state.counter(Counter::Expansions) != count {
            self.state.set_counter(Counter::Expansions, count);
        }
        if self.is_exhausted() {
            return None;
        }
        self.cursor.at = resume_at;
        self.error.take().is_none().then_some(result)
    }

    /// Notes a condition in which a macro makes a `__has_include` or its operand. Its other terms stay as written.
    pub(super) fn record_probes(&mut self, file: &LexedFile, index: usize) {
        let directive = &file.directives[index];
        if !matches!(directive.kind, DirectiveKind::If(Test::Expression) | DirectiveKind::Elif(Test::Expression)) {
            return;
        }
        let (tokens, mut at, mut terms, mut is_computed) = (&directive.tokens, 0, Vec::new(), false);
        while at < tokens.len() {
            let first = tokens[at];
            let is_macro = first.kind == Kind::Name && self.is_defined(first.symbol);
            let length = match parenthesised(&tokens[at + 1..]) {
                Some(inside) if is_macro || first.is(symbol::DEFINED) => inside.len() + 3,
                _ => 1 + usize::from(first.is(symbol::DEFINED)),
            };
            let term = at..tokens.len().min(at + length);
            (at, self.probe_found) = (term.end, None);
            let expand = |this: &mut Self| this.expanded_condition(tokens, term.clone()).ok();
            let value = if is_macro { self.tentatively(expand).flatten() } else { None };
            is_computed |= self.probe_found.is_some() && !is_literal_probe(&tokens[term.clone()]);
            terms.push(match value.filter(|_| self.probe_found == Some(true)) {
                Some(value) => value.iter().map(|token| token.spelling(&self.symbols)).collect::<Vec<_>>().join(" "),
                None => Token::join(&tokens[term], &self.symbols),
            });
        }
        if is_computed {
            let condition = self.symbols.intern(&terms.join(" "));
            self.record(index, Computed::Condition(condition));
        }
    }

    pub(super) fn record_include(&mut self, index: usize, target: FileId, mut ids: Vec<u32>) {
        if self.files.get(self.frame().id).computed_includes.binary_search(&index).is_err() {
            return;
        }
        if let Some(&set) = self.macro_sets.by_ids.get(&ids) {
            return self.record(index, Computed::Include(target, set));
        }
        let set = MacroSet(self.macro_sets.sets.len() as u32);
        self.macro_sets.by_ids.insert(ids.clone(), set);
        // By name, since ids depend on the modules that were read before.
        ids.sort_by_key(|&id| self.symbols.text(self.macro_by_id(id).name));
        ids.dedup();
        let used = |&id: &u32| {
            let found = self.macro_by_id(id);
            UsedMacro { name: found.name, position: found.name_position, id }
        };
        let used = ids.iter().map(used).collect();
        self.macro_sets.sets.push(used);
        self.record(index, Computed::Include(target, set));
    }

    fn record(&mut self, index: usize, outcome: Computed) {
        let site = (self.frame().id, index);
        let (outermost, route) = match &self.frames[..] {
            [outermost, between @ .., _] => {
                let directives = between.iter().map(|frame| frame.directive).chain([index]);
                ((outermost.id, outermost.directive), directives.fold(0, ComputedInclude::descend))
            }
            _ => (site, 0),
        };
        self.computed_includes.push(ComputedInclude { site, outermost, route, outcome });
    }
}

/// Whether a file has a `__has_include` in a macro, or with a macro as its operand.
pub fn has_computed_probes(file: &LexedFile) -> bool {
    file.directives.iter().any(|directive| {
        let mut tokens = &*directive.tokens;
        while let [token, rest @ ..] = tokens {
            if matches!(token.symbol, symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT) {
                let is_call = rest.first().is_some_and(|next| next.is(symbol::OPEN_PAREN));
                if directive.kind == DirectiveKind::Define || (is_call && !is_literal_probe(tokens)) {
                    return true;
                }
            }
            tokens = rest;
        }
        false
    })
}

fn is_literal_probe(tokens: &[Token]) -> bool {
    matches!(tokens, [operator, _, Token { kind: Kind::String | Kind::HeaderName, .. }, ..]
        if matches!(operator.symbol, symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT))
}
