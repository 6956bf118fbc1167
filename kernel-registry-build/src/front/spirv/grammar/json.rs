//! Typed fields of a JSON object. A fault says which field is wrong, and the caller adds whose it is.

use serde_json::Value;

pub fn text<'a>(object: &'a Value, field: &str) -> Result<&'a str, String> {
    optional_text(object, field)?.ok_or_else(|| missing(field))
}

pub fn optional_text<'a>(object: &'a Value, field: &str) -> Result<Option<&'a str>, String> {
    match &object[field] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        _ => Err(format!("`{field}` is not a string")),
    }
}

pub fn required_list<'a>(object: &'a Value, field: &str) -> Result<&'a [Value], String> {
    if object[field].is_null() { Err(missing(field)) } else { list(object, field) }
}

/// Grammars leave an empty list out.
pub fn list<'a>(object: &'a Value, field: &str) -> Result<&'a [Value], String> {
    match &object[field] {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => Err(format!("`{field}` is not a list")),
    }
}

pub fn texts<'a>(object: &'a Value, field: &str) -> Result<Vec<&'a str>, String> {
    let items = list(object, field)?.iter();
    items.map(|item| item.as_str().ok_or_else(|| format!("`{field}` is not a list of strings"))).collect()
}

/// JSON has no hexadecimal numbers, so masks are written as strings.
pub fn number<T: TryFrom<u64>>(object: &Value, field: &str) -> Result<T, String> {
    let value = &object[field];
    let number = match value {
        Value::Null => return Err(missing(field)),
        Value::String(text) => match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        },
        _ => value.as_u64(),
    };
    number
        .and_then(|number| T::try_from(number).ok())
        .ok_or_else(|| format!("`{field}` is {value}, which is not an unsigned {}-bit number", size_of::<T>() * 8))
}

fn missing(field: &str) -> String {
    format!("`{field}` is missing")
}
