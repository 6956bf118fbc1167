//! What the output depends on, in Make's syntax, for build systems other than Cargo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::location;
use super::walk::{folders_below, is_build};
use super::{Watched, verbatim};
use crate::base::Diagnostic;
use crate::ir::Output;

pub struct Depfile {
    pub(super) path: PathBuf,
    /// The files that were read, and the folders in which a new one would matter: its time changes with theirs.
    inputs: BTreeSet<PathBuf>,
}

impl Depfile {
    pub fn new(path: &Path, watched: Watched) -> Self {
        let holders = watched.links.iter().filter_map(|link| link.parent()).map(Path::to_owned);
        let others = holders.chain(watched.searched).chain(watched.parents);
        // These change with each run, or with the work of other programs.
        let (own, temporary) = (location(path), location(&std::env::temp_dir()));
        let is_quiet = |it: &PathBuf| own.parent() != Some(it) && !temporary.starts_with(it) && !is_build(it);
        let below = watched.folders.iter().flat_map(|folder| folders_below(folder));
        Self { path: path.to_owned(), inputs: below.chain(watched.files).chain(others.filter(is_quiet)).collect() }
    }

    pub(super) fn rule(&self, out_dir: &Path, output: &Output) -> Result<String, Diagnostic> {
        // The targets are the files that a C build compiles. Without any, they are all the files.
        let has_c_sources = output.files.iter().any(|file| file.is_c_source);
        let outputs = output.files.iter().filter(|file| file.is_c_source || !has_c_sources);
        let (folder, written) = (std::path::absolute(out_dir).unwrap_or_default(), out_dir.canonicalize().ok());
        // The folder that is written to changes with each run.
        let inputs = self.inputs.iter().filter(|path| Some(*path) != written.as_ref());
        let inputs = inputs.map(|path| escape(path)).collect::<Result<Vec<_>, _>>()?;
        let outputs = outputs.map(|file| escape(&folder.join(&file.name))).collect::<Result<Vec<_>, _>>()?;
        Ok(rule(&outputs.join(" "), &inputs))
    }

    /// Whether a text has the very form that `rule` gives. It can have no notice, since Ninja takes no comments.
    pub(super) fn is_ours(text: &[u8]) -> bool {
        let Some((targets, rest)) = str::from_utf8(text).ok().and_then(|text| text.split_once(": ")) else {
            return false;
        };
        let inputs = Vec::from_iter(rest.lines().filter_map(|line| Some(line.strip_suffix(':')?.to_owned())));
        Path::new(targets).is_absolute() && rule(targets, &inputs).as_bytes() == text
    }
}

/// Each input gets an empty rule as well, so that Make goes on when one is removed.
fn rule(targets: &str, inputs: &[String]) -> String {
    let rules: String = inputs.iter().map(|input| format!("{input}:\n")).collect();
    format!("{targets}: {}\n{rules}", inputs.join(" \\\n  "))
}

fn escape(path: &Path) -> Result<String, Diagnostic> {
    // Make has no way to escape the others. On Windows it takes the colon of a drive, and `/` between the parts.
    let is_plain = |text: &&str| !text.contains(|c: char| c.is_control() || (cfg!(unix) && ":;\\".contains(c)));
    let path = verbatim::ordinary(path);
    let text = path.to_str().filter(is_plain);
    let text = text.ok_or_else(|| Diagnostic::error(format!("a depfile cannot name {path:?}; rename it")))?;
    Ok(text.replace('\\', "/").replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$"))
}
