//! What every layer needs, and what knows nothing of kernels: files and spans, diagnostics, limits, patterns.

pub mod diagnostic;
pub mod hash;
pub mod limits;
pub mod loader;
pub mod pattern;
pub mod source;
pub mod threads;
