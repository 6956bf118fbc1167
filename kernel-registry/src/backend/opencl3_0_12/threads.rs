//! Whether threads that the caller never started may use a driver.

use opencl3::device::Device;
use opencl3::types::cl_device_id;

/// OpenCL demands it of every driver. But Oclgrind compiles all programs of a context in one LLVM context, with no lock.
pub fn is_thread_safe(devices: impl IntoIterator<Item = cl_device_id>) -> bool {
    !devices.into_iter().any(|id| Device::new(id).name().is_ok_and(|name| name.starts_with("Oclgrind")))
}
