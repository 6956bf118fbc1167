//! The public items: a Rust module for each folder and file, and in it a static for each kernel.

use kernel_registry::Language;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::names::{self, Case};
use super::tables::{Tables, variant};
use super::tree::{Entry, Folder};
use super::types::Types;
use super::{Code, allowed_lints, bindings, docs, option, pipelines, spirv};
use crate::model::{Kernel, Model, Module, Template};

pub struct Items<'a> {
    model: &'a Model,
    types: &'a Types<'a>,
    tables: &'a mut Tables,
    /// The Rust modules that are open.
    path: Vec<Ident>,
    /// By the index of a module in the model: the path of its Rust module.
    paths: Vec<TokenStream>,
}

impl<'a> Items<'a> {
    pub fn new(model: &'a Model, types: &'a Types<'a>, tables: &'a mut Tables) -> Self {
        Self { model, types, tables, path: Vec::new(), paths: vec![TokenStream::new(); model.modules.len()] }
    }

    /// Gives the Rust path of each of the model's modules.
    pub fn write_tree(mut self, root: &Folder<'_>, code: &mut Code) -> Vec<TokenStream> {
        self.folder(root, code);
        self.paths
    }

    fn folder(&mut self, folder: &Folder<'_>, code: &mut Code) {
        for (name, ident, entry) in folder.entries(self.path.is_empty()) {
            let name = docs::escape(name);
            match entry {
                Entry::Folder(inner) => {
                    self.rust_module(ident, &format!("The folder {name}."), code, |this, code| this.folder(inner, code))
                }
                Entry::File(indices) => {
                    self.rust_module(ident, &format!("The kernels of {name}."), code, |this, code| {
                        this.file(indices, code)
                    })
                }
            }
        }
    }

    fn file(&mut self, indices: &[usize], code: &mut Code) {
        let variants: Vec<_> =
            indices.iter().filter_map(|&index| self.model.modules[index].variant.as_deref()).collect();
        if variants.is_empty() {
            return self.module(indices[0], code);
        }
        let idents = names::allocate(Case::Snake, &[], variants.iter().copied());
        for ((&index, name), ident) in indices.iter().zip(variants).zip(idents) {
            self.rust_module(ident, &format!("The variant {}.", docs::escape(name)), code, |this, code| {
                this.module(index, code)
            });
        }
    }

