//! Opening files, each once, and knowing what a run depends on.

mod includes;
mod suggestions;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::suggestions::Suggestions;
use super::keys::{Folder, Keys, with_slashes};
use super::{Locations, Watched, text, verbatim, wrapper};
use crate::base::{Diagnostic, Map, Opened, Set, SourceFile, Threads, hash};

/// A file with what is wrong with its text.
type Read = Result<(Arc<SourceFile>, Option<Diagnostic>), Diagnostic>;

#[derive(Clone, Default)]
pub struct Disk {
    pub diagnostics: Vec<Diagnostic>,
    /// The files and folders that the user named or a compiler read, as they were spelled.
    pub named: Set<PathBuf>,

    pub keys: Keys,
    header_root: Option<Folder>,
    /// Headers that the build script gave as text, by name.
    supplied: Map<String, Arc<SourceFile>>,
    /// Forced includes, by key.
    forced: Map<String, Arc<SourceFile>>,
    forced_lines: String,
    opened: Map<OsString, Opened>,
    /// Of each file that was read, by key.
    locations: Map<String, PathBuf>,
    /// The files that were wrapped in a raw string, without it, by key.
    unwrapped: Map<String, Option<Opened>>,
    /// By the folder of the including file, on disk and in the registry, the kind of search, and the name.
    loaded: Map<Vec<u8>, Option<Opened>>,
    /// By folder and name.
    probes: Map<(OsString, String), Option<PathBuf>>,
    /// The include folders that do not exist, each with the number of those before it that do.
    absent: Vec<(PathBuf, usize)>,
    /// The furthest place among the include folders that a search has got to.
    furthest_search: Option<usize>,
    suggestions: Suggestions,
}

impl Disk {
    pub fn new(locations: &Locations) -> Self {
        let mut disk = Self::default();
        disk.keys.working = Path::new(".").canonicalize().unwrap_or_default();
        for path in &locations.include_dirs {
            // As for a compiler, a missing include folder is no fault. The toolkit's own is known without reading it.
            if let Some(location) = path.canonicalize().ok().filter(|location| !is_toolkit(location)) {
                disk.named.insert(path.clone());
                disk.keys.include_dirs.push(Folder { path: path.clone(), location });
            } else if !path.exists() {
                disk.absent.push((path.clone(), disk.keys.include_dirs.len()));
            }
        }
        if let Some(path) = &locations.header_root {
            match path.canonicalize() {
                Ok(location) => disk.header_root = Some(Folder { path: path.clone(), location }),
                Err(error) => disk.diagnostics.push(cannot_read(path, &error)),
            }
        }
        for (name, text) in &locations.supplied_headers {
            let name = with_slashes(Path::new(name));
            let file = SourceFile::in_memory(&name, text::with_lf(text.trim_start_matches('\u{feff}')));
            disk.diagnostics.extend(text::check(&file, false));
            disk.keys.reserve(&name);
            disk.supplied.insert(name, file);
        }
        disk
    }

    /// Takes note of a path that the user gave. For a file, gives its folder and its location.
    pub(super) fn add_root(&mut self, given: &Path) -> Result<(Folder, Option<PathBuf>), Diagnostic> {
        self.named.insert(given.into());
        let is_folder = given.metadata().map_err(|error| cannot_read(given, &error))?.is_dir();
        let path = if is_folder { given } else { parent(given) };
        let folder =
            Folder { path: path.into(), location: path.canonicalize().map_err(|error| cannot_read(given, &error))? };
        let file = given.file_name().filter(|_| !is_folder).map(|name| folder.location.join(name));
        self.keys.roots.push(folder.clone());
        Ok((folder, file))
    }

