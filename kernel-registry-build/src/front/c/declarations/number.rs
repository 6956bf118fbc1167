//! The value of a macro that stands for a number, integer or floating, with the type that C gives it.

use super::{Parser, tokens};
use crate::front::c::{Kind, Symbol, Token, symbol};
use crate::ir::{Number, Shape};

impl Parser<'_> {
    /// Reads all that is left. Floating expressions may have the four basic operations, signs and casts.
    pub fn number(&mut self) -> Option<Number> {
        self.number_of(self.tokens)
    }

    fn number_of(&mut self, all: &[Token]) -> Option<Number> {
        if let Some(integer) = self.constant(all) {
            return Some(Number::Integer { value: integer.value, bits: integer.ty.bits, signed: integer.ty.signed });
        }
        let mut parser = self.on(all)?;
        for operators in [[symbol::PLUS, symbol::MINUS], [symbol::STAR, symbol::SLASH]] {
            if let Some(at) = parser.last_binary(all, operators) {
                return apply(parser.number_of(&all[..at])?, all[at].symbol, parser.number_of(&all[at + 1..])?);
            }
        }
        match all {
            [literal @ Token { kind: Kind::Number, .. }] => float_literal(literal.spelling(parser.symbols)),
            [sign, rest @ ..] if matches!(sign.symbol, symbol::PLUS | symbol::MINUS) => {
                let factor = if sign.is(symbol::MINUS) { -1.0 } else { 1.0 };
                let value = parser.number_of(rest).filter(|it| !matches!(it, Number::Integer { .. }))?;
                apply(Number::Single(factor), symbol::STAR, value)
            }
            _ => {
                let inside = parser.group(symbol::OPEN_PAREN)?;
                if parser.tokens.is_empty() {
                    return parser.number_of(inside);
                }
                let ty = parser.known_type(inside)?.ty;
                let value = parser.number_of(parser.tokens)?.to_f64();
                match ty.shape {
                    Shape::Scalar(kernel_registry::Scalar::F32) => Some(Number::Single(value as f32)),
                    Shape::Scalar(kernel_registry::Scalar::F64) => Some(Number::Double(value)),
                    _ => None,
                }
            }
        }
    }

    /// The index of the last of these operators that has an operand on its left.
    fn last_binary(&mut self, all: &[Token], operators: [Symbol; 2]) -> Option<usize> {
        let (mut found, mut follows_operand) = (None, false);
        for at in tokens::top_level(all) {
            if follows_operand && operators.contains(&all[at].symbol) {
                found = Some(at);
            }
            follows_operand = match all[at].kind {
                Kind::Punct if all[at].is(symbol::OPEN_PAREN) => {
                    self.known_type(&all[at + 1..at + tokens::group_length(&all[at..])? - 1]).is_none()
                }
                kind => kind != Kind::Punct,
            };
        }
        found
    }
}

/// Two integers that the integer evaluator refused, as for a division by zero, have no value here either.
fn apply(left: Number, operator: Symbol, right: Number) -> Option<Number> {
    let is_double = match (left, right) {
        (Number::Integer { .. }, Number::Integer { .. }) => return None,
        operands => matches!(operands, (Number::Double(_), _) | (_, Number::Double(_))),
    };
    let round = |value: f64| if is_double { value } else { f64::from(value as f32) };
    let (a, b) = (round(left.to_f64()), round(right.to_f64()));
    // A double has over twice the digits of a float, so rounding twice gives what float arithmetic would.
    let value = match operator {
        symbol::PLUS => a + b,
        symbol::MINUS => a - b,
        symbol::STAR => a * b,
        _ => a / b,
    };
    Some(if is_double { Number::Double(value) } else { Number::Single(value as f32) })
}

fn float_literal(text: &str) -> Option<Number> {
    let text = text.to_ascii_lowercase().replace('\'', "");
    let (digits, is_single) = text.strip_suffix('f').map_or((&*text, false), |digits| (digits, true));
    let Some(hex) = digits.strip_prefix("0x") else {
        digits.contains(['.', 'e']).then_some(())?;
        return if is_single { digits.parse().map(Number::Single) } else { digits.parse().map(Number::Double) }.ok();
    };
    let (mantissa, exponent) = hex.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa =
        u64::from_str_radix(&[whole, fraction].concat(), 16).ok().filter(|bits| *bits as f64 as u64 == *bits)?;
    let exponent = exponent.parse::<i16>().ok().map(|exponent| i32::from(exponent) - 4 * fraction.len() as i32)?;
    let value = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    Some(if is_single { Number::Single(value as f32) } else { Number::Double(value) })
}
