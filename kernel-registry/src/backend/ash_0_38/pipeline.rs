//! One entry point, and the commands that dispatch it.

use alloc::ffi::CString;
use alloc::vec::Vec;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::vk;

use super::layout::{self, Layout};
use super::shader::Shader;
use super::slots::Slots;
use super::value::Raw;
use super::writes::{Info, Writes};
use super::{Error, ErrorKind, Range, Value};
use crate::launch::contract::Trust;
use crate::launch::shader::checker::Checker;
use crate::launch::shader::constants::Values;
use crate::launch::shader::entry_point;
use crate::launch::shader::memory::Bounds;
use crate::spirv::{Descriptor, EntryPoint, Resource};
use crate::{Arg, Kernel, Scalar};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

#[derive(Debug)]
pub struct Pipeline {
    raw: vk::Pipeline,
    kernel: &'static Kernel,
    size: [Option<u32>; 3],
    /// For each resource of the layout.
    bounds: Vec<Bounds>,
    descriptors: Mutex<(Slots, Writes)>,
    layout: Layout,
    checker: Checker,
}

impl Pipeline {
    pub fn new(shader: &Shader, kernel: &'static Kernel, values: &Values) -> Result<Self, Error> {
        let fault = |cause: &str| Error::in_kernel(ErrorKind::Load, kernel, None, cause);
        let entry = entry_point(kernel).map_err(fault)?;
        let size = values.work_group_size(entry);
        layout::check(kernel, entry, size, &shader.context.0.limits).map_err(|cause| fault(&cause))?;
        let refused = |code| fault("the driver cannot make its pipeline").with_code(code);
        let layout = Layout::new(&shader.context, kernel).map_err(refused)?;
        let raw = create(shader, kernel, entry, values, layout.raw).map_err(refused)?;
        let bounds = layout
            .resources
            .iter()
            .map(|&(index, it)| bounds(kernel.bound_args()[index], it, &shader.context.0.limits));
        Ok(Self {
            raw,
            kernel,
            size,
            bounds: bounds.collect(),
            descriptors: Mutex::new((Slots::default(), Writes::new(&layout))),
            layout,
            checker: Checker::new(kernel, entry, values),
        })
    }

