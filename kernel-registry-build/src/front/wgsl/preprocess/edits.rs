//! The preprocessor's tokens as edits to the files that they came from. All else stays as it was written, comments too.

use std::sync::Arc;

use crate::base::{SourceFile, Span};
use crate::front::c::{Run, Word};
use crate::front::wgsl::scan::{Kind, is_in_word, pieces};
use crate::ir::{Edit, Text};

pub fn text(file: &Arc<SourceFile>, runs: impl Iterator<Item = Run>) -> Arc<Text> {
    let (mut current, mut outer) = (Inclusion::new(file), Vec::<(Inclusion, Span)>::new());
    for Run { includes, words } in runs.chain([Run { includes: Vec::new(), words: Vec::new() }]) {
        let shared = outer.iter().zip(&includes).take_while(|((_, open), (next, _))| open.start == next.start).count();
        for (including, directive) in outer.split_off(shared).into_iter().rev() {
            let included = std::mem::replace(&mut current, including).finish();
            current.include(&directive, included);
        }
        for (directive, file) in includes.into_iter().skip(shared) {
            outer.push((std::mem::replace(&mut current, Inclusion::new(&file)), directive));
        }
        words.iter().for_each(|word| current.add(word));
    }
    current.finish()
}

struct Inclusion {
    file: Arc<SourceFile>,
    edits: Vec<Edit>,
    /// How far the file is accounted for.
    at: u32,
    /// The last byte of what has come of it so far.
    last: u8,
}

impl Inclusion {
    fn new(file: &Arc<SourceFile>) -> Self {
        Self { file: file.clone(), edits: Vec::new(), at: 0, last: b'\n' }
    }

    fn add(&mut self, word: &Word) {
        let (Some(first), Some(last)) = (word.text.bytes().next(), word.text.bytes().last()) else { return };
        let written = self.file.text.get(word.start as usize..).filter(|_| word.start >= self.at);
        let is_written = !word.is_from_macro && written.is_some_and(|rest| rest.starts_with(&word.text));
        let is_further = word.start > self.at;
        self.skip_to(word.start);
        let follows_edit = self.edits.last().is_some_and(|edit| edit.end == self.at && edit.include.is_none());
        if !is_written && (is_further || !follows_edit) {
            self.edits.push(Edit { start: self.at, end: self.at, replacement: String::new(), include: None });
        }
        if let Some(edit) = self.edits.last_mut().filter(|_| follows_edit || !is_written) {
            if !self.last.is_ascii_whitespace() && (word.follows_space || would_join(self.last, first)) {
                edit.replacement.push(' ');
            }
            edit.replacement.push_str(if is_written { "" } else { &word.text });
        }
        self.at += if is_written { word.text.len() as u32 } else { 0 };
        self.last = last;
    }

    /// Cuts out what has given no token of its own: directives, skipped branches and the calls of macros.
    fn skip_to(&mut self, end: u32) {
        let Some(gap) = self.file.text.get(self.at as usize..end as usize) else { return };
        let code = pieces(gap).filter(|(kind, _)| *kind != Kind::Comment).map(|(_, range)| range);
        let cut = code.reduce(|first, last| first.start..last.end);
        let (before, after) = cut.as_ref().map_or((gap, ""), |cut| (&gap[..cut.start], &gap[cut.end..]));
        self.last = before.bytes().chain(after.bytes()).last().unwrap_or(self.last);
        if let Some(cut) = cut {
            let (start, end) = (self.at + cut.start as u32, self.at + cut.end as u32);
            match self.edits.last_mut() {
                // A call, whose tokens have come already.
                Some(call) if call.start == start && call.end == start => call.end = end,
                _ => self.edits.push(Edit { start, end, replacement: String::new(), include: None }),
            }
        }
        self.at = end;
    }

    fn include(&mut self, &Span { start, end, .. }: &Span, text: Arc<Text>) {
        self.skip_to(start);
        self.edits.push(Edit { start, end, replacement: String::new(), include: Some(text) });
        (self.at, self.last) = (end, b'\n');
    }

    fn finish(mut self) -> Arc<Text> {
        self.skip_to(self.file.text.len() as u32);
        Text::new(self.file, self.edits)
    }
}

/// Whether two tokens would become one, or begin a comment. `>` and `>` may, as WGSL cuts them again in a type.
fn would_join(last: u8, first: u8) -> bool {
    (is_in_word(last) && is_in_word(first)) || matches!(&[last, first], b"++" | b"--" | b"//" | b"/*")
}
