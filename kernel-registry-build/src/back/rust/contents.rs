//! All that an edit of a kernel's body can change, as files that the generated code includes. The runtime's `Contents`
//! reads them.

use std::fmt::Write;
use std::sync::Arc;

use quote::quote;

use super::code::Code;
use super::tokens::Expr;
use crate::base::{Map, Set, SourceFile, hash};
use crate::ir::{Edit, Embedded, Module, Text};

#[derive(Default)]
pub struct Contents {
    folder: String,
    /// By their name in the folder.
    pub files: Map<String, Embedded>,
    /// The hashes of the text files, in the order of `SOURCES`.
    sources: Set<u64>,
    numbers: Vec<u8>,
    edits: String,
}

impl Contents {
    pub fn new(folder: String) -> Self {
        Self { folder, ..Self::default() }
    }

    /// Gives its index.
    pub fn source(&mut self, file: &Arc<SourceFile>) -> usize {
        let (index, is_new) = self.sources.insert_full(file.hash);
        if is_new {
            self.files.insert(format!("{:016x}.txt", file.hash), Embedded::Text(file.clone()));
        }
        index
    }

    /// Gives the path to include them by.
    pub fn bytes(&mut self, bytes: &Arc<[u8]>, extension: &str) -> String {
        let name = format!("{:016x}.{extension}", hash::mix_bytes(0, bytes));
        self.files.insert(name.clone(), Embedded::Binary(bytes.clone()));
        format!("{}/{name}", self.folder)
    }

    /// Gives the index of its first number.
    pub fn text(&mut self, text: &Text) -> usize {
        let (first, source, start) = (self.numbers.len() / size_of::<u64>(), self.source(&text.file), self.edits.len());
        for Edit { start, end, replacement, include } in &text.edits {
            let _ = write!(self.edits, "{start},{end},{}:{replacement}", replacement.len());
            self.edits.extend(include.is_some().then_some('+'));
        }
        [source, start, self.edits.len()].into_iter().for_each(|number| self.add(number as u64));
        first
    }

    /// Gives the index of its first number.
    pub fn module(&mut self, module: &Module) -> usize {
        let first = self.text(&module.text);
        self.add(module.hash);
        module.kernels.iter().for_each(|kernel| self.add(kernel.span.line().into()));
        first
    }

    fn add(&mut self, number: u64) {
        self.numbers.extend_from_slice(&number.to_le_bytes());
    }

    /// A Rust module is a code generation unit, so this one is all that rustc compiles again after such an edit.
    pub fn write(&mut self, code: &mut Code) {
        let (numbers, edits) = (std::mem::take(&mut self.numbers), std::mem::take(&mut self.edits).into_bytes());
        let (numbers, edits) = (self.bytes(&numbers.into(), "numbers"), self.bytes(&edits.into(), "edits"));
        let count = Expr(self.sources.len());
        code.open(quote!(pub mod contents));
        code.row(quote! {
            pub static CONTENTS: super::Contents = super::contents(&SOURCES, include_bytes!(#numbers), include_str!(#edits));
        });
        let paths = self.sources.iter().map(|hash| format!("{}/{hash:016x}.txt", self.folder));
        code.list(quote!(static SOURCES: [&str; #count]), paths.map(|path| quote!(include_str!(#path))));
        code.close();
    }
}
