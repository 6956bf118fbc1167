//! The writes that fill the descriptor sets of a launch. They are kept, so that a launch sets only what differs.

use alloc::vec::Vec;

use ash::vk;

use super::layout::{Layout, descriptor_type};

/// One of each for each resource of a layout.
#[derive(Debug)]
pub struct Writes {
    writes: Vec<vk::WriteDescriptorSet<'static>>,
    infos: Vec<Info>,
}

/// Vulkan reads only the one that the type of the descriptor calls for.
#[derive(Clone, Debug, Default)]
pub struct Info {
    pub buffer: vk::DescriptorBufferInfo,
    pub image: vk::DescriptorImageInfo,
    pub texels: vk::BufferView,
}

// SAFETY: the pointers of the writes lead only to the infos, and are set anew for each update.
unsafe impl Send for Writes {}

impl Writes {
    pub fn new(layout: &Layout) -> Self {
        let write = vk::WriteDescriptorSet::default().descriptor_count(1);
        let writes =
            layout.resources.iter().map(|(_, it)| write.dst_binding(it.binding()).descriptor_type(descriptor_type(it)));
        Self { writes: writes.collect(), infos: alloc::vec![Info::default(); layout.resources.len()] }
    }

    /// `fill` is given each resource's argument, by its index.
    ///
    /// # Safety
    ///
    /// The sets must be the layout's and not in use, and `fill` must give each resource a valid object.
    #[inline]
    pub unsafe fn update(
        &mut self,
        layout: &Layout,
        sets: &[vk::DescriptorSet],
        mut fill: impl FnMut(usize, &mut Info),
    ) {
        for ((write, info), &(index, resource)) in self.writes.iter_mut().zip(&mut self.infos).zip(&layout.resources) {
            fill(index, info);
            write.dst_set = sets[resource.set() as usize];
            (write.p_buffer_info, write.p_image_info, write.p_texel_buffer_view) =
                (&info.buffer, &info.image, &info.texels);
        }
        // SAFETY: the infos are alive, and the caller vouches for the rest.
        unsafe { layout.context.device().update_descriptor_sets(&self.writes, &[]) }
    }
}
