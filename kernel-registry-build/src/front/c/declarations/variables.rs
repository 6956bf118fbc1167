//! Variables: constants for later expressions, and data on the device.

use std::sync::Arc;

use kernel_registry::{AddressSpace, ReadMode};

use super::constant::integer_type;
use super::scope::Entity;
use super::specifiers::Specifiers;
use super::ty::Ty;
use super::{Data, Item, Parser, tokens};
use crate::front::c::{Column, Counter, Keyword, Kind, Token, string_length, symbol};
use crate::ir::{Name, Shape, Texture, Type, Variable};

impl Parser<'_> {
    /// Completes an array from its initialiser, and makes the name known to `sizeof` and to constant expressions.
    pub(super) fn define_variable(&mut self, specifiers: &Specifiers<'_>, item: &mut Item<'_>) {
        let (Some(name), ty) = (item.declarator.name, &mut item.declarator.ty) else { return };
        if let (true, Shape::Array(element, _), Some(initializer)) =
            (item.declarator.is_unbounded, &ty.ty.shape, item.initializer)
        {
            ty.ty = Type::array(element.clone(), self.initializer_length(element, initializer), "");
        }
        let is_function = matches!(ty.ty.shape, Shape::Function);
        let is_vector = specifiers.attributes.vector.or(item.declarator.attributes.vector).is_some();
        if is_vector && !is_function && (!self.in_record || specifiers.is_static) {
            ty.ty = Type::unknown(ty.ty.name.clone());
        }
        if is_function || (self.in_record && !specifiers.is_static) {
            // In C++ a member hides what the name means outside its class.
            if self.in_record && self.target.is_cpp() {
                self.bind(name.symbol, Entity::Value((!is_function).then(|| ty.clone()), None));
            }
            return;
        }
        let key = self.key(self.scope, name.symbol);
        match self.bound(Column::Name, key) {
            // `constexpr int Class::N;` keeps the value from the class.
            Some(Entity::Value(_, Some(_))) if item.initializer.is_none() => return,
            // `class EXPORT Name;` declares no variable.
            Some(Entity::Type(_)) if matches!(ty.ty.shape, Shape::Unknown | Shape::Incomplete(_)) => return,
            _ => {}
        }
        let is_const = ty.qualifiers.is_const
            || (self.target.dialect.has_spaces_in_types && ty.qualifiers.space == Some(AddressSpace::Constant));
        let is_auto = ty.ty.name == "auto";
        let integer = integer_type(&ty.ty);
        let initializer = item.initializer.filter(|_| is_const && (is_auto || integer.is_some()));
        let value = initializer.and_then(|tokens| self.constant(tokens));
        let value = value.map(|value| integer.map_or(value, |integer| value.convert(integer)));
        self.bind(name.symbol, Entity::Value(Some(ty.clone()), value.filter(|_| self.unknown_macro.is_none())));
    }

    /// The number of elements that a list or a string gives an array.
    fn initializer_length(&mut self, element: &Type, initializer: &[Token]) -> Option<u64> {
        let is_character = matches!(element.shape, Shape::Scalar(scalar) if scalar.size() == 1);
        let list = match initializer {
            [Token { symbol: symbol::OPEN_BRACE, .. }, list @ .., _] => list,
            _ => initializer,
        };
        if is_character && list.first()?.kind == Kind::String {
            let lengths = list.iter().map(|part| string_length(part.spelling(self.symbols)));
            return lengths.sum::<Option<u64>>().map(|length| length + 1);
        }
        let items = self.split_list(list).filter(|items| !items.is_empty() && list.len() < initializer.len())?;
        items.iter().all(|item| self.is_one_element(item, element)).then_some(items.len() as u64)
    }

    /// A designator, braces that are left out, or an unknown macro would make the count a guess.
    fn is_one_element(&mut self, item: &[Token], element: &Type) -> bool {
        let [first, rest @ ..] = item else { return false };
        match (first.symbol, &element.shape) {
            (symbol::OPEN_BRACKET, _) => false,
            (symbol::OPEN_BRACE, _) => true,
            (_, Shape::Scalar(_) | Shape::Pointer(_) | Shape::Enum(..)) => !self.may_be_list(*first),
            (_, Shape::Array(inner, _)) => first.kind == Kind::String && matches!(inner.shape, Shape::Scalar(_)),
            // `(float2)(1, 2)`, `make_float2(1, 2)` or `Point(1, 2)`.
            (symbol::OPEN_PAREN, _) => self.spells(&rest[..rest.len().min(1)], element),
            _ if first.spelling(self.symbols).strip_prefix("make_") == Some(&element.name) => true,
            _ => self.spells(&item[..1], element),
        }
    }

    fn spells(&mut self, tokens: &[Token], ty: &Type) -> bool {
        self.known_type(tokens).is_some_and(|spelled| *spelled.ty == *ty)
    }

    /// Whether a token looks like a macro, and is none of the numbers that the compiler's headers define.
    fn may_be_list(&self, token: Token) -> bool {
        const NUMBERS: [&str; 9] = ["M_", "FLT_", "DBL_", "CUDART_", "HUGE_VAL", "INFINITY", "MAXFLOAT", "NAN", "NULL"];
        token.is_identifier()
            && tokens::macro_likeness(token, self.symbols) > 0
            && self.look_up(Column::Name, token.symbol).is_none()
            && !NUMBERS.iter().any(|prefix| token.spelling(self.symbols).starts_with(prefix))
    }

    /// What the declarator puts on the device, if anything.
    pub(super) fn data(&mut self, specifiers: &Specifiers<'_>, item: &Item<'_>) -> Option<Data> {
        let (name, ty) = (item.declarator.name?.symbol, &item.declarator.ty);
        if self.target.is_cpp() && matches!(ty.ty.shape, Shape::Unknown) {
            match self.texture_type(specifiers.tokens) {
                Some(texture) if self.is_typedef => self.bind(name, Entity::Texture(texture)),
                Some(texture) => return Some(Data::Texture(Texture { name: self.qualified_name(name), ..texture })),
                None => {}
            }
        }
        if self.is_typedef || matches!(ty.ty.shape, Shape::Function) {
            return None;
        }
        let of_variable = specifiers.ty.qualifiers.space.filter(|_| !self.target.dialect.has_spaces_in_types);
        let space = ty.qualifiers.space.or(of_variable)?;
        if space == AddressSpace::Local && specifiers.is_extern {
            self.state.set(Column::DynamicShared, name.0, 1);
            self.state.set_counter(Counter::DynamicShared, 1);
        }
        let derived = ty.ty.name.strip_prefix(&specifiers.ty.ty.name).filter(|_| !specifiers.defines_type);
        let spelling =
            derived.map_or_else(|| ty.ty.name.clone(), |derived| self.spell_type(specifiers.tokens) + derived);
        let is_read_only = is_read_only(specifiers, ty);
        let (name, ty, is_extern) = (self.qualified_name(name), ty.ty.clone(), specifiers.is_extern);
        let is_initialized = item.initializer.is_some();
        Some(Data::Variable(Arc::new(Variable { name, spelling, ty, space, is_initialized, is_extern, is_read_only })))
    }

    /// `texture<T, dimension = cudaTextureType1D, mode = cudaReadModeElementType>`, or a typedef of that.
    fn texture_type(&mut self, specifiers: &[Token]) -> Option<Texture> {
        let name = specifiers.iter().position(Token::is_identifier)?;
        if let Some(Entity::Texture(texture)) = self.on(&specifiers[name..])?.name() {
            return Some(texture);
        }
        let start = specifiers.iter().position(|token| token.is(symbol::TEXTURE))?;
        let mut parser = self.on(&specifiers[start + 1..])?;
        let list = parser.angles()?;
        let arguments = parser.split_list(list)?;
        let element = *arguments.first()?;
        let spelling = parser.spell_type(element);
        let ty = parser.type_id(element).unwrap_or_else(|| Ty::unknown(spelling.clone())).ty;
        let dimensions = match arguments.get(1).map_or(Some(1), |form| parser.size(form)) {
            Some(1 | 0xf1) => Some(1),
            Some(2 | 0xf2 | 0x0c | 0xfc) => Some(2),
            Some(3) => Some(3),
            _ => None,
        };
        let mode = arguments.get(2).map_or(Some(0), |mode| match mode.last()?.spelling(parser.symbols) {
            "cudaReadModeElementType" => Some(0),
            "cudaReadModeNormalizedFloat" => Some(1),
            _ => parser.size(mode),
        });
        let read_mode =
            mode.and_then(|mode| [ReadMode::ElementType, ReadMode::NormalizedFloat].get(mode as usize).copied());
        Some(Texture { name: Name::default(), spelling, ty, dimensions, read_mode })
    }
}

fn is_read_only(specifiers: &Specifiers<'_>, ty: &Ty) -> bool {
    let has = |keyword| specifiers.tokens.iter().any(|token| token.keyword == keyword);
    let mut element = &ty.ty;
    while let Shape::Array(inner, _) = &element.shape {
        element = inner;
    }
    // Before a `*`, `volatile` belongs to the pointee, and `constexpr` still to the variable.
    let is_volatile = has(Keyword::Volatile) && !matches!(element.shape, Shape::Pointer(_));
    (ty.qualifiers.is_const || has(Keyword::Constexpr)) && !is_volatile
}
