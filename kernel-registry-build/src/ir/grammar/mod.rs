//! The SPIR-V core grammar.

mod tables;

pub(crate) use tables::Names;
pub use tables::{Category, Class, Enumerant, Grammar, Instruction, Operand, OperandKind, Quantifier};

// How `tables` stores things here. The emitted module defines the same three names with static references.
pub type Text = Box<str>;
pub type List<T> = Box<[T]>;
type Origin = std::path::PathBuf;

pub const TABLES_SOURCE: &str = include_str!("tables.rs");
