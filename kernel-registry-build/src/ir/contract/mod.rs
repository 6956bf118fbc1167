//! What a kernel needs of a call, and what the front ends find for it.

mod clause;

pub use clause::{Clause, Tag, clauses, integer_literal, names, words_of};
use kernel_registry::__private::contract::{Source, Term};

use super::Number;

/// As the runtime has it, with the names that the JSON gives.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Contract {
    pub is_trusted: bool,
    pub checks_bounds: bool,
    pub inputs: Vec<(String, Source)>,
    pub conditions: Vec<Formula>,
    /// None for a chain, whose control kernel has its contract and cannot be run by itself.
    pub threads: Vec<Formula>,
    pub work_group: Vec<Formula>,
    pub memory: Vec<Memory>,
    /// Each with the size of an element.
    pub shared: Vec<(Formula, u64)>,
    /// Its clauses, one to a line, if the kernel's comment does not show them.
    pub unseen_text: Option<String>,
}

/// A pointer or an image.
#[derive(PartialEq, Eq, Hash)]
pub struct Memory {
    pub arg: usize,
    /// `None` for an image.
    pub least: Option<Formula>,
    pub head: u64,
    pub unit: Option<u64>,
    pub is_nullable: bool,
    pub is_read: bool,
    pub is_written: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Formula {
    pub text: String,
    pub terms: Vec<Term>,
}

/// A name that a kernel's contract may have, as it is where the kernel is defined.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Constant {
    pub name: String,
    /// The error names what it depends on.
    pub value: Result<i128, String>,
    /// `None` if nothing has the same value at the end of the module, where a compiler could confirm it.
    pub at_end: Option<AtEnd>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum AtEnd {
    Macro,
    /// An enumerator or a constant, with its namespaces.
    Declared(String),
}

impl Constant {
    pub fn new(name: impl Into<String>, value: i128) -> Self {
        Self { name: name.into(), value: Ok(value), at_end: None }
    }

    /// What a compiler can confirm its value by, and that value.
    pub fn to_confirm(&self) -> Option<(&str, Number)> {
        let name = match self.at_end.as_ref()? {
            AtEnd::Macro => &self.name,
            AtEnd::Declared(name) => name,
        };
        Some((name, Number::Integer { value: *self.value.as_ref().ok()?, bits: 64, signed: true }))
    }
}
