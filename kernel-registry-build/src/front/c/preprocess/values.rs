//! What the macros of a module stand for, once it has been read.

use super::definition::{Form, Visibility};
use super::{Depends, Preprocessor};
use crate::front::c::{Column, Kind, Symbol, Token};

pub struct Value {
    pub name: Symbol,
    pub tokens: Vec<Token>,
    pub depends: Depends,
}

impl Preprocessor<'_> {
    /// Each object-like macro that is defined from this position on and that `is_wanted` picks, with its expansion.
    pub fn macro_values(&mut self, from: u32, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Value> {
        let is_current = |index: usize, name: Symbol| self.state.get(Column::Macro, name.0) as usize == index + 1;
        let current = self.macros.iter().enumerate().filter(|(index, found)| is_current(*index, found.name));
        let names: Vec<_> = current
            .filter(|(_, found)| matches!((found.form, found.visibility), (Form::Object, Visibility::Everywhere)))
            .filter_map(|(_, found)| {
                Some(Token::new(Kind::Name, found.name, found.name_position.filter(|&at| at >= from)?))
            })
            .filter(|name| is_wanted(name.spelling(&self.symbols)))
            .collect();
        let warnings = self.warnings.len();
        let expand = |name: Token| {
            self.asks_outside = true;
            self.take_depends();
            let tokens = self.expanded_operands(&[name].into());
            self.asks_outside = false;
            let depends = self.take_depends();
            // A macro that nothing uses need not make sense by itself.
            self.error.take().is_none().then_some(Value { name: name.symbol, tokens, depends })
        };
        let values = names.into_iter().filter_map(expand).collect();
        self.warnings.truncate(warnings);
        values
    }
}
