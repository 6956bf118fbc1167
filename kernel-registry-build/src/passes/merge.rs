//! One module from its readings for several architectures.

use std::sync::Arc;

use crate::base::{Map, Set};
use crate::ir::{Kernel, Module, Type, Variable};

/// Joins the readings of each module, which follow one another. A kernel whose signature depends on the architecture is
/// listed once for each signature. A variable or a constant that does is left to the module's targets.
pub fn merge(readings: Vec<Module>) -> Vec<Module> {
    let mut merged: Vec<Module> = Vec::new();
    for module in readings {
        match merged.last_mut().filter(|first| first.file.key == module.file.key && first.variant == module.variant) {
            Some(first) => add_reading(first, module),
            None => merged.push(module),
        }
    }
    for module in merged.iter_mut().filter(|module| module.targets.len() > 1) {
        module.variables = agreed(module.targets.iter().map(|target| &target.variables));
    }
    merged
}

fn add_reading(first: &mut Module, other: Module) {
    let place = |kernel: &Kernel| (kernel.span.place(), kernel.name.clone());
    let mut by_place = Map::<_, Vec<usize>>::default();
    first.kernels.iter().enumerate().for_each(|(index, kernel)| by_place.entry(place(kernel)).or_default().push(index));
    for kernel in other.kernels {
        let twins = by_place.get(&place(&kernel)).map_or(&[][..], Vec::as_slice);
        let fits = |known: &Kernel| !known.is_active() || !kernel.is_active() || known.args == kernel.args;
        let Some(&index) = twins.iter().find(|&&index| fits(&first.kernels[index])) else {
            first.kernels.push(kernel);
            continue;
        };
        let known = &mut first.kernels[index];
        match (known.is_active(), kernel.is_active()) {
            (true, true) => {
                join_baked(&mut known.baked, &kernel.baked);
                known.join(kernel);
            }
            (true, false) => {}
            (false, true) => *known = kernel,
            (false, false) => forget_differences(known, &kernel),
        }
    }
    let theirs: Map<_, _> = other.constants.into_iter().collect();
    first.constants.retain(|(name, value)| theirs.get(name).is_some_and(|other| *other == *value));
    let known: Set<_> = first.textures.iter().map(|texture| texture.name.clone()).collect();
    first.textures.extend(other.textures.into_iter().filter(|texture| !known.contains(&texture.name)));
    for (ours, theirs) in first.pipelines.iter_mut().zip(&other.pipelines).filter(|(a, b)| a.name == b.name) {
        // One plan serves all architectures, so a slot has room for the largest.
        ours.scratch.iter_mut().zip(&theirs.scratch).for_each(|((_, size), (_, other))| *size = (*size).max(*other));
        for bound in &theirs.wrapping_bounds {
            if !ours.wrapping_bounds.contains(bound) {
                ours.wrapping_bounds.push(*bound);
            }
        }
    }
    for ours in &mut first.chains {
        let theirs = other.chains.iter().filter(|theirs| theirs.name == ours.name);
        ours.frame_size = theirs.map(|theirs| theirs.frame_size).fold(ours.frame_size, u64::max);
    }
    first.targets.extend(other.targets);
}

/// A macro that differs between the architectures has no one text.
fn join_baked(ours: &mut Vec<(String, Option<String>)>, theirs: &[(String, Option<String>)]) {
    ours.iter_mut().filter(|ours| !theirs.contains(ours)).for_each(|(_, text)| *text = None);
    for (name, _) in theirs {
        if ours.iter().all(|(known, _)| known != name) {
            ours.push((name.clone(), None));
        }
    }
}

/// An inactive kernel has no architectures to be listed by, so what differs between them is unknown.
fn forget_differences(kernel: &mut Kernel, other: &Kernel) {
    if kernel.args.len() != other.args.len() {
        kernel.incomplete.get_or_insert_with(|| "__CUDA_ARCH__".into());
    }
    for (index, arg) in kernel.args.iter_mut().enumerate() {
        match other.args.get(index) {
            Some(other) if other.ty == arg.ty => {}
            Some(other) if other.kind() != arg.kind() => *arg = arg.with_type(Type::unknown(arg.ty.name.clone())),
            _ => *arg = arg.with_payload(Type::unknown(arg.payload().name.clone())),
        }
    }
    kernel.launch_bounds.take_if(|bounds| Some(*bounds) != other.launch_bounds);
    kernel.work_group_size.take_if(|size| Some(*size) != other.work_group_size);
    kernel.shared.retain(|variable| other.shared.contains(variable));
    kernel.dynamic_shared |= other.dynamic_shared;
}

/// The variables that are alike in all the lists that have them. The blocks of a kernel may each declare one name, so
/// namesakes are paired in their order.
pub fn agreed<'a>(lists: impl Iterator<Item = &'a Vec<Arc<Variable>>>) -> Vec<Arc<Variable>> {
    let mut all = Map::<_, Option<&Arc<Variable>>>::default();
    for list in lists {
        let mut counts = Map::<_, usize>::default();
        for variable in list {
            let nth = *counts.entry(&variable.name).and_modify(|count| *count += 1).or_default();
            let known = all.entry((&variable.name, nth)).or_insert(Some(variable));
            known.take_if(|known| known.ty != variable.ty || known.space != variable.space);
        }
    }
    all.into_values().flatten().cloned().collect()
}
