//! The directives of a file that matter when it is put into a program.

use crate::lex::{Directive, DirectiveKind, Kind, Symbol, symbol};
use crate::preprocess::{FileId, Header, Preprocessor};

pub struct Outline {
    pub steps: Vec<Step>,
    pub original: FileId,
    /// The macro of its include guard, and the index of the `#ifndef`.
    pub guard: Option<(Symbol, usize)>,
    /// Whether it has a `#pragma once` that stands in no conditional.
    pub is_once: bool,
    /// Whether its text would break the file that it is put into, even in a skipped branch.
    pub is_faulty: bool,
    pub undefined: Vec<Symbol>,
    /// The indices of its `#pragma once`s.
    pub pragmas: Vec<usize>,
    /// The byte ranges of the `__has_include`s that find one of the user's headers.
    pub probes: Vec<(u32, u32)>,
}

pub enum Step {
    /// A branch that holds an include begins, or ends.
    Enter,
    Leave,
    /// `target` is `None` if the operand is a macro, or if there is no such file.
    Include {
        directive: usize,
        target: Option<FileId>,
    },
    /// A macro that may be the name of a header. `header` is that name if it is written out in some branch.
    Define {
        directive: usize,
        name: Symbol,
        header: Option<Header>,
    },
}

impl Outline {
    pub fn new(preprocessor: &mut Preprocessor<'_>, id: FileId) -> Self {
        let entry = preprocessor.files.get(id);
        let file = entry.file.clone();
        let guard = entry.guard.zip(file.directives.iter().position(|directive| directive.absent_name().is_some()));
        let (steps, undefined, pragmas, probes) = Default::default();
        let is_faulty = file.fault.is_some();
        let mut outline =
            Self { steps, original: entry.original, guard, is_once: false, is_faulty, undefined, pragmas, probes };
        let mut depth = 0;
        for (index, directive) in file.directives.iter().enumerate().filter(|_| !is_faulty) {
            let is_guard = || matches!(guard, Some((_, guard)) if guard == directive.first);
            match directive.kind {
                DirectiveKind::If(_) | DirectiveKind::Elif(_) | DirectiveKind::Else | DirectiveKind::Endif
                    if !is_guard() =>
                {
                    depth += outline.branch(directive.kind);
                    outline.find_probes(preprocessor, id, directive, file.base);
                }
                DirectiveKind::Include | DirectiveKind::IncludeNext => {
                    let Preprocessor { files, symbols, .. } = preprocessor;
                    let header =
                        Header::literal(&directive.tokens, directive.kind == DirectiveKind::IncludeNext, symbols);
                    let target = header.and_then(|header| files.resolve(id, header, symbols)?.ok());
                    outline.steps.push(Step::Include { directive: index, target });
                }
                DirectiveKind::Define => outline.define(preprocessor, directive, index, depth > 0),
                DirectiveKind::Undef => outline.undefined.extend(directive.subject()),
                DirectiveKind::Pragma if matches!(*directive.tokens, [word] if word.spelling(&preprocessor.symbols) == "once") =>
                {
                    outline.is_once |= depth == 0;
                    outline.pragmas.push(index);
                }
                _ => {}
            }
        }
        outline
    }

    /// Gives the change in depth.
    fn branch(&mut self, kind: DirectiveKind) -> i32 {
        let (leaves, enters) = (!matches!(kind, DirectiveKind::If(_)), !matches!(kind, DirectiveKind::Endif));
        if leaves && self.steps.pop_if(|last| matches!(last, Step::Enter)).is_none() {
            self.steps.push(Step::Leave);
        }
        if enters {
            self.steps.push(Step::Enter);
        }
        i32::from(enters) - i32::from(leaves)
    }

    fn define(&mut self, preprocessor: &Preprocessor<'_>, directive: &Directive, index: usize, is_conditional: bool) {
        let [name, first, rest @ ..] = &*directive.tokens else { return };
        let is_call = matches!(rest, [open, ..] if open.is(symbol::OPEN_PAREN)) && matches!(first.kind, Kind::Name);
        if matches!(first.kind, Kind::String) || is_call || first.is(symbol::LESS) {
            let header =
                Header::literal(&[*first], false, &preprocessor.symbols).filter(|_| is_conditional && rest.is_empty());
            self.steps.push(Step::Define { directive: index, name: name.symbol, header });
        }
    }

    fn find_probes(&mut self, preprocessor: &mut Preprocessor<'_>, id: FileId, directive: &Directive, base: u32) {
        let Preprocessor { files, symbols, .. } = preprocessor;
        let mut tokens = &*directive.tokens;
        while let [operator, rest @ ..] = tokens {
            if let (symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT, [_, name, close, ..]) = (operator.symbol, rest)
                && let Some(header) = Header::literal(&[*name], operator.is(symbol::HAS_INCLUDE_NEXT), symbols)
                && files.resolve(id, header, symbols).is_some()
            {
                self.probes.push((operator.position - base, close.position - base + 1));
            }
            tokens = rest;
        }
    }
}
