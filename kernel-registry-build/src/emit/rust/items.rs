//! The public items: a Rust module for each folder and file, and in it a static for each kernel.

use super::bindings::{self, Types, pipelines};
use super::names::{self, Case, Ident};
use super::tables::{self, Tables};
use super::tree::{Entry, Folder};
use super::{List, allowed_lints, details, docs, put, spirv};
use crate::collections::Sort;
use crate::model::{Kernel, Model, Module};

pub struct Items<'a> {
    model: &'a Model,
    types: &'a Types<'a>,
    tables: &'a mut Tables,
    code: &'a mut String,
    /// The Rust modules that are open.
    path: Vec<String>,
    /// By the index of a module in the model: the path of its `MODULE`.
    paths: Vec<String>,
}

impl<'a> Items<'a> {
    pub fn new(model: &'a Model, types: &'a Types<'a>, tables: &'a mut Tables, code: &'a mut String) -> Self {
        Self { model, types, tables, code, path: Vec::new(), paths: vec![String::new(); model.modules.len()] }
    }

    /// Gives the Rust path of each of the model's modules.
    pub fn write_tree(mut self, root: &Folder<'_>) -> Vec<String> {
        self.folder(root);
        self.paths
    }

    fn folder(&mut self, folder: &Folder<'_>) {
        for (name, ident, entry) in folder.entries(self.path.is_empty()) {
            match entry {
                Entry::Folder(inner) => {
                    self.open(&ident, "The folder", name);
                    self.folder(inner);
                }
                Entry::File(indices) => {
                    self.open(&ident, "The kernels of", name);
                    self.file(indices);
                }
            }
            self.close();
        }
    }

    fn file(&mut self, indices: &[usize]) {
        if self.model.modules[indices[0]].variant.is_none() {
            return self.module(indices[0]);
        }
        let variants: Vec<_> =
            indices.iter().filter_map(|&index| self.model.modules[index].variant.as_deref()).collect();
        for (at, ident) in names::allocate(Case::Snake, &[], variants.iter().copied()).iter().enumerate() {
            self.open(ident, "The variant", variants[at]);
            self.module(indices[at]);
            self.close();
        }
    }

    fn open(&mut self, ident: &Ident, what: &str, name: &str) {
        let doc = format!("{what} {}.", docs::escape(name));
        let lints = if self.path.is_empty() { allowed_lints(self.model) } else { "" };
        put!(self.code, "#[doc = {doc:?}]\n{lints}pub mod {ident} {{\n");
        self.path.push(ident.to_string());
    }

    fn close(&mut self) {
        self.path.pop();
        *self.code += "}\n";
    }

    fn module(&mut self, index: usize) {
        let (module, depth) = (&self.model.modules[index], self.path.len());
        self.paths[index] = self.path.join("::") + "::MODULE";
        put!(self.code, "use {}__tables as t;\n", "super::".repeat(depth));

        let idents = kernel_idents(module);
        let (usual, mut fields) = (format!("t::{}", self.tables.module_details(module)), String::new());
        if !module.pipelines.is_empty() {
            put!(fields, "pipelines: &[{}], ", List("&", &pipelines::write_plans(module, &idents, self.code)));
        }
        if let Some(binary) = &module.compiled.spirv {
            spirv::write(binary, self.tables, self.code);
            fields += "words: t::Some(&__WORDS), ";
        }
        let details = details::updated("t::ModuleDetails", &fields, usual);
        put!(
            self.code,
            "/// The file: its source, its program and its kernels.
pub static MODULE: t::Module = t::module({path:?}, {hash:#x}, {source}, {edits:?}, &{details}, &[{kernels}]);\n",
            path = module.file.key,
            hash = module.hash,
            source = self.tables.source(&module.text.file),
            edits = tables::edits(&module.text),
            kernels = List("&", &idents),
        );
        for (kernel, ident) in module.kernels.iter().zip(&idents) {
            self.kernel(kernel, ident, module);
        }
        bindings::write(module, &idents, depth, &self.model.bindings, self.types, self.code);
    }

    fn kernel(&mut self, kernel: &Kernel, ident: &Ident, module: &Module) {
        let (name, line, details) = (&kernel.name, kernel.span.line(), self.tables.kernel_details(kernel, module));
        let head = docs::kernel_head(kernel, line, bindings::missing_launcher(kernel, module, &self.model.bindings));
        let mut value = format!("t::kernel({name:?}, &MODULE, {details}, {line})");
        if let Some(entry_point) = kernel.spirv {
            value = spirv::with_entry_point(&value, entry_point);
        }
        put!(
            self.code,
            "#[doc = {head:?}]\n{}\n\
             pub static {ident}: t::Kernel = {value};\n",
            self.tables.signature_doc(kernel)
        );
    }
}

/// Of several kernels with one name, the one that lookup prefers gets the name without a number.
fn kernel_idents(module: &Module) -> Vec<Ident> {
    let mut order: Vec<_> = (0..module.kernels.len()).collect();
    order.order_by_key(|&index| module.kernels[index].preference());
    let idents = names::allocate(Case::Upper, &["MODULE"], order.iter().map(|&index| &*module.kernels[index].name));
    let mut named: Vec<_> = order.into_iter().zip(idents).collect();
    named.order_by_key(|(index, _)| *index);
    named.into_iter().map(|(_, ident)| ident).collect()
}
