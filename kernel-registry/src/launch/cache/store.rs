//! A folder of entries, which any number of processes use at once without a lock.
//!
//! An entry is a checksum and a content. The checksum is keyed with the entry's hash, so a sound file under another
//! name fails it too. It also finds what a power cut has left, so nothing waits for the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;
use std::vec::Vec;

use blake3::OUT_LEN;

use super::{Key, eviction, name};

#[derive(Clone)]
pub struct Store {
    pub(super) folder: PathBuf,
    pub(super) limit: u64,
}

impl Store {
    /// What was written under this key, to the byte.
    pub fn read(&self, key: &Key) -> Option<Vec<u8>> {
        let hash = key.hash();
        let path = self.folder.join(name::entry(&hash));
        // To read a pipe would hang, and a huge file would exhaust the memory.
        fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= self.limit)?;
        let mut bytes = fs::read(&path).ok()?;
        let (checksum, content) = bytes.split_first_chunk::<OUT_LEN>()?;
        if blake3::keyed_hash(hash.as_bytes(), content) != *checksum {
            return None;
        }
        // Eviction goes by this time. Few systems keep that of the last access.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        bytes.drain(..OUT_LEN);
        Some(bytes)
    }

    pub fn write(&self, key: &Key, content: &[u8]) {
        let hash = key.hash();
        if (OUT_LEN + content.len()) as u64 <= self.limit
            && let Ok((draft, mut file)) = self.draft(key)
        {
            let checksum = blake3::keyed_hash(hash.as_bytes(), content);
            let written = file.write_all(checksum.as_bytes()).and_then(|()| file.write_all(content));
            drop(file);
            if written.and_then(|()| fs::rename(&draft, self.folder.join(name::entry(&hash)))).is_err() {
                let _ = fs::remove_file(draft);
            }
        }
        eviction::trim(self, &hash);
    }

    /// For whoever would pay much for a content.
    #[cfg_attr(not(feature = "opencl3-0_12"), allow(dead_code))]
    pub fn is_writable(&self, key: &Key) -> bool {
        self.draft(key).map(|(draft, _)| draft).map(fs::remove_file).is_ok()
    }

    fn draft(&self, key: &Key) -> io::Result<(PathBuf, File)> {
        fs::create_dir_all(&self.folder)?;
        let path = self.folder.join(name::draft(&key.hash()));
        File::create_new(&path).map(|file| (path, file))
    }
}
