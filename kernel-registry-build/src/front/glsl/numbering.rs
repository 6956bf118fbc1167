//! What the compiler calls the lines of a file, so that it goes on counting where we have put in lines of our own.

use super::branches::Branches;
use super::outline::{Directive, Kind, Line};
use crate::base::SourceFile;

/// For one inclusion of a file.
pub struct Numbering<'a> {
    file: &'a SourceFile,
    now: Count<'a>,
    /// As it was at the start of each open conditional.
    before: Vec<Count<'a>>,
}

/// What the user's own `#line`s have changed.
#[derive(Clone, Copy, Default)]
struct Count<'a> {
    shift: i64,
    source: Option<&'a str>,
}

impl<'a> Numbering<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        Self { file, now: Count::default(), before: Vec::new() }
    }

    /// The branches have not seen the directive yet.
    pub fn follow(&mut self, directive: &'a Directive, branches: &Branches) {
        match &directive.kind {
            Kind::Line(_) if branches.is_reached() == Some(false) => {}
            Kind::Line(None) => self.now = Count::default(),
            Kind::Line(Some(Line { number, source })) => {
                let shift = i64::from(*number) - i64::from(self.file.line(directive.end) + 1);
                self.now = Count { shift, source: source.as_deref().or(self.now.source) };
            }
            Kind::If(_) => self.before.push(self.now),
            Kind::Else(_) | Kind::Endif => {
                let before =
                    if matches!(directive.kind, Kind::Endif) { self.before.pop() } else { self.before.last().copied() };
                self.now = before.filter(|_| branches.is_in_doubt()).unwrap_or(self.now);
            }
            _ => {}
        }
    }

    /// What makes the next line this one of the file.
    pub fn resumption(&self, line: u32) -> String {
        let number = i64::from(line) + self.now.shift;
        match self.now.source {
            Some(source) => format!("\n#line {number} {source}"),
            None => format!("\n#line {number} \"{}\"", line_name(self.file)),
        }
    }
}

pub fn line_name(file: &SourceFile) -> String {
    plain(&file.key)
}

/// Versions of glslc differ in what escapes a string has.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '"' || c == '\\', "?")
}
