//! Constant expressions in declarations: what their names, casts, `sizeof`s and calls are worth.

use std::rc::Rc;

use kernel_registry::Scalar;

use super::scope::Entity;
use super::ty::Ty;
use super::{Parser, tokens};
use crate::expression::{self, Context, Failure, Integer, IntegerType, Outcome, Widths};
use crate::lex::{Keyword, Symbol, Symbols, Token, symbol};
use crate::model::{Shape, Type};
use crate::state::Column;

/// A `constexpr` function of integers whose body is one `return`.
pub struct Function {
    scope: Symbol,
    parameters: Vec<(Symbol, IntegerType)>,
    result: Option<IntegerType>,
    expression: Vec<Token>,
}

/// The integer type that a type is, or that is beneath it.
pub fn integer_type(ty: &Type) -> Option<IntegerType> {
    use Scalar::*;
    let (Shape::Scalar(scalar) | Shape::Enum(Some(scalar), _)) = ty.shape else { return None };
    match scalar {
        Bool => Some(IntegerType::unsigned(1)),
        I8 | I16 | I32 | I64 => Some(IntegerType::signed(scalar.size() as u32 * 8)),
        U8 | U16 | U32 | U64 => Some(IntegerType::unsigned(scalar.size() as u32 * 8)),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn constant(&mut self, tokens: &[Token]) -> Option<Integer> {
        let tokens = match tokens {
            [Token { symbol: symbol::OPEN_BRACE, .. }, inside @ .., Token { symbol: symbol::CLOSE_BRACE, .. }] => {
                inside
            }
            _ => tokens,
        };
        expression::evaluate(tokens, &mut self.on(tokens)?).ok()
    }

    /// The value, if it is known and not negative.
    pub(super) fn size(&mut self, tokens: &[Token]) -> Option<u64> {
        self.constant(tokens)?.value.try_into().ok()
    }

    /// Defines a function, given the tokens before its body and those inside.
    pub fn constexpr_function(&mut self, body: &[Token]) -> Option<()> {
        let result = self.specifiers()?.ty;
        let (name, list) = (self.advance(), self.group(symbol::OPEN_PAREN)?);
        let key = self.key(self.scope, name.symbol);
        let is_overloaded = self.bound(Column::Name, key).is_some();
        self.bind(name.symbol, Entity::Value(None, None));
        let [Token { keyword: Keyword::Return, .. }, expression @ .., _] = body else { return None };
        let mut parameters = Vec::new();
        for item in
            self.split_list(list)?.into_iter().filter(|item| !matches!(item, [Token { keyword: Keyword::Void, .. }]))
        {
            let mut parser = self.on(item)?;
            let ty = parser.specifiers()?.ty;
            let declarator = parser.declarator(ty)?;
            parameters.push((declarator.name?.symbol, integer_type(&declarator.ty.ty)?));
        }
        let result = if result.ty.name == "auto" { None } else { Some(integer_type(&result.ty)?) };
        let function = Function { scope: self.scope, parameters, result, expression: expression.to_vec() };
        (!is_overloaded).then(|| self.bind(name.symbol, Entity::Function(Rc::new(function))))
    }

    /// The type of the operand of `sizeof` or `decltype`: a type, or a variable with subscripts.
    pub(super) fn operand_type(&mut self, operand: &[Token]) -> Option<Ty> {
        if let Some(ty) = self.known_type(operand) {
            return Some(ty);
        }
        let mut parser = self.on(operand)?;
        if let Some(inside) = parser.group(symbol::OPEN_PAREN) {
            return parser.tokens.is_empty().then(|| parser.operand_type(inside))?;
        }
        let Entity::Value(Some(mut ty), _) = parser.name()? else { return None };
        while parser.group(symbol::OPEN_BRACKET).is_some() {
            let (Shape::Array(element, _) | Shape::Pointer(element)) = &ty.ty.shape else { return None };
            ty = Ty::new(element.clone());
        }
        parser.tokens.is_empty().then_some(ty)
    }

    fn primary(&mut self) -> Option<Integer> {
        let token = self.peek();
        let size_type = IntegerType::unsigned(self.target.pointer_size as u32 * 8);
        match token.keyword {
            _ if matches!(token.symbol, symbol::TRUE | symbol::FALSE) => {
                Some(Integer::new(self.advance().is(symbol::TRUE).into(), IntegerType::unsigned(1)))
            }
            Keyword::Sizeof | Keyword::Alignof => {
                self.advance();
                let operand = self.group(symbol::OPEN_PAREN).unwrap_or_else(|| self.take(1));
                let layout = self.operand_type(operand)?.layout()?;
                let bytes = if token.keyword == Keyword::Sizeof { layout.size } else { layout.align };
                Some(Integer::new(bytes.into(), size_type))
            }
            keyword if keyword.is_type_word() => {
                let word = self.take(1);
                let ty = self.type_id(word)?;
                self.conversion(&ty)
            }
            _ if token.spelling(self.symbols) == "static_cast" => {
                self.advance();
                let ty = self.angles().and_then(|inside| self.type_id(inside))?;
                self.conversion(&ty)
            }
            _ => match self.name() {
                Some(Entity::Value(_, value)) if !self.peek().is(symbol::OPEN_PAREN) => value,
                Some(Entity::Type(ty)) => self.conversion(&ty),
                Some(Entity::Function(function)) => self.call(&function),
                _ => self.group(symbol::OPEN_PAREN).and(None),
            },
        }
    }

    /// Reads the `(x)` or `{x}` after a type.
    fn conversion(&mut self, ty: &Ty) -> Option<Integer> {
        let operand = self.group(symbol::OPEN_PAREN).or_else(|| self.group(symbol::OPEN_BRACE))?;
        Some(self.constant(operand)?.convert(integer_type(&ty.ty)?))
    }

    fn call(&mut self, function: &Function) -> Option<Integer> {
        let list = self.group(symbol::OPEN_PAREN)?;
        let arguments = self.split_list(list).filter(|arguments| arguments.len() == function.parameters.len())?;
        let values = arguments.into_iter().map(|argument| self.constant(argument)).collect::<Option<Vec<_>>>()?;
        let mark = self.state.mark();
        let mut parser = self.on(&function.expression)?;
        parser.scope = parser.hidden_scope(function.scope, "()");
        for (&(name, ty), value) in function.parameters.iter().zip(values) {
            parser.bind(name, Entity::Value(None, Some(value.convert(ty))));
        }
        let value = parser.constant(&function.expression);
        self.state.roll_back(mark);
        value.map(|value| function.result.map_or(value, |ty| value.convert(ty)))
    }
}

impl Context for Parser<'_> {
    fn symbols(&self) -> &Symbols {
        self.symbols
    }

    fn widths(&self) -> Widths {
        Widths { int: 32, long: self.target.long_size as u32 * 8, char_is_signed: self.target.char_is_signed }
    }

    fn operand(&mut self, tokens: &[Token], is_evaluated: bool) -> (Outcome, usize) {
        // The parser was made on the whole expression, of which these tokens are the end.
        self.tokens = &self.tokens[self.tokens.len() - tokens.len()..];
        let value = if is_evaluated || !self.ahead(1).is(symbol::OPEN_PAREN) || !self.peek().is_identifier() {
            self.primary()
        } else {
            // A recursive function ends because this call is not made.
            self.advance();
            self.group(symbol::OPEN_PAREN).and(None)
        };
        (value.ok_or(Failure::Unknown), (tokens.len() - self.tokens.len()).max(1))
    }

    fn cast(&mut self, tokens: &[Token]) -> Option<(Option<IntegerType>, usize)> {
        let length =
            tokens.get(1).filter(|first| !tokens::opens(**first)).and_then(|_| tokens::group_length(tokens))?;
        Some((integer_type(&self.known_type(&tokens[1..length - 1])?.ty), length))
    }
}
