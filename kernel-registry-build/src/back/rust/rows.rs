//! The private statics for a model's signatures, arguments, variables and types, each written once.
//!
//! They are numbered before any code is written, so that threads can write them beside the items that name them.

use std::ops::Range;
use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::quote;

use super::code::Code;
use super::docs;
use super::names::Ident;
use super::tokens::{Expr, Ref, call};
use crate::base::hash::Map;
use crate::ir::{Arg, Kernel, Model, Passing, Shape, Type, Variable};

/// Each with the numbers of its parts.
#[derive(Default)]
pub struct Rows<'m> {
    rows: Map<Row<'m>, Vec<usize>>,
    /// By the address of a kernel.
    signatures: Map<usize, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Row<'m> {
    Type(&'m Type),
    Arg(&'m Arg),
    Signature(&'m [Arc<Arg>]),
    Variable(&'m Variable),
    Variables(&'m [Arc<Variable>]),
}

impl<'m> Rows<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut this = Self::default();
        for module in &model.modules {
            for kernel in &module.kernels {
                let signature = this.add(Row::Signature(&kernel.args));
                this.signatures.insert(std::ptr::from_ref(kernel).addr(), signature);
                this.add(Row::Variables(&kernel.shared));
            }
            this.add(Row::Variables(&module.variables));
            module.textures.iter().for_each(|texture| _ = this.add(Row::Type(&texture.ty)));
        }
        this
    }

    fn add(&mut self, row: Row<'m>) -> usize {
        self.rows.get_index_of(&row).unwrap_or_else(|| {
            let parts = match row {
                Row::Type(ty) => ty.parts().map(|part| self.add(Row::Type(part))).collect(),
                Row::Arg(Arg { ty, .. }) | Row::Variable(Variable { ty, .. }) => vec![self.add(Row::Type(ty))],
                Row::Signature(args) => args.iter().map(|arg| self.add(Row::Arg(arg))).collect(),
                Row::Variables(variables) => variables.iter().map(|it| self.add(Row::Variable(it))).collect(),
            };
            self.rows.insert_full(row, parts).0
        })
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn name(&self, row: Row<'m>) -> Ident {
        name(self.rows.get_index_of(&row).expect("all that the model has is numbered"))
    }

    pub fn signature(&self, kernel: &Kernel) -> usize {
        self.signatures[&std::ptr::from_ref(kernel).addr()]
    }

    /// `macros` gets the long signatures for the docs, which only rustdoc expands.
    pub fn write(&self, range: Range<usize>, code: &mut Code, macros: &mut Code) {
        for (index, (row, parts)) in range.clone().zip(&self.rows[range]) {
            let (count, parts) = (Expr(parts.len()), Vec::from_iter(parts.iter().map(|&part| name(part))));
            let name = name(index);
            code.row(match *row {
                Row::Type(it) => {
                    let value = ty(it, &parts);
                    quote!(pub static #name: Type = #value;)
                }
                Row::Arg(it) => {
                    let value = arg(it, Ref(&parts[0]));
                    quote!(pub static #name: &Arg = &#value;)
                }
                Row::Variable(it) => {
                    let value = call!(variable(it.name, it.spelling, Ref(&parts[0]), it.space, it.is_initialized));
                    quote!(pub static #name: Variable = #value;)
                }
                Row::Signature(args) => {
                    if let Some(name) = docs::tail_macro(args, index) {
                        let text = docs::kernel_tail(args, false);
                        macros.row(quote!(#[cfg(doc)] macro_rules! #name { () => { #text }; }));
                    }
                    quote!(pub static #name: [&Arg; #count] = [#(#parts),*];)
                }
                Row::Variables(_) => quote!(pub static #name: [&Variable; #count] = [#(&#parts),*];),
            });
        }
    }
}

pub fn name(row: usize) -> Ident {
    Ident::numbered("R", row)
}

fn arg(arg @ Arg { name, spelling, .. }: &Arg, ty: Ref<&Ident>) -> TokenStream {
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
    if let Some(axis) = arg.extent { call!(with_extent(value, axis)) } else { value }
}

fn ty(ty: &Type, parts: &[Ident]) -> TokenStream {
    let mut value = call!(ty(ty.name, ty.kind(), ty.layout.map(|layout| [layout.size, layout.align])));
    if let Shape::Scalar(scalar) | Shape::Vector(scalar, _) | Shape::Enum(Some(scalar), _) = ty.shape {
        value = call!(with_scalar(value, scalar));
    }
    if let Shape::Pointer(_) | Shape::Array(..) = ty.shape {
        value = call!(with_element(value, Ref(&parts[0])));
    }
    match &ty.shape {
        Shape::Vector(_, lanes) => call!(with_count(value, lanes)),
        Shape::Array(_, Some(count)) => call!(with_count(value, count)),
        Shape::Record(record) => {
            let fields = record.fields.iter().zip(parts).map(|(it, ty)| call!(field(it.name, Ref(ty), it.offset)));
            call!(with_fields(value, Ref(Vec::from_iter(fields))))
        }
        Shape::Enum(_, enumerators) => {
            let known = enumerators.iter().filter_map(|it| Some((&it.name, it.value?)));
            call!(with_enumerators(value, Ref(Vec::from_iter(known))))
        }
        _ => value,
    }
}
