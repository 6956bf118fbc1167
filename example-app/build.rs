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
        .deny(Warning::All);
    if cfg!(feature = "cuda") { builder.cuda_launchers() } else { builder }.generate()
}
