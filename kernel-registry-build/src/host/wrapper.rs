//! Sources that are wrapped in `R"( … )"`, so that C++ can `#include` them as a string.
//!
//! A file is wrapped if its first token after comments and directives is a raw string. What the strings hold is the
//! source, and each part of it stays on its line.

use std::sync::Arc;

use crate::base::{Diagnostic, SourceFile, Span};

/// The file without its wrapper, if it has one. Comments and directives around the strings stay.
pub fn remove(file: &Arc<SourceFile>) -> Result<Option<Arc<SourceFile>>, Diagnostic> {
    let (whole, (start, _)) = (&*file.text, next_token(&file.text));
    if opening(&whole[start..]).is_none() {
        return Ok(None);
    }
    let fault = |rest: &str, message: &str, help: String| {
        let at = (whole.len() - rest.len()) as u32;
        let end = at + rest.chars().next().map_or(0, char::len_utf8) as u32;
        Diagnostic::error(message).at(Span::new(file, at, end)).help(help)
    };
    let (mut text, mut rest) = (whole[..start].to_owned(), &whole[start..]);
    while !rest.is_empty() {
        let (delimiter, inside) = opening(rest).ok_or_else(|| {
            let help = "a `)\"` in the source ends the string: give the wrapper a delimiter, as in `R\"x( … )x\"`";
            fault(rest, "this lies outside the raw string that wraps the source", help.into())
        })?;
        let closing = format!("){delimiter}\"");
        let unterminated = || fault(rest, "unterminated raw string", format!("end it with `{closing}`"));
        let (piece, after) = inside.split_once(&closing).ok_or_else(unterminated)?;
        text += piece;
        let (end, has_directives) = next_token(after);
        let gap = &after[..end];
        // The C++ statement or list may end in the file.
        rest = &after[end..];
        if let Some(tail) = rest.strip_prefix([';', ',']).filter(|tail| next_token(tail).0 == tail.len()) {
            text.extend([&*after_piece(gap, has_directives), &*after_piece(tail, next_token(tail).1)]);
            break;
        }
        match opening(rest) {
            Some((_, next)) if !has_directives => {
                let line_end = if continues_a_line(&text, next) { "\\\n" } else { "\n" };
                text += &line_end.repeat(gap.matches('\n').count());
            }
            _ => text += &after_piece(gap, has_directives),
        }
    }
    Ok(Some(SourceFile::new(file.key.clone(), file.path.clone(), file.identity, text)))
}

/// What stays of the text after a string. A comment that opens on its last line could be swallowed by a `//` in it.
fn after_piece(gap: &str, has_directives: bool) -> String {
    let opens_a_comment = gap.lines().next().is_some_and(|line| line.contains("/*"));
    if opens_a_comment && !has_directives { "\n".repeat(gap.matches('\n').count()) } else { gap.to_owned() }
}

/// The delimiter of the raw string that this text begins with, and all after its `(` (C++17 \[lex.string\]).
fn opening(text: &str) -> Option<(&str, &str)> {
    const LONGEST_DELIMITER: usize = 16;
    let rest = ["R\"", "u8R\"", "uR\"", "UR\"", "LR\""].into_iter().find_map(|prefix| text.strip_prefix(prefix))?;
    let is_delimiter = |byte: &u8| byte.is_ascii_graphic() && !b"()\\".contains(byte);
    let (delimiter, rest) = rest.split_at(rest.bytes().take(LONGEST_DELIMITER).take_while(is_delimiter).count());
    Some((delimiter, rest.strip_prefix('(')?))
}

/// Whether two pieces meet inside a line, which a line end between them would cut in two.
fn continues_a_line(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
    before.ends_with("\\\n") || !(before.ends_with('\n') || after.starts_with('\n'))
}

/// Where the first token outside a directive begins, and whether a directive comes before it.
fn next_token(text: &str) -> (usize, bool) {
    let (mut rest, mut in_directive, mut has_directives) = (text.as_bytes(), false, false);
    loop {
        rest = match rest {
            [b'\\', b'\n', rest @ ..] => rest,
            [b'\n', rest @ ..] => {
                in_directive = false;
                rest
            }
            [b'/', b'/', rest @ ..] => line_end(rest),
            [b'/', b'*', rest @ ..] => after_comment(rest),
            [b'#', rest @ ..] => {
                (in_directive, has_directives) = (true, true);
                rest
            }
            [b'"', rest @ ..] if in_directive => after_string(rest),
            [_, rest @ ..] if in_directive => rest,
            [b' ' | b'\t' | 0x0b | 0x0c, rest @ ..] => rest,
            _ => return (text.len() - rest.len(), has_directives),
        }
    }
}

fn line_end(mut text: &[u8]) -> &[u8] {
    loop {
        match text {
            [] | [b'\n', ..] => return text,
            [b'\\', b'\n', rest @ ..] | [_, rest @ ..] => text = rest,
        }
    }
}

fn after_comment(mut text: &[u8]) -> &[u8] {
    loop {
        match text {
            [] => return text,
            [b'*', b'/', rest @ ..] => return rest,
            [_, rest @ ..] => text = rest,
        }
    }
}

fn after_string(mut text: &[u8]) -> &[u8] {
    loop {
        match text {
            [] | [b'\n', ..] => return text,
            [b'"', rest @ ..] => return rest,
            [b'\\', _, rest @ ..] | [_, rest @ ..] => text = rest,
        }
    }
}
