//! Opening files, each once, and finding the ones that `#include` names.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::keys::{Folder, Keys, with_slashes};
use super::{Locations, Watched, text, verbatim, wrapper};
use crate::base::{Diagnostic, Loader, Map, Opened, Search, Set, SourceFile, Threads, hash};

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
    lacks_a_header: bool,
    /// The folders in which a missing header is looked for, once one is missing.
    nearby: Option<Vec<PathBuf>>,
    /// By the missing name, and the key of the file that includes it.
    suggestions: Map<String, Map<String, Option<String>>>,
}

/// The name of the text that holds the forced includes.
const COMMAND_LINE: &str = "<command line>";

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
            watched.awaited.extend(self.lacks_a_header.then(|| self.keys.working.join(path)));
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

    /// Whether a wrapped file that this one includes is a string to it, as it is to any C++ that has no wrapper itself.
    fn takes_strings(&self, file: &SourceFile, is_cpp: bool) -> bool {
        let was_wrapped = matches!(self.unwrapped.get(&file.key), Some(Some(Ok(it))) if it.hash == file.hash);
        is_cpp && !was_wrapped && file.key != COMMAND_LINE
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

    /// Tries the folders above the including file, and then all below the kernel folders and their parents.
    fn folder_with(&mut self, name: &str, from: &SourceFile) -> Option<String> {
        const LEVELS: usize = 6;
        const MOST_FOLDERS: usize = 2000;
        self.lacks_a_header = true;
        let including = self.locations.get(&from.key)?;
        let root =
            self.keys.roots.iter().find(|root| including.starts_with(&root.location)).or(self.keys.roots.first())?;
        let above = including.ancestors().skip(1).take(LEVELS + from.key.matches('/').count()).map(Path::to_owned);
        let below = |folder: &Path, depth| super::walk::folders(folder, depth).take(MOST_FOLDERS);
        let around = |root: &Folder| below(&root.location, LEVELS).chain(below(parent(&root.location), 2));
        let nearby = self.nearby.get_or_insert_with(|| self.keys.roots.iter().flat_map(around).collect());
        let found = above.chain(nearby.iter().cloned()).find(|folder| folder.join(name).is_file())?;
        let ups = root.location.ancestors().position(|above| found.starts_with(above))?;
        let below = found.strip_prefix(root.location.ancestors().nth(ups)?).ok()?;
        let suggestion = with_slashes(&root.path.join("../".repeat(ups)).join(below));
        let relative = if suggestion.is_empty() { ".".into() } else { suggestion };
        Some(if root.path.has_root() { verbatim::ordinary(&found).display().to_string() } else { relative })
    }
}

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
    fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.lock().into_iter().for_each(|mut disk| _ = disk.named.insert(path.into()));
        super::files::read(path)
    }

    fn suggest(&self, name: &str, from: &SourceFile) -> Option<String> {
        // A suggestion looks through many folders, so only this many missing names get one.
        const MOST_NAMES: usize = 256;
        let mut disk = self.lock().ok()?;
        let known = disk.suggestions.entry(name.to_owned());
        if known.index() >= MOST_NAMES {
            disk.keys.depends_on_order = true;
            return None;
        } else if let Some(known) = known.or_default().get(&from.key) {
            return known.clone();
        }
        let found = disk.folder_with(name, from);
        disk.suggestions[name].insert(from.key.clone(), found.clone());
        found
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
