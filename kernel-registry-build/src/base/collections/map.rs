//! A hash map and a set that only grow, and keep the order in which they did.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Index;

use super::Sort;
use crate::base::hash::Hash64;

pub struct Map<K, V> {
    entries: Vec<(K, V)>,
    slots: Slots,
}

pub struct Set<K>(Map<K, ()>);

/// A key, and its index if the map has it.
pub struct Entry<'a, K, V> {
    map: &'a mut Map<K, V>,
    key: K,
    hash: u32,
    index: Option<usize>,
}

impl<K: Hash + Eq, V> Map<K, V> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.entries[self.find(hash(key), key)?].1)
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let index = self.find(hash(key), key)?;
        Some(&mut self.entries[index].1)
    }

    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.find(hash(key), key).is_some()
    }

    /// Gives the former value.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let entry = self.entry(key);
        if let Some(index) = entry.index {
            return Some(std::mem::replace(&mut entry.map.entries[index].1, value));
        }
        entry.or_insert(value);
        None
    }

    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        let hash = hash(&key);
        Entry { index: self.find(hash, &key), map: self, key, hash }
    }

    fn find<Q: Eq + ?Sized>(&self, hash: u32, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        self.slots.find(hash, &|index| self.entries[index].0.borrow() == key)
    }
}

impl<K, V> Map<K, V> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn entries(&self) -> &[(K, V)] {
        &self.entries
    }

    pub fn into_sorted(mut self) -> Vec<(K, V)>
    where
        K: Ord,
    {
        self.entries.order_by(|a, b| a.0.cmp(&b.0));
        self.entries
    }
}

impl<'a, K, V> Entry<'a, K, V> {
    pub fn or_insert(self, value: V) -> &'a mut V {
        let Self { map, key, hash, index } = self;
        let Some(index) = index else {
            let index = map.entries.len();
            map.slots.add(hash, index);
            map.entries.push((key, value));
            return &mut map.entries[index].1;
        };
        &mut map.entries[index].1
    }

    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        match self.index {
            Some(index) => &mut self.map.entries[index].1,
            None => self.or_insert(make()),
        }
    }

    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

impl<K: Hash + Eq> Set<K> {
    /// False if it was there.
    pub fn insert(&mut self, key: K) -> bool {
        self.0.insert(key, ()).is_none()
    }

    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.0.contains_key(key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.entries.is_empty()
    }

    pub fn into_sorted(self) -> Vec<K>
    where
        K: Ord,
    {
        self.0.into_sorted().into_iter().map(|(key, ())| key).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &K> {
        self.0.entries.iter().map(|(key, ())| key)
    }
}

fn hash<Q: Hash + ?Sized>(key: &Q) -> u32 {
    let mut hasher = Hash64::default();
    key.hash(&mut hasher);
    hasher.finish() as u32
}

/// Open addressing over a power of two, never more than half full. A slot holds a hash and an index plus one.
#[derive(Default)]
struct Slots(Box<[(u32, u32)]>);

impl Slots {
    fn find(&self, hash: u32, is_it: &dyn Fn(usize) -> bool) -> Option<usize> {
        let (slots, mut at) = (&*self.0, hash as usize);
        while let [_, ..] = slots {
            match slots[at & (slots.len() - 1)] {
                (_, 0) => break,
                (found, index) if found == hash && is_it(index as usize - 1) => return Some(index as usize - 1),
                _ => at += 1,
            }
        }
        None
    }

    /// Indices are added in order, from 0.
    fn add(&mut self, hash: u32, index: usize) {
        if index * 2 >= self.0.len() {
            let old = std::mem::replace(&mut self.0, vec![(0, 0); (index * 8).max(16)].into());
            let mut rest = &*old;
            while let [slot, after @ ..] = rest {
                if slot.1 != 0 {
                    self.place(*slot);
                }
                rest = after;
            }
        }
        self.place((hash, index as u32 + 1));
    }

    fn place(&mut self, slot: (u32, u32)) {
        let mask = self.0.len() - 1;
        let mut at = slot.0 as usize & mask;
        while self.0[at].1 != 0 {
            at = (at + 1) & mask;
        }
        self.0[at] = slot;
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), slots: Slots::default() }
    }
}

impl<K> Default for Set<K> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<K: Hash + Eq + Borrow<Q>, Q: Hash + Eq + ?Sized, V> Index<&Q> for Map<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the key was inserted")
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for Map<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Hash + Eq> Extend<K> for Set<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        for key in keys {
            self.insert(key);
        }
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        map.extend(entries);
        map
    }
}

impl<K: Hash + Eq> FromIterator<K> for Set<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::default();
        set.extend(keys);
        set
    }
}

#[test]
fn it_agrees_with_the_standard_map() {
    let (mut map, mut expected, mut order) = (Map::default(), std::collections::HashMap::new(), Vec::new());
    for value in 0..5000 {
        let key = (crate::base::hash::mix(0, value) % 3000).to_string();
        assert_eq!(map.get(&*key), expected.get(&key));
        order.extend((!expected.contains_key(&key)).then(|| key.clone()));
        assert_eq!(map.insert(key.clone(), value), expected.insert(key, value));
    }
    assert!(map.entries().iter().map(|(key, _)| key).eq(&order));
}
