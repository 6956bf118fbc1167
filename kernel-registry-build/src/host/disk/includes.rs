//! Finding the file that an `#include` names.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Disk, parent};
use crate::base::{Diagnostic, Loader, Opened, Search, SourceFile};
use crate::host::keys::{Folder, with_slashes};

/// The name of the text that holds the forced includes.
const COMMAND_LINE: &str = "<command line>";

impl Loader for Mutex<&mut Disk> {
    fn load(&self, name: &str, from: &SourceFile, search: Search, is_cpp: bool) -> Option<Opened> {
        let mut disk = self.lock().ok()?;
        let found = disk.load_once(name, from, search)?;
        Some(if disk.takes_strings(from, is_cpp) { found } else { found.and_then(|file| disk.without_wrapper(file)) })
    }

    fn load_in(&self, folder: &Path, name: &str, is_library: bool) -> Option<Option<Arc<SourceFile>>> {
        let path = folder.join(name.replace('\\', "/"));
        let location = parent(path.is_file().then_some(&path)?).canonicalize().ok()?.join(path.file_name()?);
        let mut disk = self.lock().ok()?;
        let is_own = disk.keys.roots.iter().chain(&disk.keys.include_dirs).any(|it| location.starts_with(&it.location));
        let relative = if Path::new(name).has_root() { path.file_name()? } else { name.as_ref() };
        let earlier = disk.diagnostics.len();
        let file = (is_own || !is_library).then(|| disk.open_as(&location, relative.as_ref()).ok()).flatten();
        // The compiler reads the file itself, so its encoding is no concern of ours.
        if !is_own {
            disk.diagnostics.truncate(earlier);
        }
        Some(file)
    }

    fn forced_includes(&self) -> Arc<SourceFile> {
        SourceFile::in_memory(COMMAND_LINE, self.lock().map(|disk| disk.forced_lines.clone()).unwrap_or_default())
    }

    #[cfg(feature = "spirv-grammar")]
    fn bytes(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.lock().into_iter().for_each(|mut disk| _ = disk.named.insert(path.into()));
        crate::host::files::read(path)
    }

    fn suggest(&self, name: &str, from: &SourceFile) -> Option<String> {
        self.lock().ok()?.suggest(name, from)
    }
}

impl Disk {
    /// Finds each forced include as a compiler does: from the working folder, and then among the other headers.
    pub fn force_include(&mut self, path: &Path) -> Result<(), Diagnostic> {
        self.probe(&self.keys.working.clone(), &path.to_string_lossy());
        let elsewhere = if path.exists() { None } else { self.search(&path.to_string_lossy(), 0) };
        let file = elsewhere.unwrap_or_else(|| self.open_path(path))?;
        let name = file.key.replace(['"', '\n', '\r', '\\'], "?");
        self.forced_lines += &format!("#include \"{name}\"\n");
        self.forced.insert(name, file);
        Ok(())
    }

    /// Looks for a header among those supplied as text, and in the include folders from this one on.
    fn search(&mut self, name: &str, first: usize) -> Option<Opened> {
        if let Some(file) = self.supplied.get(name).filter(|_| first == 0) {
            return Some(Ok(file.clone()));
        }
        let count = self.keys.include_dirs.len();
        let found = (first..count)
            .find_map(|index| Some((index, self.probe(&self.keys.include_dirs[index].location.clone(), name)?)));
        self.furthest_search = self.furthest_search.max(Some(found.as_ref().map_or(count, |(index, _)| *index)));
        Some(self.open_as(&found?.1, name.as_ref()))
    }

    /// The location of `folder/name`, if that is there and is no folder.
    fn probe(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let find = || {
            let path = folder.join(name);
            path.metadata().ok().filter(|metadata| !metadata.is_dir())?;
            // Only the file system knows where `..` leads after a link.
            if path.components().any(|part| part == Component::ParentDir) {
                return Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
            }
            Some(path.components().collect())
        };
        self.probes.entry((folder.into(), name.to_owned())).or_insert_with(find).clone()
    }

    /// Files that lie side by side find the same headers.
    fn load_once(&mut self, name: &str, from: &SourceFile, search: Search) -> Option<Opened> {
        let Some(location) = self.locations.get(&from.key) else { return self.load(name, from, search) };
        let (key_folder, file_name) = from.key.rsplit_once('/').unwrap_or(("", &from.key));
        let Some(folder) = location.as_os_str().as_encoded_bytes().strip_suffix(file_name.as_bytes()) else {
            return self.load(name, from, search);
        };
        let question = [folder, b"\0", key_folder.as_bytes(), &[0, search as u8], name.as_bytes()].concat();
        if let Some(known) = self.loaded.get(&question) {
            return known.clone();
        }
        let found = self.load(name, from, search);
        self.loaded.entry(question).or_insert(found).clone()
    }

    fn load(&mut self, name: &str, from: &SourceFile, search: Search) -> Option<Opened> {
        if from.key == COMMAND_LINE {
            return self.forced.get(name).cloned().map(Ok);
        }
        // Files from Windows have backslashes, which every compiler there takes.
        let name = &name.replace('\\', "/");
        let including = self.locations.get(&from.key).cloned();
        let beside = || match Path::new(name) {
            path if path.has_root() => path.file_name().unwrap_or_default().into(),
            path => parent(from.key.as_ref()).join(path),
        };
        if search == Search::Quoted {
            if let Some(location) = including.as_ref().and_then(|including| self.probe(parent(including), name)) {
                return Some(self.open_as(&location, &beside()));
            }
            if let Some(file) = self.supplied.get(&with_slashes(&beside())) {
                return Some(Ok(file.clone()));
            }
        }
        let holds =
            |folder: &Folder| including.as_ref().is_some_and(|including| including.starts_with(&folder.location));
        let holder = if search == Search::Next { self.keys.include_dirs.iter().position(holds) } else { None };
        self.search(name, holder.map_or(0, |index| index + 1))
    }

    /// Whether a wrapped file that this one includes is a string to it, as it is to any C++ that has no wrapper itself.
    fn takes_strings(&self, file: &SourceFile, is_cpp: bool) -> bool {
        let was_wrapped = matches!(self.unwrapped.get(&file.key), Some(Some(Ok(it))) if it.hash == file.hash);
        is_cpp && !was_wrapped && file.key != COMMAND_LINE
    }
}
