//! Planning a module's self-contained program: which file goes in place of each `#include`.
//!
//! The driver may take other branches than the reader did, so conditionals and guards stay in the text and every
//! include under any branch is put in place. A guarded header is left out only where it is certain to have been seen.

mod glue;
mod minify;
mod outline;

use std::rc::Rc;
use std::sync::Arc;

pub use minify::minify;

use self::outline::{Outline, Step};
use crate::diagnostic::Diagnostic;
use crate::hash::{self, Map, Set};
use crate::lex::Symbol;
use crate::limits;
use crate::model::{Edit, Text};
use crate::preprocess::{ComputedInclude, FileId, Header, Preprocessor, Site};

/// Keeps what the modules of one reader have in common.
#[derive(Default)]
pub struct Planner {
    outlines: Vec<Option<Rc<Outline>>>,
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
    /// `#include NAME`, where branches define `NAME` as different headers. The last is for all other cases.
    Select(Symbol, Vec<(Symbol, Choice)>, Box<Choice>),
    /// A definition of such a `NAME`, which has to leave a number behind for `#if` to test.
    Mark,
}

/// The walk over one module's includes.
struct Walk<'w, 'p> {
    planner: &'w mut Planner,
    preprocessor: &'w mut Preprocessor<'p>,
    by_route: Map<(Site, u64), FileId>,
    by_site: Map<Site, FileId>,
    /// For each macro that is the whole operand of an include, the headers that branches have defined it as.
    alternatives: Map<Symbol, Vec<Header>>,
    undefined: Set<Symbol>,
    open: Vec<u32>,
    /// The guarded files that have been included for certain, if the compiler comes to this point at all.
    seen: Vec<u32>,
    inclusions: usize,
}

const MOST_INCLUSIONS: usize = 200_000;

impl Planner {
    /// The prelude and the text of the module that the preprocessor has just read.
    pub fn plan(
        &mut self,
        preprocessor: &mut Preprocessor<'_>,
        defines: &str,
        includes: FileId,
        file: FileId,
    ) -> Result<(Arc<Text>, Arc<Text>), Diagnostic> {
        let mut walk = Walk::new(self, preprocessor);
        let (forced, text) = (walk.text(includes, None, 0), walk.text(file, None, 0));
        if walk.inclusions > MOST_INCLUSIONS || forced.length + text.length > limits::PROGRAM_SIZE {
            let message =
                format!("with its includes in place, the module is larger than {} MiB", limits::PROGRAM_SIZE >> 20);
            return Err(Diagnostic::error(message).at(crate::source::Span::new(&text.file, 0, 0)));
        }
        let prelude = self.preludes.entry(hash::mix_str(forced.hash, defines)).or_insert_with(|| {
            let include = (!forced.file.text.is_empty()).then_some(forced);
            let edit = Edit { start: 0, end: 0, glue: defines.to_owned(), include };
            Text::new(crate::source::SourceFile::in_memory("", String::new()), vec![edit])
        });
        Ok((prelude.clone(), text))
    }
}

impl<'w, 'p> Walk<'w, 'p> {
    fn new(planner: &'w mut Planner, preprocessor: &'w mut Preprocessor<'p>) -> Self {
        let (mut by_route, mut by_site, mut alternatives) = (Map::default(), Map::default(), Map::default());
        for &ComputedInclude { site, outermost, route, target } in &preprocessor.computed_includes {
            by_route.insert((outermost, route), target);
            by_site.insert(site, target);
            if let [name] = *preprocessor.files.get(site.0).file.directives[site.1].tokens {
                alternatives.insert(name.symbol, Vec::new());
            }
        }
        let (undefined, open, seen) = Default::default();
        Self { planner, preprocessor, by_route, by_site, alternatives, undefined, open, seen, inclusions: 0 }
    }

