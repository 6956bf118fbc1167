//! Functions: their signatures, which are read when a call may mean them, and their bodies.

use std::sync::Arc;

use kernel_registry::Scalar;

use super::expression::unknown;
use super::scope::Entity;
use super::{Parsed, Parser, constant, library, types};
use crate::base::{Map, Set};
use crate::ir::code::{Expr, ExprKind, Routine, Statement, StatementKind, Variable, Words};
use crate::ir::{Arg, Function, Shape, Type};

/// What a constructor is declared as, in its class.
pub const CONSTRUCTOR: &str = "(constructor)";

/// One declaration of a function.
#[derive(Default)]
pub struct Declared {
    pub routine: Routine,
    /// Where its body looks names up.
    pub scope: String,
    /// The first word that can call it.
    pub from: usize,
    /// What stands before its name, with the scope of that, and between its parentheses. `None` once they are read.
    pub head: Option<(Words, String, Words)>,
    /// The first word of the declaration.
    pub start: usize,
    pub defaults: Vec<Option<Words>>,
    /// A constructor's, for its members.
    pub initializers: Words,
    pub body: Option<Words>,
    pub is_static: bool,
    pub is_explicit: bool,
    /// Whether it is a template, or its parameters cannot be read.
    pub is_doubtful: bool,
}

/// A function, with what all its declarations say.
pub struct Overload {
    /// Its definition, if it has one.
    pub function: usize,
    pub defaults: Vec<Option<Words>>,
    pub is_explicit: bool,
}

impl Overload {
    pub fn plain(function: usize) -> Self {
        Self { function, defaults: Vec::new(), is_explicit: false }
    }
}

