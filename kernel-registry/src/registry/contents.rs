//! All that an edit of a kernel's body can change: texts, hashes, lines and offsets.
//!
//! It is kept in files beside the generated code, which refers to it only by indices. So such an edit changes the names
//! of those files and nothing else, and rustc reuses all its work on the rest.

/// The contents of one registry.
#[derive(Debug)]
pub struct Contents {
    pub(crate) sources: &'static [&'static str],
    /// Little-endian. A [`Text`](super::text::Text) has three, a module's hash one, and a kernel's line one.
    pub(crate) numbers: &'static [[u8; 8]],
    /// Those of all texts, one after another.
    pub(crate) edits: &'static str,
}

impl Contents {
    pub(crate) const fn number(&self, index: u32) -> u64 {
        u64::from_le_bytes(self.numbers[index as usize])
    }

    pub(crate) const fn source(&self, index: u32) -> &'static str {
        self.sources[index as usize]
    }
}
