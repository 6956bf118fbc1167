//! What all back ends share. Nothing here knows a driver.

pub mod failure;
pub mod family;
pub mod plan;
pub mod programs;
pub mod twin;
