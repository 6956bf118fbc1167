//! One function, for one way of passing its parameters.

use super::types::Space;
use super::{Lines, Translator, Written};
use crate::base::{Set, limits};
use crate::ir::code::{Callee, Expr, ExprKind, Routine, Statement, StatementKind, Variable, is_stage, loop_axes};

/// How a variable stands for what the source has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binding {
    /// Also for a reference whose copy is as good.
    Value,
    Pointer(Space),
}

#[derive(Clone)]
pub struct Instance {
    pub name: String,
    /// Those of the class that it uses, through its calls too.
    pub members: Set<String>,
    /// Where its result leads, if that is a pointer or a reference.
    pub result: Space,
}

/// A function that is being written.
pub struct Body<'t, 'a> {
    pub to: &'t mut Translator<'a>,
    pub routine: &'t Routine,
    pub names: Vec<String>,
    pub bindings: Vec<Binding>,
    /// Where the object of a struct's method lies.
    pub object: Space,
    pub members: Set<String>,
    pub result: Option<Space>,
    pub lines: Lines,
    pub depth: usize,
}

impl<'a> Translator<'a> {
    /// Whether a routine is a method of a struct, and so gets its object as a pointer.
    pub(super) fn takes_object(&self, routine: &Routine) -> bool {
        !routine.is_constructor && routine.owner.as_ref().is_some_and(|ty| !self.is_class(ty))
    }

    /// `bindings` has those of the parameters, after that of any object. `at` is the call.
    pub(super) fn instance(&mut self, index: usize, bindings: Vec<Binding>, at: usize) -> Written<Instance> {
        let (key, routine) = ((index, bindings), &self.code.routines[index]);
        if let Some(known) = self.instances.get(&key) {
            return Ok(known.clone());
        }
        let fault = |cause| self.code.error(at, format!("`{}` {cause}", routine.name));
        let statements = routine.body.as_ref().ok_or_else(|| fault("is declared, but its definition is not found"))?;
        if self.open.len() >= limits::CALL_DEPTH || self.instances.len() >= limits::TRANSLATED_FUNCTIONS {
            return Err(fault("is beyond the depth of calls, or the number of functions, that is translated"));
        }
        if !self.open.insert(index) {
            return Err(self.code.error(at, format!("`{}` is recursive, which no kernel can be", routine.name)));
        }
        let instance = Body::new(self, routine).write(&key.1, statements, index);
        self.open.pop();
        instance.inspect(|it| _ = self.instances.insert(key, it.clone()))
    }
}

impl<'t, 'a> Body<'t, 'a> {
    pub fn new(to: &'t mut Translator<'a>, routine: &'t Routine) -> Self {
        let library =
            |it: &'t Expr| if let ExprKind::Call(Callee::Other(name), _) = &it.kind { Some(&**name) } else { None };
        let hidden = routine.body.iter().flatten().flat_map(Statement::expressions).filter_map(library).collect();
        let name = |(index, it): (usize, &Variable)| {
            if it.name.is_empty() { format!("kgen_unnamed{index}") } else { to.names.variable(&it.name, &hidden) }
        };
        let (names, bindings) =
            (routine.variables.iter().enumerate().map(name).collect(), vec![Binding::Value; routine.variables.len()]);
        Self {
            to,
            routine,
            names,
            bindings,
            object: Space::Private,
            members: Set::default(),
            result: None,
            lines: Vec::new(),
            depth: 1,
        }
    }

