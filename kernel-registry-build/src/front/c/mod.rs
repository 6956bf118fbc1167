//! The C family's lexer, preprocessor and parser. A language describes itself to them with a [`Dialect`].

pub mod builtin;
mod declarations;
mod dialect;
mod expression;
mod lex;
mod preprocess;
mod program;
mod read;
mod setup;
mod state;

pub use declarations::structure;
pub use dialect::{Dialect, Target};
pub use lex::{Keyword, Spellings};
pub use preprocess::{is_cuda_header, quote};
pub use program::minify;
pub use read::Reader;

use super::{Job, Settings};
use crate::base::diagnostic::Diagnostic;
use crate::base::loader::Loader;
use crate::base::pattern::Filter;
use crate::ir::Module;

/// [`FrontEnd::read`](super::FrontEnd::read) for any dialect.
pub fn read(
    target: Target,
    settings: &Settings,
    jobs: &[Job],
    loader: &mut dyn Loader,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Module> {
    let Ok(filter) = Filter::new(&settings.constants).map_err(|error| diagnostics.push(error)) else {
        return Vec::new();
    };
    let constants = (!settings.constants.include.is_empty()).then_some(&filter);
    let (mut reader, mut modules) = (Reader::new(target, settings, loader), Vec::new());
    for job in jobs {
        modules.extend(reader.module(job, constants, diagnostics).map_err(|error| diagnostics.push(error)));
        // A header that is beyond that limit would cost each of its modules seconds.
        if reader.is_exhausted() && diagnostics.last().is_some_and(Diagnostic::is_error) {
            break;
        }
    }
    modules
}
