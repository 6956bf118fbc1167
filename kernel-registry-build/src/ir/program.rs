//! A self-contained program as edits to shared files. The runtime crate has the same form in static data.

use std::sync::Arc;

use crate::base::SourceFile;
use crate::base::hash::{mix, mix_str};

/// One inclusion of a file. Equal inclusions are one `Arc`.
pub struct Text {
    pub file: Arc<SourceFile>,
    /// In order, and not overlapping.
    pub edits: Vec<Edit>,
    /// The length of what `write` gives.
    pub length: u64,
    /// A hash of what `write` gives.
    pub hash: u64,
}

/// Replaces a byte range by `replacement`, and then by another file if there is one.
#[derive(Clone)]
pub struct Edit {
    pub start: u32,
    pub end: u32,
    pub replacement: String,
    pub include: Option<Arc<Text>>,
}

impl Text {
    pub fn new(file: Arc<SourceFile>, edits: Vec<Edit>) -> Arc<Self> {
        let (mut length, mut hash) = (file.text.len() as u64, file.hash);
        for Edit { start, end, replacement, include } in &edits {
            let (added, included) = include.as_ref().map_or((0, 0), |text| (text.length, text.hash));
            length = (length - u64::from(end - start)).saturating_add(replacement.len() as u64 + added);
            hash = mix(mix_str(mix(hash, u64::from(*start) << 32 | u64::from(*end)), replacement), included);
        }
        Arc::new(Self { file, edits, length: length.min(u64::MAX / 2), hash })
    }

    /// The same with more text at its end.
    pub fn followed_by(&self, replacement: String) -> Arc<Self> {
        let end = self.file.text.len() as u32;
        let last = Edit { start: end, end, replacement, include: None };
        Self::new(self.file.clone(), [&self.edits[..], &[last]].concat())
    }

    pub fn write(&self, out: &mut String) {
        let mut at = 0;
        for edit in &self.edits {
            out.extend([&self.file.text[at..edit.start as usize], &edit.replacement]);
            edit.include.iter().for_each(|text| text.write(out));
            at = edit.end as usize;
        }
        out.push_str(&self.file.text[at..]);
    }
}
