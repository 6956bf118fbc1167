//! Knowing that a module's last compilation still holds.
//!
//! Its folder is named after a hash of the program, which has all the user's headers in it, of the flags, of the compiler
//! and of the names of the headers in the flags' include folders. Headers that only nvcc has found, such as the
//! toolkit's, are listed in a stamp file with their size and time.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::base::hash;
use crate::host::marks;
use crate::host::walk::entries_below;

const STAMP: &str = "stamp";

/// Whether this is the folder of a compilation: it is named after a hash, and so is the source in it.
pub fn is_ours(folder: &Path) -> bool {
    let is_source = |name: &str| marks::as_hash(name.strip_prefix('m')?.strip_suffix(".cu")?.as_ref());
    let mut names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    marks::is_working_file(folder)
        && !folder.is_symlink()
        && names.any(|name| name.to_str().and_then(is_source).is_some())
}

/// The folders that these flags have nvcc search, other than the system's.
pub fn include_dirs(flags: &[String]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (index, flag) in flags.iter().enumerate() {
        let options = ["-I", "-isystem", "--include-path", "--system-include"];
        let list = match options.iter().find_map(|option| flag.strip_prefix(option)) {
            Some("") => flags.get(index + 1).map_or("", String::as_str),
            joined => joined.unwrap_or_default().trim_start_matches('='),
        };
        folders.extend(list.split(',').map(PathBuf::from).filter(|it| it.is_absolute() && !it.starts_with("/usr")));
    }
    folders
}

/// A hash of which headers there are in the [`include_dirs`]. A new one may hide another, or answer a `__has_include`.
pub fn findable_headers(flags: &[String]) -> u64 {
    let is_header = |path: &Path| {
        path.extension()
            .is_none_or(|it| ["h", "hh", "hpp", "hxx", "cuh", "inc", "inl"].iter().any(|known| it == *known))
    };
    let mut hash = 0;
    for entry in include_dirs(flags).iter().flat_map(|folder| entries_below(folder)) {
        let is_link = entry.depth() == 0 || entry.path_is_symlink();
        if is_link || (entry.file_type().is_file() && is_header(entry.path())) {
            let real = is_link.then(|| entry.path().canonicalize().ok()).flatten();
            // A sum, since the order of the entries is the file system's.
            hash = hash::mix_str(0, &format!("{:?} {real:?}", entry.path())).wrapping_add(hash);
        }
    }
    hash
}

/// The headers that the compilation in this folder read, if it finished and none of them has changed since.
pub fn valid_headers(folder: &Path) -> Option<Vec<PathBuf>> {
    let stamp = fs::read_to_string(folder.join(STAMP)).ok()?;
    let header = |line: &str| {
        line.split_once(' ').filter(|(state, path)| *state == describe(path.as_ref())).map(|(_, path)| path.into())
    };
    stamp.lines().map(header).collect()
}

/// Marks the compilation as finished, given nvcc's dependency files.
pub fn stamp(folder: &Path, rules: &str) -> io::Result<Vec<PathBuf>> {
    // nvcc writes one prerequisite on each line.
    let paths = rules.lines().skip(1).map(|line| line.trim().trim_end_matches('\\').trim_end().replace("\\ ", " "));
    let mut headers: Vec<_> = paths
        .filter_map(|path| Path::new(&path).is_absolute().then(|| Path::new(&path).canonicalize().ok())?)
        .collect();
    headers.sort();
    headers.dedup();
    let lines: String = headers.iter().map(|header| format!("{} {}\n", describe(header), header.display())).collect();
    fs::write(folder.join(STAMP), lines)?;
    Ok(headers)
}

fn describe(path: &Path) -> String {
    let state = path.metadata().ok().and_then(|metadata| {
        Some((metadata.len(), metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?))
    });
    state.map_or("missing".into(), |(size, time)| format!("{size}@{}", time.as_nanos()))
}
