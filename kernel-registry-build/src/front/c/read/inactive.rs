//! Kernels in branches that are not taken.
//!
//! A skipped branch is explored in place, which is cheap and nearly always right. It is not when text before the
//! branch tests the same macro, say to choose between `typedef float real` and `typedef double real`. Then the module is
//! read again with the branch switched on. There is a bound on how often, which keeps the time linear; beyond it, such
//! a kernel is listed with its types unknown.

use super::split::Pending;
use super::{Found, Job, Reader, merge};
use crate::front::c::{Assumption, Column, Token, symbol};
use crate::ir::{Kernel, Shape, Type};

/// Further readings of one module.
const FRESH_READS: usize = 8;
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
        self.declarations();
        self.complete_types(first);
        self.preprocessor.end_exploration();
        (self.pending, self.blocks) = (pending, blocks);
    }

    /// Marks the kernel just found for a fresh read, unless nothing that a branch could change is in its head.
    pub(super) fn note_assumptions(&mut self, assumptions: Option<Vec<Assumption>>, has_macros: bool, head: &[Token]) {
        let (Some(assumptions), Some(found)) = (assumptions, self.kernels.last_mut()) else { return };
        let state = &self.preprocessor.state;
        let is_declared = |token: &Token| {
            token.is_identifier()
                && token.spelling(&self.preprocessor.symbols) != &*found.kernel.name
                && [Column::Name, Column::Tag].iter().any(|&column| state.get(column, token.symbol.0) != 0)
        };
        let is_unknown =
            found.kernel.incomplete.is_some() || found.kernel.args.iter().any(|arg| arg.payload().lacks_size());
        let is_scoped = !self.blocks.is_empty() || head.iter().any(|token| token.is(symbol::SCOPE));
        if has_macros || is_unknown || is_scoped || head.iter().any(is_declared) {
            found.assumptions = Some(assumptions);
        }
    }

    /// Replaces the doubtful signatures by those from fresh readings.
    pub(super) fn settle_inactive(&mut self, job: &Job, kernels: &mut [Found]) {
        let mut readings: Vec<(Vec<Assumption>, Vec<Found>)> = Vec::new();
        for Found { kernel, assumptions, .. } in kernels {
            let Some(assumptions) = assumptions.take() else { continue };
            if readings.len() < FRESH_READS && !readings.iter().any(|(known, _)| *known == assumptions) {
                let found = self.read(job, Some(&assumptions)).map(|_| std::mem::take(&mut self.kernels));
                let mut found = merge::kernels(found.unwrap_or_default(), self.preprocessor.target);
                found.sort_by(|a, b| identity(&a.kernel).cmp(&identity(&b.kernel)));
                readings.push((assumptions.clone(), found));
            }
            let reading = readings.iter().find(|(known, _)| *known == assumptions).map_or(&[][..], |(_, found)| found);
            match reading.binary_search_by(|found| identity(&found.kernel).cmp(&identity(kernel))) {
                Ok(index) => *kernel = Kernel { condition: kernel.condition.take(), ..reading[index].kernel.clone() },
                Err(_) => forget_types(kernel),
            }
        }
    }
}

fn identity(kernel: &Kernel) -> ((u64, u32), &str) {
    (kernel.span.place(), &kernel.name)
}

fn forget_types(kernel: &mut Kernel) {
    for arg in kernel.args.iter_mut().filter(|arg| !matches!(arg.ty.shape, Shape::Image | Shape::Sampler)) {
        *arg = arg.with_payload(Type::unknown(arg.payload().name.clone()));
    }
    (kernel.work_group_size, kernel.launch_bounds, kernel.shared) = (None, None, Vec::new());
}
