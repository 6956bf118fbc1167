//! Text as a C string that every compiler takes.

use std::fmt::Write;

/// MSVC refuses a string of more than 65,535 bytes, its NUL included, and a piece of one beyond 16,380.
const LONGEST_STRING: usize = 65_534;
const LONGEST_PIECE: usize = 2000;

pub fn initializer(text: &str) -> String {
    if text.len() <= LONGEST_STRING {
        let pieces = text.split_inclusive('\n').flat_map(|line| line.as_bytes().chunks(LONGEST_PIECE));
        return if text.is_empty() { literal(b"") } else { pieces.map(literal).collect::<Vec<_>>().join("\n") };
    }
    let mut list = String::from("{");
    for line in text.as_bytes().chunks(32) {
        for &byte in line {
            // A number above 127 does not fit a signed `char`.
            let _ = if byte < 128 { write!(list, "{byte},") } else { write!(list, "'\\{byte:o}',") };
        }
        list.push('\n');
    }
    list + "0}"
}

/// Pure ASCII, so that no compiler's character set can change a byte.
pub fn literal(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => text += "\\n",
            // Two of these may begin a trigraph.
            b'?' if text.ends_with('?') => text += "\\?",
            b'"' | b'\\' => text.extend(['\\', byte as char]),
            b' '..=b'~' => text.push(byte as char),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text + "\""
}
