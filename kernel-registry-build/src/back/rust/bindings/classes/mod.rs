//! Which chains and classes of a module get a struct, and what those are called.

mod writer;

use proc_macro2::TokenStream;

use self::writer::Writer;
use super::Types;
use super::runtime::Runtime;
use super::signatures::Launcher;
use crate::back::rust::{Case, Ident, names};
use crate::base::Map;
use crate::ir::{Chain, Class, Kernel, Method, Module};

/// The chains and classes of a module whose kernels all have launchers.
#[derive(Default)]
pub struct Classes<'a> {
    /// Each with its index in the module.
    chains: Vec<(usize, &'a Chain, Call<'a>)>,
    classes: Vec<(usize, &'a Class, &'a Kernel, Vec<Call<'a>>)>,
    /// For each class its own and one for each method's arguments, and then two for each chain.
    pub idents: Vec<Ident>,
}

/// A function as its caller sees it.
struct Call<'a> {
    kernel: &'a Kernel,
    /// How many of the kernel's parameters are the function's own.
    parameters: usize,
    is_pipeline: bool,
}

pub fn is_method(module: &Module, function: &str) -> bool {
    module.classes.iter().flat_map(|class| &class.methods).any(|method| method.function == function)
}

impl<'a> Classes<'a> {
    /// `taken` has the names of the module's other types.
    pub fn new(module: &'a Module, launchers: &[Option<Launcher>], taken: &[&str]) -> Self {
        if module.chains.is_empty() && module.classes.is_empty() {
            return Self::default();
        }
        let is_typed = |kernel: &Kernel| !kernel.bound_args().iter().any(|arg| arg.payload().lacks_size());
        let all = module.kernels.iter().zip(launchers);
        let kernels: Map<_, _> = all.map(|(it, own)| (&*it.name, own.map(|_| it).filter(|it| is_typed(it)))).collect();
        let kernel = |name: &str| kernels.get(name).copied().flatten();
        let of_method = |Method { function, parameters, .. }: &Method| {
            let fused = module.pipelines.iter().find(|it| it.name == *function).map(|it| &it.fused);
            let control = module.chains.iter().find(|it| it.name == *function).map(|it| &it.control);
            Some(Call { kernel: kernel(control.or(fused)?)?, parameters: *parameters, is_pipeline: control.is_none() })
        };
        let classes = Vec::from_iter(module.classes.iter().enumerate().filter_map(|(index, class)| {
            let calls = class.methods.iter().map(of_method).collect::<Option<_>>()?;
            Some((index, class, kernel(&class.constructor)?, calls))
        }));
        let chains = Vec::from_iter(module.chains.iter().enumerate().filter_map(|(index, chain)| {
            let kernel = kernel(&chain.control).filter(|_| !is_method(module, &chain.name))?;
            Some((index, chain, Call { kernel, parameters: kernel.bound_args().len() - 2, is_pipeline: false }))
        }));
        let mut wanted = Vec::new();
        for (_, Class { name, methods, .. }, ..) in &classes {
            // A class keeps its capitals, as in `NBody`.
            let name =
                String::from_iter(name.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c])));
            wanted.push(name.clone());
            wanted.extend(methods.iter().map(|method| format!("{name} {} args", method.name)));
        }
        wanted.extend(chains.iter().flat_map(|(_, it, _)| ["chain", "args"].map(|end| format!("{} {end}", it.name))));
        Self { chains, classes, idents: names::allocate(Case::Camel, taken, wanted) }
    }

    pub fn write(&self, runtime: &dyn Runtime, types: &Types<'_>) -> TokenStream {
        let (mut items, mut idents) = (TokenStream::new(), &self.idents[..]);
        let Some(queue) = runtime.queue().filter(|_| !idents.is_empty()) else { return items };
        let writer = Writer { runtime, types, alias: runtime.alias(), queue };
        for (index, class, constructor, calls) in &self.classes {
            let own;
            (own, idents) = idents.split_at(1 + calls.len());
            items.extend(writer.class(*index, class, constructor, calls, own));
        }
        for ((index, chain, call), own) in self.chains.iter().zip(idents.chunks(2)) {
            items.extend(writer.chain(*index, chain, call, &own[0], &own[1]));
        }
        items
    }
}
