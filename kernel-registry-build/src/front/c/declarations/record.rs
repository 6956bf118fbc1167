//! Structs, classes and unions: their bases and their members. `layout` places the members.

use super::layout::{Definition, Member};
use super::scope::Entity;
use super::specifiers::Specifiers;
use super::tag::Tagged;
use super::tokens::MISSING_TEXT;
use super::ty::Ty;
use super::{Item, Parser, tokens};
use crate::front::c::{Column, Keyword, Kind, Symbol, Token, preprocess, symbol};
use crate::ir::{Shape, Type};

impl Parser<'_> {
    /// Reads from the keyword on. A template instance is defined under the key that is given.
    pub(super) fn record(&mut self, instance: Option<Symbol>) -> Option<Tagged> {
        let keyword = self.advance().keyword;
        let word = if keyword == Keyword::Union { "union" } else { "struct" };
        let mut definition = Definition::new(keyword == Keyword::Union);
        self.attributes(&mut definition.attributes);
        if !self.has_body() {
            return self.tag_reference(word, definition.attributes);
        }
        definition.attributes.is_unknown |=
            self.unknown_macro.is_some_and(|it| tokens::may_change_layout(it, self.symbols));
        let scope = self.qualifier()?;
        let name = self.tag_name(&mut definition.attributes);
        let key = instance.or(name.map(|name| self.key(scope, name)));
        self.inherit_attributes(key, &mut definition.attributes);
        let head = self.tagged_type(word, key);
        let members = match key {
            _ if !self.target.is_cpp() => symbol::EMPTY,
            Some(key) => key,
            None => self.unnamed_scope(),
        };
        if let (Some(key), Some(name)) = (key, name) {
            // So that members can point to it.
            let declared = Ty { members, ..Ty::new(head.clone()) };
            if instance.is_some() {
                let own_name = self.key(key, name);
                self.bind_key(Column::Name, own_name, Entity::Type(declared.clone()));
            }
            self.define_tag(Some(key), declared);
        }
        let bases = self.take(tokens::top_level(self.tokens).find(|&at| self.tokens[at].is(symbol::OPEN_BRACE))?);
        let body = self.group(symbol::OPEN_BRACE)?;
        self.trailing_attributes(&mut definition.attributes);
        let is_read = self.on(body).and_then(|mut parser| {
            parser.scope = members;
            let dependent_bases = parser.bases(bases.get(1..).unwrap_or_default(), &mut definition);
            parser.members(name, keyword != Keyword::Class, &mut definition);
            for base in dependent_bases? {
                parser.use_scope(members, base);
            }
            Some(())
        });
        definition.attributes.is_unknown |= is_read.is_none();
        Some(self.define_tag(key, Ty { members, ..Ty::new(definition.lay_out(&head, self.target)) }))
    }

    /// The scope of a class without a tag. The name that is declared with it tells it from others.
    fn unnamed_scope(&mut self) -> Symbol {
        let name = tokens::top_level(self.tokens).map(|at| self.tokens[at]).filter(Token::is_identifier).last();
        let name = format!("(unnamed {})", name.map_or("", |name| name.spelling(self.symbols)));
        self.hidden_scope(self.scope, &name)
    }

    /// Gives the scopes of the bases that depend on a template's parameters. The class's own members do not see them.
    fn bases(&mut self, list: &[Token], definition: &mut Definition) -> Option<Vec<Symbol>> {
        let mut dependent = Vec::new();
        for base in self.split_list(list)? {
            let is_dependent = base.iter().any(|token| self.is_template_parameter(token.symbol));
            let mut parser = self.on(base)?;
            while parser.consume_keyword(Keyword::Public) || parser.consume_keyword(Keyword::NonPublic) {}
            // A virtual base, too, ends here.
            let Entity::Type(base) = parser.name()? else { return None };
            let base = parser.tokens.is_empty().then(|| parser.complete(&base))?;
            match base.members {
                symbol::EMPTY => {}
                scope if is_dependent => dependent.push(scope),
                scope => self.use_scope(self.scope, scope),
            }
            // Compilers differ on whether a typedef can align a base.
            definition.attributes.is_unknown |= base.align.is_some();
            definition.bases.push(base.ty);
            definition.is_pod = Some(false);
        }
        Some(dependent)
    }

    /// Reads all members, even after one that leaves the layout unknown: constants and types may follow.
    fn members(&mut self, name: Option<Symbol>, mut is_public: bool, definition: &mut Definition) {
        if self.peek().kind == Kind::Pack {
            match self.advance().index() {
                0 => {}
                pack if pack == preprocess::UNKNOWN_PACK as usize || pack == MISSING_TEXT => {
                    definition.attributes.is_unknown = true
                }
                pack => definition.pack = Some(pack as u64),
            }
        }
        while !self.tokens.is_empty() {
            if matches!(self.peek().keyword, Keyword::Public | Keyword::NonPublic) {
                is_public = self.take(2)[0].keyword == Keyword::Public;
                continue;
            }
            let end = tokens::top_level(self.tokens).find(|&at| self.tokens[at].is(symbol::SEMICOLON));
            let member = self.take(end.unwrap_or(self.tokens.len()));
            self.advance();
            let fields = definition.members.len();
            let is_read =
                member.is_empty() || self.on(member).and_then(|mut parser| parser.member(name, definition)).is_some();
            definition.attributes.is_unknown |= !is_read;
            if !is_public && definition.members.len() > fields {
                definition.is_pod = Some(false);
            }
        }
    }

    /// `None` if the member may add something unknown to the layout.
    fn member(&mut self, class: Option<Symbol>, definition: &mut Definition) -> Option<()> {
        self.in_record = true;
        if self.target.is_cpp() && self.special_member(class, definition)? {
            return Some(());
        }
        if self.peek().keyword == Keyword::StaticAssert {
            return Some(());
        }
        let mut head = self.tokens.iter().take_while(|token| !tokens::opens(**token));
        let is_static = head.any(|token| token.keyword == Keyword::Static);
        let Some((specifiers, items)) = self.simple_declaration().filter(|_| self.unknown_macro.is_none()) else {
            return is_static.then_some(());
        };
        if self.is_typedef || specifiers.is_static {
            return Some(());
        }
        if items.is_empty() && specifiers.defines_type && specifiers.tag.is_none() {
            let is_record = matches!(specifiers.ty.ty.shape, Shape::Record(_));
            let Specifiers { ty, mut attributes, .. } = specifiers;
            // GCC ignores an attribute before an anonymous member.
            attributes.is_unknown |=
                self.target.dialect.has_host_code && (attributes.align.is_some() || attributes.is_packed);
            definition.members.extend(is_record.then_some(Member { name: String::new(), ty, attributes, width: None }));
            return Some(());
        }
        // A lone name is a macro.
        if items.is_empty() && !specifiers.tokens.iter().any(|token| token.keyword.is_tag()) {
            return None;
        }
        items.into_iter().try_for_each(|item| self.field(&specifiers, item, definition))
    }

    fn field(&mut self, specifiers: &Specifiers<'_>, item: Item<'_>, definition: &mut Definition) -> Option<()> {
        let Item { declarator, width, initializer } = item;
        let mut ty = declarator.ty;
        // In C, `char PAD(12);` is a macro.
        if matches!(ty.ty.shape, Shape::Function) {
            return self.target.is_cpp().then_some(());
        }
        if initializer.is_some() || ty.is_reference {
            definition.is_pod = Some(false);
        }
        if declarator.is_unbounded
            && let Shape::Array(element, _) = &ty.ty.shape
        {
            ty.ty = Type::array(element.clone(), Some(0), "");
        }
        let name = declarator.name.map_or("", |name| name.spelling(self.symbols)).to_owned();
        let width = match width {
            Some(width) => Some(self.size(width)?),
            None if name.is_empty() => return None,
            None => None,
        };
        let attributes = specifiers.attributes.joined(&declarator.attributes);
        definition.members.push(Member { name, ty, attributes, width });
        Some(())
    }

    /// Deals with the C++ members that have no plain declarator. False if this is none of them.
    fn special_member(&mut self, class: Option<Symbol>, definition: &mut Definition) -> Option<bool> {
        if self.peek().keyword == Keyword::Using {
            self.using();
            return Some(true);
        }
        let is_template = self.peek().keyword == Keyword::Template;
        let start = if is_template { 1 + tokens::angle_length(&self.tokens[1..])? } else { 0 };
        let all = &self.tokens[start..];
        let symbol_at = |at: usize| all.get(at).map_or(symbol::EMPTY, |token| token.symbol);
        let is_structor = |at: usize| {
            Some(all[at].symbol) == class
                && symbol_at(at + 1) == symbol::OPEN_PAREN
                && symbol_at(at + 2) != symbol::STAR
        };
        let special = tokens::top_level(all)
            .take_while(|&at| !matches!(all[at].symbol, symbol::OPEN_BRACE | symbol::ASSIGN))
            .find(|&at| {
                matches!(all[at].keyword, Keyword::Virtual | Keyword::Friend | Keyword::Operator) || is_structor(at)
            });
        let Some(at) = special else {
            if is_template {
                self.template_declaration();
            }
            return Some(is_template);
        };
        let assigns = symbol_at(at + 1) == symbol::ASSIGN;
        let copies = !is_template && is_copy_parameter(all.get(at + 2..).unwrap_or_default(), class);
        let is_defaulted = matches!(all, [.., Token { symbol: symbol::ASSIGN, .. }, _]);
        match all[at].keyword {
            Keyword::Virtual => (definition.is_dynamic, definition.is_pod) = (true, Some(false)),
            Keyword::Friend => {}
            Keyword::Operator if !assigns => {}
            // Of assignments only a copy counts, and compilers differ on `= default`.
            _ if is_defaulted || (assigns && !copies) => definition.is_pod = definition.is_pod.filter(|is_pod| !is_pod),
            _ => definition.is_pod = Some(false),
        }
        Some(true)
    }
}

/// Whether a parameter list begins `(const Class&`.
fn is_copy_parameter(list: &[Token], class: Option<Symbol>) -> bool {
    matches!(list, [_, Token { keyword: Keyword::Const, .. }, name, Token { symbol: symbol::AMPERSAND, .. }, ..]
        if Some(name.symbol) == class)
}
