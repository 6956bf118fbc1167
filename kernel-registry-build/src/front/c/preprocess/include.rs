//! `#include`, `__has_include`, and entering and leaving files (C11 6.10.2).

use super::budget::cost;
use super::choice::Consulted;
use super::{FileId, Frame, Header, Origin, Preprocessor, system};
use crate::base::{Diagnostic, Search, Warning, limits};
use crate::front::c::{Column, Counter, Directive, DirectiveKind, Kind, LexedFile, Token, symbol};

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, file: &LexedFile, index: usize) -> Option<Kind> {
        let directive = &file.directives[index];
        let before = self.state.counter(Counter::Depends);
        let found = self.traced_header(file, index);
        self.trace_setting(before);
        let (Some(header), macros) = found else {
            self.note_unread_header(symbol::EMPTY, "");
            let operand = Token::join(&directive.tokens, &self.symbols);
            let warning = Diagnostic::warning(Warning::MissingHeader, format!("`#include {operand}` names no file"));
            self.report(warning.at(file.directive_span(directive)).help("define the macros that it uses"));
            return None;
        };
        let id = match self.files.resolve(self.frame().id, header, &mut self.symbols) {
            Some(Ok(id)) => id,
            Some(Err(error)) => {
                self.fail(error.related(file.directive_span(directive), "included from here"));
                return None;
            }
            None => {
                self.missing_header(header, file, directive);
                return None;
            }
        };
        self.record_include(index, id, macros);
        let entry = self.files.get(id);
        let is_guarded = matches!(entry.guard, Some(guard) if self.is_defined(guard));
        if self.is_once(entry.original) || (is_guarded && self.was_entered(id)) {
            return None;
        }
        if self.frames.len() > limits::INCLUDE_DEPTH {
            let error = Diagnostic::error(format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH));
            let help = "a file that includes itself, directly or not, needs an include guard or `#pragma once`";
            self.fail(error.at(file.directive_span(directive)).help(help));
            return None;
        }
        if self.was_entered(id) {
            let tokens = &self.files.get(id).file.tokens;
            self.spend_on_text(2 * tokens.len() + cost::EVENT, file.tokens[directive.token]);
        } else if self.exploration.is_some() && !self.may_explore_header(id, file, directive) {
            return None;
        }
        let is_shared = self.add_header_to_history(file, index, id);
        self.enter(id);
        is_shared.then_some(Kind::HeaderStart)
    }

    /// An exploration is undone, so no guard keeps the next one from reading the same header. The compiler reads it in
    /// none of them, which is why too much of this only warns.
    fn may_explore_header(&mut self, id: FileId, file: &LexedFile, directive: &Directive) -> bool {
        if self.budget.explored_bytes > limits::EXPLORED_SIZE {
            return false;
        }
        self.budget.explored_bytes += self.files.get(id).file.text().len() + cost::EVENT * cost::BYTES_PER_TOKEN;
        if self.budget.explored_bytes > limits::EXPLORED_SIZE {
            let size = limits::EXPLORED_SIZE >> 20;
            let message = format!("skipped branches include more than {size} MiB; their later includes are not read");
            self.warnings.push(Diagnostic::warning(Warning::Preprocessor, message).at(file.directive_span(directive)));
        }
        true
    }

    pub(super) fn enter(&mut self, id: FileId) {
        let file = self.files.get(id).file.clone();
        let is_repeat = self.was_entered(id);
        if !is_repeat {
            self.budget.earn(file.tokens.len());
            self.state.append(Counter::Files, id.0);
        }
        let open = self.frames.iter().filter(|frame| frame.id.0 == id.0).count() as u32 + 1;
        self.state.set(Column::Entered, id.0, open.max(self.deepest_nesting(id)));
        self.push(file.tokens.clone(), Origin::File);
        self.frames.push(Frame { id, file: file.clone(), directive: 0, is_repeat, line_offset: 0, name: None });
        if let Some(fault) = &file.fault {
            self.fail(fault.clone());
        }
    }

    /// Returns to the including file. A macro's arguments, and an exploration, end with the file that they began in.
    pub(super) fn leave_file(&mut self) -> Option<Token> {
        let outermost = self.exploration.as_ref().map_or(1, |exploration| exploration.frames);
        if self.frames.len() <= outermost || self.nesting > 0 {
            return Some(Token::END);
        }
        self.frames.pop();
        self.pop();
        self.is_making_history().then_some(Token { kind: Kind::HeaderEnd, ..Token::END })
    }

    fn was_entered(&self, id: FileId) -> bool {
        self.deepest_nesting(id) != 0
    }

    /// Whether this module has carried out a `#pragma once` in a file, given by its original.
    pub fn is_once(&self, original: FileId) -> bool {
        self.state.get(Column::Once, original.0) != 0
    }

    /// The most times that a file was open at once in this module.
    pub fn deepest_nesting(&self, id: FileId) -> u32 {
        self.state.get(Column::Entered, id.0)
    }

    /// Whether a file was included and its guard, at this directive, kept it out from the start.
    pub fn was_suppressed(&self, id: FileId, guard: usize) -> bool {
        self.was_entered(id) && self.state.get(Column::Branch, self.files.get(id).first_directive + guard as u32) == 0
    }

    pub(super) fn header(&mut self, directive: &Directive) -> Option<Header> {
        let next = directive.kind == DirectiveKind::IncludeNext;
        Header::literal(&directive.tokens, next, &self.symbols).or_else(|| {
            let tokens = self.expanded_operands(&directive.tokens);
            self.header_from(&tokens, next)
        })
    }

    fn header_from(&mut self, tokens: &[Token], next: bool) -> Option<Header> {
        if !tokens.first()?.is(symbol::LESS) {
            return Header::literal(tokens, next, &self.symbols);
        }
        let close = tokens.iter().position(|token| token.is(symbol::GREATER))?;
        let spelling = format!("<{}>", Token::join(&tokens[1..close], &self.symbols));
        let search = if next { Search::Next } else { Search::Angled };
        Some(Header { spelling: self.symbols.intern(&spelling), search })
    }

    fn missing_header(&mut self, header: Header, file: &LexedFile, directive: &Directive) {
        let name = &header.name(&self.symbols).to_owned();
        self.note_unread_header(header.spelling, name);
        if self.exploration.is_some() || (system::is_system_header(name) && !self.needs_all_headers) {
            return;
        }
        let warning = Diagnostic::warning(Warning::MissingHeader, format!("the header `{name}` is not found"));
        let warning = warning.at(file.directive_span(directive));
        match self.files.suggest(self.frame().id, name) {
            Some(folder) => self.report(warning.help(format!("add `.include_dir({folder:?})`, or `-I` for the CLI"))),
            None if header.search == Search::Quoted || self.needs_all_headers => self.report(warning),
            // In angle brackets, and nowhere near: a library's.
            None => {}
        }
    }

    /// The value of `__has_include`, whose name has just been read.
    pub(super) fn has_include(&mut self, next: bool) -> Option<bool> {
        self.next().is(symbol::OPEN_PAREN).then_some(())?;
        let mut tokens = Vec::new();
        loop {
            match self.next() {
                Token { kind: Kind::End, .. } => return None,
                Token { symbol: symbol::CLOSE_PAREN, .. } => break,
                token => tokens.push(token),
            }
        }
        let header = self.header_from(&tokens, next)?;
        self.spend(cost::EVENT, tokens[0]);
        let found = self.files.resolve(self.frame().id, header, &mut self.symbols).is_some();
        self.probe_found = self.probe_found.max(Some(found));
        let name = header.name(&self.symbols);
        let is_there = found || (self.target.dialect.has_header)(name, self.target);
        if !is_there && self.target.dialect.has_host_code && system::is_system_header(name) {
            self.consulted.push(Consulted::Header(header.spelling));
        }
        Some(is_there)
    }
}
