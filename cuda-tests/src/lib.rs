//! The bindings for `kernels/`. Those in `recorded` have PTX beside them, and those in `compiled` are for NVRTC.

/// The generated code.
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
