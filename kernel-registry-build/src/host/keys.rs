//! The path that each file has in the registry. It is unique, and says nothing of where the checkout lies.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use crate::base::{Map, Set};

/// A kernel folder or an include folder.
#[derive(Clone)]
pub struct Folder {
    /// As the user gave it.
    pub path: PathBuf,
    /// Absolute, and without links.
    pub location: PathBuf,
}

impl Folder {
    /// The path of a file in this folder, as messages show it.
    pub fn shown(&self, location: &Path) -> Option<PathBuf> {
        let below = location.strip_prefix(&self.location).ok()?;
        Some(if self.path == Path::new(".") { below.to_owned() } else { self.path.join(below) })
    }

    pub fn key(&self, location: &Path) -> Option<String> {
        Some(with_slashes(location.strip_prefix(&self.location).ok()?))
    }
}

#[derive(Clone, Default)]
pub struct Keys {
    pub roots: Vec<Folder>,
    pub include_dirs: Vec<Folder>,
    /// The working folder, without links. Its name and those above it differ from one checkout to the next.
    pub working: PathBuf,
    /// Whether the outcome might differ if files had been asked for in another order.
    pub depends_on_order: bool,
    named: Map<OsString, String>,
    /// The files that lie in none of the folders, with what they were first asked for by.
    outside: Map<OsString, String>,
    taken: Set<String>,
}

impl Keys {
    /// Names modules by their path below their kernel folder. Those that would share a name get folder names in front.
    pub fn name_modules<'a>(&mut self, locations: impl Iterator<Item = &'a Path>) -> Vec<String> {
        let plain: Vec<_> =
            locations.map(|location| (location, self.below_root(location).unwrap_or_default())).collect();
        let mut sharing = Map::<&str, Vec<&Path>>::default();
        for (location, key) in &plain {
            sharing.entry(key).or_default().push(location);
        }
        let (alone, shared): (Vec<_>, Vec<_>) = plain.iter().partition(|(_, key)| sharing[&**key].len() == 1);
        for (location, key) in alone.into_iter().chain(shared) {
            self.assign(location, key.clone(), &sharing[&**key]);
        }
        plain.iter().map(|(location, _)| self.named[location.as_os_str()].clone()).collect()
    }

    /// The key of any file. `relative` is what to call one that lies in none of the folders.
    pub fn key(&mut self, location: &Path, relative: &Path) -> String {
        if let Some(key) = self.named.get(location.as_os_str()) {
            self.depends_on_order |=
                self.outside.get(location.as_os_str()).is_some_and(|it| *it != with_slashes(relative));
            return key.clone();
        }
        let key = self.below_root(location).or_else(|| self.below_include_dir(location));
        let key = key.unwrap_or_else(|| self.outside.entry(location.into()).or_insert(with_slashes(relative)).clone());
        let rivals: Vec<_> =
            self.roots.iter().map(|root| root.location.join(&key)).filter(|rival| rival.is_file()).collect();
        let rivals: Vec<_> = rivals.iter().filter(|_| !key.starts_with("../")).map(|rival| &**rival).collect();
        self.assign(location, key, &rivals)
    }

    pub fn reserve(&mut self, key: &str) -> bool {
        self.taken.insert(key.to_owned())
    }

    pub fn below_include_dir(&self, location: &Path) -> Option<String> {
        self.include_dirs.iter().find_map(|folder| folder.key(location))
    }

    pub fn shown(&self, location: &Path) -> Option<PathBuf> {
        self.roots.iter().chain(&self.include_dirs).find_map(|folder| folder.shown(location))
    }

    fn below_root(&self, location: &Path) -> Option<String> {
        self.roots.iter().find_map(|root| root.key(location))
    }

    /// Lengthens the key by the folders above it until it is free, and fits none of the rivals.
    fn assign(&mut self, location: &Path, mut key: String, rivals: &[&Path]) -> String {
        let working = self.working.clone();
        let mut above = location.ancestors().skip(key.split('/').count()).filter(|folder| !working.starts_with(folder));
        let fits_rival =
            |key: &str| rivals.iter().any(|rival| rival.as_os_str() != location.as_os_str() && rival.ends_with(key));
        while fits_rival(&key) || !self.reserve(&key) {
            self.depends_on_order |= !fits_rival(&key);
            let folder = above.next().and_then(Path::file_name).unwrap_or("_".as_ref());
            key = format!("{}/{key}", folder.display());
        }
        self.named.insert(location.into(), key.clone());
        key
    }
}

/// The path with `/` between its parts, and with `..` only at its start.
pub fn with_slashes(path: &Path) -> String {
    let mut parts = Vec::new();
    for component in path.components() {
        match component {
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => drop(parts.pop()),
            Component::ParentDir | Component::Normal(_) => parts.push(component.as_os_str().to_string_lossy()),
            _ => {}
        }
    }
    parts.join("/")
}
