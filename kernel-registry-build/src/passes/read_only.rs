//! Marking the pointers that lack a `const`, and that the build script says a kernel only reads through.

use std::sync::Arc;

use crate::base::{Diagnostic, Filter};
use crate::ir::{Arg, Module, Passing};

/// The kernels whose name matches, and the names of their arguments.
pub type Rule = (String, Vec<String>);

/// A name that fits nothing is an error, since a slip in it would go unnoticed.
pub fn mark(modules: &mut [Module], rules: &[Rule]) -> Result<(), Diagnostic> {
    for (pattern, names) in rules {
        let (filter, mut unused) = (Filter::of(pattern)?, Vec::from_iter(names));
        for kernel in modules.iter_mut().flat_map(|module| &mut module.kernels).filter(|it| filter.accepts(&it.name)) {
            // A shader's launcher may have another name for a block than the list of its arguments has.
            let blocks = kernel.args.iter().filter(|arg| names.contains(&arg.name));
            let bindings = Vec::from_iter(blocks.filter_map(|arg| arg.binding()));
            let is_named = |arg: &&mut Arc<Arg>| {
                let is_bound = arg.binding().is_some_and(|it| bindings.contains(&it));
                matches!(arg.passing, Passing::Pointer { .. }) && (is_bound || names.contains(&arg.name))
            };
            for arg in kernel.args.iter_mut().chain(kernel.presumed.iter_mut().flatten()).filter(is_named) {
                unused.retain(|name| **name != arg.name);
                Arc::make_mut(arg).is_only_read = true;
            }
        }
        if let Some(name) = unused.first() {
            return Err(Diagnostic::error(format!(
                "no kernel that matches {pattern:?} has a pointer `{name}` to be read only"
            )));
        }
    }
    Ok(())
}
