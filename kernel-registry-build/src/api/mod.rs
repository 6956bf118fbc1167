//! What build scripts call.

mod builder;
mod catalog;
mod error;

pub use builder::Builder;
pub use catalog::Catalog;
pub use error::Error;
