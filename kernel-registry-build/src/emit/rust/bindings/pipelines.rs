//! A pipeline's plan as static data, and the typed call that runs it in either form.

use kernel_registry::pipeline::Input;
use kernel_registry::{Language, Scalar};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Names;
use super::types::Types;
use super::{cuda, opencl};
use crate::collections::Map;
use crate::emit::rust::names::{self, Case};
use crate::emit::rust::{Code, docs};
use crate::model::{Kernel, Module, Passing, Pipeline, Shape, Step};

/// The name of the static for each of the module's pipelines, given those of its kernels.
pub fn idents(module: &Module, kernels: &[Ident]) -> Vec<Ident> {
    let taken: Vec<_> = kernels.iter().filter(|_| !module.pipelines.is_empty()).map(Ident::to_string).collect();
    let wanted: Vec<_> = module.pipelines.iter().map(|pipeline| format!("{} pipeline", pipeline.name)).collect();
    names::allocate(
        Case::Upper,
        &taken.iter().map(String::as_str).collect::<Vec<_>>(),
        wanted.iter().map(String::as_str),
    )
}

/// `kernels` names the module's kernels.
pub fn write_plan(pipeline: &Pipeline, ident: &Ident, module: &Module, kernels: &[Ident], code: &mut Code) {
    let items: Map<_, _> = module.kernels.iter().map(|kernel| &*kernel.name).zip(kernels).collect();
    let item = |name: &str| items.get(name).copied();
    let (name, fused, steps) = (&pipeline.name, item(&pipeline.fused), steps(&pipeline.steps, &item));
    let scratch = pipeline.scratch.iter().map(|(name, size)| quote!(t::pipeline::Scratch::new(#name, #size)));
    let doc = format!("The pipeline {}: its fused kernel, and the plan of its split form.", docs::escape(name));
    code.item(quote!(#[doc = #doc] pub static #ident: t::pipeline::Pipeline = t::pipeline::Pipeline::new(#name, &#fused, &[#(#scratch),*], #steps);));
}

fn steps<'a>(all: &[Step], item: &dyn Fn(&str) -> Option<&'a Ident>) -> TokenStream {
    let all = all.iter().map(|step| match step {
        Step::Launch(kernel, inputs) => {
            let (kernel, inputs) = (item(kernel), inputs.iter().map(input));
            quote!(t::pipeline::Step::Launch(&#kernel, &[#(#inputs),*]))
        }
        Step::Loop(start, bound, body) => {
            let (bound, body) = (input(bound), steps(body, item));
            quote!(t::pipeline::Step::Loop(#start, #bound, #body))
        }
    });
    quote!(&[#(#all),*])
}

/// Its `Debug` form is a variant with a number, which is Rust too.
fn input(input: &Input) -> TokenStream {
    format!("t::pipeline::Input::{input:?}").parse().unwrap_or_default()
}

/// `names` has the pipeline's static, its runner, and the arguments of `fused`.
pub fn write_runner(fused: &Kernel, names: &Names<'_>, language: Language, types: &Types<'_>, code: &mut Code) {
    let Names { kernel: item, launcher: runner, args } = names;
    let fields = names::arguments(fused);
    let arguments = fused.args.iter().zip(&fields);
    let integers = arguments.clone().map(|(arg, field)| match arg.ty.shape {
        // As a negative number it would mean no threads, or no turns of a loop.
        Shape::Scalar(Scalar::U64) => quote!((args.#field as i128).min(i64::MAX as i128) as i64),
        _ if arg.ty.is_integer() => quote!(args.#field as i64),
        _ => quote!(0),
    });
    let elided = fused.args.iter().any(|arg| arg.passing != Passing::Value).then(|| quote!(<'_>));
    let (runtime, stream, result, values): (_, _, _, Vec<_>) = match language {
        Language::OpenCl => (
            quote!(cl),
            quote!(&cl::opencl3::command_queue::CommandQueue),
            quote!(::core::option::Option<&cl::opencl3::event::Event>),
            arguments.map(|(arg, field)| opencl::argument(arg, field, None).1).collect(),
        ),
        _ => (
            quote!(cu),
            quote!(&::std::sync::Arc<cu::cudarc::driver::CudaStream>),
            quote!(()),
            arguments.map(|(arg, field)| cuda::argument(arg, field, types).1).collect(),
        ),
    };
    let doc = format!("Runs [`{item}`] in either form, and keeps its scratch buffers from one run to the next.");
    code.item(quote!(#[doc = #doc] #[derive(Debug)] pub struct #runner(#runtime::Runner);));
    code.item(quote! {
        impl #runner {
            #[doc = "Takes the pipeline's kernels from a program of its module."]
            pub fn new(program: &#runtime::Program) -> ::core::result::Result<Self, #runtime::Error> {
                #runtime::Runner::new(program, &#item).map(Self)
            }

            #[doc = "Enqueues the pipeline. Each thread id among the arguments is the number of threads along its axis.\n\n# Safety\n\nAs for a launch of the fused kernel. No thread may read what another writes."]
            pub unsafe fn run(&mut self, stream: #stream, form: t::pipeline::Form, args: #args #elided) -> ::core::result::Result<#result, #runtime::Error> {
                let integers = [#(#integers),*];
                unsafe { self.0.run(stream, form, &[#(#values),*], &integers) }
            }
        }
    });
}
