//! The text that naga reads, and the way back from a place in it to the user's files.

use std::ops::Range;
use std::sync::Arc;

use crate::base::Span;
use crate::ir::{Module, Text};

pub struct Program {
    pub text: String,
    prelude: Arc<Text>,
    file: Arc<Text>,
}

impl Program {
    pub fn of(module: &Module) -> Self {
        Self { text: module.program(), prelude: module.prelude.clone(), file: module.text.clone() }
    }

    /// Where a range was written. What a macro has made is at its call.
    pub fn span(&self, range: Range<usize>) -> Span {
        let (first, last) = (self.byte(range.start), self.byte(range.end.saturating_sub(1).max(range.start)));
        let is_whole = Arc::ptr_eq(&first.file, &last.file) && first.start <= last.start;
        if is_whole { Span { end: last.end, ..first } } else { first }
    }

    pub fn is_edited(&self) -> bool {
        !self.file.edits.is_empty()
    }

    /// For an error that has no place of its own.
    pub fn start(&self) -> Span {
        Span::new(&self.file.file, 0, 0)
    }

    fn byte(&self, offset: usize) -> Span {
        match (offset as u64).checked_sub(self.prelude.length) {
            Some(offset) => origin(&self.file, offset),
            None => origin(&self.prelude, offset as u64),
        }
    }
}

/// The byte of a file that stands at this offset of its text, or the range that an edit has replaced there.
fn origin(text: &Text, mut offset: u64) -> Span {
    let mut at = 0;
    for edit in &text.edits {
        let Some(in_edit) = offset.checked_sub((edit.start - at).into()) else { break };
        let Some(in_include) = in_edit.checked_sub(edit.replacement.len() as u64) else {
            return Span::new(&text.file, edit.start, edit.end);
        };
        offset = match &edit.include {
            Some(included) if in_include < included.length => return origin(included, in_include),
            Some(included) => in_include - included.length,
            None => in_include,
        };
        at = edit.end;
    }
    let (start, whole) = (at as usize + offset as usize, &text.file.text);
    // The end of a file is shown on its last line.
    let start = if start < whole.len() { start } else { whole.trim_end().len() };
    Span::new(&text.file, start as u32, (start + 1).min(whole.len()) as u32)
}
