//! What all back ends share. Nothing here knows a driver.

#[cfg(any(feature = "cudarc-0_19", feature = "opencl3-0_12"))]
pub mod baked;
#[cfg(feature = "__cache")]
pub mod cache;
#[cfg(any(feature = "cudarc-0_19", feature = "opencl3-0_12"))]
pub mod class;
pub mod contract;
#[cfg(any(feature = "cudarc-0_19", feature = "__shader"))]
pub mod count;
pub mod failure;
pub mod family;
#[cfg(any(feature = "cudarc-0_19", feature = "opencl3-0_12"))]
pub mod plan;
pub mod programs;
#[cfg(feature = "__shader")]
pub mod shader;
pub mod signature;
pub mod twin;
