//! A list of byte strings as one, each after its length. A part may be such a list again.

use std::vec::Vec;

pub fn join(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend_from_slice(&(part.as_ref().len() as u64).to_le_bytes());
        bytes.extend_from_slice(part.as_ref());
    }
    bytes
}

pub fn split(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut parts = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk()?;
        let (part, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        parts.push(part);
        bytes = rest;
    }
    Some(parts)
}

/// For a list that has just so many.
pub fn fields<const N: usize>(bytes: &[u8]) -> Option<[&[u8]; N]> {
    split(bytes)?.try_into().ok()
}

pub fn text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok()
}
