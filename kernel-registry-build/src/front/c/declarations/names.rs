//! Qualified names, namespaces and `using`.

use super::attributes::Attributes;
use super::scope::Entity;
use super::ty::Ty;
use super::{Parser, tokens};
use crate::base::limits;
use crate::front::c::{Column, Keyword, Kind, Symbol, Token, symbol};

impl<'a> Parser<'a> {
    /// Reads `a::b<c>::d` and gives what it names. All of it is read even if it names nothing known.
    pub(super) fn name(&mut self) -> Option<Entity> {
        if !self.target.is_cpp() {
            let name = self.advance().symbol;
            return self.bound(Column::Name, name).or_else(|| self.builtin(name).map(Entity::Type));
        }
        let mut scope = self.consume(symbol::SCOPE).then_some(symbol::EMPTY);
        for _ in 0..limits::NESTING {
            self.consume_keyword(Keyword::Template);
            if !self.peek().is_identifier() {
                return None;
            }
            let name = self.advance().symbol;
            let found = match scope {
                Some(scope) => self.look_up_in(scope, Column::Name, name),
                None => self.look_up(Column::Name, name),
            };
            // A name that no source declares may be the toolkit's, or a namespace of the toolkit's.
            let undeclared = found.is_none().then(|| self.key(scope.unwrap_or(symbol::EMPTY), name));
            let takes_arguments = !matches!(found, Some(Entity::Value(..) | Entity::Function(_)));
            let arguments = if takes_arguments { self.angles() } else { None };
            let found = match found {
                Some(Entity::Type(_)) if arguments.is_some() && scope.is_none() => self.look_up_template(name),
                found => found,
            };
            let found = match (found, undeclared, arguments) {
                (Some(Entity::Library(key)), _, Some(arguments)) => self.library_template(key, arguments),
                (Some(Entity::Template(template)), _, Some(arguments)) => self.instantiate(&template, arguments),
                (_, Some(_), Some(arguments)) if scope.is_none() => {
                    self.used_names(name).into_iter().find_map(|key| self.library_template(key, arguments))
                }
                (_, Some(key), Some(arguments)) => self.library_template(key, arguments),
                (_, Some(key), None) => self.builtin(key).map(Entity::Type),
                (found, _, None) => found,
                (_, _, Some(_)) => None,
            };
            if !self.peek().is(symbol::SCOPE) || self.ahead(1).kind != Kind::Name {
                return found;
            }
            self.advance();
            scope = Some(match (found, undeclared) {
                (Some(Entity::Namespace(scope)), _) => scope,
                (Some(Entity::Type(ty)), _) if self.complete(&ty).members != symbol::EMPTY => {
                    self.complete(&ty).members
                }
                (None, Some(key)) if arguments.is_none() => key,
                _ => self.symbols.intern("?"),
            });
        }
        None
    }

    /// Reads the `Outer::` of `struct Outer::Inner` or `int Outer::count`, and gives the scope of the name.
    pub(super) fn qualifier(&mut self) -> Option<Symbol> {
        let mut length = 0;
        while self.ahead(length).is_identifier() && self.ahead(length + 1).is(symbol::SCOPE) {
            length += 2;
        }
        if length == 0 {
            return Some(self.scope);
        }
        let qualifier = &self.take(length)[..length - 1];
        Some(self.on(qualifier)?.namespace_name())
    }

