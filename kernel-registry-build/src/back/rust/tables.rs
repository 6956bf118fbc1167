//! The private statics that kernels and modules share: texts, options and details, each written once.

use std::sync::Arc;

use kernel_registry::__private::CHUNK;
use kernel_registry::Language;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::code::Code;
use super::contents::Contents;
use super::contracts::Contracts;
use super::names::Ident;
use super::rows::Rows;
use super::tokens::{Expr, Ref, call};
use crate::base::{Map, SourceFile};
use crate::ir::{Model, Module, Text};

pub struct Tables<'m> {
    pub rows: &'m Rows<'m>,
    pub(super) contracts: &'m Contracts<'m>,
    /// For each of the model's modules.
    pub modules: Vec<Numbers>,
    pub code: Code,
    pub contents: Contents,
    statics: Map<Key<'m>, Ident>,
    /// The code of each, by the row of its signature and the fields that are not the usual.
    pub(super) kernel_details: Map<(usize, String), String>,
}

/// What a module's items name in the tables.
pub struct Numbers {
    pub details: Ident,
    /// The index of its first number in the contents.
    pub first: usize,
    /// The index of each kernel's details.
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
    Macros(&'m [(String, Option<String>)]),
    /// By the statics of its prelude and options, those of its includes, and the code of its other fields.
    ModuleDetails(Language, [Ident; 2], Vec<Ident>, String),
}

impl<'m> Tables<'m> {
    pub fn new(model: &'m Model, rows: &'m Rows<'m>, contracts: &'m Contracts<'m>, sources_folder: String) -> Self {
        let (code, contents, (modules, statics, kernel_details)) =
            (Code::at(1), Contents::new(sources_folder), Default::default());
        let mut this = Self { rows, contracts, modules, code, contents, statics, kernel_details };
        this.modules = model.modules.iter().map(|module| this.module(module)).collect();
        this.finish(&model.headers);
        this
    }

    fn module(&mut self, module: &'m Module) -> Numbers {
        Numbers {
            details: self.module_details(module),
            first: self.contents.module(module),
            kernels: module.kernels.iter().map(|kernel| self.kernel_details(kernel, module)).collect(),
            words: module.spirv_binary().map(|binary| self.contents.bytes(&binary.bytes, "spv")),
        }
    }

    /// Writes the statics that can only be complete at the end.
    fn finish(&mut self, headers: &[(String, Arc<SourceFile>)]) {
        let details = Vec::from_iter(std::mem::take(&mut self.kernel_details).into_values());
        let names = Vec::from_iter((0..details.len().div_ceil(CHUNK)).map(|chunk| Ident::numbered("D", chunk)));
        for (name, chunk) in names.iter().zip(details.chunks(CHUNK)) {
            let count = Expr(chunk.len());
            self.code.list(quote!(static #name: [KernelDetails; #count]), chunk);
        }
        self.code.row(quote!(pub static SHARED: Shared = shared(&contents::CONTENTS, &[#(&#names),*]);));
        let rows = Vec::from_iter(headers.iter().map(|(path, file)| (path, self.contents.source(file))));
        let (count, rows) = (Expr(rows.len()), Expr(rows));
        self.code.row(quote!(pub static HEADERS: [(&str, u32); #count] = #rows;));
        self.contracts.write(&mut self.code);
        self.contents.write(&mut self.code);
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

    pub fn text(&mut self, text: &Text) -> Ident {
        self.intern(Key::Text(text.hash), &|this| {
            let includes = Vec::from_iter(this.includes(text).into_iter().map(Ref));
            (quote!(Text), call!(text(this.contents.text(text), Ref(includes))))
        })
    }

    pub fn includes(&mut self, text: &Text) -> Vec<Ident> {
        text.edits.iter().filter_map(|edit| Some(self.text(edit.include.as_ref()?))).collect()
    }
}
