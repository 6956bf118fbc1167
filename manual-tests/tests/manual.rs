//! The examples of the manual, as `build.rs` has cut them out.

#![allow(unsafe_code, unused, clippy::let_unit_value, clippy::undocumented_unsafe_blocks)]

use std::process::{ExitCode, Termination};

use kernel_registry::opencl::opencl3::command_queue::CommandQueue;
use kernel_registry::opencl::opencl3::context::Context;
use kernel_registry::opencl::opencl3::memory::Buffer;
use kernel_registry_build::Builder;

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn run<T: Termination>(main: fn() -> T) {
    assert_eq!(main().report(), ExitCode::SUCCESS);
}

/// A value that an example takes for granted. Such an example is only compiled.
fn given<T>() -> T {
    unreachable!()
}

include!(concat!(env!("OUT_DIR"), "/examples.rs"));
