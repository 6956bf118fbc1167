//! The contracts as data. They are constants, so that rustc sees their values wherever `run` is called.

use kernel_registry::__private::contract::{Source, Term};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::tokens::{Expr, Ref, call};
use super::{Code, Ident};
use crate::base::Set;
use crate::ir::Model;
use crate::ir::contract::{Contract, Formula, Memory};

/// Each once.
pub struct Contracts<'m>(Set<&'m Contract>);

impl<'m> Contracts<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self(model.modules.iter().flat_map(|module| &module.kernels).filter_map(|it| it.contract.as_deref()).collect())
    }

    pub fn name(&self, contract: &Contract) -> Ident {
        Ident::numbered("CONTRACT_", self.0.get_index_of(contract).expect("all contracts of the model are listed"))
    }

    /// For the tables' module.
    pub fn write(&self, code: &mut Code) {
        for contract in &self.0 {
            let (name, value) = (self.name(contract), value(contract));
            code.row(quote!(const #name: contract::Contract = #value;));
        }
    }
}

fn value(contract: &Contract) -> TokenStream {
    let Contract { is_trusted, checks_bounds, inputs, conditions, threads, work_group, memory: all, shared, .. } =
        contract;
    let [conditions, threads, work_group] =
        [conditions, threads, work_group].map(|all| Expr(Vec::from_iter(all.iter().map(formula))));
    let inputs = Expr(Vec::from_iter(inputs.iter().map(|(text, it)| (text, source(*it)))));
    let shared = Expr(Vec::from_iter(shared.iter().map(|(length, unit)| (formula(length), unit))));
    let memory = all.iter().map(memory);
    quote! {
        contract::Contract {
            is_trusted: #is_trusted, checks_bounds: #checks_bounds, inputs: &#inputs, conditions: &#conditions,
            threads: &#threads, work_group: &#work_group, memory: &[#(#memory),*], shared: &#shared
        }
    }
}

fn memory(Memory { arg, least, head, unit, is_nullable, is_read, is_written }: &Memory) -> TokenStream {
    let least = formula(least.as_ref().unwrap_or(&Formula { text: "0".into(), terms: vec![Term::Number(0)] }));
    let (arg, head, unit) = (Expr(arg), Expr(head), Expr(unit));
    quote! {
        contract::Memory {
            arg: #arg, least: #least, head: #head, unit: #unit, is_nullable: #is_nullable, is_read: #is_read,
            is_written: #is_written
        }
    }
}

fn formula(Formula { text, terms }: &Formula) -> TokenStream {
    let term = |term: &Term| match term {
        Term::Number(number) => call!(contract::Term::Number(number)),
        Term::Input(index) => call!(contract::Term::Input(index)),
        Term::Apply(operator) => {
            let operator = format_ident!("{}", format!("{operator:?}"));
            quote!(contract::Term::Apply(contract::Operator::#operator))
        }
        Term::Choose => quote!(contract::Term::Choose),
    };
    call!(contract::Formula(text, Ref(Vec::from_iter(terms.iter().map(term)))))
}

fn source(source: Source) -> TokenStream {
    match source {
        Source::Value(arg, offset, scalar) => call!(contract::Source::Value(arg, offset, scalar)),
        Source::Length(memory) => call!(contract::Source::Length(memory)),
        Source::Extent(arg, axis) => call!(contract::Source::Extent(arg, axis)),
        Source::Constant(id) => call!(contract::Source::Constant(id)),
    }
}

/// The marker that tells a launcher whether its `run` is safe. It is a name in the runtime's `__private`.
pub fn trust(contract: &Contract) -> TokenStream {
    if contract.is_trusted { quote!(Trusted) } else { quote!(Checked) }
}
