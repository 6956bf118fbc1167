//! The C family's lexer, preprocessor and parser. A language describes itself to them with a [`Dialect`].

pub mod builtin;
#[cfg(feature = "pipelines")]
pub mod code;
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
pub use dialect::{Dialect, OutsideMacros, Target};
pub use lex::{Keyword, Spellings};
#[cfg(feature = "wgsl")]
pub use preprocess::{Expanded, Run, Word, expand};
#[cfg(feature = "nvcc")]
pub use preprocess::{LAYOUT_FLAGS, is_system_header};
pub use preprocess::{is_cuda_header, quote};
#[cfg(feature = "pipelines")]
pub use preprocess::{is_standard_header, words};
pub use program::minify;
pub use read::{Reader, Scope};
pub use setup::definition;
// What the phases share.
use declarations::{Data, Environment, Head, Parser};
use expression::{Arithmetic, Context, Failure, Integer, IntegerType, Outcome, Value, Widths, string_length};
use lex::{Assembly, AssemblyBody, Directive, DirectiveKind, Kind, LexedFile, Scanner, Symbol, Symbols, Test, Token};
use lex::{flag, lex_fragment, symbol};
use preprocess::{Computed, ComputedInclude, Depends, FileId, Header, Preprocessor, Scenario, Site, UsedMacro};
use state::{Changes, Column, Counter, Mark, State};

use super::{Host, Job, Settings};
use crate::base::{Diagnostic, Filter};
use crate::ir::Module;

/// [`FrontEnd::read`](super::FrontEnd::read) for any dialect.
pub fn read(target: Target, settings: &Settings, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
    let filter = match Filter::new(&settings.constants) {
        Ok(filter) => filter,
        Err(error) => return (Vec::new(), vec![error]),
    };
    let constants = (!settings.constants.include.is_empty()).then_some(&filter);
    let readings = host.threads.map(jobs.len(), || {
        let (mut reader, mut is_over) = (Reader::new(target, settings, host.loader), false);
        move |index| {
            let mut found = Vec::new();
            let module = (!is_over).then(|| reader.module(&jobs[index], constants, &mut found));
            let module = module.and_then(|module| module.map_err(|error| found.push(error)).ok());
            // A header that is beyond that limit would cost each of its modules seconds.
            is_over |= reader.is_exhausted() && module.is_none();
            (module, found, is_over)
        }
    });
    let (mut modules, mut diagnostics) = (Vec::new(), Vec::new());
    for (module, found, is_over) in readings {
        modules.extend(module);
        diagnostics.extend(found);
        if is_over {
            break;
        }
    }
    (modules, diagnostics)
}