    fn write(mut self, mut bindings: &[Binding], statements: &[Statement], index: usize) -> Written<Instance> {
        let (routine, at, mut parameters) = (self.routine, self.routine.at, Vec::new());
        if let (Some(owner), [binding, rest @ ..], true) = (&routine.owner, bindings, self.to.takes_object(routine)) {
            if let Binding::Pointer(space) = *binding {
                parameters.push(self.to.pointer_type(owner, space, routine.is_const, at)? + " kgen_this");
                self.object = space;
            } else {
                let name = self.to.type_name(owner, at)?;
                parameters.push(format!("{name} kgen_object"));
                self.line(format!("{name}* kgen_this = &kgen_object;"), at);
            }
            bindings = rest;
        }
        for (index, &binding) in bindings.iter().enumerate() {
            parameters.push(self.declaration(index, binding)?);
        }
        let made = routine.owner.as_ref().filter(|ty| routine.is_constructor && !self.to.is_class(ty));
        if let Some(ty) = made {
            let name = self.to.type_name(ty, at)?;
            self.line(format!("{name} kgen_object = {};", self.to.zero(ty, &name)), at);
            self.line(format!("{name}* kgen_this = &kgen_object;"), at);
        }

        let is_class_constructor = routine.is_constructor && made.is_none();
        for statement in statements.iter().filter(|it| !(is_class_constructor && sets_host_member(it))) {
            self.statement(statement)?;
        }
        if made.is_some() {
            self.line("return kgen_object;".into(), at);
        }

        let (result, space) = (&routine.result, self.result.unwrap_or(Space::Private));
        let result = match result.ty.pointee() {
            _ if is_class_constructor => "void".into(),
            _ if result.is_reference => self.to.pointer_type(&result.ty, space, result.is_const, at)?,
            Some(pointee) => self.to.pointer_type(pointee, space, result.is_const, at)?,
            None => self.to.type_name(&result.ty, at)?,
        };
        parameters.extend(self.to.member_parameters(&self.members, at)?);
        let name = self.name(index);
        let head = format!("{}{result} {name}({}) {{", self.to.syntax.function, self.to.parameter_list(parameters));
        self.to.functions.extend([(head, at)].into_iter().chain(self.lines).chain([("}\n".into(), at)]));
        Ok(Instance { name, members: self.members, result: space })
    }

    /// Stages and loop kernels keep the start of their names, by which pipelines know them.
    fn name(&mut self, index: usize) -> String {
        let (name, class) = (&self.routine.name, self.to.current());
        let stem =
            if name.starts_with("operator") && !name.ends_with(char::is_alphanumeric) { "operator" } else { name };
        if is_stage(name) || loop_axes(name).is_some() {
            let is_first = self.to.written.insert(name.clone(), String::new()).is_none();
            if is_first { name.clone() } else { self.to.names.numbered(name) }
        } else if class.source.methods.contains(&index) {
            let name = format!("{}_{stem}", class.name);
            self.to.names.fresh(&name)
        } else {
            self.to.names.numbered(&self.to.names.member(stem))
        }
    }

    /// Declares a variable, and takes note of how it is bound.
    pub fn declaration(&mut self, index: usize, binding: Binding) -> Written<String> {
        let (variable, name) = (&self.routine.variables[index], &self.names[index]);
        let at = variable.declarator.start;
        self.bindings[index] = binding;
        match (binding, variable.ty.pointee()) {
            (Binding::Value, _) => self.to.declaration(&variable.ty, name, at),
            (Binding::Pointer(space), pointee) => {
                let pointee = pointee.filter(|_| !variable.is_reference).unwrap_or(&variable.ty);
                Ok(format!("{} {name}", self.to.pointer_type(pointee, space, variable.is_const, at)?))
            }
        }
    }

    pub fn line(&mut self, text: String, at: usize) {
        self.lines.push(("    ".repeat(self.depth) + &text, at));
    }

    pub fn fault<T>(&self, at: usize, message: impl Into<String>) -> Written<T> {
        Err(self.to.code.error(at, message))
    }
}

/// Whether it assigns to a member that no kernel can have, such as a string.
fn sets_host_member(statement: &Statement) -> bool {
    let StatementKind::Expr(it) = &statement.kind else { return false };
    it.target().is_some_and(|it| it.ty.is_unknown() && matches!(it.kind, ExprKind::Field(..)))
}
