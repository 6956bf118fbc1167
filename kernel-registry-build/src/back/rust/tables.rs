//! The private statics that kernels and modules share: texts, options and details, each written once.
//!
//! All sources are referred to from this one Rust module. A second one would be another code generation unit, and the
//! compiler would give it a copy of its own. For the same reason a shared list is an array, and no reference to one.

use std::fmt::Write;
use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::code::Code;
use super::names::Ident;
use super::rows::Rows;
use super::tokens::{Expr, Ref, call};
use crate::base::{Map, Set, SourceFile, hash};
use crate::ir::{Edit, Embedded, Model, Module, Text};

pub struct Tables<'m> {
    pub rows: &'m Rows<'m>,
    /// For each of the model's modules.
    pub modules: Vec<Numbers>,
    pub code: Code,
    /// By their name in the sources folder.
    pub files: Map<String, Embedded>,
    sources_folder: String,
    /// The hashes of the text files, in the order of `F`.
    sources: Set<u64>,

    statics: Map<Key<'m>, Ident>,
    /// In the order of `SHARED`.
    pub(super) kernel_details: Set<Ident>,
}

/// What a module's items name in the tables.
pub struct Numbers {
    pub details: Ident,
    pub source: usize,
    /// The index in `SHARED` of each kernel's details.
    pub kernels: Vec<usize>,
    /// The path of a SPIR-V binary.
    pub words: Option<String>,
}

/// What a static holds.
#[derive(PartialEq, Eq, Hash)]
pub enum Key<'m> {
    /// By the hash of its content.
    Text(u64),
    Options(&'m [String]),
    Str(&'m str),
    /// By their code.
    KernelDetails(usize, String),
    ModuleDetails(String),
}

impl<'m> Tables<'m> {
    pub fn new(model: &'m Model, rows: &'m Rows<'m>, sources_folder: String) -> Self {
        let (code, (modules, files, sources, statics, kernel_details)) = (Code::at(1), Default::default());
        let mut this = Self { rows, modules, code, files, sources_folder, sources, statics, kernel_details };
        this.modules = model.modules.iter().map(|module| this.module(module)).collect();
        this.finish(&model.headers);
        this
    }

    fn module(&mut self, module: &'m Module) -> Numbers {
        Numbers {
            details: self.module_details(module),
            source: self.source(&module.text.file),
            kernels: module.kernels.iter().map(|kernel| self.kernel_details(kernel, module)).collect(),
            words: module.compiled.spirv.as_ref().map(|binary| self.bytes(&binary.bytes, "spv")),
        }
    }

    /// Writes the statics that can only be complete at the end: `SHARED`, `HEADERS`, and `F` for the text files.
    fn finish(&mut self, headers: &[(String, Arc<SourceFile>)]) {
        let rows = Vec::from_iter(headers.iter().map(|(path, file)| (path, self.source_text(file))));
        let (count, rows, details) = (Expr(rows.len()), Expr(rows), self.kernel_details.iter());
        self.code.row(quote!(pub static SHARED: Shared = shared(&F, &[#(&#details),*]);));
        self.code.row(quote!(pub static HEADERS: [(&str, &str); #count] = #rows;));
        let texts = self.files.iter().filter(|(_, file)| matches!(file, Embedded::Text(_)));
        let (count, paths) =
            (Expr(self.sources.len()), texts.map(|(name, _)| format!("{}/{name}", self.sources_folder)));
        self.code.row(quote!(pub static F: [&str; #count] = [#(include_str!(#paths)),*];));
    }

    /// The name of the static with this content. `make` gives its type and its value, if it is not there yet.
    pub fn intern(&mut self, key: Key<'m>, make: &dyn Fn(&mut Self) -> (TokenStream, TokenStream)) -> Ident {
        if let Some(name) = self.statics.get(&key) {
            return name.clone();
        }
        let ((ty, value), name) = (make(self), Ident::numbered("S", self.statics.len()));
        self.code.row(quote!(pub static #name: #ty = #value;));
        self.statics.entry(key).or_insert(name).clone()
    }

    /// A literal, or the name of a static if the text is worth sharing.
    pub fn string(&mut self, text: &'m str) -> TokenStream {
        const WORTH_SHARING: usize = 256;
        let literal = || Expr(text).into_token_stream();
        if text.len() < WORTH_SHARING {
            return literal();
        }
        self.intern(Key::Str(text), &|_| (quote!(&str), literal())).into_token_stream()
    }

    /// Its index in `F`.
    pub fn source(&mut self, file: &Arc<SourceFile>) -> usize {
        let (index, is_new) = self.sources.insert_full(file.hash);
        if is_new {
            self.files.insert(format!("{:016x}.txt", file.hash), Embedded::Text(file.clone()));
        }
        index
    }

    pub fn source_text(&mut self, file: &Arc<SourceFile>) -> TokenStream {
        let index = Expr(self.source(file));
        quote!(F[#index])
    }

    /// Gives the path to include them by.
    pub fn bytes(&mut self, bytes: &Arc<[u8]>, extension: &str) -> String {
        let name = format!("{:016x}.{extension}", hash::mix_bytes(0, bytes));
        self.files.insert(name.clone(), Embedded::Binary(bytes.clone()));
        format!("{}/{name}", self.sources_folder)
    }

    pub fn text(&mut self, text: &Text) -> Ident {
        self.intern(Key::Text(text.hash), &|this| {
            (quote!(Text), call!(text(this.source_text(&text.file), edits(text), Ref(this.includes(text)))))
        })
    }

    pub fn includes(&mut self, text: &Text) -> Vec<Ref<Ident>> {
        text.edits.iter().filter_map(|edit| Some(Ref(self.text(edit.include.as_ref()?)))).collect()
    }
}

/// In the form that the runtime's `Text` describes.
pub fn edits(text: &Text) -> String {
    let mut edits = String::new();
    for Edit { start, end, replacement, include } in &text.edits {
        let _ = write!(edits, "{start},{end},{}:{replacement}", replacement.len());
        edits.extend(include.is_some().then_some('+'));
    }
    edits
}
