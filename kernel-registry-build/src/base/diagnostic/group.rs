//! How many warnings become few, and the lines that Cargo shows of them.

use std::fmt::Write;

use super::Diagnostic;
use super::warning::{Levels, NAMES, Warning};
use crate::base::{Map, Set};

/// All warnings of one kind.
pub struct WarningGroup {
    pub kind: Warning,
    pub denied: bool,
    /// The first warning of each cause, and the number of further places that have it.
    pub causes: Vec<(Diagnostic, usize)>,
}

/// Groups warnings by kind and cause, and drops the allowed ones.
pub fn group(warnings: Vec<Diagnostic>, levels: &Levels) -> Vec<WarningGroup> {
    let mut kinds = Map::<usize, Vec<(Diagnostic, usize)>>::default();
    let (mut positions, mut seen) = (Map::default(), Set::default());
    for warning in warnings {
        let Some(kind) = warning.kind.filter(|&kind| levels.denies(kind) != Some(false)) else { continue };
        let causes = kinds.entry(kind as usize).or_default();
        let position = *positions.entry((kind, warning.message.clone())).or_insert(causes.len());
        // A header is read for every module that includes it.
        let is_new_place = seen.insert((kind, position, warning.span.as_ref().map(|span| span.place())));
        match causes.get_mut(position) {
            Some((_, more)) => *more += usize::from(is_new_place),
            None => causes.push((warning, 0)),
        }
    }
    kinds.sort_keys();
    let group = |kind, causes| WarningGroup { kind, denied: levels.denies(kind).is_some(), causes };
    kinds.into_iter().map(|(index, causes)| group(NAMES[index].0, causes)).collect()
}

impl WarningGroup {
    /// As Cargo shows a build script's warnings. Ours are one line, but nothing else would list the rest of a compiler's.
    pub fn lines(&self) -> Vec<String> {
        match self.kind {
            Warning::Nvcc | Warning::Glslc => {
                self.causes.iter().map(|cause| format!("[{}] {}", self.kind, describe(cause))).collect()
            }
            _ => vec![self.summary()],
        }
    }

    fn summary(&self) -> String {
        const SHOWN: usize = 4;
        let causes: Vec<_> = self.causes.iter().take(SHOWN).map(describe).collect();
        let mut line = format!("[{}] {}", self.kind, causes.join("; "));
        if self.causes.len() > SHOWN {
            let _ = write!(line, "; and {} more (`kernel-registry inspect` lists all)", self.causes.len() - SHOWN);
        }
        for note in &self.causes[0].0.notes {
            let _ = write!(line, "; {note}");
        }
        line
    }

    /// The first cause in full, with a note for each of the others.
    pub fn diagnostic(&self) -> Diagnostic {
        let (mut first, more) = self.causes[0].clone();
        let mut notes = Vec::new();
        if more > 0 {
            notes.push(format!("also in {}", other_places(more)));
        }
        notes.extend(self.causes[1..].iter().map(describe));
        let mut seen = Set::default();
        notes.extend(self.causes.iter().flat_map(|(cause, _)| &cause.notes).filter(|note| seen.insert(*note)).cloned());
        first.notes = notes;
        first
    }
}

fn describe((warning, more): &(Diagnostic, usize)) -> String {
    let places = warning.span.iter().chain(warning.related.iter().map(|(span, _)| span));
    let mut places: Vec<_> = places.map(ToString::to_string).collect();
    if *more > 0 {
        places.push(other_places(*more));
    }
    if places.is_empty() { warning.message.clone() } else { format!("{} ({})", warning.message, places.join(" and ")) }
}

fn other_places(count: usize) -> String {
    format!("{count} other place{}", if count == 1 { "" } else { "s" })
}
