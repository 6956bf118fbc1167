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

/// The kernels of `contracts/`, whose `run` is safe.
#[forbid(unsafe_code)]
pub mod trusted {
    include!(concat!(env!("OUT_DIR"), "/trusted.rs"));
}

/// Some of them without trust.
pub mod checked {
    include!(concat!(env!("OUT_DIR"), "/checked.rs"));
}
