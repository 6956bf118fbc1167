//! The device for a program that has no preference.

use alloc::vec::Vec;
use std::sync::Mutex;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};

use super::{Error, ErrorKind};

/// A context of the [`default_device`], and a queue.
///
/// # Errors
///
/// [`ErrorKind::Unavailable`] if there is no such device, or it cannot be opened.
pub fn open_default_device() -> Result<(Context, CommandQueue), Error> {
    let refused =
        |code| Error::new(ErrorKind::Unavailable, format_args!("cannot open the device: {code}")).with_code(code);
    let context = Context::from_device(&default_device()?).map_err(refused)?;
    let queue = CommandQueue::create_default(&context, 0).map_err(refused)?;
    Ok((context, queue))
}

/// The first GPU of any platform, or else the first device of any kind.
///
/// # Errors
///
/// [`ErrorKind::Unavailable`] if the machine has no OpenCL library, no driver or no device.
pub fn default_device() -> Result<Device, Error> {
    // PoCL tells a thread that it has no device while another thread is still setting its devices up.
    static SEARCH: Mutex<()> = Mutex::new(());
    let _alone = SEARCH.lock();
    let platforms = opencl3::platform::get_platforms().map_err(|error| Error::unavailable(Some(error)))?;
    // One broken driver must not hide the others.
    let of_type =
        |kind| platforms.iter().flat_map(|platform| platform.get_devices(kind).unwrap_or_default()).collect::<Vec<_>>();
    let first = [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL].into_iter().flat_map(of_type).next();
    first.map(Device::new).ok_or_else(|| Error::unavailable(None))
}
