//! The public items of one module: its `MODULE`, a static for each kernel, and its bindings.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::{self, Case, Ident};
use super::rows::Rows;
use super::tables::Numbers;
use super::tokens::{Ref, ancestor, call, updated};
use super::{Code, Runtime, Types, bindings, docs, plans, spirv};
use crate::ir::{Kernel, Module, Titles};

pub struct Items<'a> {
    pub module: &'a Module,
    pub numbers: &'a Numbers,
    pub rows: &'a Rows<'a>,
    pub types: &'a Types<'a>,
    /// That of its launchers, if they are wanted.
    pub runtime: Option<&'a dyn Runtime>,
    pub signatures: &'a bindings::Signatures<'a>,
    /// The module's, in the model.
    pub index: usize,
    /// The Rust modules around it.
    pub depth: usize,
}

impl Items<'_> {
    pub fn write(&self, code: &mut Code) {
        let (module, Numbers { details: usual, first, kernels: details, words }) = (self.module, self.numbers);
        let (root, idents, mut fields) = (ancestor(self.depth), kernel_idents(module), TokenStream::new());
        code.items(quote!(use #root __tables as t;));
        if !module.pipelines.is_empty() {
            let plans = plans::write(module, &idents, code);
            fields.extend(quote!(pipelines: &[#(&#plans),*],));
        }
        if !module.chains.is_empty() || !module.classes.is_empty() {
            fields.extend(plans::chains_and_classes(module, &idents));
        }
        if let Some(binary) = &module.compiled.spirv {
            code.items(spirv::statics(binary, words.as_deref()));
            fields.extend(words.as_ref().map(|_| quote!(words: t::Some(&__WORDS),)));
        }
        let own = Ref(updated(quote!(t::ModuleDetails), fields, quote!(t::#usual)));
        let value = call!(t::module(module.file.key, first, own, quote!(&[#(&#idents),*])));
        code.doc("The file: its source, its program and its kernels.");
        code.items(quote!(pub static MODULE: t::Module = #value;));
        for (index, kernel) in module.kernels.iter().enumerate() {
            self.kernel(kernel, &idents[index], index, details[index], code);
        }
        if module.kernels.iter().any(|kernel| kernel.template.is_some()) {
            write_aliases(&idents, &literal_idents(module), code);
        }
        bindings::write(self, &idents, code);
    }

    fn kernel(&self, kernel: &Kernel, ident: &Ident, index: usize, details: usize, code: &mut Code) {
        let head = docs::kernel_head(kernel, self.runtime.and_then(|it| bindings::why_no_launcher(kernel, it)));
        let is_incomplete = kernel.incomplete.is_some();
        match self.rows.doc_attribute(self.rows.number(&kernel.args)).filter(|_| !is_incomplete) {
            Some(attribute) => {
                code.doc(&head);
                code.line(attribute);
            }
            None => code.doc(&(head + "\n" + &docs::kernel_tail(kernel.args.iter().map(|arg| &**arg), is_incomplete))),
        }
        let mut value = call!(t::kernel(kernel.name, quote!(&MODULE), index, details));
        if let Some(entry_point) = &kernel.spirv {
            value = spirv::with_entry_point(value, entry_point);
        }
        code.items(quote!(pub static #ident: t::Kernel = #value;));
    }
}

/// An instance goes by its title: `SCALE_F32X8` for `scale<float, 8>`.
pub fn kernel_idents(module: &Module) -> Vec<Ident> {
    let titles = Titles::among(&module.kernels);
    names::replace(Case::Upper, literal_idents(module), module.kernels.iter().map(|kernel| titles.of(kernel)))
}

/// Keeps the literal names of the items that go by a title.
pub fn write_aliases(idents: &[Ident], literal: &[Ident], code: &mut Code) {
    for (ident, literal) in idents.iter().zip(literal).filter(|(ident, literal)| ident != literal) {
        code.items(quote!(#[doc(hidden)] pub use self::#ident as #literal;));
    }
}

/// Made of the names as they are. Of several kernels with one name, the one that lookup prefers has no number.
pub fn literal_idents(module: &Module) -> Vec<Ident> {
    let mut order: Vec<_> = (0..module.kernels.len()).collect();
    order.sort_by_key(|&index| module.kernels[index].preference());
    let idents = names::allocate(Case::Upper, &["MODULE"], order.iter().map(|&index| &*module.kernels[index].name));
    let mut named: Vec<_> = order.into_iter().zip(idents).collect();
    named.sort_by_key(|(index, _)| *index);
    named.into_iter().map(|(_, ident)| ident).collect()
}
