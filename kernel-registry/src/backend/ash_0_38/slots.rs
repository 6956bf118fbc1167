//! What one recorded launch must have to itself until it has run: descriptor sets, and room for its uniform blocks.

use alloc::vec::Vec;
use core::ptr;

use ash::prelude::VkResult;
use ash::vk;

use super::Context;
use super::layout::{Layout, descriptor_type};

/// The slots of the first block. Each later one has twice as many as the one before, up to the most.
const FEWEST: usize = 8;
const MOST: usize = 4096;

#[derive(Debug, Default)]
pub struct Slots {
    blocks: Vec<Block>,
    /// The block and the slot in it that are taken next.
    next: (usize, usize),
}

pub struct Slot<'a> {
    /// One for each of the layout's.
    pub sets: &'a [vk::DescriptorSet],
    pub buffer: vk::Buffer,
    pub offset: u64,
    /// The bytes at that offset.
    pub mapped: *mut u8,
}

#[derive(Debug)]
struct Block {
    context: Context,
    length: usize,
    pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: *mut u8,
}

// SAFETY: the mapped memory is the block's own, and Vulkan's handles belong to no thread.
unsafe impl Send for Block {}

impl Slots {
    /// `bytes` is the room that each slot has, a multiple of the device's alignment. It is the same in every call.
    pub fn take(&mut self, layout: &Layout, bytes: usize) -> VkResult<Slot<'_>> {
        let (index, at) = self.next;
        if index == self.blocks.len() {
            let length = self.blocks.last().map_or(FEWEST, |last| MOST.min(2 * last.length));
            self.blocks.push(Block::new(layout, length, bytes)?);
        }
        let (block, count) = (&self.blocks[index], layout.sets.len());
        self.next = if at + 1 == block.length { (index + 1, 0) } else { (index, at + 1) };
        let (sets, offset) = (&block.sets[at * count..][..count], at * bytes);
        Ok(Slot { sets, buffer: block.buffer, offset: offset as u64, mapped: block.mapped.wrapping_add(offset) })
    }

    pub fn reset(&mut self) {
        self.next = (0, 0);
    }
}

impl Block {
    /// The layout must have a resource.
    fn new(layout: &Layout, length: usize, bytes: usize) -> VkResult<Self> {
        let (context, device) = (layout.context.clone(), layout.context.device());
        let (pool, sets, buffer, memory) = Default::default();
        // Whatever has been made when a call fails is destroyed with it.
        let mut this = Self { context, length, pool, sets, buffer, memory, mapped: ptr::null_mut() };
        let size =
            |&(_, it): &(_, _)| vk::DescriptorPoolSize { ty: descriptor_type(it), descriptor_count: length as u32 };
        let (sizes, layouts) = (Vec::from_iter(layout.resources.iter().map(size)), layout.sets.repeat(length));
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
        // SAFETY: the device is alive, and the pool has room for these sets.
        unsafe {
            this.pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(this.pool).set_layouts(&layouts);
            this.sets = device.allocate_descriptor_sets(&info)?;
        }
        if bytes > 0 {
            this.map((length * bytes) as u64)?;
        }
        Ok(this)
    }

    fn map(&mut self, size: u64) -> VkResult<()> {
        let (device, types) = (self.context.device(), self.context.0.memory.memory_types_as_slice());
        let info = vk::BufferCreateInfo::default().size(size).usage(vk::BufferUsageFlags::UNIFORM_BUFFER);
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the device is alive, and the memory is as the buffer requires it.
        unsafe {
            self.buffer = device.create_buffer(&info, None)?;
            let needs = device.get_buffer_memory_requirements(self.buffer);
            // Vulkan promises that there is one.
            let fits = |(index, ty): &(u32, &vk::MemoryType)| {
                needs.memory_type_bits >> index & 1 != 0 && ty.property_flags.contains(wanted)
            };
            let (index, _) = (0..).zip(types).find(fits).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            self.memory = device.allocate_memory(&info, None)?;
            device.bind_buffer_memory(self.buffer, self.memory, 0)?;
            self.mapped = device.map_memory(self.memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
        }
        Ok(())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the device is alive, each handle is ours or null, and no commands are pending, as launches promise.
        unsafe {
            self.context.device().destroy_descriptor_pool(self.pool, None);
            self.context.device().destroy_buffer(self.buffer, None);
            self.context.device().free_memory(self.memory, None);
        }
    }
}
