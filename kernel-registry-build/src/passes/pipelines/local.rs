//! A local that is kept in memory from one launch to the next.

use std::fmt::Write;

use super::{Source, spell};
use crate::base::{Diagnostic, hash};
use crate::ir::code::{Routine, Variable};
use crate::ir::{Shape, Word};

pub struct Local<'a> {
    pub name: &'a str,
    /// Without `const`, since its slot is written.
    ty: String,
    /// Its array bounds, or nothing.
    bounds: String,
    /// By its bounds, or by a typedef.
    pub is_array: bool,
}

/// Whether a word of a declaration holds for the slot too.
pub fn is_kept(word: &str) -> bool {
    !matches!(word.trim_start_matches("__"), "const" | "constexpr" | "private" | "register" | "grid_constant__")
}

impl<'a> Local<'a> {
    /// For a variable that is no pointer and no reference.
    pub fn new(variable: &'a Variable, routine: &Routine, source: &Source<'_>) -> Result<Self, Diagnostic> {
        let (code, name) = (source.code, variable.declarator.start);
        let (ty, bounds) = (&code.words[variable.specifiers.clone()], &code.words[name + 1..variable.declarator.end]);
        let (ty, arguments) = ty.split_at(ty.iter().position(|word| word.text == "<").unwrap_or(ty.len()));
        let is_variable = |word: &Word| routine.variables.iter().any(|it| it.name == word.text);
        let names_variable = variable.declarator.clone().any(|at| routine.mentions.contains_key(&at))
            || arguments.iter().any(is_variable);
        if names_variable || bounds.get(1).is_some_and(|word| word.text == "]") {
            return Err(code.error(name, "the size of a local must be written out, with no variable of its function"));
        }
        let kept = Vec::from_iter(ty.iter().filter(|word| is_kept(&word.text)).chain(arguments).cloned());
        let ty = if source.is_auto(variable) { variable.ty.name.clone() } else { spell(&kept) };
        Ok(Self {
            name: &variable.name,
            ty,
            bounds: spell(bounds),
            is_array: matches!(variable.ty.shape, Shape::Array(..)),
        })
    }

    /// An array cannot be assigned, so its slot is a struct. That is added to `types`, on a line of its own.
    pub fn slot_type(&self, types: &mut String) -> String {
        if !self.is_array {
            return self.ty.clone();
        }
        let member = format!("{} kgen_array {}", self.ty, self.bounds);
        let name = format!("kgen_Array{:08x}", hash::mix_str(0, &member) >> 32);
        let _ = writeln!(types, "typedef struct {name} {{ {member}; }} {name};");
        name
    }

    /// The local itself, given its slot.
    pub fn inside(&self, slot: &str) -> String {
        if self.is_array { format!("{slot}.kgen_array") } else { slot.into() }
    }
}
