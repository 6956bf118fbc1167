//! Dropping comments and spare white space from the embedded files.
//!
//! Tokens are copied as written, on their own lines. Space between two of them shrinks to one blank and never to
//! none, since `#` and `#define F (x)` can tell the difference. An Asm4GCN block is no C, and is copied whole.

use std::ops::Range;
use std::sync::Arc;

use crate::base::{Map, Set, SourceFile, Span, hash};
use crate::front::c::{Assembly, Dialect, Kind, LexedFile, Scanner, Symbols, flag};
use crate::ir::{Edit, Model, Text};

pub fn minify(model: &mut Model, mut dialects: Vec<&Dialect>) {
    let mut minifier = Minifier::default();
    // A header of both languages is cut as C++, which has all of C's tokens and more.
    dialects.sort_by_key(|dialect| !dialect.syntax.is_cpp);
    for &dialect in &dialects {
        for module in model.modules.iter_mut().filter(|module| module.language == dialect.language) {
            (module.prelude, module.text) =
                (minifier.text(&module.prelude, dialect), minifier.text(&module.text, dialect));
            for block in &mut module.gcn_blocks {
                let Span { file, start, end } = &block.span;
                let minified = minifier.file(file, dialect);
                block.span = Span::new(&minified.file, minified.offset(file, *start), minified.offset(file, *end));
            }
            module.hash = hash::mix(module.hash, module.text.hash);
        }
    }
    // The headers of another language stay whole, since C's lexer may misread them.
    let others = model.modules.iter().filter(|module| dialects.iter().all(|it| it.language != module.language));
    let (mut open, mut kept) = (Vec::from_iter(others.flat_map(|it| [&it.prelude, &it.text])), Map::default());
    while let Some(text) = open.pop() {
        let includes = text.edits.iter().filter_map(|edit| edit.include.as_ref());
        open.extend(includes.filter(|it| kept.insert(it.hash, &it.file.key).is_none()));
    }
    let kept = Set::from_iter(kept.into_values());
    for (_, file) in model.headers.iter_mut().chain(&mut model.template_headers) {
        if !kept.contains(&file.key) {
            *file = minifier.file(file, dialects[0]).file.clone();
        }
    }
}

#[derive(Default)]
struct Minifier {
    /// By path and text: a copy of a file keeps its own path.
    files: Map<u64, Minified>,
    texts: Map<u64, Arc<Text>>,
}

struct Minified {
    file: Arc<SourceFile>,
    /// Where each token begins and ends, in the original and here.
    anchors: Vec<(u32, u32)>,
}

impl Minifier {
    fn text(&mut self, text: &Text, dialect: &Dialect) -> Arc<Text> {
        if let Some(known) = self.texts.get(&text.hash) {
            return known.clone();
        }
        let mut edits = Vec::new();
        for edit in &text.edits {
            let include = edit.include.as_ref().map(|included| self.text(included, dialect));
            let minified = self.file(&text.file, dialect);
            let [start, end] = [edit.start, edit.end].map(|offset| minified.offset(&text.file, offset));
            edits.push(Edit { start, end, replacement: edit.replacement.clone(), include });
        }
        let minified = Text::new(self.file(&text.file, dialect).file.clone(), edits);
        self.texts.entry(text.hash).or_insert(minified).clone()
    }

    fn file(&mut self, file: &Arc<SourceFile>, dialect: &Dialect) -> &Minified {
        self.files.entry(hash::mix_str(file.hash, &file.key)).or_insert_with(|| Minified::new(file, dialect))
    }
}

impl Minified {
    fn new(original: &Arc<SourceFile>, dialect: &Dialect) -> Self {
        let (mut symbols, cpp) = (Symbols::new(dialect.keywords), dialect.syntax.is_cpp);
        let lexed = LexedFile::new(original.clone(), 0, cpp, &mut symbols);
        let wholes = wholes(&lexed, &symbols);
        let mut wholes = &wholes[..];
        let mut scanner = Scanner::new(lexed.text(), 0, cpp);
        let (mut text, mut anchors, mut copied) = (String::new(), Vec::new(), 0);
        loop {
            let token = scanner.token(&mut symbols, false);
            while let [whole, rest @ ..] = wholes
                && whole.start <= token.position
            {
                if whole.start == token.position {
                    scanner.at = whole.end as usize;
                }
                wholes = rest;
            }
            // The last byte stands for the end, so that a splice after the token is not taken for a part of it.
            let span = lexed.span(token.position, token.position.max(scanner.at.saturating_sub(1) as u32));
            let line_ends = original.text[copied..span.start as usize].matches('\n').count();
            let ends_line = scanner.first_on_line || token.kind == Kind::End;
            if ends_line && text.trim_end_matches([' ', '\t']).ends_with('\\') {
                text += "/**/";
            } else if !ends_line && token.has(flag::SPACE) {
                text.push(' ');
            }
            text += &if ends_line { "\n" } else { "\\\n" }.repeat(line_ends);
            if token.kind == Kind::End {
                break;
            }
            copied = span.end as usize + 1;
            anchors.push((span.start, text.len() as u32));
            text += &original.text[span.start as usize..copied];
            anchors.push((copied as u32, text.len() as u32));
        }
        Self { file: SourceFile::new(original.key.clone(), original.path.clone(), original.identity, text), anchors }
    }

    /// An edit begins and ends at the start of the file, at the end of a line or at an end of a token.
    fn offset(&self, original: &SourceFile, offset: u32) -> u32 {
        let passed = &self.anchors[..self.anchors.partition_point(|&(anchor, _)| anchor <= offset)];
        match original.text.as_bytes().get(offset as usize) {
            _ if offset == 0 => 0,
            None => self.file.text.len() as u32,
            Some(b'\n') => self.file.line_range(original.line(offset)).end as u32 - 1,
            Some(_) => passed.last().map_or(0, |last| last.1),
        }
    }
}

/// What must not be cut into tokens of C, in order: the names of headers, and Asm4GCN blocks.
fn wholes(file: &LexedFile, symbols: &Symbols) -> Vec<Range<u32>> {
    let mut wholes: Vec<_> = file.assembly.iter().filter_map(Assembly::range).collect();
    for directive in &file.directives {
        for name in directive.tokens.iter().filter(|token| token.kind == Kind::HeaderName) {
            wholes.push(name.position..name.position + name.spelling(symbols).len() as u32);
        }
    }
    wholes.sort_by_key(|whole| whole.start);
    wholes
}
