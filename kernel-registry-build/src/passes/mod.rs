//! From `ir` to `ir`.

mod abridge;
mod bind;
pub mod blocks;
pub mod check;
#[cfg(feature = "pipelines")]
pub mod classes;
pub mod contracts;
pub mod families;
mod merge;
#[cfg(feature = "pipelines")]
pub mod pipelines;
pub mod read_only;
pub mod record;
mod settle;

pub use abridge::abridge;
pub use bind::bind;
pub use merge::merge;
pub use settle::settle;
