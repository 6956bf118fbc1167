//! Tracing one iteration: its statements, its variables, and the functions that it calls.

use super::place::{Place, Root, Step};
use super::sum::{AXES, Atoms, NEAR, Sum};
use super::values::Value;
use super::{Access, Guard, Kind, Outer, Reduction};
use crate::base::{Map, Set, limits};
use crate::ir::code::{Callee, Code, Expr, ExprKind, Operator, Routine, Statement, StatementKind, Words};
use crate::passes::pipelines::Source;
use crate::passes::pipelines::loops::reduction::{Operation, Update};

pub struct Tracer<'a> {
    pub code: &'a Code,
    pub is_class: bool,
    pub atoms: Atoms,
    /// Each with the first words that make it.
    pub accesses: Map<Access, Words>,
    pub reduces: bool,
    pub reductions: Map<(Place, Operation), Reduction<'a>>,
    /// What the iteration's own variables hold. That of an array or a struct stands for all its parts.
    pub slots: Vec<Value>,
    /// The innermost is last.
    calls: Vec<Call<'a>>,
    guard: Guard,
    /// The variables that are declared outside the loops.
    outer: Set<usize>,
    pub steps: usize,
}

struct Call<'a> {
    routine: &'a Routine,
    /// Where each variable is, and its value if it is from outside the loops and known.
    variables: Map<usize, (Place, Option<Value>)>,
    /// Those that may change after their declaration.
    changing: Set<usize>,
    results: Vec<Value>,
}

impl<'a> Call<'a> {
    fn new(routine: &'a Routine, code: &Code) -> Self {
        let changed = |it: &'a Expr| match &it.kind {
            ExprKind::Address(place) => vec![&**place],
            ExprKind::Call(Callee::Routine(callee), all) => {
                let pairs = all.iter().zip(&code.routines[*callee].variables);
                pairs.filter(|(_, it)| it.is_reference && !it.is_const).map(|(argument, _)| argument).collect()
            }
            _ => Vec::from_iter(it.target()),
        };
        let changing = routine.body.iter().flatten().flat_map(Statement::expressions).flat_map(changed);
        Self {
            routine,
            variables: Map::default(),
            changing: changing.filter_map(Expr::variable).collect(),
            results: Vec::new(),
        }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(routine: &'a Routine, outer: &[Option<Outer>], counters: &[usize], source: &Source<'a>) -> Self {
        let &Source { code, is_class, .. } = source;
        let (mut call, mut atoms) = (Call::new(routine, code), Atoms::new());
        for (index, it) in outer.iter().enumerate().filter_map(|(index, it)| Some((index, it.clone()?))) {
            let variable = &routine.variables[index];
            let (root, offset) = match it {
                Outer::Value(name) => {
                    call.variables.insert(index, (Place::new(Root::Copied(name)), None));
                    continue;
                }
                Outer::Shared(name, offset) => (Root::Shared(name), offset),
                Outer::Copied(name, offset) => (Root::Copied(name), offset),
            };
            let offset = offset.map_or_else(Sum::default, |name| atoms.apply(&name, Vec::new(), |it| it));
            let (target, own) =
                (Place::new(root).with(Step::Index(offset)), Place::new(Root::Copied(variable.name.clone())));
            call.variables.insert(
                index,
                if variable.is_reference { (target, None) } else { (own, Some(Value::Pointer(target))) },
            );
        }
        for (axis, &index) in counters.iter().enumerate() {
            let own = Place::new(Root::Copied(routine.variables[index].name.clone()));
            call.variables.insert(index, (own, Some(Value::Number(Sum::atom(axis)))));
        }
        let outer = call.variables.keys().copied().filter(|it| !counters.contains(it)).collect();
        let (accesses, reduces, reductions, slots, guard, steps) = Default::default();
        Self { code, is_class, atoms, accesses, reduces, reductions, slots, calls: vec![call], guard, outer, steps }
    }

