//! The private tables of a model's signatures, arguments, variables and types, each written once.
//!
//! They are numbered before any code is written, so that threads can write them beside the items that name them.

use std::ptr;
use std::sync::Arc;

use kernel_registry::__private::CHUNK;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::code::Code;
use super::docs;
use super::names::Ident;
use super::tokens::{Expr, Ref, call};
use crate::base::Map;
use crate::ir::{Arg, Kernel, Model, Passing, Shape, Type, Variable};

#[derive(Default)]
pub struct Rows<'m> {
    /// Each with the numbers of its parts, and its index in its table.
    rows: Map<(Row<'m>, Vec<usize>), usize>,
    /// The numbers of the rows of each table.
    tables: [Vec<usize>; TABLES.len()],
    /// By the address of what a row stands for, which spares comparing it again.
    numbers: Map<usize, usize>,
    /// The same by the addresses of its arguments, which the reader shares among kernels.
    signatures: Map<Vec<usize>, usize>,
    /// How many have each signature.
    kernels: Map<usize, usize>,
    doc_attributes: Map<usize, String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Row<'m> {
    Type(&'m Type),
    Arg(&'m Arg),
    Signature,
    Variable(&'m Variable),
    Variables,
}

/// How the names of each table's statics begin. One holds a chunk of its rows.
const TABLES: [&str; 5] = ["TYPES", "ARGS", "SIGNATURES", "VARIABLES", "LISTS"];

impl Row<'_> {
    fn table(self) -> usize {
        match self {
            Self::Type(_) => 0,
            Self::Arg(_) => 1,
            Self::Signature => 2,
            Self::Variable(_) => 3,
            Self::Variables => 4,
        }
    }
}

impl<'m> Rows<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut this = Self::default();
        for module in &model.modules {
            for Kernel { args, presumed, shared, targets, .. } in &module.kernels {
                [args].into_iter().chain(presumed).for_each(|args| this.signature(args));
                this.variables(shared);
                targets.iter().filter(|it| it.shared != *shared).for_each(|it| this.variables(&it.shared));
            }
            this.variables(&module.variables);
            module
                .targets
                .iter()
                .filter(|it| it.variables != module.variables)
                .for_each(|it| this.variables(&it.variables));
            module.textures.iter().for_each(|texture| _ = this.ty(&texture.ty));
        }
        let attribute = |name| Code::of(quote!(#[cfg_attr(doc, doc = #name!())]));
        this.doc_attributes =
            this.kernels.keys().filter_map(|&it| Some((it, attribute(this.doc_macro(it)?)))).collect();
        this
    }

    fn signature(&mut self, args: &'m Vec<Arc<Arg>>) {
        let addresses = Vec::from_iter(args.iter().map(|arg| Arc::as_ptr(arg).addr()));
        let number = self.signatures.get(&addresses).copied().unwrap_or_else(|| {
            let arg = |this: &mut Self, it: &'m Arg| this.add(it, Row::Arg(it), |this| vec![this.ty(&it.ty)]);
            let number = self.add(args, Row::Signature, |this| args.iter().map(|it| arg(this, it)).collect());
            self.signatures.insert(addresses, number);
            number
        });
        self.numbers.insert(ptr::from_ref(args).addr(), number);
        *self.kernels.entry(number).or_default() += 1;
    }

    fn ty(&mut self, ty: &'m Type) -> usize {
        self.add(ty, Row::Type(ty), |this| ty.parts().map(|part| this.ty(part)).collect())
    }

    fn variables(&mut self, list: &'m Vec<Arc<Variable>>) {
        let variable =
            |this: &mut Self, it: &'m Variable| this.add(it, Row::Variable(it), |this| vec![this.ty(&it.ty)]);
        if !list.is_empty() {
            self.add(list, Row::Variables, |this| list.iter().map(|it| variable(this, it)).collect());
        }
    }

    fn add<T>(&mut self, of: &T, row: Row<'m>, parts: impl FnOnce(&mut Self) -> Vec<usize>) -> usize {
        if let Some(&number) = self.numbers.get(&ptr::from_ref(of).addr()) {
            return number;
        }
        let parts = parts(self);
        let (entry, table) = (self.rows.entry((row, parts)), &mut self.tables[row.table()]);
        let number = entry.index();
        entry.or_insert_with(|| {
            table.push(number);
            table.len() - 1
        });
        self.numbers.insert(ptr::from_ref(of).addr(), number);
        number
    }

    /// That of a type, of a kernel's arguments or of a list of variables, as it stands in the model.
    pub fn number<T>(&self, of: &T) -> usize {
        self.numbers[&ptr::from_ref(of).addr()]
    }

    /// The same as an expression in the tables' module.
    pub fn reference<T>(&self, of: &T) -> TokenStream {
        self.row(self.number(of))
    }

    /// The line that adds the docs of a signature which too many kernels have to repeat it. Only rustdoc heeds it.
    pub fn doc_attribute(&self, signature: usize) -> Option<&str> {
        self.doc_attributes.get(&signature).map(String::as_str)
    }

    fn doc_macro(&self, signature: usize) -> Option<Ident> {
        (self.kernels[&signature] > 8).then(|| Ident::numbered("__signature_", self.rows[signature]))
    }

    fn row(&self, number: usize) -> TokenStream {
        let ((row, parts), index, length) = (self.entry(number), self.rows[number], |&it: &usize| self.parts(it).len());
        let (name, at) = (Ident::numbered(TABLES[row.table()], index / CHUNK), Expr(index % CHUNK));
        match row {
            Row::Signature => {
                let start: usize = self.tables[row.table()][index - index % CHUNK..index].iter().map(length).sum();
                call!(part(Ref(name), start, parts.len()))
            }
            Row::Variables => quote!(#name[#at]),
            _ => quote!(&#name[#at]),
        }
    }

    fn entry(&self, number: usize) -> &(Row<'m>, Vec<usize>) {
        self.rows.get_index(number).expect("it is the number of a row").0
    }

    fn parts(&self, number: usize) -> &[usize] {
        &self.entry(number).1
    }

    /// The numbers of the rows of each static.
    pub fn chunks(&self) -> Vec<&[usize]> {
        self.tables.iter().flat_map(|table| table.chunks(CHUNK)).collect()
    }

    pub fn write(&self, chunk: &[usize], code: &mut Code, macros: &mut Code) {
        let first = self.entry(chunk[0]).0;
        let (name, count) = (Ident::numbered(TABLES[first.table()], self.rows[chunk[0]] / CHUNK), Expr(chunk.len()));
        let ty = match first {
            Row::Type(_) => quote!(Type),
            Row::Arg(_) => quote!(Arg),
            Row::Signature => return self.write_signatures(&name, chunk, code, macros),
            Row::Variable(_) => quote!(Variable),
            Row::Variables => quote!(&[&Variable]),
        };
        code.list(quote!(static #name: [#ty; #count]), chunk.iter().map(|&number| self.value(number)));
    }

    /// The static by which signatures find their arguments.
    pub fn write_index(&self, code: &mut Code) {
        let names = (0..self.tables[1].len().div_ceil(CHUNK)).map(|chunk| Ident::numbered(TABLES[1], chunk));
        code.row(quote!(static ARGS: &[&[Arg]] = &[#(&#names),*];));
    }

    fn value(&self, number: usize) -> TokenStream {
        let parts = Vec::from_iter(self.parts(number).iter().map(|&part| self.row(part)));
        match self.entry(number).0 {
            Row::Type(it) => ty(it, &parts),
            Row::Arg(it) => arg(it, &parts[0]),
            Row::Variable(it) => call!(variable(it.name, it.spelling, parts[0], it.space, it.is_initialized)),
            Row::Signature | Row::Variables => quote!(&[#(#parts),*]),
        }
    }

    fn write_signatures(&self, name: &Ident, chunk: &[usize], code: &mut Code, macros: &mut Code) {
        let mut indices = Vec::new();
        for &number in chunk {
            self.parts(number).iter().for_each(|&arg| indices.extend((self.rows[arg] as u32).to_le_bytes()));
            let args = self.parts(number).iter().filter_map(|&part| match *self.entry(part) {
                (Row::Arg(arg), _) => Some(arg),
                _ => None,
            });
            if let Some(name) = self.doc_macro(number) {
                let text = docs::kernel_tail(args, false);
                macros.row(quote!(macro_rules! #name { () => { #text }; }));
            }
        }
        let (count, indices) = (Expr(indices.len() / size_of::<u32>()), Literal::byte_string(&indices));
        code.row(quote!(static #name: [&Arg; #count] = pick(ARGS, #indices);));
    }
}

fn arg(arg @ Arg { name, spelling, .. }: &Arg, ty: &TokenStream) -> TokenStream {
    let mut value = match arg.passing {
        Passing::Value => call!(value(name, spelling, ty)),
        Passing::Pointer { space, is_const, is_restrict } => {
            call!(pointer(name, spelling, ty, space, is_const, is_restrict))
        }
        Passing::Image(access) | Passing::Pipe(access) => call!(object(name, spelling, ty, arg.kind(), Some(access))),
        Passing::Sampler => call!(object(name, spelling, ty, arg.kind(), quote!(None))),
    };
    if let Some(it) = arg.resource {
        let descriptor = Expr(it.descriptor());
        let resource =
            call!(resource(it.set(), it.binding(), quote!(spirv::#descriptor), it.count(), it.is_read_only()));
        value = call!(with_resource(value, Ref(resource)));
    }
    if !arg.aliases.is_empty() {
        value = call!(with_aliases(value));
    }
    if let Some(axis) = arg.extent { call!(with_extent(value, axis)) } else { value }
}

fn ty(ty: &Type, parts: &[TokenStream]) -> TokenStream {
    let mut value = call!(ty(ty.name, ty.kind(), ty.layout.map(|layout| [layout.size, layout.align])));
    if let Shape::Scalar(scalar) | Shape::Vector(scalar, _) | Shape::Enum(Some(scalar), _) = ty.shape {
        value = call!(with_scalar(value, scalar));
    }
    if let Shape::Pointer(_) | Shape::Array(..) = ty.shape {
        value = call!(with_element(value, parts[0]));
    }
    match &ty.shape {
        Shape::Vector(_, lanes) => call!(with_count(value, lanes)),
        Shape::Array(_, Some(count)) => call!(with_count(value, count)),
        Shape::Record(record) => {
            let fields = record.fields.iter().zip(parts).map(|(it, ty)| call!(field(it.name, ty, it.offset)));
            call!(with_fields(value, Ref(Vec::from_iter(fields))))
        }
        Shape::Enum(_, enumerators) => {
            let known = enumerators.iter().filter_map(|it| Some((&it.name, it.value?)));
            call!(with_enumerators(value, Ref(Vec::from_iter(known))))
        }
        _ => value,
    }
}
