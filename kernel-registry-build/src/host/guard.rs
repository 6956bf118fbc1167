//! Which files a run may replace or remove: those that we wrote, unless they are its input or another builder's output.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::files::{cannot_write, location};
use super::marks::{as_hash, is_working_file};
use crate::base::{Diagnostic, Set, hash};

pub struct Guard<'a> {
    inputs: &'a [PathBuf],
    /// The inputs without links. Only a run that changes a file needs them.
    real: OnceCell<Set<PathBuf>>,
}

impl<'a> Guard<'a> {
    pub fn new(inputs: &'a [PathBuf]) -> Self {
        Self { inputs, real: OnceCell::new() }
    }

    /// Whether this text may go to this path. `is_ours` judges what is there now.
    pub fn check(&self, path: &Path, text: &str, is_ours: impl FnOnce(&[u8]) -> bool) -> Result<(), Diagnostic> {
        let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
        let old = path.is_file().then(|| fs::read(path)).transpose().map_err(|error| cannot_write(path, &error))?;
        let elsewhere = "choose another folder or name for the output";
        let (cause, help) = match old {
            Some(old) if old == text.as_bytes() => return Ok(()),
            _ if self.is_input(path) => ("it is an input", elsewhere.into()),
            Some(old) if metadata.is_file() && (old.is_empty() || is_ours(&old)) => return Ok(()),
            _ => ("what is there was not written by kernel-registry", format!("remove it, or {elsewhere}")),
        };
        Err(Diagnostic::error(format!("cannot write `{}`: {cause}", path.display())).help(help))
    }

    /// Whether a file in the sources folder is one that we embedded: its name is the hash of its content.
    pub fn may_remove(&self, path: &Path) -> bool {
        let has_its_hash = |content: Vec<u8>| path.file_stem().and_then(as_hash) == Some(hash::mix_bytes(0, &content));
        path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
            && is_working_file(path)
            && fs::read(path).is_ok_and(has_its_hash)
            && !self.is_input(path)
    }

    fn is_input(&self, path: &Path) -> bool {
        let real = || self.inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        path.canonicalize().is_ok_and(|path| self.real.get_or_init(real).contains(&path))
    }
}

/// Takes these files for one builder of this build script. It may write them again, and another may write the same text.
pub fn claim(builder: u64, files: &[(PathBuf, &str)]) -> Result<(), Diagnostic> {
    static CLAIMS: Mutex<BTreeMap<PathBuf, (u64, u64)>> = Mutex::new(BTreeMap::new());
    let mut claims = CLAIMS.lock().unwrap_or_else(PoisonError::into_inner);
    let wanted = Vec::from_iter(files.iter().map(|(path, text)| (location(path), (builder, hash::mix_str(0, text)))));
    for (path, (_, text)) in &wanted {
        if claims.get(path).is_some_and(|(earlier, its_text)| *earlier != builder && its_text != text) {
            return Err(Diagnostic::error(format!("two builders write `{}`", path.display())));
        }
    }
    claims.extend(wanted);
    Ok(())
}
