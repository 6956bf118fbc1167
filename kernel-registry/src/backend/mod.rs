//! The launch code, in one module for each version of each driver crate, so that two versions can be used side by side.

#![allow(unsafe_code)]

#[cfg(feature = "cudarc-0_19")]
pub mod cudarc_0_19;
#[cfg(feature = "ocl-0_19")]
mod ocl_0_19;
#[cfg(feature = "opencl3-0_12")]
pub mod opencl3_0_12;
