//! What names mean: qualified names, and looking them up as C++ does.

use std::sync::Arc;

use super::{Parser, library};
use crate::base::{Map, Set};
use crate::ir::code::{Expr, Variable, Words};
use crate::ir::{Type, WordClass};

/// The scope of what needs no declaration. It is searched last.
pub const LIBRARY: &str = "(library)";
/// The namespaces that stand for it.
pub const LIBRARY_NAMESPACES: [&str; 2] = ["std", "LiteMath"];

#[derive(Clone)]
pub enum Entity {
    Namespace(String),
    /// With whether an alias has made it `const`.
    Type(Arc<Type>, bool),
    /// All declarations of that name.
    Functions(Vec<usize>),
    Variable(usize),
    /// A member of the class with this name, which is not static.
    Field(String),
    /// A constant that nothing has used yet: its scope, its variable and its initialiser.
    Unread(String, Box<Variable>, Words),
    Value(Expr),
    /// With the reason.
    Unknown(String),
}

pub struct Scopes {
    /// By qualified name, each with the first word that can see it.
    names: Map<String, (Entity, usize)>,
    /// By scope, the others whose names it has too.
    used: Map<String, Vec<String>>,
}

/// A name as it is written, and what it means.
pub struct Path {
    pub last: String,
    /// The inside of the last name's `<…>`.
    pub arguments: Option<Words>,
    /// The scope that it was found in, or was to be found in.
    pub scope: Option<String>,
    pub entity: Option<Entity>,
    pub is_qualified: bool,
}

pub fn key(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.into() } else { [scope, "::", name].concat() }
}

pub fn parent(scope: &str) -> Option<&str> {
    (!scope.is_empty()).then(|| scope.rsplit_once("::").map_or("", |(parent, _)| parent))
}

impl Scopes {
    pub fn new() -> Self {
        let names = LIBRARY_NAMESPACES.map(|name| (key(LIBRARY, name), (Entity::Namespace(LIBRARY.into()), 0)));
        Self { names: names.into_iter().collect(), used: Map::default() }
    }

    pub fn bind(&mut self, scope: &str, name: &str, entity: Entity, from: usize) {
        match (self.names.get_mut(&key(scope, name)), entity) {
            (Some((Entity::Functions(known), _)), Entity::Functions(more)) => known.extend(more),
            (Some((known, _)), entity) => *known = entity,
            (None, entity) => _ = self.names.insert(key(scope, name), (entity, from)),
        }
    }

    pub fn use_scope(&mut self, user: &str, used: &str) {
        self.used.entry(user.into()).or_default().push(used.into());
    }

    /// What a scope, or one that it uses, has under a name for the word at `at`. Also gives the scope that has it.
    pub fn find(&self, scope: &str, name: &str, at: usize) -> Option<(String, Entity)> {
        let (mut open, mut seen, mut found) = (vec![scope], Set::default(), None);
        while let Some(scope) = open.pop() {
            if !seen.insert(scope) {
                continue;
            }
            match (self.names.get(&key(scope, name)).filter(|(_, from)| *from <= at), &mut found) {
                (Some((Entity::Functions(more), _)), Some((_, Entity::Functions(all)))) => all.extend(more),
                (Some((entity, _)), None) => found = Some((scope.to_owned(), entity.clone())),
                _ => {}
            }
            open.extend(self.used.get(scope).into_iter().flatten().map(String::as_str));
        }
        found
    }
}

impl Parser<'_> {
    pub(super) fn begins_path(&self) -> bool {
        self.is_name(self.at() + usize::from(self.peek() == "::"))
    }

    /// Reads `a::b<c>::d`. Of the last name, `<…>` is read only if that cannot be a value.
    pub(super) fn path(&mut self) -> Path {
        let mut within = self.consume("::").then(|| Some(String::new()));
        loop {
            let (at, last) = (self.at(), self.advance());
            let found = match &within {
                Some(Some(scope)) if scope.is_empty() => self.find_in("", last).or_else(|| self.find_in(LIBRARY, last)),
                Some(scope) => scope.as_ref().and_then(|scope| self.find_in(scope, last)),
                None => self.look_up(last),
            };
            let (scope, entity) = found.unzip();
            let entity = entity.or_else(|| match &self.words.get(at)?.class {
                WordClass::Type(Some(ty)) => Some(Entity::Type(ty.clone(), false)),
                _ => None,
            });
            let is_value =
                matches!(entity, Some(Entity::Variable(_) | Entity::Field(_) | Entity::Value(_) | Entity::Unread(..)));
            let end = self.after_angles(self.at()).filter(|&end| {
                self.is_cpp
                    && !is_value
                    && (matches!(self.text(end), "(" | "::" | "{" | "*" | "&" | "," | "") || self.is_name(end))
            });
            let arguments = end.map(|end| self.at() + 1..end - 1);
            end.into_iter().for_each(|end| self.go_to(end));
            let is_limit = last == "numeric_limits" && entity.is_none();
            if self.peek() != "::" || !self.is_name(self.at() + 1) || is_limit {
                let (is_qualified, scope) = (within.is_some(), scope.or(within.flatten()));
                return Path { last: last.into(), arguments, scope, entity, is_qualified };
            }
            self.advance();
            within = Some(match entity {
                Some(Entity::Namespace(scope)) => Some(scope),
                Some(Entity::Type(ty, _)) => Some(ty.name.clone()),
                _ => None,
            });
        }
    }

    pub(super) fn find_in(&self, scope: &str, name: &str) -> Option<(String, Entity)> {
        let builtin = || library::ty(name).filter(|_| scope == LIBRARY && self.translates);
        self.scopes.find(scope, name, self.at()).or_else(|| Some((LIBRARY.into(), Entity::Type(builtin()?, false))))
    }

    pub(super) fn look_up(&self, name: &str) -> Option<(String, Entity)> {
        let local = self.place.blocks.iter().rev().find_map(|block| Some((String::new(), block.get(name)?.clone())));
        let scopes = std::iter::successors(Some(&*self.place.scope), |scope| parent(scope));
        // The library's own code sees none of the user's names.
        let mut scopes = scopes.filter(|_| !self.place.scope.starts_with(LIBRARY)).chain([&*self.place.scope, LIBRARY]);
        let find = |scope: &str| {
            // What a block uses counts as declared in the global scope.
            let used = self.place.used.iter().filter(|_| scope.is_empty()).map(|(_, used)| &**used);
            let found = [scope].into_iter().chain(used).filter_map(|scope| self.find_in(scope, name));
            found.reduce(|first, next| match (first, next) {
                ((scope, Entity::Functions(all)), (_, Entity::Functions(more))) => {
                    (scope, Entity::Functions([all, more].concat()))
                }
                (first, _) => first,
            })
        };
        local.or_else(|| scopes.find_map(find))
    }

    /// Declares a name in the innermost block, or else in the present scope.
    pub(super) fn bind(&mut self, name: &str, entity: Entity) {
        let (scope, at) = (&self.place.scope, self.at());
        // A class's methods see all its members.
        let from = if self.records.contains_key(scope) { 0 } else { at };
        match self.place.blocks.last_mut() {
            Some(block) => _ = block.insert(name.into(), entity),
            None => self.scopes.bind(scope, name, entity, from),
        }
    }
}
