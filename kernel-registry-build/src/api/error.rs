//! The one error type of the public API.

use std::fmt;

use crate::base::{Diagnostic, Set, Warning, render};

/// Everything that went wrong in one run, rendered as a compiler would: each fault with its file, line and source.
///
/// `Debug` prints the same text as `Display`, so returning it from a build script's `main` reads well.
pub struct Error {
    rendered: Vec<String>,
}

impl Error {
    pub(super) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        let distinct: Set<_> = diagnostics.iter().map(|diagnostic| render(diagnostic, true)).collect();
        Self { rendered: distinct.into_iter().collect() }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(vec![diagnostic])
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

impl std::str::FromStr for Warning {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(Self::named(name)?)
    }
}
