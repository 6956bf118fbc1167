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
    /// By symbol: whether an earlier conditional that may define something tested this name.
    Tested,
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
    /// By scope: the list of other scopes that lookup continues in.
    Using,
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