    fn call(&mut self) -> &mut Call<'a> {
        self.calls.last_mut().expect("the outermost call is never left")
    }

    /// Where a variable is, and its value if that is not there.
    pub fn variable(&mut self, index: usize) -> (Place, Option<Value>) {
        // A statement that is not understood may have declared it.
        if !self.call().variables.contains_key(&index) {
            self.declare(index, Value::default());
        }
        self.call().variables[&index].clone()
    }

    fn declare(&mut self, index: usize, value: Value) {
        let value = if self.call().changing.contains(&index) { self.changing(value) } else { value };
        let variable = &self.call().routine.variables[index];
        let root = if variable.is_static { Root::Shared(variable.name.clone()) } else { Root::Own(self.slots.len()) };
        self.slots.push(value);
        self.call().variables.insert(index, (Place::new(root), None));
    }

    /// Any value of a variable that begins with this one. One that begins at a parameter is not near 0.
    fn changing(&mut self, first: Value) -> Value {
        match (self.merge(&Value::default(), first.clone()), first) {
            (Value::Number(any), Value::Number(first)) if self.atoms.reach(&first).is_fixed() => {
                Value::Number(any.plus(&first, first.constant().is_none().into()))
            }
            (any, _) => any,
        }
    }

    /// What a reference or a value is bound to.
    fn argument(&mut self, it: &'a Expr, is_reference: bool) -> Result<Place, Value> {
        let is_place =
            matches!(it.kind, ExprKind::Variable(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_));
        if is_reference && is_place { Ok(self.place(it)) } else { Err(self.value(it)) }
    }

    fn bind(&mut self, index: usize, argument: Result<Place, Value>) {
        match argument {
            Ok(place) => _ = self.call().variables.insert(index, (place, None)),
            Err(value) => self.declare(index, value),
        }
    }

    pub fn record(&mut self, place: Place, kind: Kind, words: &Words) {
        let access = Access { place, kind, guard: self.guard, is_in_call: self.calls.len() > 1 };
        self.accesses.entry(access).or_insert_with(|| words.clone());
    }

    pub fn statement(&mut self, it: &'a Statement) {
        let update = (self.reduces && self.calls.len() == 1).then(|| Update::of(it, self.code)).flatten();
        // The translation of a class casts each float that is added to an integer.
        if update.is_some_and(|update| (self.is_class || !update.may_round()) && self.reduce(update)) {
            return;
        }
        let outside = self.guard;
        match &it.kind {
            StatementKind::Expr(value) => _ = self.value(value),
            StatementKind::Declare(index, value) => {
                let is_reference = self.call().routine.variables[*index].is_reference;
                let argument = value.as_ref().map_or(Err(Value::default()), |it| self.argument(it, is_reference));
                self.bind(*index, argument);
            }
            StatementKind::If(condition, then, otherwise) => {
                let guard = self.condition(condition);
                for (branch, pinned) in [(Some(then), guard.pinned), (otherwise.as_ref(), 0)] {
                    self.guard = Guard {
                        pinned: outside.pinned | pinned,
                        pin: if pinned == 0 { outside.pin } else { condition.words.start },
                        is_selective: outside.is_selective || guard.is_selective,
                    };
                    branch.into_iter().for_each(|branch| self.statement(branch));
                }
                // After a jump, only the others go on.
                self.guard = Guard {
                    is_selective: outside.is_selective || self.guard.is_selective && !it.jumps().is_empty(),
                    ..outside
                };
            }
            StatementKind::Loop(it) => {
                it.start.iter().for_each(|start| self.statement(start));
                it.condition.iter().for_each(|condition| _ = self.value(condition));
                self.statement(&it.body);
                it.step.iter().for_each(|step| _ = self.value(step));
            }
            StatementKind::Switch(value, all) => {
                self.guard.is_selective |= self.condition(value).is_selective;
                all.iter().for_each(|inner| self.statement(inner));
            }
            StatementKind::Block(all) => all.iter().for_each(|inner| self.statement(inner)),
            StatementKind::Return(Some(value)) => {
                let value = self.value(value);
                self.call().results.push(value);
            }
            _ => {}
        }
    }

    fn condition(&mut self, it: &'a Expr) -> Guard {
        let (operator, difference) = match &it.kind {
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), a, b) => {
                let (a, b) = (self.condition(a), self.condition(b));
                let pinned = if *operator == Operator::And { a.pinned | b.pinned } else { 0 };
                return Guard { pinned, pin: 0, is_selective: a.is_selective || b.is_selective };
            }
            ExprKind::Binary(operator, a, b) if operator.compares() => {
                (*operator, self.number(a).plus(&self.number(b), -1))
            }
            _ => (Operator::Unequal, self.number(it)),
        };
        let terms = self.atoms.varying(&difference).0;
        let is_linear =
            terms.keys().flatten().all(|&atom| atom < AXES || self.atoms.reach(&Sum::atom(atom)).at_all == 0);
        let reach = self.atoms.reach(&difference);
        let pins = operator == Operator::Equal && is_linear && terms.len() == 1 && !reach.changes;
        // As in `if (i < 8) p[i] += p[i + 8]`.
        let limit = (0..AXES).find_map(|axis| Sum::atom(axis).plus(&difference, -1).constant());
        let is_few = matches!(operator, Operator::Less | Operator::AtMost)
            && limit.is_some_and(|limit| limit.unsigned_abs() <= NEAR);
        Guard {
            pinned: if pins { reach.at_all } else { 0 },
            pin: 0,
            is_selective: !is_linear || is_few || operator == Operator::Equal && !terms.is_empty(),
        }
    }

    /// False if the update is not of one place that all iterations share.
    fn reduce(&mut self, Update { operation, targets, values }: Update<'a>) -> bool {
        let is_inner = |it: &Expr| {
            it.target().is_some() || matches!(it.kind, ExprKind::Variable(index) if !self.outer.contains(&index))
        };
        if targets[0].parts().any(is_inner) {
            return false;
        }
        let place = self.place(targets[0]);
        if !self.atoms.reach_of_all(place.indices()).is_fixed() {
            return false;
        }
        self.record(place.clone(), Kind::Reduction(operation), &targets[0].words);
        self.reductions
            .entry((place, operation))
            .or_insert(Reduction { operation, targets: Vec::new() })
            .targets
            .extend(targets);
        values.into_iter().for_each(|value| _ = self.value(value));
        true
    }

    pub fn is_spent(&self) -> bool {
        self.steps >= limits::FOLLOWED_STEPS
    }

    /// The result of a function. `None`, with nothing done, if it cannot be followed.
    pub fn follow(&mut self, routine: &'a Routine, arguments: &'a [Expr]) -> Option<Value> {
        const DEEPEST: usize = 16;
        let is_open = self.calls.iter().any(|call| std::ptr::eq(call.routine, routine));
        let may_follow = !is_open && self.calls.len() < DEEPEST && !self.is_spent();
        let body = routine.body.as_ref().filter(|_| may_follow && arguments.len() == routine.parameters)?;
        let arguments =
            Vec::from_iter(arguments.iter().zip(&routine.variables).map(|(it, to)| self.argument(it, to.is_reference)));
        let (given, outside) = (Vec::from_iter(arguments.iter().filter_map(|it| it.clone().err())), self.guard);
        self.calls.push(Call::new(routine, self.code));
        arguments.into_iter().enumerate().for_each(|(index, argument)| self.bind(index, argument));
        body.iter().for_each(|statement| self.statement(statement));
        self.guard = outside;
        let mut results = self.calls.pop()?.results;
        Some(match results[..] {
            [_] => results.remove(0),
            [.., Value::Pointer(_)] => results.into_iter().reduce(|a, b| self.merge(&a, b))?,
            // Which of them it is may depend on any argument.
            _ => self.opaque(&routine.name, given.into_iter().chain(results).collect()),
        })
    }
}
