//! The writing end: files in the output folder, compilers, and directives for Cargo.

#[cfg(feature = "cc")]
pub mod c_table;
pub mod cargo;
pub mod depfile;
pub mod files;
pub mod nvcc;
