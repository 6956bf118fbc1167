//! Chains of loop kernels, and classes, as the data that their runners follow.

#![allow(missing_docs)]

use crate::pipeline::Pipeline;
use crate::{Kernel, Module};

/// A function that runs loop kernels one after another.
///
/// All its kernels take the function's arguments, then the frame, and last a flag: for `control` whether the function
/// begins, and for a loop whether the device is a CPU. `control` runs up to the next loop, and leaves four `u64` at the
/// start of the frame: which of `loops` is due, counted from 1 and 0 at the end, and its threads along each axis.
#[derive(Debug)]
pub struct Chain {
    pub name: &'static str,
    pub control: &'static Kernel,
    pub frame_size: u64,
    pub loops: &'static [Loop],
}

#[derive(Debug)]
pub struct Loop {
    pub kernel: &'static Kernel,
    /// The threads of a work-group, along each axis that it has.
    pub group: &'static [u32],
    /// What follows a reduction, in one work-group.
    pub join: Option<&'static Kernel>,
}

#[derive(Debug)]
pub struct Class {
    pub name: &'static str,
    /// It takes [`DATA`] if the class has data, [`SIZES`] if it has containers, and then those.
    pub constructor: &'static Kernel,
    pub methods: &'static [Method],
}

#[derive(Debug)]
pub struct Method {
    pub name: &'static str,
    /// The name of its pipeline or its chain.
    pub function: &'static str,
    /// How many it has of its own. Some of the constructor's follow them, under the same names.
    pub parameters: usize,
}

/// The argument that points to a class's data.
pub const DATA: &str = "kgen_data";

/// The argument with three `u32` for each container: its size, its capacity, and the elements that found no room.
pub const SIZES: &str = "kgen_sizes";

pub const fn chains(module: &Module) -> &'static [Chain] {
    module.details.chains
}

pub const fn classes(module: &Module) -> &'static [Class] {
    module.details.classes
}

pub const fn wrapping_bounds(pipeline: &Pipeline) -> &'static [usize] {
    pipeline.wrapping_bounds
}
