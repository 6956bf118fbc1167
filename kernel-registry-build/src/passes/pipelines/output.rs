//! The text that is generated for a module, and what is known of each kernel in it.

use crate::base::{Diagnostic, Map, Set};
use crate::ir::contract::Constant;
use crate::ir::{Function, Name, Syntax, Word};

#[derive(Default)]
pub struct Output {
    pub text: String,
    pub wrappers: Vec<Wrapper>,
    pub warnings: Vec<Diagnostic>,
    /// The names that are taken, each with the last number that was tried after it.
    names: Map<String, usize>,
    /// Each after its namespace.
    types: Set<String>,
}

/// A generated kernel.
pub struct Wrapper {
    pub name: Name,
    /// The name of the function that it stands for, or of the local that it initialises.
    pub origin: Word,
    pub doc: String,
    pub constants: Vec<Constant>,
    /// The names of the arguments that are the number of threads along each axis.
    pub extents: Vec<String>,
    /// The words of the user's that it runs.
    pub runs: Vec<Word>,
    /// The functions that it has words of, with their macros expanded.
    pub copied: Vec<usize>,
}

impl Output {
    /// The stem, or else `<stem>_2` and so on, which a local's own name may have taken.
    pub fn free_name(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while self.names.contains_key(&name) {
            let number = self.names.entry(stem.to_owned()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.names.insert(name.clone(), 1);
        name
    }

    /// Declares the type on each line, unless it is declared.
    pub fn declare_types(&mut self, types: &str, namespace: &Name, syntax: &Syntax) {
        for ty in types.lines().filter(|ty| self.types.insert(format!("{namespace} {ty}"))) {
            syntax.declare(namespace, ty, &mut self.text);
        }
    }
}

impl Wrapper {
    pub fn new(name: Name, origin: &Word, doc: &str) -> Self {
        let (constants, extents, runs, copied) = Default::default();
        Self { name, origin: origin.clone(), doc: doc.into(), constants, extents, runs, copied }
    }

    /// For a kernel that runs the whole function.
    pub fn of(function: &Function, name: Name, extents: Vec<String>) -> Self {
        let (runs, constants) = (vec![function.name.clone()], function.constants.clone());
        Self { runs, constants, extents, ..Self::new(name, &function.name, &function.doc) }
    }
}
