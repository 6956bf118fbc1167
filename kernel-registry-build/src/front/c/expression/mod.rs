//! Constant expressions, for `#if` and for declarations.
//!
//! The grammar and the arithmetic are the same in both. What a name means, and how wide `int` is, comes from a
//! [`Context`].

mod integer;
mod literal;
mod value;

pub use integer::{Integer, IntegerType};
pub use literal::string_length;
#[cfg(feature = "pipelines")]
pub use literal::{character, number};
pub use value::{Arithmetic, Value};

use crate::base::limits;
use crate::front::c::{Kind, Symbol, Symbols, Token, flag, symbol};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Syntax,
    DivisionByZero,
    /// It uses a name, a literal or a shift whose value is not known.
    Unknown,
    TooDeep,
}

pub type Outcome<T = Integer> = Result<T, Failure>;

/// The widths of `int` and `long` in bits, and whether `char` is signed.
#[derive(Clone, Copy)]
pub struct Widths {
    pub int: u32,
    pub long: u32,
    pub char_is_signed: bool,
}

pub trait Context {
    fn symbols(&self) -> &Symbols;

    fn widths(&self) -> Widths;

    /// The value of the operand that begins with a name or `::`, and the number of its tokens. The value of an
    /// operand that `&&`, `||` or `?:` passes over is not needed.
    fn operand(&mut self, tokens: &[Token], is_evaluated: bool) -> (Outcome<Value>, usize);

    /// If the tokens begin with a type in parentheses: that type, if it is arithmetic, and the number of tokens.
    fn cast(&mut self, _tokens: &[Token]) -> Option<(Option<Arithmetic>, usize)> {
        None
    }
}

pub fn integer(tokens: &[Token], context: &mut dyn Context) -> Outcome {
    match evaluate(tokens, context)? {
        Value::Integer(integer) => Ok(integer),
        _ => Err(Failure::Unknown),
    }
}

pub fn evaluate(tokens: &[Token], context: &mut dyn Context) -> Outcome<Value> {
    let widths = context.widths();
    let mut evaluator = Evaluator { tokens, context, widths, depth: 0, is_evaluated: true };
    let value = evaluator.expression()?;
    if evaluator.tokens.is_empty() { value } else { Err(Failure::Syntax) }
}

/// The outer result stops the parse. The inner one is the value, whose failure `&&`, `||` and `?:` may discard.
type Parsed = Result<Outcome<Value>, Failure>;

struct Evaluator<'a> {
    tokens: &'a [Token],
    context: &'a mut dyn Context,
    widths: Widths,
    depth: usize,
    is_evaluated: bool,
}

