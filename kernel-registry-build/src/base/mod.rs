//! What every layer needs, and what knows nothing of kernels: files and spans, diagnostics, limits, patterns, threads.

mod diagnostic;
pub mod hash;
pub mod limits;
mod loader;
mod pattern;
mod source;
mod threads;
mod words;

pub use diagnostic::{Diagnostic, Errors, Levels, Warning, WarningGroup, group, render};
pub use hash::{Map, Set};
pub use loader::{Loader, Opened, Search};
pub use pattern::{Filter, Patterns};
pub use source::{SourceFile, Span};
pub use threads::Threads;
pub use words::words;
