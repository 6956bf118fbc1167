//! The bindings for `kernels/`. Those in `recorded` have PTX beside them, and those in `compiled` are for NVRTC.

/// The generated code.
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// The class of `launch-tests/runners/`.
#[forbid(unsafe_code)]
pub mod runners {
    include!(concat!(env!("OUT_DIR"), "/runners.rs"));
}
