//! Runs the WGSL kernel on any adapter of `wgpu`.

use kernel_registry::wgpu::{Buffer, open_default_device};

use crate::kernels::shaders::axpy::{AxpyArgs, Kernels};
use crate::{Result, check};

pub fn run_all() -> Result {
    let (device, queue) = match open_default_device() {
        Ok(opened) => opened,
        Err(error) => {
            println!("The WGSL kernel was not run: {error}");
            return Ok(());
        }
    };
    println!("wgpu on {}", device.adapter_info().name);
    let (x, mut y) = (Buffer::from_slice(&device, &[1.0, 2.0, 3.0])?, Buffer::from_slice(&device, &[0.5; 3])?);
    Kernels::new(&device)?.run(&queue, AxpyArgs { a: 2.0, x: &x, y: &mut y })?;
    check("axpy", &y.read(&queue)?, &[2.5, 4.5, 6.5])
}
