//! Where an Asm4GCN block ends. Its body is no C, so the whole block becomes one pseudo-token.

use super::{Kind, Scanner, Symbols, Token, symbol};

/// `__asm4GCN name(parameters) { body }`. Offsets are in the joined text.
pub struct Assembly {
    /// That of its keyword.
    pub start: u32,
    /// The tokens between the keyword and the body, or up to one that cannot stand there.
    pub head: Vec<Token>,
    /// `None` if it has none, or if that is never closed. The text after the keyword is then lexed as C.
    pub body: Option<AssemblyBody>,
}

pub struct AssemblyBody {
    /// Between the braces.
    pub start: u32,
    pub end: u32,
    /// After the `}`, or after the `;` that follows it.
    pub block_end: u32,
    pub comments: Vec<(u32, u32)>,
    /// The first `[[`.
    pub template: Option<u32>,
}

pub const KEYWORD: &str = "__asm4GCN";

impl Assembly {
    /// Reads on from the keyword, which began at `start`.
    pub fn read(scanner: &mut Scanner<'_>, symbols: &mut Symbols, start: u32) -> Self {
        let (mut ahead, mut head) = (Scanner::new(scanner.text, scanner.base, false), Vec::new());
        ahead.at = scanner.at;
        let ends_head = |token: &Token| {
            token.kind == Kind::End
                || matches!(token.symbol, symbol::OPEN_BRACE | symbol::SEMICOLON | symbol::HASH | symbol::ASSEMBLY)
        };
        while !head.last().is_some_and(ends_head) {
            head.push(ahead.token(symbols, false));
        }
        let mut body = if head[head.len() - 1].is(symbol::OPEN_BRACE) { body(&ahead) } else { None };
        if let Some(body) = &mut body {
            ahead.at = body.block_end as usize;
            if ahead.token(symbols, false).is(symbol::SEMICOLON) {
                body.block_end = ahead.at as u32;
            }
            scanner.at = body.block_end as usize;
        }
        Self { start, head, body }
    }
}

/// Matches braces outside comments and strings. The next block's keyword says that this one was left open.
fn body(scanner: &Scanner<'_>) -> Option<AssemblyBody> {
    let (mut at, mut depth, mut comments, mut template) = (scanner.at, 1, Vec::new(), None);
    // The end of a line that has a lone quote.
    let mut unquoted = 0;
    while depth > 0 {
        let mut next = at + 1;
        match &scanner.bytes[at..] {
            [] => return None,
            [b'{', ..] => depth += 1,
            [b'}', ..] => depth -= 1,
            [b'[', b'[', ..] => template = template.or(Some(at as u32)),
            [b'"', ..] if at >= unquoted => match scanner.quote_end(at) {
                Some(end) => next = end,
                None => unquoted = scanner.line_end(at),
            },
            [b'\'', _, b'\'', ..] => next = at + 3,
            [b'/', kind @ (b'/' | b'*'), ..] => {
                next = if *kind == b'/' { scanner.line_end(at) } else { scanner.comment_end(at)? };
                comments.push((at as u32, next as u32));
            }
            rest @ [b'_', ..] if rest.starts_with(KEYWORD.as_bytes()) => return None,
            _ => {}
        }
        at = next;
    }
    Some(AssemblyBody { start: scanner.at as u32, end: at as u32 - 1, block_end: at as u32, comments, template })
}
