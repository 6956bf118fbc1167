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

use std::path::Path;

use super::Error;
use crate::base::Diagnostic;
use crate::host::{self, Watched, cargo, files};
pub use crate::ir::grammar::{Category, Class, Enumerant, Grammar, Instruction, Operand, OperandKind, Quantifier};
use crate::{back, front};

impl Grammar {
    /// Reads a `spirv.core.grammar.json`, in any form that Khronos has published.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is not a sound grammar. The error names the file, and the instruction or operand
    /// kind at fault.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(front::spirv::grammar::read(path.as_ref(), files::read(path.as_ref()))?)
    }

    /// Writes a Rust module that holds `static GRAMMAR: Grammar`, with the same types and lookups as here.
    ///
    /// The module needs only `core`. A file that already has this content is left alone.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or would replace one that we did not write.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(host::write_module(path.as_ref(), &back::grammar::module(self), &self.origin, false)?)
    }

    /// For a build script: [writes](Self::write) `$OUT_DIR/spirv_grammar.rs`, and tells Cargo to watch the JSON file.
    ///
    /// # Errors
    ///
    /// If `OUT_DIR` is not set, or the file cannot be written.
    pub fn generate(&self) -> Result<(), Error> {
        let out_dir = cargo::out_dir()
            .ok_or_else(|| Diagnostic::error("`OUT_DIR` is not set").help("outside a build script, call `write`"))?;
        let mut watched = Watched::new();
        watched.add(&self.origin);
        cargo::watch(&watched, &out_dir);
        Ok(host::write_module(&out_dir.join("spirv_grammar.rs"), &back::grammar::module(self), &self.origin, true)?)
    }
}
