//! Any bytes, read as OpenCL C and as CUDA C++, give a catalog or an error and never a panic.
//!
//! What follows the first form feed is the header `common.h`. `docs/limits.md` has the command.

#![no_main]

use std::fs;
use std::hint::black_box;

use kernel_registry_build::Builder;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == 0x0c);
    let (module, header) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    // An include with an absolute path or `../` would make the run depend on the machine.
    if bytes.windows(2).any(|pair| matches!(pair, [b'"' | b'<' | b'.', b'/' | b'\\'])) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    // Two levels down, because the help for a missing header looks through the folders beside the kernels.
    let root = folder.path().join("package/kernels");
    fs::create_dir_all(&root).unwrap();
    fs::write(root.join("common.h"), header).unwrap();
    // Two modules of one language, so that the second replays the header that the first recorded.
    for names in [["a.cl", "b.cl"], ["a.cu", "b.cu"]] {
        let mut builder = Builder::new().contracts();
        for name in names {
            fs::write(root.join(name), module).unwrap();
            builder = builder.file(root.join(name));
        }
        match builder.read() {
            Ok(catalog) => {
                black_box((catalog.to_json(), catalog.to_string(), catalog.warnings().count()));
                catalog.program(names[1], None).unwrap();
                catalog.write(folder.path().join("out")).unwrap();
            }
            Err(error) => assert!(error.to_string().starts_with("error")),
        }
    }
});
