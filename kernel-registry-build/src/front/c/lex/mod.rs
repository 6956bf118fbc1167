//! Text to preprocessing tokens: translation phases 2 and 3.
//!
//! A file is lexed once, however many modules include it. Its directives are cut out and its conditionals linked, so
//! that a branch is skipped in one step. Function bodies, which are most of any file, are not tokenised at all until
//! someone needs them: see `fold`, and `deferred` for the macros that they call.

mod assembly;
mod deferred;
mod directive;
mod file;
mod fold;
mod keyword;
mod scan;
mod splice;
pub mod symbol;
mod token;

pub use assembly::{Assembly, AssemblyBody};
pub use directive::{Directive, DirectiveKind, Test};
pub use file::LexedFile;
pub use keyword::{Keyword, Spellings};
pub use scan::{Scanner, lex_fragment};
pub use symbol::{Symbol, Symbols};
pub use token::{Kind, Token, flag};
