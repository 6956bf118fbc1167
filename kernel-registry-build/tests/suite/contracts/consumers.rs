//! What rustc makes of `run` in a user's crate.

use crate::consumer::{Consumer, INCLUDE};

const RUNTIME: &str = r#"features = ["opencl3-0_12", "cudarc-0_19"]"#;
const CALLS: &str = r#".dir("kernels").opencl_launchers().cuda_launchers().families().pipelines()"#;

const KERNELS: [(&str, &str); 3] = [
    (
        "kernels/cl.cl",
        "/// <b>Fills</b> [x].\n/// @threads n @length x = n @requires n > -0x7fffffffffffffffffffffffffffffff - 1\n\
         kernel void fill(uint n, global float* x) {}\nkernel void bare(uint n, global float* x) {}\n\
         /// @threads n @length x = n < 2 ? 2 : n\n#define ZERO(NAME, T) kernel void zero_##NAME(uint n, global T* x) {}\n\
         ZERO(f32, float)\nZERO(i32, int)\n\
         /// @threads v[0] @length x = 1\nkernel void generic(int2 v, global T* x) {}\n\
         void kernel_put(uint tid, global int* to) { to[tid] = 1; }\n\
         /// @length to = tid\nvoid staged(uint tid, global int* to) { kernel_put(tid, to); }",
    ),
    (
        "kernels/cu.cu",
        "__constant__ int table[2];\n/// @threads n @length x = n\n__global__ void clear(unsigned n, float* x) {}\n\
         /// @threads n @length x = n\ntemplate <class T> __global__ void wipe(unsigned n, T* x) {}\n\
         template __global__ void wipe<float>(unsigned, float*);\ntemplate __global__ void wipe<int>(unsigned, int*);\n\
         __device__ void kernel_set(unsigned tid, int* to) { to[tid] = 1; }\n\
         /// @length to = tid\n__device__ void phased(unsigned tid, int* to) { kernel_set(tid, to); }",
    ),
    ("kernels/unused.cl", "#define N 1\n/// @threads N\nkernel void unused() {}"),
];

/// Each is a statement of `calls`. The first eight are there without trust too.
const RUNS: [&str; 12] = [
    "cl::Fill::new(p)?.run(q, cl::FillArgs { n: 1, x: b })?",
    "cl::Kernels::new(c)?.run(q, cl::FillArgs { n: 1, x: b })?",
    "cl::Zero::<f32>::new(p)?.run(q, cl::ZeroArgs { n: 1, x: b })?",
    "cl::StagedPipeline::new(p)?.run(q, Form::Split, cl::StagedMegaArgs { tid: 1, to: &mut opencl::Null })?",
    "cu::Clear::new(m)?.run(s, cu::ClearArgs { n: 1, x: d })?",
    "cu::Kernels::new(s.context())?.run(s, cu::ClearArgs { n: 1, x: d })?",
    "cu::Wipe::<f32>::new(m)?.run(s, cu::WipeArgs { n: 1, x: d })?",
    "cu::PhasedPipeline::new(m)?.run(s, Form::Fused, cu::PhasedMegaArgs { tid: 1, to: &mut cuda::Null })?",
    "p.run(q, cl::FillArgs { n: 1, x: b })?",
    "opencl::Kernels::new(c, &kernels::REGISTRY)?.run(q, cl::FillArgs { n: 1, x: b })?",
    "m.run(s, cu::ClearArgs { n: 1, x: d })?",
    "cuda::Kernels::new(s.context(), &kernels::REGISTRY)?.run(s, cu::ClearArgs { n: 1, x: d })?",
];

fn consumer(name: &str, edition: u32, is_trusted: bool) -> Consumer {
    let consumer = Consumer::new(name, edition, RUNTIME, &format!("{CALLS}.contracts()"), &KERNELS);
    consumer.add_build_features("\"pipelines\"");
    let manifest = consumer.tree.read("Cargo.toml");
    let cudarc = r#"cudarc = { version = "0.19", default-features = false, features = ["cuda-13000", "dynamic-loading", "std"] }"#;
    consumer.tree.write("Cargo.toml", manifest.replace("[dependencies]\n", &format!("[dependencies]\n{cudarc}\n")));
    if is_trusted {
        let script = consumer.tree.read("build.rs").replace(".contracts()", ".trust_contracts() }");
        let start = "kernel_registry_build::Builder";
        consumer.tree.write("build.rs", script.replace(start, &format!("unsafe {{ {start}")));
    }
    consumer
}

fn write_library(consumer: &Consumer, lints: &str, statements: &[&str]) {
    let library = format!(
        "//! Library.\n{lints}\n{INCLUDE}
        use kernel_registry::{{cuda, cuda::cudarc::driver, opencl, opencl::opencl3, pipeline::Form}};
        use kernels::{{cl, cu}};
        /// Calls.
        pub fn calls(
            (c, q): (&opencl3::context::Context, &opencl3::command_queue::CommandQueue),
            (p, b): (&opencl::Program, &mut opencl3::memory::Buffer<f32>),
            (m, s, d): (&cuda::Program, &std::sync::Arc<driver::CudaStream>, &mut driver::CudaSlice<f32>),
        ) -> Result<(), Box<dyn std::error::Error>> {{\n{};\nOk(())\n}}\n",
        statements.join(";\n")
    );
    consumer.tree.write("src/lib.rs", library);
}

#[test]
fn with_trust_a_crate_that_forbids_unsafe_runs_its_kernels() {
    for edition in [2018, 2024] {
        let consumer = consumer(&format!("trusting{edition}"), edition, true);
        write_library(&consumer, "#![forbid(unsafe_code)]\n#![deny(warnings, missing_docs)]", &RUNS);
        consumer.succeed(&["clippy", "--lib"]);
        consumer.succeed(&["doc", "--no-deps"]);

        write_library(&consumer, "", &["cl::Bare::new(p)?.run(q, cl::BareArgs { n: 1, x: b })?"]);
        let messages = consumer.fail(&["clippy", "--lib"]);
        assert!(messages.contains("has no contract that allows this `run`"), "{messages}");
    }
}

#[test]
fn without_trust_run_is_unsafe_or_missing() {
    let consumer = consumer("checking", 2024, false);
    let (launchers, programs) = RUNS.split_at(8);
    write_library(&consumer, "", launchers);
    let messages = consumer.fail(&["clippy", "--lib"]);
    assert_eq!(messages.matches("error[E0133]: call to unsafe function").count(), launchers.len(), "{messages}");

    write_library(&consumer, "#![deny(warnings)]", &[&format!("unsafe {{ {}; }}", launchers.join(";\n"))]);
    consumer.succeed(&["clippy", "--lib"]);

    write_library(&consumer, "", programs);
    let messages = consumer.fail(&["clippy", "--lib"]);
    assert_eq!(messages.matches("error[E0277]: the kernel of").count(), programs.len(), "{messages}");
}
