//! Programs that differ from their file: one without its Asm4GCN blocks, and one that is read again at run time.

// Each launch below writes one element of a buffer that has it.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::fs;

use kernel_registry::opencl::{ErrorKind, Program};
use kernel_registry_build::Builder;
use launch_tests::Gpu;
use launch_tests::kernels::mixed::{Count, CountArgs, MODULE};

mod pipelines {
    include!(concat!(env!("OUT_DIR"), "/pipelines.rs"));
}

fn count(gpu: &Gpu, program: &Program) -> i32 {
    let mut out = gpu.upload(&[0]);
    unsafe { Count::new(program).unwrap().launch(&gpu.queue, 1, CountArgs { out: &mut out }) }.unwrap();
    gpu.download(&out)[0]
}

#[test]
#[ignore = "needs OpenCL"]
fn kernels_between_blocks_run_and_keep_their_lines() {
    let gpu = Gpu::open();
    assert_eq!((count(&gpu, &gpu.build(&MODULE)), MODULE.gcn_blocks().len()), (1, 2));
    let error = Program::builder(&MODULE).option("-DBREAK").build(&gpu.context).unwrap_err();
    let is_the_message = |line: &str| line.contains("mixed.cl:12:5: ") && line.contains("'no_such_variable'");
    assert!(error.build_log().unwrap().lines().any(is_the_message), "{error}");
}

#[test]
#[ignore = "needs OpenCL"]
fn an_edited_body_is_loaded_and_an_edited_signature_is_refused() {
    let (gpu, folder) = (Gpu::open(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("new.h"), "int more(void) { return sizeof(REAL); }").unwrap();
    fs::write(folder.path().join("other.cl"), "/* is not read").unwrap();
    let load = |from: &str, to: &str| {
        fs::write(folder.path().join("mixed.cl"), format!("#include \"new.h\"\n{}", MODULE.source().replace(from, to)))
            .unwrap();
        Program::builder(&MODULE).source(Builder::new().dir(&folder).reload(&MODULE).unwrap()).build(&gpu.context)
    };
    assert_eq!(count(&gpu, &load("= STEP", "= STEP + more()").unwrap()), 5);
    assert_eq!(load("global int*", "global float*").unwrap_err().kind(), ErrorKind::Mismatch);
}

#[test]
fn a_module_is_reloaded_with_the_macros_that_were_for_reading_alone() {
    let (folder, module) = (tempfile::tempdir().unwrap(), &launch_tests::kernels::extensions::all::MODULE);
    fs::write(folder.path().join("new.h"), "int from_the_header;").unwrap();
    let source = "#if cl_khr_fp16\n#define HEADER \"new.h\"\n#endif\n#include HEADER\n";
    fs::write(folder.path().join("extensions.cl"), source).unwrap();
    let program = Builder::new().dir(&folder).reload(module).unwrap();
    assert!(program.contains("from_the_header") && !program.contains("#define cl_khr"), "{program}");
}

#[test]
fn a_pipeline_is_reloaded_unless_its_plan_has_changed() {
    let (folder, module) = (tempfile::tempdir().unwrap(), &pipelines::all::MODULE);
    let builder = Builder::new().dir(&folder).include_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/pipelines"));
    assert!(builder.reload(module).unwrap_err().to_string().contains("there is no module `all.cl`"));
    fs::write(folder.path().join("all.cl"), module.source()).unwrap();
    assert!(builder.reload(module).unwrap() == module.program());
    fs::write(folder.path().join("all.cl"), module.source().replace("< 2;", "< 3;")).unwrap();
    assert!(builder.reload(module).unwrap_err().to_string().contains("has changed since the program was built"));
}
