//! Calls: finding the functions that may be meant, and choosing among them as C++ does.

use std::sync::Arc;

use kernel_registry::Scalar;

use super::expression::unknown;
use super::initializer::is_braces;
use super::routines::{CONSTRUCTOR, Overload};
use super::scope::{self, Entity, LIBRARY, Path};
use super::{Parser, operators, types};
use crate::ir::code::{Callee, Expr, ExprKind, Routine, Variable, Words};
use crate::ir::{Shape, Type};

/// How well an argument fits a parameter. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    /// A pointer or a reference that adds `const`, or a narrow enum as its base.
    Qualified,
    Promotion,
    Conversion,
    Constructor,
    /// One of the types is not known, or the function is a template.
    Doubtful,
}

enum Choice {
    One(Overload, Rank),
    Unclear,
    /// The best is a template, or its parameters cannot be read.
    Unread,
    None,
}

impl Parser<'_> {
    pub(super) fn call(&mut self, path: Path, arguments: Vec<Expr>, words: Words) -> Expr {
        let (name, scope) = (&*path.last, path.scope.as_deref());
        let mut own = match &path.entity {
            Some(Entity::Functions(all)) if scope != Some(LIBRARY) => all.clone(),
            _ => Vec::new(),
        };
        let is_member = scope.is_some_and(|scope| self.records.contains_key(scope));
        if !path.is_qualified && !is_member {
            own.extend(self.associated(name, &arguments));
        }
        let choice =
            if path.arguments.is_some() && !own.is_empty() { Choice::Unclear } else { self.choose(&own, &arguments) };
        let may_be_library =
            !is_member && (!path.is_qualified || scope.is_some_and(|it| it == LIBRARY || it.is_empty()));
        if self.translates && may_be_library && matches!(choice, Choice::None | Choice::One(_, Rank::Constructor)) {
            let chosen = path.arguments.clone().and_then(|it| self.over(it, Self::type_name).ok()).map(|it| it.ty);
            if let Some(call) = self.library_call(name, chosen, &arguments, &words) {
                return call;
            }
            if let Choice::One(overload, _) = self.choose(&self.functions_in(LIBRARY, name), &arguments) {
                return self.bound_call(&overload, None, arguments, words);
            }
        }
        // Whether the library's is seen here too depends on headers that are not read.
        let is_converted = matches!(choice, Choice::One(_, Rank::Promotion | Rank::Conversion));
        if self.translates && may_be_library && is_converted && scope == Some("") {
            let call = self.library_call(name, None, &arguments, &words);
            if call.is_some_and(|call| arguments.iter().all(|it| it.ty.is_same(&call.ty))) {
                return failure(name, &Choice::Unclear, true, arguments, words);
            }
        }
        match (choice, &own[..]) {
            (Choice::One(overload, _), _) => self.bound_call(&overload, None, arguments, words),
            (_, &[only]) if !self.translates => self.bound_call(&Overload::plain(only), None, arguments, words),
            _ if !self.translates => {
                Expr::new(ExprKind::Call(Callee::Other(name.into()), arguments), Type::unknown(String::new()), words)
            }
            (choice, _) => failure(name, &choice, !own.is_empty(), arguments, words),
        }
    }

    pub(super) fn method_call(&mut self, object: Expr, name: &str, arguments: Vec<Expr>, words: Words) -> Expr {
        if object.ty.is_container() {
            return self.container_call(object, name, arguments, words);
        }
        let all = self.functions_in(&object.ty.name, name);
        match self.choose_for(self.is_const(&object), &all, &arguments) {
            Choice::One(overload, _) => self.bound_call(&overload, Some(object), arguments, words),
            choice => failure(name, &choice, !all.is_empty(), [object].into_iter().chain(arguments).collect(), words),
        }
    }

    pub(super) fn has_constructors(&self, ty: &Type) -> bool {
        self.records.get(&ty.name).is_some_and(|record| record.has_constructors)
    }

    pub(super) fn constructor_call(&mut self, ty: &Arc<Type>, arguments: Vec<Expr>, words: Words) -> Expr {
        match self.choose(&self.functions_in(&ty.name, CONSTRUCTOR), &arguments) {
            Choice::One(overload, _) => self.bound_call(&overload, None, arguments, words),
            choice => failure(&ty.name, &choice, true, arguments, words),
        }
    }

    /// `None` if the built-in operator is meant, which it cannot be if one `is_needed`.
    pub(super) fn operator_call(
        &mut self,
        name: &str,
        operands: &[Expr],
        is_needed: bool,
        words: &Words,
    ) -> Option<Expr> {
        let method = self.choose_for(
            self.is_const(&operands[0]),
            &self.functions_in(&operands[0].ty.name, name),
            &operands[1..],
        );
        let mut free = [self.associated(name, operands), self.functions_in(LIBRARY, name)].concat();

        // A member operator of the present class hides none of these.
        let around = std::iter::successors(Some(&*self.place.scope), |scope| scope::parent(scope));
        for scope in around.chain(self.place.used.iter().map(|(_, used)| &**used)) {
            free.extend(self.functions_in(scope, name).into_iter().filter(|_| !self.records.contains_key(scope)));
        }
        let (words, builtin) = (words.clone(), builtin_rank(name, operands));
        let mut operands = operands.to_vec();
        match (method, self.choose(&free, &operands)) {
            (Choice::One(overload, own), Choice::One(_, other)) if own < other => {
                Some(self.bound_call(&overload, Some(operands.remove(0)), operands, words))
            }
            (Choice::One(overload, _), Choice::None) => {
                Some(self.bound_call(&overload, Some(operands.remove(0)), operands, words))
            }
            (Choice::None | Choice::One(..), Choice::One(overload, rank)) if is_needed || rank < builtin => {
                Some(self.bound_call(&overload, None, operands, words))
            }
            (Choice::None, Choice::None) => is_needed.then(|| failure(name, &Choice::None, true, operands, words)),
            _ => is_needed.then(|| failure(name, &Choice::Unclear, true, operands, words)),
        }
    }

    /// Whether a place, or what a pointer leads to, cannot be written through it.
    pub(super) fn is_const(&self, it: &Expr) -> bool {
        match &it.kind {
            ExprKind::Variable(index) => self.place.routine.variables[*index].is_const,
            ExprKind::Object => self.place.routine.is_const,
            ExprKind::Constant(_) => true,

            ExprKind::Call(Callee::Routine(index), _) => self.functions[*index].routine.result.is_const,
            ExprKind::Select(all) => self.is_const(&all[1]) || self.is_const(&all[2]),
            ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_) | ExprKind::Address(_) => {
                self.is_const(it.operands()[0])
            }
            ExprKind::Binary(..) | ExprKind::Call(..) | ExprKind::Convert(_) if it.ty.pointee().is_some() => {
                it.operands().first().is_some_and(|first| self.is_const(first))
            }
            _ => false,
        }
    }

    pub(super) fn functions_in(&self, scope: &str, name: &str) -> Vec<usize> {
        if let Some((_, Entity::Functions(all))) = self.find_in(scope, name) { all } else { Vec::new() }
    }

    /// Those of the namespaces of the arguments' types.
    fn associated(&self, name: &str, arguments: &[Expr]) -> Vec<usize> {
        let named = arguments.iter().map(|it| it.ty.pointee().unwrap_or(&it.ty));
        let named = named.filter(|ty| self.translates && matches!(ty.shape, Shape::Record(_) | Shape::Enum(..)));
        let scopes = named.map(|ty| self.namespace_of(&ty.name)).filter(|scope| *scope != LIBRARY);
        scopes.flat_map(|scope| self.functions_in(scope, name)).collect()
    }

    fn choose(&mut self, declarations: &[usize], arguments: &[Expr]) -> Choice {
        self.choose_for(self.place.routine.is_const, declarations, arguments)
    }

    /// `is_const` is said of the object, if they are methods.
    fn choose_for(&mut self, is_const: bool, declarations: &[usize], arguments: &[Expr]) -> Choice {
        let mut viable = Vec::new();
        for overload in self.overloads(declarations) {
            let function = &self.functions[overload.function];
            let parameters = function.routine.variables[..function.routine.parameters].to_vec();
            let has_enough =
                (arguments.len()..parameters.len()).all(|at| overload.defaults.get(at).is_some_and(Option::is_some));
            let ranks = match function.is_doubtful {
                true => Some(vec![Rank::Doubtful; arguments.len().max(1)]),
                false if arguments.len() > parameters.len() || !has_enough => None,
                false => arguments.iter().zip(&parameters).map(|(it, parameter)| self.rank(it, parameter)).collect(),
            };
            viable.extend(ranks.map(|ranks| (overload, ranks)));
        }
        // Of two methods that differ only in `const`, the object chooses.
        let fits = |it: &Overload| self.functions[it.function].routine.is_const == is_const;
        let preferred = Vec::from_iter(viable.iter().filter(|(it, _)| fits(it)).map(|(_, ranks)| ranks.clone()));
        viable.retain(|(it, ranks)| fits(it) || !preferred.contains(ranks));
        let worst = |ranks: &[Rank]| ranks.iter().copied().max().unwrap_or(Rank::Exact);
        // Only an exact match is sure to beat what is not known.
        let beats = |ours: &[Rank], theirs: &[Rank]| match worst(theirs) {
            Rank::Doubtful => worst(ours) <= Rank::Qualified,
            _ => ours != theirs && ours.iter().zip(theirs).all(|(a, b)| a <= b),
        };
        let is_best =
            |&at: &usize| (0..viable.len()).all(|other| other == at || beats(&viable[at].1, &viable[other].1));
        match (0..viable.len()).find(is_best).map(|at| viable.swap_remove(at)) {
            Some((overload, _)) if self.functions[overload.function].is_doubtful => Choice::Unread,
            Some((overload, ranks)) => Choice::One(overload, worst(&ranks)),
            None if viable.is_empty() => Choice::None,
            None => Choice::Unclear,
        }
    }

    fn rank(&mut self, argument: &Expr, parameter: &Variable) -> Option<Rank> {
        let (from, to) = (&argument.ty, &parameter.ty);
        let is_promoted = operators::promoted(from).is_same(to)
            || (from.number(), to.number()) == (Some(Scalar::F32), Some(Scalar::F64));
        match (&from.shape, &to.shape) {
            _ if is_braces(argument) => Some(Rank::Constructor),
            _ if from.is_unknown() || to.innermost().is_unknown() || to.pointee().is_some_and(|it| it.is_unknown()) => {
                Some(Rank::Doubtful)
            }
            _ if from.is_same(to) || types::decayed(from).is_same(to) => self.rank_of_same(argument, parameter),
            _ if parameter.is_reference && !parameter.is_const => None,
            (Shape::Enum(Some(base), _), Shape::Scalar(own)) if base == own && own.size() < 4 => Some(Rank::Qualified),
            (Shape::Scalar(_) | Shape::Enum(..), Shape::Scalar(_)) => {
                Some(if is_promoted { Rank::Promotion } else { Rank::Conversion })
            }
            (_, Shape::Record(_)) => {
                let takes_it = |routine: &Routine| {
                    let first = routine.variables[..routine.parameters].first();
                    first.is_some_and(|it| it.ty.is_same(from) || it.ty.number().and(from.number()).is_some())
                };
                let all = self.overloads(&self.functions_in(&to.name, CONSTRUCTOR));
                let mut implicit =
                    all.iter().filter(|it| !it.is_explicit && it.defaults.iter().skip(1).all(Option::is_some));
                implicit.any(|it| takes_it(&self.functions[it.function].routine)).then_some(Rank::Constructor)
            }
            _ => None,
        }
    }

    /// Where the types agree, `const` and being an lvalue still tell overloads apart.
    fn rank_of_same(&self, argument: &Expr, parameter: &Variable) -> Option<Rank> {
        if !self.translates || !parameter.is_indirect() {
            return Some(Rank::Exact);
        }
        let is_temporary = parameter.is_reference && !argument.is_place(&|index| &self.functions[index].routine);
        match (is_temporary || self.is_const(argument), parameter.is_const) {
            (true, false) => None,
            (false, true) => Some(Rank::Qualified),
            _ => Some(Rank::Exact),
        }
    }

    /// Converts the arguments, and adds the object and the defaults.
    fn bound_call(&mut self, overload: &Overload, object: Option<Expr>, arguments: Vec<Expr>, words: Words) -> Expr {
        let function = &self.functions[overload.function];
        let (scope, routine) = (function.scope.clone(), &function.routine);
        let (result, parameters) = (routine.result.ty.clone(), routine.variables[..routine.parameters].to_vec());
        let has_object = routine.owner.is_some() && !routine.is_constructor;
        let mut all = Vec::from_iter(has_object.then(|| object.unwrap_or_else(|| self.object(words.clone()))));
        let mut arguments = arguments.into_iter();
        for (at, parameter) in parameters.iter().enumerate() {
            let default = overload.defaults.get(at).cloned().flatten();
            let read = |it: Words| self.within(&scope, 0..0, |parser| parser.over(it, Self::assignment));
            let Some(value) = arguments.next().map(Ok).or_else(|| default.map(read)) else { break };
            let value = value.unwrap_or_else(|reason| unknown(reason, Vec::new(), words.clone()));
            all.push(self.convert(value, &parameter.ty));
        }
        all.extend(arguments);
        self.wanted.push(overload.function);
        Expr::new(ExprKind::Call(Callee::Routine(overload.function), all), result, words)
    }
}

/// The rank that the user's operator has to beat. A vector's own is matched as one that takes a lane.
fn builtin_rank(name: &str, operands: &[Expr]) -> Rank {
    let is_arithmetic = matches!(name.trim_start_matches("operator").trim_end_matches('='), "+" | "-" | "*" | "/");
    match operands {
        [a, b] if is_arithmetic && a.ty.number().xor(b.ty.number()).is_some() => {
            if a.ty.lane() == b.ty.lane() {
                Rank::Promotion
            } else {
                Rank::Conversion
            }
        }
        _ => Rank::Constructor,
    }
}

fn failure(name: &str, choice: &Choice, is_declared: bool, operands: Vec<Expr>, words: Words) -> Expr {
    let types = Vec::from_iter(operands.iter().map(|it| &*it.ty.name)).join(", ");
    let reason = match choice {
        Choice::None if is_declared => format!("no `{name}` takes ({types})"),
        Choice::None => {
            format!("no function `{name}` for ({types}) is declared here, or is translated from the library")
        }
        Choice::Unread => format!("`{name}` is a template, or has a word in its declaration that is not known"),
        _ => format!("it is not clear which `{name}` takes ({types}): it may be a template, or the library's"),
    };
    unknown(reason, operands, words)
}
