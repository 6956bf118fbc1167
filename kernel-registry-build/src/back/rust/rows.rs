//! The private statics for a model's signatures, arguments, variables and types, each written once.
//!
//! They are numbered before any code is written, so that threads can write them beside the items that name them.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::quote;

use super::code::Code;
use super::docs;
use super::names::Ident;
use super::tokens::{Expr, Ref, call};
use crate::base::Map;
use crate::ir::{Arg, Kernel, Model, Passing, Shape, Type, Variable};

#[derive(Default)]
pub struct Rows<'m> {
    /// Each with the numbers of its parts, and how many things it stands for.
    rows: Map<(Row<'m>, Vec<usize>), usize>,
    /// By the address of what a row stands for, which spares comparing it again.
    numbers: Map<usize, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Row<'m> {
    Type(&'m Type),
    Arg(&'m Arg),
    Signature,
    Variable(&'m Variable),
    Variables,
}

impl<'m> Rows<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut this = Self::default();
        for module in &model.modules {
            for Kernel { args, presumed, shared, targets, .. } in &module.kernels {
                let arg = |this: &mut Self, it: &'m Arg| this.add(it, Row::Arg(it), |this| vec![this.ty(&it.ty)]);
                for args in [args].into_iter().chain(presumed) {
                    this.add(args, Row::Signature, |this| args.iter().map(|it| arg(this, it)).collect());
                }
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
        this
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
        let entry = self.rows.entry((row, parts));
        let number = entry.index();
        *entry.or_default() += 1;
        self.numbers.insert(ptr::from_ref(of).addr(), number);
        number
    }

    /// The macro for the docs of a signature that too many kernels have to repeat it. Only rustdoc expands it.
    pub fn doc_macro(&self, signature: usize) -> Option<Ident> {
        (self.rows[signature] > 8).then(|| Ident::numbered("__signature_", signature))
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// That of a type, of a kernel's arguments or of a list of variables, as it stands in the model.
    pub fn number<T>(&self, of: &T) -> usize {
        self.numbers[&ptr::from_ref(of).addr()]
    }

    /// The static of a type, as it stands in the model.
    pub fn of_type(&self, ty: &Type) -> Ident {
        name(self.number(ty))
    }

    pub fn write(&self, range: Range<usize>, code: &mut Code, macros: &mut Code) {
        for (index, ((row, numbers), _)) in range.clone().zip(&self.rows[range]) {
            let (count, parts) = (Expr(numbers.len()), Vec::from_iter(numbers.iter().map(|&part| name(part))));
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
                Row::Signature => {
                    if let Some(name) = self.doc_macro(index) {
                        let arg = |&number: &usize| match self.rows.keys()[number] {
                            (Row::Arg(arg), _) => Some(arg),
                            _ => None,
                        };
                        let text = docs::kernel_tail(numbers.iter().filter_map(arg), false);
                        macros.row(quote!(#[cfg(doc)] macro_rules! #name { () => { #text }; }));
                    }
                    quote!(pub static #name: [&Arg; #count] = [#(#parts),*];)
                }
                Row::Variables => quote!(pub static #name: [&Variable; #count] = [#(&#parts),*];),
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
