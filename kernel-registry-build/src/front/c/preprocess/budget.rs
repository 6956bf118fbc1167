//! Bounds the work that the size of the sources does not bound.
//!
//! A module begins with a budget, counted in tokens. Reading a file for the first time adds to it. Expanding a macro
//! or reading a file again takes from it, and so does whatever else these can repeat: a warning, a search for a header.

use super::Preprocessor;
use crate::base::{Diagnostic, limits};
use crate::front::c::Token;

/// What things cost, in tokens.
pub mod cost {
    /// A macro call, beside the tokens of its body.
    pub const CALL: usize = 4;
    /// A built-in macro's value, a pasted token or a directive, beside its text.
    pub const TEXT: usize = 16;
    /// Entering a file, looking for one, or warning.
    pub const EVENT: usize = 128;
    /// Of text that is made or copied, this many bytes count as a token.
    pub const BYTES_PER_TOKEN: usize = 4;
}

pub struct Budget {
    left: i64,
    /// The level to which the current macro call may bring it down.
    floor: i64,
    /// What the module's files have added.
    earned: i64,
    /// The size of the headers that explorations have read.
    pub explored_bytes: usize,
    /// How many searches for the macros that switch a branch on have found none.
    pub failed_searches: usize,
}

impl Budget {
    pub fn new() -> Self {
        Self { left: limits::EXPANDED_TOKENS, floor: 0, earned: 0, explored_bytes: 0, failed_searches: 0 }
    }

    /// For tokens that are read for the first time.
    pub fn earn(&mut self, tokens: usize) {
        let room = limits::MOST_EXPANDED_TOKENS - limits::EXPANDED_TOKENS - self.earned;
        let earned = room.min(tokens as i64 * limits::TOKENS_PER_SOURCE_TOKEN);
        if self.left >= 0 {
            (self.left, self.earned) = (self.left + earned, self.earned + earned);
        }
    }

    /// For a macro call, or a directive, that stands in a file and in no other call.
    #[inline(always)]
    pub fn begin_call(&mut self) {
        self.floor = if self.left > limits::TOKENS_PER_CALL { self.left - limits::TOKENS_PER_CALL } else { 0 };
    }

    /// Takes what the next `spend` is to answer for.
    pub fn owe(&mut self, tokens: usize) {
        if self.left > 0 {
            self.left = (self.left - tokens as i64).max(0);
        }
    }
}

impl Preprocessor<'_> {
    /// Stops the module if this is too much.
    #[inline(always)]
    pub(super) fn spend(&mut self, tokens: usize, cause: Token) {
        self.budget.left -= tokens as i64;
        if self.budget.left < self.budget.floor {
            self.refuse_expansion(cause);
        }
    }

    /// Like `spend`, for work that belongs to no macro call.
    pub(super) fn spend_on_text(&mut self, tokens: usize, cause: Token) {
        self.budget.begin_call();
        self.spend(tokens, cause);
    }

    pub fn is_exhausted(&self) -> bool {
        self.budget.left < 0
    }

    fn refuse_expansion(&mut self, cause: Token) {
        if self.error.is_none() {
            let message = if self.is_exhausted() {
                format!("macros and includes expand to more than {} million tokens", self.granted() / 1_000_000)
            } else {
                format!("a macro call expands to more than {} million tokens", limits::TOKENS_PER_CALL / 1_000_000)
            };
            let help = "look for a macro or a header that repeats itself at every level";
            self.fail(Diagnostic::error(message).at(self.span(cause)).help(help));
        }
        self.budget.left = -1;
    }

    fn granted(&self) -> i64 {
        limits::EXPANDED_TOKENS + self.budget.earned
    }
}
