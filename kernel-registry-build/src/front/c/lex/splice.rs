//! Phase 2: a backslash at the end of a line joins it to the next.

/// A text without its splices, and the way back to offsets in the original.
#[derive(Default)]
pub struct Spliced {
    /// `None` if the original has no splice.
    text: Option<String>,
    /// For each splice, the offset just after it in the joined text and in the original.
    joints: Vec<(u32, u32)>,
}

impl Spliced {
    pub fn new(original: &str) -> Self {
        let (mut text, mut joints, mut copied) = (String::new(), Vec::new(), 0);
        for (at, _) in original.match_indices('\\') {
            let mut rest = &original.as_bytes()[at + 1..];
            // GCC, clang and C++23 allow blanks between the backslash and the line end.
            while let [b' ' | b'\t', after @ ..] = rest {
                rest = after;
            }
            if let [b'\n', after @ ..] = rest {
                text.push_str(&original[copied..at]);
                copied = original.len() - after.len();
                joints.push((text.len() as u32, copied as u32));
            }
        }
        if joints.is_empty() {
            return Self::default();
        }
        text.push_str(&original[copied..]);
        Self { text: Some(text), joints }
    }

    pub fn text<'a>(&'a self, original: &'a str) -> &'a str {
        self.text.as_deref().unwrap_or(original)
    }

    pub fn original_offset(&self, offset: u32) -> u32 {
        match self.joints.partition_point(|&(joined, _)| joined <= offset).checked_sub(1) {
            Some(last) => offset - self.joints[last].0 + self.joints[last].1,
            None => offset,
        }
    }

    /// The inverse of [`original_offset`](Self::original_offset), for an offset that is in no splice.
    pub fn joined_offset(&self, offset: u32) -> u32 {
        match self.joints.partition_point(|&(_, original)| original <= offset).checked_sub(1) {
            Some(last) => offset - self.joints[last].1 + self.joints[last].0,
            None => offset,
        }
    }
}
