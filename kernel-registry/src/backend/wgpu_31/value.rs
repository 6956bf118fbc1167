//! Arguments as `wgpu` takes them.

use crate::launch::shader::checker::Argument;

/// One argument. To implement [`Memory`](super::Memory), return that of the buffer inside.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(pub(super) Raw<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Raw<'a> {
    Bytes(&'a [u8]),
    /// With the offset and the size that are bound, and the size without padding, in bytes.
    Buffer(&'a wgpu::Buffer, [u64; 2], u64),
    Texture(&'a wgpu::TextureView),
    Sampler(&'a wgpu::Sampler),
}

impl Argument for Value<'_> {
    fn content(&self) -> Option<&[u8]> {
        if let Raw::Bytes(bytes) = self.0 { Some(bytes) } else { None }
    }

    fn size(&self) -> Option<u64> {
        if let Raw::Buffer(.., size) = self.0 { Some(size) } else { None }
    }
}

/// A uniform, or the immediates.
#[inline]
pub fn value<T: bytemuck::Pod>(value: &T) -> Value<'_> {
    Value(Raw::Bytes(bytemuck::bytes_of(value)))
}

/// A sampled or a storage texture.
#[inline]
pub fn texture(view: &wgpu::TextureView) -> Value<'_> {
    Value(Raw::Texture(view))
}

/// A sampler.
#[inline]
pub fn sampler(sampler: &wgpu::Sampler) -> Value<'_> {
    Value(Raw::Sampler(sampler))
}
