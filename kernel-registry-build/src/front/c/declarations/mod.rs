//! A parser for one declaration at a time, in OpenCL C or CUDA C++.
//!
//! It is given the tokens of a whole declaration, with function bodies already cut out, and never reports an error:
//! most of what it cannot parse is host code. What it could not understand is simply not defined, so a type that
//! depends on it comes out unknown and never wrong.

mod arguments;
mod attributes;
mod builtin;
mod constant;
mod declarator;
mod enums;
mod function;
mod host;
mod instance;
mod kernel;
mod layout;
mod library;
mod names;
mod operand;
mod overloads;
mod parameters;
mod parts;
mod record;
mod scope;
mod shared;
mod signature;
mod specialization;
mod specifiers;
mod tag;
mod template;
pub mod tokens;
mod ty;
mod variables;

use std::sync::Arc;

#[cfg(feature = "pipelines")]
pub use constant::arithmetic_type;
pub use host::HostHead;
pub use instance::Actual;
pub use kernel::Head;
pub use library::structure;
pub use scope::Environment;

use self::attributes::Attributes;
use self::declarator::Declarator;
use self::scope::Entity;
use self::specifiers::Specifiers;
use self::ty::Ty;
use crate::base::limits;
use crate::front::c::{Column, Keyword, Preprocessor, State, Symbol, Symbols, Target, Token, symbol};
use crate::ir::{HostFunction, Layout, Shape, Texture, Variable};

pub struct Parser<'a> {
    /// What is left to read.
    tokens: &'a [Token],
    symbols: &'a mut Symbols,
    state: &'a mut State,
    env: &'a mut Environment,
    target: Target,
    /// The namespace or class that names are declared in and looked up from.
    scope: Symbol,
    depth: usize,
    /// The first unknown macro that was stepped over.
    unknown_macro: Option<Token>,
    /// Whether `typedef` has been read in this declaration.
    is_typedef: bool,
    /// Whether this declaration is a member.
    in_record: bool,
}

/// What a declaration puts on the device, or gives the host's linker.
#[derive(Clone)]
pub enum Data {
    Variable(Arc<Variable>),
    Texture(Texture),
    HostFunction(Arc<HostFunction>),
}

