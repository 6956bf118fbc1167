//! Kernels of one signature in several branches. A launcher runs whichever was compiled, and knows only its own contract.

use super::{Origin, comment};
use crate::base::{Diagnostic, Map};
use crate::ir::contract::{clauses, words_of};
use crate::ir::{Kernel, Module};

/// Takes its contract from each inactive kernel that has a version with another. For an active kernel that is an error,
/// if the device may choose the other by itself. `is_given` tells which have theirs from the build script.
pub fn check(module: &mut Module, is_given: &[bool]) -> Vec<Diagnostic> {
    let mut versions = Map::<_, Vec<usize>>::default();
    for (index, kernel) in module.kernels.iter().enumerate() {
        let types = Vec::from_iter(kernel.bound_args().iter().map(|arg| (&arg.ty, arg.points_to_const())));
        versions.entry((&kernel.name, types)).or_default().push(index);
    }
    let (mut errors, mut dropped) = (Vec::new(), Vec::new());
    for indices in versions.values().filter(|indices| indices.len() > 1) {
        let all = || indices.iter().map(|&index| &module.kernels[index]);
        if all().any(|kernel| kernel.contract != module.kernels[indices[0]].contract) {
            dropped.extend(indices.iter().filter(|&&index| !module.kernels[index].is_active()));
        }
        let Some(kernel) = all().find(|it| it.is_active() && it.contract.is_some() && !is_given[indices[0]]) else {
            continue;
        };
        let may_replace =
            |it: &&Kernel| it.condition.as_ref().is_none_or(|it| kernel.has_versions || it.contains("__CUDA_ARCH"));
        errors.extend(all().filter(may_replace).find(|other| words(other) != words(kernel)).map(|other| {
            Diagnostic::error(format!("`{}` has another contract here, or none", kernel.name))
                .at(other.span.clone())
                .related(kernel.span.clone(), "the device may run it in place of this one")
                .help("give both a contract that holds for either")
        }));
    }
    dropped.into_iter().for_each(|index: usize| module.kernels[index].contract = None);
    errors
}

fn words(kernel: &Kernel) -> Vec<&str> {
    let all = comment(kernel, Origin::OwnComment).into_iter().flat_map(|written| clauses(written.text));
    all.filter(|clause| clause.tag.is_some()).flat_map(|it| [it.word].into_iter().chain(words_of(it.body))).collect()
}
