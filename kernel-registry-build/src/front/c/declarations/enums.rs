//! Enumerations.

use kernel_registry::Scalar;

use super::Parser;
use super::attributes::Attributes;
use super::constant::integer_type;
use super::scope::Entity;
use super::tag::Tagged;
use super::tokens::MISSING_TEXT;
use super::ty::Ty;
use crate::front::c::builtin::integer_scalar;
use crate::front::c::{Column, Counter, Integer, IntegerType, Keyword, Kind, Symbol, Token, symbol};
use crate::ir::{Enumerator, Layout, Shape, Type};

type List = Option<Vec<Enumerator>>;

impl Parser<'_> {
    pub(super) fn enumeration(&mut self) -> Option<Tagged> {
        self.advance();
        let is_scoped = self.consume_keyword(Keyword::Class) || self.consume_keyword(Keyword::Struct);
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes);
        let is_opaque =
            self.target.is_cpp() && ((is_scoped && self.tokens.len() == 1) || self.ahead(1).is(symbol::COLON));
        if !self.has_body() && !is_opaque {
            return self.tag_reference("enum", attributes);
        }
        let name = self.tag_name(&mut attributes);
        // `Some(None)`: the type beneath is fixed, and unknown.
        let fixed = match self.consume(symbol::COLON) {
            true => Some(match self.specifiers()?.ty.ty.shape {
                Shape::Scalar(scalar) => Some(scalar),
                _ => None,
            }),
            false => is_scoped.then_some(Some(Scalar::I32)),
        };
        let key = name.map(|name| self.key(self.scope, name));
        self.inherit_attributes(key, &mut attributes);
        if let Some(key) = key {
            self.leave_attributes(key, attributes, true);
        }
        let members = key.filter(|_| self.target.is_cpp()).unwrap_or(symbol::EMPTY);
        let body = self.group(symbol::OPEN_BRACE).unwrap_or_default();
        self.trailing_attributes(&mut attributes);
        let fixed_type = fixed.flatten().and_then(|scalar| integer_type(&Type::scalar("", scalar)));
        let enumerators = self.enumerators(body, members, is_scoped, fixed_type)?;
        let scalar = fixed.unwrap_or_else(|| self.scalar_beneath(&enumerators, attributes.is_packed));
        let is_known = !attributes.is_unknown && attributes.align.is_none();
        let layout = scalar.filter(|_| is_known).and_then(|scalar| Layout::natural(scalar.size()));
        let ty = self.tagged_type("enum", key).reshaped(layout, Shape::Enum(scalar, enumerators));
        Some(self.define_tag(key, Ty { members, ..Ty::new(ty) }))
    }

    fn enumerators(&mut self, body: &[Token], members: Symbol, is_scoped: bool, fixed: Option<IntegerType>) -> List {
        let (outer, mut parser) = (self.scope, self.on(body)?);
        if members != symbol::EMPTY {
            parser.scope = members;
        }
        let (mut enumerators, mut next, mut is_whole) = (Vec::new(), Some(0), true);
        while !parser.tokens.is_empty() {
            let name = parser.advance();
            if matches!(name.kind, Kind::Pack) {
                is_whole = name.index() != MISSING_TEXT;
                continue;
            }
            parser.attributes(&mut Attributes::default());
            let is_given = parser.consume(symbol::ASSIGN);
            let rest = parser.take(parser.list_item_length());
            parser.advance();
            // Anything else after the name is an unknown macro, which may hold more enumerators.
            let counted = next.filter(|_| is_whole && rest.is_empty());
            let value = if is_given { parser.constant(rest).map(|given| given.value) } else { counted };
            next = value.map(|value| value + 1);
            let constant = value.and_then(|value| Some(Integer::new(value, fixed.or_else(|| promoted(value))?)));
            parser.bind(name.symbol, Entity::Value(None, constant));
            if !is_scoped && parser.scope != outer {
                let key = parser.key(outer, name.symbol);
                parser.bind_key(Column::Name, key, Entity::Value(None, constant));
            }
            enumerators.push(Enumerator { name: name.spelling(parser.symbols).to_owned(), value });
        }
        Some(enumerators)
    }

    /// The type that GCC and clang choose: unsigned unless a value is negative, and as small as an `int` if it can be.
    fn scalar_beneath(&self, enumerators: &[Enumerator], is_packed: bool) -> Option<Scalar> {
        if self.state.counter(Counter::UnknownLayout) != 0 {
            return None;
        }
        if self.target.windows {
            return Some(Scalar::I32);
        }
        let values = enumerators.iter().map(|enumerator| enumerator.value).collect::<Option<Vec<_>>>()?;
        let signed = values.iter().any(|&value| value < 0);
        let fits = |&size: &u64| values.iter().all(|&value| IntegerType { bits: size as u32 * 8, signed }.holds(value));
        let size = [1, 2, 4, 8].into_iter().skip(if is_packed { 0 } else { 2 }).find(fits)?;
        Some(integer_scalar(size, signed))
    }
}

/// The first of `int`, `unsigned`, `long` and `unsigned long` that holds the value.
fn promoted(value: i128) -> Option<IntegerType> {
    let types =
        [IntegerType::signed(32), IntegerType::unsigned(32), IntegerType::signed(64), IntegerType::unsigned(64)];
    types.into_iter().find(|ty| ty.holds(value))
}
