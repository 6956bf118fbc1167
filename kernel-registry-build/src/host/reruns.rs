//! Choosing the paths that Cargo watches.
//!
//! Cargo runs the script again if a path is missing, or if anything at or below it is newer than the last run, through
//! links too (`mtime_recursive` in `cargo-util`). Of a link to a file it sees only the file. So a folder's own time can
//! only be watched with all that is in it, and one that a build writes to would never be up to date.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Watched;
use super::files::location;
use super::walk::{is_cache, is_hidden};

/// Cargo looks at each entry in every build. Only a kernel folder or an include folder may have more.
const MOST_ENTRIES: usize = 10_000;

/// `cargos` is `OUT_DIR`.
pub fn paths(watched: &Watched, out_dir: &Path, cargos: Option<&Path>) -> BTreeSet<PathBuf> {
    let spellings = |path: &Path| [watched.working.join(path), location(path)];
    let built = Vec::from_iter(cargos.into_iter().flat_map(spellings));
    let written = [&built[..], &spellings(out_dir)].concat();
    let mut choice = Choice { working: &watched.working, built, written, paths: BTreeSet::new() };
    watched.folders.iter().for_each(|folder| choice.add(folder));
    for folder in &watched.searched {
        choice.add_if_quiet(folder, |_| false);
    }
    for folder in &watched.parents {
        choice.add_if_quiet(folder, is_worked_on);
    }
    for link in &watched.links {
        if choice.covers(&location(link)) && !choice.covers(link) {
            choice.add(link);
        }
        choice.add_if_quiet(link, |_| false);
    }
    for path in &watched.files {
        if !choice.covers(path) {
            choice.add(path);
        }
    }
    for path in &watched.awaited {
        if !choice.covers(&location(path)) {
            choice.add(path);
        }
    }
    choice.paths
}

struct Choice<'a> {
    working: &'a Path,
    /// The spellings of `OUT_DIR`. What is in it is the script's own work.
    built: Vec<PathBuf>,
    /// Those, and the spellings of the output folder.
    written: Vec<PathBuf>,
    paths: BTreeSet<PathBuf>,
}

impl Choice<'_> {
    /// Of a folder that holds one that is written to, adds the other entries.
    fn add(&mut self, path: &Path) {
        if self.is_built(path) {
            return;
        } else if !self.written.iter().any(|written| written.starts_with(path) && written != path) {
            self.paths.insert(path.to_owned());
            return;
        } else if is_cache(path) {
            return;
        }
        for entry in path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            if !is_hidden(&entry) && entry.exists() && !is_cache(&entry) && !self.written.contains(&entry) {
                self.add(&entry);
            }
        }
    }

    /// Adds a folder unless builds write to it, it is large, or it has an entry that `is_busy`.
    fn add_if_quiet(&mut self, folder: &Path, is_busy: fn(&DirEntry) -> bool) {
        if self.covers(folder) {
            return;
        }
        let (real, temporary) = (location(folder), location(&std::env::temp_dir()));
        let around = self.working.parent().into_iter().chain([&*temporary]);
        let holds_a_build = self.written.iter().map(|path| &**path).chain(around).any(|path| path.starts_with(&real));
        let is_in_a_build = real.ancestors().take_while(|above| !self.working.starts_with(above)).any(is_cache);
        if holds_a_build || is_in_a_build || self.is_built(&real) {
            return;
        }
        let marks_a_build =
            |entry: &DirEntry| ["CACHEDIR.TAG", "CMakeCache.txt"].iter().any(|it| entry.file_name() == *it);
        let mut entries = WalkDir::new(folder).follow_links(true).into_iter().flatten().enumerate();
        if !entries.any(|(index, entry)| index >= MOST_ENTRIES || marks_a_build(&entry) || is_busy(&entry)) {
            self.paths.insert(folder.to_owned());
        }
    }

    fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.paths.contains(above))
    }

    fn is_built(&self, path: &Path) -> bool {
        self.built.iter().any(|built| path.starts_with(built))
    }
}

/// Rust code, which build scripts may write too, and Git's own folder change far more often than an input is swapped.
fn is_worked_on(entry: &DirEntry) -> bool {
    entry.path().extension().is_some_and(|it| it == "rs") || (entry.file_name() == ".git" && entry.file_type().is_dir())
}
