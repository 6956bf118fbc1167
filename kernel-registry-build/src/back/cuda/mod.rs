//! Typed launchers on `cudarc`, and typed handles for a module's variables.

use kernel_registry::{Language, Scalar};
use proc_macro2::TokenStream;
use quote::quote;

use super::rust::{Argument, Case, Expr, Generics, Ident, Place, Queue, Runtime, Types, docs, names};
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

    fn queue(&self) -> Option<Queue> {
        let parameter = quote!(stream: &::std::sync::Arc<cu::cudarc::driver::CudaStream>);
        Some(Queue { generics: quote!(), parameter, value: quote!(stream) })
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
            let index = Expr(index);
            let value = quote!(cu::symbol!(&super::MODULE, #index));
            let value = if is_read_only { quote!(cu::read_only(#value)) } else { value };
            quote!(#[doc = #doc] pub static #ident: cu::Symbol<#ty> = #value;)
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
