//! The parts of a kernel's head that no choice can change. They need no further reading, and outlast the bound on those.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Reader;
use crate::front::c::declarations::tokens::{group_length, top_level};
use crate::front::c::{Head, Token, symbol};
use crate::ir::{Arg, Kernel};

type Positions = RangeInclusive<u32>;

#[derive(Clone, Default)]
pub struct Settled {
    /// For each of the first arguments whose place in the list is sure: whether its type is too.
    pub args: Vec<bool>,
    /// Whether those are all that there can be.
    pub list: bool,
    /// All outside the list.
    pub attributes: bool,
}

impl Settled {
    pub fn has_all_args(&self) -> bool {
        self.list && !self.args.contains(&false)
    }

    /// Whether all is settled that is known of the kernel.
    pub fn covers(&self, kernel: &Kernel) -> bool {
        let is_covered = |(arg, at): (&Arc<Arg>, usize)| {
            self.args.get(at) == Some(&true) || arg.payload().lacks_size() && at < self.args.len()
        };
        self.list
            && kernel.args.iter().zip(0..).all(is_covered)
            && (self.attributes || (kernel.work_group_size.is_none() && kernel.launch_bounds.is_none()))
    }
}

impl Reader<'_> {
    /// For the tokens of a head, of which those at the `unsettled` positions depend on a choice.
    pub(super) fn settled(&self, tokens: &[Token], head: &Head, unsettled: &[Positions]) -> Settled {
        let is_name = |token: &Token| token.position == head.name_token.position && token.is(head.name_token.symbol);
        let rest = &tokens[tokens.iter().position(is_name).unwrap_or(0)..];
        let list = &rest[rest.iter().position(|token| token.is(symbol::OPEN_PAREN)).unwrap_or(0)..];
        let list @ [open, inside @ .., close] = &list[..group_length(list).unwrap_or(0)] else {
            return Settled::default();
        };
        let attributes = unsettled.iter().all(|it| open.position < *it.start() && *it.end() < close.position);
        if !self.preprocessor.does_all_depend() && self.is_settled(list, unsettled) == Some(true) {
            return Settled { args: vec![true; head.args.len()], list: true, attributes };
        }
        let commas = top_level(inside).filter(|&at| inside[at].is(symbol::COMMA));
        let ends = Vec::from_iter(commas.map(|at| at + 1).chain([inside.len() + 1]));
        if ends.len() != head.args.len().max(1) {
            return Settled::default();
        }
        let parameters = [0].iter().chain(&ends).zip(&ends).map(|(&start, &end)| &list[start..=end]);
        let args = Vec::from_iter(parameters.map_while(|parameter| self.is_settled(parameter, unsettled)));
        Settled { list: args.len() == ends.len(), args, attributes }
    }

    /// For parameters with the punctuators around them. `None` if there might be another number of them.
    fn is_settled(&self, tokens: &[Token], unsettled: &[Positions]) -> Option<bool> {
        let [before, words @ .., after] = tokens else { return None };
        let (first, last) = (before.position, after.position);
        let is_in_place = || {
            self.is_written(before)
                && self.is_written(after)
                && words.iter().all(|it| first < it.position && it.position < last)
        };
        (unsettled.is_empty() || is_in_place()).then_some(())?;
        let mut inside = unsettled.iter().filter(|it| *it.start() <= last && first <= *it.end());
        // A macro that has left no token, or a conditional, may add parameters.
        inside.clone().all(|it| words.iter().any(|word| word.position == *it.start())).then_some(())?;
        Some(inside.next().is_none() && (!self.preprocessor.does_all_depend() || self.has_built_in_type(words)))
    }

    /// Whether a token stands in a file as it is, and comes from no macro.
    fn is_written(&self, token: &Token) -> bool {
        let file = self.preprocessor.files.at(token.position);
        file.text()[(token.position - file.base) as usize..].starts_with(token.spelling(&self.preprocessor.symbols))
    }

    fn has_built_in_type(&self, parameter: &[Token]) -> bool {
        let (target, symbols) = (self.preprocessor.target, &self.preprocessor.symbols);
        let is_built_in = |word: &Token| (target.dialect.builtin_type)(word.spelling(symbols), target).is_some();
        let without_name = match parameter {
            [ty @ .., _] if ty.iter().any(|word| word.keyword.is_type_word() || is_built_in(word)) => ty,
            _ => parameter,
        };
        without_name.iter().all(|word| !word.is_identifier() || is_built_in(word))
    }
}
