//! What names mean, and the scopes that they live in.
//!
//! A scope is the symbol of its qualified name, and the global scope is the empty one. A name in a scope is the symbol
//! of `scope::name`, so one column of the state serves every scope.

use std::iter::successors;
use std::rc::Rc;
use std::sync::Arc;

use super::Parser;
use super::attributes::Attributes;
use super::function::Function;
use super::template::Template;
use super::ty::Ty;
use crate::base::{Map, Set};
use crate::front::c::{Column, Integer, State, Symbol, Token, symbol};
use crate::ir::{Arg, Name, Segment, Shape, Texture, Type};

#[derive(Clone)]
pub enum Entity {
    Type(Ty),
    /// An enumerator or a variable, with its value if that is a known integer.
    Value(Option<Ty>, Option<Integer>),
    Namespace(Symbol),
    Attributes(Attributes),
    Template(Rc<Template>),
    /// A `constexpr` function that only returns an expression.
    Function(Rc<Function>),
    /// That of a function with C linkage.
    Prototype(Rc<[Token]>),
    /// A typedef of `texture<…>`, as a texture without a name.
    Texture(Texture),
    /// What `using` took from a header that is not read, by its qualified name.
    Library(Symbol),
    /// A link in the list of scopes that lookup continues in: a used namespace or a base class.
    Using {
        scope: Symbol,
        next: u32,
    },
}

/// The arenas behind the state's names. They serve all modules of a language.
#[derive(Default)]
pub struct Environment {
    entities: Vec<Entity>,
    members: Map<(Symbol, Symbol), Symbol>,
    parents: Map<Symbol, Symbol>,
    /// The reverse of `members`.
    origins: Map<Symbol, (Symbol, Symbol)>,
    /// By the symbol of `Name<arguments>`.
    pub(super) instances: Map<Symbol, Segment>,
    argument_scopes: Set<Symbol>,
    pub(super) builtins: Map<Symbol, Option<Ty>>,
    pub(super) arithmetic: Map<u32, Option<Arc<Type>>>,
    /// By the meaning of their tokens.
    pub(super) parameters: Map<u64, Arc<Arg>>,
    pub(super) parameter_lists: Map<u64, Vec<Arc<Arg>>>,
    /// For the trace: the names that the current declaration has declared.
    pub declared: Vec<Symbol>,
    /// Templates and `constexpr` functions can ask for any amount of work. This is how much is left.
    fuel: usize,
}

impl Environment {
    /// Each key that was declared since the last call, and its plain name.
    pub fn take_declared(&mut self) -> impl Iterator<Item = Symbol> {
        let origins = &self.origins;
        self.declared.drain(..).flat_map(|key| [key].into_iter().chain(origins.get(&key).map(|origin| origin.1)))
    }

    pub fn begin_module(&mut self) {
        self.declared.clear();
        self.fuel = 500_000;
    }

    pub(super) fn refuel(&mut self, tokens: usize) {
        self.fuel += 16 * tokens;
    }

    pub(super) fn burn(&mut self, tokens: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(tokens + 1);
        self.fuel > 0
    }

    fn entity(&self, id: u32) -> Option<&Entity> {
        if id == 0 { None } else { Some(&self.entities[id as usize - 1]) }
    }

    pub(super) fn is_incomplete(&self, id: u32) -> bool {
        matches!(self.entity(id), Some(Entity::Type(ty)) if matches!(ty.ty.shape, Shape::Incomplete(_)))
    }

    /// The definition of a struct that was only declared when this type was read.
    pub fn completed(&self, ty: &Type, state: &State) -> Option<Arc<Type>> {
        self.definition(ty, state).map(|ty| ty.ty)
    }

    pub(super) fn definition(&self, ty: &Type, state: &State) -> Option<Ty> {
        let Shape::Incomplete(key) = ty.shape else { return None };
        match self.entity(state.get(Column::Tag, key))? {
            Entity::Type(defined) if !matches!(defined.ty.shape, Shape::Incomplete(_)) => Some(defined.clone()),
            _ => None,
        }
    }
}

