//! The handle of a module: its program, with a method for each launcher.

use proc_macro2::TokenStream;
use quote::quote;

use super::runtime::Runtime;
use super::signatures::module_name;
use crate::back::rust::{Case, Code, Expr, Ident, names};

/// Its own methods, and those of the program that it derefs to.
const RESERVED: [&str; 17] = [
    "new",
    "with",
    "deref",
    "launch",
    "run",
    "reset",
    "module",
    "as_raw",
    "context",
    "target",
    "function",
    "read",
    "write",
    "variable",
    "fmt",
    "is_from_cache",
    "into",
];

/// The types beneath the launchers and the handles of all modules. `M` is the index of a module.
pub fn shared(runtime: &dyn Runtime, trust: Option<TokenStream>) -> TokenStream {
    let (alias, constructors, launcher) = (runtime.alias(), runtime.handle(), runtime.launcher(trust));
    quote! {
        #launcher

        /// The program of one module, which gives its launchers. Threads can share it. Each module has an alias of it.
        #[derive(Debug)]
        pub struct Kernels<const M: usize>(#alias::Program);

        impl<const M: usize> Kernels<M> { #constructors }

        impl<const M: usize> ::core::ops::Deref for Kernels<M> {
            type Target = #alias::Program;

            fn deref(&self) -> &#alias::Program {
                &self.0
            }
        }

        pub use #alias::Error;

        pub enum Here {}

        impl ::kernel_registry::__private::Home for Here {
            fn registry() -> &'static ::kernel_registry::Registry {
                &REGISTRY
            }
        }
    }
}

/// One method of a handle.
pub struct Method<'a> {
    /// The kernel's static.
    pub kernel: &'a Ident,
    pub launcher: &'a Ident,
    pub generics: Vec<Ident>,
}

pub fn write(name: &Ident, index: usize, methods: &[Method<'_>], runtime: &dyn Runtime, code: &mut Code) {
    let (module, index) = (module_name(runtime), Expr(index));
    code.doc("The program of this module, which gives its launchers: `Kernels::new(&context)?`.");
    code.items(quote!(pub type #name = t::#module::Kernels<#index>;));
    code.open(quote!(impl #name));
    let idents = names::allocate(Case::Snake, &RESERVED, methods.iter().map(|it| it.kernel.as_str()));
    for (Method { launcher, generics, .. }, ident) in methods.iter().zip(idents) {
        let (declared, given) = match generics[..] {
            [] => Default::default(),
            _ => (quote!(<#(#generics: ::core::marker::Copy),*>), quote!(<#(#generics),*>)),
        };
        code.doc("A new launcher.");
        code.row(quote! {
            #[inline] pub fn #ident #declared(&self) -> t::Result<#launcher #given, t::#module::Error> { #launcher::new(self) }
        });
    }
    code.close();
}
