//! A file's text, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::base::hash;

#[derive(Default)]
pub struct SourceFile {
    /// Its path in the registry, unique among the files of one run.
    pub key: String,
    /// The path that it was opened by, for messages and for the includes beside it.
    pub path: PathBuf,
    /// Equal for paths that lead to the same file through links.
    pub identity: u64,
    pub text: String,
    /// What a binary file has in place of a text.
    pub bytes: Vec<u8>,
    pub hash: u64,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    pub fn new(key: String, path: PathBuf, identity: u64, text: String) -> Arc<Self> {
        let hash = hash::mix_str(0, &text);
        Arc::new(Self { key, path, identity, text, bytes: Vec::new(), hash, line_starts: OnceLock::new() })
    }

    pub fn binary(key: String, path: PathBuf, bytes: Vec<u8>) -> Arc<Self> {
        let (identity, hash) = (hash::mix_bytes(0, &bytes), hash::mix_str(0, ""));
        Arc::new(Self { key, path, identity, text: String::new(), bytes, hash, line_starts: OnceLock::new() })
    }

    /// Text that is in no file.
    pub fn in_memory(name: &str, text: String) -> Arc<Self> {
        Self::new(name.to_owned(), name.into(), hash::mix_str(1, name), text)
    }

    /// The line of a byte, counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a line, with its line end.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start = |line: u32| self.line_starts().get(line as usize - 1).map_or(self.text.len(), |&at| at as usize);
        start(line)..start(line + 1)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| line_starts(self.text.as_bytes()))
    }
}

/// Looks at 16 bytes at a time.
fn line_starts(bytes: &[u8]) -> Vec<u32> {
    const ONES: u128 = u128::MAX / 0xff;
    const LOW_BITS: u128 = ONES * 0x7f;
    const LINE_ENDS: u128 = ONES * b'\n' as u128;
    let ((mut words, tail), mut starts, mut at) = (bytes.as_chunks(), vec![0], 0);
    while let [word, rest @ ..] = words {
        let word = u128::from_le_bytes(*word) ^ LINE_ENDS;
        // The top bit of each byte that is zero.
        let mut found = !(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS);
        while found != 0 {
            starts.push(at + found.trailing_zeros() / 8 + 1);
            found &= found - 1;
        }
        (words, at) = (rest, at + 16);
    }
    starts.extend((at + 1..).zip(tail).filter(|(_, byte)| **byte == b'\n').map(|(start, _)| start));
    starts
}

/// A byte range of a file. It displays as `path:line`.
#[derive(Clone, Default)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: &Arc<SourceFile>, start: u32, end: u32) -> Self {
        Self { file: file.clone(), start, end }
    }

    pub fn line(&self) -> u32 {
        self.file.line(self.start)
    }

    /// Equal for the same place, however the file was reached.
    pub fn place(&self) -> (u64, u32) {
        (self.file.identity, self.start)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.path.display(), self.line())
    }
}
