//! Includes whose operand is a macro, which the driver may see defined otherwise than the reader did.
//!
//! `#if` cannot compare header names. So each definition of a macro that such an operand uses leaves a number behind in
//! a marker macro, and where the definition is in doubt the include becomes a choice by those numbers.

use super::{Choice, Walk};
use crate::base::hash;
use crate::front::c::{Computed, Directive, DirectiveKind, Preprocessor, Site, Symbol, Symbols, Token, UsedMacro};

/// Each further header is a copy in the program.
const MOST_ALTERNATIVES: usize = 64;

/// What the walk has passed of one macro.
#[derive(Default)]
pub struct Definitions {
    /// Each `#define`, with the position of its name and its number.
    all: Vec<(Site, u32, u64)>,
    /// The position of the name in the latest directive about it, and the innermost branch around that.
    latest: Option<(u32, Option<u32>)>,
}

impl Walk<'_, '_> {
    /// Takes note of a directive that changes a macro. False if no operand of this module uses the macro.
    pub(super) fn note_change(&mut self, name: Symbol, site: Site) -> bool {
        let Some(definitions) = self.watched.get_mut(&name) else { return false };
        let directive = &self.preprocessor.files.get(site.0).file.directives[site.1];
        let position = directive.tokens[0].position;
        if directive.kind == DirectiveKind::Define && !definitions.all.iter().any(|known| known.1 == position) {
            definitions.all.push((site, position, number(directive, &self.preprocessor.symbols)));
        }
        // A file that only gives the macro a default looks guarded by it. No open branch has the number 0.
        let is_guard = self.preprocessor.files.get(site.0).guard == Some(name);
        definitions.latest = Some((position, if is_guard { Some(0) } else { self.at.branches.last().copied() }));
        true
    }

    pub(super) fn outcome(&self, site: Site, outermost: Site, route: u64) -> Option<Computed> {
        self.by_route.get(&(outermost, route)).or_else(|| self.by_site.get(&site)).copied()
    }

    pub(super) fn computed_include(&mut self, site: Site, outermost: Site, route: u64) -> Choice {
        let Some(Computed::Include(as_read, set)) = self.outcome(site, outermost, route) else { return Choice::Keep };
        let used = self.preprocessor.macro_set(set);
        let doubts: Vec<_> = used.iter().filter_map(|used| Some((used.name, self.doubt(used)?))).collect();
        if doubts.is_empty() {
            return self.include(as_read, outermost, route);
        }
        let mut targets = vec![(doubts.clone(), as_read)];
        for (index, &(name, _)) in doubts.iter().enumerate() {
            for (define, _, number) in self.watched[&name].all.iter().take(MOST_ALTERNATIVES) {
                let mut numbers = doubts.clone();
                numbers[index].1 = *number;
                if !targets.iter().any(|(known, _)| *known == numbers)
                    && let Some(header) = self.preprocessor.header_with(site, &used, *define)
                    && let Preprocessor { files, symbols, .. } = &mut *self.preprocessor
                    && let Some(Ok(target)) = files.resolve(site.0, header, symbols)
                {
                    targets.push((numbers, target));
                }
            }
        }
        let symbols = &self.preprocessor.symbols;
        let mut tests: Vec<(String, _)> = Vec::new();
        for (numbers, target) in targets {
            let terms = numbers.iter().map(|&(name, number)| format!("{} == {number}", marker(symbols.text(name))));
            let test = terms.collect::<Vec<_>>().join(" && ");
            match tests.iter_mut().find(|(_, known)| *known == target) {
                Some((known, _)) => *known += &format!(" || {test}"),
                None => tests.push((test, target)),
            }
        }
        let names = doubts.iter().map(|&(name, _)| symbols.text(name)).collect::<Vec<_>>().join(" or ");
        // With one header, the compiler either includes it or stops.
        let is_branch = tests.len() > 1;
        let mut arms = Vec::new();
        for (test, target) in tests {
            let seen = is_branch.then(|| self.enter_branch());
            arms.push((test, self.include(target, outermost, route)));
            seen.into_iter().for_each(|seen| self.leave_branch(seen));
        }
        Choice::Select(arms, names)
    }

    /// The number of the definition as read, unless the driver is bound to have that one. Without any of the module's
    /// definitions the marker is undefined, which counts as 0.
    fn doubt(&self, used: &UsedMacro) -> Option<u64> {
        let definitions = &self.watched[&used.name];
        let (position, branch) = definitions.latest?;
        if Some(position) == used.position && branch.is_none_or(|branch| self.at.branches.contains(&branch)) {
            return None;
        }
        Some(definitions.all.iter().find(|known| Some(known.1) == used.position).map_or(0, |known| known.2))
    }

    /// Text that keeps a `-D` at run time from changing the build script's defines that operands use. An `#error` would
    /// refuse the same `-D` too, and only a redefinition can tell the two apart.
    pub(super) fn pinned_defines(&self, defines: &str) -> String {
        let mut lines = Vec::new();
        for position in self.used.iter().filter_map(|used| used.position) {
            let file = self.preprocessor.files.at(position);
            if file.source.key == "<defines>" {
                let span = file.span(position - file.base, position - file.base);
                let line = &file.source.text[file.source.line_range(span.line())];
                lines.extend(defines.contains(line).then_some(line));
            }
        }
        if lines.is_empty() {
            return String::new();
        }
        lines.sort();
        lines.dedup();
        format!(
            "#ifdef __clang__\n#pragma clang diagnostic push\n#pragma clang diagnostic error \"-Wmacro-redefined\"\n#endif\n\
             #line 1 \"<this macro names a header, so it cannot change at run time; use a variant>\"\n{}\
             #ifdef __clang__\n#pragma clang diagnostic pop\n#endif\n",
            lines.concat()
        )
    }
}

pub fn marker(name: &str) -> String {
    format!("KERNEL_REGISTRY_HEADER_{name}")
}

/// What a `#define` or an `#undef` sets the marker to. It is never 0.
pub fn number(directive: &Directive, symbols: &Symbols) -> u64 {
    hash::mix_str((directive.kind == DirectiveKind::Undef).into(), &Token::join(&directive.tokens, symbols)) >> 33 | 1
}
