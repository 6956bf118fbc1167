//! The C preprocessor: translation phase 4.
//!
//! Tokens are pulled one at a time from the stack in `cursor`, and `next` has the macros among them expanded.
//!
//! Beside tokens, the reader is told of two things that it may act on: a branch that was skipped, which it may
//! `explore`, and a header whose effect it may have recorded for an earlier module (see `history`).

#[cfg(feature = "wgsl")]
mod alone;
mod assume;
mod budget;
mod choice;
mod computed;
mod conditional;
mod cursor;
mod definition;
mod directive;
mod expand;
mod explore;
mod files;
mod history;
mod include;
mod makers;
mod outside;
mod pieces;
mod pragma;
mod predefined;
mod substitute;
mod system;
#[cfg(test)]
mod tests;
mod trace;
mod values;
#[cfg(feature = "pipelines")]
mod words;

use std::ops::RangeInclusive;
use std::rc::Rc;

#[cfg(feature = "wgsl")]
pub use alone::{Expanded, Run, Word, expand};
pub use assume::Switch;
pub use choice::{Free, Scenario};
pub use computed::{Computed, ComputedInclude, Site, UsedMacro};
pub use files::{FileId, Header};
pub use makers::Maker;
pub use pieces::{pieces, spell_pieces};
pub use pragma::{LAYOUT_FLAGS, UNKNOWN_PACK};
pub use predefined::predefined;
pub use substitute::quote;
pub use system::is_cuda_header;
#[cfg(feature = "nvcc")]
pub use system::is_system_header;
pub use trace::Depends;
#[cfg(feature = "pipelines")]
pub use {system::is_standard_header, words::words};

use self::budget::{Budget, cost};
use self::choice::Consulted;
use self::computed::MacroSets;
use self::conditional::Conditional;
use self::cursor::{Cursor, Origin};
use self::definition::Macro;
use self::explore::Exploration;
use self::files::Files;
use self::outside::Listed;
use self::pragma::Saved;
use self::trace::Node;
use crate::base::{Diagnostic, Loader, Map, Span, Warning, hash};
use crate::front::c::{Column, Counter, Kind, LexedFile, Mark, State, Symbol, Symbols, Target, Token, flag, symbol};

/// Reads any number of modules of one language, one after the other, and shares its work between them.
pub struct Preprocessor<'a> {
    pub symbols: Symbols,
    pub state: State,
    pub files: Files<'a>,
    pub target: Target,
    /// The warnings of this module.
    pub warnings: Vec<Diagnostic>,
    /// What stopped this module. From then on every token is `End`.
    pub error: Option<Diagnostic>,
    pub computed_includes: Vec<ComputedInclude>,
    /// How many macro calls have been replaced so far, and how many conditionals were met inside declarations.
    pub expansions: u64,
    /// For the reader to set.
    pub is_between_declarations: bool,
    /// Whether the scenario has free macros.
    pub is_traced: bool,

    /// Whether no compiler comes after it that could find a header.
    needs_all_headers: bool,
    cursor: Cursor,
    suspended: Vec<Cursor>,
    frames: Vec<Frame>,
    conditionals: Vec<Conditional>,
    /// The spacing of a replaced macro's name, which goes to the next token.
    carried_flags: u16,
    /// Above zero while arguments are collected or expanded, when the reader cannot be told of anything.
    nesting: usize,
    in_condition: bool,
    /// Whether a name may be one of the macros that are defined on demand.
    asks_outside: bool,
    /// By the current test.
    consulted: Vec<Consulted>,
    /// While the reader steps over a body: how many braces deep it is.
    body_depth: i32,
    budget: Budget,
    /// While an include's operand is expanded: the ids of the macros that were replaced.
    traced: Option<Vec<u32>>,
    /// Whether any `__has_include` found a header of the user's. `None` if there was none since this was cleared.
    probe_found: Option<bool>,

    /// Arenas, indexed from 1 by `state`.
    macros: Vec<Rc<Macro>>,
    saved: Vec<Saved>,
    macro_sets: MacroSets,
    nodes: Vec<Node>,
    /// In a traced reading: where the current declaration has names and conditionals that depend on a choice.
    pub unsettled: Vec<RangeInclusive<u32>>,
    makers: Vec<Maker>,
    outside: Map<Symbol, Listed>,
    /// The state with nothing but the built-in macros.
    pristine: Mark,

    history: Option<u64>,
    scenario: Rc<Scenario>,
    exploration: Option<Exploration>,
    /// How often each branch was explored in this module.
    visits: Map<u32, u32>,
}

