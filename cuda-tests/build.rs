//! Generates the registry of `kernels/`, with launchers.

use kernel_registry_build::{Builder, Error, Warning};

fn main() -> Result<(), Error> {
    Builder::new()
        .dir("kernels")
        .cuda_architecture(80)
        .cuda_launchers()
        .families()
        .allow(Warning::DuplicateName)
        .generate()
}
