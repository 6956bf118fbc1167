//! What the macros of a module stand for, when no code asks.

use super::definition::{Form, Visibility};
use super::{Depends, Origin, Preprocessor};
use crate::base::Span;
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
        let value = |name: Token| {
            let (tokens, depends) = self.expansion_of(vec![name])?;
            Some(Value { name: name.symbol, tokens, depends })
        };
        names.into_iter().filter_map(value).collect()
    }

    /// `None` if they are at fault, which is not reported: a macro that nothing uses need not make sense by itself.
    pub fn expansion_of(&mut self, tokens: Vec<Token>) -> Option<(Vec<Token>, Depends)> {
        if self.error.is_some() {
            return None;
        }
        let warnings = self.warnings.len();
        self.asks_outside = true;
        self.take_depends();
        let tokens = self.expanded_operands(&tokens.into());
        self.asks_outside = false;
        self.warnings.truncate(warnings);
        let depends = self.take_depends();
        self.error.take().is_none().then_some((tokens, depends))
    }

    pub fn is_macro(&self, name: Symbol) -> bool {
        self.macro_named(name).is_some()
    }

    /// The positions of the names in the definitions of the macros that are being expanded at a place, outermost first.
    pub fn definitions_behind(&mut self, place: Option<&Span>) -> Vec<u32> {
        // The macro that is written there has left the stack if its body ended in a call.
        let word = place.and_then(|span| span.file.text.get(span.start as usize..span.end as usize));
        let written = word.map(|word| self.symbols.intern(word)).and_then(|name| self.macro_named(name)?.name_position);
        let open = self.suspended.iter().chain([&self.cursor]).filter_map(|cursor| match cursor.origin {
            Origin::Body { id, .. } | Origin::Replacement { id } => self.macro_by_id(id).name_position,
            _ => None,
        });
        written.into_iter().chain(open).collect()
    }
}
