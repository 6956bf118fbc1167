//! Chains of loop kernels, and the classes whose methods are chains and pipelines. `driver` is what they ask of a back end.

#![allow(unsafe_code)]

pub mod chain;
pub mod container;
pub mod driver;
mod mirror;
pub mod object;
