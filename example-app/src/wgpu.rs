//! Runs the WGSL kernel on any adapter of `wgpu`.

use kernel_registry::wgpu::Buffer;
use kernel_registry::wgpu::wgpu::{Instance, InstanceDescriptor};
use pollster::block_on;

use crate::kernels::shaders::axpy::{AxpyArgs, Kernels};
use crate::{Result, check};

pub fn run_all() -> Result {
    let instance = Instance::new(InstanceDescriptor::new_without_display_handle_from_env());
    let Ok(adapter) = block_on(instance.request_adapter(&Default::default())) else {
        println!("The WGSL kernel was not run: `wgpu` finds no adapter.");
        return Ok(());
    };
    println!("wgpu on {}", adapter.get_info().name);
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    let (x, mut y) = (Buffer::from_slice(&device, &[1.0, 2.0, 3.0])?, Buffer::from_slice(&device, &[0.5; 3])?);

    let kernels = Kernels::new(&device)?;
    kernels.launch(&queue, y.len(), AxpyArgs { a: 2.0, x: &x, y: &mut y })?;

    check("axpy", &y.read(&device, &queue)?, &[2.5, 4.5, 6.5])
}
