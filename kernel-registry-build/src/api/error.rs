//! The one error type of the public API.

use std::fmt;

use crate::base::diagnostic::{Diagnostic, render};
use crate::base::hash::Set;

/// Everything that went wrong in one run, rendered as a compiler would: each fault with its file, line and source.
///
/// `Debug` prints the same text as `Display`, so returning it from a build script's `main` reads well.
pub struct Error {
    rendered: Vec<String>,
}

impl Error {
    pub(crate) fn new(diagnostics: &[Diagnostic]) -> Self {
        let mut rendered: Vec<_> = diagnostics.iter().map(|diagnostic| render(diagnostic, true)).collect();
        let mut seen = Set::default();
        rendered.retain(|text| seen.insert(text.clone()));
        Self { rendered }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(&[diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    /// Completes the line that `main` begins with "Error: ".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel-registry cannot go on\n\n{self}")
    }
}

impl std::error::Error for Error {}
