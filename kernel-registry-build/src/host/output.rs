//! Writing the output so that no file of the user's is lost, and a failed run leaves the last good one whole.
//!
//! Every path is checked before any is written. Sources are named after their content, so new ones never overwrite those
//! that the old registry refers to. The registry is then replaced in one step, and only after that are the old sources
//! removed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::files::{self, cannot_write, location};
use super::guard::{self, Guard};
use super::marks::{self, is_marked};
use super::record::{self, Record};
use super::{Depfile, cargo, lock};
use crate::base::{Diagnostic, Set, SourceFile, Threads};
use crate::ir::{Output, sources_folder};

/// What writing needs to know of the run that made the output.
pub struct Writer {
    pub name: String,
    pub depfile: Option<Depfile>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    pub templates: Vec<Arc<SourceFile>>,
    /// Equal for builders with the same options.
    pub builder: u64,
    pub is_build_script: bool,
}

impl Writer {
    pub fn write(&self, out_dir: &Path, output: &Output) -> Result<(), Diagnostic> {
        fs::create_dir_all(out_dir).map_err(|error| cannot_write(out_dir, &error))?;
        let rule = self.depfile.as_ref().map(|depfile| depfile.rule(out_dir, output)).transpose()?;
        let depfile = self.depfile.iter().zip(&rule).map(|(depfile, rule)| (depfile.path.clone(), &**rule)).next();
        let mut files = Vec::from_iter(output.files.iter().map(|it| (out_dir.join(&it.name), &*it.text)));
        files.extend(depfile.clone());
        let (sources, record_path) = (out_dir.join(sources_folder(&self.name)), out_dir.join(record::NAME));
        check_distinct(files.iter().map(|(path, _)| path).chain([&sources, &record_path]))?;

        let _turn = lock::folder(out_dir);
        let (guard, before) = (Guard::new(&self.inputs), Record::read(&record_path));
        // In `OUT_DIR` only the build script can have changed a file of ours, as by formatting it.
        let is_cargos = cargo::out_dir().is_some_and(|cargos| location(out_dir).starts_with(location(&cargos)));
        for (file, (path, text)) in output.files.iter().zip(&files) {
            let is_listed =
                |old: &[u8]| if is_cargos { before.has_name(&file.name) } else { before.has(&file.name, old) };
            guard.check(path, text, |old| is_marked(old) || is_listed(old) || self.fills_a_template(out_dir, old))?;
        }
        depfile.iter().try_for_each(|(path, text)| guard.check(path, text, Depfile::is_ours))?;
        // The record has both the old and the new texts while they are written, since that may stop halfway.
        let listed = Vec::from_iter(output.files.iter().filter(|it| is_cargos || !is_marked(it.text.as_bytes())));
        let (during, after) = (before.with(&listed), before.without(&output.files).with(&listed));
        let save = |new: &Record, old: &Record| {
            if new == old {
                return Ok(());
            }
            guard.check(&record_path, &new.text(), is_marked)?;
            files::replace(&record_path, new.text().as_bytes())
        };
        if self.is_build_script || is_cargos {
            guard::claim(self.builder, &files).map_err(|error| {
                error
                    .help("give each its own `.name(…)`, and its own templates and depfile")
                    .help("for one registry of several folders, call `.dir(…)` for each on one builder")
            })?;
        }

        save(&during, &before)?;
        embed(&sources, output)?;
        files.iter().try_for_each(|(path, text)| files::replace(path, text.as_bytes()))?;
        remove_old(&sources, output, &guard)?;
        save(&after, &during)
    }

    /// For a folder that we have written to, but whose record is lost, or which a release wrote that kept none.
    fn fills_a_template(&self, out_dir: &Path, text: &[u8]) -> bool {
        out_dir.join(sources_folder(&self.name)).is_dir()
            && self.templates.iter().any(|it| marks::fills(&it.text, text))
    }
}

/// Writes a Rust file that is made from one input.
#[cfg(feature = "spirv-grammar")]
pub fn write_module(path: &Path, text: &str, input: &Path, is_build_script: bool) -> Result<(), Diagnostic> {
    // A formatter that the build script runs may have dropped the notice.
    Guard::new(&[input.into()]).check(path, text, |old| is_build_script || is_marked(old))?;
    if is_build_script {
        let claim = guard::claim(crate::base::hash::mix_str(0, &input.to_string_lossy()), &[(path.to_owned(), text)]);
        claim.map_err(|error| error.help("for a second grammar, call `write` with a path of its own"))?;
    }
    files::replace(path, text.as_bytes())
}

fn check_distinct<'a>(mut paths: impl Iterator<Item = &'a PathBuf>) -> Result<(), Diagnostic> {
    let mut seen = Set::default();
    paths.find(|path| !seen.insert(location(path))).map_or(Ok(()), |path| {
        let error = Diagnostic::error(format!("two of the files to write are `{}`", path.display()));
        Err(error.help("rename the depfile or the template"))
    })
}

fn embed(sources: &Path, Output { embedded, .. }: &Output) -> Result<(), Diagnostic> {
    fs::create_dir_all(sources).map_err(|error| cannot_write(sources, &error))?;
    let embed = |index: usize| files::replace(&sources.join(&embedded[index].0), embedded[index].1.bytes());
    Threads::All.map(embedded.len(), || embed).into_iter().collect()
}

fn remove_old(sources: &Path, output: &Output, guard: &Guard<'_>) -> Result<(), Diagnostic> {
    let current: Set<&str> = output.embedded.iter().map(|(name, _)| &**name).collect();
    for entry in sources.read_dir().map_err(|error| cannot_write(sources, &error))?.flatten() {
        let is_current = entry.file_name().to_str().is_some_and(|name| current.contains(name));
        if !is_current && guard.may_remove(&entry.path()) {
            // Without a lock, another run may have been quicker.
            let fault = fs::remove_file(entry.path()).err().filter(|error| error.kind() != io::ErrorKind::NotFound);
            fault.map_or(Ok(()), |error| Err(cannot_write(&entry.path(), &error)))?;
        }
    }
    Ok(())
}
