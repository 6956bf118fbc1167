//! The SPIR-V core grammar as lookup tables.