impl Parser<'_> {
    /// The key of a name in a scope, which is also the scope that the name may open.
    pub(super) fn key(&mut self, scope: Symbol, name: Symbol) -> Symbol {
        if scope == symbol::EMPTY {
            return name;
        }
        if let Some(&key) = self.env.members.get(&(scope, name)) {
            return key;
        }
        let key = self.symbols.intern(&[self.symbols.text(scope), "::", self.symbols.text(name)].concat());
        self.env.members.insert((scope, name), key);
        self.env.parents.insert(key, scope);
        self.env.origins.insert(key, (scope, name));
        key
    }

    /// A scope inside `parent` that no source can name.
    pub(super) fn hidden_scope(&mut self, parent: Symbol, name: &str) -> Symbol {
        let name = self.symbols.intern(name);
        self.key(parent, name)
    }

    /// The scope that holds the arguments of a template's instance. It encloses the instance, so that the instance's
    /// members see them and a derived class does not.
    pub(super) fn argument_scope(&mut self, template_scope: Symbol, instance: Symbol) -> Symbol {
        let name = format!("(arguments {})", instance.0);
        let arguments = self.hidden_scope(template_scope, &name);
        self.env.parents.insert(instance, arguments);
        self.env.argument_scopes.insert(arguments);
        arguments
    }

    pub(super) fn is_template_parameter(&self, name: Symbol) -> bool {
        let mut scopes = self.enclosing_scopes().filter(|scope| self.env.argument_scopes.contains(scope));
        scopes.any(|scope| self.look_up_in(scope, Column::Name, name).is_some())
    }

    /// Inside an instance, the name of its template is the instance's too. This finds the template.
    pub(super) fn look_up_template(&self, name: Symbol) -> Option<Entity> {
        let mut found = self.enclosing_scopes().filter_map(|scope| self.look_up_in(scope, Column::Name, name));
        found.find(|entity| matches!(entity, Entity::Template(_)))
    }

    /// What a name that no source declares may stand for: itself in each namespace that is used here.
    pub(super) fn used_names(&mut self, name: Symbol) -> Vec<Symbol> {
        let used: Vec<_> = self.enclosing_scopes().flat_map(|scope| self.used_scopes(scope)).collect();
        used.into_iter().map(|scope| self.key(scope, name)).collect()
    }

    fn enclosing_scopes(&self) -> impl Iterator<Item = Symbol> {
        let parent = |scope: &Symbol| self.env.parents.get(scope).copied().unwrap_or(symbol::EMPTY);
        successors(Some(self.scope), move |scope| (*scope != symbol::EMPTY).then(|| parent(scope)))
    }

    pub(super) fn look_up_member(&self, class: &Ty, name: Symbol) -> Option<Entity> {
        self.look_up_in(class.members, Column::Name, name).filter(|_| class.members != symbol::EMPTY)
    }

    pub(super) fn qualified_name(&mut self, name: Symbol) -> Name {
        let key = self.key(self.scope, name);
        self.name_of(key)
    }

    pub fn name_of(&self, mut key: Symbol) -> Name {
        let mut path = Vec::new();
        while key != symbol::EMPTY {
            let (scope, name) = self.env.origins.get(&key).copied().unwrap_or((symbol::EMPTY, key));
            path.push(self.env.instances.get(&name).cloned().unwrap_or_else(|| Segment::new(self.symbols.text(name))));
            key = scope;
        }
        path.reverse();
        Name::new(path)
    }

    pub(super) fn bind(&mut self, name: Symbol, entity: Entity) {
        let key = self.key(self.scope, name);
        self.bind_key(Column::Name, key, entity);
    }

    pub(super) fn bind_key(&mut self, column: Column, key: Symbol, entity: Entity) {
        self.env.declared.push(key);
        self.env.entities.push(entity);
        self.state.set(column, key.0, self.env.entities.len() as u32);
    }

    pub(super) fn bound(&self, column: Column, key: Symbol) -> Option<Entity> {
        self.env.entity(self.state.get(column, key.0)).cloned()
    }

    /// Makes lookup in `scope` go on in `other`.
    pub(super) fn use_scope(&mut self, scope: Symbol, other: Symbol) {
        let next = self.state.get(Column::Using, scope.0);
        self.bind_key(Column::Using, scope, Entity::Using { scope: other, next });
    }

    /// Looks a name up from the current scope outwards.
    pub(super) fn look_up(&self, column: Column, name: Symbol) -> Option<Entity> {
        let mut scope = self.scope;
        loop {
            let found = self.look_up_in(scope, column, name);
            if found.is_some() || scope == symbol::EMPTY {
                return found;
            }
            scope = self.env.parents.get(&scope).copied().unwrap_or(symbol::EMPTY);
        }
    }

    /// Looks a name up in a scope and in those that it uses.
    pub(super) fn look_up_in(&self, scope: Symbol, column: Column, name: Symbol) -> Option<Entity> {
        let own = |scope| match scope {
            symbol::EMPTY => self.bound(column, name),
            _ => self.bound(column, *self.env.members.get(&(scope, name))?),
        };
        let found = own(scope);
        if found.is_some() || self.state.get(Column::Using, scope.0) == 0 {
            return found;
        }
        self.used_scopes(scope).into_iter().find_map(own)
    }

    /// The scopes that a scope uses, and those that they use, nearest first.
    fn used_scopes(&self, scope: Symbol) -> Vec<Symbol> {
        const MOST_SCOPES: usize = 64;
        let (mut scopes, mut searched) = (vec![scope], 0);
        while let Some(&current) = scopes.get(searched) {
            searched += 1;
            let mut link = self.state.get(Column::Using, current.0);
            while let Some(&Entity::Using { scope, next }) =
                self.env.entity(link).filter(|_| scopes.len() < MOST_SCOPES)
            {
                link = next;
                if !scopes.contains(&scope) {
                    scopes.push(scope);
                }
            }
        }
        scopes.split_off(1)
    }
}
