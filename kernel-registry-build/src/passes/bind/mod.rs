//! Giving each kernel its entry in the PTX, by the whole decoded name and then by the parameters' types.

mod instances;
mod overload;

use std::sync::Arc;

use self::overload::{best, common, has_same_layout};
use crate::base::{Diagnostic, Map};
use crate::ir::{Arg, Entries, Entry, Kernel, KernelTarget, Layout, Module, Name, Shape, Variable};

const RECOMPILE: &str = "compile the PTX from this source, with the defines that the build script gives";

pub fn bind(module: &mut Module) -> Result<(), Diagnostic> {
    let Some(Entries { list, has_instances, is_fresh }) = module.compiled.entries.take() else { return Ok(()) };
    name_c_variables(module);
    let kernels = &mut module.kernels;
    let claims = instances::claims(kernels, &list, has_instances);
    let expected: Vec<_> = kernels.iter_mut().map(|kernel| std::mem::take(&mut kernel.targets)).collect();
    let mut by_name = Map::<Name, Vec<usize>>::default();
    for (index, kernel) in kernels.iter().enumerate().filter(|(_, kernel)| !kernel.is_generic()) {
        by_name.entry(kernel.name.clone()).or_default().push(index);
    }
    for (place, entry) in list.iter().enumerate() {
        let (compiled, architecture) = (&entry.kernel, entry.kernel.targets[0].architecture);
        let instance = one_of(&entry.instances, &best(entry.instances.iter().enumerate(), entry), entry);
        let instance = instance.as_ref();
        let name = &instance.unwrap_or(compiled).name;
        let as_read = |index: usize| expected.get(index)?.iter().find(|it| it.architecture == architecture);
        let is_due = |index: usize, kernel: &Kernel| match (expected.get(index), instance) {
            (Some(expected), _) => expected.is_empty() || as_read(index).is_some(),
            // An earlier entry has added it, and an instance's signature may depend on the architecture.
            (None, Some(instance)) => is_alike(kernel, instance, compiled),
            (None, None) => has_same_layout(kernel, compiled),
        };
        // An `extern "C"` kernel in a namespace has a symbol without it.
        let by_symbol = || {
            let all = kernels.iter().enumerate().filter(|(_, it)| it.symbol == compiled.symbol && it.is_active());
            let listed = || all.clone().find(|&(index, _)| index < expected.len());
            all.clone().find(|&(index, kernel)| is_due(index, kernel)).or_else(listed).map(|(index, _)| index)
        };
        let is_free = |&(index, kernel): &(usize, &Kernel)| {
            // An instance's name may leave out what a pack has deduced.
            is_due(index, kernel)
                && instance.is_none_or(|it| it.args.len() == kernel.args.len() || kernel.incomplete.is_some())
                && !kernel.is_in(architecture)
                && (kernel.targets.is_empty() || kernel.symbol == compiled.symbol)
        };
        let named = by_name.get(name).into_iter().flatten().map(|&index| (index, &kernels[index]));
        let rivals = claims.get(&place).map_or_else(|| best(named.filter(is_free), entry), |&index| vec![index]);
        let only = if let [only] = rivals[..] { Some(only) } else { by_symbol() };
        let index = only.unwrap_or_else(|| {
            let kernel = one_of(kernels, &rivals, entry).unwrap_or_else(|| found_kernel(instance, compiled, kernels));
            rivals.iter().for_each(|&index| kernels[index].is_unmatched = true);
            by_name.entry(kernel.name.clone()).or_default().push(kernels.len());
            kernels.push(Kernel { targets: Vec::new(), ..kernel });
            kernels.len() - 1
        });
        let read = as_read(index).cloned().unwrap_or_else(|| {
            if index < expected.len() { &kernels[index] } else { instance.unwrap_or(compiled) }.as_target(architecture)
        });
        adopt(&mut kernels[index], read, compiled)?;
    }
    kernels.iter_mut().for_each(|kernel| kernel.is_unmatched &= kernel.targets.is_empty());
    check_all_are_bound(kernels, has_instances, is_fresh)
}

fn one_of(all: &[Kernel], indices: &[usize], entry: &Entry) -> Option<Kernel> {
    (!indices.is_empty()).then(|| common(&Vec::from_iter(indices.iter().map(|&index| &all[index])), entry))
}

