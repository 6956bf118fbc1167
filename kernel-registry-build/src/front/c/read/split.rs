//! Cutting the token stream into declarations.
//!
//! A declaration ends at a `;` or at a function body. All that this needs to understand is what each `{` opens, so it
//! steps over host C++ of any kind, and finds its feet again at the next kernel keyword.

use super::Reader;
use super::brace::LONGEST_HEAD;
use crate::base::{Diagnostic, Warning, limits};
use crate::front::c::declarations::tokens::group_length;
use crate::front::c::{Column, Depends, Keyword, Kind, Token, flag, symbol};

/// The declaration being collected.
#[derive(Clone, Default)]
pub struct Pending {
    pub tokens: Vec<Token>,
    /// Open parentheses and brackets.
    pub parens: usize,
    /// For each open struct or enum: where the member that holds it begins, and the index of its `{`.
    pub records: Vec<(usize, usize)>,
    /// Where the current member begins. Zero outside structs.
    pub start: usize,
    pub kernel: Option<usize>,
    /// For contracts: where the macros that have made its kernel keyword are defined, the outermost first.
    pub macros: Vec<u32>,
    /// Whether the open parentheses have the word `global`, where that is no keyword.
    has_global: bool,
    /// Whether it may declare something that is worth parsing.
    pub is_notable: bool,
    /// How many warnings there were when its kernel keyword or its outermost `{` came.
    pub warnings: usize,
    /// The preprocessor's count when it began.
    pub expansions: u64,
}

