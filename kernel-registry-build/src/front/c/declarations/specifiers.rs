//! The part of a declaration before its declarators: `static const unsigned long`.

use super::attributes::Attributes;
use super::builtin::Words;
use super::scope::Entity;
use super::ty::{Qualifiers, Ty};
use super::{Parser, tokens};
use crate::front::c::preprocess::{pieces, spell_pieces};
use crate::front::c::{Column, Keyword, Kind, Symbol, Token, flag, symbol};
use crate::ir::Type;

pub struct Specifiers<'a> {
    pub ty: Ty,
    pub tokens: &'a [Token],
    pub attributes: Attributes,
    pub is_static: bool,
    pub is_extern: bool,
    /// Whether a struct, union or enum is defined here, and under which key if it has a tag.
    pub defines_type: bool,
    pub tag: Option<Symbol>,
}

impl<'a> Parser<'a> {
    /// `None` if they name no type.
    pub(super) fn specifiers(&mut self) -> Option<Specifiers<'a>> {
        let (start, mut named, mut words, mut qualifiers) = (self.tokens, None, Words::NONE, Qualifiers::NONE);
        let (mut attributes, mut is_static, mut is_extern, mut defines_type, mut tag) = Default::default();
        loop {
            let token = self.peek();
            let has_type = named.is_some() || !words.is_empty();
            match token.keyword {
                keyword if qualifiers.add(keyword) || words.add(keyword) => {}
                Keyword::Constexpr => qualifiers.is_const = true,
                Keyword::Typedef => self.is_typedef = true,
                Keyword::Static => is_static = true,
                Keyword::Extern if matches!(self.ahead(1).kind, Kind::String) => {
                    self.advance();
                }
                Keyword::Extern => is_extern = true,
                Keyword::Ignored | Keyword::Typename => {}
                Keyword::Auto if !has_type => named = Some(Ty::unknown("auto".into())),
                Keyword::Struct | Keyword::Class | Keyword::Union | Keyword::Enum if !has_type => {
                    let tagged = if token.keyword == Keyword::Enum { self.enumeration()? } else { self.record(None)? };
                    (named, defines_type, tag) = (Some(tagged.ty), tagged.is_definition, tagged.key);
                    continue;
                }
                Keyword::Typeof if !has_type => {
                    named = Some(self.type_of());
                    continue;
                }
                Keyword::None if token.is_identifier() || token.is(symbol::SCOPE) => {
                    if has_type && !self.is_macro_among_specifiers() {
                        break;
                    }
                    named = named.or(self.named_type(has_type, &mut qualifiers)?);
                    continue;
                }
                _ if self.attributes(&mut attributes) => continue,
                _ => break,
            }
            self.advance();
        }
        let mut ty = match named {
            Some(named) if words.is_empty() => named,
            None if words.is_empty() => return None,
            named => {
                let arithmetic = if named.is_none() { self.arithmetic(words) } else { None };
                Ty::new(arithmetic.unwrap_or_else(|| Type::unknown(self.spell_type(self.since(start)))))
            }
        };
        ty.qualifiers = qualifiers.joined(ty.qualifiers);
        Some(Specifiers { ty, tokens: self.since(start), attributes, is_static, is_extern, defines_type, tag })
    }

    /// The name of a type, without qualifiers and storage classes.
    pub fn spell_type(&self, specifiers: &[Token]) -> String {
        use Keyword::{Constexpr, Extern, Static, Typedef};
        self.spell(specifiers, |token| {
            token.keyword.is_qualifier()
                || matches!(token.keyword, Static | Extern | Typedef | Constexpr)
                || token.kind == Kind::String
        })
    }

    /// A pasted name that nothing declares lacks a macro, and is spelled so that it can be pasted again: `float##WIDTH`.
    pub(super) fn spell(&self, tokens: &[Token], omit: impl Fn(Token) -> bool) -> String {
        let mut text = tokens::spell(tokens, self.symbols, omit);
        for &token in tokens.iter().filter(|token| token.has(flag::PASTED) && token.is_identifier()) {
            let word = token.spelling(self.symbols);
            let is_declared = [Column::Name, Column::Tag].iter().any(|&it| self.look_up(it, token.symbol).is_some());
            if !is_declared && (self.target.dialect.builtin_type)(word, self.target).is_none() {
                text = text.replacen(word, &spell_pieces(&pieces(token, self.state, self.symbols)), 1);
            }
        }
        text
    }

    /// Reads a name where a type may stand. It is a known type, an unknown type, or an unknown macro and so no type.
    fn named_type(&mut self, has_type: bool, qualifiers: &mut Qualifiers) -> Option<Option<Ty>> {
        let (start, first) = (self.tokens, self.peek());
        match self.name() {
            Some(Entity::Type(ty)) if !has_type => return Some(Some(self.complete(&ty))),
            _ if self.tokens.len() == start.len() => return None,
            _ => {}
        }
        if first.is(symbol::GENERIC) && self.target.has_contextual_keyword("generic") && self.peek().kind == Kind::Name
        {
            qualifiers.add(Keyword::Generic);
            return Some(None);
        }
        let is_call =
            self.peek().is(symbol::OPEN_PAREN) && !matches!(self.ahead(1).symbol, symbol::STAR | symbol::AMPERSAND);
        if is_call {
            self.group(symbol::OPEN_PAREN)?;
        }
        let is_macro = has_type || self.type_follows(0);
        if is_call || is_macro {
            self.unknown_macro.get_or_insert(first);
        }
        Some((!is_macro).then(|| Ty::unknown(self.spell_type(self.since(start)))))
    }

    /// After a type: whether this name is followed by more of that type, as in `unsigned MACRO int`.
    fn is_macro_among_specifiers(&self) -> bool {
        self.ahead(1).keyword.is_type_word() && tokens::macro_likeness(self.peek(), self.symbols) > 0
    }

    /// Whether a type is still to come from this token on, so that an unknown name before it cannot be the type.
    fn type_follows(&mut self, mut at: usize) -> bool {
        use Keyword::*;
        for _ in 0..16 {
            let (token, next) = (self.ahead(at), self.ahead(at + 1));
            match token.keyword {
                keyword if keyword.is_type_word() || keyword.is_tag() => return true,
                Typedef | Static | Extern | Constexpr | Template | Using | Namespace | Auto | Typename => return true,
                keyword if keyword.is_qualifier() || keyword.is_attribute() || keyword == Ignored => {}
                None if token.is_identifier() => {
                    let continues = next.kind == Kind::Name
                        || matches!(next.symbol, symbol::STAR | symbol::AMPERSAND | symbol::SCOPE | symbol::LESS);
                    if continues && (next.is(symbol::SCOPE) || self.names_type(token.symbol)) {
                        return true;
                    }
                }
                _ => return false,
            }
            let arguments =
                if next.is(symbol::OPEN_PAREN) { tokens::group_length(&self.tokens[at + 1..]) } else { Some(0) };
            at += 1 + arguments.unwrap_or(0);
        }
        false
    }

    pub fn is_declared(&self, name: Symbol) -> bool {
        self.state.get(Column::Function, name.0) != 0
            || [Column::Name, Column::Tag].into_iter().any(|column| self.look_up(column, name).is_some())
    }

    pub fn names_type(&mut self, name: Symbol) -> bool {
        match self.look_up(Column::Name, name) {
            Some(entity) => matches!(entity, Entity::Type(_) | Entity::Template(_)),
            None => self.builtin(name).is_some(),
        }
    }

    /// Steps over macro calls that lack a `;`, if a declaration plainly begins after them.
    pub(super) fn skip_leading_macros(&mut self) {
        use Keyword::{Constexpr, Extern, Namespace, Static, Template, Typedef, Using};
        let start = self.tokens;
        while self.peek().is_identifier() {
            self.advance();
            self.group(symbol::OPEN_PAREN);
        }
        let keyword = self.peek().keyword;
        if keyword.is_tag() || matches!(keyword, Typedef | Using | Namespace | Template | Constexpr | Static | Extern) {
            self.unknown_macro =
                self.since(start).iter().copied().find(|&word| tokens::may_change_layout(word, self.symbols));
        } else {
            self.tokens = start;
        }
    }

    /// Reads `decltype(…)` or `typeof(…)`.
    fn type_of(&mut self) -> Ty {
        let start = self.tokens;
        self.advance();
        // To `decltype`, an operand that is more than a name may be a reference.
        let is_cpp = self.target.is_cpp();
        let is_plain =
            |inside: &&[Token]| !is_cpp || !inside.iter().any(|&it| tokens::opens(it) || it.is(symbol::STAR));
        let ty = self.group(symbol::OPEN_PAREN).filter(is_plain).and_then(|inside| self.operand_type(inside));
        ty.unwrap_or_else(|| Ty::unknown(self.spell_type(self.since(start))))
    }

    /// Reads all that is left as a type without a name.
    pub(super) fn type_with_attributes(&mut self, attributes: &mut Attributes) -> Option<Ty> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(specifiers.ty)?;
        *attributes = attributes.joined(&specifiers.attributes).joined(&declarator.attributes);
        (self.tokens.is_empty() && declarator.name.is_none() && self.unknown_macro.is_none()).then_some(declarator.ty)
    }

    /// The type that these tokens spell. A name that is not known is taken for one.
    pub(super) fn type_id(&mut self, tokens: &[Token]) -> Option<Ty> {
        let mut attributes = Attributes::default();
        self.on(tokens)?.type_with_attributes(&mut attributes).filter(|_| attributes.vector.is_none())
    }

    /// The type that these tokens spell, if they cannot be an expression instead.
    pub(super) fn known_type(&mut self, tokens: &[Token]) -> Option<Ty> {
        let first = *tokens.first()?;
        let is_name = first.is_identifier() || first.is(symbol::SCOPE);
        if !is_name && first.keyword == Keyword::None
            || is_name && !matches!(self.on(tokens)?.name(), Some(Entity::Type(_)))
        {
            return None;
        }
        self.type_id(tokens)
    }
}
