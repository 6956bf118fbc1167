//! Compiled code that is kept on disk between runs.
//!
//! A back end hashes all that a compilation depends on into a [`Key`], and keeps bytes of its own under that. Nothing
//! here fails: what cannot be read is not there, and what cannot be written is compiled again in the next run.

mod eviction;
pub mod includes;
mod key;
mod name;
pub mod parts;
mod store;
#[cfg(test)]
mod tests;

use std::path::{self, Path, PathBuf};

use etcetera::BaseStrategy;
pub use key::{Key, variables};
pub use store::Store;

/// What a builder has been told about the cache.
#[derive(Clone, Debug)]
pub struct Settings {
    /// `None` while the cache is off.
    folder: Option<PathBuf>,
    pub limit: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { folder: None, limit: 1 << 30 }
    }
}

impl Settings {
    pub fn use_own_folder(&mut self) {
        let folders = etcetera::base_strategy::choose_native_strategy();
        self.folder = folders.ok().map(|folders| folders.cache_dir().join("kernel-registry").join("binaries"));
    }

    /// It is written to later too, when the process may have gone to another folder.
    pub fn use_folder(&mut self, folder: &Path) {
        self.folder = path::absolute(folder).ok();
    }

    pub fn store(&self) -> Option<Store> {
        Some(Store { folder: self.folder.clone()?, limit: self.limit })
    }
}

/// What every back end's builder with a field `cache: Settings` offers.
macro_rules! cache_methods {
    () => {
        /// Keeps what is compiled in the user's cache folder, so that a later run need not compile it. That run is
        /// confirmed as strictly as the first. A damaged entry, or a folder that cannot be written, only costs time.
        pub fn cache(mut self) -> Self {
            self.cache.use_own_folder();
            self
        }

        /// As [`cache`](Self::cache), in this folder. It is made if need be, and other files in it are left alone.
        /// Whoever can write to it decides what code is run.
        pub fn cache_dir(mut self, path: impl AsRef<std::path::Path>) -> Self {
            self.cache.use_folder(path.as_ref());
            self
        }

        /// The most bytes that the cache's entries may have together, in place of 1 GiB. Those that were used longest
        /// ago go first.
        pub fn cache_limit(mut self, bytes: u64) -> Self {
            self.cache.limit = bytes;
            self
        }
    };
}
pub(crate) use cache_methods;
