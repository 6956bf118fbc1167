//! A diagnostic as a compiler would print it.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label, Severity};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, Chars, Config};

use super::Diagnostic;
use crate::base::{SourceFile, Span};

/// A longer line, as minified and binary files have, is named and not shown.
const LONGEST_LINE: usize = 400;

pub fn render(diagnostic: &Diagnostic, as_error: bool) -> String {
    let severity = if as_error { Severity::Error } else { Severity::Warning };
    let mut rendered = codespan::Diagnostic::new(severity).with_message(&diagnostic.message);
    rendered.code = diagnostic.kind.map(|kind| kind.to_string());
    let mut files = Shown(Vec::new());
    let primary = diagnostic.span.iter().map(|span| (span, None));
    for (span, label) in primary.chain(diagnostic.related.iter().map(|(span, label)| (span, Some(label)))) {
        match (files.add(span), label) {
            (Some((file, range)), None) => rendered.labels.push(Label::primary(file, range)),
            (Some((file, range)), Some(label)) => {
                rendered.labels.push(Label::secondary(file, range).with_message(label))
            }
            (None, None) => rendered.notes.push(format!("at {span}")),
            (None, Some(label)) => rendered.notes.push(format!("{span}: {label}")),
        }
    }
    rendered.notes.extend(diagnostic.notes.iter().cloned());
    let config = Config { chars: Chars::ascii(), ..Config::default() };
    let text = term::emit_into_string(&config, &files, &rendered).unwrap_or_else(|_| diagnostic.message.clone());
    // A file's control characters must not reach the terminal.
    text.trim_end().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

struct Shown<'a>(Vec<&'a SourceFile>);

impl<'a> Shown<'a> {
    /// The file's index and the part of the span on its first line, unless that line is too long to show.
    fn add(&mut self, span: &'a Span) -> Option<(usize, Range<usize>)> {
        let line = span.file.line_range(span.line());
        if line.len() > LONGEST_LINE {
            return None;
        }
        let line_end = line.start + span.file.text[line].trim_end_matches('\n').len();
        let index = self.0.iter().position(|file| std::ptr::eq(*file, &*span.file)).unwrap_or_else(|| {
            self.0.push(&span.file);
            self.0.len() - 1
        });
        Some((index, (span.start as usize).min(line_end)..(span.end as usize).min(line_end)))
    }
}

impl<'a> Files<'a> for Shown<'_> {
    type FileId = usize;
    type Name = std::path::Display<'a>;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<Self::Name, Error> {
        Ok(self.0[file].path.display())
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.0[file].text)
    }

    fn line_index(&'a self, file: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.0[file].line(offset as u32) as usize - 1)
    }

    fn line_range(&'a self, file: usize, index: usize) -> Result<Range<usize>, Error> {
        Ok(self.0[file].line_range(index as u32 + 1))
    }
}
