//! Generates bindings for the kernels that the tests launch.

mod classes;
mod pipelines;
mod random;

use kernel_registry_build::{Builder, Error, Variant, Warning};

fn main() -> Result<(), Error> {
    pipelines::generate()?;
    classes::generate()?;
    let runners = Builder::new().name("runners").dir("runners").class("Sieve");
    runners.pipelines().opencl_launchers().generate()?;
    let contracts = Builder::new().dir("contracts").opencl_launchers().pipelines().families().pod();
    let contracts = contracts.define_at_run_time("STEP").contract("^borrowed$", "@threads n @length out = n * WIDTH");
    contracts.clone().name("checked").allow(Warning::UnknownType).generate()?;
    // SAFETY: all keep their contracts but `too_weak`, which runs only on a simulator that stops its access.
    #[allow(unsafe_code)]
    unsafe { contracts.trust_contracts() }.name("trusted").allow(Warning::UnknownType).generate()?;
    let shared = Builder::new().name("shared").file("kernels/handy.cl").file("kernels/defaulted.cl");
    shared.opencl_launchers().vector_types("kernel_registry::vector").generate()?;
    let with_prm = Builder::new().name("with_prm").file("kernels/structs.cl");
    with_prm.opencl_launchers().vector_types("kernel_registry::opencl::ocl::prm").generate()?;
    Builder::new()
        .dir("kernels")
        .define("REAL", "float")
        .define("SHAPES", "<shapes.h>")
        .include_dir("kernels")
        .variant("options.cl", Variant::new("plain"))
        .variant("options.cl", Variant::new("relaxed").option("-cl-fast-relaxed-math").option("-DBASE=40"))
        .variant("extensions.cl", Variant::new("all").define("cl_khr_fp16", 1).define("cl_khr_fp64", 1))
        .variant("typed.cl", Variant::new("real").define("ELEMENT", "float"))
        .variant("typed.cl", Variant::new("whole").define("ELEMENT", "long"))
        .opencl_launchers()
        .families()
        .read_only("^shift$", ["x"])
        .define_at_run_time("WORD")
        .pod()
        .map_type("half", "half::f16")
        .map_type("Range", "[i32; 2]")
        .constants("^K_")
        .deny(Warning::All)
        .allow(Warning::UnknownType)
        .allow(Warning::IncompleteArgs)
        .generate()
}