/// A file being read.
struct Frame {
    id: FileId,
    file: Rc<LexedFile>,
    /// The index of the directive being carried out, which for all but the top frame is an `#include`.
    directive: usize,
    /// Whether the module has read the file before, so that its text takes from the budget and adds nothing.
    is_repeat: bool,
    /// What `#line` has made of `__LINE__` and `__FILE__`.
    line_offset: i64,
    name: Option<Symbol>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(target: Target, loader: &'a dyn Loader) -> Self {
        let mut preprocessor = Self {
            symbols: Symbols::new(target.dialect.keywords),
            state: State::default(),
            files: Files::new(loader, target.is_cpp()),
            target,
            warnings: Vec::new(),
            error: None,
            computed_includes: Vec::new(),
            expansions: 0,
            cursor: Cursor { tokens: Rc::new([]), at: 0, end: 0, origin: Origin::Isolated },
            suspended: Vec::new(),
            frames: Vec::new(),
            conditionals: Vec::new(),
            carried_flags: 0,
            nesting: 0,
            in_condition: false,
            body_depth: 0,
            budget: Budget::new(),
            traced: None,
            probe_found: None,
            macro_sets: MacroSets::default(),
            macros: Vec::new(),
            saved: Vec::new(),
            pristine: Mark::default(),
            history: None,
            scenario: Rc::default(),
            nodes: Vec::new(),
            unsettled: Vec::new(),
            makers: Vec::new(),
            outside: Map::default(),
            consulted: Vec::new(),
            asks_outside: false,
            is_between_declarations: true,
            is_traced: false,
            needs_all_headers: false,
            exploration: None,
            visits: Map::default(),
        };
        preprocessor.define_builtins();
        preprocessor.pristine = preprocessor.state.mark();
        preprocessor
    }

    /// Forgets the last module.
    pub fn begin_module(&mut self, scenario: &Scenario) {
        self.unwind(0, 0);
        self.state.roll_back(self.pristine);
        self.conditionals.clear();
        self.warnings.clear();
        self.computed_includes.clear();
        self.unsettled.clear();
        self.visits = Map::default();
        self.error = None;
        self.budget = Budget::new();
        (self.scenario, self.is_traced) = (Rc::new(scenario.clone()), scenario.free != Free::First);
        self.history = Some(hash::of(scenario));
        self.assume_due(|_, since| since == 0);
    }

    /// Goes on with another file of the same module, once the last has ended.
    pub fn begin_file(&mut self, id: FileId) {
        self.end_history_after_text();
        self.unwind(0, 0);
        self.enter(id);
    }

    /// The next token after macro expansion.
    pub fn next(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            if !matches!(token.kind, Kind::Name) {
                return token;
            }
            if self.asks_outside {
                self.define_outside_macro(token.symbol);
                if !self.in_condition && self.doubt(token.symbol) == Some(outside::Freedom::Value) {
                    // No constant is made of a value that may be another.
                    return token;
                }
            }
            if self.in_condition {
                if !token.is(symbol::DEFINED) {
                    self.consulted.push(Consulted::Value(token.symbol));
                }
            } else if self.is_traced {
                self.trace_name(token);
            }
            if self.state.get(Column::Makers, token.symbol.0) != 0 {
                self.note_missed_kernels(token);
            }
            let id = self.state.get(Column::Macro, token.symbol.0);
            if id == 0 || token.has(flag::PAINTED) || !self.expand(&mut token, id) {
                return token;
            }
        }
    }

    /// Like `next`, for a reader that is `depth` braces deep in a body and cares for nothing but its end. A fold that
    /// cannot hold that end comes as one token: see [`fold_depth`](Self::fold_depth).
    pub fn next_in_body(&mut self, depth: i32) -> Token {
        self.body_depth = if self.state.counter(Counter::WatchBodies) == 0 { depth } else { 0 };
        let token = self.next();
        self.body_depth = 0;
        token
    }

    /// What the fold just returned adds to the depth of braces.
    pub fn fold_depth(&self, fold: Token) -> i32 {
        self.frame().file.folds[fold.index()].net
    }

    fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    fn macro_by_id(&self, id: u32) -> &Rc<Macro> {
        &self.macros[id as usize - 1]
    }

    /// The place of a token in its file. For one that a macro made, the macro's name.
    pub fn span(&self, token: Token) -> Span {
        self.files.span(token.position)
    }

    /// Adds a warning, unless it is about a branch that the compiler does not see.
    pub fn warn(&mut self, kind: Warning, message: impl Into<String>, span: Span) {
        self.report(Diagnostic::warning(kind, message).at(span));
    }

    pub fn report(&mut self, warning: Diagnostic) {
        self.budget.owe(cost::EVENT + warning.message.len() / cost::BYTES_PER_TOKEN);
        if self.exploration.is_none() && self.error.is_none() {
            self.warnings.push(warning);
        }
    }

    /// Stops the module, and adds the macros and includes that led here.
    pub fn fail(&mut self, mut error: Diagnostic) {
        const SHOWN: usize = 5;
        let macros = self.definitions_behind(error.span.as_ref()).into_iter();
        let macros = macros.map(|at| (self.files.span(at), "in the expansion of this macro"));
        let including = self.frames.iter().take(self.frames.len().saturating_sub(1));
        let includes = including
            .map(|frame| (frame.file.directive_span(&frame.file.directives[frame.directive]), "included from here"));
        for (span, label) in macros.take(SHOWN).chain(includes.take(2 * SHOWN)) {
            let mut shown = error.span.iter().chain(error.related.iter().map(|(known, _)| known));
            if !shown.any(|known| known.place() == span.place()) {
                error = error.related(span, label);
            }
        }
        self.error.get_or_insert(error);
        self.cursor.at = self.cursor.end;
    }
}
