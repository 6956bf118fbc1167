//! The edits that carry out the choices for one inclusion of a file, and keep its line numbers.

use std::sync::Arc;

use super::Choice;
use super::computed::{marker, number};
use super::outline::Outline;
use crate::base::{Span, hash};
use crate::front::c::{Assembly, DirectiveKind, FileId, Kind, LexedFile, Preprocessor, Symbols, quote};
use crate::ir::{Edit, Text};

/// `is_once_by_macro`: the file needs a guard although no `#pragma once` is written in it.
pub(super) fn text(
    preprocessor: &Preprocessor<'_>,
    id: FileId,
    outline: &Outline,
    is_once_by_macro: bool,
    choices: Vec<(usize, Choice)>,
) -> Arc<Text> {
    let file = &preprocessor.files.get(id).file;
    let (symbols, name) = (&preprocessor.symbols, quote(&file.source.key));
    let mut editor = Editor { file, symbols, name, lines: &outline.lines, edits: Vec::new() };
    let original = &preprocessor.files.get(outline.original).file.source.key;
    let once = format!("KERNEL_REGISTRY_ONCE_{:016X}", hash::mix_str(0, original));
    let is_once = is_once_by_macro || outline.spells_once();

    let guard = if is_once { format!("#ifndef {once}\n") } else { String::new() };
    let definition = if is_once_by_macro { format!("#define {once}\n") } else { String::new() };
    editor.insert(0, format!("{guard}{definition}#line 1 {}\n", editor.name));
    for &pragma in &outline.pragmas {
        editor.replace_directive(pragma, &format!("#define {once}"));
    }
    for &(start, end, before) in &outline.operators {
        let span = file.token_span(start, end);
        let resume = editor.line_directive(before, span.line());
        editor.replace(span, &format!("\n#define {once}\n{resume}\n"), "\n");
    }
    for block in file.assembly.iter().filter_map(Assembly::range) {
        editor.replace(file.token_span(block.start, block.end), " ", "\n");
    }
    for &(start, end) in &outline.probes {
        let holds = |at: usize| (file.directives[at].start..file.directives[at].end).contains(&start);
        if !choices.iter().any(|(at, choice)| matches!(choice, Choice::Condition(_)) && holds(*at)) {
            editor.replace(file.token_span(start, end), "1", "\\\n");
        }
    }
    let mut adding_lines = editor.apply_all(choices);
    adding_lines.extend(outline.operators.iter().filter_map(|&(.., before)| before.checked_sub(1)));
    editor.resume_after_branches(adding_lines);
    editor.end(is_once);
    editor.edits.sort_by_key(|edit| edit.start);
    Text::new(file.source.clone(), editor.edits)
}

struct Editor<'a> {
    file: &'a LexedFile,
    symbols: &'a Symbols,
    /// The file's name as a string literal.
    name: String,
    lines: &'a [usize],
    edits: Vec<Edit>,
}

impl Choice {
    fn adds_lines(&self) -> bool {
        matches!(self, Self::Inline(_) | Self::Select(..) | Self::Mark)
    }
}

