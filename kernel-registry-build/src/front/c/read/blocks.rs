//! What the reader does at a `{` and a `}`, once `brace` has told what they enclose.

use super::body::Keep;
use super::brace::{Brace, LONGEST_HEAD, classify};
use super::split::Pending;
use super::{Block, Reader};
use crate::base::{Warning, limits};
use crate::front::c::declarations::tokens::MISSING_TEXT;
use crate::front::c::{Column, Counter, Keyword, Kind, Symbol, Token, preprocess, symbol};

impl Reader<'_> {
    pub(super) fn open_brace(&mut self, brace: Token) {
        if self.pending.parens > 0 {
            // A default argument or a lambda, unless a `)` is missing.
            return self.skip_braces(brace);
        }
        if self.pending.kernel.is_some() {
            return self.kernel(Some(brace));
        }
        if self.blocks.len() + self.pending.records.len() == limits::NESTING {
            return self.refuse_nesting(brace);
        }
        match classify(&self.pending.tokens[self.pending.start..]) {
            Brace::Namespace(_) | Brace::Linkage if !self.pending.records.is_empty() => self.function(brace, None),
            Brace::Namespace(start) => self.open_namespace(start, brace),
            Brace::Linkage => {
                let is_c = self.pending.tokens.last().is_some_and(|language| language.is(symbol::C_LINKAGE));
                self.blocks.push(Block { brace, is_c, ..self.block() });
                self.clear();
            }
            Brace::Record => self.open_record(brace),
            Brace::Initializer => self.initializer(brace),
            Brace::Function(name) => self.function(brace, name),
            Brace::MemberInitializer => self.skip_braces(brace),
        }
    }

    pub(super) fn close_brace(&mut self, brace: Token) {
        self.pending.parens = 0;
        if let Some((start, open)) = self.pending.records.pop() {
            let lacks_text = self.lacks_header_since(self.pending.warnings);
            // GCC goes by the value at the end of a struct, and clang by that at its start.
            let pack = &mut self.pending.tokens[open + 1];
            if lacks_text {
                *pack = Token::pseudo(Kind::Pack, MISSING_TEXT, pack.position);
            } else if pack.index() != self.preprocessor.pack() as usize {
                *pack = Token::pseudo(Kind::Pack, preprocess::UNKNOWN_PACK as usize, pack.position);
            }
            self.pending.start = start;
            return self.pending.tokens.push(brace);
        }
        self.abandon();
        if self.blocks.pop().is_none() {
            self.preprocessor.warn(Warning::UnbalancedBraces, "a `}` closes nothing", self.preprocessor.span(brace));
        }
    }

    fn skip_braces(&mut self, brace: Token) {
        self.body(brace, Keep::Nothing);
        self.pending.tokens.extend([brace, Token { symbol: symbol::CLOSE_BRACE, ..brace }]);
    }

    fn open_namespace(&mut self, start: usize, brace: Token) {
        let head = self.pending.tokens.split_off(start);
        let (outer, scope) = (self.block(), self.parser(&head).namespace());
        let is_internal = outer.is_internal || scope.is_none();
        self.blocks.push(Block { brace, scope: scope.unwrap_or(outer.scope), is_internal, ..outer });
        self.clear();
    }

    fn open_record(&mut self, brace: Token) {
        let (pack, pending) = (self.preprocessor.pack(), &mut self.pending);
        if pending.records.is_empty() {
            pending.warnings = self.preprocessor.warnings.len();
        }
        pending.records.push((pending.start, pending.tokens.len()));
        pending.tokens.extend([brace, Token::pseudo(Kind::Pack, pack as usize, brace.position)]);
        pending.start = pending.tokens.len();
    }

    /// Keeps an initialiser's tokens, unless it is that of a table whose length is given.
    fn initializer(&mut self, brace: Token) {
        let head = &self.pending.tokens;
        let is_unbounded = |pair: &[Token]| pair[0].is(symbol::OPEN_BRACKET) && pair[1].is(symbol::CLOSE_BRACKET);
        let is_table = matches!(head[..], [.., Token { symbol: symbol::CLOSE_BRACKET, .. }, _])
            && !head[head.len().saturating_sub(64)..].windows(2).any(is_unbounded);
        let warnings = self.preprocessor.warnings.len();
        let body = self.body(brace, if is_table { Keep::Nothing } else { Keep::All });
        self.pending.tokens.push(brace);
        if !self.lacks_header_since(warnings) {
            self.pending.tokens.extend(body.tokens);
        }
        self.pending.tokens.push(Token { symbol: symbol::CLOSE_BRACE, ..brace });
        if !body.is_closed {
            self.clear();
        }
    }

    fn function(&mut self, brace: Token, name: Option<usize>) {
        if self.is_for_host && self.pending.records.is_empty() {
            self.host_function();
        }
        let Pending { tokens, records, start, is_notable, .. } = &self.pending;
        let before_name = &tokens[..name.filter(|_| *is_notable && records.is_empty()).unwrap_or(0)];
        let is_constexpr = before_name.iter().any(|token| token.keyword == Keyword::Constexpr);
        // A method is reached through its class.
        let owner = match records.first() {
            Some(&(_, brace)) => {
                let head = &tokens[brace.saturating_sub(LONGEST_HEAD)..brace];
                let tag = head.iter().rposition(|token| token.keyword.is_tag()).unwrap_or(0);
                head[tag..].iter().find(|token| token.is_identifier())
            }
            None => name.map(|name| &tokens[start + name]),
        };
        let (owner, is_method) = (owner.map(|owner| owner.symbol), !records.is_empty());
        let collected = name.filter(|_| self.functions.is_some() && !is_method);
        let is_put_off = is_method || (*is_notable && tokens.iter().any(|token| token.keyword == Keyword::Template));
        let pack = self.preprocessor.pack();
        let body = self.body(brace, if is_constexpr || collected.is_some() { Keep::All } else { Keep::Nothing });
        if is_put_off {
            self.doubt_packing_since(pack);
        }
        if body.uses_dynamic_shared
            && let Some(owner) = owner
        {
            self.mark_dynamic_shared(owner);
        }
        if is_method && body.is_closed {
            return self.semicolon(Token { symbol: symbol::SEMICOLON, ..brace });
        }
        if let Some(name) = collected {
            self.add_function(&self.pending.tokens.clone(), name, &body.tokens);
        }
        if is_constexpr {
            let tokens = std::mem::take(&mut self.pending.tokens);
            self.parser(&tokens).constexpr_function(&body.tokens);
            self.pending.tokens = tokens;
        }
        self.clear();
    }

    fn mark_dynamic_shared(&mut self, name: Symbol) {
        self.preprocessor.state.set(Column::DynamicShared, name.0, 1);
        self.preprocessor.state.set_counter(Counter::DynamicShared, 1);
    }
}
