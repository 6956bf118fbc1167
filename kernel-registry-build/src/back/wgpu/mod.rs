//! Typed launchers on `wgpu`.

use kernel_registry::Language;
use kernel_registry::spirv::Descriptor;
use quote::quote;

use super::shader::Library;

pub const WGPU: Library = Library {
    name: "wgpu",
    module: "wgpu_31",
    languages: &[Language::Wgsl, Language::Glsl, Language::SpirV],
    device: || quote!(gpu::wgpu::Device),
    object: |descriptor| match descriptor {
        Descriptor::SampledImage | Descriptor::StorageImage => {
            Some([quote!(&'a gpu::wgpu::TextureView), quote!(gpu::texture)])
        }
        Descriptor::Sampler => Some([quote!(&'a gpu::wgpu::Sampler), quote!(gpu::sampler)]),
        _ => None,
    },
    borrows_objects: true,
};
