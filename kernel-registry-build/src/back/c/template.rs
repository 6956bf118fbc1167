//! The users' templates, cut at each placeholder.

use std::path::Path;
use std::sync::Arc;

use super::{Settings, placeholders};
use crate::base::{Diagnostic, Errors, SourceFile};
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
type Parsed = Result<(String, Vec<Part>), Errors>;

/// The placeholders for one kind of string: that which defines them, and that for the entries that use them.
const PAIRS: [[(&str, Part); 2]; 2] = [
    [("KER_LIST_EXTERN", Part::Sources), ("KER_LIST_ENTRIES", Part::Kernels)],
    [("KER_HEADERS_EXTERN", Part::Headers), ("KER_HEADER_LIST_ENTRIES", Part::HeaderPaths)],
];

pub fn parse_all(model: &Model, settings: &Settings) -> impl Iterator<Item = Parsed> {
    settings.templates.iter().zip(&model.templates).map(|(path, file)| parse(path, file, settings))
}

fn parse(path: &Path, file: &Arc<SourceFile>, settings: &Settings) -> Parsed {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(file_name) = name.strip_suffix(".in").filter(|stem| !stem.is_empty()) else {
        let error = Diagnostic::error(format!("the name of the template `{}` does not end in `.in`", path.display()));
        return Err(vec![error.help("`list.cpp.in` is filled in as `list.cpp`")]);
    };
    let (mut template, mut errors, mut copied) = (Template::default(), Vec::new(), 0);
    while let Some((span, name)) = placeholders::next(file, copied, settings) {
        let (start, end) = (span.start as usize, span.end as usize);
        template.parts.push(Part::Text(file.text[copied..start].to_owned()));
        if let Err(error) = name.and_then(|name| template.add(&name, settings)) {
            errors.push(error.at(span));
        }
        copied = end;
    }
    template.parts.push(Part::Text(file.text[copied..].to_owned()));
    if errors.is_empty() { Ok((file_name.to_owned(), template.parts)) } else { Err(errors) }
}

#[derive(Default)]
struct Template {
    parts: Vec<Part>,
    /// For each of `PAIRS`, the latest place for definitions. It stays empty until entries use it, since compilers warn
    /// of a string that nothing uses.
    places: [Option<usize>; 2],
}

impl Template {
    fn add(&mut self, name: &str, settings: &Settings) -> Result<(), Diagnostic> {
        let value = placeholders::value(name, settings);
        if let Ok(text) = value {
            self.parts.push(Part::Text(text.into()));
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
        value.map(drop)
    }
}
