//! Macros of statements, whose bodies are measured and not tokenised until they are called.
//!
//! Most are only ever called in function bodies, which are stepped over. Like a fold, a deferred body affects speed
//! alone: it is sure to be well-formed, and to have nothing that a reader must know of beforehand.

use super::scan::{Scanner, is_word};

/// A shorter body is not worth a second look.
const SHORTEST: usize = 64;
const NOTABLE: [&[u8]; 8] =
    [b"kernel", b"__kernel", b"__global__", b"__shared__", b"__COUNTER__", b"__has_include", b"__VA_OPT__", b"_Pragma"];

/// The end of the line, if the macro's body that begins at the scanner's offset can be deferred.
pub fn body_end(scanner: &Scanner<'_>) -> Option<usize> {
    let (bytes, start) = (scanner.bytes, scanner.at);
    let (mut at, mut depth, mut is_statement) = (start, 0, false);
    loop {
        while at < bytes.len() && PLAIN[bytes[at] as usize] {
            at += 1;
        }
        match scanner.byte(at) {
            b'\n' => return (is_statement && depth == 0 && at - start >= SHORTEST).then_some(at),
            b';' => is_statement = true,
            b'{' => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b'_' | b'k' if is_word(bytes[at - 1]) || !matches!(scanner.byte(at + 1), b'_' | b'e' | b'P') => {}
            b'_' | b'k' if !NOTABLE.iter().any(|word| bytes[at..].starts_with(word)) => {}
            b'/' if scanner.byte(at + 1) == b'/' => at = scanner.line_end(at) - 1,
            b'/' if scanner.byte(at + 1) == b'*' => at = scanner.comment_end(at)? - 1,
            b'/' => {}
            // No digraph, raw string or digit separator.
            b'%' if bytes[at - 1] != b'<' && !matches!(scanner.byte(at + 1), b':' | b'>') => {}
            b'"' | b'\'' if !is_word(bytes[at - 1]) => at = scanner.quote_end(at)? - 1,
            // A `##` with a word on each side.
            b'#' if at > start
                && is_word(bytes[at - 1])
                && scanner.byte(at + 1) == b'#'
                && is_word(scanner.byte(at + 2)) =>
            {
                at += 1
            }
            _ => return None,
        }
        at += 1;
    }
}

static PLAIN: [bool; 256] = super::fold::all_but(b"\n;{}_k/%\"'#\xc2\xe1\xe2\xe3\xef");
