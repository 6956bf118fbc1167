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
    /// By the hash of their file.
    comments: Map<u64, Vec<(u32, u32)>>,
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
        Self { directives, functions, comments: Map::default() }
    }

    /// Its rank among the functions.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.functions.get_index_of(name)
    }

    /// The place of its name.
    pub fn span(&self, name: &str, program: &Program) -> Span {
        self.functions.get(name).map_or_else(|| program.start(), |(_, name)| program.span(name.clone()))
    }

    /// The comment above it, in the file that it was written in.
    pub fn doc(&mut self, name: &str, program: &Program) -> String {
        let Some(&(start, _)) = self.functions.get(name) else { return String::new() };
        let Span { file, start, .. } = program.span(start..start);
        let comments = self.comments.entry(file.hash).or_insert_with(|| {
            let comments = pieces(&file.text).filter(|(kind, _)| *kind == Kind::Comment);
            comments.map(|(_, range)| (range.start as u32, range.end as u32)).collect()
        });
        comment::text(comment::above(&file.text, comments, start as usize))
    }
}
