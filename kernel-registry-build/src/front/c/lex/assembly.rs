//! Where an Asm4GCN block ends. Its body is no C, so the whole block becomes one pseudo-token.

use std::ops::Range;

use super::scan::is_word;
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
    /// From the keyword to the end of the block, if that is closed.
    pub fn range(&self) -> Option<Range<u32>> {
        self.body.as_ref().map(|body| self.start..body.block_end)
    }
}

/// Reads the blocks of one file, and searches no text in vain twice.
#[derive(Default)]
pub(super) struct Blocks {
    /// How far the last body that is never closed reaches.
    unclosed: usize,
    /// The end of the last line that has a lone quote.
    unquoted: usize,
}

impl Blocks {
    /// Reads on from the keyword, which began at `start`.
    pub(super) fn read(&mut self, scanner: &mut Scanner<'_>, symbols: &mut Symbols, start: u32) -> Assembly {
        let (mut ahead, mut head) = (Scanner::new(scanner.text, scanner.base, false), Vec::new());
        ahead.at = scanner.at;
        let ends_head = |token: &Token| {
            token.kind == Kind::End
                || matches!(token.symbol, symbol::OPEN_BRACE | symbol::SEMICOLON | symbol::HASH | symbol::ASSEMBLY)
        };
        while !head.last().is_some_and(ends_head) {
            head.push(ahead.token(symbols, false));
        }
        let mut body = None;
        if head[head.len() - 1].is(symbol::OPEN_BRACE) && start as usize >= self.unclosed {
            body = self.body(&ahead).map_err(|reach| self.unclosed = reach).ok();
        }
        if let Some(body) = &mut body {
            ahead.at = body.block_end as usize;
            if ahead.token(symbols, false).is(symbol::SEMICOLON) {
                body.block_end = ahead.at as u32;
            }
            scanner.at = body.block_end as usize;
        }
        Assembly { start, head, body }
    }

    /// Matches braces outside comments and strings. The error is where the text or the next block's keyword says that
    /// this one was left open.
    fn body(&mut self, scanner: &Scanner<'_>) -> Result<AssemblyBody, usize> {
        let (bytes, mut at) = (scanner.bytes, scanner.at);
        let (mut depth, mut comments, mut template) = (1, Vec::new(), None);
        while depth > 0 {
            let mut next = at + 1;
            match &bytes[at..] {
                [] => return Err(at),
                [b'{', ..] => depth += 1,
                [b'}', ..] => depth -= 1,
                [b'[', b'[', ..] => template = template.or(Some(at as u32)),
                [b'"', ..] if at >= self.unquoted => match scanner.quote_end(at) {
                    Some(end) => next = end,
                    None => self.unquoted = scanner.line_end(at),
                },
                [b'\'', b'\\', _, b'\'', ..] => next = at + 4,
                [b'\'', _, b'\'', ..] => next = at + 3,
                [b'/', kind @ (b'/' | b'*'), ..] => {
                    let end = if *kind == b'/' { Some(scanner.line_end(at)) } else { scanner.comment_end(at) };
                    next = end.ok_or(bytes.len())?;
                    comments.push((at as u32, next as u32));
                }
                [b'_', ..] if is_keyword_at(scanner, at) => return Err(at),
                _ => {}
            }
            at = next;
        }
        Ok(AssemblyBody { start: scanner.at as u32, end: at as u32 - 1, block_end: at as u32, comments, template })
    }
}

fn is_keyword_at(scanner: &Scanner<'_>, at: usize) -> bool {
    scanner.bytes[at..].starts_with(KEYWORD.as_bytes())
        && !is_word(scanner.bytes[at - 1])
        && !is_word(scanner.byte(at + KEYWORD.len()))
}
