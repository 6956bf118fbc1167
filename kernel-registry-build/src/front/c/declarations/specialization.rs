//! Full and partial specialisations of class and variable templates.

use std::rc::Rc;

use super::arguments::Argument;
use super::scope::Entity;
use super::template::{Form, Parameter, Template};
use super::{Parser, tokens};
use crate::base::limits;
use crate::front::c::{Column, Keyword, Token, symbol};
use crate::ir::Shape;

pub struct Partial {
    parameters: Vec<Parameter>,
    /// The arguments after the template's name.
    patterns: Vec<Vec<Token>>,
    /// Without those arguments.
    declaration: Vec<Token>,
}

/// The parameters, the arguments and the declaration that make an instance.
type Choice<'t> = Option<(&'t [Parameter], Vec<Argument>, &'t [Token])>;
/// What each parameter of a partial specialisation has been found to be.
type Bound = [Option<Argument>];

impl Parser<'_> {
    /// Defines a specialisation whose name is at this index, or else makes all of the template's instances unknown.
    pub(super) fn specialize(&mut self, at: usize, parameters: Vec<Parameter>) -> Option<()> {
        let all = self.tokens;
        let mut start = at;
        while start > 0 && all[start - 1].is(symbol::SCOPE) {
            start -= if start > 1 && all[start - 2].is_identifier() { 2 } else { 1 };
        }
        let Entity::Template(template) = self.on(&all[start..=at])?.name()? else { return None };
        let list = &all[at + 2..at + tokens::angle_length(&all[at + 1..])?];
        let declaration = [&all[..start], &all[at..=at], &all[at + list.len() + 3..]].concat();
        let mut changed = Template::clone(&template);
        if parameters.is_empty() {
            if self.define_full(&template, list, &declaration).is_some() {
                return Some(());
            }
            changed.form = Form::Unknown;
        } else if self.scope == template.scope && template.partials.len() < limits::NESTING {
            let patterns = self.split_list(list)?.into_iter().map(<[Token]>::to_vec).collect();
            changed.partials.push(Rc::new(Partial { parameters, patterns, declaration }));
        } else {
            changed.form = Form::Unknown;
        }
        let key = self.key(template.scope, template.name);
        self.bind_key(Column::Name, key, Entity::Template(Rc::new(changed)));
        Some(())
    }

    fn define_full(&mut self, template: &Template, list: &[Token], declaration: &[Token]) -> Option<Entity> {
        let arguments = self.template_arguments(template, list, &[])?;
        let key = self.instance_key(template, &arguments);
        self.define_instance(template, key, declaration)
    }

    /// `None` unless the choice is certain.
    pub(super) fn choose_definition<'t>(&mut self, template: &'t Template, arguments: Vec<Argument>) -> Choice<'t> {
        let mut chosen = None;
        for partial in &template.partials {
            let mut parser = self.within(template.scope, &[])?;
            let mut deduced = vec![None; partial.parameters.len()];
            if !parser.matches_all(partial, &arguments, &mut deduced)? {
                continue;
            }
            // Which of two is the more specialised is not worked out.
            if chosen.is_some() {
                return None;
            }
            let deduced = deduced.into_iter().collect::<Option<_>>()?;
            chosen = Some((&partial.parameters[..], deduced, &partial.declaration[..]));
        }
        chosen.or(Some((&template.parameters, arguments, &template.tokens)))
    }

    fn matches_all(&mut self, partial: &Partial, given: &[Argument], deduced: &mut Bound) -> Option<bool> {
        let mut is_certain = partial.patterns.len() == given.len();
        for (pattern, argument) in partial.patterns.iter().zip(given) {
            match self.matches(pattern, argument, partial, deduced) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => is_certain = false,
            }
        }
        is_certain.then_some(true)
    }

    /// A pattern may be `T`, `T*`, or anything without a parameter in it.
    fn matches(&mut self, pattern: &[Token], argument: &Argument, of: &Partial, deduced: &mut Bound) -> Option<bool> {
        let index_of = |token: &Token| of.parameters.iter().position(|parameter| parameter.name == Some(token.symbol));
        if !pattern.iter().any(|token| index_of(token).is_some() || token.keyword == Keyword::Volatile) {
            return Some(match argument {
                Argument::Value(value) => self.constant(pattern)?.convert(value.ty) == *value,
                Argument::Type(_) => self.type_argument(pattern)?.spelling() == argument.spelling(),
            });
        }
        let (name, argument) = match (pattern, argument) {
            ([name], _) => (name, argument.clone()),
            ([name, Token { symbol: symbol::STAR, .. }], Argument::Type(ty)) => {
                if !matches!(ty.ty.shape, Shape::Pointer(_)) || ty.is_reference || ty.qualifiers.is_const {
                    return Some(false);
                }
                (name, Argument::Type(ty.target()?))
            }
            _ => return None,
        };
        let spelling = argument.spelling();
        Some(deduced[index_of(name)?].get_or_insert(argument).spelling() == spelling)
    }
}
