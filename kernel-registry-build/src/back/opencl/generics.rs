//! The types that only the device's compiler will know, as type parameters.

use proc_macro2::TokenStream;
use quote::quote;

use crate::back::rust::{Case, Ident, Rows, Types, docs, names};
use crate::base::Set;
use crate::ir::{Arg, Kernel, Module};

/// A type parameter for each type of unknown size.
pub struct Generics<'a> {
    spellings: Set<&'a str>,
    pub idents: Vec<Ident>,
}

impl<'a> Generics<'a> {
    /// `reserved` has the names that a parameter would hide.
    pub fn new(kernel: &'a Kernel, reserved: &[&str]) -> Self {
        let unknown = kernel.bound_args().iter().map(|arg| arg.payload()).filter(|ty| ty.lacks_size());
        let spellings = Set::from_iter(unknown.map(|ty| &*ty.name));
        // The suffix keeps a parameter from hiding a type that the user mapped.
        let wanted = spellings.iter().map(|it| format!("{} type", it.trim_end_matches("_T").trim_end_matches("_t")));
        Self { idents: names::allocate(Case::Camel, reserved, wanted), spellings }
    }

    pub fn parameter(&self, arg: &Arg) -> Option<&Ident> {
        Some(&self.idents[self.spellings.get_index_of(&*arg.payload().name).filter(|_| arg.payload().lacks_size())?])
    }

    /// The lifetime and the parameters in angle brackets, or nothing if there are none.
    pub fn list(&self, lifetime: Option<TokenStream>, bound: TokenStream) -> TokenStream {
        let all = Vec::from_iter(lifetime.into_iter().chain(self.idents.iter().map(|ident| quote!(#ident #bound))));
        if all.is_empty() { quote!() } else { quote!(<#(#all),*>) }
    }

    pub fn doc(&self) -> String {
        let line = |(spelling, ident): (&&str, &Ident)| {
            format!("\n\n`{ident}` stands for {}, and is confirmed at load.", docs::escape(spelling))
        };
        self.spellings.iter().zip(&self.idents).map(line).collect()
    }
}

/// The table by which a launcher tells which device type a Rust type stands for, if any launcher is generic.
pub fn bindings(modules: &[&Module], types: &Types<'_>, rows: &Rows<'_>) -> TokenStream {
    let mut args = modules.iter().flat_map(|module| &module.kernels).flat_map(|kernel| kernel.bound_args());
    if !args.any(|arg| arg.payload().lacks_size()) {
        return TokenStream::new();
    }
    let bindings = types.bound(modules.iter().copied()).into_iter().map(|ty| {
        let (rust, row) = (types.qualified(ty), rows.of_type(ty));
        quote!(cl::binding::<#rust>(&super::#row))
    });
    quote! {
        pub mod opencl {
            use ::kernel_registry::__private::opencl3_0_12 as cl;
            use super::super::types as ty;
            pub static BINDINGS: &[cl::Binding] = &[#(#bindings),*];
        }
    }
}
