//! Stable sorting.

use std::cmp::Ordering;

pub trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let partners = swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        for (index, partner) in partners.into_iter().enumerate() {
            self.swap(index, partner);
        }
    }
}

/// For each index in turn, the one to swap it with. Nothing, if all are in order.
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..length).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let mut wanted: Vec<_> = (0..length).collect();
    // By its first index, where each element is now; and the reverse.
    let (mut places, mut elements) = (wanted.clone(), wanted.clone());
    wanted.sort_by(|&a, &b| compare(a, b));
    for index in 0..length {
        let (place, displaced) = (places[wanted[index]], elements[index]);
        (places[displaced], elements[place], wanted[index]) = (place, displaced, place);
    }
    wanted
}

#[test]
fn it_agrees_with_the_standard_sort() {
    for length in 0..100 {
        let mut items: Vec<_> = (0..length).map(|index| (crate::base::hash::mix(length, index) % 9, index)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|(key, _)| *key);
        items.order_by_key(|(key, _)| *key);
        assert_eq!(items, expected);
    }
}
