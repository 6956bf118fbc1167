//! Documentation for generated items. A comment from a kernel is shown as text: it is never Markdown, and no doctest.

use std::borrow::Cow;
use std::fmt::Write;

use crate::ir::{Arg, Kernel};

/// The kernel's comment, and its signature up to the `(`. It names no line, which an edit of another kernel would change.
pub fn kernel_head(kernel: &Kernel, missing_launcher: Option<String>) -> String {
    let mut doc = if kernel.doc.is_empty() {
        format!("The kernel {}.", escape(&kernel.name))
    } else {
        escape(&kernel.shown_doc())
    };
    let _ = write!(doc, "\n\nDefined in {}.", escape(&kernel.span.file.key));
    if let Some(condition) = kernel.shown_condition() {
        let _ = write!(doc, " Inactive unless {}.", escape(&condition));
    }
    if let Some(unknown) = &kernel.incomplete {
        let _ = write!(doc, " The arguments are incomplete: {} may stand for more.", escape(unknown));
    }
    if let Some(reason) = missing_launcher {
        let _ = write!(doc, " It has no launcher: {}.", escape(&reason));
    }
    doc += "\n\n```text\n";
    if kernel.is_generic() {
        let _ = writeln!(doc, "template <{}>", one_line(&kernel.template_parameters().join(", ")));
    }
    let _ = write!(doc, "void {}(", one_line(&kernel.name));
    doc
}

/// The rest of the signature. Many kernels may share it.
pub fn kernel_tail<'a>(args: impl Iterator<Item = &'a Arg>, is_incomplete: bool) -> String {
    let mut doc = String::new();
    for declaration in args.map(|arg| &*arg.declaration).chain(is_incomplete.then_some("...")) {
        doc += if doc.is_empty() { "    " } else { ",\n    " };
        doc += &one_line(declaration);
    }
    doc + ")\n```"
}

fn one_line(code: &str) -> Cow<'_, str> {
    let mut rest = code.as_bytes();
    while let [b' '..=b'~', after @ ..] = rest {
        rest = after;
    }
    // rustc refuses the marks that turn the direction of text.
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if rest.is_empty() { code.into() } else { code.replace(is_unfit, " ").into() }
}

/// Text in which Markdown sees nothing but paragraphs.
pub fn escape(text: &str) -> String {
    let (bytes, mut escaped) = (text.as_bytes(), String::new());
    let (mut at, mut copied, mut previous) = (0, 0, b'\n');
    while at < bytes.len() {
        // What is to stand in place of how many bytes.
        let change = match (previous, bytes[at]) {
            (_, b'a'..=b'z' | b'0'..=b'9' | b'A'..=b'Z' | b'\n' | b',' | b';' | b'/' | b'\'' | b'"' | b'?')
            | (b'a'..=b'z' | b'0'..=b'9' | b'A'..=b'Z', b'_')
            | (b'a'..=b'z' | b'A'..=b'Z', b'.') => None,
            (b'\n', b' ' | b'\t') => Some(("", 1)),
            (_, b'!'..=b'~') => Some(("\\", 0)),
            (_, ..=0x1f | 0x7f) => Some((" ", 1)),
            // The marks that turn the direction of text.
            (_, 0xe2) if matches!(bytes[at + 1..], [0x80, 0xaa..=0xae, ..] | [0x81, 0xa6..=0xa9, ..]) => Some(("", 3)),
            _ => None,
        };
        if let Some((new, length)) = change {
            let _ = write!(escaped, "{}{new}", &text[copied..at]);
            copied = at + length;
        }
        previous = if matches!(change, Some(("", 1))) { b'\n' } else { bytes[at] };
        at += 1;
    }
    escaped + &text[copied..]
}
