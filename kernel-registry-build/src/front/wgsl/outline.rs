//! Where a program's directives and functions are, which naga does not keep for entry points.

use std::ops::Range;

use super::program::Program;
use super::scan::{Kind, pieces};
use crate::base::{Map, Span};
use crate::front::comment;

pub struct Outline<'a> {
    /// The text up to the end of the last `enable`.
    pub directives: &'a str,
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
        let (mut directives, mut functions) = ("", Map::default());
        let (mut depth, mut first, mut last, mut previous) = (0, None, None, "");
        for (kind, range) in pieces(text).filter(|(kind, _)| *kind != Kind::Comment) {
            let (start, word) = first.get_or_insert((range.start, &text[range.clone()]));
            match kind {
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'}') => depth -= 1,
                Kind::Mark(b';') if depth == 0 && *word == "enable" => directives = &text[..range.end],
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
        Self { directives, functions, comments: Map::default() }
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
        // A macro's call may be a whole declaration, which shows no `;` or `}` to cut a comment off.
        let previous =
            previous.map(|at| program.span(at..at)).filter(|it| it.file.hash == file.hash && it.start <= start);
        let is_own = |&&(_, end): &&(u32, u32)| {
            previous.as_ref().is_none_or(|it| it.start < end)
                || !has_whole_call(&file.text[end as usize..start as usize])
        };
        let mut found = comment::above(&file.text, comments, start as usize);
        let earlier = &comments[..comments.partition_point(|&(_, end)| end <= start)];
        found.truncate(earlier.iter().rev().take(found.len()).take_while(is_own).count());
        comment::text(found)
    }
}

/// Whether a text has a name beside that of the call which it ends in.
fn has_whole_call(text: &str) -> bool {
    let (mut depth, mut names) = (0, 0);
    for (kind, _) in pieces(text) {
        match kind {
            Kind::Mark(b'(') => depth += 1,
            Kind::Mark(b')') => depth -= 1,
            Kind::Word if depth <= 0 => names += 1,
            _ => {}
        }
    }
    names > usize::from(depth > 0)
}
