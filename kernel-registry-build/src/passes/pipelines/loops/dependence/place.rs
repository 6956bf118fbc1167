//! Places in memory, and whether two of them may be one.

use super::sum::{Atoms, Sum};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Root {
    /// A variable of the iteration's own, by its slot.
    Own(usize),
    /// One from outside the loops, of which each thread has a copy.
    Copied(String),
    /// A buffer, or anything else that the threads share.
    Shared(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Index(Sum),
    Field(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Root,
    pub path: Vec<Step>,
}

/// What one iteration's place is to another place in any iteration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Disjoint,
    /// They are the same, if at all, in the same iteration.
    Alike,
    Unknown,
    /// It is a nearby iteration's.
    Neighbour,
}

impl Place {
    pub fn new(root: Root) -> Self {
        Self { root, path: Vec::new() }
    }

    pub fn with(mut self, step: Step) -> Self {
        self.path.push(step);
        self
    }

    /// The element that lies this far on.
    pub fn moved(mut self, offset: &Sum, atoms: &mut Atoms) -> Self {
        match self.path.last_mut() {
            Some(Step::Index(index)) => *index = atoms.bounded(index.plus(offset, 1)),
            _ => self.path.extend((offset.constant() != Some(0)).then(|| Step::Index(offset.clone()))),
        }
        self
    }

    pub fn indices(&self) -> impl Iterator<Item = &Sum> {
        self.path.iter().filter_map(|step| if let Step::Index(index) = step { Some(index) } else { None })
    }

    /// `bounds` has that of each counter, or 0.
    pub fn relation(&self, other: &Self, atoms: &Atoms, bounds: &[Sum]) -> Relation {
        let mut relation = Relation::Alike;
        for pair in self.path.iter().zip(&other.path) {
            let (ours, theirs) = match pair {
                (Step::Field(a), Step::Field(b)) if a != b => return Relation::Disjoint,
                (Step::Index(ours), Step::Index(theirs)) => (ours, theirs),
                _ => continue,
            };
            let difference = theirs.plus(ours, -1);
            relation = relation.max(match difference.constant() {
                _ if !atoms.varying(&difference).0.is_empty() => Relation::Unknown,
                _ if atoms.is_shift(&difference, ours) => Relation::Neighbour,
                _ if atoms.may_be_shift(&difference, ours, bounds) => Relation::Unknown,
                Some(0) | None => Relation::Alike,
                Some(_) => return Relation::Disjoint,
            });
        }
        let varies = |place: &Self| atoms.reach_of_all(place.indices()).at_all;
        if varies(self) == varies(other) { relation } else { relation.max(Relation::Unknown) }
    }
}
