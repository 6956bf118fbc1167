//! SPIR-V files, and the grammar that they are checked against.

use std::path::PathBuf;

use super::Disk;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::SourceFile;
use crate::driver::options::Options;
use crate::front::spirv::{self, Inspector};
use crate::ir::Module;

pub fn read_all(locations: &[PathBuf], options: &Options, disk: &mut Disk) -> Vec<Result<Module, Diagnostic>> {
    #[cfg(feature = "spirv-grammar")]
    if let Some(path) = &options.spirv_grammar {
        disk.watched.extend(path.canonicalize());
        let grammar = match crate::front::spirv::grammar::Grammar::load(path) {
            Ok(grammar) => grammar,
            Err(error) => return vec![Err(Diagnostic::error(error.to_string().trim_start_matches("error: ")))],
        };
        let inspect = |opcode, operands: &[u32]| {
            grammar.check(opcode, operands)?;
            Ok(grammar.instruction(opcode).map_or("", |instruction| instruction.name()).to_owned())
        };
        return read(locations, Some(&inspect), disk);
    }
    let _ = options;
    read(locations, None, disk)
}

fn read(locations: &[PathBuf], inspector: Option<Inspector<'_>>, disk: &mut Disk) -> Vec<Result<Module, Diagnostic>> {
    disk.files.extend_from_slice(locations);
    let module = |location: &PathBuf| {
        let key = disk.keys.key(location, location);
        let shown = disk.keys.shown(location).unwrap_or_else(|| location.clone());
        let bytes = super::text::bytes(location)
            .map_err(|error| Diagnostic::error(format!("cannot read `{}`: {error}", shown.display())))?;
        let identity = crate::base::hash::mix_bytes(0, &bytes);
        spirv::module(&SourceFile::new(key, shown, identity, String::new()), &bytes, inspector)
    };
    locations.iter().map(module).collect()
}
