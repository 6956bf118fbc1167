//! What can only be judged on the whole model.

use kernel_registry::Language;

use crate::base::{Diagnostic, Set, Warning};
use crate::ir::{Kernel, Loop, Model, Module};

pub fn warnings(model: &Model) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let kernels = || model.modules.iter().flat_map(|module| &module.kernels);
    if kernels().next().is_none() && model.modules.iter().all(|module| module.gcn_blocks.is_empty()) {
        let warning = Diagnostic::warning(Warning::NoKernels, "no kernel was found");
        let help = "check the folder and the filters, and define any macro that stands for the kernel keyword";
        warnings.push(warning.help(help));
    }
    for kernel in kernels().filter(|kernel| kernel.is_active() && !kernel.is_generic() && !kernel.is_doubtful) {
        unknowns(kernel, &mut warnings);
    }
    warnings.extend(duplicates(model));
    warnings
}

fn unknowns(kernel: &Kernel, warnings: &mut Vec<Diagnostic>) {
    const HELP: &str = "if it is given at run time, add a define or a variant for it";
    let mut warn = |kind, message| warnings.push(Diagnostic::warning(kind, message).at(kernel.span.clone()).help(HELP));
    if let Some(unknown) = &kernel.incomplete {
        warn(Warning::IncompleteArgs, format!("`{unknown}` may stand for more arguments"));
    }
    for arg in kernel.args.iter().filter(|arg| arg.payload().lacks_size()) {
        warn(Warning::UnknownType, format!("the size of `{}` is unknown", arg.payload().name));
    }
}

/// One definition reached through two modules is no duplicate, and neither is an inactive kernel beside another of its
/// own module: a compiler would never see both.
fn duplicates(model: &Model) -> Vec<Diagnostic> {
    let (all, mut warnings) = (model.kernels_by_name(), Vec::new());
    for namesakes in all.chunk_by(|(a, _), (b, _)| a.name == b.name).filter(|namesakes| namesakes.len() > 1) {
        let own_names = namesakes.iter().filter(|(kernel, id)| has_name_of_its_own(&model.modules[id.module], kernel));
        let kernels: Vec<_> = own_names.map(|&(kernel, id)| (&model.modules[id.module], kernel)).collect();
        let Some(&(module, chosen @ Kernel { name, .. })) = kernels.first() else { continue };
        let in_same_file = kernels.iter().filter(|(other, _)| other.file.key == module.file.key);
        let own: Set<_> = in_same_file.map(|(_, kernel)| kernel.span.place()).collect();
        let is_rival = |(other_module, other): &&(&Module, &Kernel)| {
            let is_overload = std::ptr::eq(*other_module, module) && other.is_active();
            other.span.place() != chosen.span.place() && (is_overload || !own.contains(&other.span.place()))
        };
        if let Some((_, other)) = kernels.iter().find(is_rival) {
            let warning = Diagnostic::warning(Warning::DuplicateName, format!("several kernels are called `{name}`"));
            let help = "lookup by name gives the first; `kernels_named` and the generated items reach each of them";
            warnings.push(warning.at(chosen.span.clone()).related(other.span.clone(), "another one").help(help));
        }
    }
    warnings
}

/// Every shader is called `main`, an instance is the same wherever its template is, and no one looks up a helper of
/// a pipeline, a chain or a class.
fn has_name_of_its_own(module: &Module, kernel: &Kernel) -> bool {
    let is_shader = (kernel.spirv.is_some() || module.language == Language::Glsl) && &*kernel.name == "main";
    let is_its_loop = |it: &Loop| it.kernel == *kernel.name || it.join.as_deref() == Some(&kernel.name);
    kernel.is_defined
        && !is_shader
        && !kernel.name.starts_with("kgen_")
        && module.classes.is_empty()
        && !module.chains.iter().flat_map(|chain| &chain.loops).any(is_its_loop)
        && (kernel.template.is_none() || kernel.is_generic())
}
