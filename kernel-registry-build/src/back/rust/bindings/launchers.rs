//! What the launchers for all runtimes share: their names, the struct of a kernel's arguments, and pipelines' runners.

use kernel_registry::{Language, Scalar};
use proc_macro2::TokenStream;
use quote::quote;

use super::Types;
use crate::back::rust::{Case, Code, Ident, Rows, docs, names, plans};
use crate::ir::{Arg, Kernel, Model, Module, Passing, Shape};

/// A library that launches kernels. In its code, `t` is the tables' module and `ty` that of the types.
pub trait Runtime: Sync {
    /// What the settings call it.
    fn name(&self) -> &'static str;

    fn launches(&self, language: Language) -> bool;

    /// `module as alias`, for its part of the runtime crate's `__private`.
    fn import(&self) -> TokenStream;

    /// Why a kernel whose arguments are all known can have no launcher, if it cannot.
    fn why_no_launcher(&self, kernel: &Kernel) -> Option<String>;

    fn launcher(&self, kernel: &Kernel, names: &Names<'_>, types: &Types<'_>) -> TokenStream;

    /// `payload` is the Rust type of what the host supplies, unless that is `void` or unknown.
    fn argument(&self, arg: &Arg, field: &Ident, payload: Option<TokenStream>) -> Argument;

    fn runner(&self) -> Runner;

    /// What a module has beside its launchers.
    fn module_items(&self, _: &Module, _: &Types<'_>) -> TokenStream {
        TokenStream::new()
    }

    /// What the launchers of all modules share. It stands in the tables' module.
    fn table_items(&self, _: &Model, _: &Types<'_>, _: &Rows<'_>) -> TokenStream {
        TokenStream::new()
    }

    /// The traits that the library wants of a generated type.
    fn type_items(&self, _: &Ident) -> TokenStream {
        TokenStream::new()
    }
}

/// One field of a launcher's arguments.
pub struct Argument {
    pub ty: TokenStream,
    /// The expression that hands it to the runtime.
    pub value: TokenStream,
}

type Field<'a> = &'a dyn Fn(&Arg, &Ident) -> Argument;

/// What the runner of a pipeline is made of.
pub struct Runner {
    pub alias: TokenStream,
    pub stream: TokenStream,
    pub result: TokenStream,
}

/// The Rust names of one kernel's items.
pub struct Names<'a> {
    pub kernel: &'a Ident,
    /// It may equal `kernel`, as `K1` does. So a launcher is no tuple struct, whose name would be a value's too.
    pub launcher: &'a Ident,
    pub args: &'a Ident,
}

impl Names<'_> {
    pub fn launcher_doc(&self, kernel: &Kernel) -> String {
        format!("Launches the kernel [{}](static@{}).", docs::escape(&kernel.name), self.kernel)
    }

    /// The struct of the kernel's arguments, and the expressions that hand them over.
    pub fn args(&self, kernel: &Kernel, generics: TokenStream, field: Field<'_>) -> (TokenStream, Vec<TokenStream>) {
        let (args, doc, fields) =
            (self.args, format!("The arguments of [`struct@{}`].", self.launcher), names::arguments(kernel));
        let arguments = kernel.bound_args().iter().zip(&fields).map(|(arg, name)| field(arg, name));
        let (types, values): (Vec<_>, _) = arguments.map(|Argument { ty, value }| (ty, value)).unzip();
        let docs = kernel.bound_args().iter().map(|arg| docs::escape(&arg.declaration));
        (quote!(#[doc = #doc] pub struct #args #generics { #(#[doc = #docs] pub #fields: #types,)* }), values)
    }
}

pub fn why_no_launcher(kernel: &Kernel, runtime: &dyn Runtime) -> Option<String> {
    match &kernel.incomplete {
        Some(unknown) if !kernel.is_generic() && kernel.presumed.is_none() => {
            Some(format!("its arguments are not all known; define {unknown} in the build script"))
        }
        _ => runtime.why_no_launcher(kernel),
    }
}

/// `idents` names the module's kernels.
pub fn write(module: &Module, idents: &[Ident], runtime: &dyn Runtime, types: &Types<'_>, code: &mut Code) {
    let launchable: Vec<_> =
        module.kernels.iter().zip(idents).filter(|(kernel, _)| why_no_launcher(kernel, runtime).is_none()).collect();
    let wanted = |suffix| launchable.iter().map(move |(_, ident)| format!("{ident}{suffix}"));
    let names = names::allocate(Case::Camel, &[], wanted("").chain(wanted(" args")));
    let (launchers, args) = names.split_at(launchable.len());
    for (index, (kernel, ident)) in launchable.iter().enumerate() {
        let names = Names { kernel: ident, launcher: &launchers[index], args: &args[index] };
        code.items(runtime.launcher(kernel, &names, types));
    }
    let (plans, taken) = (plans::idents(module, idents), names.iter().map(Ident::as_str).collect::<Vec<_>>());
    let runners = names::allocate(Case::Camel, &taken, plans.iter().map(Ident::as_str));
    for (at, pipeline) in module.pipelines.iter().enumerate() {
        let is_fused = |kernel: &Kernel| {
            *kernel.name == pipeline.fused && !kernel.bound_args().iter().any(|arg| arg.payload().lacks_size())
        };
        if let Some(index) = launchable.iter().position(|(kernel, _)| is_fused(kernel)) {
            let names = Names { kernel: &plans[at], launcher: &runners[at], args: &args[index] };
            code.items(runner(launchable[index].0, &names, runtime));
        }
    }
    code.items(runtime.module_items(module, types));
}

/// The typed call that runs a pipeline. `names` has its static, its runner, and the arguments of `fused`.
fn runner(fused: &Kernel, names: &Names<'_>, runtime: &dyn Runtime) -> TokenStream {
    let Names { kernel: item, launcher: runner, args } = names;
    let (fields, Runner { alias, stream, result }) = (names::arguments(fused), runtime.runner());
    let values = fused.bound_args().iter().zip(&fields).map(|(arg, field)| runtime.argument(arg, field, None).value);
    let integers = fused.bound_args().iter().zip(&fields).map(|(arg, field)| match arg.ty.shape {
        // As a negative number it would mean no threads, or no iterations of a loop.
        Shape::Scalar(Scalar::U64) => quote!((args.#field as i128).min(i64::MAX as i128) as i64),
        _ if arg.ty.is_integer() => quote!(args.#field as i64),
        _ => quote!(0),
    });
    let elided = fused.bound_args().iter().any(|arg| arg.passing != Passing::Value).then(|| quote!(<'_>));
    let doc = format!("Runs [`static@{item}`] in either form, and keeps its scratch buffers from one run to the next.");
    quote! {
        #[doc = #doc]
        #[derive(Debug)]
        pub struct #runner(#alias::Runner);
        impl #runner {
            /// Takes the pipeline's kernels from a program of its module.
            pub fn new(program: &#alias::Program) -> ::core::result::Result<Self, #alias::Error> {
                #alias::Runner::new(program, &#item).map(Self)
            }

            /// Enqueues the pipeline. Each thread id among the arguments is the number of threads along its axis.
            ///
            /// # Safety
            ///
            /// As for a launch of the fused kernel. No thread may read what another writes.
            pub unsafe fn run(&mut self, stream: &#stream, form: t::pipeline::Form, args: #args #elided)
                -> ::core::result::Result<#result, #alias::Error>
            {
                let integers = [#(#integers),*];
                unsafe { self.0.run(stream, form, &[#(#values),*], &integers) }
            }
        }
    }
}