    /// One inclusion of a file, reached by this route from a directive of the outermost file.
    fn text(&mut self, id: FileId, outermost: Option<Site>, route: u64) -> Arc<Text> {
        let outline = self.outline(id);
        self.inclusions += 1;
        self.undefined.extend(&outline.undefined);
        self.open.push(id.0);
        if self.is_guarded(&outline) {
            self.seen.push(outline.original.0);
        }
        // What a header includes is only certain if its guard lets the compiler in at some time.
        let is_suppressed =
            matches!(outline.guard, Some((_, directive)) if self.preprocessor.was_suppressed(id, directive));
        let (seen, mut branches, mut choices) = (self.seen.len(), Vec::new(), Vec::new());
        for step in &outline.steps {
            match *step {
                Step::Enter => branches.push(self.seen.len()),
                Step::Leave => self.seen.truncate(branches.pop().unwrap_or(seen)),
                Step::Include { directive, target } => {
                    let route = if outermost.is_some() { ComputedInclude::descend(route, directive) } else { 0 };
                    let outermost = outermost.unwrap_or((id, directive));
                    let choice = match target {
                        Some(target) => self.include(target, outermost, route),
                        None => self.computed_include((id, directive), outermost, route),
                    };
                    choices.push((directive, choice));
                }
                Step::Define { directive, name, header } => {
                    if let Some(alternatives) = self.alternatives.get_mut(&name) {
                        alternatives.extend(header.filter(|header| !alternatives.contains(header)));
                        choices.push((directive, Choice::Mark));
                    }
                }
            }
        }
        self.open.pop();
        if is_suppressed {
            self.seen.truncate(seen);
        }
        let key = choices
            .iter()
            .fold(hash::mix(0, id.0.into()), |key, (at, choice)| choice.mix_into(hash::mix(key, *at as u64)));
        let preprocessor = &*self.preprocessor;
        self.planner.texts.entry(key).or_insert_with(|| glue::text(preprocessor, id, &outline, choices)).clone()
    }

    fn include(&mut self, target: FileId, outermost: Site, route: u64) -> Choice {
        let outline = self.outline(target);
        let open = self.open.iter().filter(|&&open| open == target.0).count() as u32;
        if outline.is_faulty {
            Choice::Keep
        } else if self.is_guarded(&outline) && self.seen.contains(&outline.original.0) {
            Choice::Omit
        } else if open > self.preprocessor.deepest_nesting(target) || self.is_exhausted() {
            Choice::TooDeep
        } else {
            Choice::Inline(self.text(target, Some(outermost), route))
        }
    }

    fn is_exhausted(&self) -> bool {
        self.inclusions > MOST_INCLUSIONS || self.open.len() > limits::INCLUDE_DEPTH
    }

    fn computed_include(&mut self, site: Site, outermost: Site, route: u64) -> Choice {
        let Some(&as_read) = self.by_route.get(&(outermost, route)).or_else(|| self.by_site.get(&site)) else {
            return Choice::Keep;
        };
        let (name, headers) = match *self.preprocessor.files.get(site.0).file.directives[site.1].tokens {
            [name] => (name.symbol, self.alternatives.get(&name.symbol).cloned().unwrap_or_default()),
            _ => return self.include(as_read, outermost, route),
        };
        let (seen, mut others) = (self.seen.len(), Vec::new());
        for header in headers {
            let Preprocessor { files, symbols, .. } = &mut *self.preprocessor;
            let choice = match files.resolve(site.0, header, symbols) {
                Some(Ok(target)) if target == as_read => continue,
                Some(Ok(target)) => self.include(target, outermost, route),
                _ => Choice::Keep,
            };
            self.seen.truncate(seen);
            others.push((header.spelling, choice));
        }
        let as_read = self.include(as_read, outermost, route);
        if others.is_empty() {
            return as_read;
        }
        self.seen.truncate(seen);
        Choice::Select(name, others, Box::new(as_read))
    }

    fn is_guarded(&self, outline: &Outline) -> bool {
        outline.is_once
            || matches!(outline.guard, Some((guard, _)) if self.undefined.is_empty() || !self.undefined.contains(&guard))
    }

    fn outline(&mut self, id: FileId) -> Rc<Outline> {
        let outlines = &mut self.planner.outlines;
        if outlines.len() <= id.0 as usize {
            outlines.resize(id.0 as usize + 1, None);
        }
        outlines[id.0 as usize].get_or_insert_with(|| Rc::new(Outline::new(self.preprocessor, id))).clone()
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
            Self::Select(_, others, as_read) => others
                .iter()
                .fold(as_read.mix_into(key), |key, (header, choice)| choice.mix_into(hash::mix(key, header.0.into()))),
        }
    }
}
