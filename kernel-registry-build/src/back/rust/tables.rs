//! The private statics that kernels and modules share: texts, signatures, arguments and types, each written once.
//!
//! All sources are referred to from this one Rust module. A second one would be another code generation unit, and the
//! compiler would give it a copy of its own. For the same reason a shared list is an array, and no reference to one.

use std::fmt::Write;
use std::sync::Arc;

use indexmap::map::Entry;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::code::Code;
use super::docs;
use super::names::Ident;
use super::tokens::{Expr, Ref, call};
use crate::base::hash::{self, Map, Set};
use crate::base::source::SourceFile;
use crate::ir::{Arg, Edit, Embedded, Kernel, Passing, Shape, Text, Type, Variable};

#[derive(Default)]
pub struct Tables<'m> {
    pub code: Code,
    /// Macros that expand to the signatures in the docs, which must stand before their use.
    pub macros: Code,
    /// By their name in the sources folder.
    pub files: Vec<(String, Embedded)>,
    sources_folder: String,
    /// The hashes of the text files, in the order of `F`, and of the other files.
    sources: Set<u64>,
    binaries: Set<u64>,
    statics: Map<Key<'m>, Ident>,
    /// By a signature, and whether it is incomplete.
    signature_docs: Map<(Ident, bool), String>,
    /// In the order of `SHARED`.
    pub(super) kernel_details: Set<Ident>,
}

/// What a static holds.
#[derive(PartialEq, Eq, Hash)]
pub enum Key<'m> {
    /// By the hash of its content.
    Text(u64),
    Type(&'m Type),
    Arg(&'m Arg),
    Signature(&'m [Arc<Arg>]),
    Variable(&'m Variable),
    Variables(&'m [Arc<Variable>]),
    Options(&'m [String]),
    /// By their code.
    KernelDetails(Ident, String),
    ModuleDetails(String),
}

impl<'m> Tables<'m> {
    pub fn new(sources_folder: String) -> Self {
        Self { sources_folder, code: Code::indented(), ..Self::default() }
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

    pub fn signature(&mut self, kernel: &'m Kernel) -> Ident {
        self.intern(Key::Signature(&kernel.args), &|this| {
            let (count, args) = (Expr(kernel.args.len()), kernel.args.iter().map(|arg| this.arg(arg)));
            (quote!([&Arg; #count]), quote!([#(#args),*]))
        })
    }

    /// Ends a kernel's docs with its arguments. A long list is stored once, and only rustdoc expands it.
    pub fn write_signature_doc(&mut self, kernel: &Kernel, signature: Ident, code: &mut Code) {
        const LONGEST_REPEATED: usize = 256;
        let entry = self.signature_docs.entry((signature, kernel.incomplete.is_some()));
        let (name, is_new) = (format_ident!("__signature_{}", entry.index()), matches!(entry, Entry::Vacant(_)));
        let text = entry.or_insert_with(|| docs::kernel_tail(kernel));
        if text.len() <= LONGEST_REPEATED {
            return code.doc(text);
        } else if is_new {
            self.macros.row(quote!(#[cfg(doc)] macro_rules! #name { () => { #text }; }));
        }
        code.items(quote!(#[cfg_attr(doc, doc = #name!())]));
    }

    fn arg(&mut self, arg: &'m Arg) -> Ident {
        self.intern(Key::Arg(arg), &|this| {
            let (name, spelling, ty) = (&arg.name, &arg.spelling, Ref(this.ty(&arg.ty)));
            let mut value = match arg.passing {
                Passing::Value => call!(value(name, spelling, ty)),
                Passing::Pointer { space, is_const, is_restrict } => {
                    call!(pointer(name, spelling, ty, space, is_const, is_restrict))
                }
                Passing::Image(access) | Passing::Pipe(access) => {
                    call!(object(name, spelling, ty, arg.kind(), Some(access)))
                }
                Passing::Sampler => call!(object(name, spelling, ty, arg.kind(), quote!(None))),
            };
            if let Some(it) = arg.resource {
                let descriptor = Expr(it.descriptor());
                let resource =
                    call!(resource(it.set(), it.binding(), quote!(spirv::#descriptor), it.count(), it.is_read_only()));
                value = call!(with_resource(value, Ref(resource)));
            }
            if let Some(axis) = arg.extent {
                value = call!(with_extent(value, axis));
            }
            (quote!(&Arg), quote!(&#value))
        })
    }

    pub fn ty(&mut self, ty: &'m Type) -> Ident {
        self.intern(Key::Type(ty), &|this| {
            let mut value = call!(ty(ty.name, ty.kind(), ty.layout.map(|layout| [layout.size, layout.align])));
            if let Shape::Scalar(scalar) | Shape::Vector(scalar, _) | Shape::Enum(Some(scalar), _) = ty.shape {
                value = call!(with_scalar(value, scalar));
            }
            if let Shape::Pointer(element) | Shape::Array(element, _) = &ty.shape {
                value = call!(with_element(value, Ref(this.ty(element))));
            }
            value = match &ty.shape {
                Shape::Vector(_, lanes) => call!(with_count(value, lanes)),
                Shape::Array(_, Some(count)) => call!(with_count(value, count)),
                Shape::Record(record) => {
                    let fields = record.fields.iter().map(|it| call!(field(it.name, Ref(this.ty(&it.ty)), it.offset)));
                    call!(with_fields(value, Ref(Vec::from_iter(fields))))
                }
                Shape::Enum(_, enumerators) => {
                    let known = enumerators.iter().filter_map(|it| Some((&it.name, it.value?)));
                    call!(with_enumerators(value, Ref(Vec::from_iter(known))))
                }
                _ => value,
            };
            (quote!(Type), value)
        })
    }

    pub fn variables(&mut self, variables: &'m [Arc<Variable>]) -> Ident {
        self.intern(Key::Variables(variables), &|this| {
            let (count, names) = (Expr(variables.len()), variables.iter().map(|variable| this.variable(variable)));
            (quote!([&Variable; #count]), quote!([#(&#names),*]))
        })
    }

    fn variable(
        &mut self,
        variable @ Variable { name, spelling, ty, space, is_initialized, .. }: &'m Variable,
    ) -> Ident {
        self.intern(Key::Variable(variable), &|this| {
            (quote!(Variable), call!(variable(name, spelling, Ref(this.ty(ty)), space, is_initialized)))
        })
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
