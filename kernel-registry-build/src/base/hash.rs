//! One stable 64-bit hash, for content hashes and for the maps and sets.
//!
//! The standard library's hasher may change between Rust versions, and is slow when it is not optimised.

use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

/// These keep the order of insertion, so that no output can depend on a hash.
pub type Map<K, V> = indexmap::IndexMap<K, V, BuildHasherDefault<Hash64>>;
pub type Set<K> = indexmap::IndexSet<K, BuildHasherDefault<Hash64>>;

/// The hash of a sequence that ends in `word`, given the hash of what precedes it.
#[inline(always)]
#[expect(clippy::manual_rotate, reason = "`rotate_left` is a call when it is not optimised")]
pub fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word ^ 0x243f_6a88_85a3_08d3) as u128 * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64 ^ (hash << 23 | hash >> 41)
}

pub fn mix_bytes(hash: u64, bytes: &[u8]) -> u64 {
    let (mut hash, (mut pairs, mut bytes)) = (mix(hash, bytes.len() as u64), bytes.as_chunks());
    while let [pair, rest @ ..] = pairs {
        let pair = u128::from_le_bytes(*pair);
        hash = mix(mix(hash, pair as u64), (pair >> 64) as u64);
        pairs = rest;
    }
    let mut pair = 0;
    while let [byte, rest @ ..] = bytes {
        pair = pair << 8 | *byte as u128;
        bytes = rest;
    }
    mix(mix(hash, pair as u64), (pair >> 64) as u64)
}

pub fn mix_str(hash: u64, text: &str) -> u64 {
    mix_bytes(hash, text.as_bytes())
}

pub fn of(value: impl Hash) -> u64 {
    BuildHasherDefault::<Hash64>::default().hash_one(value)
}

#[derive(Default)]
pub struct Hash64(u64);

impl Hasher for Hash64 {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = mix_bytes(self.0, bytes);
    }

    fn write_u8(&mut self, byte: u8) {
        self.0 = mix(self.0, byte as u64);
    }

    fn write_usize(&mut self, word: usize) {
        self.0 = mix(self.0, word as u64);
    }

    fn write_u32(&mut self, word: u32) {
        self.0 = mix(self.0, word as u64);
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }
}
