//! Opening a device without an executor.

use core::fmt::Display;

use wgpu::{Device, DeviceDescriptor, Instance, InstanceDescriptor, Queue, RequestAdapterOptions};

use super::error::at_once;
use super::{Error, ErrorKind};

/// The adapter that `wgpu` prefers for speed, with all its limits and all its features that are not experimental. It
/// blocks, and so is not for a browser.
///
/// # Errors
///
/// [`Unavailable`](ErrorKind::Unavailable) if there is no adapter, or it cannot be opened.
pub fn open_default_device() -> Result<(Device, Queue), Error> {
    let instance = Instance::new(InstanceDescriptor::new_without_display_handle_from_env());
    let options =
        RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = answer(instance.request_adapter(&options))?;
    // On a discrete GPU the second makes every buffer that can be mapped slow.
    let unwanted = wgpu::Features::all_experimental_mask() | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS;
    let (required_features, required_limits) = (adapter.features() - unwanted, adapter.limits());
    answer(adapter.request_device(&DeviceDescriptor { required_features, required_limits, ..Default::default() }))
}

fn answer<T>(request: impl Future<Output = Result<T, impl Display>>) -> Result<T, Error> {
    let fault = |cause: &dyn Display| Error::new(ErrorKind::Unavailable, format_args!("`wgpu` has no device: {cause}"));
    at_once(request).ok_or_else(|| fault(&"it does not answer at once"))?.map_err(|cause| fault(&cause))
}
