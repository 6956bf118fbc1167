//! Typed launchers on `cudarc`, and typed handles for a module's variables.

use kernel_registry::{Language, Scalar};
use proc_macro2::TokenStream;
use quote::quote;

use super::rust::tokens::call;
use super::rust::{Argument, Case, Generics, Ident, Place, Runner, Runtime, Types, docs, names};
use crate::ir::{Arg, Kernel, Module, Passing, Shape, Type};

pub const NAME: &str = "cuda";

pub struct Cuda;

impl Runtime for Cuda {
    fn name(&self) -> &'static str {
        NAME
    }

    fn launches(&self, language: Language) -> bool {
        matches!(language, Language::Cuda | Language::Ptx)
    }

    fn import(&self) -> TokenStream {
        quote!(cudarc_0_19 as cu)
    }

    fn alias(&self) -> TokenStream {
        quote!(cu)
    }

    fn why_no_launcher(&self, kernel: &Kernel) -> Option<String> {
        if kernel.is_generic() {
            return Some("it is a template; name an instance of it in the build script".into());
        }
        if kernel.is_unmatched {
            return Some("several entries of the PTX may be it, and each of those is listed with a launcher".into());
        }
        let name = &kernel.args.iter().find(|arg| arg.ty.layout.is_none())?.ty.name;
        Some(format!("the size of {name} is unknown; define it in the build script, or compile the module with nvcc"))
    }

    fn launcher(&self) -> Option<TokenStream> {
        Some(quote! {
            /// Launches one CUDA kernel. Each kernel's module has an alias of it.
            pub struct Launcher<S>(cu::Launcher, ::core::marker::PhantomData<fn(S)>);

            impl<S: cu::Signature> Launcher<S> {
                /// Takes the kernel from a program of its module.
                pub fn new(program: &cu::Program) -> ::core::result::Result<Self, cu::Error> {
                    cu::Launcher::of::<S>(program).map(|launcher| Self(launcher, ::core::marker::PhantomData))
                }

                /// Takes another kernel in its place, which must have the very same parameters.
                pub fn for_kernel(program: &cu::Program, kernel: &'static ::kernel_registry::Kernel)
                    -> ::core::result::Result<Self, cu::Error>
                {
                    cu::Launcher::like::<S>(program, kernel).map(|launcher| Self(launcher, ::core::marker::PhantomData))
                }

                /// The driver's function, for its attributes and occupancy.
                pub fn function(&self) -> &cu::cudarc::driver::CudaFunction {
                    self.0.function()
                }

                /// Enqueues the kernel.
                ///
                /// # Safety
                ///
                /// The kernel must stay inside the memory that it is given, and nothing may race with it.
                /// [`cuda`](::kernel_registry::cuda#safety) has the whole list.
                pub unsafe fn launch(
                    &self,
                    stream: &cu::cudarc::driver::CudaStream,
                    grid: impl ::core::convert::Into<cu::Grid>,
                    args: S::Args<'_>
                ) -> ::core::result::Result<(), cu::Error> {
                    unsafe { self.0.launch_as::<S>(stream, grid.into(), args) }
                }
            }

            impl<S> ::core::clone::Clone for Launcher<S> {
                fn clone(&self) -> Self {
                    Self(self.0.clone(), self.1)
                }
            }

            impl<S> ::core::fmt::Debug for Launcher<S> {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    self.0.fmt(f)
                }
            }
        })
    }

    fn handle(&self) -> TokenStream {
        quote! {
            /// Loads the module, as [`Program::load`](::kernel_registry::cuda::Program::load) does.
            pub fn new(context: &::std::sync::Arc<cu::cudarc::driver::CudaContext>) -> ::core::result::Result<Self, cu::Error> {
                Self::with(context, |nvrtc| nvrtc)
            }

            /// The same with options, if NVRTC compiles it: `|nvrtc| nvrtc.option("--use_fast_math")`.
            pub fn with(
                context: &::std::sync::Arc<cu::cudarc::driver::CudaContext>,
                options: impl ::core::ops::FnOnce(cu::Nvrtc) -> cu::Nvrtc
            ) -> ::core::result::Result<Self, cu::Error> {
                cu::load_with(context, REGISTRY.modules()[M], options).map(Self)
            }
        }
    }

    fn signature_items(&self, _: &Generics, args: TokenStream, values: &[TokenStream]) -> TokenStream {
        quote! {
            #[inline]
            fn launch(launch: cu::Launch<'_>, args: #args) -> cu::Launched {
                let stream = launch.stream();
                launch.with(&[#(#values),*])
            }
        }
    }

    fn borrows(&self, arg: &Arg) -> bool {
        arg.passing != Passing::Value
    }

    fn argument(&self, arg: &Arg, field: &Ident, payload: Option<TokenStream>) -> Argument {
        let (ty, value) = match (arg.passing, &arg.ty.shape) {
            (Passing::Pointer { .. }, _) if !arg.is_written() => (
                payload.map_or(quote!(&'a dyn cu::Memory), |it| quote!(&'a dyn cu::Elements<#it>)),
                quote!(args.#field.as_argument(stream)),
            ),
            (Passing::Pointer { .. }, _) => (
                payload.map_or(quote!(&'a mut dyn cu::MemoryMut), |it| quote!(&'a mut dyn cu::ElementsMut<#it>)),
                quote!(args.#field.as_mut_argument(stream)),
            ),
            // Only the host makes this value, so it can be a true `bool`.
            (_, Shape::Scalar(Scalar::Bool)) => (quote!(bool), quote!(cu::value(&args.#field))),
            _ => (payload.unwrap_or_default(), quote!(cu::value(&args.#field))),
        };
        Argument { ty, value }
    }

    fn runner(&self) -> Option<Runner> {
        Some(Runner {
            stream: quote!(::std::sync::Arc<cu::cudarc::driver::CudaStream>),
            generics: TokenStream::new(),
            result: quote!(()),
        })
    }

    /// A `Symbol` for each variable that the host can reach.
    fn module_items(&self, module: &Module, _: &Place<'_>, types: &Types<'_>) -> TokenStream {
        let variables: Vec<_> = module.variables.iter().enumerate().filter(|(_, it)| it.is_host_visible()).collect();
        if variables.is_empty() {
            return TokenStream::new();
        }
        let idents = names::allocate(Case::Upper, &[], variables.iter().map(|(_, variable)| &*variable.name));
        let statics = variables.iter().zip(idents).map(|((index, it), ident)| {
            let (doc, ty) = (docs::escape(&format!("{} {}", it.spelling, it.name)), types.qualified(&it.ty));
            let is_read_only = module.all_variables().any(|own| own.is_read_only && own.name == it.name);
            let value = call!(cu::symbol(quote!(&super::MODULE), index));
            let value = if is_read_only { quote!(cu::read_only(#value)) } else { value };
            quote!(#[doc = #doc] pub static #ident: cu::Symbol<#ty> = unsafe { #value };)
        });
        quote! {
            /// The `__constant__` and `__device__` variables.
            pub mod data { use super::{cu, t, ty}; #(#statics)* }
        }
    }

    fn type_items(&self, name: &Ident, _: &Type) -> TokenStream {
        quote!(::kernel_registry::__private::cudarc_0_19::device_repr!(#name);)
    }
}
