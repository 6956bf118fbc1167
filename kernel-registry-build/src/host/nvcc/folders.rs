//! What the include folders of nvcc's flags hold.

use std::path::{Path, PathBuf};

use walkdir::DirEntry;

use crate::base::hash;
use crate::host::disk::is_toolkit;
use crate::host::walk::entries_below;
use crate::ir::nvcc::Flags;

/// The bytes of headers from which on a folder is left to nvcc. A library such as CUTLASS has many times more.
const LIBRARY_SIZE: u64 = 1 << 20;

pub fn is_library(folder: &Path) -> bool {
    let mut size = 0;
    is_toolkit(folder)
        || entries_below(folder).filter(is_header).any(|entry| {
            size += entry.metadata().map_or(0, |metadata| metadata.len());
            size > LIBRARY_SIZE
        })
}

/// The folders that these flags have nvcc search, other than the system's.
pub fn searched(flags: &Flags) -> impl Iterator<Item = PathBuf> {
    let all = flags.headers.folders.iter().filter_map(|folder| std::path::absolute(&folder.path).ok());
    all.filter(|path| !path.starts_with("/usr"))
}

/// A hash of which headers there are in those. A new one may hide another, or answer a `__has_include`.
pub fn findable_headers(flags: &Flags) -> u64 {
    let mut hash = 0;
    for entry in searched(flags).flat_map(|folder| entries_below(&folder)) {
        let is_link = entry.depth() == 0 || entry.path_is_symlink();
        if is_link || is_header(&entry) {
            let real = is_link.then(|| entry.path().canonicalize().ok()).flatten();
            // A sum, since the order of the entries is the file system's.
            hash = hash::mix_str(0, &format!("{:?} {real:?}", entry.path())).wrapping_add(hash);
        }
    }
    hash
}

fn is_header(entry: &DirEntry) -> bool {
    const EXTENSIONS: [&str; 7] = ["h", "hh", "hpp", "hxx", "cuh", "inc", "inl"];
    entry.file_type().is_file() && entry.path().extension().is_none_or(|it| EXTENSIONS.iter().any(|known| it == *known))
}
