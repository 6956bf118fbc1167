//! The model as Rust, as C, as JSON and as a table. Nothing here reads a file, and nothing here can fail.

mod c;
mod json;
mod rust;
mod table;

pub use c::c_files;
pub use json::json;
pub use rust::{Generated, rust, sources_folder};
pub use table::table;
