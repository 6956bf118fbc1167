//! The sizes and the limits behind a launch that the driver refuses. It gives only a code.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use opencl3::command_queue::CommandQueue;
use opencl3::device::Device;
use opencl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES, ClError};
use opencl3::kernel::Kernel as ClKernel;

use super::range::Sizes;
use super::{Error, ErrorKind};
use crate::Kernel;

/// What was asked of the driver.
pub struct Attempt<'a> {
    pub queue: &'a CommandQueue,
    pub object: &'a ClKernel,
    pub sizes: Sizes,
    pub required_size: Option<[usize; 3]>,
}

impl Attempt<'_> {
    /// The sizes, and then each rule that they break or that the code points to.
    pub fn explain(&self, code: i32) -> String {
        let mut parts = Vec::from([describe(self.sizes)]);
        parts.extend(self.shape(code));
        if let Ok(device) = self.queue.device().map(Device::new) {
            parts
                .extend([self.work_group(device, code), self.range(device), self.memory(device)].into_iter().flatten());
        }
        parts.join("; ")
    }

    fn shape(&self, code: i32) -> Option<String> {
        let Sizes { global, local, .. } = self.sizes;
        match self.required_size {
            _ if code != CL_INVALID_WORK_GROUP_SIZE => global.contains(&0).then(|| "the range is empty".into()),
            Some(size) => Some(format!(
                "the kernel requires work-groups of {size:?}, and a global size that is a multiple of that"
            )),
            None => (global.iter().zip(local?).any(|(global, local)| global.checked_rem(local) != Some(0)))
                .then(|| "the global size is not a multiple of the work-group size".into()),
        }
    }

    fn work_group(&self, device: Device, code: i32) -> Option<String> {
        // Drivers give the last for a kernel that needs too many registers for its work-group.
        if ![CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES].contains(&code) {
            return None;
        }
        let (most, along) = (self.object.get_work_group_size(device.id()).ok()?, device.max_work_item_sizes().ok()?);
        let mut text = format!("a work-group of this kernel may have {most} work-items, and {along:?} along the axes");
        let items = self.sizes.local.and_then(|local| local.into_iter().try_fold(1, usize::checked_mul));
        text.extend(items.filter(|&items| items > most).map(|items| format!(", but has {items}")));
        Some(text)
    }

    fn range(&self, device: Device) -> Option<String> {
        let most = (1u128 << device.address_bits().ok()?.min(64)) - 1;
        let mut axes = self.sizes.global.into_iter().zip(self.sizes.offset.unwrap_or_default());
        axes.any(|(size, offset)| size as u128 + offset as u128 > most)
            .then(|| format!("the global size and the offset may add up to {most}"))
    }

    fn memory(&self, device: Device) -> Option<String> {
        let (needed, most) = (self.object.get_local_mem_size(device.id()).ok()?, device.local_mem_size().ok()?);
        (needed > most).then(|| format!("the kernel takes {needed} bytes of local memory, and the device has {most}"))
    }
}

/// The same for a `local` array that is refused as an argument.
pub fn explain_local(queue: &CommandQueue, elements: usize, element_size: usize) -> String {
    let bytes = elements as u128 * element_size as u128;
    let most = queue.device().and_then(|device| Device::new(device).local_mem_size());
    let most = most.map(|most| format!(", and the device has {most}")).unwrap_or_default();
    format!("{elements} elements take {bytes} bytes of local memory{most}")
}

/// The error for a work-group size with a zero, which no driver is trusted to refuse.
#[cold]
pub fn empty_work_group(kernel: &'static Kernel, sizes: Sizes) -> Error {
    let cause = format!("a work-group cannot be empty; {}", describe(sizes));
    Error::in_kernel(ErrorKind::Launch, kernel, None, cause).with_code(ClError(CL_INVALID_WORK_GROUP_SIZE))
}

fn describe(Sizes { dimensions, global, local, offset }: Sizes) -> String {
    let mut text = format!("the global size is {:?}", &global[..dimensions]);
    text.extend(local.map(|local| format!(", the work-group size {:?}", &local[..dimensions])));
    text.extend(offset.map(|offset| format!(", the offset {:?}", &offset[..dimensions])));
    text
}
