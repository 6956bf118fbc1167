//! Generates the registries of `kernels/` and `contracts/`, with launchers.

use kernel_registry_build::{Builder, Error, Warning};

#[allow(unsafe_code)]
fn main() -> Result<(), Error> {
    let runners = Builder::new().name("runners").file("../launch-tests/runners/sieve.cpp").cuda_class("Sieve");
    runners.pipelines().cuda_architecture(80).cuda_architecture(90).cuda_launchers().generate()?;
    let contracts = Builder::new().dir("contracts").cuda_architecture(80).cuda_launchers().families().pipelines();
    contracts.clone().include_paths("calls").contracts().name("checked").generate()?;
    // SAFETY: the recording driver runs none of them.
    unsafe { contracts.trust_contracts() }.name("trusted").generate()?;
    Builder::new()
        .dir("kernels")
        .cuda_architecture(80)
        .cuda_launchers()
        .families()
        .allow(Warning::DuplicateName)
        .generate()
}
