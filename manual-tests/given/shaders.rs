use kernel_registry::ash::{self, ash::vk};
use kernel_registry::wgpu::wgpu;
let (device, queue): (wgpu::Device, wgpu::Queue) = given();
let (context, commands, mut values): (ash::Context, vk::CommandBuffer, ash::Buffer<f32>) = given();
