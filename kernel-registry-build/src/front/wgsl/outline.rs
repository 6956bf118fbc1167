//! Where a program's directives and functions are, which naga does not keep for entry points.

use std::ops::Range;

use super::program::Program;
use super::scan::{Kind, pieces};
use crate::base::{Map, Set, Span};
use crate::front::comment;

pub struct Outline<'a> {
    /// The text up to the end of the last `enable`.
    pub directives: &'a str,
    /// The names of the `const`s outside functions.
    pub constants: Set<&'a str>,
    functions: Map<&'a str, Function>,
    /// By the hash of their file.
    comments: Map<u64, Vec<(u32, u32)>>,
}

struct Function {
    /// The last byte of the declaration before it.
    previous: Option<usize>,
    /// Where its attributes begin.
    start: usize,
    name: Range<usize>,
}

impl<'a> Outline<'a> {
    /// The text has been parsed, so its braces match.
    pub fn new(text: &'a str) -> Self {
        let (mut directives, mut constants, mut functions) = ("", Set::default(), Map::default());
        let (mut depth, mut first, mut last, mut previous) = (0, None, None, "");
        for (kind, range) in pieces(text).filter(|(kind, _)| *kind != Kind::Comment) {
            let (start, word) = first.get_or_insert((range.start, &text[range.clone()]));
            match kind {
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'}') => depth -= 1,
                Kind::Mark(b';') if depth == 0 && *word == "enable" => directives = &text[..range.end],
                Kind::Word if previous == "const" && depth == 0 => _ = constants.insert(&text[range.clone()]),
                Kind::Word if previous == "fn" => {
                    functions
                        .insert(&text[range.clone()], Function { previous: last, start: *start, name: range.clone() });
                }
                _ => {}
            }
            if depth == 0 && matches!(kind, Kind::Mark(b'}' | b';')) {
                (first, last) = (None, Some(range.start));
            }
            previous = &text[range];
        }
        Self { directives, constants, functions, comments: Map::default() }
    }

    /// Its rank among the functions.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.functions.get_index_of(name)
    }

    /// The place of its name.
    pub fn span(&self, name: &str, program: &Program) -> Span {
        self.functions.get(name).map_or_else(|| program.start(), |it| program.span(it.name.clone()))
    }

    /// The comment above it, in the file that it was written in.
    pub fn doc(&mut self, name: &str, program: &Program) -> String {
        let Some(&Function { previous, start, .. }) = self.functions.get(name) else { return String::new() };
        let Span { file, start, .. } = program.span(start..start);
        let comments = self.comments.entry(file.hash).or_insert_with(|| {
            let comments = pieces(&file.text).filter(|(kind, _)| *kind == Kind::Comment);
            comments.map(|(_, range)| (range.start as u32, range.end as u32)).collect()
        });
        let previous = previous.map(|at| program.span(at..at)).filter(|it| it.file.hash == file.hash);
        comment::text(comment::above(&file.text, comments, start as usize, previous.map(|it| it.start as usize)))
    }
}