/// One declarator with all that follows it up to the next comma.
struct Item<'a> {
    declarator: Declarator,
    /// The width of a bit-field.
    width: Option<&'a [Token]>,
    /// Without its `=`.
    initializer: Option<&'a [Token]>,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token], source: &'a mut Preprocessor<'_>, env: &'a mut Environment, scope: Symbol) -> Self {
        env.refuel(tokens.len());
        let Preprocessor { symbols, state, target, .. } = source;
        let (depth, unknown_macro, is_typedef, in_record) = Default::default();
        Self { tokens, symbols, state, env, target: *target, scope, depth, unknown_macro, is_typedef, in_record }
    }

    /// Reads a declaration that is no kernel, without its `;`.
    pub fn declaration(&mut self) -> Vec<Data> {
        self.skip_leading_macros();
        match self.peek().keyword {
            Keyword::Template => self.template_declaration(),
            Keyword::Using => self.using(),
            Keyword::Namespace => self.namespace_alias(),
            _ => return self.device_data().unwrap_or_default(),
        };
        Vec::new()
    }

    fn device_data(&mut self) -> Option<Vec<Data>> {
        let (specifiers, items) = self.simple_declaration()?;
        Some(items.iter().filter_map(|item| self.data(&specifiers, item)).collect())
    }

    /// Reads specifiers and declarators, and defines the types and constants among them.
    fn simple_declaration(&mut self) -> Option<(Specifiers<'a>, Vec<Item<'a>>)> {
        let mut specifiers = self.specifiers()?;
        let mut items = Vec::new();
        while !self.tokens.is_empty() {
            let mut item = self.item(&specifiers)?;
            if self.is_typedef {
                self.define_typedef(&mut specifiers, &item.declarator);
            } else {
                self.define_variable(&specifiers, &mut item);
            }
            let is_function = matches!(item.declarator.ty.ty.shape, Shape::Function);
            items.push(item);
            if !self.consume(symbol::COMMA) {
                return (is_function || self.tokens.is_empty()).then_some((specifiers, items));
            }
        }
        Some((specifiers, items))
    }

    fn item(&mut self, specifiers: &Specifiers<'a>) -> Option<Item<'a>> {
        let mut item = Item { declarator: self.declarator(specifiers.ty.clone())?, width: None, initializer: None };
        if matches!(item.declarator.ty.ty.shape, Shape::Function) {
            return Some(item);
        }
        if matches!(self.peek().symbol, symbol::LESS | symbol::SCOPE) {
            // What was taken for the name is the class of `Class<T>::member`.
            return None;
        }
        if self.consume(symbol::COLON) {
            let is_after = |token: &Token| token.is(symbol::ASSIGN) || token.keyword.is_attribute();
            let length = self.list_item_length();
            item.width = Some(self.take(self.tokens[..length].iter().position(is_after).unwrap_or(length)));
            self.attributes(&mut item.declarator.attributes);
        }
        if self.consume(symbol::ASSIGN) || matches!(self.peek().symbol, symbol::OPEN_BRACE | symbol::OPEN_PAREN) {
            item.initializer = Some(self.take(self.list_item_length()));
        } else if self.peek().is_identifier() {
            self.unknown_macro.get_or_insert(self.peek());
            self.take(self.list_item_length());
        }
        Some(item)
    }

    fn define_typedef(&mut self, specifiers: &mut Specifiers<'a>, declarator: &Declarator) {
        let Some(name) = declarator.name else { return };
        let (mut ty, mut attributes) = (declarator.ty.clone(), specifiers.attributes.joined(&declarator.attributes));
        attributes.is_unknown |= [specifiers.attributes.align, declarator.attributes.align]
            .iter()
            .any(|&it| self.lowers_alignment(attributes.align, it));
        // `typedef struct { … } Particle` is how C names a struct.
        if specifiers.defines_type && Arc::ptr_eq(&ty.ty, &specifiers.ty.ty) {
            if specifiers.tag.is_none() || !self.target.is_cpp() {
                ty.ty = ty.ty.renamed(self.qualified_name(name.symbol));
                specifiers.ty.ty = ty.ty.clone();
                if let Some(tag) = specifiers.tag {
                    self.bind_key(Column::Tag, tag, Entity::Type(Ty::new(ty.ty.clone())));
                }
                // It has no other name, so nvcc takes every pointer to it to be aligned as this one says.
                if let (Some(align), Some(layout), Shape::Record(_)) = (attributes.align, ty.ty.layout, &ty.ty.shape)
                    && self.target.dialect.has_host_code
                    && align > layout.align
                    && layout.size % align == 0
                {
                    ty.ty = ty.ty.reshaped(Some(Layout { align, ..layout }), ty.ty.shape.clone());
                }
            }
            specifiers.defines_type = false;
        }
        let ty = self.apply_to_alias(ty, &attributes, name);
        self.bind(name.symbol, Entity::Type(ty));
    }

    /// The type that an alias with these attributes stands for.
    fn apply_to_alias(&mut self, mut ty: Ty, attributes: &Attributes, name: Token) -> Ty {
        let vector = attributes.vector.map(|vector| self.vector_by_attribute(&ty.ty, vector, name));
        if self.unknown_macro.is_some() || attributes.is_unknown || matches!(vector, Some(None)) {
            return Ty::unknown(self.qualified_name(name.symbol).to_string());
        }
        ty.ty = vector.flatten().unwrap_or(ty.ty);
        ty.align = attributes.align.or(ty.align);
        ty
    }

    /// A parser for other tokens, in the same scope. `None` if the input has asked for too much work or depth.
    fn on<'b>(&'b mut self, tokens: &'b [Token]) -> Option<Parser<'b>> {
        if self.depth >= limits::NESTING || !self.env.burn(tokens.len()) {
            return None;
        }
        let Self { ref mut symbols, ref mut state, ref mut env, target, scope, depth, .. } = *self;
        let (depth, unknown_macro, is_typedef, in_record) = (depth + 1, None, false, false);
        Some(Parser { tokens, symbols, state, env, target, scope, depth, unknown_macro, is_typedef, in_record })
    }

    /// The same in another scope.
    fn within<'b>(&'b mut self, scope: Symbol, tokens: &'b [Token]) -> Option<Parser<'b>> {
        Some(Parser { scope, ..self.on(tokens)? })
    }

    #[inline(always)]
    fn peek(&self) -> Token {
        self.ahead(0)
    }

    #[inline(always)]
    fn ahead(&self, count: usize) -> Token {
        if count < self.tokens.len() { self.tokens[count] } else { Token::END }
    }

    #[inline(always)]
    fn advance(&mut self) -> Token {
        let [first, rest @ ..] = self.tokens else { return Token::END };
        self.tokens = rest;
        *first
    }

    fn consume(&mut self, symbol: Symbol) -> bool {
        self.peek().is(symbol) && self.advance().is(symbol)
    }

    fn consume_keyword(&mut self, keyword: Keyword) -> bool {
        self.peek().keyword == keyword && self.advance().keyword == keyword
    }

    fn take(&mut self, count: usize) -> &'a [Token] {
        let taken;
        (taken, self.tokens) = self.tokens.split_at(count.min(self.tokens.len()));
        taken
    }

    /// What was read since `start` was all that was left.
    fn since(&self, start: &'a [Token]) -> &'a [Token] {
        &start[..start.len() - self.tokens.len()]
    }

    /// Reads the brackets that begin here, if they are of this kind, and gives their inside.
    fn group(&mut self, open: Symbol) -> Option<&'a [Token]> {
        let length = if self.peek().is(open) { tokens::group_length(self.tokens)? } else { return None };
        Some(&self.take(length)[1..length - 1])
    }
}
