//! The private statics that kernels and modules share: texts, options and details, each written once.
//!
//! All sources are referred to from this one Rust module. A second one would be another code generation unit, and the
//! compiler would give it a copy of its own. For the same reason a shared list is an array, and no reference to one.

use std::fmt::Write;
use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::quote;

use super::code::Code;
use super::names::Ident;
use super::rows::Rows;
use super::tokens::{Expr, Ref, call};
use crate::base::{Map, Set, SourceFile, hash};
use crate::ir::{Edit, Embedded, Text};

pub struct Tables<'m> {
    pub rows: &'m Rows<'m>,
    pub code: Code,
    /// By their name in the sources folder.
    pub files: Vec<(String, Embedded)>,
    sources_folder: String,
    /// The hashes of the text files, in the order of `F`, and of the other files.
    sources: Set<u64>,
    binaries: Set<u64>,
    statics: Map<Key<'m>, Ident>,
    /// In the order of `SHARED`.
    pub(super) kernel_details: Set<Ident>,
}

/// What a static holds.
#[derive(PartialEq, Eq, Hash)]
pub enum Key<'m> {
    /// By the hash of its content.
    Text(u64),
    Options(&'m [String]),
    /// By their code.
    KernelDetails(usize, String),
    ModuleDetails(String),
}

impl<'m> Tables<'m> {
    pub fn new(rows: &'m Rows<'m>, sources_folder: String) -> Self {
        let (files, sources, binaries, statics, kernel_details) = Default::default();
        Self { rows, code: Code::indented(), files, sources_folder, sources, binaries, statics, kernel_details }
    }

    /// Writes the statics that can only be complete at the end: `SHARED`, `HEADERS`, and `F` for the text files.
    pub fn finish(&mut self, headers: &[(String, Arc<SourceFile>)]) {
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

    /// Its index in `F`.
    pub fn source(&mut self, file: &Arc<SourceFile>) -> usize {
        let (index, is_new) = self.sources.insert_full(file.hash);
        if is_new {
            self.files.push((format!("{:016x}.txt", file.hash), Embedded::Text(file.clone())));
        }
        index
    }

    pub fn source_text(&mut self, file: &Arc<SourceFile>) -> TokenStream {
        let index = Expr(self.source(file));
        quote!(F[#index])
    }

    pub fn bytes(&mut self, bytes: &Arc<[u8]>, extension: &str) -> TokenStream {
        let hash = hash::mix_bytes(0, bytes);
        let name = format!("{hash:016x}.{extension}");
        let path = format!("{}/{name}", self.sources_folder);
        if self.binaries.insert(hash) {
            self.files.push((name, Embedded::Binary(bytes.clone())));
        }
        quote!(include_bytes!(#path))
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
        let _ = write!(
            edits,
            "{start},{end},{}:{replacement}{}",
            replacement.len(),
            if include.is_some() { "+" } else { "" }
        );
    }
    edits
}
