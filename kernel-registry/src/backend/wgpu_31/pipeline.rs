//! One entry point, and the calls that dispatch it.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::num::NonZero;

use smallvec::SmallVec;
use wgpu::{
    BindGroup, BindGroupEntry, BindGroupLayout, BindingResource, BufferBinding, BufferUsages, ComputePipeline, Device,
};

use super::entry::Entry;
use super::error::validated;
use super::shader::{Shader, overrides};
use super::value::Raw;
use super::{Error, ErrorKind, Range, Target, Value, needs, size};
use crate::launch::contract::Trust;
use crate::launch::shader::checker::Checker;
use crate::launch::shader::constants::Values;
use crate::launch::shader::{entry_point, live_args, pushed, resources};
use crate::{ArgKind, Kernel};

/// A list of what a launch binds, which seldom needs the heap.
type Few<T> = SmallVec<[T; 4]>;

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
    /// Whether only `wgpu` can tell that its resources suit it.
    asks_wgpu: bool,
    checker: Checker,
}

/// One bind group.
#[derive(Debug)]
struct Group {
    index: u32,
    layout: BindGroupLayout,
    entries: Vec<Entry>,
}

impl Pipeline {
    pub fn new(
        Shader { device, raw: module, reach }: &Shader,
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
        let resources = Vec::from_iter(resources(kernel).filter(|&(_, resource)| reach.has(kernel, Some(resource))));
        let groups = resources.chunk_by(|(_, a), (_, b)| a.set() == b.set()).map(|all| Group {
            index: all[0].1.set(),
            layout: raw.get_bind_group_layout(all[0].1.set()),
            entries: all.iter().map(|&(index, resource)| Entry::new(kernel, index, resource, &limits)).collect(),
        });
        Ok(Self {
            groups: groups.collect(),
            raw,
            device: device.clone(),
            kernel,
            size: values.work_group_size(entry),
            immediates: pushed(kernel).filter(|_| reach.has(kernel, None)).map(|(index, _)| index),
            checker: Checker::new(kernel, entry, values),
            most_groups: limits.max_compute_workgroups_per_dimension,
            asks_wgpu: live_args(kernel)
                .any(|(_, arg)| matches!(arg.kind(), ArgKind::Image | ArgKind::Sampler) || size::is_in_doubt(arg)),
        })
    }

    pub fn range<T: Trust>(&self, values: &[Value<'_>]) -> Result<Range, Error> {
        self.checker.range::<T>(values).map_err(|breach| Error::of_breach(self.kernel, breach))
    }

    pub fn launch(&self, target: impl Target, range: Range, values: &[Value<'_>]) -> Result<(), Error> {
        let counts = range.to_groups(self.size, [self.most_groups; 3]);
        let Some(counts) = counts.map_err(|cause| Error::in_kernel(ErrorKind::Launch, self.kernel, None, cause))?
        else {
            return Ok(());
        };
        for entry in self.groups.iter().flat_map(|group| &group.entries) {
            entry
                .check(values)
                .map_err(|cause| Error::in_kernel(ErrorKind::Argument, self.kernel, Some(entry.arg), cause))?;
        }
        let bind = || Few::from_iter(self.groups.iter().map(|group| self.bind(group, values)));
        if !self.asks_wgpu {
            self.dispatch(target, &bind(), values, counts);
            return Ok(());
        }
        let unfit = || Error::in_kernel(ErrorKind::Argument, self.kernel, None, "`wgpu` does not take its resources");
        let bound = validated(&self.device, bind, unfit)?;
        // Two views of one texture may overlap, which shows when the commands are finished.
        validated(&self.device, || self.dispatch(target, &bound, values, counts), unfit)
    }

    #[inline]
    fn dispatch(&self, target: impl Target, bound: &[BindGroup], values: &[Value<'_>], [x, y, z]: [u32; 3]) {
        target.with_pass(&self.device, |pass| {
            pass.set_pipeline(&self.raw);
            self.groups.iter().zip(bound).for_each(|(group, bound)| pass.set_bind_group(group.index, bound, &[]));
            if let Some(Raw::Bytes(bytes)) = self.immediates.map(|index| values[index].0) {
                pass.set_immediates(0, &padded(bytes, bytes.len().next_multiple_of(4)));
            }
            pass.dispatch_workgroups(x, y, z);
        });
    }

    fn bind(&self, Group { layout, entries, .. }: &Group, values: &[Value<'_>]) -> BindGroup {
        let upload = |&Entry { index, bounds, .. }: &Entry| {
            if let Raw::Bytes(bytes) = values[index].0 { Some(self.upload(bytes, bounds.least)) } else { None }
        };
        let uniforms = Few::from_iter(entries.iter().filter_map(upload));
        let mut uniforms = uniforms.iter();
        let entry = |&Entry { index, binding, .. }: &Entry| {
            let resource = match values[index].0 {
                Raw::Bytes(_) => uniforms.next()?.as_entire_binding(),
                Raw::Buffer(buffer, [offset, size], _) => {
                    BindingResource::Buffer(BufferBinding { buffer, offset, size: NonZero::new(size) })
                }
                Raw::Texture(view) => BindingResource::TextureView(view),
                Raw::Sampler(sampler) => BindingResource::Sampler(sampler),
            };
            Some(BindGroupEntry { binding, resource })
        };
        let entries = &Few::from_iter(entries.iter().filter_map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    /// Each dispatch has a buffer of its own, since many may be recorded before the first runs.
    fn upload(&self, bytes: &[u8], least: u64) -> wgpu::Buffer {
        use wgpu::util::{BufferInitDescriptor, DeviceExt};
        let contents = &padded(bytes, least.next_multiple_of(4) as usize);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::UNIFORM })
    }
}

fn padded(bytes: &[u8], least: usize) -> Cow<'_, [u8]> {
    let mut padded = Cow::Borrowed(bytes);
    if bytes.len() < least {
        padded.to_mut().resize(least, 0);
    }
    padded
}
