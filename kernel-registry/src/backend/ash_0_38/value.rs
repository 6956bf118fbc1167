//! Arguments as Vulkan takes them.

use ash::vk;

use crate::launch::shader::checker::Argument;

/// One argument. To implement [`Memory`](super::Memory), return that of the buffer inside.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(pub(super) Raw<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Raw<'a> {
    Bytes(&'a [u8]),
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

impl Argument for Value<'_> {
    fn content(&self) -> Option<&[u8]> {
        if let Raw::Bytes(bytes) = self.0 { Some(bytes) } else { None }
    }

    fn size(&self) -> Option<u64> {
        if let Raw::Buffer(info) = self.0 { Some(info.range) } else { None }
    }
}

/// A uniform block, or the push constants.
#[inline]
pub fn value<T: bytemuck::Pod>(value: &T) -> Value<'_> {
    Value(Raw::Bytes(bytemuck::bytes_of(value)))
}

/// An image, with a sampler if it is combined with one.
#[inline]
pub fn image(info: vk::DescriptorImageInfo) -> Value<'static> {
    Value(Raw::Image(info))
}

/// A sampler.
#[inline]
pub fn sampler(sampler: vk::Sampler) -> Value<'static> {
    image(vk::DescriptorImageInfo { sampler, ..Default::default() })
}

/// A texel buffer.
#[inline]
pub fn texels(view: vk::BufferView) -> Value<'static> {
    Value(Raw::Texels(view))
}
