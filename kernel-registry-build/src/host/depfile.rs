//! What the output depends on, in Make's syntax, for build systems other than Cargo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::walk::folders_below;
use super::{Disk, files};
use crate::base::Diagnostic;
use crate::ir::Output;

pub struct Depfile {
    path: PathBuf,
    /// The files that were read, and the folders in which a new one would matter: its time changes with theirs.
    inputs: BTreeSet<PathBuf>,
}

impl Depfile {
    pub fn new(path: &Path, disk: &Disk) -> Self {
        let watched = disk.watched.iter().flat_map(|path| folders_below(path));
        Self { path: path.to_owned(), inputs: watched.chain(disk.locations.values().cloned()).collect() }
    }

    /// Each input gets an empty rule as well, so that Make goes on when one is removed.
    pub fn write(&self, out_dir: &Path, output: &Output) -> Result<(), Diagnostic> {
        // The targets are the files that a C build compiles. Without any, they are all the files.
        let has_c_sources = output.files.iter().any(|file| file.is_c_source);
        let outputs = output.files.iter().filter(|file| file.is_c_source || !has_c_sources);
        let (folder, written) = (std::path::absolute(out_dir).unwrap_or_default(), out_dir.canonicalize().ok());
        // The folder that is written to changes with each run.
        let inputs = self.inputs.iter().filter(|path| Some(*path) != written.as_ref());
        let inputs = inputs.map(|path| escape(path)).collect::<Result<Vec<_>, _>>()?;
        let outputs = outputs.map(|file| escape(&folder.join(&file.name))).collect::<Result<Vec<_>, _>>()?;
        let rules: String = inputs.iter().map(|input| format!("{input}:\n")).collect();
        files::replace(&self.path, format!("{}: {}\n{rules}", outputs.join(" "), inputs.join(" \\\n  ")).as_bytes())
    }
}

fn escape(path: &Path) -> Result<String, Diagnostic> {
    // Make has no way to escape the others. Windows has them in every path, and its tools cope.
    let is_plain = |text: &&str| !text.contains(|c: char| c.is_control() || (cfg!(unix) && ":;\\".contains(c)));
    let text = path.to_str().filter(is_plain);
    let text = text.ok_or_else(|| Diagnostic::error(format!("a depfile cannot name {path:?}; rename it")))?;
    Ok(text.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$"))
}
