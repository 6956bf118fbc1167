//! Cutting WGSL into words, comments and single marks. That is enough to find what naga does not tell the place of.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A name, or a run of a number's digits and letters.
    Word,
    /// One that is not closed runs to the end.
    Comment,
    /// Only `debugPrintf` takes one.
    String,
    Mark(u8),
}

/// All but the blanks.
pub fn pieces(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while let length @ 1.. = blank(&bytes[at..]) {
            at += length;
        }
        let rest = &bytes[at..];
        let (kind, length) = match *rest {
            [] => return None,
            [b'/', b'/', ..] => (Kind::Comment, text[at..].find(is_line_break).unwrap_or(rest.len())),
            [b'/', b'*', ..] => (Kind::Comment, block_comment(rest).unwrap_or(rest.len())),
            [b'"', ..] if string(rest).is_some() => (Kind::String, string(rest)?),
            [first, ..] if is_in_word(first) => (Kind::Word, word(rest)),
            [mark, ..] => (Kind::Mark(mark), 1),
        };
        at += length;
        Some((kind, at - length..at))
    })
}

/// The length of the blank that the bytes begin with.
fn blank(bytes: &[u8]) -> usize {
    match bytes {
        [b' ' | b'\t'..=b'\r', ..] => 1,
        [0xc2, 0x85, ..] => 2,
        [0xe2, 0x80, 0x8e | 0x8f | 0xa8 | 0xa9, ..] => 3,
        _ => 0,
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn is_in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
}

fn word(bytes: &[u8]) -> usize {
    let mut end = 1;
    while end < bytes.len() && is_in_word(bytes[end]) && (bytes[end] < 0x80 || blank(&bytes[end..]) == 0) {
        end += 1;
    }
    end
}

fn string(bytes: &[u8]) -> Option<usize> {
    let inside = bytes[1..].iter().position(|byte| matches!(byte, b'"' | b'\n'))?;
    (bytes[inside + 1] == b'"').then_some(inside + 2)
}

/// The length of the one that the bytes begin with, if it is closed. They nest.
pub fn block_comment(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match bytes.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}
