//! Generates the registry of `kernels/`, with launchers.

use kernel_registry_build::{Builder, Error, Variant, Warning};

fn main() -> Result<(), Error> {
    let builder = Builder::new()
        .dir("../kernels")
        .variant("blas/scale.cl", Variant::new("f32").define("REAL", "float"))
        .variant("blas/scale.cl", Variant::new("f64").define("REAL", "double"))
        .constants("^GROUP_SIZE$")
        .pipelines()
        .opencl_launchers()
        .pod()
        .deny(Warning::All);
    // SAFETY: each kernel keeps the contract in its comment. `tests/contracts.rs` tries that on a simulator.
    #[allow(unsafe_code)]
    let builder = unsafe { builder.trust_contracts() };
    #[cfg(feature = "cuda")]
    let builder = builder.cuda_launchers();
    #[cfg(feature = "ash")]
    let builder = builder.glsl(kernel_registry_build::Glslc::new().paths("^shaders/")).ash_launchers();
    #[cfg(feature = "wgpu")]
    let builder = builder.wgsl().wgpu_launchers();
    builder.generate()
}