    fn rust_module(&mut self, ident: Ident, doc: &str, code: &mut Code, content: impl FnOnce(&mut Self, &mut Code)) {
        let lints = self.path.is_empty().then(|| allowed_lints(self.model));
        code.open(quote!(#[doc = #doc] #lints pub mod #ident));
        self.path.push(ident);
        content(self, code);
        self.path.pop();
        code.close();
    }

    fn module(&mut self, index: usize, code: &mut Code) {
        let module = &self.model.modules[index];
        let path = &self.path;
        self.paths[index] = quote!(#(#path)::*);
        let supers = path.iter().map(|_| quote!(super));
        let root = quote!(#(#supers::)*);
        code.item(quote!(use #root __tables as t;));

        let idents = kernel_idents(module);
        let (key, language, hash) = (&module.file.key, variant(module.language), Literal::u64_unsuffixed(module.hash));
        let (prelude, text, options) =
            (self.tables.text(&module.prelude), self.tables.text(&module.text), self.tables.options(&module.options));
        let mut value = quote!(t::Module::new(#key, t::Language::#language, #hash, &t::#prelude, &t::#text, t::#options, &[#(&#idents),*]));
        if let Some(name) = &module.variant {
            value.extend(quote!(.with_variant(#name)));
        }
        let plans = pipelines::idents(module, &idents);
        for (pipeline, ident) in module.pipelines.iter().zip(&plans) {
            pipelines::write_plan(pipeline, ident, module, &idents, code);
        }
        if !plans.is_empty() {
            value.extend(quote!(.with_pipelines(&[#(&#plans),*])));
        }
        if let Some(binary) = &module.compiled.spirv {
            spirv::write(binary, self.tables, code);
            value.extend(quote!(.with_words(&__WORDS)));
        }
        if !module.compiled.architectures.is_empty() || module.compiled.checks.is_some() {
            let compiled = self.tables.compiled(&module.compiled);
            value.extend(quote!(.with_compiled(&t::#compiled)));
        }
        if module.language == Language::OpenCl && !module.constants.is_empty() {
            let constants = self.tables.constants(&module.constants);
            value.extend(quote!(.with_constants(t::#constants)));
        }
        if !module.variables.is_empty() || !module.textures.is_empty() {
            let (variables, textures) =
                (self.tables.variables(&module.variables), self.tables.textures(&module.textures));
            value.extend(quote!(.with_data(t::#variables, t::#textures)));
        }
        if !module.gcn_blocks.is_empty() {
            let blocks = self.tables.gcn_blocks(&module.gcn_blocks);
            value.extend(quote!(.with_gcn_blocks(t::#blocks)));
        }
        code.item(quote!(#[doc = "The file: its source, its program and its kernels."] pub static MODULE: t::Module = #value;));
        for (kernel, ident) in module.kernels.iter().zip(&idents) {
            code.item(self.kernel(kernel, ident, module));
        }
        bindings::write(module, &idents, &root, &self.model.bindings, self.types, code);
    }

    fn kernel(&mut self, kernel: &Kernel, ident: &Ident, module: &Module) -> TokenStream {
        let (name, line) = (&kernel.name, Literal::u32_unsuffixed(kernel.span.line()));
        let head = docs::kernel_head(kernel, bindings::missing_launcher(kernel, module, &self.model.bindings));
        let (args, tail) = self.tables.signature(kernel);
        let details = self.details(kernel, module);
        quote! {
            #[doc = #head]
            #[doc = #tail]
            pub static #ident: t::Kernel = t::Kernel::new(#name, &MODULE, t::#args, #line) #details;
        }
    }

    /// A call for each thing that differs from the usual, since the compiler's time goes by the size of the code.
    fn details(&mut self, kernel: &Kernel, module: &Module) -> TokenStream {
        let Kernel { doc, is_defined, is_external, dynamic_shared, .. } = kernel;
        let (mut calls, file) = (TokenStream::new(), &kernel.span.file.key);
        if kernel.symbol.as_ref() != Some(&kernel.name) {
            let symbol = option(kernel.symbol.as_ref());
            calls.extend(quote!(.with_symbol(t::#symbol)));
        }
        if kernel.incomplete.is_some() {
            calls.extend(quote!(.with_incomplete_args()));
        }
        if *file != module.file.key {
            calls.extend(quote!(.with_file(#file)));
        }
        if !doc.is_empty() {
            calls.extend(quote!(.with_doc(#doc)));
        }
        if let Some(condition) = &kernel.condition {
            calls.extend(quote!(.with_condition(#condition)));
        }
        if !is_defined || !is_external {
            calls.extend(quote!(.with_linkage(#is_defined, #is_external)));
        }
        match &kernel.template {
            Some(Template::Generic(parameters)) => calls.extend(quote!(.with_template(&[#(#parameters),*]))),
            Some(Template::Instance) => calls.extend(quote!(.with_template(&[]))),
            None => {}
        }
        if let Some([x, y, z]) = kernel.work_group_size {
            calls.extend(quote!(.with_work_group_size([#x, #y, #z])));
        }
        if let Some((threads, blocks)) = kernel.launch_bounds {
            let blocks = option(blocks);
            calls.extend(quote!(.with_launch_bounds(#threads, t::#blocks)));
        }
        if !kernel.uses.is_empty() {
            let (kinds, names): (Vec<_>, Vec<_>) = kernel.uses.iter().map(|(kind, name)| (variant(kind), name)).unzip();
            calls.extend(quote!(.with_uses(&[#(t::pipeline::Use::#kinds(#names)),*])));
        }
        calls.extend(kernel.spirv.map(spirv::entry_point));
        if !kernel.architectures.is_empty() || kernel.address.is_some() {
            let (architectures, address) = (&kernel.architectures, option(kernel.address.as_ref()));
            calls.extend(quote!(.with_cuda(&[#(#architectures),*], t::#address)));
        }
        if !kernel.shared.is_empty() || *dynamic_shared {
            let shared = self.tables.variables(&kernel.shared);
            calls.extend(quote!(.with_shared(t::#shared, #dynamic_shared)));
        }
        calls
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
