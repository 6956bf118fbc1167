//! The instances of kernel templates that the build script named.

use super::checks;
use crate::base::Diagnostic;
use crate::front::Unit;
use crate::front::c::Reader;
use crate::ir::{Kernel, Name};

/// Lists each instance in every module that has its template, and takes it out of the `missing`.
pub fn add_named(
    names: &[Name],
    missing: &mut Vec<Name>,
    units: &mut [Unit<'_>],
    reader: &mut Reader<'_>,
) -> Result<(), Diagnostic> {
    for Unit { jobs, module } in units {
        let listed = module.kernels.len();
        for (job, architecture) in jobs.iter().filter_map(|job| Some((job, job.architecture?))) {
            let is_due = |kernel: &Kernel, name| kernel.is_in(architecture) && is_template_of(kernel, name);
            let with_template = |name| Some((name, module.kernels.iter().position(|kernel| is_due(kernel, name))?));
            let wanted: Vec<_> = names.iter().filter_map(with_template).collect();
            if wanted.is_empty() {
                continue;
            }
            let mut scope = reader.scope(job)?;
            for (name, template) in wanted {
                let mut overloads = scope.instances(name);
                if overloads.is_empty() {
                    overloads = scope.approximate_instances(name, name, None);
                    overloads
                        .retain(|it| it.incomplete.is_none() && !it.args.iter().any(|arg| arg.payload().lacks_size()));
                }
                let mut instance = only_instance(name, &module.kernels[template], overloads)?;
                instance.set_architecture(architecture);
                add(&mut module.kernels, listed, instance);
                missing.retain(|other| other != name);
            }
        }
    }
    Ok(())
}

pub fn require_none(missing: &[Name]) -> Result<(), Diagnostic> {
    match missing.first() {
        Some(name) => Err(Diagnostic::error(format!("no module has an active kernel template for `{name}`"))
            .help("name it with its namespaces and its arguments, such as `linalg::scale<float, 8>`")),
        None => Ok(()),
    }
}

/// Joins an instance for one architecture with that for others. The first `listed` kernels are the source's own.
fn add(kernels: &mut Vec<Kernel>, listed: usize, instance: Kernel) {
    let architecture = instance.targets[0].architecture;
    let has_it = |kernel: &Kernel| kernel.name == instance.name && (kernel.is_in(architecture) || !kernel.is_active());
    if kernels.iter().any(has_it) {
        return;
    }
    match kernels[listed..].iter_mut().find(|kernel| kernel.name == instance.name && kernel.args == instance.args) {
        Some(twin) => twin.join(instance),
        None => kernels.push(instance),
    }
}

/// `overloads` has what the reader made of the name: one kernel for each template that is so called.
fn only_instance(name: &str, template: &Kernel, mut overloads: Vec<Kernel>) -> Result<Kernel, Diagnostic> {
    let Some(mut instance) = overloads.pop().filter(|_| overloads.is_empty() && checks::is_expression(name)) else {
        return Err(Diagnostic::error(format!("cannot make the instance `{name}`")).at(template.span.clone()).help(
            "it needs one template of that name, and arguments that give each of the kernel's parameters a known type",
        ));
    };
    (instance.doc, instance.is_requested) = (template.doc.clone(), true);
    instance.address = Some(format!("&{name}"));
    Ok(instance)
}

fn is_template_of(kernel: &Kernel, instance: &Name) -> bool {
    kernel.is_generic() && kernel.is_active() && instance.arguments().is_some() && instance.template() == kernel.name
}