    /// Every file that was read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.locations.values().cloned().chain(self.named.iter().map(|path| self.keys.working.join(path))).collect()
    }

    pub fn watched(&self) -> Watched {
        let mut watched = Watched::new();
        self.named.iter().chain(self.locations.values()).for_each(|path| watched.add(path));
        let probes = self.probes.keys().map(|(folder, name)| Path::new(folder).join(name));
        for path in probes.chain(self.header_root.iter().map(|root| root.path.clone())) {
            watched.add_way_to(&path);
        }
        for (path, _) in self.absent.iter().filter(|(_, place)| Some(*place) <= self.furthest_search) {
            watched.add_way_to(path);
            watched.awaited.extend(self.suggestions.were_asked_for().then(|| self.keys.working.join(path)));
        }
        watched
    }

    /// Opens a header that the user named.
    pub fn open_header(&mut self, path: &Path) -> Opened {
        self.open_path(path).and_then(|file| self.without_wrapper(file))
    }

    /// Opens a file that the user named, as it is.
    pub fn open_path(&mut self, path: &Path) -> Opened {
        self.named.insert(path.into());
        let folder =
            path.metadata().and_then(|_| parent(path).canonicalize()).map_err(|error| cannot_read(path, &error))?;
        let name = path.file_name().unwrap_or_default();
        self.open_as(&folder.join(name), name.as_ref())
    }

    /// Each with whether it is binary.
    pub fn open_modules(&mut self, modules: &[(&Path, bool)]) -> Vec<Opened> {
        let keys = Vec::from_iter(modules.iter().map(|(location, _)| self.keys.key(location, location)));
        let read = |index: usize| self.read(modules[index].0, keys[index].clone(), modules[index].1);
        let all = Threads::All.map(modules.len(), || read);
        modules
            .iter()
            .zip(all)
            .map(|((location, _), read)| self.record(location, read).and_then(|it| self.without_wrapper(it)))
            .collect()
    }

    fn without_wrapper(&mut self, file: Arc<SourceFile>) -> Opened {
        if file.text.is_empty() {
            return Ok(file);
        }
        let unwrapped = self.unwrapped.entry(file.key.clone()).or_insert_with(|| wrapper::remove(&file).transpose());
        unwrapped.clone().unwrap_or(Ok(file))
    }

    fn open_as(&mut self, location: &Path, relative: &Path) -> Opened {
        let key = self.keys.key(location, relative);
        let is_text = |opened: &&Opened| opened.iter().all(|file| file.bytes.is_empty());
        let known = self.opened.get(location.as_os_str()).filter(is_text);
        known.cloned().unwrap_or_else(|| self.record(location, self.read(location, key, false)))
    }

    fn read(&self, location: &Path, key: String, is_binary: bool) -> Read {
        let shown = self.keys.shown(location).unwrap_or_else(|| verbatim::ordinary(location));
        let fault = |error| cannot_read(&shown, &error);
        if is_binary {
            return Ok((SourceFile::binary(key, shown.clone(), text::bytes(location).map_err(fault)?), None));
        }
        let ((text, replaced), real) = (text::read(location).map_err(fault)?, location.canonicalize().map_err(fault)?);
        let file = SourceFile::new(key, shown, hash::mix_bytes(0, real.as_os_str().as_encoded_bytes()), text);
        Ok((file.clone(), text::check(&file, replaced)))
    }

    fn record(&mut self, location: &Path, read: Read) -> Opened {
        let opened = read.and_then(|(file, fault)| {
            self.locations.insert(file.key.clone(), location.to_owned());
            self.diagnostics.extend(fault.clone().filter(|fault| !fault.is_error()));
            fault.filter(Diagnostic::is_error).map_or(Ok(file), Err)
        });
        self.opened.insert(location.into(), opened.clone());
        opened
    }

    /// The other path that a header can be asked for by: that below the header root, or else below an include folder.
    pub fn alias(&self, file: &SourceFile) -> Option<String> {
        let location = self.locations.get(&file.key)?;
        self.header_root.as_ref().and_then(|root| root.key(location)).or_else(|| self.keys.below_include_dir(location))
    }
}

pub(super) fn is_toolkit(folder: &Path) -> bool {
    ["cuda_runtime_api.h", "nv/target"].iter().any(|name| folder.join(name).exists())
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{}`: {error}", path.display()))
}