/// Code that was just compiled cannot be stale, so there the reader has taken a branch that the compiler has not.
fn check_all_are_bound(kernels: &mut [Kernel], has_instances: bool, is_fresh: bool) -> Result<(), Diagnostic> {
    let is_missing = |kernel: &&mut Kernel| {
        let is_defined = kernel.is_external && kernel.is_defined && !kernel.is_generic() && !kernel.is_unmatched;
        let is_emitted = is_defined && (has_instances || kernel.template.is_none());
        kernel.is_active() && is_emitted && kernel.targets.is_empty()
    };
    for kernel in kernels.iter_mut().filter(is_missing) {
        if !is_fresh {
            let error = Diagnostic::error(format!("the PTX has no entry for the kernel `{}`", kernel.name));
            return Err(error.at(kernel.span.clone()).help(RECOMPILE));
        }
        kernel.condition = Some("nvcc compiles it".into());
    }
    Ok(())
}

/// An `extern "C"` variable in a namespace has a symbol without it.
fn name_c_variables(module: &mut Module) {
    let variables = Vec::from_iter(module.all_variables().cloned());
    let symbols = &mut module.compiled.symbols;
    for variable in variables.iter().filter(|variable| variable.name.path().len() > 1) {
        let plain = Name::plain(variable.name.identifier());
        let is_other = |other: &Arc<Variable>| {
            other.name != variable.name
                && (other.name == plain || (other.name.identifier() == &*plain && !symbols.contains_key(&other.name)))
        };
        if symbols.get(&plain).is_some_and(|symbol| *symbol == *plain) && !variables.iter().any(is_other) {
            symbols.entry(variable.name.clone()).or_insert_with(|| plain.to_string());
        }
    }
}

/// An entry that the source does not spell out: an instance of a template, or a kernel of a library's header.
fn found_kernel(instance: Option<&Kernel>, entry: &Kernel, kernels: &[Kernel]) -> Kernel {
    let name = entry.name.template();
    let template = kernels.iter().find(|kernel| kernel.is_generic() && kernel.name == name);
    let kernel = instance.unwrap_or(entry).clone();
    let Some(&Kernel { ref span, ref doc, is_external, dynamic_shared, .. }) = template else { return kernel };
    Kernel { span: span.clone(), doc: doc.clone(), is_external, dynamic_shared, ..kernel }
}

/// Whether a bound kernel has the signature of an instance and its entry. Binding has filled in unknown sizes.
fn is_alike(kernel: &Kernel, instance: &Kernel, entry: &Kernel) -> bool {
    let agree = |(known, new): (&Arc<Arg>, &Arc<Arg>)| known == new || new.ty.lacks_size();
    has_same_layout(kernel, entry)
        && (instance.incomplete.is_some() || kernel.args.iter().zip(&instance.args).all(agree))
}

/// Takes from the entry what the source could not tell, and fails where they disagree.
fn adopt(kernel: &mut Kernel, mut target: KernelTarget, entry: &Kernel) -> Result<(), Diagnostic> {
    if kernel.incomplete.take().is_some() {
        kernel.args.clone_from(&entry.args);
    }
    if !has_same_layout(kernel, entry) {
        return Err(disagreement(kernel, entry));
    }
    for (arg, parameter) in kernel.args.iter_mut().zip(&entry.args).filter(|(arg, _)| arg.ty.lacks_size()) {
        *arg = arg.with_type(arg.ty.reshaped(parameter.ty.layout, Shape::Opaque));
    }
    target.launch_bounds = target.launch_bounds.or(entry.launch_bounds);
    target.work_group_size = target.work_group_size.or(entry.work_group_size);
    (kernel.symbol, kernel.condition) = (entry.symbol.clone(), None);
    kernel.targets.push(target);
    Ok(())
}

fn disagreement(kernel: &Kernel, entry: &Kernel) -> Diagnostic {
    let layout = |arg: &Arg| arg.ty.layout.map_or("?".into(), |Layout { size, align }| format!("{size}/{align}"));
    let ours: Vec<_> = kernel.args.iter().map(|arg| format!("{} [{}]", arg.declaration, layout(arg))).collect();
    let theirs: Vec<_> = entry.args.iter().map(|arg| format!("{} [{}]", arg.spelling, layout(arg))).collect();
    let mut error =
        Diagnostic::error(format!("the parameters of `{}` are not those of its entry in the PTX", kernel.name));
    error.notes.push(format!("the source, with size/alignment: ({})", ours.join(", ")));
    error.notes.push(format!("the PTX, with size/alignment: ({})", theirs.join(", ")));
    error.at(kernel.span.clone()).related(entry.span.clone(), "its entry").help(RECOMPILE)
}
