//! The places where a change would change the output.
//!
//! Build systems compare only times. A header that appears, a link that is pointed elsewhere, or an older file that is
//! moved into place leaves the times of all that was read as they were, and shows only in that of a folder.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use crate::base::Map;

/// No system opens a longer path.
const LONGEST_PATH: usize = 4096;

#[derive(Default)]
pub struct Watched {
    /// The kernel folders and include folders, with all that is below them.
    pub folders: BTreeSet<PathBuf>,
    /// The files that were read.
    pub files: BTreeSet<PathBuf>,
    /// The folders that lack something that was looked for, or that hold a link to a file.
    pub searched: BTreeSet<PathBuf>,
    /// The links to folders that a path led through.
    pub links: BTreeSet<PathBuf>,
    /// The folders above an input: up to the working folder, and outside that only the nearest.
    pub parents: BTreeSet<PathBuf>,
    /// The include folders that do not exist, while a header is missing.
    pub awaited: Vec<PathBuf>,
    /// Without links.
    pub working: PathBuf,
    resolved: Map<OsString, Option<PathBuf>>,
}

impl Watched {
    pub fn new() -> Self {
        Self { working: Path::new(".").canonicalize().unwrap_or_default(), ..Self::default() }
    }

    /// A file that was read, or a folder that was searched. It need not exist.
    pub fn add(&mut self, path: &Path) {
        let path = self.working.join(path);
        let Some(real) = self.add_way_to(&path) else { return };
        if real.is_dir() {
            self.folders.insert(real);
            return;
        }
        // A link that is pointed at a newer file shows by that file's time, even where its folder cannot be watched.
        let is_plain = !path.components().any(|part| part == Component::ParentDir);
        self.files.extend((is_plain && path != real).then_some(path));
        self.files.insert(real);
    }

    /// Takes note of all that decides where a path leads, and gives that place if it exists.
    pub fn add_way_to(&mut self, path: &Path) -> Option<PathBuf> {
        let path = Some(self.working.join(path)).filter(|path| path.as_os_str().len() <= LONGEST_PATH)?;
        let real = self.resolve(&path)?;
        self.add_parents(&real);
        Some(real)
    }

    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        if let Some(known) = self.resolved.get(path.as_os_str()) {
            return known.clone();
        }
        // A loop of links ends at this entry.
        self.resolved.insert(path.into(), None);
        let real = self.resolve_last(path);
        self.resolved.insert(path.into(), real.clone());
        real
    }

    fn resolve_last(&mut self, path: &Path) -> Option<PathBuf> {
        let Some(parent) = path.parent() else { return path.canonicalize().ok() };
        let folder = self.resolve(parent)?;
        let Some(name) = path.file_name() else { return Some(folder.parent().unwrap_or(&folder).to_owned()) };
        let entry = folder.join(name);
        let Ok(metadata) = entry.symlink_metadata() else {
            self.searched.insert(folder);
            return None;
        };
        if !metadata.is_symlink() {
            return Some(entry);
        }
        // The system limits how many links may follow one another.
        let is_sound = entry.try_exists().is_ok();
        let real = entry.read_link().ok().filter(|_| is_sound).and_then(|target| self.resolve(&folder.join(target)));
        match &real {
            // It is part of the way to the package itself.
            Some(real) if self.working.starts_with(real) => return Some(real.clone()),
            Some(real) if real.is_dir() => self.links.insert(entry.clone()),
            _ => self.searched.insert(folder),
        };
        self.add_parents(&entry);
        real
    }

    fn add_parents(&mut self, path: &Path) {
        for folder in path.ancestors().skip(1) {
            if self.parents.contains(folder) || self.working.starts_with(folder) {
                break;
            }
            self.parents.insert(folder.to_owned());
            if !folder.starts_with(&self.working) {
                break;
            }
        }
    }
}
