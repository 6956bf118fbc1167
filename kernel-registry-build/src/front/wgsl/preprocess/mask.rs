//! Copies of WGSL files that C's lexer cuts as WGSL's would. Each byte keeps its offset, but for the
//! blanks that part a number from a sign.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::{Diagnostic, Loader, Opened, Search, Set, SourceFile, Span};
use crate::front::c::Run;
use crate::front::wgsl::scan::{Kind, block_comment, pieces};

/// A loader that gives the copies.
pub struct Masks<'a> {
    loader: &'a dyn Loader,
    /// The macros that the build script gives.
    given: Set<String>,
    files: Mutex<Vec<Masked>>,
}

struct Masked {
    original: Arc<SourceFile>,
    copy: Arc<SourceFile>,
    /// The offsets in the copy of the blanks that it has gained.
    blanks: Vec<u32>,
}

impl<'a> Masks<'a> {
    pub fn new(loader: &'a dyn Loader, given: Set<String>) -> Self {
        Self { loader, given, files: Mutex::default() }
    }

    pub fn of(&self, file: &Arc<SourceFile>) -> Arc<SourceFile> {
        let mut files = self.files();
        if let Some(Masked { copy, .. }) = files.iter().find(|it| Arc::ptr_eq(&it.original, file)) {
            return copy.clone();
        }
        let (text, blanks) = with_signs_apart(&without_changes(&masked(&file.text), &self.given));
        let copy = SourceFile::new(file.key.clone(), file.path.clone(), file.identity, text);
        files.push(Masked { original: file.clone(), copy: copy.clone(), blanks });
        copy
    }

    pub fn restore(&self, mut error: Diagnostic) -> Diagnostic {
        let spans = error.span.iter_mut().chain(error.related.iter_mut().map(|(span, _)| span));
        spans.for_each(|Span { file, start, end }| self.restore_places(file, [start, end]));
        error
    }

    /// For a run that has come of reading this file.
    pub fn restore_run(&self, mut run: Run, outermost: &Arc<SourceFile>) -> Run {
        let mut innermost = run.includes.last().map_or(outermost, |(_, included)| included).clone();
        self.restore_places(&mut innermost, run.words.iter_mut().map(|word| &mut word.start));
        for (Span { file, start, end }, included) in &mut run.includes {
            self.restore_places(file, [start, end]);
            self.restore_places(included, []);
        }
        run
    }

    fn restore_places<'b>(&self, file: &mut Arc<SourceFile>, offsets: impl IntoIterator<Item = &'b mut u32>) {
        if let Some(Masked { original, blanks, .. }) = self.files().iter().find(|it| Arc::ptr_eq(&it.copy, file)) {
            *file = original.clone();
            for offset in offsets {
                *offset -= blanks.partition_point(|blank| blank < offset) as u32;
            }
        }
    }

    fn files(&self) -> MutexGuard<'_, Vec<Masked>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for Masks<'_> {
    fn load(&self, name: &str, from: &SourceFile, search: Search, is_cpp: bool) -> Option<Opened> {
        Some(self.loader.load(name, from, search, is_cpp)?.map(|file| self.of(&file)))
    }

    fn suggest(&self, name: &str, from: &SourceFile) -> Option<String> {
        self.loader.suggest(name, from)
    }

    fn forced_includes(&self) -> Arc<SourceFile> {
        self.loader.forced_includes()
    }

    #[cfg(feature = "spirv-grammar")]
    fn bytes(&self, path: &std::path::Path) -> std::io::Result<Vec<u8>> {
        self.loader.bytes(path)
    }
}

/// Comments are emptied, since they nest, and since a backslash does not make one go on.
fn masked(text: &str) -> String {
    let mut copy = String::with_capacity(text.len());
    for (kind, range) in pieces(text) {
        let piece = &text[range.clone()];
        blank(&text[copy.len()..range.start], &mut copy);
        match kind {
            Kind::Comment if piece.starts_with("//") => blank(piece, &mut copy),
            Kind::Comment => {
                let end = if block_comment(piece.as_bytes()).is_some() { "*/" } else { "" };
                copy.push_str("/*");
                blank(&piece[2..piece.len() - end.len()], &mut copy);
                copy.push_str(end);
            }
            _ => copy.push_str(piece),
        }
    }
    blank(&text[copy.len()..], &mut copy);
    copy
}

/// C takes all of `0xfe+1` for one number. Gives the offsets of the new blanks too.
pub fn with_signs_apart(text: &str) -> (String, Vec<u32>) {
    let (mut copy, mut blanks, mut copied, mut number_end) = (String::with_capacity(text.len()), Vec::new(), 0, None);
    for (kind, range) in pieces(text) {
        let follows_number = number_end == Some(range.start);
        match kind {
            Kind::Word if matches!(text[range.clone()].as_bytes(), [b'0', b'x' | b'X', ..]) => {
                number_end = Some(range.end)
            }
            Kind::Word | Kind::Mark(b'.') if follows_number => number_end = Some(range.end),
            Kind::Mark(b'+' | b'-') if follows_number && text[..range.start].ends_with(['e', 'E']) => {
                copy.push_str(&text[copied..range.start]);
                blanks.push(copy.len() as u32);
                copy.push(' ');
                copied = range.start;
            }
            _ => {}
        }
    }
    (copy + &text[copied..], blanks)
}

fn blank(text: &str, copy: &mut String) {
    copy.extend(text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
}

/// A given macro holds throughout, so that a `#define` in the source is its default.
fn without_changes(text: &str, given: &Set<String>) -> String {
    let mut copy = String::with_capacity(text.len());
    for line in logical_lines(text) {
        let mut words = line.iter().map(|range| &text[range.clone()]).filter(|&word| word != "\\");
        if words.next() == Some("#")
            && matches!(words.next(), Some("define" | "undef"))
            && words.next().is_some_and(|name| given.contains(name))
        {
            for range in line {
                copy.push_str(&text[copy.len()..range.start]);
                blank(&text[range], &mut copy);
            }
        }
    }
    copy.push_str(&text[copy.len()..]);
    copy
}

/// The pieces of each, without its comments. A line end in a comment or after a backslash ends none.
fn logical_lines(text: &str) -> Vec<Vec<Range<usize>>> {
    let (mut lines, mut line, mut at, mut splices) = (Vec::new(), Vec::new(), 0, 0);
    for (kind, range) in pieces(text) {
        if text[at..range.start].matches('\n').count() > splices {
            lines.push(std::mem::take(&mut line));
        }
        (at, splices) = (range.end, usize::from(kind == Kind::Mark(b'\\')));
        line.extend((kind != Kind::Comment).then_some(range));
    }
    lines.push(line);
    lines
}
