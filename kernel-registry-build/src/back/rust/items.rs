//! The public items: a Rust module for each folder and file, and in it a static for each kernel.

use proc_macro2::TokenStream;
use quote::quote;

use super::bindings::{self, Runtime, Types};
use super::code::Code;
use super::names::{self, Case, Ident};
use super::tables::{self, Tables};
use super::tokens::{Ref, ancestor, call, updated};
use super::tree::{Entry, Folder};
use super::{docs, plans, spirv};
use crate::ir::{Kernel, Model, Module};

pub struct Items<'a, 'm> {
    pub model: &'m Model,
    pub types: &'a Types<'m>,
    /// Those whose launchers are wanted.
    pub runtimes: &'a [&'a dyn Runtime],
    /// The attribute for each outermost module, as text.
    pub lints: &'a str,
    pub tables: &'a mut Tables<'m>,
    pub code: &'a mut Code,
}

impl<'m> Items<'_, 'm> {
    /// Gives the path of each of the model's modules.
    pub fn write_tree(mut self) -> Vec<TokenStream> {
        let mut paths = vec![TokenStream::new(); self.model.modules.len()];
        self.folder(&Folder::new(self.model), &mut Vec::new(), &mut paths);
        paths
    }

    /// `open` has the Rust modules around it.
    fn folder(&mut self, folder: &Folder<'_>, open: &mut Vec<Ident>, paths: &mut [TokenStream]) {
        for (name, ident, entry) in folder.entries(open.is_empty()) {
            match entry {
                Entry::Folder(inner) => {
                    self.open(open, ident, "The folder", name);
                    self.folder(inner, open, paths);
                }
                Entry::File(indices) => {
                    self.open(open, ident, "The kernels of", name);
                    self.file(indices, open, paths);
                }
            }
            self.close(open);
        }
    }

    fn file(&mut self, indices: &[usize], open: &mut Vec<Ident>, paths: &mut [TokenStream]) {
        let modules = &self.model.modules;
        let variants: Vec<_> = indices.iter().filter_map(|&index| modules[index].variant.as_deref()).collect();
        if variants.is_empty() {
            paths[indices[0]] = self.module(&modules[indices[0]], open);
        }
        for (at, ident) in names::allocate(Case::Snake, &[], variants.iter().copied()).into_iter().enumerate() {
            self.open(open, ident, "The variant", variants[at]);
            paths[indices[at]] = self.module(&modules[indices[at]], open);
            self.close(open);
        }
    }

    fn open(&mut self, open: &mut Vec<Ident>, ident: Ident, what: &str, name: &str) {
        self.code.doc(&format!("{what} {}.", docs::escape(name)));
        self.code.text.extend(open.is_empty().then_some(self.lints));
        self.code.open(quote!(pub mod #ident));
        open.push(ident);
    }

    fn close(&mut self, open: &mut Vec<Ident>) {
        open.pop();
        self.code.close();
    }

    /// Gives the path of its `MODULE`.
    fn module(&mut self, module: &'m Module, path: &[Ident]) -> TokenStream {
        let (root, idents) = (ancestor(path.len()), kernel_idents(module));
        self.code.items(quote!(use #root __tables as t;));
        let (usual, mut fields) = (self.tables.module_details(module), TokenStream::new());
        if !module.pipelines.is_empty() {
            let plans = plans::write(module, &idents, self.code);
            fields.extend(quote!(pipelines: &[#(&#plans),*],));
        }
        if let Some(binary) = &module.compiled.spirv {
            self.code.items(spirv::statics(binary, self.tables));
            fields.extend(quote!(words: t::Some(&__WORDS),));
        }
        let (details, source) =
            (updated(quote!(t::ModuleDetails), fields, quote!(t::#usual)), self.tables.source(&module.text.file));
        let (edits, kernels) = (tables::edits(&module.text), quote!(&[#(&#idents),*]));
        let value = call!(t::module(module.file.key, module.hash, source, edits, Ref(details), kernels));
        self.code.doc("The file: its source, its program and its kernels.");
        self.code.items(quote!(pub static MODULE: t::Module = #value;));
        let runtime = self.runtimes.iter().copied().find(|runtime| runtime.launches(module.language));
        for (kernel, ident) in module.kernels.iter().zip(&idents) {
            self.kernel(kernel, ident, module, runtime);
        }
        bindings::write(module, &idents, &root, runtime, self.types, self.code);
        quote!(#(#path::)* MODULE)
    }

    fn kernel(&mut self, kernel: &'m Kernel, ident: &Ident, module: &Module, runtime: Option<&dyn Runtime>) {
        let (line, signature) = (kernel.span.line(), self.tables.rows.number(&kernel.args));
        let head =
            docs::kernel_head(kernel, line, runtime.and_then(|runtime| bindings::why_no_launcher(kernel, runtime)));
        let details = self.tables.kernel_details(kernel, signature, module);
        let mut value = call!(t::kernel(kernel.name, quote!(&MODULE), details, line));
        if let Some(entry_point) = kernel.spirv {
            value = spirv::with_entry_point(value, entry_point);
        }
        self.code.doc(&head);
        match docs::tail_macro(kernel.args.len(), signature).filter(|_| kernel.incomplete.is_none()) {
            Some(name) => self.code.items(quote!(#[cfg_attr(doc, doc = #name!())])),
            None => {
                self.code.doc(&docs::kernel_tail(kernel.args.iter().map(|arg| &**arg), kernel.incomplete.is_some()))
            }
        }
        self.code.items(quote!(pub static #ident: t::Kernel = #value;));
    }
}

/// Of several kernels with one name, the one that lookup prefers gets the name without a number.
fn kernel_idents(module: &Module) -> Vec<Ident> {
    let mut order: Vec<_> = (0..module.kernels.len()).collect();
    order.sort_by_key(|&index| module.kernels[index].preference());
    let idents = names::allocate(Case::Upper, &["MODULE"], order.iter().map(|&index| &*module.kernels[index].name));
    let mut named: Vec<_> = order.into_iter().zip(idents).collect();
    named.sort_by_key(|(index, _)| *index);
    named.into_iter().map(|(_, ident)| ident).collect()
}