impl Parser<'_> {
    /// Declares a function that the declaration parser has read. Its name is the word at `at`, and its body follows.
    pub(super) fn declare_read(&mut self, function: &Function, at: usize) {
        let variable = |(arg, declaration): &(Arc<Arg>, String)| {
            let is_reference = declaration.contains('&');
            let ty = if is_reference { arg.payload() } else { &arg.ty }.clone();
            Variable {
                name: arg.name.clone(),
                ty,
                is_reference,
                is_const: arg.points_to_const(),
                ..Variable::default()
            }
        };
        let variables: Vec<_> = function.parameters.iter().flatten().map(variable).collect();
        // A pointer may stand for a reference here.
        let number = function.result.clone().filter(|ty| ty.lane().is_some() && !function.is_template);
        let result = Variable { ty: number.unwrap_or_else(|| Type::unknown(String::new())), ..Variable::default() };
        let name = function.name.text.clone();
        let mut scope = String::new();
        for segment in function.namespace.path() {
            let inner = super::scope::key(&scope, &segment.identifier);
            self.scopes.bind(&scope, &segment.identifier, Entity::Namespace(inner.clone()), 0);
            scope = inner;
        }
        // The `using` declarations are not at hand.
        for scope in Set::from_iter(["", &scope]) {
            self.scopes.bind(scope, &name, Entity::Functions(vec![self.functions.len()]), 0);
        }
        self.functions.push(Declared {
            routine: Routine { name, at, result, parameters: variables.len(), variables, ..Routine::default() },
            scope,
            body: Some(at + 1..at + 1 + function.body.len()),
            is_doubtful: function.is_template || function.parameters.is_none(),
            ..Declared::default()
        });
    }

    /// Joins the declarations of each function, of those that are seen from here.
    pub(super) fn overloads(&mut self, declarations: &[usize]) -> Vec<Overload> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for index in Set::from_iter(declarations.iter().copied()) {
            self.read_signature(index);
            self.fuel = self.fuel.saturating_sub(groups.len() / 16);
            match groups.iter_mut().find(|group| self.are_one(group, index)) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        groups.retain(|group| group.iter().any(|&index| self.functions[index].from <= self.at()));
        groups.into_iter().map(|group| self.overload(&group)).collect()
    }

    fn are_one(&self, group: &[usize], index: usize) -> bool {
        let (ours, theirs) = (&self.functions[index], &self.functions[group[0]]);
        let [a, b] = [ours, theirs].map(|it| &it.routine.variables[..it.routine.parameters]);
        let agree = |(a, b): (&Variable, &Variable)| {
            a.ty.is_same(&b.ty) && a.is_reference == b.is_reference && (!a.is_indirect() || a.is_const == b.is_const)
        };
        let is_redefined = ours.body.is_some() && group.iter().any(|&other| self.functions[other].body.is_some());
        ours.scope == theirs.scope
            && ours.routine.is_const == theirs.routine.is_const
            && a.len() == b.len()
            && a.iter().zip(b).all(agree)
            && !is_redefined
    }

    fn overload(&mut self, group: &[usize]) -> Overload {
        let all = || group.iter().map(|&index| &self.functions[index]);
        let function = group.iter().copied().find(|&index| self.functions[index].body.is_some()).unwrap_or(group[0]);
        let default = |at: usize| all().find_map(|it| it.defaults.get(at)?.clone());
        let defaults = (0..self.functions[function].routine.parameters).map(default).collect();
        let (is_static, is_explicit) = (all().any(|it| it.is_static), all().any(|it| it.is_explicit));
        let first = all().map(|it| it.start).min().unwrap_or(0);
        let it = &mut self.functions[function];
        it.routine.owner = self.records.get(&it.scope).filter(|_| !is_static).and_then(|record| record.ty.clone());
        if it.routine.is_constructor {
            it.routine.result.ty = it.routine.owner.clone().unwrap_or_else(|| Type::unknown(it.scope.clone()));
        }
        it.routine.doc = [first, it.start].iter().find_map(|at| self.docs.get(at).cloned()).unwrap_or_default();
        Overload { function, defaults, is_explicit }
    }

    fn read_signature(&mut self, index: usize) {
        let Some((result, outer, list)) = self.functions[index].head.take() else { return };
        let (scope, is_constructor) =
            (self.functions[index].scope.clone(), self.functions[index].routine.is_constructor);
        let result = self.within(&outer, 0..0, |parser| parser.over(result, Self::type_name));
        let parameters = self.within(&scope, 0..0, |parser| parser.over(list, |parser| parser.list(Self::parameter)));
        let it = &mut self.functions[index];
        it.is_doubtful |= parameters.is_err() || result.is_err() && !is_constructor;
        it.routine.result = result.unwrap_or_default();
        let named = parameters.into_iter().flatten().filter(|(it, _)| !matches!(it.ty.shape, Shape::Void));
        (it.routine.variables, it.defaults) = named.unzip();
        it.routine.parameters = it.defaults.len();
    }

    fn parameter(&mut self) -> Parsed<(Variable, Option<Words>)> {
        let shared = self.specifiers()?;
        let mut it = self.declarator(&shared)?;
        it.ty = types::decayed(&it.ty);
        Ok((it, self.consume("=").then(|| self.until(&[","]))))
    }

    pub(super) fn parse_body(&mut self, index: usize) {
        let it = &mut self.functions[index];
        let Some(body) = it.body.clone().filter(|_| it.routine.body.is_none()) else { return };
        let (scope, initializers, routine) = (it.scope.clone(), it.initializers.clone(), it.routine.clone());
        self.functions[index].routine = self.within(&scope, body, |parser| {
            let names = routine.variables.iter().enumerate().map(|(at, it)| (it.name.clone(), Entity::Variable(at)));
            (parser.place.blocks, parser.place.routine) = (vec![names.collect()], routine);
            let mut body =
                if parser.place.routine.is_constructor { parser.member_initializers(initializers) } else { Vec::new() };
            body.extend(parser.statements());
            Routine { body: Some(body), ..std::mem::take(&mut parser.place.routine) }
        });
    }

    /// What a constructor does before its body, as assignments in the order of the members.
    fn member_initializers(&mut self, list: Words) -> Vec<Statement> {
        let (object, mut all) = (self.object(list.clone()), Vec::new());
        let item = |parser: &mut Self| {
            let (name, start) = (parser.advance(), parser.at());
            parser.go_to(parser.after(start));
            Ok((name.to_owned(), start..parser.at()))
        };
        let mut given = Map::from_iter(
            self.over(list.clone(), |parser| parser.list(item)).unwrap_or_else(|_| vec![Default::default()]),
        );
        let Shape::Record(record) = &object.ty.shape else { return all };
        for field in &record.fields {
            let value = match given.swap_remove(&field.name) {
                Some(words) => self.member_value(&field.ty, words),
                None => {
                    self.member_default(&object.ty, &field.name).or_else(|| self.default_value(&field.ty, list.clone()))
                }
            };
            value.into_iter().for_each(|value| self.initialize_member(&field.name, value, &mut all));
        }
        if !given.is_empty() {
            all.push(Statement {
                kind: StatementKind::Unknown("a constructor can initialise only members".into()),
                words: list,
            });
        }
        all
    }

    pub(super) fn member_value(&mut self, ty: &Arc<Type>, initializer: Words) -> Option<Expr> {
        let mut variable = Variable { ty: ty.clone(), ..Variable::default() };
        let value = self.over(initializer.clone(), |parser| parser.initializer(&mut variable));
        value.unwrap_or_else(|reason| Some(unknown(reason, Vec::new(), initializer)))
    }

    pub(super) fn initialize_member(&mut self, name: &str, value: Expr, all: &mut Vec<Statement>) {
        let place = self.field(self.object(value.words.clone()), name, value.words.clone());
        initialize(place, value, all);
    }
}

/// An array cannot be assigned, so each of its elements is. The object is zeros before.
fn initialize(place: Expr, value: Expr, all: &mut Vec<Statement>) {
    let (words, ty) = (value.words.clone(), place.ty.clone());
    match (&ty.shape, value.kind) {
        (_, ExprKind::List(items)) if items.is_empty() => {}
        (Shape::Array(element, _), ExprKind::List(items)) => {
            for (at, item) in (0..).zip(items) {
                let index = constant::integer(at, &library::scalar(Scalar::I32), words.clone());
                let element = Expr::new(
                    ExprKind::Index(Box::new(place.clone()), Box::new(index)),
                    element.clone(),
                    words.clone(),
                );
                initialize(element, item, all);
            }
        }
        (_, kind) => {
            let assignment = ExprKind::Assign(None, Box::new(place), Box::new(Expr { kind, ..value }));
            all.push(Statement { kind: StatementKind::Expr(Expr::new(assignment, ty, words.clone())), words });
        }
    }
}
