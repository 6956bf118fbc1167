//! The code behind the launchers: one launcher type for each runtime, and one struct for each signature.
//!
//! A kernel has only two aliases of those. Where kernels share a signature, its struct takes the kernel's place in the
//! registry as a constant, so that each still has types of its own that a user can write an `impl` for.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::runtime::{Generics, Runtime, why_no_launcher};
use super::{Types, handles};
use crate::back::rust::contracts::Contracts;
use crate::back::rust::{Case, Code, Expr, Ident, Rows, contracts, names};
use crate::base::Map;
use crate::ir::contract::Contract;
use crate::ir::{Kernel, Model, Titles};

pub struct Signatures<'a> {
    runtimes: &'a [&'a dyn Runtime],
    all: Vec<Signature<'a>>,
    /// For each kernel of each module.
    launchers: Vec<Vec<Option<Launcher>>>,
}

struct Signature<'a> {
    runtime: &'a dyn Runtime,
    /// The first that has it.
    kernel: &'a Kernel,
    /// That one's place in the registry, unless others have it too.
    only_place: Option<usize>,
    name: Ident,
    /// What stands for it as a launcher's parameter, if it has type parameters. Its struct would need those to be `'static`.
    marker: Ident,
    generics: Generics,
    borrows: bool,
    /// The places of those that have a contract, each with that.
    contracted: Vec<(usize, &'a Contract)>,
}

/// Which signature a kernel has, and its place in the registry.
#[derive(Clone, Copy)]
pub struct Launcher {
    signature: usize,
    place: usize,
}

/// The right sides of a kernel's aliases, and their parameters.
pub struct Aliases {
    pub launcher: [TokenStream; 2],
    pub args: [TokenStream; 2],
    pub generics: Generics,
}

/// The name of the module, inside that of the tables, which has a runtime's signatures.
pub fn module_name(runtime: &dyn Runtime) -> Ident {
    Ident::own(runtime.name())
}

