//! From `ir` to `ir`.

pub mod check;
#[cfg(feature = "pipelines")]
pub mod pipelines;
