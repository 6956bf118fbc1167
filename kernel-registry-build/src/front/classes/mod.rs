//! C++ classes that are to be translated: finding their files, and reading those as a host's compiler would.

mod dialect;

use std::sync::Arc;

use regex::bytes::Regex;

use super::c::{self, code};
use super::{CommandLine, Job, Settings};
use crate::base::{Diagnostic, Errors, Loader, SourceFile, Warning};
use crate::ir::code::{Class, Code};

/// The text of `vector_math.h`, which gives a C++ compiler the vectors and their functions that a class has built in.
///
/// Needs the feature `pipelines`.
pub const VECTOR_MATH: &str = include_str!("vector_math.h");
/// Those of sources, and then of headers.
pub const EXTENSIONS: [&str; 6] = ["cpp", "cc", "cxx", "h", "hpp", "hh"];
/// The headers whose contents are built in.
const BUILT_IN: [&str; 2] = ["vector_math.h", "LiteMath.h"];

/// The files of each module that a class gives. Those of a folder that define its methods are one, or else the header
/// that defines it. `is_wanted` must hold for the first file.
pub fn units(
    name: &str,
    files: &[Arc<SourceFile>],
    is_wanted: impl Fn(&SourceFile) -> bool,
) -> Vec<Vec<Arc<SourceFile>>> {
    let own = regex::escape(name.rsplit("::").next().unwrap_or_default());
    let is_source = |file: &SourceFile| {
        file.path.extension().is_some_and(|it| EXTENSIONS[..3].iter().any(|own| it.eq_ignore_ascii_case(own)))
    };
    let matching = |pattern: String, only_sources: bool| {
        let pattern = Regex::new(&format!("(?-u){pattern}")).ok();
        let fits = |file: &&Arc<SourceFile>| {
            file.text.contains(&own) && pattern.as_ref().is_some_and(|it| it.is_match(file.text.as_bytes()))
        };
        Vec::from_iter(files.iter().filter(|file| is_source(file) || !only_sources).filter(fits).cloned())
    };
    let methods = matching(format!(r"\b{own}\s*::\s*[[:word:]]+\s*\([^;{{}}]*\)[^;{{}}()]*\{{"), true);
    let mut units = Vec::from_iter(methods.chunk_by(|a, b| a.path.parent() == b.path.parent()).map(<[_]>::to_vec));
    units.iter_mut().for_each(|unit| unit.sort_by_key(|file| !is_wanted(file)));
    units.retain(|unit| is_wanted(&unit[0]));
    let definitions = || matching(format!(r"(class|struct)\s[^;{{}}()]*\b{own}\b[^;{{}}()]*\{{"), false);
    let alone = |all: Vec<Arc<SourceFile>>| {
        Vec::from_iter(all.into_iter().filter(|file| is_wanted(file)).map(|file| vec![file]))
    };
    if units.is_empty() {
        units = alone(definitions());
    }
    // A macro, or a header in an include folder, may define it for the one source that there is.
    let sources = alone(files.iter().filter(|file| is_source(file)).cloned().collect());
    if units.is_empty() && sources.len() == 1 { sources } else { units }
}

/// Reads the files one after another, with the defines of the job.
pub fn read(
    files: &[Arc<SourceFile>],
    names: &[&str],
    job: &Job,
    settings: &Settings,
    loader: &dyn Loader,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Code, Vec<Class>), Errors> {
    let command_line = CommandLine { defines: job.command_line.defines.clone(), ..CommandLine::default() };
    let library = SourceFile::in_memory("<vector_math.h>", VECTOR_MATH.into());
    let job = Job { command_line, ..Job::new(&job.file) };
    let (text, mut faults) = c::words(&dialect::DIALECT, &settings.defines, &job, &library, files, loader)?;
    faults
        .retain(|it| it.kind != Some(Warning::MissingHeader) || !BUILT_IN.iter().any(|name| it.message.contains(name)));
    // No other compiler sees this text, so what would be left to one is an error.
    let (missing, errors): (Vec<_>, Vec<_>) =
        faults.into_iter().partition(|it| matches!(it.kind, Some(Warning::MissingHeader | Warning::Encoding)));
    warnings.extend(missing);
    if !errors.is_empty() {
        return Err(errors.into_iter().map(|it| Diagnostic { kind: None, ..it }).collect());
    }
    Ok(code::of_classes(text.words, text.library, text.docs, names)?)
}
