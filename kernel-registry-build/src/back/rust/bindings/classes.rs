//! A struct for each chain and each class, which hands its arguments and members to the runtime's runner.

use std::sync::Arc;

use kernel_registry::__private::chain::{DATA, SIZES};
use proc_macro2::TokenStream;
use quote::quote;

use super::Types;
use super::launchers::{Argument, Queue, Runtime};
use super::signatures::Launcher;
use crate::back::rust::{Case, Expr, Ident, docs, names};
use crate::base::Map;
use crate::ir::{Arg, Chain, Class, Kernel, Method, Module};

/// The chains and classes of a module whose kernels all have launchers.
#[derive(Default)]
pub struct Classes<'a> {
    /// Each with its index in the module.
    chains: Vec<(usize, &'a Chain, Call<'a>)>,
    classes: Vec<(usize, &'a Class, &'a Kernel, Vec<Call<'a>>)>,
    /// For each class its own and one for each method's arguments, and then two for each chain.
    pub idents: Vec<Ident>,
}

/// A function as its caller sees it.
struct Call<'a> {
    kernel: &'a Kernel,
    /// How many of the kernel's parameters are the function's own.
    parameters: usize,
    is_pipeline: bool,
}

pub fn is_method(module: &Module, function: &str) -> bool {
    module.classes.iter().flat_map(|class| &class.methods).any(|method| method.function == function)
}

impl<'a> Classes<'a> {
    /// `taken` has the names of the module's other types.
    pub fn new(module: &'a Module, launchers: &[Option<Launcher>], taken: &[&str]) -> Self {
        if module.chains.is_empty() && module.classes.is_empty() {
            return Self::default();
        }
        let is_typed = |kernel: &Kernel| !kernel.bound_args().iter().any(|arg| arg.payload().lacks_size());
        let all = module.kernels.iter().zip(launchers);
        let kernels: Map<_, _> = all.map(|(it, own)| (&*it.name, own.map(|_| it).filter(|it| is_typed(it)))).collect();
        let kernel = |name: &str| kernels.get(name).copied().flatten();
        let of_method = |Method { function, parameters, .. }: &Method| {
            let fused = module.pipelines.iter().find(|it| it.name == *function).map(|it| &it.fused);
            let control = module.chains.iter().find(|it| it.name == *function).map(|it| &it.control);
            Some(Call { kernel: kernel(control.or(fused)?)?, parameters: *parameters, is_pipeline: control.is_none() })
        };
        let classes = Vec::from_iter(module.classes.iter().enumerate().filter_map(|(index, class)| {
            let calls = class.methods.iter().map(of_method).collect::<Option<_>>()?;
            Some((index, class, kernel(&class.constructor)?, calls))
        }));
        let chains = Vec::from_iter(module.chains.iter().enumerate().filter_map(|(index, chain)| {
            let kernel = kernel(&chain.control).filter(|_| !is_method(module, &chain.name))?;
            Some((index, chain, Call { kernel, parameters: kernel.bound_args().len() - 2, is_pipeline: false }))
        }));
        let mut wanted = Vec::new();
        for (_, Class { name, methods, .. }, ..) in &classes {
            wanted.push(name.clone());
            wanted.extend(methods.iter().map(|method| format!("{name} {} args", method.name)));
        }
        wanted.extend(chains.iter().flat_map(|(_, it, _)| ["chain", "args"].map(|end| format!("{} {end}", it.name))));
        Self { chains, classes, idents: names::allocate(Case::Camel, taken, wanted) }
    }

    pub fn write(&self, runtime: &dyn Runtime, types: &Types<'_>) -> TokenStream {
        let (mut items, mut idents) = (TokenStream::new(), &self.idents[..]);
        let Some(queue) = runtime.queue().filter(|_| !idents.is_empty()) else { return items };
        let writer = Writer { runtime, types, alias: runtime.alias(), queue };
        for (index, class, constructor, calls) in &self.classes {
            let own;
            (own, idents) = idents.split_at(1 + calls.len());
            items.extend(writer.class(*index, class, constructor, calls, own));
        }
        for ((index, chain, call), own) in self.chains.iter().zip(idents.chunks(2)) {
            items.extend(writer.chain(*index, chain, call, &own[0], &own[1]));
        }
        items
    }
}

struct Writer<'a> {
    runtime: &'a dyn Runtime,
    types: &'a Types<'a>,
    alias: TokenStream,
    queue: Queue,
}

/// The struct of a function's own arguments.
struct Arguments {
    definition: TokenStream,
    parameter: TokenStream,
    /// The expression that hands them to the runtime.
    values: TokenStream,
}

