//! Where a dispatch goes.

use wgpu::{CommandEncoder, ComputePass, Device, Queue};

/// A `&Queue`, to which a dispatch is submitted at once, or a `&mut CommandEncoder` or `&mut ComputePass` to record it in.
pub trait Target: Sealed {}

pub trait Sealed {
    fn with_pass(self, device: &Device, record: impl FnOnce(&mut ComputePass<'_>));
}

impl<T: Sealed> Target for T {}

impl Sealed for &mut ComputePass<'_> {
    fn with_pass(self, _: &Device, record: impl FnOnce(&mut ComputePass<'_>)) {
        record(self);
    }
}

impl Sealed for &mut CommandEncoder {
    fn with_pass(self, _: &Device, record: impl FnOnce(&mut ComputePass<'_>)) {
        record(&mut self.begin_compute_pass(&Default::default()));
    }
}

impl Sealed for &Queue {
    fn with_pass(self, device: &Device, record: impl FnOnce(&mut ComputePass<'_>)) {
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.with_pass(device, record);
        self.submit([encoder.finish()]);
    }
}
