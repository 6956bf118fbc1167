//! Macros that would make kernels if a skipped branch defined them, and that the active text calls.
//!
//! No exploration finds such a kernel, since the call stands in no skipped branch. The module is read again for it.

use std::rc::Rc;

use super::definition::{Form, Macro};
use super::explore::LOOKAHEAD;
use super::{Preprocessor, Switch};
use crate::front::c::declarations::tokens::group_length;
use crate::front::c::{Column, Counter, Kind, Symbol, Token, flag, symbol};

/// A skipped branch that defines such a macro.
#[derive(Clone)]
pub struct Maker {
    name: Symbol,
    /// Whether the macro is only another word for the kernel keyword.
    is_keyword: bool,
    /// Whether it only makes what its arguments do, as `#define IF_FP64(x) x` or a list of types to call a macro with.
    only_forwards: bool,
    pub switch: Rc<Switch>,
    pub condition: String,
}

impl Preprocessor<'_> {
    /// Once a module has been read.
    pub fn missed_makers(&self) -> Vec<Maker> {
        let mut all =
            Vec::from_iter(self.state.values(Counter::MissedMakers).map(|at| self.makers[at as usize].clone()));
        all.reverse();
        all
    }

    /// Those of the exploration that is about to end.
    pub(super) fn makers_of_exploration(&self) -> Vec<Maker> {
        let definitions = self.exploration.iter().flat_map(|it| &it.definitions).map(|&id| self.macro_by_id(id));
        let maker = |it: &Rc<Macro>| {
            let only_forwards = !it.body.iter().any(|token| self.leads_to_keyword(token));
            (!only_forwards || it.body.first()?.kind == Kind::Parameter).then_some(())?;
            let is_keyword =
                matches!(it.form, Form::Object) && !it.body.iter().any(|token| token.is(symbol::OPEN_BRACE));
            Some(Maker {
                name: it.name,
                is_keyword,
                only_forwards,
                switch: self.switch()?.0,
                condition: self.condition()?,
            })
        };
        definitions.filter_map(maker).collect()
    }

    fn leads_to_keyword(&self, token: &Token) -> bool {
        token.kind == Kind::Name && self.may_make_kernel(token, false, &mut { LOOKAHEAD })
    }

    /// For the call whose name was just read.
    fn arguments_lead_to_keyword(&self) -> bool {
        let rest = &self.cursor.tokens[self.cursor.at..self.cursor.end.min(self.cursor.at + LOOKAHEAD)];
        let (arguments, mut fuel) = (&rest[..group_length(rest).unwrap_or(rest.len())], LOOKAHEAD);
        arguments.iter().any(|token| token.kind == Kind::Name && self.may_make_kernel(token, false, &mut fuel))
    }

    pub(super) fn keep_makers(&mut self, makers: Vec<Maker>) {
        for maker in makers {
            self.state.push(Column::Makers, maker.name.0, self.makers.len() as u32);
            self.add_to_history(self.makers.len() as u64);
            self.makers.push(maker);
        }
    }

    /// For the name of such a macro in the text.
    pub(super) fn note_missed_kernels(&mut self, name: Token) {
        if self.exploration.is_some() || self.in_condition {
            return;
        }
        let has_keyword = self.is_defined(name.symbol) && self.leads_to_keyword(&name);
        let only_forwards = |at: u32| self.makers[at as usize].only_forwards;
        if self.state.list(Column::Makers, name.symbol.0).take(LOOKAHEAD).all(only_forwards)
            && !self.arguments_lead_to_keyword()
        {
            return;
        }
        for at in Vec::from_iter(self.state.list(Column::Makers, name.symbol.0)) {
            if !has_keyword || !self.makers[at as usize].is_keyword {
                self.state.append(Counter::MissedMakers, at);
            }
        }
        self.state.set(Column::Makers, name.symbol.0, 0);
    }
}

/// Whether the tokens of a `#define` have a body that is one of its parameters, or begins by calling one.
pub(super) fn forwards(definition: &[Token]) -> bool {
    let [_, open, rest @ ..] = definition else { return false };
    if !open.is(symbol::OPEN_PAREN) || open.has(flag::SPACE) {
        return false;
    }
    let (parameters, rest) = rest.split_at(rest.iter().position(|token| token.is(symbol::CLOSE_PAREN)).unwrap_or(0));
    let ([_, first] | [_, first, Token { symbol: symbol::OPEN_PAREN, .. }, ..]) = rest else { return false };
    first.is(symbol::VA_ARGS) || parameters.iter().any(|parameter| parameter.is(first.symbol))
}
