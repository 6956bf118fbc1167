//! The parts of the tables that users never see. Generated code sets the public fields where they are not the usual.

#![allow(missing_docs)]

use super::chain::{Chain, Class};
use super::contents::Contents;
use super::contract::Contract;
use super::text::Text;
use crate::pipeline::{Pipeline, Use};
use crate::spirv::SpecializationConstant;
use crate::{Architecture, Arg, Language, LaunchBounds, Module, Texture, Variable, gcn};

/// What many kernels have alike, and share: the compiler's time goes by the size of each static.
#[derive(Clone, Copy, Debug)]
pub struct KernelDetails {
    pub args: &'static [&'static Arg],
    /// The arguments that the bindings are made for, where the build could not be sure of them.
    pub presumed: Option<&'static [&'static Arg]>,
    /// `None` if it is the name.
    pub symbol: Option<Option<&'static str>>,
    pub complete: bool,
    pub file: Option<&'static str>,
    pub doc: &'static str,
    pub condition: Option<&'static str>,
    pub defined: bool,
    pub external: bool,
    pub template: Option<&'static [&'static str]>,
    pub work_group_size: Option<[u32; 3]>,
    pub launch_bounds: Option<LaunchBounds>,
    pub shared: &'static [&'static Variable],
    pub dynamic_shared: bool,
    pub uses: &'static [Use],
    /// If it was generated from expanded text: the macros that could change that, each with its text if it had just one.
    pub baked: &'static [(&'static str, Option<&'static str>)],
    pub architectures: &'static [u32],
    /// Empty if the numbers and the fields above say it all.
    pub targets: &'static [KernelTarget],
    /// C++ for its address, which NVRTC turns into its symbol.
    pub address: Option<&'static str>,
    pub contract: Option<&'static Contract>,
}

/// A kernel as one CUDA architecture has it.
#[derive(Clone, Copy, Debug)]
pub struct KernelTarget {
    pub(crate) architecture: Architecture,
    pub(crate) launch_bounds: Option<LaunchBounds>,
    pub(crate) work_group_size: Option<[u32; 3]>,
    pub(crate) shared: &'static [&'static Variable],
}

/// What many modules have alike, and share.
#[derive(Clone, Copy, Debug)]
pub struct ModuleDetails {
    pub shared: &'static Shared,
    pub language: Language,
    /// The defines and forced includes.
    pub prelude: &'static Text,
    pub includes: &'static [&'static Text],
    pub variant: Option<&'static str>,
    pub options: &'static [&'static str],
    pub variables: &'static [&'static Variable],
    pub targets: &'static [Architecture],
    /// The variables of each target. Empty if each has just the `variables`.
    pub target_variables: &'static [&'static [&'static Variable]],
    pub textures: &'static [Texture],
    pub compiled: &'static Compiled,
    pub words: Option<&'static [u32]>,
    pub pipelines: &'static [&'static Pipeline],
    pub chains: &'static [Chain],
    pub classes: &'static [Class],
    pub gcn_blocks: &'static [gcn::Block],
    /// For each macro that became a Rust constant: that it has its value, in words and as a condition in OpenCL C.
    pub constants: &'static [(&'static str, &'static str)],
    /// The macros that an OpenCL module was read with and that are left to the device. One that is absent has no value.
    pub assumed: &'static [(&'static str, Option<&'static str>)],
}

/// For reading the module again as it was read.
pub fn assumed(module: &Module) -> &'static [(&'static str, Option<&'static str>)] {
    module.details.assumed
}

/// The tables of a registry that its modules and kernels hold indices into.
#[derive(Debug)]
pub struct Shared {
    pub(crate) contents: &'static Contents,
    /// Each list but the last has [`CHUNK`] of them.
    pub(crate) kernels: &'static [&'static [KernelDetails]],
}

/// How many rows one static has. rustc pays for each static, and for a long one more than in proportion.
pub const CHUNK: usize = 64;

/// What a CUDA or PTX module has beside its source.
#[derive(Debug)]
pub struct Compiled {
    pub(crate) architectures: &'static [u32],
    /// The name and the symbol of each variable that has another symbol than its name.
    #[cfg_attr(not(feature = "cudarc-0_19"), allow(dead_code))]
    pub(crate) symbols: &'static [(&'static str, &'static str)],
    /// The index of a source for each target, or none.
    pub(crate) ptx: &'static [u32],
    pub(crate) fatbin: Option<&'static [u8]>,
    /// The index of the C++ that confirms the bindings.
    #[cfg_attr(not(feature = "cudarc-0_19"), allow(dead_code))]
    pub(crate) checks: Option<u32>,
}

/// What all entry points of a module share.
#[derive(Debug)]
pub struct Binary {
    pub(crate) words: &'static [u32],
    pub(crate) capabilities: &'static [u32],
    pub(crate) constants: &'static [SpecializationConstant],
}
