//! The users' templates, cut at each `@NAME@`.

use std::path::Path;
use std::sync::Arc;

use super::Disk;
use crate::diagnostic::Diagnostic;
use crate::model::{List, Part};
use crate::source::{SourceFile, Span};

/// Each name for definitions, followed by that for the entries that use them.
const NAMES: [(&str, Part); 4] = [
    ("KER_LIST_EXTERN", Part::Sources),
    ("KER_LIST_ENTRIES", Part::Kernels),
    ("KER_HEADERS_EXTERN", Part::Headers),
    ("KER_HEADER_LIST_ENTRIES", Part::HeaderPaths),
];

pub fn read(path: &Path, values: &[(String, String)], disk: &mut Disk) -> Result<List, Vec<Diagnostic>> {
    let file = disk.open_path(path).map_err(|error| vec![error])?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(file_name) = name.strip_suffix(".in").filter(|stem| !stem.is_empty()) else {
        let error = Diagnostic::error(format!("the name of the template `{}` does not end in `.in`", path.display()));
        return Err(vec![error.help("`list.cpp.in` is filled in as `list.cpp`")]);
    };
    let (mut parts, mut errors, mut copied) = (Vec::new(), Vec::new(), 0);
    while let Some(span) = next_placeholder(&file, copied) {
        let (start, end) = (span.start as usize, span.end as usize);
        parts.push(Part::Text(file.text[copied..start].to_owned()));
        match part(&file.text[start + 1..end - 1], values, &parts) {
            Ok(part) => parts.push(part),
            Err(error) => errors.push(error.at(span)),
        }
        copied = end;
    }
    parts.push(Part::Text(file.text[copied..].to_owned()));
    if errors.is_empty() { Ok(List { file_name: file_name.to_owned(), parts }) } else { Err(errors) }
}

fn next_placeholder(file: &Arc<SourceFile>, from: usize) -> Option<Span> {
    file.text[from..].match_indices('@').find_map(|(at, _)| {
        let (start, rest) = (from + at, &file.text[from + at + 1..]);
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
        (length > 0 && rest[length..].starts_with('@'))
            .then(|| Span::new(file, start as u32, (start + length + 2) as u32))
    })
}

fn part(name: &str, values: &[(String, String)], earlier: &[Part]) -> Result<Part, Diagnostic> {
    let value = values.iter().rev().find(|(known, _)| known == name);
    match (value, NAMES.iter().position(|(known, _)| *known == name)) {
        (Some((_, value)), _) => Ok(Part::Text(value.clone())),
        (None, Some(index)) if index % 2 == 1 && !earlier.contains(&NAMES[index - 1].1) => {
            Err(Diagnostic::error(format!("`@{name}@` needs the strings of `@{}@` above it", NAMES[index - 1].0)))
        }
        (None, Some(index)) => Ok(NAMES[index].1.clone()),
        (None, None) => Err(Diagnostic::error(format!("`@{name}@` has no value"))
            .help(format!("add `.template_value({name:?}, …)`, or `--value {name}=…` for the CLI"))),
    }
}
