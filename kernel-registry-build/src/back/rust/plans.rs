//! A pipeline's plan as static data.

use kernel_registry::pipeline::Input;
use proc_macro2::TokenStream;
use quote::quote;

use super::code::Code;
use super::docs;
use super::names::{self, Case, Ident};
use super::tokens::{Ref, call};
use crate::base::Map;
use crate::ir::{Module, Pipeline, Step};

/// The name of the static for each of the module's pipelines, given those of its kernels.
pub fn idents(module: &Module, kernels: &[Ident]) -> Vec<Ident> {
    let taken: Vec<_> = kernels.iter().filter(|_| !module.pipelines.is_empty()).map(Ident::as_str).collect();
    names::allocate(Case::Upper, &taken, module.pipelines.iter().map(|pipeline| format!("{} pipeline", pipeline.name)))
}

/// Writes a static for each of the module's pipelines, and gives their names. `kernels` has those of its kernels.
pub fn write(module: &Module, kernels: &[Ident], code: &mut Code) -> Vec<Ident> {
    let items: Map<_, _> = module.kernels.iter().map(|kernel| &*kernel.name).zip(kernels).collect();
    let idents = idents(module, kernels);
    for (Pipeline { name, fused, scratch, steps, .. }, ident) in module.pipelines.iter().zip(&idents) {
        let doc = format!("The pipeline {}: its fused kernel, and the plan of its split form.", docs::escape(name));
        let scratch = Vec::from_iter(scratch.iter().map(|(name, size)| call!(t::scratch(name, size))));
        let value = call!(t::pipeline(name, Ref(items[&**fused]), Ref(scratch), plan(steps, &items)));
        code.items(quote!(#[doc = #doc] pub static #ident: t::pipeline::Pipeline = #value;));
    }
    idents
}

fn plan(steps: &[Step], items: &Map<&str, &Ident>) -> TokenStream {
    let steps = steps.iter().map(|step| match step {
        Step::Launch(kernel, inputs) => {
            call!(Launch(Ref(items[&**kernel]), Ref(Vec::from_iter(inputs.iter().map(input)))))
        }
        Step::Loop(start, bound, body) => call!(Loop(start, input(bound), plan(body, items))),
    });
    quote!(&[#(t::pipeline::Step::#steps),*])
}

fn input(input: &Input) -> TokenStream {
    let variant = match input {
        Input::Argument(index) => call!(Argument(index)),
        Input::Scratch(index) => call!(Scratch(index)),
        Input::Counter(depth) => call!(Counter(depth)),
        Input::Constant(number) => call!(Constant(number)),
        _ => unreachable!("no plan is made with {input:?}"),
    };
    quote!(t::pipeline::Input::#variant)
}
