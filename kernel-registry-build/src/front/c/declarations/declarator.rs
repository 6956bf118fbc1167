//! Declarators: the pointers, the name and the array bounds around it.

use super::attributes::Attributes;
use super::scope::Entity;
use super::ty::Ty;
use super::{Parser, tokens};
use crate::front::c::{Column, Keyword, Kind, Token, symbol};
use crate::ir::{Shape, Type};

pub struct Declarator {
    pub name: Option<Token>,
    pub ty: Ty,
    pub attributes: Attributes,
    /// Whether the outermost array is written `[]`.
    pub is_unbounded: bool,
    /// How many tokens were left before the name was read.
    pub name_from_end: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn declarator(&mut self, mut ty: Ty) -> Option<Declarator> {
        let mut attributes = Attributes::default();
        loop {
            let token = self.peek();
            if token.is(symbol::STAR) {
                ty = ty.pointer(self.target.pointer_size);
            } else if matches!(token.symbol, symbol::AMPERSAND | symbol::AND) {
                ty = Ty { is_reference: true, ..ty.without_reference().pointer(self.target.pointer_size) };
            } else if token.is_identifier() && self.skip_macro_before_name() {
                continue;
            } else if !ty.qualifiers.add(token.keyword) && !matches!(token.keyword, Keyword::Ignored) {
                if token.is_identifier() || !self.attributes(&mut attributes) {
                    break;
                }
                continue;
            }
            self.advance();
        }
        if self.tokens.len() > 2 && self.tokens[1].is(symbol::SCOPE) {
            self.scope = self.qualifier()?;
        }
        let name_from_end = self.tokens.len();
        let (mut name, mut inner) = (None, None);
        if self.peek().is_identifier() {
            name = Some(self.advance());
        } else if self.begins_inner_declarator() {
            inner = self.group(symbol::OPEN_PAREN);
        }
        let mut declarator = Declarator { name, ty, attributes, is_unbounded: false, name_from_end };
        self.suffixes(&mut declarator)?;
        let Some(inner) = inner else { return Some(declarator) };
        // In `float (*rows)[4]` the brackets apply first.
        let mut parser = self.on(inner)?;
        let whole = parser.declarator(declarator.ty)?;
        let name_from_end = name_from_end - 1 - (inner.len() - whole.name_from_end);
        let attributes = whole.attributes.joined(&declarator.attributes);
        let is_whole = parser.tokens.is_empty() && parser.unknown_macro.is_none();
        is_whole.then_some(Declarator { attributes, name_from_end, ..whole })
    }

    fn begins_inner_declarator(&self) -> bool {
        self.peek().is(symbol::OPEN_PAREN)
            && (matches!(self.ahead(1).symbol, symbol::STAR | symbol::AMPERSAND | symbol::OPEN_PAREN)
                || (self.ahead(1).is_identifier() && self.ahead(2).is(symbol::CLOSE_PAREN)))
    }

    /// Whether the parentheses here hold a value, as in `int n(3)`, and so are no parameter list.
    fn begins_direct_initializer(&self) -> bool {
        let first = self.ahead(1);
        let is_value = match first.kind {
            Kind::Number | Kind::Char | Kind::String => true,
            Kind::Name if matches!(first.symbol, symbol::TRUE | symbol::FALSE) => true,
            Kind::Name => matches!(self.look_up(Column::Name, first.symbol), Some(Entity::Value(_, Some(_)))),
            _ => first.is(symbol::MINUS),
        };
        is_value && self.target.is_cpp() && !self.in_record && self.peek().is(symbol::OPEN_PAREN)
    }

    /// Of `RESTRICT out` and `n POST_OP_ARGS`, one word is the name and the other an unknown macro.
    fn skip_macro_before_name(&mut self) -> bool {
        let (token, mut length) = (self.peek(), 1);
        if self.ahead(1).is(symbol::OPEN_PAREN) {
            length += tokens::group_length(&self.tokens[1..]).unwrap_or(0);
        }
        let next = self.ahead(length);
        if !matches!(next.kind, Kind::Name) && !next.is(symbol::STAR) {
            return false;
        }
        let likeness = tokens::macro_likeness(token, self.symbols);
        let is_macro = match next.keyword {
            Keyword::None if next.is(symbol::STAR) => true,
            Keyword::None => likeness > tokens::macro_likeness(next, self.symbols) && !next.is(symbol::FINAL),
            keyword => length == 1 && keyword.is_qualifier(),
        };
        if is_macro {
            self.unknown_macro.get_or_insert(token);
            self.take(length);
        }
        is_macro
    }

    fn suffixes(&mut self, declarator: &mut Declarator) -> Option<()> {
        if self.tokens.is_empty() {
            return Some(());
        }
        let mut bounds = Vec::new();
        loop {
            self.attributes(&mut declarator.attributes);
            if self.peek().is(symbol::OPEN_PAREN) && !self.begins_direct_initializer() {
                self.group(symbol::OPEN_PAREN)?;
                declarator.ty = Ty::new(Type::new(format!("{}()", declarator.ty.ty.name), None, Shape::Function));
            } else if self.peek().is(symbol::OPEN_BRACKET) {
                bounds.push(self.group(symbol::OPEN_BRACKET)?);
            } else {
                break;
            }
        }
        declarator.is_unbounded = bounds.first().is_some_and(|bound| bound.is_empty());
        for bound in bounds.into_iter().rev() {
            let (length, ty) = (self.size(bound), &mut declarator.ty);
            // Elements that are aligned beyond their size are an error to GCC, and padded by clang.
            let length = length.filter(|_| ty.layout().is_none_or(|layout| layout.size % layout.align == 0));
            ty.ty = Type::array(ty.ty.clone(), length, &Token::join(bound, self.symbols));
            ty.members = symbol::EMPTY;
        }
        Some(())
    }
}
