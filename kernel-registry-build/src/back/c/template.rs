//! The users' templates, cut at each `@NAME@`.

use std::path::Path;
use std::sync::Arc;

use super::Settings;
use crate::base::{Diagnostic, SourceFile, Span};
use crate::ir::Model;

/// Entries use the nearest definitions above them.
pub enum Part {
    Text(String),
    /// The definitions of the modules' strings.
    Sources,
    /// `{ "name", source },` for each kernel.
    Kernels,
    /// The definitions of the headers' strings.
    Headers,
    /// `{ "path", header },` for each header.
    HeaderPaths,
}

/// The name of the file that it becomes, and its parts.
type Parsed = Result<(String, Vec<Part>), Vec<Diagnostic>>;

/// The placeholders for one kind of string: that which defines them, and that for the entries that use them.
const PAIRS: [[(&str, Part); 2]; 2] = [
    [("KER_LIST_EXTERN", Part::Sources), ("KER_LIST_ENTRIES", Part::Kernels)],
    [("KER_HEADERS_EXTERN", Part::Headers), ("KER_HEADER_LIST_ENTRIES", Part::HeaderPaths)],
];

pub fn parse_all(model: &Model, settings: &Settings) -> impl Iterator<Item = Parsed> {
    settings.templates.iter().zip(&model.templates).map(|(path, file)| parse(path, file, &settings.template_values))
}

fn parse(path: &Path, file: &Arc<SourceFile>, values: &[(String, String)]) -> Parsed {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(file_name) = name.strip_suffix(".in").filter(|stem| !stem.is_empty()) else {
        let error = Diagnostic::error(format!("the name of the template `{}` does not end in `.in`", path.display()));
        return Err(vec![error.help("`list.cpp.in` is filled in as `list.cpp`")]);
    };
    let (mut template, mut errors, mut copied) = (Template::default(), Vec::new(), 0);
    while let Some(span) = next_placeholder(file, copied) {
        let (start, end) = (span.start as usize, span.end as usize);
        template.parts.push(Part::Text(file.text[copied..start].to_owned()));
        if let Err(error) = template.add(&file.text[start + 1..end - 1], values) {
            errors.push(error.at(span));
        }
        copied = end;
    }
    template.parts.push(Part::Text(file.text[copied..].to_owned()));
    if errors.is_empty() { Ok((file_name.to_owned(), template.parts)) } else { Err(errors) }
}

/// A name has the characters that CMake's `configure_file` takes.
fn next_placeholder(file: &Arc<SourceFile>, from: usize) -> Option<Span> {
    file.text[from..].match_indices('@').find_map(|(at, _)| {
        let (start, rest) = (from + at, &file.text[from + at + 1..]);
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_-+./".contains(c))?;
        (length > 0 && rest[length..].starts_with('@'))
            .then(|| Span::new(file, start as u32, (start + length + 2) as u32))
    })
}

#[derive(Default)]
struct Template {
    parts: Vec<Part>,
    /// For each of `PAIRS`, the latest place for definitions. It stays empty until entries use it, since compilers warn
    /// of a string that nothing uses.
    places: [Option<usize>; 2],
}

impl Template {
    fn add(&mut self, name: &str, values: &[(String, String)]) -> Result<(), Diagnostic> {
        if let Some((_, value)) = values.iter().rev().find(|(known, _)| known == name) {
            self.parts.push(Part::Text(value.clone()));
            return Ok(());
        }
        for ([(defines, definitions), (lists, entries)], place) in PAIRS.into_iter().zip(&mut self.places) {
            if name == defines {
                *place = Some(self.parts.len());
                self.parts.push(Part::Text(String::new()));
                return Ok(());
            } else if name == lists {
                let too_early = || Diagnostic::error(format!("`@{name}@` needs the strings of `@{defines}@` above it"));
                self.parts[place.ok_or_else(too_early)?] = definitions;
                self.parts.push(entries);
                return Ok(());
            }
        }
        Err(Diagnostic::error(format!("`@{name}@` has no value"))
            .help(format!("add `.template_value({name:?}, …)`, or `--value {name}=…` for the CLI")))
    }
}
