//! Telling what a `{` opens from the tokens before it, with no knowledge of the names among them.

use crate::front::c::declarations::tokens::{angle_length, group_length};
use crate::front::c::{Keyword, Kind, Token, symbol};

/// What a `{` opens.
pub enum Brace {
    Namespace(usize),
    Linkage,
    Record,
    Initializer,
    /// With the index of its name.
    Function(Option<usize>),
    /// `member{…}` before a constructor's body.
    MemberInitializer,
}

/// More than any head that is written by hand; a bound on looking back.
pub const LONGEST_HEAD: usize = 4096;

/// What a `{` after these tokens opens.
pub fn classify(head: &[Token]) -> Brace {
    let last = match head {
        [.., Token { symbol: symbol::ASSIGN, .. }] => return Brace::Initializer,
        [.., Token { keyword: Keyword::Extern, .. }, Token { kind: Kind::String, .. }] => return Brace::Linkage,
        [.., last] if head.len() <= LONGEST_HEAD => *last,
        _ => return Brace::Function(None),
    };
    // The index of the last `struct`, and that of the name before the first parameter list.
    let (mut tag, mut function, mut is_operator, mut has_colon) = (None, None, false, false);
    let mut at = 0;
    while at < head.len() {
        let (token, before) = (head[at], if at > 0 { head[at - 1] } else { Token::END });
        let mut length = 1;
        match (token.keyword, token.symbol) {
            (Keyword::Namespace, _) => return Brace::Namespace(at - (before.keyword == Keyword::Ignored) as usize),
            (Keyword::Struct | Keyword::Class | Keyword::Union | Keyword::Enum, _) => {
                (tag, function) = (Some(at), None)
            }
            (Keyword::Operator, _) => is_operator = true,
            (_, symbol::ASSIGN) if !is_operator => return Brace::Initializer,
            (_, symbol::COLON) => has_colon = before.keyword != Keyword::Public && before.keyword != Keyword::NonPublic,
            (_, symbol::LESS) if !is_operator => length = angle_length(&head[at..]).unwrap_or(1),
            (_, symbol::OPEN_PAREN | symbol::OPEN_BRACKET | symbol::OPEN_BRACE) => {
                length = group_length(&head[at..]).unwrap_or(1);
                // In `struct ALIGN(16) S` and `struct S : BASE(T)` the parentheses are a macro's.
                let is_macro = matches!(tag, Some(tag) if at == tag + 2 || has_colon);
                if token.is(symbol::OPEN_BRACE) {
                    tag = None;
                } else if token.is(symbol::OPEN_PAREN) && !before.keyword.is_attribute() && !is_macro && at > 0 {
                    function = Some(function.filter(|_| has_colon).unwrap_or(at - 1));
                }
            }
            _ => {}
        }
        at += length;
    }
    let follows_name = last.is_identifier() || matches!(last.symbol, symbol::GREATER | symbol::CLOSE_BRACKET);
    match (function, tag) {
        (Some(_), _) if has_colon && follows_name => Brace::MemberInitializer,
        (Some(name), _) => Brace::Function(Some(name)),
        (None, Some(_)) => Brace::Record,
        (None, None) if follows_name => Brace::Initializer,
        (None, None) => Brace::Function(None),
    }
}
