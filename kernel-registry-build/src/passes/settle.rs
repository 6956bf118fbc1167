//! Leaving a kernel only the values that hold for all its architectures, and telling the user what has none.

use std::sync::Arc;

use super::merge::agreed;
use crate::base::{Diagnostic, Set, Span, Warning};
use crate::ir::{Kernel, KernelTarget, Module, Variable};

/// Runs after binding, since compiled code may give bounds that the source does not.
pub fn settle(module: &mut Module) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    module.kernels.iter_mut().for_each(|kernel| settle_kernel(kernel, &mut warnings));
    let [oldest, _, ..] = &module.targets[..] else { return warnings };
    let top = Span::new(&module.file, 0, 0);
    // A macro that newer architectures add has no value to be mistaken for that of all.
    for (name, ..) in module.dependent_constants().into_iter().filter(|it| it.1 == oldest.architecture) {
        let help = "each architecture's has a name of its own, which ends as in `_SM_80`";
        warnings.push(warning(&format!("the constant `{name}`"), &top, help));
    }
    for name in left_out(&module.variables, module.targets.iter().map(|target| &target.variables)) {
        let help = "`Module::variables_for` has each architecture's, and `Program::variable` reaches its memory";
        warnings.push(warning(&format!("the variable `{name}`"), &top, help));
    }
    warnings
}

fn settle_kernel(kernel: &mut Kernel, warnings: &mut Vec<Diagnostic>) {
    let Kernel { name, span, targets, .. } = kernel;
    if targets.is_empty() {
        return;
    }
    let mut warn = |what: &str, method: &str| {
        let help = format!("`Kernel::{method}` has each architecture's");
        warnings.push(warning(&format!("{what} of `{name}`"), span, &help));
    };
    kernel.launch_bounds = common(targets, |it| it.launch_bounds, || warn("the launch bound", "launch_bounds_for"));
    kernel.work_group_size = common(targets, |it| it.work_group_size, || warn("the block size", "work_group_size_for"));
    let lists = || targets.iter().map(|target| &target.shared);
    kernel.shared = agreed(lists());
    for variable in left_out(&kernel.shared, lists()) {
        warn(&format!("the shared variable `{variable}`"), "shared_variables_for");
    }
    // Their sizes get added up, so one that some architectures lack is no part of the whole.
    let is_everywhere = |variable: &Arc<Variable>| lists().all(|list| list.iter().any(|it| it.name == variable.name));
    for variable in kernel.shared.extract_if(.., |variable| !is_everywhere(variable)) {
        warn(&format!("the shared variable `{}`", variable.name), "shared_variables_for");
    }
}

/// The value that all targets have, if there is one.
fn common<T: PartialEq>(all: &[KernelTarget], of: fn(&KernelTarget) -> Option<T>, differs: impl FnOnce()) -> Option<T> {
    let first = of(&all[0]);
    if all.iter().all(|target| of(target) == first) {
        return first;
    }
    differs();
    None
}

/// The names that the lists have, and the plain one has not.
fn left_out<'a>(plain: &[Arc<Variable>], lists: impl Iterator<Item = &'a Vec<Arc<Variable>>>) -> Set<&'a str> {
    let plain: Set<&str> = plain.iter().map(|variable| &*variable.name).collect();
    lists.flatten().map(|variable| &*variable.name).filter(|name| !plain.contains(name)).collect()
}

fn warning(what: &str, span: &Span, help: &str) -> Diagnostic {
    let message = format!("{what} differs between the architectures, and has no single value");
    Diagnostic::warning(Warning::ArchitectureDependent, message).at(span.clone()).help(help)
}
