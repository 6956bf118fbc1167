//! Indices as polynomials, over the loops' counters and over values that are not looked into.

use std::collections::BTreeMap;

use crate::base::Map;

/// A value that is not looked into. The first three are the counters.
pub type Atom = usize;
pub const AXES: usize = 3;
/// Beyond this many atoms in all, a polynomial becomes one.
const LARGEST: usize = 64;
/// A loop is taken to have more iterations than this.
pub const NEAR: u64 = 16;

/// The coefficient of each product of atoms. The atoms are sorted.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Sum(pub BTreeMap<Vec<Atom>, i64>);

/// The axes that a value depends on, each a bit.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    pub at_all: u8,
    /// Other than through a load from a buffer.
    pub directly: u8,
    /// Other than through an operation that surely gives one result for several operands, such as `i / 2`.
    pub distinctly: u8,
    /// How many such operations it has. `i / 2` and `i % 2` together tell `i` again.
    pub losses: u8,
    /// Whether it has several values within one iteration.
    pub changes: bool,
}

impl Reach {
    pub fn of_axes(axes: u8) -> Self {
        Self { at_all: axes, directly: axes, distinctly: axes, losses: 0, changes: false }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            at_all: self.at_all | other.at_all,
            directly: self.directly | other.directly,
            distinctly: self.distinctly | other.distinctly,
            losses: self.losses.saturating_add(other.losses),
            changes: self.changes || other.changes,
        }
    }

    pub fn is_fixed(self) -> bool {
        self.at_all == 0 && !self.changes
    }
}

impl Sum {
    pub fn number(value: i64) -> Self {
        Self((value != 0).then_some((Vec::new(), value)).into_iter().collect())
    }

    pub fn atom(atom: Atom) -> Self {
        Self([(vec![atom], 1)].into())
    }

    pub fn constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    pub fn plus(&self, other: &Self, factor: i64) -> Self {
        let scaled = other.0.iter().map(|(atoms, it)| (atoms.clone(), it.wrapping_mul(factor)));
        self.0.clone().into_iter().chain(scaled).collect()
    }

    pub fn times(&self, other: &Self) -> Self {
        let product = |(a, x): (&Vec<Atom>, &i64), (b, y): (&Vec<Atom>, &i64)| {
            let mut atoms = [&a[..], b].concat();
            atoms.sort_unstable();
            (atoms, x.wrapping_mul(*y))
        };
        self.0.iter().flat_map(|a| other.0.iter().map(move |b| product(a, b))).collect()
    }

    fn terms(&self) -> impl Iterator<Item = Self> {
        self.0.clone().into_iter().map(|term| Self([term].into()))
    }

    /// False unless each is one term.
    fn is_multiple_of(&self, other: &Self) -> bool {
        let ([(atoms, own)], [(factors, step)]) = (&Vec::from_iter(&self.0)[..], &Vec::from_iter(&other.0)[..]) else {
            return false;
        };
        factors.iter().all(|factor| atoms.contains(factor)) && own.unsigned_abs() % step.unsigned_abs() == 0
    }

    /// What a counter is multiplied by.
    pub fn stride(&self, axis: Atom) -> Self {
        let without = |(atoms, it): (&Vec<Atom>, &i64)| {
            let at = atoms.iter().position(|&atom| atom == axis)?;
            Some(([&atoms[..at], &atoms[at + 1..]].concat(), *it))
        };
        self.0.iter().filter_map(without).collect()
    }
}

impl FromIterator<(Vec<Atom>, i64)> for Sum {
    fn from_iter<I: IntoIterator<Item = (Vec<Atom>, i64)>>(terms: I) -> Self {
        let mut all = BTreeMap::<_, i64>::new();
        for (atoms, coefficient) in terms {
            let sum = all.entry(atoms).or_default();
            *sum = sum.wrapping_add(coefficient);
        }
        all.retain(|_, coefficient| *coefficient != 0);
        Self(all)
    }
}

/// Each atom by how it was made, so that the same operation on the same operands is the same atom.
pub struct Atoms(Map<(String, Vec<Sum>), Reach>);

impl Atoms {
    pub fn new() -> Self {
        Self((0..AXES).map(|axis| ((format!("counter {axis}"), Vec::new()), Reach::of_axes(1 << axis))).collect())
    }

    pub fn reach(&self, sum: &Sum) -> Reach {
        sum.0.keys().flatten().fold(Reach::default(), |reach, &atom| reach.join(self.0[atom]))
    }

    pub fn reach_of_all<'s>(&self, sums: impl IntoIterator<Item = &'s Sum>) -> Reach {
        sums.into_iter().fold(Reach::default(), |reach, sum| reach.join(self.reach(sum)))
    }

    /// The result of an operation. `adjust` is given what its operands reach.
    pub fn apply(&mut self, operation: &str, operands: Vec<Sum>, adjust: impl FnOnce(Reach) -> Reach) -> Sum {
        let reach = adjust(self.reach_of_all(&operands));
        Sum::atom(self.0.insert_full((operation.into(), operands), reach).0)
    }

    /// A value that is equal to no other.
    pub fn fresh(&mut self, reach: Reach) -> Sum {
        self.apply(&self.0.len().to_string(), Vec::new(), |_| Reach { changes: true, ..reach })
    }

    pub fn bounded(&mut self, sum: Sum) -> Sum {
        if sum.0.keys().map(Vec::len).sum::<usize>() > LARGEST { self.apply("sum", vec![sum], |it| it) } else { sum }
    }

    /// The terms that depend on a counter.
    pub fn varying(&self, sum: &Sum) -> Sum {
        let varies = |(atoms, _): &(Vec<Atom>, i64)| atoms.iter().any(|&atom| self.0[atom].at_all != 0);
        sum.0.clone().into_iter().filter(varies).collect()
    }

    /// Whether a difference that is fixed within an iteration may be any number of an index's strides, short of the
    /// `bounds` of the counters.
    pub fn may_be_shift(&self, difference: &Sum, index: &Sum, bounds: &[Sum]) -> bool {
        let reaches = |(axis, bound): (Atom, &Sum)| {
            let (stride, range) = (index.stride(axis), index.stride(axis).times(bound));
            let is_beyond = |term: &Sum| match (term.constant(), range.constant()) {
                (Some(term), Some(range)) => range != 0 && term.unsigned_abs() >= range.unsigned_abs(),
                _ => term.is_multiple_of(&range),
            };
            difference.terms().any(|term| term.is_multiple_of(&stride)) && !difference.terms().all(|it| is_beyond(&it))
        };
        // What lies beyond one axis may lie within another.
        !self.reach(difference).changes && bounds.iter().enumerate().any(reaches)
    }

    /// Whether each term of a difference is a few strides of an index, or a stride times an inner loop's counter.
    pub fn is_shift(&self, difference: &Sum, index: &Sum) -> bool {
        let strides =
            Vec::from_iter((0..AXES).map(|axis| index.stride(axis).0).filter(|terms| terms.len() == 1).flatten());
        let is_multiple = |atoms: &[Atom], coefficient: i64, (stride, step): &(Vec<Atom>, i64)| {
            let fixed = Vec::from_iter(atoms.iter().copied().filter(|&atom| !self.0[atom].changes));
            let (coefficient, step) = (coefficient.unsigned_abs(), step.unsigned_abs());
            fixed == *stride && coefficient % step == 0 && coefficient / step <= NEAR
        };
        !difference.0.is_empty()
            && difference.0.iter().all(|(atoms, &it)| strides.iter().any(|stride| is_multiple(atoms, it, stride)))
    }
}
