//! A long comment or condition without its middle.

use std::borrow::Cow;

use super::Kernel;
use crate::base::limits;

/// Bytes at each end. The end of a condition is its innermost part, which tells one kernel's from the next.
const KEPT: usize = 120;

pub fn abridged(text: &str) -> Cow<'_, str> {
    if text.len() <= limits::SHORT_TEXT {
        return text.into();
    }
    let boundary = |from: usize| (from..).find(|&at| text.is_char_boundary(at)).unwrap_or(from);
    [&text[..boundary(KEPT)], " ... ", &text[boundary(text.len() - KEPT)..]].concat().into()
}

/// Which of a kernel's texts an earlier kernel has too, and are not to be spelled out again.
#[derive(Clone, Copy, Default)]
pub struct Repeats {
    pub doc: bool,
    pub condition: bool,
}

/// For outputs that cannot refer to a text that they hold already.
impl Kernel {
    pub fn shown_doc(&self) -> Cow<'_, str> {
        if self.repeats.doc { abridged(&self.doc) } else { Cow::from(&self.doc) }
    }

    pub fn shown_condition(&self) -> Option<Cow<'_, str>> {
        self.condition.as_deref().map(|text| if self.repeats.condition { abridged(text) } else { text.into() })
    }
}
