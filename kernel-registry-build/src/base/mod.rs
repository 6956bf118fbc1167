//! What every layer needs, and what knows nothing of kernels: files and spans, diagnostics, limits.

pub mod diagnostic;
pub mod hash;
pub mod limits;
pub mod source;
