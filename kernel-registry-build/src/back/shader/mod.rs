//! What the launchers of compute shaders share. Their code is in the runtime crate, so only signatures are generated.

mod constants;

use kernel_registry::Language;
use kernel_registry::spirv::{Descriptor, ExecutionModel};
use proc_macro2::TokenStream;
use quote::quote;

use super::rust::{Argument, Generics, Ident, Place, Rows, Runtime, Types};
use crate::ir::{Arg, Kernel, Model, Module};

/// One that dispatches compute shaders. In its code, `gpu` is its part of the runtime crate's `__private`.
pub struct Library {
    pub name: &'static str,
    /// The name of that part.
    pub module: &'static str,
    pub languages: &'static [Language],
    /// The type that a program is made on.
    pub device: fn() -> TokenStream,
    /// For a resource that is no buffer: the type of its field, and the function that hands it over.
    pub object: fn(Descriptor) -> Option<[TokenStream; 2]>,
    /// Whether those types have the lifetime `'a`.
    pub borrows_objects: bool,
}

/// `None` for what is passed as a plain value: a uniform block, and the push constants.
fn descriptor(arg: &Arg) -> Option<Descriptor> {
    arg.resource.map(|it| it.descriptor()).filter(|&it| it != Descriptor::UniformBuffer)
}

impl Library {
    fn why_not_passed(&self, arg: &Arg) -> Option<String> {
        let name = &arg.name;
        Some(match descriptor(arg) {
            _ if arg.resource.is_some_and(|it| it.count() != Some(1)) => format!("{name} is an array of descriptors"),
            None if arg.payload().layout.is_none() => format!("the size of {name} is unknown"),
            None | Some(Descriptor::StorageBuffer) => return None,
            Some(kind) if (self.object)(kind).is_some() => return None,
            Some(kind) => format!("{name} is a {kind:?}, which the launchers for {} do not take", self.name),
        })
    }
}

impl Runtime for Library {
    fn name(&self) -> &'static str {
        self.name
    }

    fn launches(&self, language: Language) -> bool {
        self.languages.contains(&language)
    }

    fn import(&self) -> TokenStream {
        let module = Ident::own(self.module);
        quote!(#module as gpu)
    }

    fn alias(&self) -> TokenStream {
        quote!(gpu)
    }

    fn why_no_launcher(&self, kernel: &Kernel) -> Option<String> {
        if kernel.spirv.as_ref().is_none_or(|entry| entry.model != ExecutionModel::GL_COMPUTE) {
            return Some("it is no compute shader".into());
        }
        let args = kernel.bound_args();
        let clash = args.chunk_by(|a, b| a.binding() == b.binding()).find(|all| all.len() > 1);
        let clash = clash.map(|all| format!("{} and {} cannot share their binding", all[0].name, all[1].name));
        clash.or_else(|| args.iter().find_map(|arg| self.why_not_passed(arg)))
    }

    fn launcher(&self, _: Option<TokenStream>) -> TokenStream {
        quote!(
            pub use gpu::Launcher;
        )
    }

    fn handle(&self) -> TokenStream {
        let device = (self.device)();
        quote! {
            /// Gives the module to the device, with the defaults of its constants.
            pub fn new(device: &#device) -> ::core::result::Result<Self, gpu::Error> {
                gpu::Program::new(device, REGISTRY.modules()[M]).map(Self)
            }

            /// The same with other values: `Constants { width: 64, ..Default::default() }`.
            pub fn with(device: &#device, constants: impl ConstantsOf<M>) -> ::core::result::Result<Self, gpu::Error> {
                gpu::Program::with(device, constants).map(Self)
            }
        }
    }

    fn signature_items(&self, _: &Generics, args: TokenStream, values: &[TokenStream]) -> TokenStream {
        quote! {
            #[inline]
            fn launch(launch: gpu::Launch<'_>, args: &#args) -> gpu::Launched { launch(&[#(#values),*]) }
        }
    }

    fn value_bound(&self) -> TokenStream {
        quote!(::kernel_registry::__private::bytemuck::Pod)
    }

    fn borrows(&self, arg: &Arg) -> bool {
        descriptor(arg).is_some_and(|kind| kind == Descriptor::StorageBuffer || self.borrows_objects)
    }

    fn argument(&self, arg: &Arg, field: &Ident, payload: Option<TokenStream>) -> Argument {
        let (ty, value) = match descriptor(arg) {
            None => (payload.unwrap_or_default(), quote!(gpu::value(&args.#field))),
            Some(Descriptor::StorageBuffer) => {
                let borrow = if arg.is_written() { quote!(&'a mut) } else { quote!(&'a) };
                let memory = if arg.aliases.is_empty() { quote!(Elements) } else { quote!(OneOf) };
                let memory = payload.map_or(quote!(Memory), |it| quote!(#memory<#it>));
                (quote!(#borrow dyn gpu::#memory), quote!(args.#field.as_argument()))
            }
            Some(kind) => {
                let [ty, function] = (self.object)(kind).unwrap_or_default();
                (ty, quote!(#function(args.#field)))
            }
        };
        Argument { ty, value }
    }

    fn module_items(&self, module: &Module, place: &Place<'_>, _: &Types<'_>) -> TokenStream {
        constants::write(module, place, &Ident::own(self.name))
    }

    fn table_items(&self, _: &Model, _: &Types<'_>, _: &Rows<'_>) -> TokenStream {
        quote! {
            #[diagnostic::on_unimplemented(message = "`{Self}` is not the `Constants` of this module")]
            pub trait ConstantsOf<const M: usize>: gpu::Constants {}
        }
    }
}
