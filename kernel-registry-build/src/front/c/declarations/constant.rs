//! Constant expressions in declarations: what their names, casts, `sizeof`s and calls are worth.

use kernel_registry::Scalar;

use super::scope::Entity;
use super::ty::Ty;
use super::{Parser, tokens};
use crate::front::c::{
    Arithmetic, Context, Failure, Integer, IntegerType, Keyword, Outcome, Symbols, Token, Value, Widths, expression,
    symbol,
};
use crate::ir::{Number, Shape, Type};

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

pub fn arithmetic_type(ty: &Type) -> Option<Arithmetic> {
    match ty.shape {
        Shape::Scalar(Scalar::F32) => Some(Arithmetic::Single),
        Shape::Scalar(Scalar::F64) => Some(Arithmetic::Double),
        _ => integer_type(ty).map(Arithmetic::Integer),
    }
}

impl Parser<'_> {
    /// Reads all that is left as the value of a macro.
    pub fn number(&mut self) -> Option<Number> {
        let all = self.tokens;
        expression::evaluate(all, &mut self.on(all)?).ok().map(Number::from)
    }

    pub(super) fn constant(&mut self, tokens: &[Token]) -> Option<Integer> {
        let tokens = match tokens {
            [Token { symbol: symbol::OPEN_BRACE, .. }, inside @ .., Token { symbol: symbol::CLOSE_BRACE, .. }] => {
                inside
            }
            _ => tokens,
        };
        expression::integer(tokens, &mut self.on(tokens)?).ok()
    }

    /// The value, if it is known and not negative.
    pub(super) fn size(&mut self, tokens: &[Token]) -> Option<u64> {
        self.constant(tokens)?.value.try_into().ok()
    }

    fn primary(&mut self) -> Option<Value> {
        let token = self.peek();
        let size_type = IntegerType::unsigned(self.target.pointer_size as u32 * 8);
        match token.keyword {
            _ if matches!(token.symbol, symbol::TRUE | symbol::FALSE) => {
                Some(Integer::new(self.advance().is(symbol::TRUE).into(), IntegerType::unsigned(1)).into())
            }
            Keyword::Sizeof | Keyword::Alignof => {
                self.advance();
                let layout = self.unary_type()?.without_reference().layout()?;
                let bytes = if token.keyword == Keyword::Sizeof { layout.size } else { layout.align };
                Some(Integer::new(bytes.into(), size_type).into())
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
            _ if matches!(token.spelling(self.symbols), "offsetof" | "__builtin_offsetof") => {
                Some(Integer::new(self.offset_of()?.into(), size_type).into())
            }
            _ if token.spelling(self.symbols) == "vec_step" && self.target.has_contextual_keyword("vec_step") => {
                self.vec_step().map(Value::Integer)
            }
            _ if token.spelling(self.symbols).starts_with("__builtin_") => self.special_value(),
            _ => self.named_value(),
        }
    }

    /// What `INFINITY`, `HUGE_VAL` and `NAN` stand for.
    fn special_value(&mut self) -> Option<Value> {
        let name = self.advance();
        let is_plain = self.group(symbol::OPEN_PAREN)?.iter().all(|payload| payload.spelling(self.symbols) == "\"\"");
        match name.spelling(self.symbols).strip_prefix("__builtin_").filter(|_| is_plain)? {
            "inff" | "huge_valf" => Some(Value::Single(f32::INFINITY)),
            "inf" | "huge_val" => Some(Value::Double(f64::INFINITY)),
            "nanf" => Some(Value::Single(f32::NAN)),
            "nan" => Some(Value::Double(f64::NAN)),
            _ => None,
        }
    }

    fn named_value(&mut self) -> Option<Value> {
        let start = self.tokens;
        let integer = match self.name() {
            Some(Entity::Value(_, value)) if !self.peek().is(symbol::OPEN_PAREN) => value,
            Some(Entity::Type(ty)) => return self.conversion(&ty),
            Some(Entity::Function(function)) => self.call(&function),
            Some(_) => self.group(symbol::OPEN_PAREN).and(None),
            None => self.library_call(self.since(start)),
        };
        integer.map(Value::Integer)
    }

    /// Reads the `(x)` or `{x}` after a type.
    fn conversion(&mut self, ty: &Ty) -> Option<Value> {
        let operand = self.group(symbol::OPEN_PAREN).or_else(|| self.group(symbol::OPEN_BRACE))?;
        expression::evaluate(operand, &mut self.on(operand)?).ok()?.convert(arithmetic_type(&ty.ty)?).ok()
    }
}

impl Context for Parser<'_> {
    fn symbols(&self) -> &Symbols {
        self.symbols
    }

    fn widths(&self) -> Widths {
        Widths { int: 32, long: self.target.long_size as u32 * 8, char_is_signed: self.target.char_is_signed }
    }

    fn operand(&mut self, tokens: &[Token], is_evaluated: bool) -> (Outcome<Value>, usize) {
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

    fn cast(&mut self, tokens: &[Token]) -> Option<(Option<Arithmetic>, usize)> {
        let length =
            tokens.get(1).filter(|first| !tokens::opens(**first)).and_then(|_| tokens::group_length(tokens))?;
        Some((arithmetic_type(&self.known_type(&tokens[1..length - 1])?.ty), length))
    }
}
