//! Typed launchers on `opencl3`. Each only lists its arguments for the runtime's one `launch`.

mod generics;

use kernel_registry::AddressSpace::{Constant, Global, Local};
use kernel_registry::{Access, Language};
use proc_macro2::TokenStream;
use quote::quote;

use super::rust::{Argument, Expr, Generics, Ident, Queue, Rows, Runtime, Types, rust_scalar, shared_vector};
use crate::ir::{Arg, Kernel, Model, Passing, Shape, Type};

pub const NAME: &str = "opencl";

pub struct OpenCl;

impl Runtime for OpenCl {
    fn name(&self) -> &'static str {
        NAME
    }

    fn launches(&self, language: Language) -> bool {
        language == Language::OpenCl
    }

    fn import(&self) -> TokenStream {
        quote!(opencl3_0_12 as cl)
    }

    fn alias(&self) -> TokenStream {
        quote!(cl)
    }

    fn why_no_launcher(&self, kernel: &Kernel) -> Option<String> {
        if !kernel.is_defined {
            return Some("this module has only its prototype".into());
        }
        kernel.bound_args().iter().find_map(|arg| match arg.passing {
            Passing::Pointer { space: Some(Global | Constant | Local), .. } => None,
            Passing::Pointer { .. } => Some(format!("{} does not point to global, constant or local memory", arg.name)),
            Passing::Value if arg.ty.layout.is_none() && !arg.ty.lacks_size() => {
                Some(format!("the host cannot pass a {}", arg.ty.name))
            }
            _ => None,
        })
    }

    fn handle(&self) -> TokenStream {
        quote! {
            /// Builds the module, as [`Program::build`](::kernel_registry::opencl::Program::build) does.
            pub fn new<Via>(context: &impl cl::AsContext<Via>) -> ::core::result::Result<Self, cl::Error> {
                Self::with(context, |builder| builder)
            }

            /// The same with options: `|builder| builder.define("REAL", "float")`.
            pub fn with<Via>(
                context: &impl cl::AsContext<Via>,
                options: impl ::core::ops::FnOnce(cl::ProgramBuilder) -> cl::ProgramBuilder
            ) -> ::core::result::Result<Self, cl::Error> {
                options(cl::Program::builder(REGISTRY.modules()[M])).build(context).map(Self)
            }
        }
    }

    fn signature_items(&self, generics: &Generics, args: TokenStream, values: &[TokenStream]) -> TokenStream {
        let mut items = quote! {
            #[inline]
            fn list<__R>(args: &#args, with: impl cl::With<__R>) -> __R { with(&[#(#values),*]) }
        };
        if !generics.idents.is_empty() {
            let (indices, idents) =
                (generics.of_args.keys().map(Expr), generics.of_args.values().map(|&it| &generics.idents[it]));
            items.extend(quote! {
                fn generics<R>(with: impl ::core::ops::FnOnce(&[cl::Generic]) -> R) -> R {
                    with(&[#(cl::generic::<#idents>(#indices, BINDINGS)),*])
                }
            });
        }
        items
    }

    fn borrows(&self, arg: &Arg) -> bool {
        !matches!(arg.passing, Passing::Value | Passing::Pointer { space: Some(Local), .. })
    }

    fn generics(&self, kernel: &Kernel, reserved: &[&str]) -> Generics {
        generics::of(kernel, reserved)
    }

    fn argument(&self, arg: &Arg, field: &Ident, payload: Option<TokenStream>) -> Argument {
        let borrow = |is_const| if is_const { quote!(&'a) } else { quote!(&'a mut) };
        let (ty, value) = match arg.passing {
            Passing::Value => (payload.unwrap_or_default(), quote!(cl::value(&args.#field))),
            Passing::Pointer { space: Some(Local), .. } => {
                let element = payload.unwrap_or_else(|| quote!(u8));
                (quote!(cl::Local<#element>), quote!(cl::local(&args.#field)))
            }
            Passing::Pointer { .. } => {
                let (borrow, memory) =
                    (borrow(!arg.is_written()), payload.map_or(quote!(Memory), |it| quote!(Elements<#it>)));
                (quote!(#borrow dyn cl::#memory), quote!(args.#field.as_argument()))
            }
            Passing::Image(access) => {
                let borrow = borrow(access == Access::ReadOnly);
                (quote!(#borrow cl::opencl3::memory::Image), quote!(cl::object(&*args.#field)))
            }
            Passing::Pipe(_) => (quote!(&'a cl::opencl3::memory::Pipe), quote!(cl::object(args.#field))),
            Passing::Sampler => (quote!(&'a cl::opencl3::memory::Sampler), quote!(cl::sampler(args.#field))),
        };
        Argument { ty, value }
    }

    fn queue(&self) -> Option<Queue> {
        let parameter = quote!(queue: &impl cl::AsQueue<Via>);
        Some(Queue { generics: quote!(Via), parameter, value: quote!(&*cl::borrow(queue)) })
    }

    fn table_items(&self, model: &Model, types: &Types<'_>, rows: &Rows<'_>) -> TokenStream {
        let modules = model.modules.iter().filter(|module| self.launches(module.language));
        generics::bindings(&Vec::from_iter(modules), types, rows)
    }

    fn type_items(&self, name: &Ident, ty: &Type) -> TokenStream {
        let vector = match ty.shape {
            Shape::Vector(scalar, lanes) => {
                shared_vector(ty).filter(|name| !name.as_str().starts_with("Cuda")).map(|vector| {
                    let (lane, lanes) = (rust_scalar(scalar), Expr(lanes));
                    quote!(, #vector, [#lane; #lanes])
                })
            }
            _ => None,
        };
        quote!(::kernel_registry::__private::opencl3_0_12::ocl_type!(#name #vector);)
    }
}
