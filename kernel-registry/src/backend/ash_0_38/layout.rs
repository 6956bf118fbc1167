//! The layouts of a kernel's descriptor sets and of its pipeline.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use ash::prelude::VkResult;
use ash::vk;

use super::Context;
use crate::Kernel;
use crate::launch::shader::{pushed, resources};
use crate::spirv::{Descriptor, EntryPoint, Resource};

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

#[derive(Debug)]
pub struct Layout {
    pub context: Context,
    pub raw: vk::PipelineLayout,
    /// By their number, with an empty one for each gap.
    pub sets: Vec<vk::DescriptorSetLayout>,
    /// Each with the index of its argument.
    pub resources: Vec<(usize, &'static Resource)>,
    /// The index of the argument that has the push constants.
    pub pushed: Option<usize>,
}

pub fn descriptor_type(resource: &Resource) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(resource.descriptor() as i32)
}

impl Layout {
    /// The kernel must have passed [`check`].
    pub fn new(context: &Context, kernel: &Kernel) -> VkResult<Self> {
        let resources = Vec::from_iter(resources(kernel));
        let pushed = pushed(kernel).map(|(index, _)| index);
        // Whatever has been made when a call fails is destroyed with it.
        let mut this =
            Self { context: context.clone(), raw: vk::PipelineLayout::null(), sets: Vec::new(), resources, pushed };
        for set in 0..set_count(kernel) {
            let binding = |(_, it): &(usize, &Resource)| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(it.binding()).stage_flags(STAGE);
                binding.descriptor_type(descriptor_type(it)).descriptor_count(1)
            };
            let bindings = Vec::from_iter(this.resources.iter().filter(|(_, it)| it.set() == set).map(binding));
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the device is alive, and each binding is there once.
            this.sets.push(unsafe { context.device().create_descriptor_set_layout(&info, None) }?);
        }
        let ranges = Vec::from_iter(pushed.map(|_| vk::PushConstantRange {
            stage_flags: STAGE,
            offset: 0,
            size: pushed_bytes(kernel),
        }));
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&this.sets).push_constant_ranges(&ranges);
        // SAFETY: the device is alive, and all is within its limits.
        this.raw = unsafe { context.device().create_pipeline_layout(&info, None) }?;
        Ok(this)
    }
}

impl Drop for Layout {
    fn drop(&mut self) {
        // SAFETY: the device is alive, each handle is ours or null, and no commands are pending, as launches promise.
        unsafe {
            self.context.device().destroy_pipeline_layout(self.raw, None);
            self.sets.iter().for_each(|&set| self.context.device().destroy_descriptor_set_layout(set, None));
        }
    }
}

fn set_count(kernel: &Kernel) -> u32 {
    resources(kernel).map(|(_, it)| it.set().saturating_add(1)).max().unwrap_or(0)
}

/// In whole words.
fn pushed_bytes(kernel: &Kernel) -> u32 {
    let size = pushed(kernel).and_then(|(_, arg)| arg.size());
    size.map_or(0, |size| size.next_multiple_of(4).try_into().unwrap_or(u32::MAX))
}

/// A driver need not refuse what is beyond its limits. The error names the first that is too low.
pub fn check(
    kernel: &Kernel,
    entry: &EntryPoint,
    size: [Option<u32>; 3],
    limits: &vk::PhysicalDeviceLimits,
) -> Result<(), String> {
    use Descriptor::*;
    let kinds = resources(kernel).map(|(_, it)| it.descriptor());
    let count = |wanted: &[Descriptor]| kinds.clone().filter(|kind| wanted.contains(kind)).count() as u32;
    let [x, y, z] = size.map(|size| size.unwrap_or(1));
    if [x, y, z].contains(&0) {
        return Err(format!("its work-groups would have the size {:?}", [x, y, z]));
    }
    macro_rules! named {
        ($($limit:ident $([$axis:literal])?: $needed:expr,)*) => {
            [$((concat!(stringify!($limit) $(, "[", $axis, "]")?), limits.$limit $([$axis])?, $needed)),*]
        };
    }
    let all = named! {
        max_compute_work_group_size[0]: x,
        max_compute_work_group_size[1]: y,
        max_compute_work_group_size[2]: z,
        max_compute_work_group_invocations: x.saturating_mul(y).saturating_mul(z),
        max_compute_shared_memory_size: entry.local_bytes,
        max_push_constants_size: pushed_bytes(kernel),
        max_bound_descriptor_sets: set_count(kernel),
        max_per_stage_descriptor_storage_buffers: count(&[StorageBuffer]),
        max_per_stage_descriptor_uniform_buffers: count(&[UniformBuffer]),
        max_per_stage_descriptor_sampled_images: count(&[SampledImage, CombinedImageSampler, UniformTexelBuffer]),
        max_per_stage_descriptor_storage_images: count(&[StorageImage, StorageTexelBuffer]),
        max_per_stage_descriptor_samplers: count(&[Sampler, CombinedImageSampler]),
    };
    let lacking = all.into_iter().find(|(_, limit, needed)| limit < needed);
    lacking.map_or(Ok(()), |(name, limit, needed)| {
        Err(format!("it needs a `{name}` of {needed}, and the device has {limit}"))
    })
}
