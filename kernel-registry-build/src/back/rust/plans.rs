//! The plans of pipelines, chains and classes as static data.

use kernel_registry::pipeline::Input;
use proc_macro2::TokenStream;
use quote::quote;

use super::code::Code;
use super::docs;
use super::names::{self, Case, Ident};
use super::tokens::{Expr, Ref, call, qualified};
use crate::base::Map;
use crate::ir::{Chain, Class, Loop, Method, Module, Pipeline, Step};

/// The name of the static for each of the module's pipelines, given those of its kernels.
pub fn idents(module: &Module, kernels: &[Ident]) -> Vec<Ident> {
    let taken: Vec<_> = kernels.iter().filter(|_| !module.pipelines.is_empty()).map(Ident::as_str).collect();
    names::allocate(Case::Upper, &taken, module.pipelines.iter().map(|pipeline| format!("{} pipeline", pipeline.name)))
}

/// Writes a static for each of the module's pipelines, and gives their names. `kernels` has those of its kernels.
pub fn write(module: &Module, kernels: &[Ident], code: &mut Code) -> Vec<Ident> {
    let items: Map<_, _> = module.kernels.iter().map(|kernel| &*kernel.name).zip(kernels).collect();
    let idents = idents(module, kernels);
    for (Pipeline { name, fused, scratch, steps, wrapping_bounds }, ident) in module.pipelines.iter().zip(&idents) {
        let doc = format!("The pipeline {}: its fused kernel, and the plan of its split form.", docs::escape(name));
        let scratch = Vec::from_iter(scratch.iter().map(|(name, size)| call!(t::scratch(name, size))));
        let mut value = call!(t::pipeline(name, Ref(items[&**fused]), Ref(scratch), plan(steps, &items)));
        if !wrapping_bounds.is_empty() {
            value = call!(t::with_wrapping_bounds(value, Ref(wrapping_bounds)));
        }
        code.items(quote!(#[doc = #doc] pub static #ident: t::pipeline::Pipeline = #value;));
    }
    idents
}

/// The fields of the module's details for its chains and classes. `kernels` has the names of its kernels' statics.
pub fn chains_and_classes(module: &Module, kernels: &[Ident]) -> TokenStream {
    let items: Map<_, _> = module.kernels.iter().map(|kernel| &*kernel.name).zip(kernels).collect();
    let item = |name: &str| Expr(Ref(items[name]));
    let of_loop = |Loop { kernel, group, join }: &Loop| {
        let (kernel, group, join) = (item(kernel), Expr(group), qualified(join.as_deref().map(|it| item(it).0)));
        quote!(t::chain::Loop { kernel: #kernel, group: &#group, join: #join })
    };
    let chains = module.chains.iter().map(|Chain { name, control, frame_size, loops, .. }| {
        let (control, size, loops) = (item(control), Expr(frame_size), loops.iter().map(of_loop));
        quote!(t::chain::Chain { name: #name, control: #control, frame_size: #size, loops: &[#(#loops),*] })
    });
    let of_method = |Method { name, function, parameters, .. }: &Method| {
        let parameters = Expr(parameters);
        quote!(t::chain::Method { name: #name, function: #function, parameters: #parameters })
    };
    let classes = module.classes.iter().map(|Class { name, constructor, methods, .. }| {
        let (constructor, methods) = (item(constructor), methods.iter().map(of_method));
        quote!(t::chain::Class { name: #name, constructor: #constructor, methods: &[#(#methods),*] })
    });
    quote!(chains: &[#(#chains),*], classes: &[#(#classes),*],)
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
