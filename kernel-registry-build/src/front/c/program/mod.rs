//! Planning a module's self-contained program: which file goes in place of each `#include`.
//!
//! The driver may take other branches than the reader did, so conditionals and guards stay in the text and every
//! include under any branch is put in place. A guarded header is left out only where it is certain to have been seen.

mod computed;
mod edits;
mod minify;
mod outline;

use std::rc::Rc;
use std::sync::Arc;

pub use minify::minify;

use self::computed::Definitions;
use self::outline::{Outline, Step};
use crate::base::{Diagnostic, Map, Set, SourceFile, Span, hash, limits};
use crate::front::c::{Computed, ComputedInclude, FileId, Preprocessor, Site, Symbol, UsedMacro};
use crate::ir::{Edit, Text};

/// Keeps what the modules of one reader have in common.
#[derive(Default)]
pub struct Planner {
    outlines: Vec<Option<Rc<Outline>>>,
    /// The macros that the operand of an include has used in any module, and whose changes the outlines list.
    watched: Set<Symbol>,
    /// By a hash of the file and its choices.
    texts: Map<u64, Arc<Text>>,
    preludes: Map<u64, Arc<Text>>,
}

/// What becomes of a directive in one inclusion of its file.
enum Choice {
    /// It stays: the compiler has the header, or will complain of it.
    Keep,
    Omit,
    Inline(Arc<Text>),
    /// A file without a guard includes itself more often than it did when it was read.
    TooDeep,
    /// A computed include: a condition for each header that it may name, and the macros to blame if none holds.
    Select(Vec<(String, Choice)>, String),
    /// A change to a macro that such an include uses, which has to leave a number behind for `#if` to test.
    Mark,
    /// A condition to stand in place of the one that is written.
    Condition(Symbol),
}

/// The walk over one module's includes.
struct Walk<'w, 'p> {
    planner: &'w mut Planner,
    preprocessor: &'w mut Preprocessor<'p>,
    by_route: Map<(Site, u64), Computed>,
    by_site: Map<Site, Computed>,
    /// The conditions in which macros make a `__has_include`.
    conditions: Vec<Site>,
    /// The definitions that the operands of includes used, and by their names what the walk has passed.
    used: Vec<UsedMacro>,
    watched: Map<Symbol, Definitions>,
    at: Position,
}

/// How far a walk has come.
#[derive(Default)]
struct Position {
    /// The branches that are open, each by a number of its own.
    branches: Vec<u32>,
    branches_entered: u32,
    undefined: Set<Symbol>,
    open: Vec<u32>,
    /// The guarded files that have been included for certain, if the compiler comes to this point at all.
    seen: Vec<u32>,
    inclusions: usize,
}

/// A module's prelude and its text.
type Plan = Result<(Arc<Text>, Arc<Text>), Diagnostic>;

const MOST_INCLUSIONS: usize = 200_000;

impl Planner {
    /// For the module that the preprocessor has just read. The files are those of its forced includes and its own.
    pub fn plan(&mut self, preprocessor: &mut Preprocessor<'_>, defines: &str, files: [FileId; 2]) -> Plan {
        let mut walk = Walk::new(self, preprocessor);
        let [forced, text] = files.map(|file| walk.text(file, None, 0));
        if walk.at.inclusions > MOST_INCLUSIONS || forced.length + text.length > limits::PROGRAM_SIZE {
            let message =
                format!("with its includes in place, the module is larger than {} MiB", limits::PROGRAM_SIZE >> 20);
            return Err(Diagnostic::error(message).at(Span::new(&text.file, 0, 0)));
        }
        let defines = [defines, &walk.pinned_defines(defines)].concat();
        let prelude = self.preludes.entry(hash::mix_str(forced.hash, &defines)).or_insert_with(|| {
            let include = (!forced.file.text.is_empty()).then_some(forced);
            let edit = Edit { start: 0, end: 0, replacement: defines, include };
            Text::new(SourceFile::in_memory("", String::new()), vec![edit])
        });
        Ok((prelude.clone(), text))
    }
}

impl<'w, 'p> Walk<'w, 'p> {
    fn new(planner: &'w mut Planner, preprocessor: &'w mut Preprocessor<'p>) -> Self {
        let (mut by_route, mut by_site, mut watched) = (Map::default(), Map::default(), Map::default());
        let (mut conditions, mut used, mut last_set) = (Vec::new(), Vec::new(), None);
        for &ComputedInclude { site, outermost, route, outcome } in &preprocessor.computed_includes {
            by_route.insert((outermost, route), outcome);
            match (by_site.insert(site, outcome), outcome) {
                (None, Computed::Condition(_)) => conditions.push(site),
                (_, Computed::Include(_, set)) if last_set.replace(set) != Some(set) => {
                    used.extend_from_slice(&preprocessor.macro_set(set));
                }
                _ => {}
            }
        }
        for used in &used {
            if watched.insert(used.name, Definitions::default()).is_none() && planner.watched.insert(used.name) {
                planner.outlines.clear();
            }
        }
        Self { planner, preprocessor, by_route, by_site, conditions, used, watched, at: Position::default() }
    }

