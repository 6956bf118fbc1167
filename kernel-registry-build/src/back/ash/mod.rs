//! Typed launchers on `ash`.

use kernel_registry::Language;
use kernel_registry::spirv::Descriptor::*;
use quote::quote;

use super::shader::Library;

pub const ASH: Library = Library {
    name: "ash",
    module: "ash_0_38",
    languages: &[Language::Glsl, Language::SpirV],
    device: || quote!(gpu::Context),
    object: |descriptor| match descriptor {
        SampledImage | StorageImage | CombinedImageSampler => {
            Some([quote!(gpu::ash::vk::DescriptorImageInfo), quote!(gpu::image)])
        }
        UniformTexelBuffer | StorageTexelBuffer => Some([quote!(gpu::ash::vk::BufferView), quote!(gpu::texels)]),
        Sampler => Some([quote!(gpu::ash::vk::Sampler), quote!(gpu::sampler)]),
        _ => None,
    },
    borrows_objects: false,
};
