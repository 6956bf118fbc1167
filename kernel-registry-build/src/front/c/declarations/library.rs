//! The templates of the C++ standard library, libcu++ and Thrust that kernels' types are made with.

use std::sync::Arc;

use kernel_registry::Scalar;

use super::Parser;
use super::arguments::Argument;
use super::attributes::Attributes;
use super::constant::integer_type;
use super::layout::{Definition, Member};
use super::scope::Entity;
use super::ty::Ty;
use crate::front::c::{Column, Integer, IntegerType, Symbol, Target, Token, symbol};
use crate::ir::{Shape, Type};

impl Parser<'_> {
    /// The instance of the template of this qualified name, if it is one that is known.
    pub(super) fn library_template(&mut self, name: Symbol, list: &[Token]) -> Option<Entity> {
        let qualified = self.name_of(name);
        self.target.dialect.library_namespaces.contains(&&*qualified.scope()).then_some(())?;
        let name = qualified.identifier();
        match (name, &self.split_list(list)?[..]) {
            ("array", [element, length]) => {
                let element = self.element(element)?;
                let length = self.size(length).filter(|&length| length > 0)?;
                let name = format!("{qualified}<{}, {length}>", element.name);
                Some(self.instance_of(&name, &[("elements", Type::array(element, Some(length), ""))], None))
            }
            ("complex", [part]) => {
                let part = self.element(part)?;
                let Shape::Scalar(scalar @ (Scalar::F32 | Scalar::F64)) = part.shape else { return None };
                let align = (&*qualified != "std::complex").then(|| 2 * scalar.size());
                let name = format!("{qualified}<{}>", part.name);
                Some(self.instance_of(&name, &[("re", part.clone()), ("im", part)], align))
            }
            ("pair", [first, second]) => {
                let (first, second) = (self.element(first)?, self.element(second)?);
                let name = format!("{qualified}<{}, {}>", first.name, second.name);
                Some(self.instance_of(&name, &[("first", first), ("second", second)], None))
            }
            ("conditional" | "conditional_t", [condition, yes, no]) => {
                let chosen = if self.constant(condition)?.is_true() { yes } else { no };
                let ty = Entity::Type(self.type_id(chosen)?);
                Some(if name == "conditional" { self.trait_with("type", ty) } else { ty })
            }
            ("enable_if" | "enable_if_t", [condition, ty]) => {
                self.constant(condition).filter(|value| value.is_true())?;
                let ty = Entity::Type(self.type_id(ty)?);
                Some(if name == "enable_if" { self.trait_with("type", ty) } else { ty })
            }
            ("is_same" | "is_same_v", [first, second]) => {
                let is_same = self.type_argument(first)?.spelling() == self.type_argument(second)?.spelling();
                let value = Entity::Value(None, Some(Integer::new(is_same.into(), IntegerType::unsigned(1))));
                Some(if name == "is_same" { self.trait_with("value", value) } else { value })
            }
            _ => None,
        }
    }

    /// Reads the arguments after a name that no source declares, and gives the value of `std::min` or `std::max`.
    pub(super) fn library_call(&mut self, name: &[Token]) -> Option<Integer> {
        let values = self.call_arguments()?;
        let open = name.iter().position(|token| token.is(symbol::LESS));
        let [first, second] = match (open, &values[..]) {
            (None, &[first, second]) => [first, second],
            (Some(open), &[first, second]) => {
                let ty = integer_type(&self.type_id(name.get(open + 1..name.len() - 1)?)?.ty)?;
                [first.convert(ty), second.convert(ty)]
            }
            _ => return None,
        };
        let (least, greatest) = if first.value < second.value { (first, second) } else { (second, first) };
        match &*Token::join(&name[..open.unwrap_or(name.len())], self.symbols) {
            "std::min" | "cuda::std::min" => Some(least),
            "std::max" | "cuda::std::max" => Some(greatest),
            _ => None,
        }
    }

    fn element(&mut self, tokens: &[Token]) -> Option<Arc<Type>> {
        let Argument::Type(ty) = self.type_argument(tokens)? else { return None };
        Some(ty.ty)
    }

    fn instance_of(&self, name: &str, members: &[(&str, Arc<Type>)], align: Option<u64>) -> Entity {
        Entity::Type(Ty::new(structure(name, members, align, self.target)))
    }

    /// A scope with one member, for the `::type` or `::value` that is read next.
    fn trait_with(&mut self, member: &str, entity: Entity) -> Entity {
        let scope = self.hidden_scope(symbol::EMPTY, "(trait)");
        let key = self.hidden_scope(scope, member);
        self.bind_key(Column::Name, key, entity);
        Entity::Namespace(scope)
    }
}

/// A struct of a header that is not read.
pub fn structure(name: &str, members: &[(&str, Arc<Type>)], align: Option<u64>, target: Target) -> Arc<Type> {
    let mut definition = Definition::new(false);
    (definition.attributes.align, definition.is_pod) = (align, None);
    for (name, ty) in members {
        let (name, ty) = ((*name).to_owned(), Ty::new(ty.clone()));
        definition.members.push(Member { name, ty, attributes: Attributes::default(), width: None });
    }
    definition.lay_out(&Type::unknown(name.to_owned()), target)
}
