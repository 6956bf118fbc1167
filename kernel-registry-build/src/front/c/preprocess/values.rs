//! What the macros of a module stand for, once it has been read.

use super::Preprocessor;
use super::definition::{Form, Visibility};
use crate::front::c::{Column, Kind, Symbol, Token};

impl Preprocessor<'_> {
    /// Each object-like macro that is defined from this position on and that `is_wanted` picks, with its expansion.
    pub fn macro_values(&mut self, from: u32, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(Symbol, Vec<Token>)> {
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
            let tokens = self.expanded_operands(&[name].into());
            // A macro that nothing uses need not make sense by itself.
            self.error.take().is_none().then_some((name.symbol, tokens))
        };
        let values = names.into_iter().filter_map(expand).collect();
        self.warnings.truncate(warnings);
        values
    }
}
