//! Documentation for generated items. A comment from a kernel is shown as text: it is never Markdown, and no doctest.

use std::fmt::Write;

use crate::model::{Kernel, Template};

/// The kernel's comment, and its signature up to the `(`.
pub fn kernel_head(kernel: &Kernel, missing_launcher: Option<String>) -> String {
    let mut doc =
        if kernel.doc.is_empty() { format!("The kernel {}.", escape(&kernel.name)) } else { escape(&kernel.doc) };
    let _ = write!(doc, "\n\nDefined at {}:{}.", escape(&kernel.span.file.key), kernel.span.line());
    if let Some(condition) = &kernel.condition {
        let _ = write!(doc, " Inactive unless {}.", escape(condition));
    }
    if let Some(unknown) = &kernel.incomplete {
        let _ = write!(doc, " The arguments are incomplete: {} may stand for more.", escape(unknown));
    }
    if let Some(reason) = missing_launcher {
        let _ = write!(doc, " It has no launcher: {}.", escape(&reason));
    }
    doc += "\n\n```text\n";
    if let Some(Template::Generic(parameters)) = &kernel.template {
        let _ = writeln!(doc, "template <{}>", one_line(&parameters.join(", ")));
    }
    doc + "void " + &one_line(&kernel.name) + "("
}

/// The rest of the signature. Many kernels may share it.
pub fn kernel_tail(kernel: &Kernel) -> String {
    let args = kernel
        .args
        .iter()
        .map(|arg| one_line(&arg.declaration))
        .chain(kernel.incomplete.as_ref().map(|_| "...".into()));
    args.map(|arg| format!("    {arg}")).collect::<Vec<_>>().join(",\n") + ")\n```"
}

fn one_line(code: &str) -> String {
    code.replace(char::is_control, " ")
}

/// Text in which Markdown sees nothing but paragraphs.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len() + 8);
    let mut previous = '\n';
    for c in text.chars() {
        let follows_word = previous.is_ascii_alphanumeric();
        let is_harmless =
            matches!(c, ',' | ';' | '/' | '\'' | '"' | '?') || (c == '.' && previous.is_ascii_alphabetic());
        match c {
            ' ' | '\t' if previous == '\n' => continue,
            '_' if follows_word => escaped.push(c),
            _ if c.is_ascii_punctuation() && !is_harmless => escaped.extend(['\\', c]),
            // Rust refuses the marks that turn the direction of text.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if c.is_control() && c != '\n' => escaped.push(' '),
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}
