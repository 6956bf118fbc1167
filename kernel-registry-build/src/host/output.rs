//! Writing the output so that no file of the user's is lost, and a failed run leaves the last good one whole.
//!
//! Every path is checked before any is written. Sources are named after their content, so new ones never overwrite those
//! that the old registry refers to. The registry is then replaced in one step, and only after that are the old sources
//! removed.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{self, cannot_write, location};
use super::guard::{self, Guard};
use super::record::{self, Record};
use super::{Depfile, cargo};
use crate::base::{Diagnostic, Set, Threads};
use crate::ir::{Output, sources_folder};

/// What writing needs to know of the run that made the output.
pub struct Writer {
    pub name: String,
    pub depfile: Option<Depfile>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    /// Equal for builders with the same options.
    pub builder: u64,
    pub is_build_script: bool,
}

impl Writer {
    pub fn write(&self, out_dir: &Path, output: &Output) -> Result<(), Diagnostic> {
        fs::create_dir_all(out_dir).map_err(|error| cannot_write(out_dir, &error))?;
        let rule = self.depfile.as_ref().map(|depfile| depfile.rule(out_dir, output)).transpose()?;
        let depfile = self.depfile.iter().zip(&rule).map(|(depfile, rule)| (depfile.path.clone(), &**rule));
        let files = Vec::from_iter(output.files.iter().map(|it| (out_dir.join(&it.name), &*it.text)).chain(depfile));
        let (sources, record_path) = (out_dir.join(sources_folder(&self.name)), out_dir.join(record::NAME));
        check_distinct(files.iter().map(|(path, _)| path).chain([&sources, &record_path]))?;

        let guard = Guard::new(&self.inputs);
        let is_cargos = cargo::out_dir().is_some_and(|cargos| location(out_dir).starts_with(location(&cargos)));
        let check = |record: Option<&Record>| {
            for (file, (path, text)) in output.files.iter().zip(&files) {
                // In `OUT_DIR` only the build script can have changed a file, as by formatting it.
                let is_listed = |old: &[u8]| {
                    record.is_some_and(|it| if is_cargos { it.has_name(&file.name) } else { it.has(&file.name, old) })
                };
                guard.check(path, text, |old| guard::has_notice(old) || is_listed(old))?;
            }
            files[output.files.len()..].iter().try_for_each(|(path, text)| guard.check(path, text, Depfile::is_ours))
        };
        // A first run that is refused leaves no record behind. One that another run has overtaken is judged by its.
        if !record_path.exists() {
            check(None).or_else(|error| if record_path.exists() { Ok(()) } else { Err(error) })?;
        }
        let record = Record::open(&record_path).map_err(|error| cannot_write(&record_path, &error))?;
        check(Some(&record))?;
        if self.is_build_script || is_cargos {
            guard::claim(self.builder, &files)?;
        }
        let write = || {
            embed(&sources, output)?;
            files.iter().try_for_each(|(path, text)| files::replace(path, text.as_bytes()))?;
            remove_old(&sources, output, &guard)
        };
        record.around(output, write, |error| cannot_write(&record_path, &error))
    }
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
            fs::remove_file(entry.path()).map_err(|error| cannot_write(&entry.path(), &error))?;
        }
    }
    Ok(())
}
