//! What decides the code besides the source and the options: the devices, their driver and the driver's variables.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::platform::Platform;

use crate::launch::cache::{self, Key};

/// How the variables of drivers, and of the clang in them, begin. One too many only costs a compilation.
const READ_BY_DRIVERS: [&str; 22] = [
    "AMD_",
    "CCC_OVERRIDE_OPTIONS",
    "CL_",
    "CLOVER_",
    "CLVK_",
    "CPATH",
    "CUDA_FORCE_",
    "C_INCLUDE_PATH",
    "GPU_",
    "HSA_",
    "IGC_",
    "InjectApiBuildOptions",
    "InjectInternalBuildOptions",
    "MESA_",
    "NEO",
    "OCL_",
    "OCLGRIND_",
    "OverrideDefaultFP64Settings",
    "POCL_",
    "ROC_",
    "RUSTICL_",
    "VOLCANO_",
];

/// Those of them that pick a driver or a device, or set up the driver's own cache or log.
const HARMLESS: [&str; 8] = [
    "GPU_DEVICE_ORDINAL",
    "MESA_SHADER_CACHE_",
    "OCL_ICD_",
    "OCLGRIND_LOG",
    "POCL_CACHE_DIR",
    "POCL_DEBUG",
    "POCL_DEVICES",
    "POCL_KERNEL_CACHE",
];

pub fn of(devices: &[Device]) -> Result<Key, ClError> {
    devices.iter().try_fold(Key::new("OpenCL"), |key, device| {
        let platform = Platform::new(device.platform()?);
        let key = key.with_all([platform.name()?, platform.vendor()?, platform.version()?]);
        let key = key.with_all([device.name()?, device.vendor()?, device.version()?, device.driver_version()?]);
        Ok(key.with_all([device.extensions()?, device.address_bits()?.to_string()]))
    })
}

pub fn variables() -> Vec<[String; 2]> {
    let is_among = |name: &str, starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    cache::variables(|name| is_among(name, &READ_BY_DRIVERS) && !is_among(name, &HARMLESS))
}