impl Editor<'_> {
    /// Gives the directives whose choices add lines.
    fn apply_all(&mut self, choices: Vec<(usize, Choice)>) -> Vec<usize> {
        let adding_lines: Vec<_> =
            choices.iter().filter(|(_, choice)| choice.adds_lines()).map(|(at, _)| *at).collect();
        for (directive, choice) in choices {
            let is_followed = adding_lines.binary_search(&(directive + 1)).is_ok()
                && self.is_adjacent_include(directive)
                && self.file.directives[directive].kind.is_include();
            self.apply(directive, choice, is_followed);
        }
        adding_lines
    }

    /// A `#line` in a skipped branch does nothing, so the count is set right after each branch with such a directive.
    fn resume_after_branches(&mut self, mut adding_lines: Vec<usize>) {
        adding_lines.sort();
        for (index, directive) in self.file.directives.iter().enumerate().filter(|_| !adding_lines.is_empty()) {
            let continues =
                matches!(directive.kind, DirectiveKind::Elif(_) | DirectiveKind::Else | DirectiveKind::Endif);
            let first_inside = || adding_lines.get(adding_lines.partition_point(|&at| at < directive.first));
            if continues && first_inside().is_some_and(|&at| at < index) {
                self.resume_after(index);
            }
        }
    }

    /// A last line without a line end, or one that ends in a backslash, must not run into what follows.
    fn end(&mut self, is_guarded: bool) {
        let text = &self.file.source.text;
        let ends_well = text.is_empty() || (text.ends_with('\n') && self.file.text().ends_with('\n'));
        let ending = [if ends_well { "" } else { "\n\n" }, if is_guarded { "\n#endif\n" } else { "" }].concat();
        if !ending.is_empty() {
            self.insert(text.len() as u32, ending);
        }
    }

    /// `is_followed`: the next line is another header, so that the line count need not be set right in between.
    fn apply(&mut self, directive: usize, choice: Choice, is_followed: bool) {
        let span = self.file.directive_span(&self.file.directives[directive]);
        match choice {
            Choice::Keep => return,
            Choice::Omit => return self.replace_directive(directive, ""),
            Choice::TooDeep => return self.replace_directive(directive, TOO_DEEP),
            Choice::Inline(text) => self.edit(span.start, span.end, "", Some(text)),
            Choice::Condition(condition) => {
                let directive = &self.file.directives[directive];
                let span = self.file.span(directive.tokens[0].position - self.file.base, directive.end);
                return self.replace(span, &format!(" {}", self.symbols.text(condition)), "\\\n");
            }
            Choice::Mark => {
                let directive = &self.file.directives[directive];
                let replacement = match (directive.kind, &*directive.tokens) {
                    (DirectiveKind::Pragma, [verb, _, name, _]) => {
                        let marker = marker(name.spelling(self.symbols).trim_matches('"'));
                        format!("\n#pragma {}(\"{marker}\")", verb.spelling(self.symbols))
                    }
                    (_, tokens) => {
                        let marker = marker(tokens[0].spelling(self.symbols));
                        format!("\n#undef {marker}\n#define {marker} {}", number(directive, self.symbols))
                    }
                };
                self.insert(span.end, replacement);
            }
            Choice::Select(arms, names) => {
                let original = &self.file.source.text[span.start as usize..span.end as usize];
                self.edit(span.start, span.end, "#if 0", None);
                for (test, choice) in arms {
                    self.arm(span.end, format!("\n#elif {test}\n"), choice, original);
                }
                // A `#line` in a skipped arm does nothing, so the error needs its own.
                let line = self.line_directive(directive, self.file.source.line(span.start));
                self.insert(span.end, format!("\n#else\n{line}\n#error {names} {NOT_AS_READ}\n#endif"));
            }
        }
        if !is_followed {
            self.resume_after(directive);
        }
    }

    fn arm(&mut self, at: u32, test: String, choice: Choice, original: &str) {
        match choice {
            Choice::Inline(text) => self.edit(at, at, test, Some(text)),
            Choice::Keep => self.insert(at, test + original),
            Choice::TooDeep => self.insert(at, test + TOO_DEEP),
            _ => self.insert(at, test),
        }
    }

    fn is_adjacent_include(&self, directive: usize) -> bool {
        let [this, next, ..] = &self.file.directives[directive..] else { return false };
        next.start == this.end + 1 && next.kind.is_include()
    }

    fn resume_after(&mut self, directive: usize) {
        let end = self.file.directive_span(&self.file.directives[directive]).end;
        self.insert(end, format!("\n{}", self.line_directive(directive, self.file.source.line(end) + 1)));
    }

    /// What makes the next line this one of the file, as the user's own `#line`s before this directive have it.
    fn line_directive(&self, before: usize, line: u32) -> String {
        let own = self.lines[..self.lines.partition_point(|&at| at < before)].iter().rev();
        let mut own = own.map(|&at| &self.file.directives[at]);
        let renumbered = own.clone().next().and_then(|last| {
            let first: u32 = last.tokens.first()?.spelling(self.symbols).parse().ok()?;
            first.checked_add(line - self.file.source.line(self.file.directive_span(last).end) - 1)
        });
        let name = own.find_map(|directive| directive.tokens.get(1).filter(|name| name.kind == Kind::String));
        format!("#line {} {}", renumbered.unwrap_or(line), name.map_or(&*self.name, |name| name.spelling(self.symbols)))
    }

    fn insert(&mut self, at: u32, replacement: String) {
        self.edit(at, at, replacement, None);
    }

    fn edit(&mut self, start: u32, end: u32, replacement: impl Into<String>, include: Option<Arc<Text>>) {
        self.edits.push(Edit { start, end, replacement: replacement.into(), include });
    }

    fn replace_directive(&mut self, directive: usize, replacement: &str) {
        self.replace(self.file.directive_span(&self.file.directives[directive]), replacement, "\n");
    }

    /// Replaces a range, with `line_end` for each line end that it had.
    fn replace(&mut self, Span { file, start, end }: Span, replacement: &str, line_end: &str) {
        let lines = file.text[start as usize..end as usize].matches('\n').count();
        self.edit(start, end, [replacement, &line_end.repeat(lines)].concat(), None);
    }
}

const TOO_DEEP: &str = "#error this file includes itself more often than when the kernel registry was generated";
const NOT_AS_READ: &str =
    "is not defined as when the kernel registry was generated, so this header is not in the program; use a variant";
