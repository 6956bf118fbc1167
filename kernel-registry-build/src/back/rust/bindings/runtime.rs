//! What a runtime has to say of its launchers.

use kernel_registry::Language;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Types;
use crate::back::rust::{Ident, Rows};
use crate::base::Map;
use crate::ir::{Arg, Kernel, Model, Module, Type};

/// A library that launches kernels. In its code, `t` is the tables' module and `ty` that of the types.
pub trait Runtime: Sync {
    /// What the settings call it.
    fn name(&self) -> &'static str;

    fn launches(&self, language: Language) -> bool;

    /// `module as alias`, for its part of the runtime crate's `__private`.
    fn import(&self) -> TokenStream;

    fn alias(&self) -> TokenStream;

    /// Why a kernel whose arguments are all known can have no launcher, if it cannot.
    fn why_no_launcher(&self, kernel: &Kernel) -> Option<String>;

    /// The type `Launcher<S>`, for any `S` that has the runtime's `Signature`. `trust` is the marker of the registry's
    /// contracts, if it has any.
    fn launcher(&self, trust: Option<TokenStream>) -> TokenStream {
        let alias = self.alias();
        quote!(#alias::launcher!(#alias #trust);)
    }

    /// `new` and `with` for `Kernels<M>(Program)`, the handle of the module at index `M` in `REGISTRY`.
    fn handle(&self) -> TokenStream;

    /// The functions of an `impl` of the runtime's `Signature`, which hand over these values of a struct of the type `args`.
    fn signature_items(&self, generics: &Generics, args: TokenStream, values: &[TokenStream]) -> TokenStream;

    /// The trait that a type needs to be passed by value.
    fn value_bound(&self) -> TokenStream {
        quote!(::core::marker::Copy)
    }

    /// Whether the field for an argument has the lifetime `'a`.
    fn borrows(&self, arg: &Arg) -> bool;

    /// `reserved` has the names that a type parameter would hide.
    fn generics(&self, _: &Kernel, _reserved: &[&str]) -> Generics {
        Generics::default()
    }

    /// `payload` is the Rust type of what the host supplies, unless that is `void` or unknown.
    fn argument(&self, arg: &Arg, field: &Ident, payload: Option<TokenStream>) -> Argument;

    /// How its chains and classes take a queue, if it has those.
    fn queue(&self) -> Option<Queue> {
        None
    }

    /// What a module has beside its launchers.
    fn module_items(&self, _: &Module, _: &Place<'_>, _: &Types<'_>) -> TokenStream {
        TokenStream::new()
    }

    /// What the launchers of all modules share. It stands beside the signatures.
    fn table_items(&self, _: &Model, _: &Types<'_>, _: &Rows<'_>) -> TokenStream {
        TokenStream::new()
    }

    /// The traits that the library wants of a generated type.
    fn type_items(&self, _: &Ident, _: &Type) -> TokenStream {
        TokenStream::new()
    }
}

/// Where a module's items stand.
pub struct Place<'a> {
    /// The module's, in the registry.
    pub index: usize,
    /// The names of the types that it has already.
    pub taken: &'a [&'a str],
}

/// The parameter of a function that takes a queue.
pub struct Queue {
    /// Those that its type needs.
    pub generics: TokenStream,
    pub parameter: TokenStream,
    /// The expression that hands it to the runtime.
    pub value: TokenStream,
}

/// One field of a launcher's arguments.
pub struct Argument {
    pub ty: TokenStream,
    /// The expression that hands it to the runtime.
    pub value: TokenStream,
}

/// The type parameters of a launcher.
#[derive(Default)]
pub struct Generics {
    pub idents: Vec<Ident>,
    /// By the index of an argument, that of the parameter which stands for its payload.
    pub of_args: Map<usize, usize>,
    /// Paragraphs for the launcher's docs.
    pub doc: String,
}

impl Generics {
    pub fn parameter(&self, arg: usize) -> Option<&Ident> {
        self.of_args.get(&arg).map(|&index| &self.idents[index])
    }

    /// All in angle brackets, between a lifetime and a constant. Nothing if there are none.
    pub fn list(&self, lifetime: Option<TokenStream>, constant: Option<&TokenStream>) -> TokenStream {
        let all = Vec::from_iter(
            lifetime.into_iter().chain(self.idents.iter().map(Ident::to_token_stream)).chain(constant.cloned()),
        );
        if all.is_empty() { quote!() } else { quote!(<#(#all),*>) }
    }
}

pub fn why_no_launcher(kernel: &Kernel, runtime: &dyn Runtime) -> Option<String> {
    match kernel.unknown_bound_args() {
        Some(unknown) if !kernel.is_generic() => {
            Some(format!("its arguments are not all known; define {unknown} in the build script"))
        }
        _ => runtime.why_no_launcher(kernel),
    }
}
