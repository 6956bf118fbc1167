//! Prints the registry of `kernels/`, then runs its kernels and checks each against Rust.
//!
//! `--no-ray-tracer` leaves out the one kernel that is too much work for a simulator such as Oclgrind.

#[cfg(feature = "ash")]
mod ash;
#[cfg(feature = "cuda")]
mod cuda;
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
mod opencl;
#[cfg(feature = "wgpu")]
mod wgpu;

use std::process::ExitCode;

use kernel_registry::opencl::open_default_device;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let traces_rays = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [] => true,
        [flag] if flag == "--no-ray-tracer" => false,
        _ => {
            eprintln!("usage: example-app [--no-ray-tracer]");
            return ExitCode::from(2);
        }
    };
    for module in kernels::REGISTRY.modules() {
        let variant = module.variant().map(|name| format!(" [{name}]")).unwrap_or_default();
        println!("{}{variant}", module.path());
        for kernel in module.kernels() {
            println!("  {kernel}");
        }
    }
    println!();
    let outcome = match open_default_device() {
        Ok((context, queue)) => opencl::run_all(&context, &queue, traces_rays),
        Err(error) => {
            println!("The OpenCL kernels were not run: {error}");
            Ok(())
        }
    };
    #[cfg(feature = "cuda")]
    let outcome = outcome.and_then(|()| cuda::run_all());
    #[cfg(feature = "wgpu")]
    let outcome = outcome.and_then(|()| wgpu::run_all());
    #[cfg(feature = "ash")]
    let outcome = outcome.and_then(|()| ash::run_all());
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Compares what a device computed with what Rust did.
fn check(name: &str, found: &[f32], expected: &[f32]) -> Result {
    let is_close = |(found, expected): (&f32, &f32)| (found - expected).abs() <= 1e-4 * expected.abs().max(1.0);
    if found.len() != expected.len() || !found.iter().zip(expected).all(is_close) {
        return Err(format!("{name} gives {found:?}, and Rust {expected:?}").into());
    }
    println!("  {name}: ok");
    Ok(())
}
