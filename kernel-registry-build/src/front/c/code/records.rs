//! The definitions of structs, classes and enums.

use std::sync::Arc;

use kernel_registry::Scalar;

use super::routines::{CONSTRUCTOR, Declared};
use super::scope::{self, Entity};
use super::{Parsed, Parser, constant};
use crate::base::{Diagnostic, Map};
use crate::ir::code::{self, Class, Expr, Routine, Words};
use crate::ir::{self, Field, Name, Naming, Shape, Type};

#[derive(Default)]
pub struct Record {
    /// With all its members, once they are read, even if it cannot be a value.
    pub ty: Option<Arc<Type>>,
    /// The first word of its definition, and its name.
    pub start: usize,
    pub at: usize,
    /// Each with its initialiser, which may be empty.
    pub members: Map<String, (Arc<Type>, Words)>,
    pub has_base: bool,
    pub has_constructors: bool,
    /// Whether it lacks a destructor, and a copy of its own.
    pub is_copied_plainly: bool,
    /// Whether a variable of it has a value without an initialiser, and whether that is zeros.
    pub has_default: bool,
    pub is_zeroed: bool,
}

impl Parser<'_> {
    /// Reads from `struct`, `class`, `union` or `enum`.
    pub(super) fn tagged_type(&mut self) -> Parsed<Arc<Type>> {
        let (start, keyword) = (self.at(), self.advance());
        let is_scoped = keyword == "enum" && (self.consume("class") || self.consume("struct"));
        self.skip_attributes();
        let at = self.at();
        let has_name = self.is_name(at);
        if has_name && !matches!(self.text(at + 1), "{" | ":" | "final") {
            return Ok(self.named_type(&mut code::Variable::default()));
        }
        if !self.place.blocks.is_empty() {
            return Err("a type that is defined inside a function is not translated".into());
        }
        let name = if has_name { self.advance().to_owned() } else { self.typedef_name(start) };
        self.consume("final");
        let base = self.consume(":").then(|| self.until(&["{", ";"]));
        let key = scope::key(&self.place.scope, &name);
        let ty = match keyword {
            "enum" => self.enumeration(&key, base, is_scoped)?,
            "union" => {
                self.group("{").map(|_| Type::unknown(format!("union {name}"))).ok_or_else(|| self.unexpected())?
            }
            _ => {
                self.bind(&name, Entity::Type(Type::unknown(key.clone()), false));
                self.record(
                    &key,
                    Record { start, at, has_base: base.is_some(), is_copied_plainly: true, ..Record::default() },
                )?
            }
        };
        self.bind(&name, Entity::Type(ty.clone(), false));
        Ok(ty)
    }

    /// For a type without a tag: the name that follows it in a `typedef`, or else one of its own.
    fn typedef_name(&self, start: usize) -> String {
        let end = self.after(self.at());
        let is_typedef = start > 0 && self.text(start - 1) == "typedef" && self.is_name(end);
        if is_typedef { self.text(end).into() } else { format!("Unnamed{start}") }
    }

    fn record(&mut self, key: &str, record: Record) -> Parsed<Arc<Type>> {
        self.records.insert(key.into(), record);
        self.declarations_inside(key)?;
        let record = &self.records[key];
        let parts = || record.members.values().map(|(ty, _)| (ty.innermost(), self.records.get(&ty.innermost().name)));
        let has_own =
            record.has_constructors || record.members.values().any(|(_, initializer)| !initializer.is_empty());
        let has_default = has_own
            || parts().any(|(ty, it)| matches!(ty.shape, Shape::Vector(..)) || it.is_some_and(|it| it.has_default));
        let is_zeroed = !has_own && parts().all(|(_, it)| it.is_none_or(|it| it.is_zeroed));
        let fields =
            record.members.iter().map(|(name, (ty, _))| Field { name: name.clone(), ty: ty.clone(), offset: None });
        let shape = ir::Record {
            is_union: false,
            fields: fields.collect(),
            data_size: None,
            is_pod: None,
            empty_classes: Vec::new(),
        };
        let ty = Type::with_naming(key.into(), Naming::Declared(Name::parse(key)), None, Shape::Record(shape));
        let record = &mut self.records[key];
        (record.ty, record.has_default, record.is_zeroed) = (Some(ty.clone()), has_default, is_zeroed);
        Ok(if record.has_base || !record.is_copied_plainly { Type::unknown(key.into()) } else { ty })
    }

    /// Without a base, an enum is the first of `int`, `unsigned` and `long` that has room for all its values.
    fn enumeration(&mut self, key: &str, base: Option<Words>, is_scoped: bool) -> Parsed<Arc<Type>> {
        let scalars = match base.map(|words| self.over(words, Self::type_name)).transpose()? {
            Some(base) => vec![base.ty.number().ok_or("its base is no number")?],
            None => vec![Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64],
        };
        let inside = self.group("{").ok_or_else(|| self.unexpected())?;
        let outer = (!is_scoped).then(|| self.place.scope.clone());
        for scalar in scalars {
            let ty = Type::sizeless(key, Shape::Enum(Some(scalar), Vec::new()));
            let read = |parser: &mut Self| parser.enumerators(&ty, outer.as_deref());
            if self.within(key, 0..0, |parser| parser.over(inside.clone(), read))? {
                return Ok(ty);
            }
        }
        Err("no integer has room for its values".into())
    }

    /// Declares them in their enum, and in any `outer` scope. False if the type has no room for one.
    fn enumerators(&mut self, ty: &Arc<Type>, outer: Option<&str>) -> Parsed<bool> {
        let mut next = Some(0);
        let fits = self.list(|parser| {
            let at = parser.at();
            let name = parser.advance();
            parser.skip_attributes();
            if parser.consume("=") {
                next = parser.assignment().map(|it| parser.integer_constant(&it))?;
            }
            let value = next.map(|value| constant::integer(value, ty, at..at + 1));
            let fits = value.as_ref().and_then(Expr::integer) == next;
            let entity = value.map_or(Entity::Unknown(format!("the value of `{name}` is not known")), Entity::Value);
            for scope in [&*ty.name].into_iter().chain(outer) {
                let from = if parser.records.contains_key(scope) { 0 } else { at };
                parser.scopes.bind(scope, name, entity.clone(), from);
            }
            next = next.map(|value| value + 1);
            Ok(fits)
        })?;
        Ok(!fits.contains(&false))
    }

    /// The innermost namespace around a type or a scope.
    pub(super) fn namespace_of<'n>(&self, name: &'n str) -> &'n str {
        let mut outer = std::iter::successors(scope::parent(name), |it| scope::parent(it));
        outer.find(|it| !self.records.contains_key(*it)).unwrap_or_default()
    }

    /// The value that a member has by its own initialiser. That may name other members only in a constructor.
    pub(super) fn member_default(&mut self, owner: &Arc<Type>, name: &str) -> Option<Expr> {
        let (ty, initializer) = self.records.get(&owner.name)?.members.get(name).filter(|it| !it.1.is_empty())?.clone();
        let routine = &self.place.routine;
        let object = routine.owner.clone().filter(|ty| routine.is_constructor && ty.name == owner.name);
        self.within(&owner.name, 0..0, |parser| {
            parser.place.routine.owner = object;
            parser.member_value(&ty, initializer)
        })
    }

    /// The class of this name, which may lack its namespaces.
    pub(super) fn class(&mut self, name: &str) -> Result<Class, Diagnostic> {
        let is_meant =
            |key: &&String| key.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"));
        let record = self.records.get(name).or_else(|| Some(&self.records[self.records.keys().find(is_meant)?]));
        let (record, ty) = record.and_then(|it| Some((it, it.ty.clone()?))).ok_or_else(|| {
            let error =
                Diagnostic::error(format!("the definition of the class `{name}` is not found, or is a template"));
            let word = self.words.iter().find(|word| name.rsplit("::").next() == Some(&word.text));
            Diagnostic { span: word.map(|word| word.span.clone()), ..error }
        })?;
        let (at, doc) = (record.at, self.docs.get(&record.start).cloned().unwrap_or_default());
        if record.has_base {
            return Err(Diagnostic::error(format!("`{name}` has a base class, which is not translated"))
                .at(self.words[at].span.clone()));
        }
        let members = Vec::from_iter(record.members.iter().map(|(name, (ty, _))| (name.clone(), ty.clone())));
        let initializers = members
            .into_iter()
            .filter_map(|(name, member)| Some((name.clone(), self.initializer_of(&ty, &name, &member, at)?)));
        let initializers = initializers.collect();

        let declared =
            Vec::from_iter((0..self.functions.len()).filter(|&index| self.functions[index].scope == ty.name));
        let is_part = |text: &str| code::is_stage(text) || code::loop_axes(text).is_some();
        let is_wanted = |it: &Declared| {
            code::loop_axes(&it.routine.name).is_some()
                || it.body.clone().into_iter().flatten().any(|at| is_part(&self.words[at].text))
        };
        let methods = Vec::from_iter(
            declared
                .into_iter()
                .filter(|&index| self.functions[index].body.is_some() && is_wanted(&self.functions[index])),
        );
        for &method in &methods {
            self.overloads(&self.functions_in(&ty.name, &self.functions[method].routine.name));
        }
        let constructors = self.overloads(&self.functions_in(&ty.name, CONSTRUCTOR));
        let constructor =
            constructors.iter().find(|it| it.defaults.is_empty()).or(constructors.first()).map(|it| it.function);
        self.wanted.extend(methods.iter().copied().chain(constructor));
        Ok(Class { ty, at, doc, constructor, initializers, methods })
    }

    /// Adds a constructor that only gives one member its first value, if it has one.
    fn initializer_of(&mut self, owner: &Arc<Type>, name: &str, ty: &Arc<Type>, at: usize) -> Option<usize> {
        let mut routine =
            Routine { name: name.into(), at, owner: Some(owner.clone()), is_constructor: true, ..Routine::default() };
        routine.body = Some(self.within(&owner.name, at..at, |parser| {
            parser.place.routine = routine.clone();
            let (value, mut body) =
                (parser.member_default(owner, name).or_else(|| parser.default_value(ty, at..at + 1))?, Vec::new());
            parser.initialize_member(name, value, &mut body);
            Some(body).filter(|body| !body.is_empty())
        })?);
        self.functions.push(Declared { routine, ..Declared::default() });
        Some(self.functions.len() - 1)
    }
}
