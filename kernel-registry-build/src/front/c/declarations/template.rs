//! Templates. One is kept as tokens, and instantiated by parsing them again with its parameters bound.

use std::rc::Rc;

use super::arguments::Argument;
use super::attributes::Attributes;
use super::kernel::Generic;
use super::scope::Entity;
use super::specialization::Partial;
use super::{Parser, tokens};
use crate::front::c::{Column, Keyword, Symbol, Token, symbol};
use crate::ir::{Segment, TemplateParameter};

#[derive(Clone)]
pub struct Template {
    pub name: Symbol,
    pub scope: Symbol,
    pub parameters: Rc<[Parameter]>,
    /// The declaration after `template <…>`.
    pub tokens: Rc<[Token]>,
    pub form: Form,
    pub partials: Vec<Rc<Partial>>,
}

#[derive(Clone)]
pub enum Form {
    Class,
    Alias,
    Variable,
    Kernel(Rc<Generic>),
    /// Specialised in a way that is beyond this reader: its instances are unknown.
    Unknown,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Option<Symbol>,
    pub is_pack: bool,
    /// The type of a parameter that is a value.
    pub value_type: Option<Vec<Token>>,
    pub default: Option<Vec<Token>>,
    spelling: String,
}

impl Parser<'_> {
    /// Reads `template <…>`.
    pub(super) fn template_parameters(&mut self) -> Option<Vec<Parameter>> {
        self.consume_keyword(Keyword::Template).then_some(())?;
        let list = self.angles()?;
        Some(self.split_list(list)?.into_iter().map(|item| self.template_parameter(item)).collect())
    }

    fn template_parameter(&self, item: &[Token]) -> Parameter {
        let assign = tokens::top_level(item).find(|&at| item[at].is(symbol::ASSIGN));
        let declaration = &item[..assign.unwrap_or(item.len())];
        let (name, ty) = match declaration {
            [ty @ .., last] if last.is_identifier() && !ty.last().is_none_or(|before| before.is(symbol::SCOPE)) => {
                (Some(last.symbol), ty)
            }
            _ => (None, declaration),
        };
        let starts_with = |keyword| ty.first().is_some_and(|first| first.keyword == keyword);
        let words = ty.iter().filter(|token| !token.is(symbol::ELLIPSIS)).count();
        let is_class = words == 1 && (starts_with(Keyword::Typename) || starts_with(Keyword::Class));
        let is_type = is_class || starts_with(Keyword::Template);
        Parameter {
            name,
            is_pack: declaration.iter().any(|token| token.is(symbol::ELLIPSIS)),
            value_type: (!is_type).then(|| ty.iter().copied().filter(|token| !token.is(symbol::ELLIPSIS)).collect()),
            default: assign.map(|at| item[at + 1..].to_vec()),
            spelling: tokens::spell(item, self.symbols, |_| false),
        }
    }

    /// Reads a template that is no kernel, or a specialisation of one.
    pub(super) fn template_declaration(&mut self) -> Option<()> {
        let mut parameters = self.template_parameters()?;
        let all = self.tokens;
        let (form, at) = match all.first()?.keyword {
            Keyword::Using => (Form::Alias, 1),
            Keyword::Struct | Keyword::Class | Keyword::Union => {
                (Form::Class, name_before(all, &[symbol::OPEN_BRACE, symbol::COLON])?)
            }
            _ if all.iter().any(|token| token.keyword == Keyword::Constexpr) => {
                (Form::Variable, name_before(all, &[symbol::ASSIGN])?)
            }
            _ => return None,
        };
        let name = all.get(at)?.symbol;
        let is_special = all.get(at + 1).is_some_and(|next| next.is(symbol::LESS));
        if is_special {
            return self.specialize(at, parameters);
        }
        let key = self.key(self.scope, name);
        let is_definition = all.iter().any(|token| token.is(symbol::OPEN_BRACE));
        // The attributes of a declaration would have to be read anew for each instance.
        let mut attributes = Attributes::default();
        if matches!(form, Form::Class) && !is_definition {
            self.on(&all[1..at])?.attributes(&mut attributes);
        }
        let has_attributes = attributes.changes_layout();
        let form = if has_attributes { Form::Unknown } else { form };
        let mut partials = Vec::new();
        if let Some(Entity::Template(earlier)) = self.bound(Column::Name, key) {
            if !(is_definition || has_attributes) || matches!(earlier.form, Form::Unknown) {
                return None;
            }
            for (parameter, earlier) in parameters.iter_mut().zip(&*earlier.parameters) {
                parameter.default = parameter.default.take().or(earlier.default.clone());
            }
            partials.clone_from(&earlier.partials);
        }
        let template =
            Template { name, scope: self.scope, parameters: parameters.into(), tokens: all.into(), form, partials };
        self.bind(name, Entity::Template(Rc::new(template)));
        Some(())
    }

    pub(super) fn instantiate(&mut self, template: &Template, list: &[Token]) -> Option<Entity> {
        let arguments = self.template_arguments(template, list, &[])?;
        let key = self.instance_key(template, &arguments);
        if let Some(known) = self.bound(Column::Name, key) {
            return Some(known);
        }
        let (parameters, arguments, declaration) = self.choose_definition(template, arguments)?;
        self.enter_instance(template.scope, key, parameters, &arguments);
        self.define_instance(template, key, declaration)
    }

    pub(super) fn define_instance(&mut self, template: &Template, key: Symbol, tokens: &[Token]) -> Option<Entity> {
        let mut parser = self.within(key, tokens)?;
        let entity = match template.form {
            Form::Class => {
                parser.advance();
                parser.has_body().then_some(())?;
                parser.tokens = tokens;
                Entity::Type(parser.record(Some(key))?.ty)
            }
            Form::Alias => Entity::Type(parser.consume_keyword(Keyword::Using).then(|| parser.alias())??.1),
            Form::Variable => {
                parser.simple_declaration().and_then(|_| parser.look_up_in(key, Column::Name, template.name))?
            }
            Form::Kernel(_) | Form::Unknown => return None,
        };
        self.bind_key(Column::Name, key, entity.clone());
        Some(entity)
    }

    /// The scope `Name<arguments>`.
    pub(super) fn instance_key(&mut self, template: &Template, arguments: &[Argument]) -> Symbol {
        let arguments = Some(arguments.iter().map(Argument::resolved).collect());
        let segment = Segment { identifier: self.symbols.text(template.name).to_owned(), arguments };
        let name = self.symbols.intern(&segment.to_string());
        self.env.instances.insert(name, segment);
        self.key(template.scope, name)
    }

    /// The parameters for the model.
    pub(super) fn describe(&self, parameters: &[Parameter]) -> Vec<TemplateParameter> {
        let describe = |(at, parameter): (usize, &Parameter)| {
            let is_earlier = |token: &Token| parameters[..at].iter().any(|earlier| earlier.name == Some(token.symbol));
            let is_dependent = |token: &Token| token.keyword == Keyword::Auto || is_earlier(token);
            let ty = parameter.value_type.as_ref().filter(|ty| !parameter.is_pack && !ty.iter().any(is_dependent));
            let value_type = ty.map(|ty| tokens::spell(ty, self.symbols, |_| false));
            TemplateParameter { spelling: parameter.spelling.clone(), value_type }
        };
        parameters.iter().enumerate().map(describe).collect()
    }
}

impl Parameter {
    pub fn is_auto(&self) -> bool {
        self.value_type.iter().flatten().any(|token| token.keyword == Keyword::Auto)
    }
}

/// The index of the last name, outside brackets and template arguments, before one of these symbols or the end.
fn name_before(declaration: &[Token], ends: &[Symbol]) -> Option<usize> {
    let (mut name, mut at) = (None, 0);
    while let Some(token) = declaration.get(at).filter(|token| !ends.contains(&token.symbol)) {
        if token.is_identifier() && !token.is(symbol::FINAL) {
            name = Some(at);
        }
        let rest = &declaration[at..];
        at += if token.is(symbol::LESS) { tokens::angle_length(rest)? } else { tokens::group_length(rest)? };
    }
    name.filter(|&at| !declaration.get(at + 1).is_some_and(|next| next.is(symbol::OPEN_PAREN)))
}
