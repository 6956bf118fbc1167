//! The declarations of a namespace or a class. Of functions and constants, only the words are noted.

use super::routines::{CONSTRUCTOR, Declared};
use super::scope::{self, Entity, LIBRARY};
use super::{Parsed, Parser};
use crate::ir::Type;
use crate::ir::code::{Routine, Variable, Words};

impl Parser<'_> {
    /// Reads all that is left.
    pub(super) fn declarations(&mut self) {
        while !self.is_over() {
            let start = self.at();
            if let Err(reason) = self.outer_declaration() {
                self.place.rest.start = start;
                self.skip_declaration(&reason);
            }
        }
    }

    fn outer_declaration(&mut self) -> Parsed<()> {
        let (start, next) = (self.at(), self.text(self.at() + 1));
        match self.peek() {
            ";" => _ = self.advance(),
            "public" | "private" | "protected" => self.go_to(start + 2),
            "static_assert" => _ = self.until(&[";"]),
            "friend" if matches!(next, "class" | "struct") => _ = self.until(&[";"]),
            "typedef" | "using" => self.alias()?,
            "namespace" => self.namespace()?,
            "inline" if next == "namespace" => self.namespace()?,
            "extern" if next.starts_with('"') => {
                self.go_to(start + 2);
                if self.peek() == "{" {
                    self.declarations_inside(&self.place.scope.clone())?;
                }
            }
            "template" => {
                self.go_to(self.after_angles(start + 1).ok_or("it is a template")?);
                self.function(start, true).ok_or("it is a template")?;
            }
            _ if self.function(start, false).is_some() => {}
            _ => self.variables()?,
        }
        Ok(())
    }

    /// Reads the braces that begin here.
    pub(super) fn declarations_inside(&mut self, scope: &str) -> Parsed<()> {
        let inside = self.group("{").ok_or_else(|| self.unexpected())?;
        self.nested(|parser| {
            parser.within(scope, inside, Self::declarations);
            Ok(())
        })
    }

    fn namespace(&mut self) -> Parsed<()> {
        let (is_inline, mut scope) = (self.consume("inline"), self.place.scope.clone());
        self.expect("namespace")?;
        if self.text(self.at() + 1) == "=" {
            let name = self.advance();
            self.expect("=")?;
            if let Some(entity) = self.path().entity {
                self.bind(name, entity);
            }
            return self.expect(";");
        }
        while self.is_name(self.at()) {
            let name = self.advance();
            self.consume("::");
            if scope.is_empty() && scope::LIBRARY_NAMESPACES.contains(&name) {
                return self.group("{").map(drop).ok_or_else(|| self.unexpected());
            }
            let inner = scope::key(&scope, name);
            self.scopes.bind(&scope, name, Entity::Namespace(inner.clone()), 0);
            if is_inline {
                self.scopes.use_scope(&scope, &inner);
            }
            scope = inner;
        }
        self.declarations_inside(&scope)
    }

    /// Reads a function, if one begins here.
    fn function(&mut self, start: usize, is_template: bool) -> Option<()> {
        let (head, name, list) = self.function_name()?;
        let mut first = name.start - usize::from(name.start > head && self.text(name.start - 1) == "~");
        let is_destructor = first < name.start;
        while first >= head + 2 && self.text(first - 1) == "::" && self.is_name(first - 2) {
            first -= 2;
        }
        let has = |word: &str| (head..first).any(|at| self.text(at) == word);
        let (is_static, is_explicit, is_friend) = (has("static"), has("explicit"), has("friend"));
        let (outer, spelled) = (self.place.scope.clone(), self.spell(name.clone()));
        let scope = if first + 1 < name.start {
            self.qualifier(first..name.start - 1 - usize::from(is_destructor))
        } else if is_friend {
            self.namespace_of(&outer).to_owned()
        } else {
            outer.clone()
        };
        self.go_to(list.end + 1);
        let (initializers, body, is_default) = self.function_rest();

        let own_name = scope.rsplit("::").next().unwrap_or_default();
        let is_constructor = self.records.contains_key(&scope) && spelled == own_name && !is_destructor;
        let copies = is_constructor
            && !list.clone().any(|at| matches!(self.text(at), "," | "*"))
            && list.clone().any(|at| self.text(at) == own_name && self.text(at + 1) != "::");
        let is_special =
            is_destructor && body.as_ref().is_none_or(|it| !it.is_empty()) || copies || spelled == "operator=";
        if let Some(record) = self.records.get_mut(&scope) {
            record.has_constructors |= is_constructor && !is_default;
            record.is_copied_plainly &= !is_special || is_default;
        }
        if is_destructor || copies {
            return Some(());
        }
        let from = if self.records.contains_key(&outer) && !is_friend { 0 } else { name.start };
        let key = if is_constructor { CONSTRUCTOR } else { &spelled };
        self.scopes.bind(&scope, key, Entity::Functions(vec![self.functions.len()]), from);
        self.functions.push(Declared {
            routine: Routine {
                name: spelled,
                at: name.start,
                is_constructor,
                is_const: self.text(list.end + 1) == "const",
                ..Routine::default()
            },
            scope,
            from,
            head: Some((head..first, outer, list.clone())),
            start,
            defaults: Vec::new(),
            initializers,
            body: body.or((is_default && is_constructor).then_some(list.end..list.end)),
            is_static,
            is_explicit,
            is_doubtful: is_template,
        });
        Some(())
    }

    /// The scope that stands before a function's name.
    fn qualifier(&mut self, words: Words) -> String {
        match self.over(words, |parser| Ok(parser.path().entity)) {
            Ok(Some(Entity::Namespace(scope))) => scope,
            Ok(Some(Entity::Type(ty, _))) => ty.name.clone(),
            _ => "(unknown)".into(),
        }
    }

    /// If a function begins here: where its type does, its name, and the inside of its parentheses.
    fn function_name(&mut self) -> Option<(usize, Words, Words)> {
        let (head, mut at) = (self.at(), self.at());
        let name = loop {
            at = match self.text(at) {
                "" | ";" | "=" | "{" | "}" | ":" | "," => return None,
                "__attribute__" | "__declspec" | "alignas" | "decltype" => self.after(at + 1),
                "<" => self.after_angles(at)?,
                "operator" => break at..(at + 2..at + 8).find(|&end| self.text(end) == "(")?,
                "(" if at > head && self.is_name(at - 1) => break at - 1..at,
                "(" => return None,
                _ => self.after(at),
            };
        };
        let list = name.end + 1..self.closers[name.end];
        // `const float3 up(0, 1, 0)` is a variable.
        let first = self.text(list.start);
        let is_value = first.starts_with(|c: char| c.is_ascii_digit() || "-+\"'(".contains(c))
            || matches!(self.look_up(first), Some((_, Entity::Value(_) | Entity::Unread(..))));
        (list.end < self.place.rest.end && !is_value).then_some((head, name, list))
    }

    /// Reads from after the parameters: the members' initialisers, the body, and whether it is `= default`.
    fn function_rest(&mut self) -> (Words, Option<Words>, bool) {
        self.until(&[";", "{", ":", "="]);
        let is_default = self.peek() == "=" && matches!(self.text(self.at() + 1), "default" | "delete");
        let (has_initializers, start) = (self.consume(":"), self.at());
        while self.until(&[";", "{"]).end > start
            && has_initializers
            && self.is_name(self.at() - 1)
            && self.peek() == "{"
        {
            self.go_to(self.after(self.at()));
        }
        (start..if has_initializers { self.at() } else { start }, self.group("{"), is_default)
    }

    /// Reads a declaration of types, constants or members.
    fn variables(&mut self) -> Parsed<()> {
        let shared = self.specifiers()?;
        if self.consume(";") {
            return if shared.ty.is_unknown() && self.spell(shared.specifiers).contains("union") {
                Err("it is a union".into())
            } else {
                Ok(())
            };
        }
        let item = |parser: &mut Self| {
            let variable = parser.declarator(&shared)?;
            let is_declarator = !variable.name.is_empty() && matches!(parser.peek(), "," | ";" | "=" | "{" | "(");
            if is_declarator { Ok((variable, parser.until(&[",", ";"]))) } else { Err(parser.unexpected()) }
        };
        let all = self.list(item)?;
        self.expect(";")?;
        all.into_iter().for_each(|(variable, initializer)| self.variable(variable, initializer));
        Ok(())
    }

    fn variable(&mut self, variable: Variable, initializer: Words) {
        let (name, scope) = (variable.name.clone(), self.place.scope.clone());
        let entity = match self.records.get_mut(&scope) {
            Some(record) if !variable.is_static => {
                let is_mutable = self.words[variable.specifiers].iter().any(|word| word.text == "mutable");
                let ty = match variable.ty {
                    ty if variable.is_reference => Type::unknown(format!("{}&", ty.name)),
                    ty if is_mutable => Type::unknown(format!("mutable {}", ty.name)),
                    ty => ty,
                };
                record.members.insert(name.clone(), (ty, initializer));
                Entity::Field(scope)
            }
            _ if variable.is_const && !variable.is_indirect() => Entity::Unread(scope, Box::new(variable), initializer),
            _ => Entity::Unknown(format!(
                "`{name}` is a global or static variable, and only constants and members are translated"
            )),
        };
        self.bind(&name, entity);
    }

    /// Steps over what is not understood. Its names still hide others, and a member in it spoils its struct.
    fn skip_declaration(&mut self, reason: &str) {
        let (start, is_template) = (self.at(), self.peek() == "template");
        self.go_to(self.after_angles(start + 1).filter(|_| is_template).unwrap_or(start));
        let head = self.until(&[";", "{", "="]);
        let is_function = self.peek() == "{" && head.clone().any(|at| self.text(at) == "(");
        let end = if is_function { self.after(self.at()) } else { (self.until(&[";"]).end + 1).max(start + 1) };
        self.go_to(end);
        let ends_name = |parser: &Self, at| matches!(parser.text(at), "{" | ":" | ";" | "," | "=" | ")" | "[");
        let names = if is_template { head } else { start..self.at() };
        for at in Vec::from_iter(names.filter(|&at| self.is_name(at) && ends_name(self, at + 1))) {
            let (name, scope) = (self.text(at), self.place.scope.clone());
            let is_member = self.records.contains_key(&scope) && !is_template;
            if self.scopes.find(&scope, name, at).is_none() && (is_member || self.find_in(LIBRARY, name).is_none()) {
                self.bind(name, Entity::Unknown(format!("the declaration of `{name}` is not translated: {reason}")));
                if let Some(record) = self.records.get_mut(&scope).filter(|_| is_member) {
                    record.members.insert(name.into(), (Type::unknown(name.into()), at..at));
                }
            }
        }
    }
}
