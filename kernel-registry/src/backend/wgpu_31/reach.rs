//! The arguments that `wgpu` has a place for.
//!
//! An entry point's arguments are those that its code names. `wgpu` derives its layout from those that the code reaches,
//! and panics if it is given another. In SPIR-V the two can differ, so we ask its compiler.

use alloc::string::String;
use alloc::vec::Vec;

use wgpu::naga::front::spv;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{AddressSpace, GlobalVariable, ShaderStage};

use crate::Kernel;
use crate::spirv::Resource;

/// A set and a binding. `None` is the immediates.
type Place = Option<(u32, u32)>;

/// What each entry point reaches, by its name. One that is not listed reaches all its arguments.
#[derive(Debug, Default)]
pub struct Reach(Vec<(String, Vec<Place>)>);

impl Reach {
    pub fn of(words: &[u32]) -> Option<Self> {
        let module = spv::Frontend::new(words.iter().copied(), &spv::Options::default()).parse().ok()?;
        let analysis = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
        let computing = module.entry_points.iter().enumerate().filter(|(_, entry)| entry.stage == ShaderStage::Compute);
        let entries = computing.map(|(index, entry)| {
            let uses = analysis.get_entry_point(index);
            let reached = module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty());
            (entry.name.clone(), reached.filter_map(|(_, variable)| place(variable)).collect())
        });
        Some(Self(entries.collect()))
    }

    /// Without a resource it is asked about the immediates.
    pub fn has(&self, kernel: &Kernel, resource: Option<&Resource>) -> bool {
        let wanted = resource.map(|resource| (resource.set(), resource.binding()));
        self.0.iter().find(|(name, _)| name == kernel.name()).is_none_or(|(_, places)| places.contains(&wanted))
    }
}

fn place(variable: &GlobalVariable) -> Option<Place> {
    match &variable.binding {
        Some(binding) => Some(Some((binding.group, binding.binding))),
        None => (variable.space == AddressSpace::Immediate).then_some(None),
    }
}
