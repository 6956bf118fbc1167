//! Any bytes, read as pipelines and as a class called `C`, give a catalog or an error and never a panic.

#![no_main]

use std::fs;

use kernel_registry_build::Builder;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    // An include with an absolute path or `../` would make the run depend on the machine.
    if bytes.windows(2).any(|pair| matches!(pair, [b'"' | b'<' | b'.', b'/' | b'\\'])) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("package/kernels");
    fs::create_dir_all(&root).unwrap();
    let builder = Builder::new().pipelines().contracts().opencl_launchers().cuda_launchers();
    let (name, builder) = match bytes.first().map(|byte| byte % 4) {
        Some(0) => ("m.cl", builder),
        Some(1) => ("m.cu", builder),
        Some(2) => ("m.cpp", builder.class("C")),
        _ => ("m.cpp", builder.cuda_class("C")),
    };
    fs::write(root.join(name), bytes.get(1..).unwrap_or_default()).unwrap();
    match builder.file(root.join(name)).read() {
        Ok(catalog) => catalog.write(folder.path().join("out")).unwrap(),
        Err(error) => assert!(error.to_string().starts_with("error")),
    }
});
