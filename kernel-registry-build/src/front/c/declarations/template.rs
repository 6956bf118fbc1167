//! Templates. One is kept as tokens, and instantiated by parsing them again with its parameters bound.

use std::rc::Rc;

use super::attributes::Attributes;
use super::builtin::SOME_INTEGER;
use super::constant::integer_type;
use super::kernel::Generic;
use super::scope::Entity;
use super::specialization::Partial;
use super::ty::Ty;
use super::{Parser, tokens};
use crate::front::c::{Column, Integer, Keyword, Symbol, Token, symbol};
use crate::ir::{Segment, Shape, TemplateArgument, TemplateParameter};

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

#[derive(Clone)]
pub enum Argument {
    Type(Ty),
    Value(Integer),
}

type Arguments = Option<Vec<Argument>>;
/// Types, by the names of the parameters that they stand for.
pub type Deduced = [(String, Ty)];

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
            ((is_definition || has_attributes) && !matches!(earlier.form, Form::Unknown)).then_some(())?;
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

    pub(super) fn template_arguments(&mut self, template: &Template, list: &[Token], deduced: &Deduced) -> Arguments {
        // The depth keeps it apart from the scope of an instance that is itself one of the arguments.
        let scope = self.hidden_scope(template.scope, &format!("(list {} {})", template.name.0, self.depth));
        let arguments = self.bind_arguments(&template.parameters, scope, list, deduced);
        self.unbind(&template.parameters, scope);
        arguments
    }

    /// Binds an argument for each parameter in a scope: those in the list, then those deduced by name, then defaults.
    pub(super) fn bind_arguments(
        &mut self,
        parameters: &[Parameter],
        inner: Symbol,
        list: &[Token],
        deduced: &Deduced,
    ) -> Arguments {
        let given = self.split_list(list).filter(|given| given.len() <= parameters.len())?;
        let mut arguments = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            (!parameter.is_pack).then_some(())?;
            let argument = self.choose_argument(parameter, given.get(index).copied(), deduced, inner)?;
            // A later default, or the type of a later value, may use it.
            self.bind_argument(parameter, &argument, inner);
            arguments.push(argument);
        }
        Some(arguments)
    }

    pub(super) fn choose_argument(
        &mut self,
        parameter: &Parameter,
        given: Option<&[Token]>,
        deduced: &Deduced,
        inner: Symbol,
    ) -> Option<Argument> {
        let name = parameter.name.map(|name| self.symbols.text(name));
        match (given, deduced.iter().find(|(deduced, _)| Some(&**deduced) == name)) {
            (Some(tokens), _) => self.argument(parameter, tokens, self.scope, inner),
            (None, Some((_, ty))) => Some(Argument::Type(ty.clone())),
            (None, None) => self.argument(parameter, parameter.default.as_ref()?, inner, inner),
        }
    }

    pub(super) fn bind_argument(&mut self, parameter: &Parameter, argument: &Argument, scope: Symbol) {
        let Some(key) = parameter.name.map(|name| self.key(scope, name)) else { return };
        let entity = match argument {
            Argument::Type(ty) => Entity::Type(ty.clone()),
            Argument::Value(value) => Entity::Value(None, Some(*value)),
        };
        self.bind_key(Column::Name, key, entity);
    }

    fn unbind(&mut self, parameters: &[Parameter], scope: Symbol) {
        for name in parameters.iter().filter_map(|parameter| parameter.name) {
            let key = self.key(scope, name);
            self.state.set(Column::Name, key.0, 0);
        }
    }

    /// `None` for a type that cannot be told from others.
    pub(super) fn type_argument(&mut self, tokens: &[Token]) -> Option<Argument> {
        let ty = self.type_id(tokens)?;
        let mut inner = &ty.ty;
        while let Shape::Pointer(part) | Shape::Array(part, Some(_)) = &inner.shape {
            inner = part;
        }
        let is_vague =
            matches!(inner.shape, Shape::Unknown | Shape::Function | Shape::Array(..)) || inner.name == SOME_INTEGER;
        // GCC drops a typedef's alignment here, and nvcc's own front end keeps it.
        (!is_vague && ty.align.is_none()).then_some(Argument::Type(ty))
    }

    /// `scope` is where the tokens stand, and `inner` where the earlier arguments are bound.
    pub(super) fn argument(
        &mut self,
        parameter: &Parameter,
        tokens: &[Token],
        scope: Symbol,
        inner: Symbol,
    ) -> Option<Argument> {
        let mut parser = self.within(scope, tokens)?;
        let Some(value_type) = &parameter.value_type else { return parser.type_argument(tokens) };
        let value = parser.constant(tokens)?;
        parser.scope = inner;
        let ty = parser.type_id(value_type)?.ty;
        Some(Argument::Value(if ty.name == "auto" { value } else { value.convert(integer_type(&ty)?) }))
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

    /// Makes the arguments visible in an instance's scope.
    pub(super) fn enter_instance(&mut self, outer: Symbol, key: Symbol, parameters: &[Parameter], values: &[Argument]) {
        let scope = self.argument_scope(outer, key);
        for (parameter, argument) in parameters.iter().zip(values) {
            self.bind_argument(parameter, argument, scope);
        }
    }

    /// Binds parameters to nothing known, so that they hide the names outside.
    pub(super) fn bind_unknown(&mut self, parameters: &[Parameter]) {
        for parameter in parameters {
            let Some(name) = parameter.name else { continue };
            let ty = || Entity::Type(Ty::unknown(self.symbols.text(name).to_owned()));
            let is_value = parameter.value_type.is_some() && !parameter.is_pack;
            self.bind(name, if is_value { Entity::Value(None, None) } else { ty() });
        }
    }
}

impl Parameter {
    pub fn is_auto(&self) -> bool {
        self.value_type.iter().flatten().any(|token| token.keyword == Keyword::Auto)
    }
}

impl Argument {
    pub fn resolved(&self) -> TemplateArgument {
        match self {
            Self::Type(Ty { ty, qualifiers, pointee, is_reference, .. }) => TemplateArgument::Type {
                ty: ty.clone(),
                is_const: qualifiers.is_const,
                points_to_const: pointee.is_const,
                is_reference: *is_reference,
            },
            Self::Value(value) if value.ty.bits == 1 => TemplateArgument::Bool(value.is_true()),
            Self::Value(value) => TemplateArgument::Integer(value.value),
        }
    }

    /// Equal for equal arguments.
    pub fn spelling(&self) -> String {
        self.resolved().to_string()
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