    /// One inclusion of a file, reached by this route from a directive of the outermost file.
    fn text(&mut self, id: FileId, outermost: Option<Site>, route: u64) -> Arc<Text> {
        let outline = self.outline(id);
        self.at.inclusions += 1;
        self.at.undefined.extend(outline.undefined.iter().copied());
        self.at.open.push(id.0);
        if self.is_guarded(&outline) {
            self.at.seen.push(outline.original.0);
        }
        // What a header includes is only certain if its guard lets the compiler in at some time.
        let is_suppressed =
            matches!(outline.guard, Some((_, directive)) if self.preprocessor.was_suppressed(id, directive));
        let (seen, mut branches, mut choices) = (self.at.seen.len(), Vec::new(), Vec::new());
        let place = |directive| match outermost {
            Some(outermost) => (outermost, ComputedInclude::descend(route, directive)),
            None => ((id, directive), 0),
        };
        for step in &outline.steps {
            match *step {
                Step::Enter => branches.push(self.enter_branch()),
                Step::Leave => self.leave_branch(branches.pop().unwrap_or(seen)),
                Step::Include { directive, target } => {
                    let (outermost, route) = place(directive);
                    let choice = match target {
                        Some(target) => self.include(target, outermost, route),
                        None => self.computed_include((id, directive), outermost, route),
                    };
                    choices.push((directive, choice));
                }
                Step::Change { directive, name } => {
                    choices.extend(self.note_change(name, (id, directive)).then_some((directive, Choice::Mark)));
                }
            }
        }
        for &site in self.conditions.iter().filter(|site| site.0 == id) {
            let (outermost, route) = place(site.1);
            if let Some(Computed::Condition(condition)) = self.outcome(site, outermost, route) {
                choices.push((site.1, Choice::Condition(condition)));
            }
        }
        self.at.open.pop();
        if is_suppressed {
            self.at.seen.truncate(seen);
        }
        let is_once = self.is_once_by_macro(&outline);
        let key = choices.iter().fold(hash::mix(is_once.into(), id.0.into()), |key, (at, choice)| {
            choice.mix_into(hash::mix(key, *at as u64))
        });
        let write = || edits::text(self.preprocessor, id, &outline, is_once, choices);
        self.planner.texts.entry(key).or_insert_with(write).clone()
    }

    fn include(&mut self, target: FileId, outermost: Site, route: u64) -> Choice {
        let outline = self.outline(target);
        let open = self.at.open.iter().filter(|&&open| open == target.0).count() as u32;
        if outline.is_faulty || !self.preprocessor.files.is_embedded(target) {
            Choice::Keep
        } else if self.is_guarded(&outline) && self.at.seen.contains(&outline.original.0) {
            Choice::Omit
        } else if open > self.preprocessor.deepest_nesting(target) || self.is_exhausted() {
            Choice::TooDeep
        } else {
            Choice::Inline(self.text(target, Some(outermost), route))
        }
    }

    fn is_exhausted(&self) -> bool {
        self.at.inclusions > MOST_INCLUSIONS || self.at.open.len() > limits::INCLUDE_DEPTH
    }

    /// Gives what `leave_branch` takes.
    fn enter_branch(&mut self) -> usize {
        self.at.branches_entered += 1;
        self.at.branches.push(self.at.branches_entered);
        self.at.seen.len()
    }

    fn leave_branch(&mut self, seen: usize) {
        self.at.branches.pop();
        self.at.seen.truncate(seen);
    }

    /// Whether the reader met a `_Pragma("once")` that is not written out in the file.
    fn is_once_by_macro(&self, outline: &Outline) -> bool {
        !outline.spells_once() && self.preprocessor.is_once(outline.original)
    }

    fn is_guarded(&self, outline: &Outline) -> bool {
        let stays_defined = |(guard, _)| self.at.undefined.is_empty() || !self.at.undefined.contains(&guard);
        outline.is_once || self.is_once_by_macro(outline) || outline.guard.is_some_and(stays_defined)
    }

    fn outline(&mut self, id: FileId) -> Rc<Outline> {
        let Planner { outlines, watched, .. } = &mut *self.planner;
        if outlines.len() <= id.0 as usize {
            outlines.resize(id.0 as usize + 1, None);
        }
        outlines[id.0 as usize].get_or_insert_with(|| Rc::new(Outline::new(self.preprocessor, id, watched))).clone()
    }
}

impl Choice {
    fn mix_into(&self, key: u64) -> u64 {
        match self {
            Self::Keep => hash::mix(key, 0),
            Self::Omit => hash::mix(key, 1),
            Self::TooDeep => hash::mix(key, 2),
            Self::Mark => hash::mix(key, 3),
            Self::Inline(text) => hash::mix(key, text.hash),
            Self::Condition(condition) => hash::mix(hash::mix(key, 4), condition.0.into()),
            Self::Select(arms, _) => {
                arms.iter().fold(key, |key, (test, choice)| choice.mix_into(hash::mix_str(key, test)))
            }
        }
    }
}
