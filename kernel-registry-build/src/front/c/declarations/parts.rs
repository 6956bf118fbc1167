//! Finding a kernel's name and parameters among attributes and unknown macros, which look the same: `WORD(…)`.
//!
//! A candidate after the return type ranks first, and then one that looks like a declaration.

use super::{Parser, tokens};
use crate::front::c::{Keyword, Kind, Token, symbol};

/// The parts of a function's head.
pub struct Parts<'a> {
    /// The namespaces before the name, without the last `::`.
    pub qualifier: &'a [Token],
    pub name: Token,
    pub template_arguments: Option<&'a [Token]>,
    pub parameters: &'a [Token],
    /// All that stands before the qualified name, and after the parameters.
    pub before: &'a [Token],
    pub after: &'a [Token],
}

impl<'a> Parser<'a> {
    /// `None` if no name can be made out.
    pub(super) fn parts(&mut self) -> Option<Parts<'a>> {
        let all = self.tokens;
        let mut at = all.iter().position(|token| matches!(token.keyword, Keyword::Kernel)).unwrap_or(0);
        let mut best: Option<((bool, bool), Parts<'a>)> = None;
        let mut has_return_type = all[..at].iter().any(|token| matches!(token.keyword, Keyword::Void));
        while at < all.len() {
            let name_at = at;
            let name = name_in(&all[at..]);
            at += tokens::group_length(&all[at..])?;
            has_return_type |= matches!(name.keyword, Keyword::Void | Keyword::Auto);
            let has_angles = name.is_identifier() && self.ahead(at).is(symbol::LESS);
            let angles = if has_angles { tokens::angle_length(&all[at..])? } else { 0 };
            let mut open = at + angles;
            if self.ahead(open).is(symbol::OPEN_BRACKET) {
                open += tokens::group_length(&all[open..])?;
            }
            if !name.is_identifier() || !self.ahead(open).is(symbol::OPEN_PAREN) {
                continue;
            }
            at = open + tokens::group_length(&all[open..])?;
            if self.ahead(at).is(symbol::OPEN_PAREN) {
                // `MAKE_NAME(x)(…)`: an unknown macro makes the name.
                return None;
            }
            let start = qualifier_start(all, name_at);
            let parts = Parts {
                qualifier: &all[start..start.max(name_at.saturating_sub(1))],
                name,
                template_arguments: (angles > 0).then(|| &all[name_at + 2..name_at + angles]),
                parameters: &all[open + 1..at - 1],
                before: &all[..start],
                after: &all[at..],
            };
            let is_only = best.is_none() && at == all.len();
            let is_likely = is_only || declares_something(parts.parameters);
            let rank = (has_return_type, is_likely || tokens::macro_likeness(name, self.symbols) == 0);
            if best.as_ref().is_none_or(|(best, _)| rank > *best || !rank.1 && rank == *best) {
                best = Some((rank, parts));
            }
        }
        best.map(|(_, parts)| parts)
    }
}

/// The first token, or the name in `(name)(…)`.
fn name_in(tokens: &[Token]) -> Token {
    let [open, name, close, next, ..] = *tokens else { return tokens[0] };
    let is_wrapped = open.is(symbol::OPEN_PAREN) && close.is(symbol::CLOSE_PAREN) && next.is(symbol::OPEN_PAREN);
    if is_wrapped { name } else { open }
}

/// Where `a::b::name` begins, given where `name` is.
fn qualifier_start(tokens: &[Token], name_at: usize) -> usize {
    let mut start = name_at;
    while start >= 2 && tokens[start - 1].is(symbol::SCOPE) && tokens[start - 2].is_identifier() {
        start -= 2;
    }
    start
}

/// Whether a list has what the arguments of an attribute do not: a type keyword, or a word and then a name.
fn declares_something(list: &[Token]) -> bool {
    let is_keyword = |token: &Token| token.keyword.is_type_word() || token.keyword.is_qualifier();
    list.first().is_none_or(is_keyword)
        || list.windows(2).any(|pair| pair[0].kind == Kind::Name && pair[1].kind == Kind::Name)
}
