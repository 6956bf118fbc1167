//! Whether the iterations of a loop can run at once.
//!
//! One iteration is traced through the typed bodies, into the functions that it calls, with the counters as symbols.
//! That gives each access to shared memory, with its indices as polynomials. A write must have a place for each
//! iteration, or be a reduction, and no iteration may read another's.
//!
//! Some things cannot be decided: whether `y * pitch + x` repeats depends on `pitch`. Such a write is taken on trust. A
//! read that may be of another iteration's place is trusted in a kernel, whose author has written it for threads, and
//! refused in a class, whose meaning is that of the serial program.

mod place;
mod sum;
mod trace;
mod values;

use self::place::{Place, Relation, Root};
use self::sum::{AXES, Sum};
use self::trace::Tracer;
use super::Nest;
use super::reduction::Operation;
use crate::base::{Diagnostic, Map};
use crate::ir::code::{Expr, Routine, Variable, Words};
use crate::passes::pipelines::{RESERVED, Source};

/// A variable from outside the loops.
#[derive(Clone)]
pub enum Outer {
    /// By a name that tells it from others.
    Value(String),
    /// A pointer or a reference into a buffer, and the name of its offset if it has one.
    Shared(String, Option<String>),
    /// The same into a variable, of which each thread has a copy.
    Copied(String, Option<String>),
}

impl Outer {
    /// Taken to be apart from all others.
    pub fn of(it: &Variable) -> Self {
        if it.is_indirect() { Self::Shared(it.name.clone(), None) } else { Self::Value(it.name.clone()) }
    }
}

pub struct Reduction<'a> {
    pub operation: Operation,
    /// Each place where the loops name its target.
    pub targets: Vec<&'a Expr>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Kind {
    Read,
    /// With the value, if all iterations have the same.
    Write(Option<Sum>),
    Atomic,
    Reduction(Operation),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Access {
    place: Place,
    kind: Kind,
    guard: Guard,
    is_in_call: bool,
}

/// What the conditions around an access say of the iterations that come to it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Guard {
    /// The axes on which only one does.
    pinned: u8,
    /// The first word of the last condition that pins one.
    pin: usize,
    /// Whether those that do may not be neighbours.
    is_selective: bool,
}

/// The reductions of a nest, if nothing else joins its iterations. `outer` has those of the routine's variables that
/// are declared outside it.
pub fn of_loops<'a>(
    nest: &Nest<'a>,
    routine: &'a Routine,
    outer: &[Option<Outer>],
    source: &Source<'a>,
) -> Result<Vec<Reduction<'a>>, Diagnostic> {
    let counters = Vec::from_iter(nest.headers.iter().map(|header| header.counter));
    // A generated loop is a class's `memcpy`, whose two ranges never overlap.
    if source.is_class && routine.variables[counters[0]].name.starts_with(RESERVED) {
        return Ok(Vec::new());
    }
    let mut tracer = Tracer::new(routine, outer, &counters, source);
    tracer.reduces = true;
    // The first value of an inner counter is computed again for each row.
    nest.headers.iter().rev().skip(1).for_each(|header| _ = tracer.number(header.start));
    let bounds = Vec::from_iter(nest.headers.iter().map(|header| tracer.number(header.bound)));
    tracer.statement(nest.body());
    judge(&tracer, &bounds, "iteration", source)?;
    Ok(tracer.reductions.into_values().collect())
}

/// The same for the threads of a control function, which has no reductions.
pub fn of_threads(routine: &Routine, thread_ids: &[usize], source: &Source<'_>) -> Result<(), Diagnostic> {
    let outer = Vec::from_iter(routine.variables[..routine.parameters].iter().map(Outer::of).map(Some));
    let mut tracer = Tracer::new(routine, &outer, thread_ids, source);
    routine.body.iter().flatten().for_each(|statement| tracer.statement(statement));
    judge(&tracer, &vec![Sum::default(); thread_ids.len()], "thread", source)
}

fn judge(tracer: &Tracer<'_>, bounds: &[Sum], noun: &str, source: &Source<'_>) -> Result<(), Diagnostic> {
    let mut by_root = Map::<_, Vec<_>>::default();
    tracer.accesses.iter().for_each(|entry| by_root.entry(&entry.0.place.root).or_default().push(entry));
    let judge = Judge { tracer, bounds, noun, source };
    for all in by_root.values() {
        all.iter().filter(|(it, _)| it.kind != Kind::Read).try_for_each(|&write| judge.write(write, all))?;
        if source.is_class {
            all.iter().filter(|(it, _)| it.kind == Kind::Read).try_for_each(|&read| judge.read(read, all))?;
        }
    }
    Ok(())
}

type Found<'t> = (&'t Access, &'t Words);

struct Judge<'t> {
    tracer: &'t Tracer<'t>,
    bounds: &'t [Sum],
    noun: &'t str,
    source: &'t Source<'t>,
}

