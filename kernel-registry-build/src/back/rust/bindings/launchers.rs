//! A module's public part of the launchers: aliases, and pipelines' runners.

use std::borrow::Cow;

use proc_macro2::TokenStream;
use quote::quote;

use super::classes::{Classes, is_method};
use super::handles::{self, Method};
use super::runtime::{Place, Runtime};
use super::signatures::{Aliases, Launcher};
use crate::back::rust::items::{Items, kernel_idents, literal_idents, write_aliases};
use crate::back::rust::tokens::ancestor;
use crate::back::rust::{Case, Code, Ident, contracts, docs, names, plans};
use crate::ir::{Kernel, Module, Titles};

/// `idents` names the module's kernels.
pub fn write(items: &Items<'_>, idents: &[Ident], runtime: &dyn Runtime, code: &mut Code) {
    let Items { module, types, signatures, index, depth, .. } = *items;
    let Names { launchable, aliases, literal, plans, runners, handle, classes } =
        Names::new(module, idents, signatures.of_module(index));
    let ((launchers, args), mut methods) = (aliases.split_at(launchable.len()), Vec::new());
    for ((&(kernel, item, launcher), name), args) in launchable.iter().zip(launchers).zip(args) {
        let Aliases { launcher: [parameters, launcher], args: [declared, structure], generics } =
            signatures.aliases(launcher, [name, args]);
        let comment = if kernel.doc.is_empty() { String::new() } else { docs::escape(&kernel.shown_doc()) + "\n\n" };
        let contract = kernel.contract.as_ref().and_then(|it| it.unseen_text.as_deref());
        let contract = contract.map(|text| format!("\n\nIts contract:\n\n{}", docs::escape(text))).unwrap_or_default();
        code.doc(&format!(
            "{comment}Launches the kernel [{}](static@{item}).{contract}{}",
            docs::escape(&kernel.name),
            generics.doc
        ));
        methods.push(Method { kernel: item, launcher: name, generics: generics.idents });
        code.items(quote!(pub type #name #parameters = #launcher;));
        code.doc(&format!("The arguments of [`type@{name}`]."));
        code.items(quote!(pub type #args #declared = #structure;));
    }
    write_aliases(&aliases, &literal, code);
    if !methods.is_empty() {
        handles::write(&handle, index, &methods, runtime, code);
    }
    let mut rest = TokenStream::new();
    for (at, pipeline) in module.pipelines.iter().enumerate().filter(|(_, it)| !is_method(module, &it.name)) {
        let is_fused = |kernel: &Kernel| {
            *kernel.name == pipeline.fused && !kernel.bound_args().iter().any(|arg| arg.payload().lacks_size())
        };
        if let Some(index) = launchable.iter().position(|(kernel, ..)| is_fused(kernel)) {
            rest.extend(runner(launchable[index].0, [&plans[at], &runners[at], &args[index]], runtime));
        }
    }
    let own = aliases.iter().chain(&literal).chain(&runners).chain([&handle]).chain(&classes.idents);
    let taken = Vec::from_iter(own.map(Ident::as_str));
    rest.extend(classes.write(runtime, types));
    rest.extend(runtime.module_items(module, &Place { index, taken: &taken }, types));
    if !rest.is_empty() {
        let (import, root) = (runtime.import(), ancestor(depth));
        code.items(quote!(use ::kernel_registry::__private::#import; use #root types as ty; #rest));
    }
}

/// The types that a module has for its kernels and pipelines.
struct Names<'a> {
    launchable: Vec<(&'a Kernel, &'a Ident, Launcher)>,
    /// Those of the launchers, and then of their arguments.
    aliases: Vec<Ident>,
    /// The same, made of the kernels' names and never of their titles.
    literal: Vec<Ident>,
    plans: Vec<Ident>,
    runners: Vec<Ident>,
    handle: Ident,
    classes: Classes<'a>,
}

impl<'a> Names<'a> {
    fn new(module: &'a Module, idents: &'a [Ident], launchers: &[Option<Launcher>]) -> Self {
        let all = module.kernels.iter().zip(idents).zip(launchers);
        let launchable = Vec::from_iter(all.filter_map(|((kernel, ident), it)| Some((kernel, ident, (*it)?))));
        let has_instances = module.kernels.iter().any(|kernel| kernel.template.is_some());
        let literal = if has_instances { Cow::Owned(literal_idents(module)) } else { Cow::Borrowed(idents) };
        let stems = literal.iter().zip(launchers).filter(|(_, launcher)| launcher.is_some());
        let wanted = |suffix| stems.clone().map(move |(ident, _)| format!("{ident}{suffix}"));
        let literal = names::allocate(Case::Camel, &[], wanted("").chain(wanted(" args")));
        let all = &Titles::among(&module.kernels);
        let titles =
            |suffix| launchable.iter().map(move |(kernel, ..)| Some(all.of_launcher(kernel, module)? + suffix));
        let aliases = names::replace(Case::Camel, literal.clone(), titles("").chain(titles(" args")));
        let (plans, taken) =
            (plans::idents(module, idents), Vec::from_iter(aliases.iter().chain(&literal).map(Ident::as_str)));
        let runners = names::allocate(Case::Camel, &taken, plans.iter().map(Ident::as_str));
        let taken = [taken, runners.iter().map(Ident::as_str).collect()].concat();
        let handle = names::allocate(Case::Camel, &taken, ["kernels"]).remove(0);
        let classes = Classes::new(module, launchers, &[&taken[..], &[handle.as_str()]].concat());
        Self { launchable, aliases, literal, plans, runners, handle, classes }
    }
}

/// All that [`write`] gives to types.
pub fn taken_names(module: &Module, launchers: &[Option<Launcher>]) -> Vec<Ident> {
    let idents = kernel_idents(module);
    let Names { aliases, literal, runners, handle, classes, .. } = Names::new(module, &idents, launchers);
    let mut taken = [aliases, literal, runners, vec![handle], classes.idents].concat();
    if module.compiled.spirv.as_ref().is_some_and(|it| !it.constants.is_empty()) {
        taken.push(constants_name(&Vec::from_iter(taken.iter().map(Ident::as_str))));
    }
    taken
}

/// That of the struct of a shader's constants.
pub fn constants_name(taken: &[&str]) -> Ident {
    names::allocate(Case::Camel, taken, ["constants"]).remove(0)
}

/// The typed call that runs a pipeline. The names are those of its static, its runner, and the arguments of `fused`.
fn runner(fused: &Kernel, [item, runner, args]: [&Ident; 3], runtime: &dyn Runtime) -> TokenStream {
    let (alias, trust) = (runtime.alias(), fused.contract.as_deref().map(contracts::trust));
    let elided = fused.bound_args().iter().any(|arg| runtime.borrows(arg)).then(|| quote!(<'_>));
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

            #alias::runner!(#alias #trust, #args #elided);
        }
    }
}
