//! A map, a set and a sort that are cheap to compile, and quick when they are not optimised.
//!
//! Every user compiles this crate at opt-level 0. There, the standard library's versions are compiled anew and in full
//! for each element type, which came to a quarter of the crate's code. Here the algorithm exists once, on indices, and
//! each type adds only a thin layer.

mod map;
mod sort;

pub use map::{Map, Set};
pub use sort::Sort;
