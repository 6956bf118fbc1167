//! The generator, tested through its public API. One binary, so that it is linked once.
//!
//! A test that needs more than Cargo and a C compiler is `#[ignore]`d with the reason. `scripts/test` runs them all.

mod architectures;
mod bad_input;
mod c_files;
mod classes;
mod configurations;
mod consumer;
mod contracts;
mod cuda;
mod cuda_classes;
mod families;
mod gcn;
mod generated;
mod glsl;
mod grammar;
mod growth;
mod host_functions;
mod hosts;
mod inactive;
mod instances;
mod launchers;
mod layers;
mod layout;
mod limits;
mod loops;
mod macros;
mod missed;
mod module_data;
mod mutation;
mod nvcc;
mod nvcc_flags;
mod opencl;
mod outputs;
mod pasted;
mod patterns;
mod pipelines;
mod program;
mod ptx;
mod release;
mod reruns;
mod shader_launchers;
mod spirv;
mod stale_ptx;
mod support;
mod toolkit;
mod unknowns;
mod variants;
mod walking;
mod warnings;
#[cfg(feature = "wgsl")]
mod wgsl;
mod work;
mod wrapped;
