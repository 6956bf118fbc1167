//! Keeping a folder within its limit. A reader or a writer whose file is deleted under it loses only that entry.

use core::time::Duration;
use std::fs;
use std::io::ErrorKind;
use std::vec::Vec;

use blake3::Hash;

use super::Store;
use super::name::{self, Name};

/// A writer has all its bytes before it begins, so one that has been silent this long is dead.
const LONGEST_WRITE: Duration = Duration::from_secs(60);

/// Deletes what killed writers have left, and the entries that were used longest ago. `written` is the last to go.
pub fn trim(store: &Store, written: &Hash) {
    let (mut entries, newest) = (Vec::new(), name::entry(written));
    for file in fs::read_dir(&store.folder).into_iter().flatten().flatten() {
        let Some(kind) = file.file_name().to_str().and_then(Name::parse) else { continue };
        let Some(facts) = file.metadata().ok().filter(fs::Metadata::is_file) else { continue };
        let Ok(time) = facts.modified() else { continue };
        match kind {
            Name::Entry => entries.push((file.file_name() == *newest, time, facts.len(), file.path())),
            Name::Draft(hash) => {
                // A writer of the same entry is not needed any more, alive or not.
                let is_done = hash == *written && store.folder.join(&newest).is_file();
                if is_done || time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > LONGEST_WRITE {
                    let _ = fs::remove_file(file.path());
                }
            }
        }
    }
    entries.sort();
    let mut total: u128 = entries.iter().map(|&(_, _, size, _)| u128::from(size)).sum();
    for (_, _, size, path) in entries {
        if total <= store.limit.into() {
            break;
        }
        if fs::remove_file(path).err().is_none_or(|error| error.kind() == ErrorKind::NotFound) {
            total -= u128::from(size);
        }
    }
}
