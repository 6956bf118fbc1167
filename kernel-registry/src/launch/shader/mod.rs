//! What the back ends for compute shaders share: ranges, constants, and the types that differ only in their driver.

pub mod checker;
pub mod constants;
pub mod error;
pub mod launchers;
pub mod memory;
pub mod range;

use crate::spirv::{EntryPoint, Resource};
use crate::{Arg, Kernel};

/// The kernel's entry point, if it is a compute shader. The error is the cause.
pub fn entry_point(kernel: &Kernel) -> Result<&'static EntryPoint, &'static str> {
    let is_compute = |entry: &&EntryPoint| entry.model == crate::spirv::ExecutionModel::GL_COMPUTE;
    kernel.entry_point.filter(is_compute).ok_or("it is no compute shader")
}

/// The arguments that the code still uses, each with its index. Without a resource it is the push constants.
pub fn live_args(kernel: &Kernel) -> impl Iterator<Item = (usize, &'static Arg)> + Clone + use<> {
    let dropped = kernel.entry_point.map_or(&[][..], |entry| entry.dropped);
    let place = |resource: &Resource| (resource.set(), resource.binding());
    kernel
        .bound_args()
        .iter()
        .copied()
        .enumerate()
        .filter(move |(_, arg)| !dropped.contains(&arg.resource().map(place)))
}

/// Those of them that are bound, by set and binding.
pub fn resources(kernel: &Kernel) -> impl Iterator<Item = (usize, &'static Resource)> + Clone + use<> {
    live_args(kernel).filter_map(|(index, arg)| Some((index, arg.resource()?)))
}

/// The one that has the push constants, or the immediates.
pub fn pushed(kernel: &Kernel) -> Option<(usize, &'static Arg)> {
    live_args(kernel).find(|(_, arg)| arg.resource().is_none())
}
