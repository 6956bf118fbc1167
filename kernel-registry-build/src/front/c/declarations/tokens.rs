//! Measuring and spelling runs of tokens, without knowing what they mean.

use crate::base::limits;
use crate::front::c::{Keyword, Kind, Symbols, Token, flag, symbol};

/// In place of the `#pragma pack` value after a `{`: a header that is included between the braces was not found.
pub const MISSING_TEXT: usize = 1 << 16;

#[inline(always)]
pub fn opens(token: Token) -> bool {
    matches!(token.symbol, symbol::OPEN_PAREN | symbol::OPEN_BRACKET | symbol::OPEN_BRACE)
}

#[inline(always)]
pub fn closes(token: Token) -> bool {
    matches!(token.symbol, symbol::CLOSE_PAREN | symbol::CLOSE_BRACKET | symbol::CLOSE_BRACE)
}

/// The length of the brackets that the tokens begin with, or 1 if they begin with none.
pub fn group_length(tokens: &[Token]) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    while at < tokens.len() {
        depth += opens(tokens[at]) as isize - closes(tokens[at]) as isize;
        at += 1;
        if depth <= 0 {
            return Some(at);
        }
    }
    None
}

/// The indices of the tokens that stand outside all brackets, and of the brackets that open there.
pub fn top_level(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let next = |&at: &usize| Some(at + group_length(&tokens[at..])?).filter(|&next| next < tokens.len());
    std::iter::successors((!tokens.is_empty()).then_some(0), next)
}

/// The length of the `<…>` that the tokens begin with. A `<` after a name is taken to open another.
pub fn angle_length(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for at in top_level(tokens) {
        match tokens[at].symbol {
            symbol::LESS if depth == limits::NESTING => return None,
            symbol::LESS if at == 0 || tokens[at - 1].kind == Kind::Name => depth += 1,
            symbol::GREATER if depth == 1 => return Some(at + 1),
            symbol::GREATER => depth -= 1,
            symbol::SEMICOLON => return None,
            _ if at == 0 => return None,
            _ => {}
        }
    }
    None
}

/// Whether a name is written as macros are. Of two such, the longer is the likelier macro.
pub fn macro_likeness(token: Token, symbols: &Symbols) -> usize {
    let text = token.spelling(symbols);
    if text.starts_with("__") || !text.bytes().any(|byte| byte.is_ascii_lowercase()) { text.len() } else { 0 }
}

/// Whether a name looks like an unknown macro that packs or aligns what it stands beside.
pub fn may_change_layout(token: Token, symbols: &Symbols) -> bool {
    let says = |part| token.spelling(symbols).to_uppercase().contains(part);
    token.is_identifier() && macro_likeness(token, symbols) > 0 && (says("PACK") || says("ALIGN"))
}

/// A type as people write it, without attributes and without the tokens that `omit` picks.
pub fn spell(mut tokens: &[Token], symbols: &Symbols, omit: impl Fn(Token) -> bool) -> String {
    let (mut text, mut wants_space) = (String::with_capacity(32), false);
    while let [token, rest @ ..] = tokens {
        let token = *token;
        let attribute = match rest {
            [Token { symbol: symbol::OPEN_PAREN, .. }, ..] if token.keyword.is_attribute() => group_length(rest),
            [Token { symbol: symbol::OPEN_BRACKET, .. }, ..] if token.is(symbol::OPEN_BRACKET) => {
                group_length(tokens).map(|length| length - 1)
            }
            _ => None,
        };
        tokens = rest;
        if let Some(length) = attribute {
            tokens = &rest[length..];
        } else if !matches!(token.keyword, Keyword::Ignored) && !omit(token) {
            let is_word = matches!(token.kind, Kind::Name | Kind::Number);
            let is_operator = token.is(symbol::ASSIGN) && token.has(flag::SPACE);
            if (is_word && wants_space) || is_operator || text.ends_with([',', '=']) {
                text.push(' ');
            }
            text.push_str(token.spelling(symbols));
            wants_space = is_word
                || closes(token)
                || matches!(token.symbol, symbol::STAR | symbol::AMPERSAND | symbol::GREATER | symbol::ELLIPSIS);
        }
    }
    text
}
