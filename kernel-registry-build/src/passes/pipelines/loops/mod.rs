//! Loop kernels: `kernel2D_*` and its kin, whose nested loops become a range of threads.

pub mod dependence;
pub mod grid;
mod nest;
pub mod reduction;

pub use nest::{Header, Nest};
