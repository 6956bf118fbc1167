//! The model as Rust, as C, as JSON and as a table. Nothing here reads a file, and nothing here can fail.

mod c;
#[cfg(feature = "inspect")]
mod json;
mod rust;
#[cfg(feature = "inspect")]
mod table;

#[cfg(feature = "inspect")]
pub use self::{json::json, table::table};
pub use c::c_files;
pub use rust::{Generated, rust, sources_folder};