impl Writer<'_> {
    fn chain(&self, index: usize, chain: &Chain, call: &Call<'_>, name: &Ident, args: &Ident) -> TokenStream {
        let Self { alias, queue: Queue { generics, parameter: queue, value: lent }, .. } = self;
        let Arguments { definition, parameter, values } = self.arguments(call, args, &format!("{name}::run"));
        let (index, doc) = (Expr(index), doc(&chain.doc, "Runs the loops of", &chain.name));
        quote! {
            #definition
            #[doc = #doc]
            #[derive(Debug)]
            pub struct #name(t::ChainRunner<#alias::Backend>);
            impl #name {
                /// Takes the chain's kernels from a program of its module.
                pub fn new(program: &#alias::Program) -> t::Result<Self, #alias::Error> {
                    t::ChainRunner::new(program, &t::chain::chains(&MODULE)[#index]).map(Self)
                }

                t::waiting_method! {
                    /// Runs the function.
                    fn run [#generics] (&mut self, #queue, #parameter) -> #alias::Error { self.0.run(#lent, #values) }
                }
            }
        }
    }

    /// `idents` has the class's name, and then those of its methods' arguments.
    fn class(
        &self,
        index: usize,
        class: &Class,
        constructor: &Kernel,
        calls: &[Call<'_>],
        idents: &[Ident],
    ) -> TokenStream {
        let Self { alias, queue: Queue { generics, parameter: queue, value: lent }, .. } = self;
        let (name, members) = (&idents[0], constructor.bound_args());
        let data = Vec::from_iter(members.iter().filter(|it| it.name == DATA).map(|it| self.types.payload(it)));
        let containers = Vec::from_iter(members.iter().filter(|it| ![DATA, SIZES].contains(&&*it.name)));
        let reserved = ["kgen_object", "data"];
        let fields = names::allocate(Case::Field, &reserved[..=data.len()], containers.iter().map(|it| &it.name));
        let declare = |(arg, field): (&&Arc<Arg>, &Ident)| {
            let (doc, element) = (doc("", "The container", &arg.name), self.types.payload(arg));
            quote!(#[doc = #doc] pub #field: #alias::Vector<#element>,)
        };
        let (data_field, own_data) =
            if data.is_empty() { (quote!(), quote!(())) } else { (quote!(data), quote!(self.data)) };
        let members = quote!(t::Members::new(&mut #own_data, &mut [#(#alias::storage(&mut self.#fields)),*]));

        let (mut definitions, mut methods) = (TokenStream::new(), TokenStream::new());
        let functions = names::allocate(Case::Snake, &["new"], class.methods.iter().map(|it| &it.name));
        for (at, (method, call)) in class.methods.iter().zip(calls).enumerate() {
            let (function, doc) = (&functions[at], doc(&method.doc, "Runs the method", &method.name));
            let Arguments { definition, parameter, values } =
                self.arguments(call, &idents[at + 1], &format!("{name}::{function}"));
            let parameter = (call.parameters > 0).then(|| definitions.extend(definition)).map(|()| parameter);
            let form_parameter = call.is_pipeline.then(|| quote!(form: t::pipeline::Form,));
            let (at, form) = (Expr(at), if call.is_pipeline { quote!(form) } else { quote!(t::pipeline::Form::Fused) });
            methods.extend(quote! {
                t::waiting_method! {
                    #[doc = #doc]
                    fn #function [#generics] (&mut self, #queue, #form_parameter #parameter) -> #alias::Error {
                        self.kgen_object.call(#at, #lent, #form, #values, #members)
                    }
                }
            });
        }

        let (index, doc) = (Expr(index), doc(&class.doc, "An object on the device of the class", &class.name));
        let data_ident = data.first().map(|_| Ident::numbered("data", ""));
        let public = Vec::from_iter(data_ident.iter().chain(&fields));
        let (shown, labels) = (name.as_str(), public.iter().map(|it| it.as_str()));
        let declarations = containers.iter().zip(&fields).map(declare);
        quote! {
            #definitions
            #[doc = #doc]
            pub struct #name {
                #(
                    /// The members that are no containers. Each method sends them to the device, and reads them back.
                    pub data: #data,
                )*
                #(#declarations)*
                kgen_object: t::Object<#alias::Backend>,
            }
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.debug_struct(#shown) #(.field(#labels, &self.#public))* .finish_non_exhaustive()
                }
            }
            impl #name {
                /// Takes the class's kernels from a program of its module, and gives the members their first values.
                pub fn new<#generics>(program: &#alias::Program, #queue) -> t::Result<Self, #alias::Error> {
                    t::constructor!(#alias, program, #lent, &t::chain::classes(&MODULE)[#index], kgen_object, [#data_field], [#(#fields),*])
                }

                #methods
            }
        }
    }

    /// `user` is the path of the method that takes it.
    fn arguments(&self, call: &Call<'_>, name: &Ident, user: &str) -> Arguments {
        let (args, fields) = (&call.kernel.bound_args()[..call.parameters], names::arguments(call.kernel));
        let (mut declarations, mut values) = (TokenStream::new(), Vec::new());
        for (arg, field) in args.iter().zip(&fields) {
            let Argument { ty, value } = self.runtime.argument(arg, field, self.types.payload(arg));
            let doc = docs::escape(&arg.declaration);
            declarations.extend(quote!(#[doc = #doc] pub #field: #ty,));
            values.push(value);
        }
        let borrows = args.iter().any(|arg| self.runtime.borrows(arg));
        let (declared, elided) = if borrows { (quote!(<'a>), quote!(<'_>)) } else { Default::default() };
        let doc = format!("The arguments of [`{user}`].");
        Arguments {
            definition: quote!(#[doc = #doc] pub struct #name #declared { #declarations }),
            parameter: quote!(args: #name #elided),
            values: quote!(&[#(#values),*]),
        }
    }
}

/// The comment of the source, or else a sentence that ends in the name.
fn doc(comment: &str, start: &str, name: &str) -> String {
    if comment.is_empty() { format!("{start} {}.", docs::escape(name)) } else { docs::escape(comment) }
}
