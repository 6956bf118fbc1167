//! The SPIR-V core grammar as lookup tables, to use directly or to emit as a `no_std` module.
//!
//! ```no_run
//! use kernel_registry_build::grammar::Grammar;
//!
//! let grammar = Grammar::load("spirv.core.grammar.json")?;
//! assert_eq!(grammar.instruction_named("OpIAdd").unwrap().opcode(), 128);
//! // In a build script:
//! grammar.generate()?;
//! # Ok::<(), kernel_registry_build::Error>(())
//! ```

mod check;
mod emit;
mod json;
mod read;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::tables::{Category, Class, Enumerant, Grammar, Instruction, Operand, OperandKind, Quantifier};
use crate::Error;
use crate::base::diagnostic::Diagnostic;
use crate::host::{cargo, files};

// How `tables` stores things here. The emitted module defines the same three names with static references.
type Text = Box<str>;
type List<T> = Box<[T]>;
type Origin = PathBuf;

impl Grammar {
    /// Reads a `spirv.core.grammar.json`, in any form that Khronos has published.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is not a sound grammar. The error names the file, and the instruction or operand
    /// kind at fault.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| read::grammar(&bytes, path)).map_err(
            |fault| Diagnostic::error(format!("cannot load the SPIR-V grammar `{}`: {fault}", path.display())).into(),
        )
    }

    /// Writes a Rust module that holds `static GRAMMAR: Grammar`, with the same types and lookups as here.
    ///
    /// The module needs only `core`. A file that already has this content is left alone.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(files::replace(path.as_ref(), emit::module(self).as_bytes())?)
    }

    /// For a build script: [writes](Self::write) `$OUT_DIR/spirv_grammar.rs`, and tells Cargo to watch the JSON file.
    ///
    /// # Errors
    ///
    /// If `OUT_DIR` is not set, or the file cannot be written.
    pub fn generate(&self) -> Result<(), Error> {
        let out_dir = cargo::variable("OUT_DIR")
            .map(PathBuf::from)
            .ok_or_else(|| Diagnostic::error("`OUT_DIR` is not set").help("outside a build script, call `write`"))?;
        cargo::watch(&[self.origin.clone()].into_iter().collect(), &out_dir);
        self.write(out_dir.join("spirv_grammar.rs"))
    }
}
