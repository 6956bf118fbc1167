//! naga's errors as diagnostics, at their places in the user's files.

use std::error::Error;

use naga::WithSpan;
use naga::front::wgsl::ParseError;
use naga::valid::ValidationError;

use super::outline::Outline;
use super::program::Program;
use crate::base::{Diagnostic, Span};

pub const PREPROCESS: &str = "`.preprocess_wgsl()`, or `--preprocess-wgsl` for the CLI, runs the C preprocessor first";

pub fn of_parser(error: &ParseError, program: &Program) -> Diagnostic {
    let labels = Vec::from_iter(error.labels().filter_map(|(span, label)| Some((span.to_range()?, label))));
    let places = labels.iter().map(|(range, label)| (program.span(range.clone()), *label));
    let mut diagnostic = labelled(error.message().to_owned(), places).unwrap_or_else(|it| it.at(program.start()));
    diagnostic.notes.extend(error.notes().map(|note| format!("note: {note}")));
    match labels.first().and_then(|(range, _)| program.text.get(range.clone())) {
        Some("#") if !program.is_edited() => diagnostic.help(PREPROCESS),
        Some("subgroups") if error.message().contains("enable") => diagnostic.help(
            "naga has the subgroup functions without it: remove it, or have `.preprocess_wgsl()` (`--preprocess-wgsl`) drop it",
        ),
        _ => diagnostic,
    }
}

/// Its message goes from the declaration to the cause, and so do its places.
pub fn of_validator(error: &WithSpan<ValidationError>, program: &Program, outline: &Outline<'_>) -> Diagnostic {
    let causes = std::iter::successors(Some::<&dyn Error>(error.as_inner()), |&error| error.source());
    let message = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
    // Its labels are the names of naga's own structures.
    let places = error.spans().filter_map(|(span, _)| Some((program.span(span.to_range()?), "")));
    labelled(message, Vec::from_iter(places).into_iter().rev()).unwrap_or_else(|diagnostic| {
        diagnostic.at(match error.as_inner() {
            ValidationError::EntryPoint { name, .. } => outline.span(name, program),
            _ => program.start(),
        })
    })
}

/// At the first of the places. `Err` if there is none.
fn labelled<'a>(message: String, mut places: impl Iterator<Item = (Span, &'a str)>) -> Result<Diagnostic, Diagnostic> {
    let mut diagnostic = Diagnostic::error(message);
    let Some((first, label)) = places.next() else { return Err(diagnostic) };
    if !diagnostic.message.contains(label) {
        diagnostic.notes.push(format!("note: {label}"));
    }
    Ok(places.fold(diagnostic.at(first), |diagnostic, (span, label)| diagnostic.related(span, label)))
}
