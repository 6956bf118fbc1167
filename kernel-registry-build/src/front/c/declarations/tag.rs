//! What structs, classes, unions and enums share: their tags, and the attributes that go with those.

use std::sync::Arc;

use super::attributes::Attributes;
use super::scope::Entity;
use super::ty::Ty;
use super::{Parser, tokens};
use crate::front::c::{Column, Keyword, Symbol, Token, symbol};
use crate::ir::{Naming, Shape, Type};

/// What `struct …`, `union …` or `enum …` in a declaration comes to.
pub struct Tagged {
    pub ty: Ty,
    pub is_definition: bool,
    pub key: Option<Symbol>,
}

impl Parser<'_> {
    /// After the keyword: whether a `{` comes before anything that only a declarator has.
    pub(super) fn has_body(&mut self) -> bool {
        let (all, mut is_plain) = (self.tokens, true);
        for at in tokens::top_level(all) {
            match all[at].symbol {
                symbol::OPEN_BRACE => return !self.declares_variable(&all[..at]),
                symbol::COLON | symbol::LESS => is_plain = false,
                symbol::ASSIGN => return false,
                symbol::STAR | symbol::AMPERSAND | symbol::COMMA | symbol::OPEN_BRACKET if is_plain => return false,
                _ => {}
            }
        }
        false
    }

    /// In C++, braces after `struct Known name` are an initialiser.
    fn declares_variable(&mut self, head: &[Token]) -> bool {
        let [ty @ .., name] = head else { return false };
        let has_two_names =
            name.is_identifier() && ty.last().is_some_and(|it| it.is_identifier() || it.is(symbol::GREATER));
        self.target.is_cpp() && has_two_names && !name.is(symbol::FINAL) && self.known_type(ty).is_some()
    }

    /// Reads up to the `:` or `{` of a definition. More than one name means an unknown macro.
    pub(super) fn tag_name(&mut self, attributes: &mut Attributes) -> Option<Symbol> {
        let mut name: Option<Token> = None;
        while !self.tokens.is_empty() && !matches!(self.peek().symbol, symbol::COLON | symbol::OPEN_BRACE) {
            if self.attributes(attributes) || self.angles().is_some() {
                continue;
            }
            let token = self.advance();
            if self.group(symbol::OPEN_PAREN).is_some() || !token.is_identifier() {
                attributes.is_unknown = true;
            } else if name.is_none() || !token.is(symbol::FINAL) {
                attributes.is_unknown |= name.replace(token).is_some();
            }
        }
        name.map(|name| name.symbol)
    }

    /// Reads the attributes after a `}`, and notes an unknown macro that stands where they would.
    pub(super) fn trailing_attributes(&mut self, attributes: &mut Attributes) {
        while self.peek().keyword == Keyword::Attribute {
            self.attributes(attributes);
        }
        let (first, second) = (self.peek(), self.ahead(1));
        attributes.is_unknown |= first.is_identifier() && (second.is_identifier() || second.is(symbol::OPEN_PAREN));
        // `struct S { … } PACKED;` could declare a variable, but not one with such a name.
        attributes.is_unknown |= !self.is_typedef && tokens::may_change_layout(first, self.symbols);
    }

    /// Reads the name after `struct` where no body follows.
    pub(super) fn tag_reference(&mut self, word: &str, attributes: Attributes) -> Option<Tagged> {
        let (start, name) = (self.tokens, self.peek());
        let is_declaration = self.tokens.len() == 1 && !self.is_typedef;
        let key = self.key(self.scope, name.symbol);
        let found = if name.is(symbol::SCOPE) || matches!(self.ahead(1).symbol, symbol::SCOPE | symbol::LESS) {
            let found = self.name();
            found.or_else(|| Some(Entity::Type(Ty::unknown(self.spell_type(self.since(start))))))
        } else if !self.advance().is_identifier() {
            return None;
        } else if is_declaration {
            self.bound(Column::Tag, key)
        } else {
            let declared = self.look_up(Column::Tag, name.symbol);
            declared.or_else(|| self.target.is_cpp().then(|| self.builtin(name.symbol).map(Entity::Type))?)
        };
        let ty = match found {
            Some(Entity::Type(ty)) => self.complete(&ty),
            _ => self.define_tag(Some(key), Ty::new(self.tagged_type(word, Some(key)))).ty,
        };
        if let Shape::Incomplete(key) = ty.ty.shape {
            self.leave_attributes(Symbol(key), attributes, is_declaration);
        } else if is_declaration && attributes.changes_layout() && self.target.dialect.has_host_code {
            // After the definition, nvcc heeds them for the device and the host's compiler does not.
            self.define_tag(Some(key), Ty { ty: ty.ty.reshaped(None, Shape::Unknown), ..ty.clone() });
        }
        // In `struct PACKED S;` the tag is the second name.
        if let [tag] = *self.tokens
            && tokens::may_change_layout(name, self.symbols)
        {
            let key = self.key(self.scope, tag.symbol);
            self.leave_attributes(key, Attributes { is_unknown: true, ..attributes }, true);
        }
        Some(Tagged { ty, is_definition: false, key: None })
    }

    /// A definition has the attributes of `struct … S;` too. Compilers differ on those of any other mention.
    pub(super) fn leave_attributes(&mut self, key: Symbol, mut attributes: Attributes, is_declaration: bool) {
        if attributes.changes_layout() {
            attributes.is_unknown |= !is_declaration;
            self.inherit_attributes(Some(key), &mut attributes);
            self.bind_key(Column::TagAttributes, key, Entity::Attributes(attributes));
        }
    }

    pub(super) fn inherit_attributes(&self, key: Option<Symbol>, into: &mut Attributes) {
        if let Some(Entity::Attributes(earlier)) = key.and_then(|key| self.bound(Column::TagAttributes, key)) {
            into.is_unknown |= self.lowers_alignment(earlier.align, into.align);
            *into = into.joined(&earlier);
        }
    }

    /// A struct, union or enum under its tag, before its definition is known.
    pub(super) fn tagged_type(&self, word: &str, key: Option<Symbol>) -> Arc<Type> {
        let Some(key) = key else {
            return Type::with_naming(format!("{word} (unnamed)"), Naming::Unnamed, None, Shape::Unknown);
        };
        let name = self.name_of(key);
        let spelling = if self.target.is_cpp() { name.to_string() } else { format!("{word} {name}") };
        Type::with_naming(spelling, Naming::Declared(name), None, Shape::Incomplete(key.0))
    }

    pub(super) fn define_tag(&mut self, key: Option<Symbol>, ty: Ty) -> Tagged {
        if let Some(key) = key {
            self.bind_key(Column::Tag, key, Entity::Type(ty.clone()));
            if self.target.is_cpp() {
                self.bind_key(Column::Name, key, Entity::Type(ty.clone()));
            }
        }
        Tagged { ty, is_definition: true, key }
    }
}
