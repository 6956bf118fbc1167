//! One entry point, and the calls that dispatch it.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZero;

use wgpu::{
    BindGroup, BindGroupEntry, BindGroupLayout, BindingResource, BufferBinding, BufferUsages, ComputePipeline, Device,
    TextureUsages,
};

use super::error::validated;
use super::shader::{Shader, overrides};
use super::value::Raw;
use super::{Error, ErrorKind, Range, Target, Value, needs, size};
use crate::launch::shader::constants::Values;
use crate::launch::shader::{entry_point, live_args, memory};
use crate::spirv::Descriptor;
use crate::{Arg, Kernel};

#[derive(Debug)]
pub struct Pipeline {
    raw: ComputePipeline,
    device: Device,
    kernel: &'static Kernel,
    size: [Option<u32>; 3],
    groups: Vec<Group>,
    /// The index of their argument.
    immediates: Option<usize>,
    most_groups: u32,
    /// The alignment and the most bytes of a binding: for a storage buffer, and for a uniform one.
    bounds: [[u64; 2]; 2],
}

/// One bind group.
#[derive(Debug)]
struct Group {
    index: u32,
    layout: BindGroupLayout,
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    /// That of its argument.
    index: usize,
    binding: u32,
    /// The fewest bytes, if it is a buffer.
    least: u64,
}

