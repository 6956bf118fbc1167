//! The instances of kernel templates that the build script named.

use super::checks;
use crate::base::diagnostic::Diagnostic;
use crate::driver::options::Options;
use crate::front::c::read::{Job, Reader};
use crate::host::Disk;
use crate::ir::{Kernel, Module};

/// Lists each instance in every module that has its template.
pub fn add_named(options: &Options, units: &mut [(&Job, Module)], disk: &mut Disk) -> Result<(), Diagnostic> {
    let mut missing: Vec<_> = options.instances.iter().collect();
    for (job, module) in units {
        let mut names = Vec::new();
        let mut templates = Vec::new();
        for name in &options.instances {
            if let Some(template) = module.kernels.iter().position(|kernel| is_template_of(kernel, name)) {
                names.push(name.clone());
                templates.push(template);
            }
        }
        if names.is_empty() {
            continue;
        }
        for (index, overloads) in Reader::new(job.target, disk).instances(job, &names)?.into_iter().enumerate() {
            let instance = only_instance(&names[index], &module.kernels[templates[index]], overloads)?;
            if !module.kernels.iter().any(|kernel| kernel.name == instance.name) {
                module.kernels.push(instance);
            }
        }
        missing.retain(|name| !names.contains(name));
    }
    match missing.first() {
        Some(name) => Err(Diagnostic::error(format!("no module has an active kernel template for `{name}`"))
            .help("name it with its namespaces and its arguments, such as `linalg::scale<float, 8>`")),
        None => Ok(()),
    }
}

/// `overloads` has what the reader made of the name: one kernel for each template that is so called.
fn only_instance(name: &str, template: &Kernel, mut overloads: Vec<Kernel>) -> Result<Kernel, Diagnostic> {
    let Some(mut instance) = overloads.pop().filter(|_| overloads.is_empty() && checks::is_expression(name)) else {
        return Err(Diagnostic::error(format!("cannot make the instance `{name}`")).at(template.span.clone()).help(
            "it needs one template of that name, and an argument that is a known type or integer for each parameter",
        ));
    };
    instance.doc = template.doc.clone();
    instance.architectures = template.architectures.clone();
    instance.address = Some(format!("&{name}"));
    Ok(instance)
}

fn is_template_of(kernel: &Kernel, instance: &str) -> bool {
    kernel.is_generic()
        && kernel.is_active()
        && instance.split_once('<').is_some_and(|(name, _)| name.trim() == kernel.name)
}
