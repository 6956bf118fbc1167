//! The hash of all that a compilation depends on.

use std::env;
use std::string::String;
use std::vec::Vec;

use blake3::{Hash, Hasher};

/// No release finds the entries of another. Raise the number with any change to what an entry holds.
const RELEASE: &str = concat!("kernel-registry ", env!("CARGO_PKG_VERSION"), ", format 1");

#[derive(Clone)]
pub struct Key(Hasher);

impl Key {
    /// Each back end has a `kind` of its own.
    pub fn new(kind: &str) -> Self {
        Self::of_release(RELEASE).with(kind)
    }

    pub(super) fn of_release(release: &str) -> Self {
        Self(Hasher::new()).with(release)
    }

    /// The length goes first, so that no byte can move from one part to the next unnoticed.
    pub fn with(mut self, part: impl AsRef<[u8]>) -> Self {
        self.0.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
        self
    }

    pub fn with_all(self, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        self.with(super::parts::join(parts))
    }

    pub(super) fn hash(&self) -> Hash {
        self.0.finalize()
    }
}

/// The wanted variables of the environment, each as its name and its value, in the order of their names.
pub fn variables(is_wanted: impl Fn(&str) -> bool) -> Vec<[String; 2]> {
    let all = env::vars_os().map(|(name, value)| [name, value].map(|text| text.to_string_lossy().into_owned()));
    let mut wanted = Vec::from_iter(all.filter(|[name, _]| is_wanted(name)));
    wanted.sort();
    wanted
}