impl Evaluator<'_> {
    fn expression(&mut self) -> Parsed {
        let mut value = self.conditional()?;
        while self.consume(symbol::COMMA) {
            value = self.conditional()?;
        }
        Ok(value)
    }

    fn conditional(&mut self) -> Parsed {
        let condition = self.binary(1)?;
        if !self.consume(symbol::QUESTION) {
            return Ok(condition);
        }
        let yes = self.only_if(condition.is_ok_and(Value::is_true), |this| this.nested(Self::expression))?;
        self.expect(symbol::COLON)?;
        let no = self.only_if(condition.is_ok_and(|value| !value.is_true()), |this| this.nested(Self::conditional))?;
        Ok(condition.and_then(|condition| {
            let (chosen, other) = if condition.is_true() { (yes?, no) } else { (no?, yes) };
            // The other arm may be unsigned.
            if matches!((chosen, other), (Value::Integer(it), Err(Failure::Unknown)) if it.value < 0) {
                return Err(Failure::Unknown);
            }
            other.map_or(Ok(chosen), |other| chosen.convert(chosen.common_type(other, self.widths)))
        }))
    }

    fn binary(&mut self, least: u8) -> Parsed {
        let mut left = self.unary()?;
        loop {
            let (operator, length) = self.operator();
            let level = precedence(operator);
            if level < least {
                return Ok(left);
            }
            self.tokens = &self.tokens[length..];
            let decides = |left: Value| operator == if left.is_true() { symbol::OR } else { symbol::AND };
            let right = self.only_if(left.is_ok_and(|left| !decides(left)), |this| this.binary(level + 1))?;
            left = left.and_then(|left| {
                if decides(left) {
                    Ok(Integer::truth(left.is_true(), self.widths).into())
                } else {
                    left.apply(operator, right?, self.widths)
                }
            });
        }
    }

    fn unary(&mut self) -> Parsed {
        let Some(&token) = self.tokens.first() else { return Err(Failure::Syntax) };
        let (operator, _) = self.operator();
        if matches!(operator, symbol::PLUS | symbol::MINUS | symbol::TILDE | symbol::NOT) {
            self.tokens = &self.tokens[1..];
            return Ok(self.nested(Self::unary)?.and_then(|value| value.apply_unary(operator, self.widths)));
        }
        let (value, length) = match token.kind {
            Kind::Number => (literal::number(token.spelling(self.context.symbols()), self.widths), 1),
            Kind::Char => {
                (literal::character(token.spelling(self.context.symbols()), self.widths).map(Value::Integer), 1)
            }
            Kind::Name => self.context.operand(self.tokens, self.is_evaluated),
            _ if token.is(symbol::SCOPE) => self.context.operand(self.tokens, self.is_evaluated),
            _ if token.is(symbol::OPEN_PAREN) => return self.parenthesised(),
            _ => return Err(Failure::Syntax),
        };
        self.tokens = &self.tokens[length..];
        Ok(value)
    }

    fn parenthesised(&mut self) -> Parsed {
        if let Some((ty, length)) = self.context.cast(self.tokens) {
            self.tokens = &self.tokens[length..];
            return Ok(self.nested(Self::unary)?.and_then(|value| value.convert(ty.ok_or(Failure::Unknown)?)));
        }
        self.tokens = &self.tokens[1..];
        let value = self.nested(Self::expression)?;
        self.expect(symbol::CLOSE_PAREN)?;
        Ok(value)
    }

    /// The next token as an operator, and how many tokens spell it.
    fn operator(&self) -> (Symbol, usize) {
        match self.tokens {
            [] => (symbol::EMPTY, 0),
            [first, second, ..] if first.is(symbol::GREATER) && second.has(flag::JOINED) => (symbol::SHIFT_RIGHT, 2),
            [word @ Token { kind: Kind::Name, .. }, ..] => (word_operator(word.spelling(self.context.symbols())), 1),
            [first, ..] => (first.symbol, 1),
        }
    }

    fn only_if(&mut self, is_needed: bool, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let was_evaluated = self.is_evaluated;
        self.is_evaluated &= is_needed;
        let parsed = rule(self);
        self.is_evaluated = was_evaluated;
        parsed
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == limits::NESTING {
            return Err(Failure::TooDeep);
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    fn consume(&mut self, symbol: Symbol) -> bool {
        let found = matches!(self.tokens, [first, ..] if first.is(symbol));
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn expect(&mut self, symbol: Symbol) -> Result<(), Failure> {
        if self.consume(symbol) { Ok(()) } else { Err(Failure::Syntax) }
    }
}

/// C++'s operators that are spelled as words.
fn word_operator(word: &str) -> Symbol {
    match word.as_bytes() {
        b"and" => symbol::AND,
        b"or" => symbol::OR,
        b"not" => symbol::NOT,
        b"not_eq" => symbol::NOT_EQUAL,
        b"bitand" => symbol::AMPERSAND,
        b"bitor" => symbol::PIPE,
        b"xor" => symbol::CARET,
        b"compl" => symbol::TILDE,
        _ => symbol::EMPTY,
    }
}

/// Zero for what is no binary operator.
fn precedence(operator: Symbol) -> u8 {
    match operator {
        symbol::OR => 1,
        symbol::AND => 2,
        symbol::PIPE => 3,
        symbol::CARET => 4,
        symbol::AMPERSAND => 5,
        symbol::EQUAL | symbol::NOT_EQUAL => 6,
        symbol::LESS | symbol::GREATER | symbol::LESS_EQUAL | symbol::GREATER_EQUAL => 7,
        symbol::SHIFT_LEFT | symbol::SHIFT_RIGHT => 8,
        symbol::PLUS | symbol::MINUS => 9,
        symbol::STAR | symbol::SLASH | symbol::PERCENT => 10,
        _ => 0,
    }
}
