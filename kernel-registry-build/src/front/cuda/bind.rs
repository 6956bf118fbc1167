//! Giving each kernel its entry in the PTX, by the whole decoded name and then by the parameters' types.

use std::sync::Arc;

use super::overload::{best, has_same_layout};
use crate::base::diagnostic::Diagnostic;
use crate::base::hash::{Map, Set};
use crate::front::ptx::{self, Entry, Ptx, demangle};
use crate::ir::{Kernel, Layout, Module, Shape, Type, Variable};

const RECOMPILE: &str = "compile the PTX from this source, with the defines that the build script gives";

/// `instances` has what the reader makes of those names: one kernel for each template that is so called.
/// `has_instances` is false if nothing has made the compiler emit the instances that are listed already.
pub fn bind(
    module: &mut Module,
    all: &[&Ptx],
    instances: &Map<String, Vec<Kernel>>,
    has_instances: bool,
) -> Result<(), Diagnostic> {
    let kernels = &mut module.kernels;
    let expected: Vec<_> = kernels.iter_mut().map(|kernel| std::mem::take(&mut kernel.architectures)).collect();
    let mut by_name = Map::<String, Vec<usize>>::default();
    for (index, kernel) in kernels.iter().enumerate().filter(|(_, kernel)| !kernel.is_generic()) {
        by_name.entry(kernel.name.clone()).or_default().push(index);
    }
    for (architecture, entry) in all.iter().flat_map(|ptx| ptx.entries.iter().map(|entry| (ptx.architecture, entry))) {
        let demangled = demangle(&entry.symbol);
        let overloads = instances.get(&demangled.name).map_or(&[][..], Vec::as_slice);
        let instance = best(overloads.iter().enumerate(), entry, &demangled)?.map(|index| &overloads[index]);
        let name = instance.map_or(&demangled.name, |instance| &instance.name);
        // An `extern "C"` kernel in a namespace has a symbol without it.
        let by_symbol =
            || kernels.iter().position(|kernel| kernel.symbol.as_ref() == Some(&entry.symbol) && kernel.is_active());
        let is_free = |&(index, kernel): &(usize, &Kernel)| {
            let is_due =
                expected.get(index).is_none_or(|expected| expected.is_empty() || expected.contains(&architecture));
            is_due
                && !kernel.architectures.contains(&architecture)
                && (kernel.architectures.is_empty() || kernel.symbol.as_ref() == Some(&entry.symbol))
        };
        let named = by_name.get(name).into_iter().flatten().map(|&index| (index, &kernels[index]));
        let index = best(named.filter(is_free), entry, &demangled)?.or_else(by_symbol).unwrap_or_else(|| {
            let kernel = found_kernel(instance, entry, architecture, kernels);
            by_name.entry(kernel.name.clone()).or_default().push(kernels.len());
            kernels.push(Kernel { architectures: Vec::new(), ..kernel });
            kernels.len() - 1
        });
        adopt(&mut kernels[index], entry, architecture)?;
    }
    check_all_are_bound(kernels, has_instances)
}

fn check_all_are_bound(kernels: &[Kernel], has_instances: bool) -> Result<(), Diagnostic> {
    let is_missing = |kernel: &&Kernel| {
        let is_emitted = kernel.is_external
            && !kernel.is_generic()
            && kernel.is_defined
            && (has_instances || kernel.template.is_none());
        kernel.is_active() && is_emitted && kernel.architectures.is_empty()
    };
    match kernels.iter().find(is_missing) {
        Some(kernel) => Err(Diagnostic::error(format!("the PTX has no entry for the kernel `{}`", kernel.name))
            .at(kernel.span.clone())
            .help(RECOMPILE)),
        None => Ok(()),
    }
}

/// The template instances among the entries, as the demangler spells them.
pub fn instance_names(all: &[&Ptx]) -> Vec<String> {
    let names = all.iter().flat_map(|ptx| &ptx.entries).map(|entry| demangle(&entry.symbol).name);
    names.filter(|name| name.ends_with('>')).collect::<Set<_>>().into_iter().collect()
}

/// An `extern "C"` variable in a namespace has a symbol without it.
pub fn name_c_variables(module: &mut Module) {
    let variables = &module.variables;
    let symbols = &mut module.compiled.symbols;
    for variable in variables {
        let Some((_, plain)) = variable.name.rsplit_once("::") else { continue };
        let is_other = |other: &Arc<Variable>| {
            other.name != variable.name
                && (other.name == plain
                    || (other.name.rsplit("::").next() == Some(plain) && !symbols.contains_key(&other.name)))
        };
        if symbols.get(plain).is_some_and(|symbol| symbol == plain) && !variables.iter().any(is_other) {
            symbols.entry(variable.name.clone()).or_insert_with(|| plain.to_owned());
        }
    }
}

/// An entry that the source does not spell out: an instance of a template, or a kernel of a library's header.
fn found_kernel(instance: Option<&Kernel>, entry: &Entry, architecture: u32, kernels: &[Kernel]) -> Kernel {
    let bare = ptx::kernel(entry, architecture);
    let template =
        kernels.iter().find(|kernel| kernel.is_generic() && bare.name.split('<').next() == Some(&kernel.name));
    let kernel = instance.cloned().unwrap_or(bare);
    match template {
        Some(Kernel { span, doc, is_external, dynamic_shared, .. }) => Kernel {
            span: span.clone(),
            doc: doc.clone(),
            is_external: *is_external,
            dynamic_shared: *dynamic_shared,
            ..kernel
        },
        None => kernel,
    }
}

/// Takes from the entry what the source could not tell, and fails where they disagree.
fn adopt(kernel: &mut Kernel, entry: &Entry, architecture: u32) -> Result<(), Diagnostic> {
    if kernel.incomplete.take().is_some() {
        kernel.args = ptx::kernel(entry, architecture).args;
    }
    if !has_same_layout(kernel, entry) {
        return Err(disagreement(kernel, entry));
    }
    for (arg, parameter) in kernel.args.iter_mut().zip(&entry.parameters).filter(|(arg, _)| arg.ty.lacks_size()) {
        *arg = arg.with_type(Type::new(arg.ty.name.clone(), parameter.layout, Shape::Opaque));
    }
    kernel.launch_bounds = kernel.launch_bounds.or(entry.max_threads.map(|threads| (threads, entry.min_blocks)));
    kernel.work_group_size = kernel.work_group_size.or(entry.required_size);
    (kernel.symbol, kernel.condition) = (Some(entry.symbol.clone()), None);
    kernel.architectures.push(architecture);
    Ok(())
}

fn disagreement(kernel: &Kernel, entry: &Entry) -> Diagnostic {
    let layout = |layout: Option<Layout>| layout.map_or("?".into(), |Layout { size, align }| format!("{size}/{align}"));
    let ours: Vec<_> =
        kernel.args.iter().map(|arg| format!("{} [{}]", arg.declaration, layout(arg.ty.layout))).collect();
    let theirs: Vec<_> = entry
        .parameters
        .iter()
        .map(|parameter| format!("{} [{}]", parameter.spelling, layout(parameter.layout)))
        .collect();
    let mut error =
        Diagnostic::error(format!("the parameters of `{}` are not those of its entry in the PTX", kernel.name));
    error.notes.push(format!("the source, with size/alignment: ({})", ours.join(", ")));
    error.notes.push(format!("the PTX, with size/alignment: ({})", theirs.join(", ")));
    error.at(kernel.span.clone()).related(entry.span.clone(), "its entry").help(RECOMPILE)
}
