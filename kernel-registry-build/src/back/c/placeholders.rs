//! Finding the placeholders of a template, by the rules of CMake's `configure_file`.

use std::sync::Arc;

use super::Settings;
use crate::base::{Diagnostic, SourceFile, Span};

/// The first at or after an offset, with the name in it.
pub fn next(file: &Arc<SourceFile>, from: usize, settings: &Settings) -> Option<(Span, Result<String, Diagnostic>)> {
    let starts = |c: char| c == '@' || (c == '$' && settings.fills_dollars);
    file.text[from..].match_indices(starts).find_map(|(at, _)| {
        let (start, text) = (from + at, &file.text[from + at..]);
        let (length, name) = match between_ats(text) {
            Some(name) => (name.len() + 2, Ok(name.into())),
            None => in_braces(text, settings)?,
        };
        Some((Span::new(file, start as u32, (start + length) as u32), name))
    })
}

/// The text that the user gave for a name.
pub fn value<'a>(name: &str, settings: &'a Settings) -> Result<&'a str, Diagnostic> {
    match settings.template_values.iter().rfind(|(known, _)| known == name) {
        Some((_, value)) => Ok(value),
        // CMake has no variable for `${}` either.
        None if name.is_empty() => Ok(""),
        None => {
            let shown = if settings.fills_dollars { name.into() } else { format!("@{name}@") };
            Err(Diagnostic::error(format!("`{shown}` has no value"))
                .help(format!("add `.template_value({name:?}, …)`, or `--value {name}=…` for the CLI")))
        }
    }
}

fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-+./".contains(c)).unwrap_or(text.len())]
}

fn between_ats(text: &str) -> Option<&str> {
    let name = leading_name(text.strip_prefix('@')?);
    (!name.is_empty() && text[1 + name.len()..].starts_with('@')).then_some(name)
}

/// The length of a `${NAME}` and its name, of which other placeholders may be a part.
fn in_braces(text: &str, settings: &Settings) -> Option<(usize, Result<String, Diagnostic>)> {
    let kind = leading_name(text.strip_prefix('$')?);
    let mut rest = text[1 + kind.len()..].strip_prefix('{')?;
    let name = match kind {
        "" => nested_name(&mut rest, settings),
        _ => Err(Diagnostic::error(format!("`${kind}{{…}}` cannot be filled in"))
            .help("write `${NAME}`, and give it a value")),
    };
    Some((text.len() - rest.len(), name))
}

/// Reads up to the `}` of the outermost.
fn nested_name(rest: &mut &str, settings: &Settings) -> Result<String, Diagnostic> {
    let (mut outer, mut name) = (Vec::new(), String::new());
    loop {
        let plain = leading_name(rest);
        name += plain;
        *rest = &rest[plain.len()..];
        if let Some(inner) = between_ats(rest) {
            *rest = &rest[inner.len() + 2..];
            name += value(inner, settings)?;
        } else if let Some(after) = rest.strip_prefix("${") {
            *rest = after;
            outer.push(std::mem::take(&mut name));
        } else if let Some(after) = rest.strip_prefix('}') {
            *rest = after;
            let Some(start) = outer.pop() else { return Ok(name) };
            name = start + value(&name, settings)?;
        } else {
            return Err(Diagnostic::error("this `${` is not followed by a name and a `}`"));
        }
    }
}
