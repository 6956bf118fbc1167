//! The model as Rust, as JSON and as a table. Nothing here reads a file, and nothing here can fail.

mod json;
mod rust;
mod table;

pub use json::json;
pub use rust::{Generated, rust, sources_folder};
pub use table::table;
