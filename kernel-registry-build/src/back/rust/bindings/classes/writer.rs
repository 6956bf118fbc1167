//! The struct of a chain or a class, which hands its arguments and members to the runtime's runner.

use std::sync::Arc;

use kernel_registry::__private::chain::{DATA, SIZES};
use proc_macro2::TokenStream;
use quote::quote;

use super::Call;
use crate::back::rust::{Argument, Case, Expr, Ident, Queue, Runtime, Types, contracts, docs, names};
use crate::ir::{Arg, Chain, Class, Kernel};

pub struct Writer<'a> {
    pub runtime: &'a dyn Runtime,
    pub types: &'a Types<'a>,
    pub alias: TokenStream,
    pub queue: Queue,
}

/// The struct of a function's own arguments.
struct Arguments {
    definition: TokenStream,
    parameter: TokenStream,
    /// The expression that hands them to the runtime.
    values: TokenStream,
}

impl Writer<'_> {
    pub fn chain(&self, index: usize, chain: &Chain, call: &Call<'_>, name: &Ident, args: &Ident) -> TokenStream {
        let Self { alias, queue: Queue { generics, parameter: queue, value: lent }, .. } = self;
        let Arguments { definition, parameter, values } = self.arguments(call, args, &format!("{name}::run"));
        let (index, doc) = (Expr(index), doc(&chain.doc, "Runs the loops of", &chain.name));
        let trust = call.kernel.contract.as_deref().map(contracts::trust);
        let run = trust.as_ref().map_or(quote!(run), |trust| quote!(run_checked::<t::#trust>));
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

                t::waiting_method! { #trust
                    /// Runs the function, once the call is checked against any contract that it has.
                    fn run [#generics] (&mut self, #queue, #parameter) -> #alias::Error { self.0.#run(#lent, #values) }
                }
            }
        }
    }

    /// `idents` has the class's name, and then those of its methods' arguments.
    pub fn class(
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
        let data_ident = data.first().map(|_| Ident::own("data"));
        let own_data = data_ident.as_ref().map_or(quote!(()), |data| quote!(self.#data));
        let members = quote!(t::Members::new(&mut #own_data, &mut [#(#alias::storage(&mut self.#fields)),*]));
        let (definitions, methods) = self.methods(class, calls, idents, &members);
        let (index, doc) = (Expr(index), doc(&class.doc, "An object on the device of the class", &class.name));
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
                    t::constructor!(#alias, program, #lent, &t::chain::classes(&MODULE)[#index], kgen_object, [#data_ident], [#(#fields),*])
                }

                #methods
            }
        }
    }

    /// The structs of their arguments, and the methods. `members` hands the object's fields to the runtime.
    fn methods(
        &self,
        class: &Class,
        calls: &[Call<'_>],
        idents: &[Ident],
        members: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let Self { alias, queue: Queue { generics, parameter: queue, value: lent }, .. } = self;
        let (mut definitions, mut methods) = (TokenStream::new(), TokenStream::new());
        let functions = names::allocate(Case::Snake, &["new"], class.methods.iter().map(|it| &it.name));
        for (at, (method, call)) in class.methods.iter().zip(calls).enumerate() {
            let (function, doc) = (&functions[at], doc(&method.doc, "Runs the method", &method.name));
            let Arguments { definition, parameter, values } =
                self.arguments(call, &idents[at + 1], &format!("{}::{function}", idents[0]));
            let (definition, parameter) = (call.parameters > 0).then_some((definition, parameter)).unzip();
            definitions.extend(definition);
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
        (definitions, methods)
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