impl Judge<'_> {
    fn write(&self, (write, words): Found<'_>, all: &[Found<'_>]) -> Result<(), Diagnostic> {
        let is_class = self.source.is_class;
        let others = all.iter().map(|&other| (other, self.relation(write, other.0)));
        let mut others = others.filter(|(_, relation)| *relation != Relation::Disjoint);
        let is_one_place = self.tracer.atoms.reach_of_all(write.place.indices()).at_all == 0;
        let is_doubtful = write.guard.is_selective && !is_class;
        let is_trusted = is_doubtful && write.is_in_call;
        let clash = match &write.kind {
            Kind::Atomic if !is_class => None,
            Kind::Write(_) if matches!(write.place.root, Root::Copied(_)) => return Err(self.shared(words)),
            Kind::Write(Some(_)) if others.clone().all(|((other, _), _)| other.kind == write.kind) => None,
            // All that touch such a place must do the same to it.
            Kind::Atomic | Kind::Reduction(_) | Kind::Write(Some(_)) if is_one_place => {
                let is_extremum = matches!(write.kind, Kind::Reduction(Operation::Min | Operation::Max));
                let differs = |other: &Access| other.kind != write.kind || is_extremum && other.place != write.place;
                others.find(|((other, _), _)| differs(other) && !is_trusted)
            }
            _ => {
                let is_update =
                    others.clone().any(|((other, _), it)| other.kind == Kind::Read && it == Relation::Alike);
                let lacking = !self.own_axes(write, is_update) & ((1 << self.bounds.len()) - 1);
                if lacking & !write.guard.pinned != 0 && !is_trusted {
                    return Err(self.shared(words));
                }
                // Where only a condition makes the place one iteration's, those that fail it must keep away.
                let is_outside = |other: &Access| lacking != 0 && other.guard.pin != write.guard.pin && is_class;
                let is_sure = |other: &Access| is_class || !is_doubtful && !other.guard.is_selective;
                others.find(|((other, _), it)| *it == Relation::Neighbour && is_sure(other) || is_outside(other))
            }
        };
        clash.map_or(Ok(()), |(other, _)| Err(self.clash(words, other)))
    }

    /// The axes along which each iteration is taken to write a place of its own.
    fn own_axes(&self, write: &Access, is_update: bool) -> u8 {
        let (atoms, place) = (&self.tracer.atoms, &write.place);
        let reach = atoms.reach_of_all(place.indices());
        let is_strict = is_update && self.source.is_class;
        let terms = place.indices().map(|index| atoms.varying(index).0.len()).sum::<usize>();
        let has_counter = (0..AXES).any(|axis| place.indices().any(|index| !index.stride(axis).0.is_empty()));
        let distinct = match reach.losses {
            // One function of the counters, such as `i / width`, is how a histogram is written.
            _ if is_strict && terms == 1 && !has_counter && !reach.changes => 0,
            _ if write.guard.is_selective && !is_strict => !0,
            1 => reach.distinctly,
            _ => !self.confused(place),
        };
        distinct & if is_update { reach.directly } else { reach.at_all }
    }

    /// What may be written must be read only where this iteration writes it.
    fn read(&self, read: Found<'_>, all: &[Found<'_>]) -> Result<(), Diagnostic> {
        let writes = all.iter().filter(|(it, _)| it.kind != Kind::Read);
        let mut relations = writes.map(|(it, words)| (self.relation(it, read.0), *words));
        let is_own = relations.clone().any(|(relation, _)| relation == Relation::Alike);
        let other = relations.find(|(relation, _)| *relation == Relation::Unknown && !is_own);
        other.map_or(Ok(()), |(_, words)| Err(self.clash(words, read)))
    }

    fn relation(&self, write: &Access, other: &Access) -> Relation {
        write.place.relation(&other.place, &self.tracer.atoms, self.bounds)
    }

    /// The axes that have one stride in each index, as in `x + y`.
    fn confused(&self, place: &Place) -> u8 {
        let strides = |axis| Vec::from_iter(place.indices().map(|index| index.stride(axis)));
        let is_plain = place
            .indices()
            .all(|it| self.tracer.atoms.varying(it).0.keys().all(|atoms| atoms.len() == 1 && atoms[0] < AXES));
        let has_twin = |&axis: &usize| (0..AXES).any(|other| other != axis && strides(other) == strides(axis));
        (0..AXES).filter(has_twin).filter(|_| is_plain).map(|axis| 1 << axis).sum()
    }

    fn shared(&self, words: &Words) -> Diagnostic {
        let (code, noun) = (self.source.code, self.noun);
        let message = format!("`{}` is written by more than one {noun}, and that is no reduction", code.quote(words));
        code.error(words.start, message).help(format!(
            "give each {noun} an element of its own; or, in a loop kernel's own body, reduce by `+=`, `min` or `max` \
             into one number or vector; a sum into an integer takes only what is known to be one, so cast the rest"
        ))
    }

    fn clash(&self, written: &Words, (other, words): Found<'_>) -> Diagnostic {
        let (code, noun) = (self.source.code, self.noun);
        if words == written {
            return self.shared(words);
        }
        let verb = if other.kind == Kind::Read { "read" } else { "written" };
        let message = format!("`{}` is {verb} by one {noun} while another may write it", code.quote(words));
        code.error(words.start, message)
            .related(code.words[written.start].span.clone(), "it is written here")
            .help("write to another buffer, or in another kernel")
    }
}
