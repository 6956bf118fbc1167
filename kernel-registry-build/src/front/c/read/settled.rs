//! The parts of a kernel's head that no choice can change. They need no further reading, and outlast the bound on those.

use std::sync::Arc;

use super::Reader;
use crate::front::c::declarations::tokens::{group_length, top_level};
use crate::front::c::{Token, symbol};
use crate::ir::{Arg, Kernel};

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
    /// In a traced reading, for the head that has just been read. It has this name and so many arguments.
    pub(super) fn settled(&self, head: &[Token], name: Token, count: usize) -> Settled {
        let unsettled = &self.preprocessor.unsettled;
        let after_name = head.iter().position(|token| token.position == name.position && token.is(name.symbol));
        let rest = &head[after_name.unwrap_or(0)..];
        let list = &rest[rest.iter().position(|token| token.is(symbol::OPEN_PAREN)).unwrap_or(0)..];
        let [open, inside @ .., close] = &list[..group_length(list).unwrap_or(0)] else { return Settled::default() };
        let commas = top_level(inside).filter(|&at| inside[at].is(symbol::COMMA));
        let ends = Vec::from_iter(commas.map(|at| at + 1).chain([inside.len() + 1]));
        if ends.len() != count.max(1) {
            return Settled::default();
        }
        let starts = [0].into_iter().chain(ends.iter().copied());
        let args = Vec::from_iter(starts.zip(&ends).map_while(|(start, &end)| self.is_settled(&list[start..=end])));
        let attributes = unsettled.iter().all(|it| open.position < *it.start() && *it.end() < close.position);
        Settled { list: args.len() == ends.len(), args, attributes }
    }

    /// For a parameter with the punctuators around it. `None` if they might hold another number of parameters.
    fn is_settled(&self, tokens: &[Token]) -> Option<bool> {
        let [before, words @ .., after] = tokens else { return None };
        let (preprocessor, extent) = (&self.preprocessor, before.position..=after.position);
        let is_written = |token: &Token| {
            let span = preprocessor.span(*token);
            span.file.text[span.start as usize..].starts_with(token.spelling(&preprocessor.symbols))
        };
        let is_in_place =
            [before, after].into_iter().all(is_written) && words.iter().all(|it| extent.contains(&it.position));
        (is_in_place || preprocessor.unsettled.is_empty()).then_some(())?;
        let mut inside =
            preprocessor.unsettled.iter().filter(|it| it.start() <= extent.end() && extent.start() <= it.end());
        // A macro that has left no token, or a conditional, may add parameters.
        inside.clone().all(|it| words.iter().any(|word| word.position == *it.start())).then_some(())?;
        let target = preprocessor.target;
        let is_built_in =
            |word: &Token| (target.dialect.builtin_type)(word.spelling(&preprocessor.symbols), target).is_some();
        let is_plain = match words {
            [ty @ .., name]
                if name.is_identifier() && ty.iter().any(|it| it.keyword.is_type_word() || is_built_in(it)) =>
            {
                ty
            }
            _ => words,
        }
        .iter()
        .all(|word| !word.is_identifier() || is_built_in(word));
        Some(inside.next().is_none() && (is_plain || !preprocessor.does_all_depend()))
    }
}
