//! What the work-groups of a compiled kernel may be, on all devices of its program.

use opencl3::device::Device;
use opencl3::kernel::Kernel as ClKernel;

/// Enough to hide a GPU's latency, and few enough to leave it several groups for each unit.
const USUAL_SIZE: usize = 256;

#[derive(Debug)]
pub struct WorkGroups {
    /// As the device's compiler saw it, which a late `-D` may have changed.
    pub required: Option<[usize; 3]>,
    pub limit: usize,
    pub preferred_multiple: usize,
    /// The limit along x.
    widest: usize,
}

impl WorkGroups {
    /// A device that does not answer is taken to allow the one work-item that all do.
    pub fn of(object: &ClKernel, devices: &[Device]) -> Self {
        let required = devices.first().and_then(|device| object.get_compile_work_group_size(device.id()).ok());
        let each = |ask: fn(&ClKernel, &Device) -> Option<usize>| {
            devices.iter().map(move |it| ask(object, it).unwrap_or(1).max(1))
        };
        Self {
            required: required.and_then(|size| size.try_into().ok()).filter(|size| *size != [0; 3]),
            limit: each(|object, device| object.get_work_group_size(device.id()).ok()).min().unwrap_or(1),
            preferred_multiple: each(|object, device| object.get_work_group_size_multiple(device.id()).ok())
                .max()
                .unwrap_or(1),
            widest: each(|_, device| device.max_work_item_sizes().ok()?.first().copied()).min().unwrap_or(1),
        }
    }

    pub fn usual_size(&self) -> usize {
        let most = self.limit.min(self.widest).min(USUAL_SIZE.max(self.preferred_multiple));
        if most < self.preferred_multiple { most } else { most - most % self.preferred_multiple }
    }
}
