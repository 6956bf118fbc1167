//! Tells when a header is bound to have the effect that it had for an earlier module.
//!
//! Most modules of a tree begin with the same includes. Until a module's first token of code, everything that changes
//! the state is hashed into its history: each definition in the outermost file, and each header entered from there. Two
//! modules with the same history are in the same state, so the reader can replay what it recorded and skip the header.

use super::{FileId, Preprocessor, Site};
use crate::base::hash;
use crate::front::c::LexedFile;

impl Preprocessor<'_> {
    /// After `HeaderStart`: what identifies the header together with all that came before it.
    pub fn history(&self) -> u64 {
        self.history.unwrap_or_default()
    }

    /// After `HeaderStart`: leaves the header unread, and gives the directive that included it.
    pub fn skip_header(&mut self) -> Site {
        self.frames.pop();
        self.pop();
        (self.frame().id, self.frame().directive)
    }

    /// For the reader to call when a header has left something open, which a replay would not.
    pub fn end_history(&mut self) {
        self.history = None;
    }

    /// Whether this is the outermost file, and nothing but directives has come so far.
    pub(super) fn is_making_history(&self) -> bool {
        self.history.is_some() && self.frames.len() <= 1 && self.exploration.is_none()
    }

    pub(super) fn add_to_history(&mut self, event: u64) {
        if self.is_making_history() {
            self.history = Some(hash::mix(self.history(), event));
        }
    }

    /// Whether the header that this directive includes can be shared.
    pub(super) fn add_header_to_history(&mut self, file: &LexedFile, directive: usize, header: FileId) -> bool {
        if self.is_making_history() && directive >= file.leading_directives {
            self.end_history();
        }
        self.add_to_history(u64::from(header.0) << 32 | 1);
        self.is_making_history()
    }

    pub(super) fn end_history_after_text(&mut self) {
        if self.frames.first().is_some_and(|frame| frame.file.leading_directives < frame.file.tokens.len()) {
            self.end_history();
        }
    }
}
