//! Kernels in branches that are not taken.
//!
//! A skipped branch is explored in place, with the macros and types of that moment. Those may be others in a
//! configuration that switches it on: an earlier conditional may choose between `typedef float real` and `typedef double
//! real`. So a signature that depends on any choice is taken from a reading with the branch switched on, and keeps only
//! what holds however the other choices go.

use std::rc::Rc;

use super::readings::{Readings, forget_type, place};
use super::split::Pending;
use super::{Found, Reader};
use crate::base::{Diagnostic, Set, Warning};
use crate::front::c::preprocess::{Free, Maker, Switch};
use crate::front::c::{Column, Scenario, Token, symbol};
use crate::ir::Kernel;

/// The most tokens before a branch that may be the beginning of a kernel in it, such as `template <…> static`.
const LONGEST_PREFIX: usize = 64;

impl Reader<'_> {
    pub(super) fn skipped_branch(&mut self) {
        let pending = &self.pending;
        let is_nested = pending.parens > 0 || !pending.records.is_empty() || pending.tokens.len() > LONGEST_PREFIX;
        let ends_head = |last: &Token| last.is(symbol::CLOSE_PAREN) && pending.kernel.is_some();
        if is_nested {
            if self.preprocessor.skipped_branch_has_keyword() {
                self.explore(Pending::default());
            }
        } else if pending.kernel.is_some() || self.preprocessor.skipped_branch_may_make_kernel() {
            // After a whole head, a branch with the keyword holds the body and then another kernel.
            let starts_over =
                pending.tokens.last().is_some_and(ends_head) && self.preprocessor.skipped_branch_has_keyword();
            self.explore(if starts_over { Pending::default() } else { pending.clone() });
        }
    }

    /// Reads the branch that was just skipped, as the continuation of `prefix`.
    pub(super) fn explore(&mut self, prefix: Pending) {
        if !self.preprocessor.begin_exploration() {
            return;
        }
        let (pending, blocks, first) =
            (std::mem::replace(&mut self.pending, prefix), self.blocks.clone(), self.kernels.len());
        let expansions = self.preprocessor.expansions;
        self.declarations();
        self.complete_types(first);
        self.preprocessor.end_exploration();
        (self.pending, self.blocks, self.preprocessor.expansions) = (pending, blocks, expansions);
    }

    /// Marks the kernel just found to be settled, unless nothing that a branch could change is in its head.
    pub(super) fn note_switch(&mut self, switch: Option<(Rc<Switch>, bool)>, has_macros: bool, head: &[Token]) {
        let (Some(_), Some(found)) = (&switch, self.kernels.last_mut()) else { return };
        let state = &self.preprocessor.state;
        let is_declared = |token: &Token| {
            token.is_identifier()
                && token.spelling(&self.preprocessor.symbols) != &*found.kernel.name
                && [Column::Name, Column::Tag].iter().any(|&column| state.get(column, token.symbol.0) != 0)
        };
        let is_redefined = |token: &Token| {
            (token.is_identifier() || token.keyword.is_type_word()) && self.preprocessor.is_own_macro(token.symbol)
        };
        let is_open = has_unknown(&found.kernel) || head.iter().any(is_redefined);
        let is_scoped = !self.blocks.is_empty() || head.iter().any(|token| token.is(symbol::SCOPE));
        let has_more = !found.kernel.shared.is_empty() || !found.kernel.constants.is_empty();
        if has_macros || is_open || is_scoped || has_more || head.iter().any(is_declared) {
            found.switch = switch;
        }
    }

    /// Lists the kernels that the active text would make with the macros of these skipped branches.
    pub(super) fn add_missed_kernels(
        &mut self,
        makers: Vec<Maker>,
        kernels: &mut Vec<Found>,
        readings: &mut Readings<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) {
        let mut known = Set::from_iter(kernels.iter().take_while(|_| !makers.is_empty()).map(|it| place(&it.kernel)));
        for Maker { switch, condition, .. } in makers {
            let Some(reading) = self.read_again(&switched_on(&switch), readings) else {
                let message = format!("the kernels that macros would make under `{condition}` are not listed");
                return warnings.push(Diagnostic::warning(Warning::UnreadKernel, message));
            };
            for found in reading.kernels.iter().filter(|found| known.insert(place(&found.kernel))) {
                let kernel = Kernel { condition: Some(condition.clone()), ..found.kernel.clone() };
                kernels.push(Found { kernel, switch: Some((switch.clone(), true)), ..found.clone() });
            }
        }
    }

    pub(super) fn settle_inactive(&mut self, kernels: &mut [Found], readings: &mut Readings<'_>) {
        let exploring = Scenario { reports_branches: true, free: Free::All, ..Scenario::default() };
        for found in kernels {
            let Some((switch, is_stale)) = found.switch.take() else { continue };
            let explored =
                (!is_stale || switch.gives_values()).then(|| self.read_again(&exploring, readings)).flatten();
            let traced = explored.as_ref().and_then(|reading| reading.kernel(&found.kernel));
            found.kernel.constants = traced.map(|it| it.kernel.constants.clone()).unwrap_or_default();
            let is_sound = !is_stale && traced.is_some_and(|it| !self.has_choices(it));
            // Only the trace tells whether `#if A == B` gives `A` one value.
            let switch = traced.and_then(|it| it.switch.clone()).map_or(switch, |(traced, _)| traced);
            let has_values = found.kernel.constants.iter().all(|constant| constant.value.is_ok());
            if is_sound && has_values && !(switch.gives_values() && has_unknown(&found.kernel)) {
                continue;
            }
            let (scenario, kernel) = (switched_on(&switch), &mut found.kernel);
            match self.read_again(&scenario, readings).as_ref().and_then(|reading| reading.kernel(kernel)) {
                Some(fresh) => {
                    *kernel = Kernel { condition: kernel.condition.take(), ..fresh.kernel.clone() };
                    self.keep_what_holds(kernel, false, &scenario, readings);
                }
                None if is_sound => {}
                None => {
                    let trace = traced.filter(|_| !is_stale).map(|it| it.trace.clone()).unwrap_or_default();
                    self.keep_common(kernel, &kernel.clone(), None, &trace, symbol::EMPTY);
                    kernel.shared.iter_mut().for_each(forget_type);
                }
            }
        }
    }

    /// Whether a kernel depends on any test but those that lead to it.
    fn has_choices(&self, Found { kernel, trace, .. }: &Found) -> bool {
        let around = Set::from_iter(self.preprocessor.choices(trace.around).map(|choice| choice.place));
        let body = self.preprocessor.choices(trace.body).filter(|_| !kernel.shared.is_empty());
        self.preprocessor.choices(trace.head).chain(body).any(|choice| !around.contains(&choice.place))
    }
}

fn switched_on(switch: &Rc<Switch>) -> Scenario {
    Scenario { free: Free::All, switch: switch.clone(), ..Scenario::default() }
}

fn has_unknown(kernel: &Kernel) -> bool {
    kernel.incomplete.is_some() || kernel.args.iter().any(|arg| arg.payload().lacks_size())
}
