//! Reading `spirv.core.grammar.json`, and checking instructions against it.

mod check;
mod json;
mod read;

use std::io;
use std::path::Path;

use crate::base::Diagnostic;
use crate::ir::grammar::Grammar;

pub fn read(path: &Path, content: io::Result<Vec<u8>>) -> Result<Grammar, Diagnostic> {
    let grammar = content.map_err(|error| error.to_string()).and_then(|bytes| read::grammar(&bytes, path));
    grammar.map_err(|fault| Diagnostic::error(format!("cannot load the SPIR-V grammar `{}`: {fault}", path.display())))
}
