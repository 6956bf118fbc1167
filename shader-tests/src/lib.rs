//! The registries of the test shaders, and a device for each back end.
//!
//! `vk_layer_settings.txt` makes any message of the validation layers fail the tests.

#![cfg(feature = "vulkan")]

pub mod ash;
pub mod wgpu;

/// The shaders of `glsl/`.
#[forbid(unsafe_code)]
pub mod on_ash {
    include!(concat!(env!("OUT_DIR"), "/on_ash.rs"));
}

/// The shaders of `wgsl/`.
#[forbid(unsafe_code)]
pub mod on_wgpu {
    include!(concat!(env!("OUT_DIR"), "/on_wgpu.rs"));
}

/// Some of `glsl/`.
pub mod glsl_on_wgpu {
    include!(concat!(env!("OUT_DIR"), "/glsl_on_wgpu.rs"));
}

/// The GLSL of `contracts/`.
#[forbid(unsafe_code)]
pub mod run_on_ash {
    include!(concat!(env!("OUT_DIR"), "/run_on_ash.rs"));
}

/// The WGSL of `contracts/`.
#[forbid(unsafe_code)]
pub mod run_on_wgpu {
    include!(concat!(env!("OUT_DIR"), "/run_on_wgpu.rs"));
}
