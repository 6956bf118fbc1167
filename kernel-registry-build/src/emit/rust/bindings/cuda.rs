//! A typed launcher for a CUDA kernel, and typed handles for a module's variables.

use kernel_registry::Scalar;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Names;
use super::types::Types;
use crate::emit::rust::names::{self, Case};
use crate::emit::rust::{Code, docs};
use crate::model::{Arg, Kernel, Module, Passing, Shape};

/// Why a kernel can have no launcher, if it cannot.
pub fn obstacle(kernel: &Kernel) -> Option<String> {
    if kernel.is_generic() {
        return Some("it is a template; name an instance of it in the build script".into());
    }
    let unknown = kernel.args.iter().find(|arg| arg.ty.layout.is_none())?;
    Some(format!(
        "the size of {} is unknown; define it in the build script, or compile the module with nvcc",
        unknown.ty.name
    ))
}

pub fn write(kernel: &Kernel, names: &Names<'_>, types: &Types<'_>, code: &mut Code) {
    let Names { kernel: item, launcher, args: args_name } = names;
    let fields = names::arguments(kernel);
    let (field_types, values): (Vec<_>, Vec<_>) =
        kernel.args.iter().zip(&fields).map(|(arg, field)| argument(arg, field, types)).unzip();
    let field_docs = kernel.args.iter().map(|arg| docs::escape(&arg.declaration));
    let borrows = kernel.args.iter().any(|arg| arg.passing != Passing::Value);
    let (lifetime, elided) = (borrows.then(|| quote!(<'a>)), borrows.then(|| quote!(<'_>)));
    let (launcher_doc, args_doc) = names.docs(kernel);
    code.item(quote!(#[doc = #launcher_doc] #[derive(Clone, Debug)] pub struct #launcher(cu::Launcher);));
    code.item(quote!(#[doc = #args_doc] pub struct #args_name #lifetime { #(#[doc = #field_docs] pub #fields: #field_types),* }));
    code.item(quote! {
        impl #launcher {
            #[doc = "Takes the kernel from a program of its module."]
            pub fn new(program: &cu::Program) -> ::core::result::Result<Self, cu::Error> {
                cu::Launcher::new(program, &#item).map(Self)
            }

            #[doc = "The driver's function, for its attributes and occupancy."]
            pub fn function(&self) -> &cu::cudarc::driver::CudaFunction {
                self.0.function()
            }

            #[doc = "Enqueues the kernel.\n\n# Safety\n\nThe kernel must stay inside the memory that it is given, and nothing may race with it. [`cuda`](::kernel_registry::cuda#safety) has the whole list."]
            pub unsafe fn launch(
                &self,
                stream: &cu::cudarc::driver::CudaStream,
                grid: impl ::core::convert::Into<cu::Grid>,
                args: #args_name #elided
            ) -> ::core::result::Result<(), cu::Error> {
                unsafe { self.0.launch(stream, grid.into(), &[#(#values),*]) }
            }
        }
    });
}

/// The type of an argument's field, and the expression that hands it over. A pointee of unknown size is like `void`.
pub fn argument(arg: &Arg, field: &Ident, types: &Types<'_>) -> (TokenStream, TokenStream) {
    let payload = types.rust(arg.payload(), &quote!(ty::));
    match (arg.passing, payload) {
        (Passing::Pointer { is_const: true, .. }, payload) => {
            let memory = payload.map_or_else(|| quote!(cu::Memory), |element| quote!(cu::Elements<#element>));
            (quote!(&'a dyn #memory), quote!(args.#field.as_argument(stream)))
        }
        (Passing::Pointer { .. }, payload) => {
            let memory = payload.map_or_else(|| quote!(cu::MemoryMut), |element| quote!(cu::ElementsMut<#element>));
            (quote!(&'a mut dyn #memory), quote!(args.#field.as_mut_argument(stream)))
        }
        // Only the host makes this value, so it can be a true `bool`.
        _ if matches!(arg.ty.shape, Shape::Scalar(Scalar::Bool)) => (quote!(bool), quote!(cu::Value::of(&args.#field))),
        (_, payload) => (payload.unwrap_or_default(), quote!(cu::Value::of(&args.#field))),
    }
}

/// A `Symbol` for each variable that the host can write.
pub fn write_data(module: &Module, types: &Types<'_>, code: &mut Code) {
    let variables: Vec<_> =
        module.variables.iter().enumerate().filter(|(_, variable)| variable.is_host_visible()).collect();
    if variables.is_empty() {
        return;
    }
    let idents = names::allocate(Case::Upper, &[], variables.iter().map(|(_, variable)| &*variable.name));
    let symbols = variables.iter().zip(idents).map(|((index, variable), ident)| {
        let (doc, ty) = (
            docs::escape(&format!("{} {}", variable.spelling, variable.name)),
            types.rust(&variable.ty, &quote!(ty::)),
        );
        let symbol = module.compiled.symbols.get(&variable.name).map_or_else(|| quote!(None), |name| quote!(Some(#name)));
        quote!(#[doc = #doc] pub static #ident: cu::Symbol<#ty> = unsafe { cu::Symbol::new(&super::MODULE, #index, t::#symbol) };)
    });
    code.item(quote!(#[doc = "The `__constant__` and `__device__` variables."] pub mod data { use super::{cu, t, ty}; #(#symbols)* }));
}
