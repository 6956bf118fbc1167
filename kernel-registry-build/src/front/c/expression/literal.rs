//! The values of literals.

use super::{Failure, Integer, IntegerType, Outcome, Value, Widths};

/// Room for 64 binary digits with separators. A macro can repeat a literal, so its length must not be free.
const LONGEST: usize = 160;

pub fn number(text: &str, widths: Widths) -> Outcome<Value> {
    match integer(text, widths) {
        Ok(integer) => Ok(Value::Integer(integer)),
        Err(failure) => floating(text).ok_or(failure),
    }
}

/// The literal has the first type that holds it, among those that its base and suffix allow (C11 6.4.4.1p5).
fn integer(text: &str, widths: Widths) -> Outcome {
    let (radix, mut rest) = match text.as_bytes() {
        _ if text.len() > LONGEST => return Err(Failure::Unknown),
        [b'0', b'x' | b'X', rest @ ..] if rest.first().is_some_and(u8::is_ascii_hexdigit) => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] if rest.first().is_some_and(u8::is_ascii_digit) => (2, rest),
        all @ [b'0', ..] => (8, all),
        all => (10, all),
    };
    let mut value = 0;
    while let [byte, after @ ..] = rest {
        match char::from(*byte).to_digit(radix) {
            Some(digit) if value <= i128::from(u64::MAX) => value = value * i128::from(radix) + i128::from(digit),
            None if *byte == b'\'' => {}
            _ => break,
        }
        rest = after;
    }
    let (unsigned, length) = match rest {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (true, length),
        length => (false, length),
    };
    let least = match length {
        [] => widths.int,
        [b'l' | b'L'] => widths.long,
        b"ll" | b"LL" | [b'z' | b'Z'] => 64,
        _ => return Err(Failure::Unknown),
    };
    let candidates = [
        (IntegerType::signed(least), !unsigned),
        (IntegerType::unsigned(least), unsigned || radix != 10),
        (IntegerType::signed(64), !unsigned),
        (IntegerType::unsigned(64), true),
    ];
    let (ty, _) = candidates.into_iter().find(|(ty, allowed)| *allowed && ty.holds(value)).ok_or(Failure::Unknown)?;
    Ok(Integer { value, ty })
}

fn floating(text: &str) -> Option<Value> {
    let text = (text.len() <= LONGEST).then(|| text.to_ascii_lowercase().replace('\'', ""))?;
    let (digits, is_single) = text.strip_suffix('f').map_or((&*text, false), |digits| (digits, true));
    let Some(hex) = digits.strip_prefix("0x") else {
        digits.contains(['.', 'e']).then_some(())?;
        return if is_single { digits.parse().map(Value::Single) } else { digits.parse().map(Value::Double) }.ok();
    };
    let (mantissa, exponent) = hex.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa =
        u64::from_str_radix(&[whole, fraction].concat(), 16).ok().filter(|bits| *bits as f64 as u64 == *bits)?;
    let exponent = exponent.parse::<i16>().ok().map(|exponent| i32::from(exponent) - 4 * fraction.len() as i32)?;
    let value = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    Some(if is_single { Value::Single(value as f32) } else { Value::Double(value) })
}

pub fn character(text: &str, widths: Widths) -> Outcome {
    if text.len() > LONGEST {
        return Err(Failure::Unknown);
    }
    let (prefix, quoted) = text.split_once('\'').ok_or(Failure::Syntax)?;
    let mut rest = quoted.strip_suffix('\'').ok_or(Failure::Syntax)?;
    let mut units = Vec::new();
    while !rest.is_empty() {
        units.push(unit(&mut rest).ok_or(Failure::Unknown)?);
    }
    let int = IntegerType::signed(widths.int);
    match (prefix, &units[..]) {
        ("", &[unit]) => Ok(Integer::new(unit, IntegerType { bits: 8, signed: widths.char_is_signed }).convert(int)),
        // GCC and clang read several characters as the bytes of one big-endian `int`.
        ("", [_, ..]) => {
            let value = units.iter().fold(0, |value, unit| (value << 8 | unit & 0xff) & 0xffff_ffff);
            Ok(Integer::new(value, IntegerType::signed(32)).convert(int))
        }
        // In `#if` nothing is promoted, so an unsigned type stays so.
        ("U", &[unit]) => Ok(Integer::new(unit, IntegerType::unsigned(widths.int))),
        ("u", &[unit]) if widths.int == 64 => Ok(Integer::new(unit, IntegerType::unsigned(64))),
        (_, &[unit]) => Ok(Integer::new(unit, int)),
        _ => Err(Failure::Syntax),
    }
}

/// The bytes of a plain string literal, without the final zero.
pub fn string_length(text: &str) -> Option<u64> {
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?;
    let mut length = 0;
    while !rest.is_empty() {
        unit(&mut rest)?;
        length += 1;
    }
    Some(length)
}

/// Reads one character or escape. What a character beyond ASCII is worth depends on the compiler's encoding.
fn unit(rest: &mut &str) -> Option<i128> {
    let digits = |text: &str, radix, most| {
        let length = text.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        Some((i128::from_str_radix(&text[..length], radix).ok()?, length))
    };
    let (value, length) = match *rest.as_bytes() {
        [b'\\', b'x', ..] => digits(&rest[2..], 16, 8).map(|(value, length)| (value, length + 2))?,
        [b'\\', b'0'..=b'7', ..] => digits(&rest[1..], 8, 3).map(|(value, length)| (value, length + 1))?,
        [b'\\', letter, ..] => {
            let index = b"abefnrtv\\'\"?".iter().position(|&known| known == letter)?;
            (b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[index].into(), 2)
        }
        [byte @ ..0x80, ..] => (byte.into(), 1),
        _ => return None,
    };
    *rest = &rest[length..];
    Some(value)
}