impl Reader<'_> {
    /// Reads to the end of the file, or of the branch being explored.
    pub(super) fn declarations(&mut self) {
        loop {
            self.preprocessor.is_between_declarations = matches!(*self.pending.tokens, []);
            let token = self.preprocessor.next();
            match token.kind {
                Kind::End => return,
                Kind::SkippedBranch => self.skipped_branch(),
                Kind::BranchEnd if self.pending.kernel.is_none() => return,
                Kind::BranchEnd => {}
                Kind::HeaderStart => self.header_start(),
                Kind::HeaderEnd => self.header_end(),
                Kind::Assembly => self.assembly_block(token),
                Kind::Name => self.word(token),
                Kind::Punct => {
                    self.punctuator(token);
                    if self.pending.kernel.is_none() && self.preprocessor.has_left_branch() {
                        return;
                    }
                }
                _ => self.pending.tokens.push(token),
            }
        }
    }

    pub(super) fn end_of_module(&mut self) {
        let open = self.pending.records.first().map(|&(_, brace)| self.pending.tokens[brace]);
        if let Some(brace) = open.or(self.blocks.last().map(|block| block.brace)) {
            self.warn_unclosed(brace);
        }
        self.abandon();
    }

    fn word(&mut self, token: Token) {
        use Keyword::*;
        match token.keyword {
            Kernel => self.kernel_keyword(token),
            None if self.pending.parens > 0 => self.pending.has_global |= token.is(symbol::GLOBAL),
            _ if self.pending.parens > 0 => {}
            Typedef | Struct | Class | Union | Enum | Using | Namespace | Template => self.pending.is_notable = true,
            Const | Constexpr | Global | Constant | Local => self.pending.is_notable = true,
            _ => self.pending.is_notable |= token.is(symbol::TEXTURE),
        }
        self.pending.tokens.push(token);
    }

    /// A kernel stands in no parentheses, no struct and no other kernel's head, so whatever is open was left open.
    fn kernel_keyword(&mut self, keyword: Token) {
        let Pending { tokens, parens, records, start, kernel, .. } = &self.pending;
        let member = &tokens[*start..];
        if let Some(&(_, brace)) = records.last() {
            if member.iter().rev().take(LONGEST_HEAD).any(|token| token.keyword == Keyword::Friend) {
                return;
            }
            let (brace, member) = (tokens[brace], member.to_vec());
            self.warn_unclosed(brace);
            self.clear();
            self.pending.tokens = member;
        } else if *parens > 0 || (kernel.is_some() && tokens.last().is_some_and(|last| last.keyword != keyword.keyword))
        {
            self.abandon();
        }
        self.pending.kernel = Some(self.pending.tokens.len());
        if self.contract_names.is_some() {
            self.pending.macros = self.preprocessor.definitions_behind(Some(&self.preprocessor.span(keyword)));
        }
        self.pending.warnings = self.preprocessor.warnings.len();
    }

    fn punctuator(&mut self, token: Token) {
        let pending = &mut self.pending;
        match token.symbol {
            symbol::OPEN_PAREN | symbol::OPEN_BRACKET if pending.parens == limits::NESTING => {
                return self.refuse_nesting(token);
            }
            symbol::OPEN_PAREN if pending.parens == 0 => {
                pending.parens = 1;
                if let Some(name @ Token { kind: Kind::Name, .. }) = pending.tokens.last() {
                    self.preprocessor.state.set(Column::Function, name.symbol.0, 1);
                }
            }
            symbol::OPEN_PAREN | symbol::OPEN_BRACKET => pending.parens += 1,
            symbol::CLOSE_PAREN if pending.parens == 1 && pending.has_global => return self.close_attribute(token),
            symbol::CLOSE_PAREN | symbol::CLOSE_BRACKET => pending.parens -= (pending.parens > 0) as usize,
            symbol::SEMICOLON => return self.semicolon(token),
            symbol::OPEN_BRACE => return self.open_brace(token),
            symbol::CLOSE_BRACE => return self.close_brace(token),
            symbol::SHIFT_RIGHT if self.preprocessor.target.is_cpp() => {
                let half = Token { symbol: symbol::GREATER, ..token };
                return pending.tokens.extend([half, Token { flags: flag::JOINED, ..half }]);
            }
            _ => {}
        }
        pending.tokens.push(token);
    }

    /// `__attribute__((global))` and `__location__(global)` are what CUDA's keyword stands for.
    fn close_attribute(&mut self, close: Token) {
        let Pending { tokens, parens, has_global, .. } = &mut self.pending;
        tokens.push(close);
        (*parens, *has_global) = (0, false);
        let start = tokens.iter().rposition(|token| token.keyword == Keyword::Attribute).unwrap_or(tokens.len());
        let is_item = |it: &[Token]| it[1].is(symbol::GLOBAL) && [it[0], it[2]].iter().all(|it| it.kind == Kind::Punct);
        let is_last =
            group_length(tokens.get(start + 1..).unwrap_or_default()) == Some(tokens.len().saturating_sub(start + 1));
        if is_last && tokens[start..].windows(3).any(is_item) && self.pending.kernel.is_none() {
            self.word(Token { keyword: Keyword::Kernel, ..Token::new(Kind::Name, symbol::GLOBAL, close.position) });
        }
    }

    pub(super) fn semicolon(&mut self, token: Token) {
        self.pending.parens = 0;
        if self.is_for_host && self.pending.records.is_empty() && self.pending.kernel.is_none() {
            self.host_prototype();
        }
        if !self.pending.records.is_empty() {
            self.pending.tokens.push(token);
            self.pending.start = self.pending.tokens.len();
        } else if self.pending.kernel.is_some() {
            self.kernel(None);
        } else if self.pending.is_notable || self.may_be_variable() {
            let tokens = std::mem::take(&mut self.pending.tokens);
            self.declaration(&tokens);
            self.pending.tokens = tokens;
            self.clear();
        } else {
            self.clear();
        }
    }

    /// A typedef can hide the `constant` of `Entry table[] = …`, or the `texture` of `Depth depth;`.
    fn may_be_variable(&self) -> bool {
        match &self.pending.tokens[..] {
            [.., ty, name] if self.preprocessor.target.is_cpp() => ty.is_identifier() && name.is_identifier(),
            [_, _, next, ..] => matches!(next.symbol, symbol::ASSIGN | symbol::OPEN_BRACKET),
            _ => false,
        }
    }

    fn declaration(&mut self, tokens: &[Token]) {
        if let [Token { keyword: Keyword::Template, .. }, second, ..] = tokens
            && !second.is(symbol::LESS)
        {
            self.instantiation(tokens);
        } else {
            let data = self.parser(tokens).declaration();
            if self.preprocessor.exploration_depth() == 0 {
                self.data.extend(data);
            }
        }
    }

    /// Whether a header was not found since there were this many warnings. It may have held members or arguments.
    pub(super) fn lacks_header_since(&self, warnings: usize) -> bool {
        let recent = self.preprocessor.warnings.get(warnings..).unwrap_or_default();
        recent.iter().take(limits::NESTING).any(|warning| warning.kind == Some(Warning::MissingHeader))
    }

    /// Drops a declaration that never ends.
    pub(super) fn abandon(&mut self) {
        if let Some(keyword) = self.pending.kernel {
            self.warn_unread(self.pending.tokens[keyword]);
        }
        self.clear();
    }

    pub(super) fn clear(&mut self) {
        if self.preprocessor.is_traced {
            let depends = self.preprocessor.take_depends();
            self.declare_names(depends);
        }
        self.env.declared.clear();
        let pending = &mut self.pending;
        if let [first, ..] = *pending.tokens {
            self.previous = Some(first.position);
        }
        pending.tokens.clear();
        pending.records.clear();
        (pending.parens, pending.start, pending.kernel, pending.is_notable) = (0, 0, None, false);
        pending.expansions = self.preprocessor.expansions;
    }

    /// In a traced reading, makes the names that were declared since the last call depend on this.
    pub(super) fn declare_names(&mut self, depends: Depends) {
        for name in self.env.take_declared() {
            self.preprocessor.declare(name, depends);
        }
    }

    pub(super) fn warn_unread(&mut self, keyword: Token) {
        let warning = Diagnostic::warning(Warning::UnreadKernel, "a kernel's name and parameters cannot be made out");
        let help = "if a macro makes its name, define that macro";
        self.preprocessor.report(warning.at(self.preprocessor.span(keyword)).help(help));
    }

    pub(super) fn warn_unclosed(&mut self, brace: Token) {
        self.preprocessor.warn(Warning::UnbalancedBraces, "a `{` is never closed", self.preprocessor.span(brace));
    }

    pub(super) fn refuse_nesting(&mut self, bracket: Token) {
        let error = Diagnostic::error(format!("brackets are nested more than {} deep", limits::NESTING));
        self.preprocessor.fail(error.at(self.preprocessor.span(bracket)));
    }
}
