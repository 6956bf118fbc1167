//! Making one entry of the several declarations that a kernel or a variable may have.

use std::sync::Arc;

use super::Found;
use super::readings::place;
use crate::base::{Map, Set};
use crate::front::c::{Data, Target};
use crate::ir::{Kernel, Texture, Variable};

/// The kernels in source order, each once.
pub fn kernels(found: Vec<Found>, target: Target) -> Vec<Found> {
    let found = without_repeats(found);
    if found.iter().all(|found| found.kernel.is_defined) {
        return found;
    }
    let (definitions, prototypes): (Vec<_>, Vec<_>) = found.into_iter().partition(|found| found.kernel.is_defined);
    let mut by_entity = Map::<_, Vec<usize>>::default();
    for (index, found) in definitions.iter().enumerate() {
        by_entity.entry(entity(&found.kernel, target)).or_default().push(index);
    }
    let mut kernels = definitions;
    for prototype in prototypes {
        let same = by_entity.entry(entity(&prototype.kernel, target)).or_default();
        let is_active = prototype.kernel.is_active();
        let mut is_covered = false;
        for kernel in same.iter().take(64) {
            let kernel = &mut kernels[*kernel].kernel;
            is_covered |= kernel.is_active() || !is_active;
            if is_active || prototype.kernel.condition == kernel.condition {
                inherit(kernel, &prototype.kernel);
            }
        }
        if !is_covered && target.dialect.lists_prototypes {
            same.push(kernels.len());
            kernels.push(prototype);
        }
    }
    kernels
}

/// Exploring a branch inside a kernel's head finds that kernel again. The reading in the fewest branches stays.
fn without_repeats(found: Vec<Found>) -> Vec<Found> {
    if found.iter().all(|found| found.depth == 0) {
        return found;
    }
    let mut best = Map::default();
    for (index, found) in found.iter().enumerate() {
        let least = best.entry(place(&found.kernel)).or_insert((found.depth, index));
        *least = (found.depth, index).min(*least);
    }
    let stays = |(index, found): &(usize, Found)| found.depth == 0 || best[&place(&found.kernel)].1 == *index;
    found.into_iter().enumerate().filter(stays).map(|(_, found)| found).collect()
}

/// Equal for declarations of one function. C++ tells overloads apart by their types.
fn entity(kernel: &Kernel, target: Target) -> (String, Vec<(String, bool)>) {
    let args = if target.is_cpp() { &kernel.args[..] } else { &[] };
    (kernel.name.to_string(), args.iter().map(|arg| (arg.ty.name.clone(), arg.points_to_const())).collect())
}

fn inherit(kernel: &mut Kernel, prototype: &Kernel) {
    kernel.is_external &= prototype.is_external;
    kernel.symbol = kernel.symbol.take().or_else(|| prototype.symbol.clone());
    kernel.work_group_size = kernel.work_group_size.or(prototype.work_group_size);
    kernel.launch_bounds = kernel.launch_bounds.or(prototype.launch_bounds);
    if kernel.doc.is_empty() {
        kernel.doc.clone_from(&prototype.doc);
        kernel.constants.extend_from_slice(&prototype.constants);
    }
}

/// The variables and the textures. A definition replaces an `extern` declaration.
pub fn data(data: Vec<Data>) -> (Vec<Arc<Variable>>, Vec<Texture>) {
    let (mut variables, mut textures) = (Vec::<Arc<Variable>>::new(), Vec::<Texture>::new());
    let (mut variable_index, mut texture_names) = (Map::default(), Set::default());
    for item in data {
        match item {
            Data::Texture(texture) if texture_names.insert(texture.name.clone()) => textures.push(texture),
            Data::Texture(_) | Data::HostFunction(_) => {}
            Data::Variable(variable) => {
                let index = *variable_index.entry(variable.name.clone()).or_insert(variables.len());
                match variables.get_mut(index) {
                    Some(earlier) if earlier.is_extern || variable.is_initialized => *earlier = variable,
                    Some(_) => {}
                    None => variables.push(variable),
                }
            }
        }
    }
    (variables, textures)
}
