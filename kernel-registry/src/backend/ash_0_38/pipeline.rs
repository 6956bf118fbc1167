//! One entry point, and the commands that dispatch it.

use alloc::ffi::CString;
use alloc::vec::Vec;
use core::slice;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::vk;

use super::layout::{self, Layout, descriptor_type};
use super::shader::Shader;
use super::slots::Slots;
use super::value::Raw;
use super::{Error, ErrorKind, Range, Value};
use crate::launch::shader::constants::Values;
use crate::launch::shader::{entry_point, memory};
use crate::spirv::{Descriptor, EntryPoint};
use crate::{Kernel, Scalar};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

#[derive(Debug)]
pub struct Pipeline {
    raw: vk::Pipeline,
    kernel: &'static Kernel,
    size: [Option<u32>; 3],
    slots: Mutex<Slots>,
    layout: Layout,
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
        Ok(Self { raw, kernel, size, slots: Mutex::default(), layout })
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
                let push = |at: usize, words| {
                    device.cmd_push_constants(commands, layout.raw, vk::ShaderStageFlags::COMPUTE, at as u32, words)
                };
                let ((words, rest), mut last) = (bytes.split_at(bytes.len() & !3), [0; 4]);
                last[..rest.len()].copy_from_slice(rest);
                [(0, words), (words.len(), &last[..rest.len().next_multiple_of(4)])]
                    .into_iter()
                    .filter(|(_, bytes)| !bytes.is_empty())
                    .for_each(|(at, bytes)| push(at, bytes));
            }
            device.cmd_dispatch(commands, x, y, z);
        }
        Ok(())
    }

    /// Gives the bytes that the uniform blocks take.
    fn check(&self, values: &[Value<'_>]) -> Result<usize, Error> {
        let (limits, mut room) = (&self.layout.context.0.limits, 0);
        for &(index, resource) in &self.layout.resources {
            let extent = match values[index].0 {
                Raw::Buffer(info) => [info.offset, info.range],
                Raw::Bytes(bytes) => {
                    room += self.room_for(bytes);
                    [0, bytes.len() as u64]
                }
                Raw::Image(_) | Raw::Texels(_) => continue,
            };
            let bounds = match resource.descriptor() {
                Descriptor::UniformBuffer => {
                    [limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range.into()]
                }
                _ => [limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range.into()],
            };
            let arg = self.kernel.bound_args()[index];
            memory::check(arg, extent, bounds)
                .map_err(|cause| Error::in_kernel(ErrorKind::Argument, self.kernel, Some(arg), cause))?;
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
        let (layout, device, mut slots) = (&self.layout, self.layout.context.device(), self.slots());
        let (slot, mut used) = (slots.take(layout, room)?, 0);
        let uploaded = |&(index, _): &(usize, _)| match values[index].0 {
            Raw::Bytes(bytes) => {
                // SAFETY: the slot has `room` bytes, and is this launch's alone.
                unsafe { slot.mapped.add(used).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
                let (offset, range) = (slot.offset + used as u64, bytes.len().next_multiple_of(16) as u64);
                used += self.room_for(bytes);
                Raw::Buffer(vk::DescriptorBufferInfo { buffer: slot.buffer, offset, range })
            }
            other => other,
        };
        let infos = Vec::from_iter(layout.resources.iter().map(uploaded));
        let writes = layout.resources.iter().zip(&infos).map(|((_, resource), info)| {
            let write = vk::WriteDescriptorSet::default().dst_set(slot.sets[resource.set() as usize]);
            let write = write.dst_binding(resource.binding()).descriptor_type(descriptor_type(resource));
            match info {
                Raw::Buffer(info) => write.buffer_info(slice::from_ref(info)),
                Raw::Image(info) => write.image_info(slice::from_ref(info)),
                Raw::Texels(view) => write.texel_buffer_view(slice::from_ref(view)),
                Raw::Bytes(_) => unreachable!("they have been uploaded"),
            }
        });
        // SAFETY: no commands use the slot's sets, and the caller vouches for the rest.
        unsafe {
            device.update_descriptor_sets(&Vec::from_iter(writes), &[]);
            device.cmd_bind_descriptor_sets(commands, COMPUTE, layout.raw, 0, slot.sets, &[]);
        }
        Ok(())
    }

    pub fn slots(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
