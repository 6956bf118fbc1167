//! The macros that generated kernels have baked in.
//!
//! They are made of words whose macros are expanded, so a define that is given at run time does not reach them. This
//! finds, by the directives alone, each macro that could have changed a function's words.

use std::collections::BTreeMap;

use super::names;
use crate::base::{Map, Set};
use crate::ir::Function;

/// What the directives of a program say of each name in them.
pub struct Macros {
    all: Map<String, Macro>,
    /// By a file's key, the names in the conditions around its `#include`.
    included_if: Map<String, Set<String>>,
}

#[derive(Default)]
struct Macro {
    /// The names in its definitions, and in the conditions around those.
    depends: Set<String>,
    /// `None` for a definition that may not be reached.
    bodies: Set<Option<String>>,
}

impl Macros {
    pub fn of(program: &str) -> Self {
        let (mut all, mut included_if) = (Map::<String, Macro>::default(), Map::<String, Set<String>>::default());
        directives(program, |keyword, rest, conditions| {
            if let ("line", Some(key)) = (keyword, rest.strip_prefix(" 1 ")) {
                let tested = conditions.iter().flat_map(|it| names(it)).map(str::to_owned);
                included_if.entry(key.trim_matches('"').into()).or_default().extend(tested);
            } else if keyword.contains("if") {
                names(rest).for_each(|name| _ = all.entry(name.into()).or_default());
            }
            let Some(name) = names(rest).next().filter(|_| matches!(keyword, "define" | "undef")) else { return };
            let it = all.entry(name.into()).or_default();
            it.depends.extend(conditions.iter().flat_map(|it| names(it)).chain(names(rest)).map(str::to_owned));
            let is_reached =
                keyword == "define" && conditions.iter().all(|it| it.starts_with("ifndef") && !it.contains('\n'));
            it.bodies.insert(is_reached.then(|| rest.trim_start().trim_start_matches(name).trim().to_owned()));
        });
        Self { all, included_if }
    }

    /// Sorted by name, each with its text if it has just one.
    pub fn all(&self) -> Vec<(String, Option<String>)> {
        self.reached_from(self.all.keys().cloned().collect())
    }

    /// The same for those that the functions depend on.
    pub fn in_functions<'f>(&self, functions: impl Iterator<Item = &'f Function>) -> Vec<(String, Option<String>)> {
        let mut open = Vec::new();
        for Function { name, body, .. } in functions {
            let (text, at) = (&name.span.file.text, name.span.start as usize);
            let last = body.iter().rfind(|word| word.span.file.key == name.span.file.key);
            let last = last.map_or(at, |word| word.span.start as usize).max(at);
            // From the end of the declaration before it, to the `}` after its last word.
            let start = text[..at].rfind([';', '}']).unwrap_or(0);
            let end = last + rest_of_body(&text[last..]);
            open.extend(names(&text[start..end]).map(str::to_owned));
            open.extend(self.included_if.get(&*name.span.file.key).into_iter().flatten().cloned());
            if text[..start].contains("#if") {
                open.extend(
                    directives(&text[..start], |_, _, _| {}).iter().flat_map(|it| names(it)).map(str::to_owned),
                );
            }
        }
        self.reached_from(open)
    }

    fn reached_from(&self, mut open: Vec<String>) -> Vec<(String, Option<String>)> {
        let mut found = BTreeMap::new();
        while let Some(name) = open.pop() {
            let Some(it) = self.all.get(&name) else { continue };
            let body = it.bodies.first().filter(|_| it.bodies.len() == 1).cloned().flatten();
            if found.insert(name, body).is_none() {
                open.extend(it.depends.iter().cloned());
            }
        }
        found.into_iter().collect()
    }
}

/// The length up to a function's `}`, from its last word. One in a later conditional or a comment may be another's.
fn rest_of_body(text: &str) -> usize {
    let (mut at, mut depth) = (1, 0usize);
    while let Some(rest) = text.as_bytes().get(at..) {
        let length_to = |end: &str| text[at..].find(end).unwrap_or(rest.len()).max(1);
        at += match rest {
            [b'}', ..] if depth == 0 => return at,
            [b'/', b'/', ..] => length_to("\n"),
            [b'/', b'*', ..] => length_to("*/"),
            [b'#', directive @ ..] => {
                let begins = |keyword: &[u8]| usize::from(directive.trim_ascii_start().starts_with(keyword));
                depth = (depth + begins(b"if")).saturating_sub(begins(b"endif"));
                1
            }
            _ => 1,
        };
    }
    text.len()
}

/// Visits each directive with its keyword, the rest of its line, and the conditionals around it. Gives those that are
/// open at the end. A conditional has a line for each of its branches so far.
fn directives(text: &str, mut visit: impl FnMut(&str, &str, &[String])) -> Vec<String> {
    let mut conditions = Vec::<String>::new();
    for line in text.replace("\\\n", "").lines().filter_map(|line| line.trim_start().strip_prefix('#')) {
        let line = line.split("//").next().unwrap_or_default().trim();
        let (keyword, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len()));
        match keyword {
            "if" | "ifdef" | "ifndef" => conditions.push(line.into()),
            "endif" => _ = conditions.pop(),
            _ if keyword.starts_with("el") => {
                conditions.last_mut().into_iter().for_each(|open| open.extend(["\n", line]))
            }
            _ => {}
        }
        visit(keyword, rest, &conditions);
    }
    conditions
}
