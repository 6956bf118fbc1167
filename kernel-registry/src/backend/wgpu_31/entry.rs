//! One entry of a bind group, and what can be passed for it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use wgpu::{BufferUsages, Limits, TextureUsages, TextureView};

use super::value::Raw;
use super::{Value, size};
use crate::launch::shader::live_args;
use crate::launch::shader::memory::Bounds;
use crate::spirv::{Descriptor, Resource};
use crate::{Arg, Kernel};

#[derive(Debug)]
pub struct Entry {
    pub arg: &'static Arg,
    /// That of its argument.
    pub index: usize,
    pub binding: u32,
    pub bounds: Bounds,
    descriptor: Descriptor,
    /// If it is written, the arguments that are only read, each with its index.
    readers: Vec<(usize, &'static Arg)>,
}

impl Entry {
    pub fn new(kernel: &Kernel, index: usize, resource: &Resource, limits: &Limits) -> Self {
        let (arg, descriptor) = (kernel.bound_args()[index], resource.descriptor());
        let (alignment, most) = match descriptor {
            Descriptor::UniformBuffer => {
                (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_binding_size)
            }
            _ => (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_binding_size),
        };
        let bounds = Bounds { least: size::least(kernel, arg), most, alignment: alignment.into() };
        let is_reader = |(_, other): &(usize, &Arg)| other.resource().is_some_and(Resource::is_read_only);
        let readers = live_args(kernel).filter(|other| is_reader(other) && !resource.is_read_only()).collect();
        Self { arg, index, binding: resource.binding(), bounds, descriptor, readers }
    }

    /// `all` has the arguments of a launch. The error is the cause.
    #[inline]
    pub fn check(&self, all: &[Value<'_>]) -> Result<(), String> {
        let (buffer, extent @ [_, size]) = match all[self.index].0 {
            Raw::Buffer(buffer, extent, _) => (buffer, extent),
            Raw::Bytes(_) => return self.bounds.check([0, self.bounds.least]),
            Raw::Texture(view) => return self.check_texture(view, all),
            Raw::Sampler(_) => return Ok(()),
        };
        self.bounds.check(extent)?;
        if !buffer.usage().contains(BufferUsages::STORAGE) {
            return Err("its buffer lacks the usage STORAGE".into());
        }
        if !size.is_multiple_of(4) {
            return Err(format!("it has {size} bytes, and `wgpu` binds only whole words"));
        }
        self.check_readers(all, "buffer", |other| matches!(other, Raw::Buffer(it, ..) if it == buffer))
    }

    fn check_texture(&self, view: &TextureView, all: &[Value<'_>]) -> Result<(), String> {
        let is_storage = self.descriptor == Descriptor::StorageImage;
        let needed = if is_storage { TextureUsages::STORAGE_BINDING } else { TextureUsages::TEXTURE_BINDING };
        if !view.texture().usage().contains(needed) {
            return Err(format!("its texture lacks the usage {needed:?}"));
        }
        self.check_readers(all, "view", |other| matches!(other, Raw::Texture(it) if it == view))
    }

    #[inline]
    fn check_readers(&self, all: &[Value<'_>], noun: &str, is_same: impl Fn(Raw<'_>) -> bool) -> Result<(), String> {
        match self.readers.iter().find(|(index, _)| is_same(all[*index].0)) {
            Some((_, other)) => Err(format!(
                "its {noun} is also that of `{}`, which is read-only; `wgpu` allows only one of the two",
                other.name()
            )),
            None => Ok(()),
        }
    }
}
