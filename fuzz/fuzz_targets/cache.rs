//! Any bytes, read as the content of a cache entry, are refused or come back the same, and never give a panic.

#![no_main]

use kernel_registry::{cuda, opencl};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    for reencode in [opencl::reencode, cuda::reencode] {
        if let Some(entry) = reencode(bytes) {
            assert_eq!(reencode(&entry), Some(entry));
        }
    }
});
