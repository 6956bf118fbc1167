//! Any bytes, read as SPIR-V, give a catalog or an error with a word offset, and never a panic.

#![no_main]

use std::fs;
use std::hint::black_box;

use kernel_registry_build::Builder;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.spv");
    fs::write(&path, bytes).unwrap();
    match Builder::new().file(path).pod().read() {
        Ok(catalog) => {
            black_box((catalog.to_json(), catalog.to_string()));
            catalog.write(folder.path().join("out")).unwrap();
        }
        Err(error) => assert!(error.to_string().contains("at word ")),
    }
});
