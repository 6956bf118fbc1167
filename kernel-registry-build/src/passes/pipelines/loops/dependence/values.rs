//! Tracing expressions: their values, and the places that they read and write.

use super::Kind;
use super::place::{Place, Root, Step};
use super::sum::{AXES, Reach, Sum};
use super::trace::Tracer;
use crate::ir::Shape;
use crate::ir::code::{Callee, Expr, ExprKind, Operator};

#[derive(Clone)]
pub enum Value {
    /// Or anything else that is no pointer.
    Number(Sum),
    Pointer(Place),
}

impl Default for Value {
    fn default() -> Self {
        Self::Number(Sum::default())
    }
}

impl<'a> Tracer<'a> {
    pub fn value(&mut self, it: &'a Expr) -> Value {
        self.steps += 1;
        match &it.kind {
            ExprKind::Literal(_) if it.integer().is_some() => {
                Value::Number(Sum::number(it.integer().unwrap_or(0) as i64))
            }
            ExprKind::Variable(index) => self.variable(*index).1.unwrap_or_else(|| self.read(it)),
            ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_) => self.read(it),
            ExprKind::Unknown(_, operands) if operands.is_empty() && it.words.len() == 1 => self.read(it),
            ExprKind::Address(place) => Value::Pointer(self.place(place)),
            ExprKind::Convert(inner) => self.converted(inner, it),
            ExprKind::Unary(Operator::Subtract, a) => Value::Number(Sum::default().plus(&self.number(a), -1)),
            ExprKind::Binary(operator, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                self.binary(*operator, a, b)
            }
            ExprKind::Assign(operator, target, value) => {
                let value = self.value(value);
                self.assign(target, *operator, value)
            }
            ExprKind::Step { operator, place, is_postfix } => {
                let old = is_postfix.then(|| self.value(place)).filter(|_| place.height < 4);
                let new = self.assign(place, Some(*operator), Value::Number(Sum::number(1)));
                old.unwrap_or(new)
            }
            ExprKind::Select(all) => match all.each_ref().map(|it| self.value(it)) {
                [_, a @ Value::Pointer(_), b] => self.merge(&b, a),
                all => self.opaque("?", all.into()),
            },
            ExprKind::Call(Callee::Routine(index), arguments) => {
                let routine = &self.code.routines[*index];
                self.follow(routine, arguments).unwrap_or_else(|| self.outside_call(&routine.name, arguments))
            }
            ExprKind::Call(Callee::Other(name), arguments) => self.outside_call(name, arguments),
            _ => {
                let operands = it.operands().into_iter().map(|operand| self.value(operand)).collect();
                self.opaque(&self.code.quote(&(it.words.start..it.words.end.min(it.words.start + 4))), operands)
            }
        }
    }

    pub fn number(&mut self, it: &'a Expr) -> Sum {
        let value = self.value(it);
        self.sum(value)
    }

    /// For a pointer, what its address and a variable that it leads to depend on.
    fn sum(&mut self, value: Value) -> Sum {
        let place = match value {
            Value::Number(sum) => return sum,
            Value::Pointer(place) => place,
        };
        let held = self
            .slot(&place)
            .and_then(|slot| if let Value::Number(sum) = &self.slots[slot] { Some(sum.clone()) } else { None });
        self.atoms.apply(&describe(&place), place.indices().cloned().chain(held).collect(), |it| it)
    }

    fn slot(&self, place: &Place) -> Option<usize> {
        if let Root::Own(slot) = place.root { Some(slot) } else { None }
    }

    pub fn opaque(&mut self, operation: &str, operands: Vec<Value>) -> Value {
        let operands = operands.into_iter().map(|it| self.sum(it)).collect();
        Value::Number(self.atoms.apply(operation, operands, |it| it))
    }

    /// A value that may be either of two.
    pub fn merge(&mut self, old: &Value, new: Value) -> Value {
        let reach = |tracer: &Self, value: &Value| match value {
            Value::Number(sum) => tracer.atoms.reach(sum),
            Value::Pointer(place) => tracer.atoms.reach_of_all(place.indices()),
        };
        let either = self.atoms.fresh(reach(self, old).join(reach(self, &new)));
        match (new, old.clone()) {
            (Value::Pointer(mut place), _) | (_, Value::Pointer(mut place)) => {
                place.path.pop_if(|step| matches!(step, Step::Index(_)));
                Value::Pointer(place.with(Step::Index(either)))
            }
            _ => Value::Number(either),
        }
    }

    fn converted(&mut self, inner: &'a Expr, it: &Expr) -> Value {
        let (from, to) = (inner.ty.pointee().map(|ty| &ty.shape), it.ty.pointee());
        match self.value(inner) {
            Value::Pointer(place)
                if matches!(from, Some(Shape::Vector(..))) && to.is_some_and(|ty| ty.number().is_some()) =>
            {
                Value::Pointer(place.with(Step::Index(Sum::default())))
            }
            // Its elements have another size.
            Value::Pointer(place) if to.is_some() && !it.ty.is_same(&inner.ty) => {
                let start = self.atoms.apply(&it.ty.name, place.indices().cloned().collect(), |it| it);
                Value::Pointer(Place::new(place.root).with(Step::Index(start)))
            }
            value => value,
        }
    }

    fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        use Operator::*;
        let (a, b) = match (operator, a, b) {
            (Comma, _, b) => return b,
            (Add | Subtract, Value::Pointer(place), Value::Number(by))
            | (Add, Value::Number(by), Value::Pointer(place)) => {
                let by = Sum::default().plus(&by, if operator == Add { 1 } else { -1 });
                return Value::Pointer(place.moved(&by, &mut self.atoms));
            }
            (_, a, b) => (self.sum(a), self.sum(b)),
        };
        let sum = match (operator, b.constant()) {
            (Add, _) => a.plus(&b, 1),
            (Subtract, _) => a.plus(&b, -1),
            (Multiply, _) => a.times(&b),
            (ShiftLeft, Some(count @ 0..32)) => a.times(&Sum::number(1 << count)),
            (_, constant) => {
                let is_bare = (0..AXES).any(|axis| a == Sum::atom(axis));
                // A kernel's author may know that the loop is shorter than a period.
                let period = if self.is_class { 256 } else { 8 };
                let loses = is_bare
                    && match (operator, constant) {
                        (Divide, Some(2..=256)) | (ShiftRight, Some(1..=8)) => true,
                        (Remainder, Some(divisor)) => (2..=period).contains(&divisor),
                        (BitAnd, Some(mask)) => (0..period).contains(&mask),
                        _ => false,
                    };
                self.atoms.apply(operator.spelling(), vec![a, b], |it| Reach {
                    losses: it.losses.saturating_add(loses.into()),
                    distinctly: if loses { 0 } else { it.distinctly },
                    ..it
                })
            }
        };
        Value::Number(self.atoms.bounded(sum))
    }

    pub fn place(&mut self, it: &'a Expr) -> Place {
        match &it.kind {
            ExprKind::Variable(index) => self.variable(*index).0,
            // Several lanes of a vector stand for all of it.
            ExprKind::Field(whole, _) if matches!(whole.ty.shape, Shape::Vector(..)) && it.ty.is_unknown() => {
                self.place(whole)
            }
            ExprKind::Field(whole, name) => self.place(whole).with(Step::Field(name.clone())),
            ExprKind::Index(whole, index) => {
                let (start, index) = (self.elements(whole), self.number(index));
                start.moved(&index, &mut self.atoms)
            }
            ExprKind::Deref(pointer) => self.elements(pointer),
            ExprKind::Unknown(_, operands) if operands.is_empty() => {
                Place::new(Root::Shared(self.code.quote(&it.words)))
            }
            _ => {
                // A call may give a reference, into a variable of the iteration's own if it is a method of one.
                let object = it
                    .operands()
                    .first()
                    .and_then(|first| first.variable())
                    .filter(|_| matches!(it.kind, ExprKind::Unknown(..)));
                let own = object.map(|index| self.variable(index).0);
                let value = match &it.kind {
                    // Its value is what the reference holds. Where that leads is told by its arguments.
                    ExprKind::Call(Callee::Routine(index), arguments) if !self.is_spent() => {
                        self.value(it);
                        self.outside_call(&self.code.routines[*index].name, arguments)
                    }
                    _ => self.value(it),
                };
                let value = self.sum(value);
                let root = match own.map(|place| place.root) {
                    None if !it.ty.is_unknown() || matches!(it.kind, ExprKind::Convert(_)) => {
                        self.temporary(value.clone())
                    }
                    Some(own @ Root::Own(_)) => own,
                    _ => Root::Shared(self.code.words[it.words.start].text.clone()),
                };
                Place::new(root).with(Step::Index(value))
            }
        }
    }

    fn temporary(&mut self, value: Sum) -> Root {
        self.slots.push(Value::Number(value));
        Root::Own(self.slots.len() - 1)
    }

    /// The first element of an array, a vector, or what a pointer or an object of unknown type leads to.
    fn elements(&mut self, whole: &'a Expr) -> Place {
        let first = Step::Index(Sum::default());
        if matches!(whole.ty.shape, Shape::Array(..) | Shape::Vector(..)) {
            return self.place(whole).with(first);
        }
        match (self.value(whole), whole.variable().map(|index| self.variable(index).0.root)) {
            (Value::Pointer(place), _) => place,
            (_, Some(own @ Root::Own(_))) if whole.ty.pointee().is_none() => Place::new(own).with(first),
            (Value::Number(address), _) => {
                let name = format!("{:?}", address.0);
                Place::new(Root::Shared(name)).with(Step::Index(address))
            }
        }
    }

    fn read(&mut self, it: &'a Expr) -> Value {
        let place = self.place(it);
        if matches!(it.ty.shape, Shape::Array(..)) {
            return Value::Pointer(place.with(Step::Index(Sum::default())));
        }
        self.load(&place, it)
    }

    fn load(&mut self, place: &Place, it: &Expr) -> Value {
        let indices = Vec::from_iter(place.indices().cloned());
        if let Some(slot) = self.slot(place) {
            let held = self.slots[slot].clone();
            if place.path.is_empty() {
                return held;
            }
            return self.opaque(&describe(place), indices.into_iter().map(Value::Number).chain([held]).collect());
        }
        self.record(place.clone(), Kind::Read, &it.words);
        // Indices in a buffer may repeat, where pointers are taken to differ.
        let is_pointer = it.ty.pointee().is_some();
        Value::Number(
            self.atoms.apply(&describe(place), indices, |it| Reach {
                directly: if is_pointer { it.directly } else { 0 },
                ..it
            }),
        )
    }

    fn assign(&mut self, target: &'a Expr, operator: Option<Operator>, mut value: Value) -> Value {
        let place = self.place(target);
        if let Some(operator) = operator {
            let old = self.load(&place, target);
            value = self.binary(operator, old, value);
        }
        self.store(place, value.clone(), target);
        value
    }

    fn store(&mut self, place: Place, value: Value, target: &Expr) {
        let Some(slot) = self.slot(&place) else {
            let value = Some(self.sum(value)).filter(|value| self.atoms.reach(value).is_fixed());
            return self.record(place, Kind::Write(value), &target.words);
        };
        self.slots[slot] = self.merge(&self.slots[slot].clone(), value);
    }

    /// The call of a function that is not looked into.
    fn outside_call(&mut self, name: &str, arguments: &'a [Expr]) -> Value {
        let values = Vec::from_iter(arguments.iter().map(|it| self.value(it)));
        if name.starts_with("atomic") || name.starts_with("atom_") {
            if let Some(Value::Pointer(place)) = values.first() {
                self.record(
                    place.clone(),
                    Kind::Atomic,
                    &arguments[0].operands().first().unwrap_or(&&arguments[0]).words,
                );
            }
            // A ticket is each iteration's own.
            return Value::Number(self.atoms.fresh(Reach::of_axes(!0)));
        }
        let result = self.opaque(name, values.clone());
        for (value, argument) in values.into_iter().zip(arguments) {
            if let Value::Pointer(place @ Place { root: Root::Own(_), .. }) = value {
                self.store(place, result.clone(), argument);
            }
        }
        result
    }
}

/// All of a place but its indices.
fn describe(place: &Place) -> String {
    let root = match &place.root {
        Root::Own(_) => "",
        Root::Copied(name) | Root::Shared(name) => name,
    };
    let steps = place.path.iter().map(|step| if let Step::Field(name) = step { name } else { "[]" });
    Vec::from_iter([root].into_iter().chain(steps)).join(".")
}