impl Pipeline {
    pub fn new(
        Shader { device, raw: module }: &Shader,
        kernel: &'static Kernel,
        values: &Values,
    ) -> Result<Self, Error> {
        let fault = |cause: &str| Error::in_kernel(ErrorKind::Load, kernel, None, cause);
        let (entry, limits) = (entry_point(kernel).map_err(fault)?, device.limits());
        needs::check(kernel, entry, values, limits.clone()).map_err(|cause| fault(&cause))?;
        let overrides = overrides(entry, values);
        let constants = &Vec::from_iter(overrides.iter().map(|(key, value)| (&**key, *value)));
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some(kernel.name()),
            // `wgpu` derives it from the shader, with all that a texture's entry must say.
            layout: None,
            module,
            entry_point: Some(kernel.name()),
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        };
        let raw = validated(
            device,
            || device.create_compute_pipeline(&descriptor),
            || fault("`wgpu` cannot make its pipeline"),
        )?;
        let resources = Vec::from_iter(live_args(kernel).filter_map(|(index, arg)| Some((index, arg.resource()?))));
        let groups = resources.chunk_by(|(_, a), (_, b)| a.set() == b.set()).map(|all| Group {
            index: all[0].1.set(),
            layout: raw.get_bind_group_layout(all[0].1.set()),
            entries: Vec::from_iter(all.iter().map(|&(index, resource)| Entry {
                index,
                binding: resource.binding(),
                least: size::least(kernel, kernel.bound_args()[index]),
            })),
        });
        Ok(Self {
            groups: groups.collect(),
            raw,
            device: device.clone(),
            kernel,
            size: values.work_group_size(entry),
            immediates: live_args(kernel).find(|(_, arg)| arg.resource().is_none()).map(|(index, _)| index),
            most_groups: limits.max_compute_workgroups_per_dimension,
            bounds: [
                [limits.min_storage_buffer_offset_alignment.into(), limits.max_storage_buffer_binding_size],
                [limits.min_uniform_buffer_offset_alignment.into(), limits.max_uniform_buffer_binding_size],
            ],
        })
    }

    pub fn launch(&self, target: impl Target, range: Range, values: &[Value<'_>]) -> Result<(), Error> {
        let counts = range.to_groups(self.size, [self.most_groups; 3]);
        let Some([x, y, z]) = counts.map_err(|cause| Error::in_kernel(ErrorKind::Launch, self.kernel, None, cause))?
        else {
            return Ok(());
        };
        for &Entry { index, least, .. } in self.groups.iter().flat_map(|group| &group.entries) {
            let arg = self.kernel.bound_args()[index];
            self.check(arg, least, values[index].0, values)
                .map_err(|cause| Error::in_kernel(ErrorKind::Argument, self.kernel, Some(arg), cause))?;
        }
        let bind = || Vec::from_iter(self.groups.iter().map(|group| self.bind(group, values)));
        let unfit = || Error::in_kernel(ErrorKind::Argument, self.kernel, None, "`wgpu` does not take its resources");
        // Only `wgpu` knows whether a view or a sampler suits the shader.
        let has_objects = values.iter().any(|value| matches!(value.0, Raw::Texture(_) | Raw::Sampler(_)));
        let bound = if has_objects { validated(&self.device, bind, unfit)? } else { bind() };
        target.with_pass(&self.device, |pass| {
            pass.set_pipeline(&self.raw);
            self.groups.iter().zip(&bound).for_each(|(group, bound)| pass.set_bind_group(group.index, bound, &[]));
            if let Some(Raw::Bytes(bytes)) = self.immediates.map(|index| values[index].0) {
                pass.set_immediates(0, &padded(bytes, 4));
            }
            pass.dispatch_workgroups(x, y, z);
        });
        Ok(())
    }

    fn check(&self, arg: &Arg, least: u64, value: Raw<'_>, all: &[Value<'_>]) -> Result<(), String> {
        let is_uniform = arg.resource().is_some_and(|resource| resource.descriptor() == Descriptor::UniformBuffer);
        let (bounds, usage) =
            if is_uniform { (self.bounds[1], BufferUsages::UNIFORM) } else { (self.bounds[0], BufferUsages::STORAGE) };
        let (buffer, extent @ [_, size]) = match value {
            Raw::Buffer(buffer, extent) => (buffer, extent),
            Raw::Bytes(_) => return memory::check_at_least(least, [0, least], bounds),
            Raw::Texture(view) => return check_texture(arg, view.texture().usage()),
            Raw::Sampler(_) => return Ok(()),
        };
        memory::check_at_least(least, extent, bounds)?;
        if !buffer.usage().contains(usage) {
            return Err(format!("its buffer lacks the usage {usage:?}"));
        }
        if size % 4 != 0 && !is_uniform {
            return Err(format!("it has {size} bytes, and `wgpu` binds only whole words"));
        }
        let is_reader = |(index, other): &(usize, &Arg)| {
            other.is_const() && matches!(all[*index].0, Raw::Buffer(it, _) if it == buffer)
        };
        match (!arg.is_const()).then(|| live_args(self.kernel).find(is_reader)).flatten() {
            Some((_, other)) => Err(format!(
                "its buffer is also that of `{}`, which is read-only; `wgpu` allows only one of the two",
                other.name()
            )),
            None => Ok(()),
        }
    }

    fn bind(&self, Group { layout, entries, .. }: &Group, values: &[Value<'_>]) -> BindGroup {
        let upload = |&Entry { index, least, .. }: &Entry| {
            if let Raw::Bytes(bytes) = values[index].0 { Some(self.upload(bytes, least)) } else { None }
        };
        let uniforms = Vec::from_iter(entries.iter().filter_map(upload));
        let mut uniforms = uniforms.iter();
        let entry = |&Entry { index, binding, .. }: &Entry| {
            let resource = match values[index].0 {
                Raw::Bytes(_) => uniforms.next()?.as_entire_binding(),
                Raw::Buffer(buffer, [offset, size]) => {
                    BindingResource::Buffer(BufferBinding { buffer, offset, size: NonZero::new(size) })
                }
                Raw::Texture(view) => BindingResource::TextureView(view),
                Raw::Sampler(sampler) => BindingResource::Sampler(sampler),
            };
            Some(BindGroupEntry { binding, resource })
        };
        let entries = &Vec::from_iter(entries.iter().filter_map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(self.kernel.name()), layout, entries })
    }

    /// Each dispatch has a buffer of its own, since many may be recorded before the first runs.
    fn upload(&self, bytes: &[u8], least: u64) -> wgpu::Buffer {
        use wgpu::util::{BufferInitDescriptor, DeviceExt};
        let contents = &padded(bytes, least.next_multiple_of(16) as usize);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::UNIFORM })
    }
}

fn check_texture(arg: &Arg, usage: TextureUsages) -> Result<(), String> {
    let is_storage = arg.resource().is_some_and(|resource| resource.descriptor() == Descriptor::StorageImage);
    let needed = if is_storage { TextureUsages::STORAGE_BINDING } else { TextureUsages::TEXTURE_BINDING };
    if usage.contains(needed) { Ok(()) } else { Err(format!("its texture lacks the usage {needed:?}")) }
}

fn padded(bytes: &[u8], multiple: usize) -> Cow<'_, [u8]> {
    let mut padded = Cow::Borrowed(bytes);
    if !bytes.len().is_multiple_of(multiple) {
        padded.to_mut().resize(bytes.len().next_multiple_of(multiple), 0);
    }
    padded
}
