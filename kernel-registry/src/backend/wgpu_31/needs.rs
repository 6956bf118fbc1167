//! The features and limits that shaders need of a device.

use alloc::format;
use alloc::string::String;

use wgpu::{Features, Limits};

use super::size;
use crate::launch::shader::constants::Values;
use crate::launch::shader::{entry_point, live_args, pushed};
use crate::spirv::{Descriptor, EntryPoint};
use crate::{Kernel, Module};

/// What to ask of a device, so that it can run some kernels with the defaults of their constants.
///
/// ```
/// # use kernel_registry::wgpu::{Needs, wgpu::DeviceDescriptor};
/// # fn descriptor(registry: &kernel_registry::Registry) -> DeviceDescriptor<'static> {
/// let needs = Needs::of(registry.kernels());
/// DeviceDescriptor { required_features: needs.features(), required_limits: needs.limits(), ..Default::default() }
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Needs {
    features: Features,
    limits: Limits,
}

/// By the numbers of SPIR-V's capabilities, in which the needs of WGSL are given too.
const FEATURES: [(&[u32], Features); 9] = [
    (&[9], Features::SHADER_F16),
    (&[10], Features::SHADER_F64),
    (&[11], Features::SHADER_INT64),
    (&[12], Features::SHADER_INT64_ATOMIC_ALL_OPS),
    (&[22], Features::SHADER_I16),
    (&[61, 62, 63, 64, 65, 66, 67, 68], Features::SUBGROUP),
    (&[4472], Features::EXPERIMENTAL_RAY_QUERY),
    (&[6022], Features::EXPERIMENTAL_COOPERATIVE_MATRIX),
    (&[6033], Features::SHADER_FLOAT32_ATOMIC),
];

impl Needs {
    /// A kernel needs the features of its whole module. Kernels that are no compute shaders need nothing.
    pub fn of<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Self {
        let mut needs = Self { features: Features::empty(), limits: Limits::default() };
        for (kernel, entry) in kernels.into_iter().filter_map(|kernel| Some((kernel, entry_point(kernel).ok()?))) {
            needs.features |= features(kernel.module());
            for (_, limit, needed) in limits(kernel, entry, &Values::default(), &mut needs.limits) {
                *limit = needed.max(*limit);
            }
        }
        needs
    }

    /// For `required_features`.
    pub fn features(&self) -> Features {
        self.features
    }

    /// For `required_limits`: the defaults of `wgpu`, raised where they are too low.
    pub fn limits(&self) -> Limits {
        self.limits.clone()
    }
}

/// `wgpu` validates all of a module, whichever entry point is wanted.
pub(super) fn features(module: &Module) -> Features {
    let shaders = module.kernels().iter().filter(|kernel| kernel.entry_point.is_some());
    let capabilities =
        shaders.clone().find_map(|kernel| kernel.entry_point).map_or(&[][..], |entry| entry.capabilities());
    let is_declared = |(numbers, _): &&(&[u32], Features)| numbers.iter().any(|it| capabilities.contains(it));
    let mut args = shaders.flat_map(|kernel| live_args(kernel));
    let immediates = args.any(|(_, arg)| arg.resource().is_none()).then_some(Features::IMMEDIATES);
    FEATURES
        .iter()
        .filter(is_declared)
        .map(|(_, features)| *features)
        .chain(immediates)
        .fold(Features::empty(), Features::union)
}

/// The error names the first limit that is too low.
pub(super) fn check(kernel: &Kernel, entry: &EntryPoint, values: &Values, mut device: Limits) -> Result<(), String> {
    let lacking = limits(kernel, entry, values, &mut device).into_iter().find(|(_, limit, needed)| **limit < *needed);
    lacking.map_or(Ok(()), |(name, limit, needed)| {
        Err(format!("it needs a `{name}` of {needed}, and the device has {limit}"))
    })
}

/// Each with its name, its place in `limits`, and what the kernel needs.
fn limits<'l>(
    kernel: &Kernel,
    entry: &EntryPoint,
    values: &Values,
    limits: &'l mut Limits,
) -> [(&'static str, &'l mut u32, u32); 14] {
    let resources = live_args(kernel).filter_map(|(_, arg)| arg.resource());
    let count = |kind| resources.clone().filter(|resource| resource.descriptor() == kind).count() as u32;
    let immediates = pushed(kernel).map(|(_, arg)| size::least(kernel, arg));
    let [x, y, z] = values.work_group_size(entry).map(|size| size.unwrap_or(1));
    macro_rules! named {
        ($($limit:ident: $needed:expr,)*) => { [$((stringify!($limit), &mut limits.$limit, $needed)),*] };
    }
    named! {
        max_compute_workgroup_size_x: x,
        max_compute_workgroup_size_y: y,
        max_compute_workgroup_size_z: z,
        max_compute_invocations_per_workgroup: x.saturating_mul(y).saturating_mul(z),
        max_compute_workgroup_storage_size: entry.local_bytes,
        max_immediate_size: immediates.map_or(0, |size| size.next_multiple_of(4).try_into().unwrap_or(u32::MAX)),
        max_bind_groups: resources.clone().map(|resource| resource.set().saturating_add(1)).max().unwrap_or(0),
        max_bindings_per_bind_group: resources.clone().map(|resource| resource.binding().saturating_add(1)).max().unwrap_or(0),
        max_storage_buffers_per_shader_stage: count(Descriptor::StorageBuffer),
        max_uniform_buffers_per_shader_stage: count(Descriptor::UniformBuffer),
        max_buffers_and_acceleration_structures_per_shader_stage: count(Descriptor::StorageBuffer) + count(Descriptor::UniformBuffer),
        max_sampled_textures_per_shader_stage: count(Descriptor::SampledImage),
        max_storage_textures_per_shader_stage: count(Descriptor::StorageImage),
        max_samplers_per_shader_stage: count(Descriptor::Sampler),
    }
}
