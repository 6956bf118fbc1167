//! The files that the preprocessor has seen, each lexed once, and the way to more of them.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::computed::has_computed_probes;
use crate::base::{Diagnostic, Loader, Map, Search, SourceFile, Span, limits};
use crate::front::c::{Kind, LexedFile, Symbol, Symbols, Token};

/// A span shows no more of a word.
const LONGEST_WORD: usize = 128;

/// The operand of an `#include`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Header {
    /// With its quotes or angle brackets.
    pub spelling: Symbol,
    pub search: Search,
}

impl Header {
    /// The header that these tokens name without any macro.
    pub fn literal(tokens: &[Token], next: bool, symbols: &Symbols) -> Option<Self> {
        let token = tokens.first()?;
        let search = match token.kind {
            Kind::String if token.spelling(symbols).starts_with('"') => Search::Quoted,
            Kind::HeaderName => Search::Angled,
            _ => return None,
        };
        Some(Self { spelling: token.symbol, search: if next { Search::Next } else { search } })
    }

    pub fn name(self, symbols: &Symbols) -> &str {
        let spelling = symbols.text(self.spelling);
        &spelling[1..spelling.len() - 1]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

pub struct Entry {
    pub file: Rc<LexedFile>,
    /// The first file that has the same identity.
    pub original: FileId,
    /// The number of directives in all earlier files, which gives each branch an index of its own.
    pub first_directive: u32,
    pub guard: Option<Symbol>,
    /// The indices of the includes whose operand is a macro.
    pub computed_includes: Rc<[usize]>,
    changes: OnceCell<Map<Symbol, Vec<usize>>>,
}

impl Entry {
    /// The indices of the `#define`s and `#undef`s of a name, in all branches.
    pub fn changes(&self, name: Symbol) -> &[usize] {
        let all = self.changes.get_or_init(|| {
            let mut all = Map::<_, Vec<_>>::default();
            for (index, directive) in self.file.directives.iter().enumerate() {
                directive.changed_macro().into_iter().for_each(|name| all.entry(name).or_default().push(index));
            }
            all
        });
        all.get(&name).map_or(&[], Vec::as_slice)
    }
}

/// `None` if there is no such file.
type Resolved = Option<Result<FileId, Diagnostic>>;

pub struct Files<'a> {
    loader: &'a dyn Loader,
    cpp: bool,
    /// Until a file has one, no condition needs to be searched for a `__has_include` that macros make.
    pub(super) has_computed_probes: bool,
    entries: Vec<Entry>,
    by_address: Map<*const SourceFile, FileId>,
    by_identity: Map<u64, FileId>,
    resolved: Map<(FileId, Header), Resolved>,
}

impl<'a> Files<'a> {
    pub fn new(loader: &'a dyn Loader, cpp: bool) -> Self {
        let (entries, by_address, by_identity, resolved) = Default::default();
        Self { loader, cpp, has_computed_probes: false, entries, by_address, by_identity, resolved }
    }

    pub fn add(&mut self, source: &Arc<SourceFile>, symbols: &mut Symbols) -> Result<FileId, Diagnostic> {
        if let Some(&id) = self.by_address.get(&Arc::as_ptr(source)) {
            return Ok(id);
        }
        let (base, first_directive) = self.entries.last().map_or((0, 0), |last| {
            let file = &last.file;
            (file.base + file.source.text.len() as u32 + 1, last.first_directive + file.directives.len() as u32)
        });
        if base as usize + source.text.len() > limits::TREE_SIZE {
            let message = format!("the sources are larger than {} GiB together", limits::TREE_SIZE >> 30);
            return Err(Diagnostic::error(message).at(Span::new(source, 0, 0)));
        }
        let file = LexedFile::new(source.clone(), base, self.cpp, symbols);
        self.has_computed_probes |= has_computed_probes(&file);
        let id = FileId(self.entries.len() as u32);
        let computed = |&index: &usize| {
            let directive = &file.directives[index];
            directive.kind.is_include() && Header::literal(&directive.tokens, false, symbols).is_none()
        };
        self.entries.push(Entry {
            original: *self.by_identity.entry(source.identity).or_insert(id),
            first_directive,
            guard: if file.fault.is_none() { file.guard() } else { None },
            computed_includes: (0..file.directives.len()).filter(computed).collect(),
            file: Rc::new(file),
            changes: OnceCell::new(),
        });
        self.by_address.insert(Arc::as_ptr(source), id);
        Ok(id)
    }

    pub fn resolve(&mut self, from: FileId, header: Header, symbols: &mut Symbols) -> Resolved {
        if let Some(known) = self.resolved.get(&(from, header)) {
            return known.clone();
        }
        let source = &self.entries[from.0 as usize].file.source;
        let found = self.loader.load(header.name(symbols), source, header.search, self.cpp);
        let found = found.map(|source| self.add(&source?, symbols));
        self.resolved.insert((from, header), found.clone());
        found
    }

    pub fn suggest(&self, from: FileId, name: &str) -> Option<String> {
        self.loader.suggest(name, &self.get(from).file.source)
    }

    pub fn is_embedded(&self, id: FileId) -> bool {
        self.loader.is_embedded(&self.get(id).file.source)
    }

    pub fn get(&self, id: FileId) -> &Entry {
        &self.entries[id.0 as usize]
    }

    /// The file that a position lies in.
    pub fn at(&self, position: u32) -> &Rc<LexedFile> {
        &self.entries[self.entries.partition_point(|entry| entry.file.base <= position) - 1].file
    }

    /// The word, or else the one character, at a position.
    pub fn span(&self, position: u32) -> Span {
        let file = self.at(position);
        let start = position - file.base;
        let rest = &file.text()[start as usize..];
        let word = rest.bytes().take(LONGEST_WORD).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        let word = word.count();
        file.span(start, start + word.max(rest.chars().next().map_or(0, char::len_utf8)) as u32)
    }
}
