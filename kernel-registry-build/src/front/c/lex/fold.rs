//! Folds: stretches of a function body or an initialiser that are measured and not tokenised.
//!
//! A fold holds no directive and knows what it does to the depth of braces, so a reader that is stepping over a body
//! passes it at once. Any other reader has it tokenised, which means that where folds are placed affects speed alone.
//! The one exception is deliberate: a fold stops before a line that may begin a declaration, so that a missing brace
//! cannot hide the kernels after it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::scan::{Scanner, is_wide_space, is_word};
use super::{Token, assembly};

pub struct Fold {
    pub start: u32,
    pub end: u32,
    /// Opening minus closing braces.
    pub net: i32,
    /// The least that this difference is at any point.
    pub lowest: i32,
    pub tokens: OnceCell<Rc<[Token]>>,
}

/// What ended a fold.
pub enum Stop {
    /// The brace that closes the body, or the end of the text.
    Closed,
    /// A directive, after which the body goes on.
    Directive,
    /// Something at this offset that a reader must see.
    Notable(usize),
}

/// Words that matter even in a body.
const NOTABLE: [&str; 7] =
    ["__kernel", assembly::KEYWORD, "__global__", "__shared__", "__COUNTER__", "_Pragma", "kernel "];

/// Measures from the scanner's offset, which is `depth` braces deep in a body.
pub fn measure(scanner: &Scanner<'_>, depth: i32) -> (Fold, Stop) {
    let (bytes, start) = (scanner.bytes, scanner.at);
    let (mut at, mut net, mut lowest) = (start, 0, 0);
    // The same at the last line end, to which the fold falls back.
    let mut line = (start, 0, 0);
    // The last `/* */` comment.
    let mut comment = (0, 0);
    let stop = loop {
        at = bytes.len() - after_plain(&bytes[at..]).len();
        if at == bytes.len() || (bytes[at] == b'}' && depth + net == 1) {
            // The brace must know of the white space before it, which `#` shows.
            let end = match bytes[start..at] {
                _ if at == bytes.len() => at,
                _ if at == comment.1 => comment.0,
                [.., b' ' | b'\t' | b'\n' | 0x0b | 0x0c | 0x1a] => at - 1,
                [.., 0x80..=0xff] => start + scanner.text[start..at].trim_end_matches(is_wide_space).len(),
                _ => at,
            };
            line = (end, net, lowest);
            break Stop::Closed;
        }
        match bytes[at] {
            b'\n' => {
                line = (at, net, lowest);
                at += 1;
                if is_word(scanner.byte(at)) {
                    break Stop::Notable(at);
                }
                let mut rest = &bytes[at..];
                while let [b' ', b' ', after @ ..] | [b' ', after @ ..] = rest {
                    rest = after;
                }
                at = bytes.len() - rest.len();
                if scanner.byte(at) == b'k' && is_notable(scanner, at) {
                    break Stop::Notable(at);
                }
                continue;
            }
            b'{' => net += 1,
            b'}' => {
                net -= 1;
                lowest = if net < lowest { net } else { lowest };
            }
            b'#' if line.0 == start && bytes[start] != b'\n' => break Stop::Notable(at),
            b'#' => break Stop::Directive,
            b'_' if !is_word(bytes[at - 1]) && is_notable(scanner, at) => break Stop::Notable(at),
            b'%' if bytes[at - 1] == b'<' || matches!(scanner.byte(at + 1), b':' | b'>') => break Stop::Notable(at),
            b'/' if scanner.byte(at + 1) == b'/' => at = scanner.line_end(at) - 1,
            b'/' if scanner.byte(at + 1) == b'*' => match scanner.comment_end(at) {
                Some(end) => (comment, at) = ((at, end), end - 1),
                None => break Stop::Notable(at),
            },
            // A raw string or a digit separator.
            b'"' | b'\'' if scanner.cpp && is_word(bytes[at - 1]) => break Stop::Notable(at),
            b'"' | b'\'' => at = scanner.quote_end(at).unwrap_or_else(|| scanner.line_end(at)) - 1,
            _ => {}
        }
        at += 1;
    };
    let (end, net, lowest) = line;
    (Fold { start: start as u32, end: end as u32, net, lowest, tokens: OnceCell::new() }, stop)
}

/// Most bytes of a tree pass through here. Unoptimised, a pattern is far cheaper than an index, and a long one cheaper still.
#[inline(always)]
fn after_plain(mut bytes: &[u8]) -> &[u8] {
    while let [a, b, c, d, rest @ ..] = bytes
        && PLAIN[*a as usize] & PLAIN[*b as usize] & PLAIN[*c as usize] & PLAIN[*d as usize]
    {
        bytes = rest;
    }
    while let [byte, rest @ ..] = bytes
        && PLAIN[*byte as usize]
    {
        bytes = rest;
    }
    bytes
}

fn is_notable(scanner: &Scanner<'_>, at: usize) -> bool {
    matches!(scanner.byte(at + 1), b'_' | b'P' | b'e')
        && NOTABLE.iter().any(|word| scanner.text[at..].starts_with(word))
}

static PLAIN: [bool; 256] = all_but(b"\n{}#_%/\"'");

/// A table of all bytes, false for these.
pub const fn all_but(mut special: &[u8]) -> [bool; 256] {
    let mut plain = [true; 256];
    while let [byte, rest @ ..] = special {
        plain[*byte as usize] = false;
        special = rest;
    }
    plain
}
