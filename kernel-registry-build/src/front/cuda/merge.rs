//! One module from its readings for several architectures.

use crate::base::hash;
use crate::base::hash::Map;
use crate::front::c::read::Job;
use crate::ir::{Kernel, Module};

/// Joins the readings of each module, and notes which architectures have each kernel. A kernel whose signature depends
/// on the architecture is listed once for each signature.
pub fn merge<'a>(readings: impl Iterator<Item = (&'a Job, Module)>) -> Vec<(&'a Job, Module)> {
    let mut merged: Vec<(&Job, Module)> = Vec::new();
    for (job, mut module) in readings {
        for kernel in module.kernels.iter_mut().filter(|kernel| kernel.is_active()) {
            kernel.architectures.extend(job.architecture);
        }
        match merged
            .last_mut()
            .filter(|(_, first)| first.file.key == module.file.key && first.variant == module.variant)
        {
            Some((_, first)) => add_reading(first, module),
            None => merged.push((job, module)),
        }
    }
    merged
}

fn add_reading(first: &mut Module, other: Module) {
    let place = |kernel: &Kernel| (kernel.span.place(), hash::mix_str(0, &kernel.name));
    let mut by_place = Map::<_, Vec<usize>>::default();
    first.kernels.iter().enumerate().for_each(|(index, kernel)| by_place.entry(place(kernel)).or_default().push(index));
    for kernel in other.kernels.into_iter().filter(Kernel::is_active) {
        let fits = |known: &Kernel| {
            !known.is_active()
                || known.args.iter().map(|arg| arg.fingerprint).eq(kernel.args.iter().map(|arg| arg.fingerprint))
        };
        match by_place.get(&place(&kernel)).and_then(|twins| twins.iter().find(|&&index| fits(&first.kernels[index]))) {
            Some(&index) if first.kernels[index].is_active() => {
                first.kernels[index].architectures.extend(kernel.architectures)
            }
            Some(&index) => first.kernels[index] = kernel,
            None => first.kernels.push(kernel),
        }
    }
    for variable in other.variables {
        if !first.variables.iter().any(|known| known.name == variable.name) {
            first.variables.push(variable);
        }
    }
}