    /// Reads the `<…>` that begins here, if one does, and gives its inside.
    pub(super) fn angles(&mut self) -> Option<&'a [Token]> {
        let length = if self.peek().is(symbol::LESS) { tokens::angle_length(self.tokens)? } else { return None };
        Some(&self.take(length)[1..length - 1])
    }

    /// The type, with the definition of its struct if that has come since.
    pub(super) fn complete(&self, ty: &Ty) -> Ty {
        match self.env.definition(&ty.ty, self.state) {
            Some(defined) => Ty { ty: defined.ty, members: defined.members, ..ty.clone() },
            None => ty.clone(),
        }
    }

    /// The number of tokens up to the next comma that is in no brackets and in no template arguments.
    pub(super) fn list_item_length(&self) -> usize {
        let (all, mut at) = (self.tokens, 0);
        while at < all.len() && !all[at].is(symbol::COMMA) {
            at += match all[at].symbol {
                symbol::LESS if at > 0 && self.may_take_arguments(all[at - 1]) => {
                    tokens::angle_length(&all[at..]).unwrap_or(1)
                }
                _ if tokens::opens(all[at]) => tokens::group_length(&all[at..]).unwrap_or(all.len() - at),
                _ => 1,
            };
        }
        at
    }

    fn may_take_arguments(&self, name: Token) -> bool {
        self.target.is_cpp()
            && name.kind == Kind::Name
            && !matches!(self.look_up(Column::Name, name.symbol), Some(Entity::Value(..)))
    }

    /// The items of a list that commas separate.
    pub(super) fn split_list<'t>(&mut self, mut list: &'t [Token]) -> Option<Vec<&'t [Token]>> {
        let (mut parser, mut items) = (self.on(list)?, Vec::new());
        while !list.is_empty() {
            let length = parser.list_item_length();
            parser.take(length + 1);
            items.push(&list[..length]);
            list = &list[list.len().min(length + 1)..];
        }
        Some(items)
    }

    /// Reads `[inline] namespace a::b` and gives the scope that it opens. An unnamed namespace opens none.
    pub fn namespace(&mut self) -> Option<Symbol> {
        let mut opened = None;
        let mut is_inline = false;
        self.tokens = &self.tokens[..self.tokens.len().min(2 * limits::NESTING)];
        while !self.tokens.is_empty() {
            if self.attributes(&mut Attributes::default()) {
                continue;
            }
            let token = self.advance();
            if token.keyword == Keyword::Ignored {
                is_inline = true;
            } else if token.is_identifier() {
                let inner = self.key(self.scope, token.symbol);
                self.bind(token.symbol, Entity::Namespace(inner));
                if std::mem::take(&mut is_inline) {
                    self.use_scope(self.scope, inner);
                }
                (self.scope, opened) = (inner, Some(inner));
                // What follows the name, if not `::`, is an unknown macro.
                if !self.consume(symbol::SCOPE) {
                    break;
                }
            }
        }
        opened
    }

    pub(super) fn namespace_alias(&mut self) -> Option<()> {
        let [_, name, _] = *self.take(3) else { return None };
        let target = self.namespace_name();
        self.bind(name.symbol, Entity::Namespace(target));
        Some(())
    }

    /// Reads all that is left as the name of a namespace, declared or not.
    pub(super) fn namespace_name(&mut self) -> Symbol {
        let all = self.tokens;
        match self.name() {
            Some(Entity::Namespace(scope)) => scope,
            Some(Entity::Type(ty)) => ty.members,
            _ => self.undeclared_name(all),
        }
    }

    /// The key of a qualified name that no source declares.
    fn undeclared_name(&mut self, name: &[Token]) -> Symbol {
        let parts = name.iter().filter(|token| token.is_identifier()).take(limits::NESTING);
        parts.fold(symbol::EMPTY, |scope, part| self.key(scope, part.symbol))
    }

    /// `using namespace n`, `using T = …` or `using n::name`.
    pub(super) fn using(&mut self) -> Option<()> {
        self.advance();
        if self.consume_keyword(Keyword::Namespace) || self.consume_keyword(Keyword::Enum) {
            let used = self.namespace_name();
            self.use_scope(self.scope, used);
            return Some(());
        }
        if self.tokens.iter().any(|token| token.is(symbol::ASSIGN)) {
            let (name, ty) = self.alias()?;
            self.bind(name, Entity::Type(ty));
            return Some(());
        }
        for item in self.split_list(self.tokens)? {
            let mut parser = self.on(item)?;
            parser.consume_keyword(Keyword::Typename);
            let written = parser.tokens;
            // Bound even if unknown, so that it hides an outer name.
            let entity = parser.name().unwrap_or_else(|| Entity::Library(parser.undeclared_name(written)));
            self.bind(item.last()?.symbol, entity);
        }
        Some(())
    }

    /// Reads `T = type`.
    pub(super) fn alias(&mut self) -> Option<(Symbol, Ty)> {
        let name = self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes);
        self.consume(symbol::ASSIGN).then_some(())?;
        let ty = self.type_with_attributes(&mut attributes);
        attributes.is_unknown |= ty.is_none();
        let ty = ty.unwrap_or_else(|| Ty::unknown(String::new()));
        Some((name.symbol, self.apply_to_alias(ty, &attributes, name)))
    }
}
