//! Knowing that a module's last compilation still holds.
//!
//! Its folder is named after a hash of the program, which has all the user's headers in it, and of the flags and the
//! compiler. Headers that only nvcc has found, such as the toolkit's, are listed in a stamp file with their size and time.

use std::fs;
use std::path::{Path, PathBuf};

const STAMP: &str = "stamp";

/// The headers that the compilation in this folder read, if it finished and none of them has changed since.
pub fn valid_headers(folder: &Path) -> Option<Vec<PathBuf>> {
    let stamp = fs::read_to_string(folder.join(STAMP)).ok()?;
    let header = |line: &str| {
        line.split_once(' ').filter(|(state, path)| *state == describe(path.as_ref())).map(|(_, path)| path.into())
    };
    stamp.lines().map(header).collect()
}

/// Marks the compilation as finished, given nvcc's dependency files.
pub fn stamp(folder: &Path, rules: &str) -> std::io::Result<Vec<PathBuf>> {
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
