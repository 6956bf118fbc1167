//! Typed launchers on `opencl3`. Each only lists its arguments for the runtime's one `launch`.

mod generics;

use kernel_registry::AddressSpace::{Constant, Global, Local};
use kernel_registry::{Access, Language};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use self::generics::Generics;
use super::rust::{Argument, Expr, Ident, Names, Rows, Runner, Runtime, Types};
use crate::ir::{Arg, Kernel, Model, Passing};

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

    fn launcher(&self, kernel: &Kernel, names: &Names<'_>, types: &Types<'_>) -> TokenStream {
        let Names { kernel: item, launcher, args } = names;
        let generics = Generics::new(kernel, &[launcher.as_str(), args.as_str()]);
        let is_owned = |it| matches!(it, Passing::Value | Passing::Pointer { space: Some(Local), .. });
        let borrows = kernel.bound_args().iter().any(|arg| !is_owned(arg.passing));
        let [declared, elided] = [quote!('a), quote!('_)].map(|it| generics.list(borrows.then_some(it), quote!()));
        let [parameters, bounded] = [quote!(), quote!(: ::core::marker::Copy)].map(|bound| generics.list(None, bound));
        let payload =
            |arg: &Arg| generics.parameter(arg).map(Ident::to_token_stream).or_else(|| types.qualified(arg.payload()));
        let (structure, values) = names.args(kernel, declared, &|arg, field| self.argument(arg, field, payload(arg)));
        let given = kernel.bound_args().iter().enumerate().filter_map(|(index, arg)| {
            let (index, ident) = (Expr(index), generics.parameter(arg)?);
            Some(quote!(cl::generic::<#ident>(#index, t::opencl::BINDINGS)))
        });
        let (doc, unknown) = (names.launcher_doc(kernel) + &generics.doc(), &generics.idents);
        quote! {
            #structure
            #[doc = #doc]
            #[derive(Debug)]
            pub struct #launcher #parameters { launcher: cl::Launcher, types: ::core::marker::PhantomData<fn(#(#unknown),*)> }
            impl #bounded #launcher #parameters {
                /// Takes the kernel from a program of its module.
                pub fn new(program: &cl::Program) -> ::core::result::Result<Self, cl::Error> {
                    let launcher = cl::Launcher::new(program, &#item, &[#(#given),*])?;
                    ::core::result::Result::Ok(Self { launcher, types: ::core::marker::PhantomData })
                }

                /// Enqueues the kernel.
                ///
                /// # Safety
                ///
                /// The kernel must stay inside the memory that it is given, and nothing may race with it.
                /// [`opencl`](::kernel_registry::opencl#safety) has the whole list.
                pub unsafe fn launch<'r>(
                    &mut self,
                    queue: &cl::opencl3::command_queue::CommandQueue,
                    range: impl ::core::convert::Into<cl::Range<'r>>,
                    args: #args #elided
                ) -> ::core::result::Result<cl::opencl3::event::Event, cl::Error> {
                    unsafe { self.launcher.launch(queue, range.into(), &[#(#values),*]) }
                }
            }
        }
    }

    fn argument(&self, arg: &Arg, field: &Ident, payload: Option<TokenStream>) -> Argument {
        let borrow = |is_const| if is_const { quote!(&'a) } else { quote!(&'a mut) };
        let (ty, value) = match arg.passing {
            Passing::Value => (payload.unwrap_or_default(), quote!(cl::value(&args.#field))),
            Passing::Pointer { space: Some(Local), .. } => {
                let element = payload.unwrap_or_else(|| quote!(u8));
                (quote!(cl::Local<#element>), quote!(cl::local(&args.#field)))
            }
            Passing::Pointer { is_const, .. } => {
                let (borrow, memory) = (borrow(is_const), payload.map_or(quote!(Memory), |it| quote!(Elements<#it>)));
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

    fn table_items(&self, model: &Model, types: &Types<'_>, rows: &Rows<'_>) -> TokenStream {
        let modules = model.modules.iter().filter(|module| self.launches(module.language));
        generics::bindings(&Vec::from_iter(modules), types, rows)
    }

    fn runner(&self) -> Runner {
        Runner {
            alias: quote!(cl),
            stream: quote!(cl::opencl3::command_queue::CommandQueue),
            result: quote!(::core::option::Option<&cl::opencl3::event::Event>),
        }
    }
}