impl<'a> Signatures<'a> {
    pub fn new(model: &'a Model, rows: &Rows<'_>, runtimes: &'a [&'a dyn Runtime]) -> Self {
        let (mut found, mut launchers, mut next) = (Map::default(), Vec::new(), 0);
        let mut contracted = Vec::new();
        for module in model.modules.iter().take_while(|_| !runtimes.is_empty()) {
            let runtime = runtimes.iter().copied().find(|runtime| runtime.launches(module.language));
            let launcher = |(kernel, place): (&'a Kernel, usize)| {
                let runtime = runtime.filter(|&runtime| why_no_launcher(kernel, runtime).is_none())?;
                let entry = found.entry((runtime.name(), rows.number(kernel.bound_args())));
                let signature = entry.index();
                entry.and_modify(|(.., only): &mut (_, _, _)| *only = None).or_insert((
                    runtime,
                    kernel,
                    Some((module, place)),
                ));
                let contract = kernel.contract.as_deref().filter(|it| !it.threads.is_empty());
                contracted.extend(contract.map(|contract| (signature, place, contract)));
                Some(Launcher { signature, place })
            };
            launchers.push(module.kernels.iter().zip(next..).map(launcher).collect());
            next += module.kernels.len();
        }
        // rustc shows these names in its messages.
        let titles = Titles::among(found.values().map(|&(_, kernel, _)| kernel));
        let wanted = found.values().zip(0..).map(|((_, kernel, only), index)| match only {
            Some((module, _)) => {
                format!("{} args", titles.of_launcher(kernel, module).as_deref().unwrap_or(&kernel.name))
            }
            None => format!("args{index}"),
        });
        let names = names::allocate(Case::Camel, &[], wanted);
        let signature = |((runtime, kernel, only), name): ((&'a dyn Runtime, _, Option<_>), Ident)| Signature {
            runtime,
            kernel,
            only_place: only.map(|(_, place)| place),
            marker: Ident::numbered("Of_", &name),
            generics: runtime.generics(kernel, &[name.as_str()]),
            borrows: kernel.bound_args().iter().any(|arg| runtime.borrows(arg)),
            name,
            contracted: Vec::new(),
        };
        let mut all = Vec::from_iter(found.into_values().zip(names).map(signature));
        for (signature, place, contract) in contracted {
            all[signature].contracted.push((place, contract));
        }
        Self { runtimes, all, launchers }
    }

    pub fn of_module(&self, index: usize) -> &[Option<Launcher>] {
        self.launchers.get(index).map_or(&[], |launchers| launchers)
    }

    /// For a module that has the tables' as `t`. `taken` has the names of the aliases.
    pub fn aliases(&self, Launcher { signature, place }: Launcher, taken: [&Ident; 2]) -> Aliases {
        let it @ Signature { runtime, name, marker, .. } = &self.all[signature];
        let (module, place) = (module_name(*runtime), it.only_place.is_none().then(|| Expr(place).into_token_stream()));
        let generics = if it.generics.idents.is_empty() {
            Generics::default()
        } else {
            runtime.generics(it.kernel, &taken.map(Ident::as_str))
        };
        let lifetime = |lifetime: TokenStream| it.borrows.then_some(lifetime);
        let (declared, given) =
            (generics.list(lifetime(quote!('a)), None), generics.list(lifetime(quote!('a)), place.as_ref()));
        let key = if generics.idents.is_empty() {
            let (args, given) = (taken[1], generics.list(lifetime(quote!('static)), None));
            quote!(#args #given)
        } else {
            let given = generics.list(None, place.as_ref());
            quote!(t::#module::#marker #given)
        };
        Aliases {
            launcher: [generics.list(None, None), quote!(t::#module::Launcher<#key>)],
            args: [declared, quote!(t::#module::#name #given)],
            generics,
        }
    }

    pub fn write(&self, model: &Model, rows: &Rows<'_>, all: &Contracts<'_>, types: &Types<'_>, code: &mut Code) {
        for &runtime in self.runtimes {
            let (module, import) = (module_name(runtime), runtime.import());
            code.open(quote!(pub mod #module));
            code.items(quote!(use ::kernel_registry::__private::#import; use super::super::{REGISTRY, types as ty};));
            let own = self.all.iter().filter(|it| it.runtime.name() == runtime.name());
            let trust = own.clone().find_map(|it| Some(contracts::trust(it.contracted.first()?.1)));
            code.items(handles::shared(runtime, trust));
            code.items(runtime.table_items(model, types, rows));
            own.for_each(|it| it.write(all, types, code));
            code.close();
        }
    }
}

impl Signature<'_> {
    fn write(&self, all: &Contracts<'_>, types: &Types<'_>, code: &mut Code) {
        let Self { runtime, kernel, name, marker, generics, .. } = self;
        let (alias, fields) = (runtime.alias(), names::arguments(kernel));
        let arguments = kernel.bound_args().iter().zip(&fields).zip(0..).map(|((arg, field), index)| {
            let parameter = generics.parameter(index).map(Ident::to_token_stream);
            let argument = runtime.argument(arg, field, parameter.or_else(|| types.payload(arg)));
            (argument.ty, argument.value)
        });
        let (field_types, values): (Vec<_>, Vec<_>) = arguments.unzip();
        let is_shared = self.only_place.is_none();
        let (constant, place) = (is_shared.then(|| quote!(const K: usize)), is_shared.then(|| quote!(K)));
        let list =
            |lifetime: TokenStream, last: &Option<_>| generics.list(self.borrows.then_some(lifetime), last.as_ref());
        let (declared, args) = (list(quote!('a), &constant), list(quote!('a), &place));
        code.row(quote!(pub struct #name #declared { #(pub #fields: #field_types),* }));

        let (unknown, elided) = (&generics.idents, list(quote!('_), &place));
        let body = runtime.signature_items(generics, quote!(#name #elided), &values);
        if !unknown.is_empty() {
            let declared = generics.list(None, constant.as_ref());
            code.row(quote!(pub struct #marker #declared(::core::marker::PhantomData<(#(#unknown,)*)>);));
        }
        let key = |place: &Option<TokenStream>| {
            // With any lifetime, so that the arguments alone can tell the kernel.
            let (name, given) = if unknown.is_empty() {
                (name, list(quote!('_), place))
            } else {
                (marker, generics.list(None, place.as_ref()))
            };
            quote!(#name #given)
        };
        for &(place, contract) in &self.contracted {
            let (key, trust) = (key(&is_shared.then(|| Expr(place).into_token_stream())), contracts::trust(contract));
            let name = all.name(contract);
            code.row(quote! {
                impl<#(#unknown),*> super::Contracted<super::#trust> for #key {
                    const CONTRACT: &'static super::contract::Contract = &super::#name;
                }
            });
        }
        let key = key(&place);
        let place = place.unwrap_or_else(|| Expr(self.only_place.unwrap_or(0)).into_token_stream());
        code.row(quote! {
            impl<#(#unknown: ::core::marker::Copy,)* #constant> #alias::Signature for #key {
                const KERNEL: usize = #place;
                type Home = Here;
                type Args<'a> = #name #args where Self: 'a;
                #body
            }
        });
    }
}
