//! The types that only the device's compiler will know, as type parameters.

use proc_macro2::TokenStream;
use quote::quote;

use crate::back::rust::{Case, Ident, docs, names};
use crate::ir::{Arg, Kernel};

/// A type parameter for each type of unknown size.
pub struct Generics<'a> {
    spellings: Vec<&'a str>,
    pub idents: Vec<Ident>,
}

impl<'a> Generics<'a> {
    /// `reserved` has the names that a parameter would hide.
    pub fn new(kernel: &'a Kernel, reserved: &[&str]) -> Self {
        let mut spellings = Vec::new();
        for ty in kernel.args.iter().map(|arg| arg.payload()).filter(|ty| ty.lacks_size()) {
            if !spellings.contains(&&*ty.name) {
                spellings.push(&*ty.name);
            }
        }
        // The suffix keeps a parameter from hiding a type that the user mapped.
        let wanted: Vec<_> = spellings
            .iter()
            .map(|spelling| format!("{} type", spelling.trim_end_matches("_T").trim_end_matches("_t")))
            .collect();
        Self { spellings, idents: names::allocate(Case::Camel, reserved, wanted.iter().map(String::as_str)) }
    }

    pub fn parameter(&self, arg: &Arg) -> Option<&Ident> {
        let ty = arg.payload();
        self.spellings
            .iter()
            .position(|spelling| ty.lacks_size() && *spelling == ty.name)
            .map(|index| &self.idents[index])
    }

    /// The lifetime and the parameters in angle brackets, or nothing if there are none.
    pub fn list(&self, lifetime: Option<TokenStream>, bound: TokenStream) -> TokenStream {
        let all = Vec::from_iter(lifetime.into_iter().chain(self.idents.iter().map(|ident| quote!(#ident #bound))));
        if all.is_empty() { quote!() } else { quote!(<#(#all),*>) }
    }

    pub fn doc(&self) -> String {
        let line = |(spelling, ident): (&&str, &Ident)| {
            format!("\n\n`{ident}` stands for {}; its size is confirmed at load.", docs::escape(spelling))
        };
        self.spellings.iter().zip(&self.idents).map(line).collect()
    }
}
