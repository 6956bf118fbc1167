//! The types that only the device's compiler will know, as type parameters.

use proc_macro2::TokenStream;
use quote::quote;

use crate::back::rust::{Case, Generics, Ident, Rows, Types, docs, names};
use crate::base::Set;
use crate::ir::{Kernel, Module};

/// A type parameter for each type of unknown size. `reserved` has the names that one would hide.
pub fn of(kernel: &Kernel, reserved: &[&str]) -> Generics {
    let mut spellings = Set::default();
    let unknown = kernel.bound_args().iter().map(|arg| arg.payload()).enumerate().filter(|(_, ty)| ty.lacks_size());
    let of_args = unknown.map(|(index, ty)| (index, spellings.insert_full(&*ty.name).0)).collect();
    // The suffix keeps a parameter from hiding a type that the user mapped.
    let wanted = spellings.iter().map(|it| format!("{} type", it.trim_end_matches("_T").trim_end_matches("_t")));
    let idents = names::allocate(Case::Camel, reserved, wanted);
    let line = |(spelling, ident): (&&str, &Ident)| {
        format!("\n\n`{ident}` stands for {}, and is confirmed at load.", docs::escape(spelling))
    };
    Generics { doc: spellings.iter().zip(&idents).map(line).collect(), idents, of_args }
}

/// The table by which a launcher tells which device type a Rust type stands for, if any launcher is generic.
pub fn bindings(modules: &[&Module], types: &Types<'_>, rows: &Rows<'_>) -> TokenStream {
    let mut args = modules.iter().flat_map(|module| &module.kernels).flat_map(|kernel| kernel.bound_args());
    if !args.any(|arg| arg.payload().lacks_size()) {
        return TokenStream::new();
    }
    let bindings = types.bound(modules.iter().copied()).into_iter().map(|ty| {
        let (rust, row) = (types.qualified(ty), rows.reference(ty));
        quote!(cl::binding::<#rust>(#row))
    });
    quote! {
        static BINDINGS: &[cl::Binding] = {
            use super::*;
            &[#(#bindings),*]
        };
    }
}
