//! Generates the registry of `kernels/`, with launchers.

use kernel_registry_build::{Builder, Error, Warning};

fn main() -> Result<(), Error> {
    let runners = Builder::new().name("runners").file("../launch-tests/runners/sieve.cpp").cuda_class("Sieve");
    runners.pipelines().cuda_architecture(80).cuda_architecture(90).cuda_launchers().generate()?;
    Builder::new()
        .dir("kernels")
        .cuda_architecture(80)
        .cuda_launchers()
        .families()
        .allow(Warning::DuplicateName)
        .generate()
}
