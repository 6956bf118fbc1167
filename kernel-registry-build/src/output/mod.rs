//! The writing end: files in the output folder, compilers, and directives for Cargo.

pub mod cargo;
pub mod files;
pub mod nvcc;
