//! The launch code, in one module for each version of each driver crate, so that two versions can be used side by side.

#![allow(unsafe_code)]

#[cfg(feature = "ash-0_38")]
pub mod ash_0_38;
#[cfg(feature = "cudarc-0_19")]
pub mod cudarc_0_19;
#[cfg(feature = "ocl-0_19")]
mod ocl_0_19;
#[cfg(feature = "opencl3-0_12")]
pub mod opencl3_0_12;
#[cfg(feature = "wgpu-31")]
pub mod wgpu_31;
