//! The names of our files. The folder may be shared, so a file is ours only if its whole name has one of these forms.

use core::hash::BuildHasher;
use std::format;
use std::hash::RandomState;
use std::string::String;

use blake3::Hash;

const ENTRY: &str = ".kernel-registry";
const DRAFT: &str = ".kernel-registry-draft";

pub enum Name {
    Entry,
    /// What is being written, to become the entry with this hash.
    Draft(Hash),
}

impl Name {
    pub fn parse(name: &str) -> Option<Self> {
        let (hash, rest) = name.split_at_checked(2 * blake3::OUT_LEN)?;
        let hash = Hash::from_hex(hash).ok()?;
        if rest == ENTRY {
            return Some(Self::Entry);
        }
        let writer = rest.strip_prefix('.')?.strip_suffix(DRAFT)?;
        (writer.len() == 16 && writer.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(Self::Draft(hash))
    }
}

pub fn entry(hash: &Hash) -> String {
    format!("{hash}{ENTRY}")
}

/// Another name in each call. A process's number alone would not do, since containers share them.
pub fn draft(hash: &Hash) -> String {
    format!("{hash}.{:016x}{DRAFT}", RandomState::new().hash_one(std::process::id()))
}
