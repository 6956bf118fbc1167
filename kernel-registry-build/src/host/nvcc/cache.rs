//! Knowing that a module's last compilation still holds.
//!
//! Its folder is named after a hash of the program, which has the user's headers in it, of the flags, of nvcc's steps
//! and of the names of the headers in the flags' include folders. Headers that nvcc finds by itself, such as the
//! toolkit's, are listed in a stamp file with their size and time.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::host::marks;

const STAMP: &str = "stamp";

/// Whether this is the folder of a compilation: it is named after a hash, and so is the source in it.
pub fn is_ours(folder: &Path) -> bool {
    let is_source = |name: &str| marks::as_hash(name.strip_prefix('m')?.strip_suffix(".cu")?.as_ref());
    let mut names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    marks::is_working_file(folder)
        && !folder.is_symlink()
        && names.any(|name| name.to_str().and_then(is_source).is_some())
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
