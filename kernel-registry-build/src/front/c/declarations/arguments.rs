//! A template's arguments: reading them, and binding its parameters to them.

use super::Parser;
use super::builtin::SOME_INTEGER;
use super::constant::integer_type;
use super::scope::Entity;
use super::template::{Parameter, Template};
use super::ty::Ty;
use crate::front::c::{Column, Integer, Symbol, Token};
use crate::ir::{Shape, TemplateArgument};

#[derive(Clone)]
pub enum Argument {
    Type(Ty),
    Value(Integer),
}

type Arguments = Option<Vec<Argument>>;

/// Types, by the names of the parameters that they stand for.
pub type Deduced = [(String, Ty)];

impl Parser<'_> {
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
            if parameter.is_pack {
                return None;
            }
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
