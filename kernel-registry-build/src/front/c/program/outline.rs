//! The directives of a file that matter when it is put into a program.

use crate::base::Set;
use crate::front::c::{
    Directive, DirectiveKind, FileId, Header, Kind, LexedFile, Preprocessor, Symbol, Symbols, symbol,
};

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
    /// The byte ranges of its `_Pragma("once")`s, each with the number of directives before it.
    pub operators: Vec<(u32, u32, usize)>,
    /// The indices of its `#line`s that stand in no conditional.
    pub lines: Vec<usize>,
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
    /// A watched macro is defined, undefined, pushed or popped.
    Change {
        directive: usize,
        name: Symbol,
    },
}

impl Outline {
    pub fn new(preprocessor: &mut Preprocessor<'_>, id: FileId, watched: &Set<Symbol>) -> Self {
        let entry = preprocessor.files.get(id);
        let file = entry.file.clone();
        let guard = entry.guard.zip(file.directives.iter().position(|directive| directive.absent_name().is_some()));
        let (steps, undefined, pragmas, lines, probes) = Default::default();
        let is_faulty = file.fault.is_some();
        let (original, operators) = (entry.original, once_operators(&file, &mut preprocessor.symbols));
        let is_once = operators.iter().any(|&(.., before)| before == 0);
        let mut outline =
            Self { steps, original, guard, is_once, is_faulty, undefined, pragmas, operators, lines, probes };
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
                DirectiveKind::Define => outline.change(index, directive.subject(), watched),
                DirectiveKind::Undef => {
                    outline.undefined.extend(directive.subject());
                    outline.change(index, directive.subject(), watched);
                }
                DirectiveKind::Line if depth == 0 => outline.lines.push(index),
                DirectiveKind::Pragma if matches!(*directive.tokens, [word] if word.spelling(&preprocessor.symbols) == "once") =>
                {
                    outline.is_once |= depth == 0;
                    outline.pragmas.push(index);
                }
                DirectiveKind::Pragma => {
                    outline.change(index, pushed_or_popped(directive, &mut preprocessor.symbols), watched)
                }
                _ => {}
            }
            if depth == 0 && !outline.operators.is_empty() {
                outline.is_once |= outline.operators.binary_search_by_key(&(index + 1), |operator| operator.2).is_ok();
            }
        }
        outline
    }

    /// Whether a `#pragma once` or a `_Pragma("once")` is written out in it.
    pub fn spells_once(&self) -> bool {
        !self.pragmas.is_empty() || !self.operators.is_empty()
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

    fn change(&mut self, directive: usize, name: Option<Symbol>, watched: &Set<Symbol>) {
        if let Some(name) = name
            && watched.contains(&name)
        {
            self.steps.push(Step::Change { directive, name });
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

/// The macro of a `#pragma push_macro` or `#pragma pop_macro`.
fn pushed_or_popped(pragma: &Directive, symbols: &mut Symbols) -> Option<Symbol> {
    let [verb, _, name, _] = *pragma.tokens else { return None };
    let name = name.spelling(symbols).trim_matches('"').to_owned();
    matches!(verb.spelling(symbols), "push_macro" | "pop_macro").then(|| symbols.intern(&name))
}

fn once_operators(file: &LexedFile, symbols: &mut Symbols) -> Vec<(u32, u32, usize)> {
    let (operator, mut tokens, mut directives, mut found) = (symbols.intern("_Pragma"), &*file.tokens, 0, Vec::new());
    while let [token, rest @ ..] = tokens {
        if matches!(token.kind, Kind::Directive) {
            directives += 1;
        } else if token.symbol.0 == operator.0
            && let (Kind::Name, [open, text, close, ..]) = (token.kind, rest)
            && [open.kind, text.kind, close.kind] == [Kind::Punct, Kind::String, Kind::Punct]
            && text.spelling(symbols).trim_matches(['"', ' ']) == "once"
        {
            found.push((token.position - file.base, close.position - file.base + 1, directives));
        }
        tokens = rest;
    }
    found
}