    /// # Safety
    ///
    /// The values must be the kernel's arguments, and the conditions in the docs of [`ash`](super) must hold.
    pub unsafe fn launch(&self, commands: vk::CommandBuffer, range: Range, values: &[Value<'_>]) -> Result<(), Error> {
        let (Self { kernel, layout, .. }, device) = (self, self.layout.context.device());
        let counts = range.to_groups(self.size, layout.context.0.limits.max_compute_work_group_count);
        let Some([x, y, z]) = counts.map_err(|cause| Error::in_kernel(ErrorKind::Launch, kernel, None, cause))? else {
            return Ok(());
        };
        let room = self.check(values)?;
        if !layout.resources.is_empty() {
            let no_room = |code| {
                Error::in_kernel(ErrorKind::Memory, kernel, None, "there is no room for its descriptors")
                    .with_code(code)
            };
            // SAFETY: the values have been checked, and the caller vouches for the rest.
            unsafe { self.bind(commands, values, room) }.map_err(no_room)?;
        }
        // SAFETY: the push constants have the layout's size, and the caller vouches for the rest.
        unsafe {
            device.cmd_bind_pipeline(commands, COMPUTE, self.raw);
            if let Some(Raw::Bytes(bytes)) = layout.pushed.map(|index| values[index].0) {
                let push = |words: &[u8]| {
                    device.cmd_push_constants(commands, layout.raw, vk::ShaderStageFlags::COMPUTE, 0, words)
                };
                match bytes.len() % 4 {
                    0 => push(bytes),
                    rest => push(&[bytes, &[0; 4][rest..]].concat()),
                }
            }
            device.cmd_dispatch(commands, x, y, z);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for `launch`, but that the shader need only keep its contract.
    pub unsafe fn run<T: Trust>(&self, commands: vk::CommandBuffer, values: &[Value<'_>]) -> Result<(), Error> {
        let range = self.checker.range::<T>(values).map_err(|breach| Error::of_breach(self.kernel, breach))?;
        // SAFETY: the call meets the contract, and the caller vouches for the rest.
        unsafe { self.launch(commands, range, values) }
    }

    /// Gives the bytes that the uniform blocks take.
    fn check(&self, values: &[Value<'_>]) -> Result<usize, Error> {
        let mut room = 0;
        for (&(index, _), bounds) in self.layout.resources.iter().zip(&self.bounds) {
            let extent = match values[index].0 {
                Raw::Buffer(info) => [info.offset, info.range],
                Raw::Bytes(bytes) => {
                    room += self.room_for(bytes);
                    [0, bytes.len() as u64]
                }
                Raw::Image(_) | Raw::Texels(_) => continue,
            };
            let unfit = |cause| {
                Error::in_kernel(ErrorKind::Argument, self.kernel, Some(self.kernel.bound_args()[index]), cause)
            };
            bounds.check(extent).map_err(unfit)?;
        }
        Ok(room)
    }

    fn room_for(&self, bytes: &[u8]) -> usize {
        bytes.len().next_multiple_of(self.layout.context.0.limits.min_uniform_buffer_offset_alignment.max(16) as usize)
    }

    /// # Safety
    ///
    /// As for `launch`, and `room` must be what `check` gave for these values.
    unsafe fn bind(&self, commands: vk::CommandBuffer, values: &[Value<'_>], room: usize) -> VkResult<()> {
        let (layout, mut descriptors) = (&self.layout, self.descriptors());
        let (slots, writes) = &mut *descriptors;
        let (slot, mut used) = (slots.take(layout, room)?, 0);
        let fill = |index: usize, info: &mut Info| match values[index].0 {
            Raw::Buffer(buffer) => info.buffer = buffer,
            Raw::Image(image) => info.image = image,
            Raw::Texels(view) => info.texels = view,
            Raw::Bytes(bytes) => {
                // SAFETY: the slot has `room` bytes, and is this launch's alone.
                unsafe { slot.mapped.add(used).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
                let (offset, range) = (slot.offset + used as u64, bytes.len().next_multiple_of(16) as u64);
                info.buffer = vk::DescriptorBufferInfo { buffer: slot.buffer, offset, range };
                used += self.room_for(bytes);
            }
        };
        // SAFETY: no commands use the slot's sets, and the caller vouches for the rest.
        unsafe {
            writes.update(layout, slot.sets, fill);
            layout.context.device().cmd_bind_descriptor_sets(commands, COMPUTE, layout.raw, 0, slot.sets, &[]);
        }
        Ok(())
    }

    pub fn reset(&self) {
        self.descriptors().0.reset();
    }

    fn descriptors(&self) -> MutexGuard<'_, (Slots, Writes)> {
        self.descriptors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn bounds(arg: &Arg, resource: &Resource, limits: &vk::PhysicalDeviceLimits) -> Bounds {
    let (alignment, most) = match resource.descriptor() {
        Descriptor::UniformBuffer => (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range),
        _ => (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range),
    };
    // Another block on the binding may have smaller elements.
    let least = arg.element_size().filter(|_| !arg.has_aliases).unwrap_or(1).max(1);
    Bounds { least, most: most.into(), alignment }
}

fn create(
    shader: &Shader,
    kernel: &Kernel,
    entry: &EntryPoint,
    values: &Values,
    layout: vk::PipelineLayout,
) -> VkResult<vk::Pipeline> {
    let (mut data, mut map) = (Vec::new(), Vec::new());
    for (constant, bits) in values.of(entry) {
        let size = if constant.scalar() == Scalar::Bool { 4 } else { constant.scalar().size() as usize };
        map.push(vk::SpecializationMapEntry { constant_id: constant.id(), offset: data.len() as u32, size });
        let bytes = bits.to_ne_bytes();
        data.extend(if cfg!(target_endian = "little") { &bytes[..size] } else { &bytes[8 - size..] });
    }
    let specialization = vk::SpecializationInfo::default().map_entries(&map).data(&data);
    // A string of SPIR-V ends at its first NUL.
    let name = CString::new(kernel.name()).unwrap_or_default();
    let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).module(shader.raw);
    let info = vk::ComputePipelineCreateInfo::default()
        .stage(stage.name(&name).specialization_info(&specialization))
        .layout(layout);
    // SAFETY: the device is alive, and the layout has all that the entry point uses.
    let made = unsafe { shader.context.device().create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    made.map(|all| all[0]).map_err(|(_, code)| code)
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: the device is alive, and no commands are pending, as launches promise.
        unsafe { self.layout.context.device().destroy_pipeline(self.raw, None) }
    }
}
