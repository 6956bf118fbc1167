//! Copies of WGSL files that C's lexer cuts as WGSL's would. Each byte keeps its offset.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::{Diagnostic, Loader, Search, Set, SourceFile, Span};
use crate::front::c::Run;
use crate::front::wgsl::scan::{Kind, block_comment, pieces};

/// What stands for a sign that C would take for part of a number, as in `0xfe+N`.
const SIGNS: [(&str, &str); 2] = [("+", "\u{1}"), ("-", "\u{2}")];

/// A loader that gives the copies.
pub struct Masks<'a> {
    loader: &'a dyn Loader,
    /// The macros that the build script gives.
    given: Set<String>,
    /// Each file with its copy.
    files: Mutex<Vec<[Arc<SourceFile>; 2]>>,
}

impl<'a> Masks<'a> {
    pub fn new(loader: &'a dyn Loader, given: Set<String>) -> Self {
        Self { loader, given, files: Mutex::default() }
    }

    pub fn of(&self, file: &Arc<SourceFile>) -> Arc<SourceFile> {
        let mut files = self.files();
        if let Some([_, copy]) = files.iter().find(|[known, _]| Arc::ptr_eq(known, file)) {
            return copy.clone();
        }
        let text = without_changes(&masked(&file.text), &self.given);
        let copy = SourceFile::new(file.key.clone(), file.path.clone(), file.identity, text);
        files.push([file.clone(), copy.clone()]);
        copy
    }

    pub fn restore(&self, mut error: Diagnostic) -> Diagnostic {
        let spans = error.span.iter_mut().chain(error.related.iter_mut().map(|(span, _)| span));
        spans.for_each(|Span { file, .. }| self.restore_file(file));
        error
    }

    pub fn restore_run(&self, mut run: Run) -> Run {
        for (directive, included) in &mut run.includes {
            self.restore_file(&mut directive.file);
            self.restore_file(included);
        }
        for word in &mut run.words {
            if let Some((sign, _)) = SIGNS.iter().find(|(_, mask)| *mask == word.text) {
                word.text = (*sign).to_owned();
            }
        }
        run
    }

    fn restore_file(&self, file: &mut Arc<SourceFile>) {
        if let Some([original, _]) = self.files().iter().find(|[_, copy]| Arc::ptr_eq(copy, file)) {
            *file = original.clone();
        }
    }

    fn files(&self) -> MutexGuard<'_, Vec<[Arc<SourceFile>; 2]>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for Masks<'_> {
    fn load(
        &self,
        name: &str,
        from: &SourceFile,
        search: Search,
        is_cpp: bool,
    ) -> Option<Result<Arc<SourceFile>, Diagnostic>> {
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
    let (mut copy, mut is_after_hexadecimal) = (String::with_capacity(text.len()), false);
    for (kind, range) in pieces(text) {
        let (piece, is_joined) = (&text[range.clone()], copy.len() == range.start);
        blank(&text[copy.len()..range.start], &mut copy);
        match kind {
            Kind::Comment if piece.starts_with("//") => blank(piece, &mut copy),
            Kind::Comment => {
                let end = if block_comment(piece.as_bytes()).is_some() { "*/" } else { "" };
                copy.push_str("/*");
                blank(&piece[2..piece.len() - end.len()], &mut copy);
                copy.push_str(end);
            }
            Kind::Mark(sign @ (b'+' | b'-')) if is_after_hexadecimal && is_joined => {
                copy.push_str(SIGNS[usize::from(sign == b'-')].1);
            }
            _ => copy.push_str(piece),
        }
        is_after_hexadecimal = matches!(piece.as_bytes(), [b'0', b'x' | b'X', .., b'e' | b'E']);
    }
    blank(&text[copy.len()..], &mut copy);
    copy
}

fn blank(text: &str, copy: &mut String) {
    copy.extend(text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
}

/// A given macro holds throughout, so that a `#define` in the source is its default.
fn without_changes(text: &str, given: &Set<String>) -> String {
    let (mut copy, mut is_dropped, mut goes_on) = (String::with_capacity(text.len()), false, false);
    for line in text.split_inclusive('\n') {
        if !goes_on {
            let mut words = pieces(line).filter(|(kind, _)| *kind != Kind::Comment).map(|(_, range)| &line[range]);
            is_dropped = words.next() == Some("#")
                && matches!(words.next(), Some("define" | "undef"))
                && words.next().is_some_and(|name| given.contains(name));
        }
        // A comment may go on beyond the line, so its marks stay.
        match line.rfind("/*").filter(|&at| !line[at..].contains("*/")) {
            _ if !is_dropped => copy.push_str(line),
            Some(open) => {
                blank(&line[..open], &mut copy);
                copy.push_str(&line[open..]);
            }
            None => blank(line, &mut copy),
        }
        goes_on = line.trim_end().ends_with('\\');
    }
    copy
}
