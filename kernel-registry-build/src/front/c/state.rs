//! Everything that reading a module changes, in one table with an undo log.
//!
//! Macros, types and counters are all small integers here; what they stand for lives in arenas that only grow. So a
//! module, or a look into a branch that is not taken, is undone in time proportional to what it defined, and the effect
//! of a header can be recorded once and replayed for the next module.

/// A column of the table. Zero means "none" in each.
#[derive(Clone, Copy)]
pub enum Column {
    /// By symbol: the macro.
    Macro,
    /// By symbol: the definitions saved by `#pragma push_macro`.
    PushedMacro,

    /// By file identity: whether `#pragma once` was seen.
    Once,
    /// By file: the most times that it was open at once.
    Entered,
    /// By branch: for an `#ifndef`, whether it was ever taken.
    Branch,
    /// By [`Counter`].
    Counter,
    /// By scoped symbol: the type, constant, template or namespace.
    Name,
    /// By scoped symbol: the struct, union or enum.
    Tag,
    /// By scoped symbol: the attributes that the declarations of a tag leave to its definition.
    TagAttributes,
    /// By scope: the list of other scopes that lookup continues in.
    Using,
    /// By symbol: what `##` last made it of, as the symbol of a text.
    Pieces,
    /// By symbol: whether it has stood where a function's declaration has its name.
    Function,
    /// By symbol: whether an `#error` was reached after a test of it.
    Needed,
    /// By symbol: whether an `#undef` has settled that there is no such macro.
    Undefined,
    /// By symbol: a list of the skipped branches in which the macro would make kernels.
    Makers,
    /// By symbol, in a traced reading: how many `#define`s and `#undef`s of it were passed, taken or not.
    Passed,
    /// By symbol, in a traced reading: what the macro depends on, and what the declared name does.
    MacroDepends,
    NameDepends,
    /// By symbol, in a traced reading: a list of the choices that were made for want of the macro.
    Choices,
    /// By symbol: whether a mention of it means dynamic shared memory.
    DynamicShared,
}

const COLUMNS: usize = Column::DynamicShared as usize + 1;

#[derive(Clone, Copy)]
pub enum Counter {
    /// `__COUNTER__`.
    Expansions,
    /// Set once a macro exists that makes it unsafe to step over a body without expanding it.
    WatchBodies,
    /// Set once anything is marked in [`Column::DynamicShared`].
    DynamicShared,
    /// The top of the `#pragma pack` stack.
    Pack,
    /// Set once something is in force that changes layouts in a way that is not followed.
    UnknownLayout,
    /// The most that the headers which were not read may have defined.
    Unread,
    /// Lists: of the files that were entered, the standard headers, the doubtful names that were tested, and the skipped
    /// branches whose macros would have made kernels here.
    Files,
    StandardHeaders,
    Doubts,
    MissedMakers,
    /// In a traced reading: each skipped branch that depends on a choice, and then what it depends on.
    Skipped,
    /// In a traced reading: what the current declaration depends on, and what all later ones do.
    Depends,
    AllDepend,
}

/// A point to roll back to.
#[derive(Clone, Copy, Default)]
pub struct Mark(usize);

/// The writes since a mark.
pub struct Changes(Box<[(u32, u32)]>);

#[derive(Default)]
pub struct State {
    cells: Box<[u32]>,
    /// The cell and the former value of each write.
    log: Vec<(u32, u32)>,
    /// The links of all lists: a value, and the rest of its list. A cell holds the number of the first link.
    links: Vec<(u32, u32)>,
}

impl State {
    #[inline(always)]
    pub fn get(&self, column: Column, row: u32) -> u32 {
        let cell = row as usize * COLUMNS + column as usize;
        if cell < self.cells.len() { self.cells[cell] } else { 0 }
    }

    pub fn set(&mut self, column: Column, row: u32, value: u32) {
        let cell = row as usize * COLUMNS + column as usize;
        if cell >= self.cells.len() {
            let mut cells = vec![0; (cell + 1) * 2].into_boxed_slice();
            cells[..self.cells.len()].copy_from_slice(&self.cells);
            self.cells = cells;
        }
        self.log.push((cell as u32, self.cells[cell]));
        self.cells[cell] = value;
    }

    #[inline(always)]
    pub fn counter(&self, counter: Counter) -> u32 {
        self.get(Column::Counter, counter as u32)
    }

    pub fn set_counter(&mut self, counter: Counter, value: u32) {
        self.set(Column::Counter, counter as u32, value);
    }

    pub fn push(&mut self, column: Column, row: u32, value: u32) {
        self.links.push((value, self.get(column, row)));
        self.set(column, row, self.links.len() as u32);
    }

    /// What was pushed to a cell, the latest first.
    pub fn list(&self, column: Column, row: u32) -> impl Iterator<Item = u32> {
        let link = |number: u32| Some(self.links[number.checked_sub(1)? as usize]);
        std::iter::successors(link(self.get(column, row)), move |&(_, rest)| link(rest)).map(|(value, _)| value)
    }

    pub fn append(&mut self, list: Counter, value: u32) {
        self.push(Column::Counter, list as u32, value);
    }

    pub fn values(&self, list: Counter) -> impl Iterator<Item = u32> {
        self.list(Column::Counter, list as u32)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    pub fn roll_back(&mut self, mark: Mark) {
        let mut writes = &self.log[mark.0..];
        while let [earlier @ .., (cell, former)] = writes {
            self.cells[*cell as usize] = *former;
            writes = earlier;
        }
        self.log.truncate(mark.0);
    }

    pub fn changes_since(&self, mark: Mark) -> Changes {
        Changes(self.log[mark.0..].iter().map(|&(cell, _)| (cell, self.cells[cell as usize])).collect())
    }

    pub fn writes_since(&self, mark: Mark) -> usize {
        self.log.len() - mark.0
    }

    pub fn replay(&mut self, changes: &Changes) {
        let mut at = self.log.len();
        self.log.extend_from_slice(&changes.0);
        let log = &mut self.log[..];
        while at < log.len() {
            let (cell, value) = log[at];
            log[at].1 = self.cells[cell as usize];
            self.cells[cell as usize] = value;
            at += 1;
        }
    }
}
