//! One module from its readings for several architectures.

use crate::base::Map;
use crate::ir::{Kernel, Module};

/// Joins the readings of each module, which follow one another. A kernel whose signature depends on the architecture is
/// listed once for each signature.
pub fn merge(readings: Vec<Module>) -> Vec<Module> {
    let mut merged: Vec<Module> = Vec::new();
    for module in readings {
        match merged.last_mut().filter(|first| first.file.key == module.file.key && first.variant == module.variant) {
            Some(first) => add_reading(first, module),
            None => merged.push(module),
        }
    }
    merged
}

fn add_reading(first: &mut Module, other: Module) {
    let place = |kernel: &Kernel| (kernel.span.place(), kernel.name.clone());
    let mut by_place = Map::<_, Vec<usize>>::default();
    first.kernels.iter().enumerate().for_each(|(index, kernel)| by_place.entry(place(kernel)).or_default().push(index));
    for kernel in other.kernels.into_iter().filter(Kernel::is_active) {
        let fits = |known: &Kernel| !known.is_active() || known.args == kernel.args;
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
