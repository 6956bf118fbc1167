//! The writing end: files in the output folder, and directives for Cargo.

pub mod cargo;
pub mod files;
