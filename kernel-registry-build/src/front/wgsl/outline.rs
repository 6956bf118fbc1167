//! Where a program's directives and functions are, which naga does not keep for entry points.

use std::ops::Range;

use super::program::Program;
use super::scan::{Kind, pieces};
use crate::base::{Map, Span};
use crate::front::comment;

pub struct Outline<'a> {
    /// The text up to the end of the last `enable`.
    pub directives: &'a str,
    /// Where each function's attributes begin, and its name.
    functions: Map<&'a str, (usize, Range<usize>)>,
}

impl<'a> Outline<'a> {
    /// The text has been parsed, so its braces match.
    pub fn new(text: &'a str) -> Self {
        let (mut directives, mut functions) = ("", Map::default());
        let (mut depth, mut first, mut previous) = (0, None, "");
        for (kind, range) in pieces(text).filter(|(kind, _)| *kind != Kind::Comment) {
            let (start, word) = first.get_or_insert((range.start, &text[range.clone()]));
            match kind {
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'}') => depth -= 1,
                Kind::Mark(b';') if depth == 0 && *word == "enable" => directives = &text[..range.end],
                Kind::Word if previous == "fn" => drop(functions.insert(&text[range.clone()], (*start, range.clone()))),
                _ => {}
            }
            if depth == 0 && matches!(kind, Kind::Mark(b'}' | b';')) {
                first = None;
            }
            previous = &text[range];
        }
        Self { directives, functions }
    }

    /// Its rank among the functions.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.functions.get_index_of(name)
    }

    /// The place of its name, and the comment above it.
    pub fn function(&self, name: &str, program: &Program) -> (Span, String) {
        let Some((start, name)) = self.functions.get(name) else { return (program.start(), String::new()) };
        (program.span(name.clone()), doc(&program.span(*start..*start)))
    }
}

fn doc(Span { file, start, .. }: &Span) -> String {
    let before = &file.text[..*start as usize];
    let comments = pieces(before).filter(|(kind, _)| *kind == Kind::Comment);
    let comments = Vec::from_iter(comments.map(|(_, range)| (range.start as u32, range.end as u32)));
    comment::text(comment::above(&file.text, &comments, before.len()))
}
