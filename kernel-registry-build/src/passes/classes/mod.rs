//! C++ classes as plain functions in OpenCL C or CUDA, of which pipelines then make kernels.
//!
//! Only what the control functions reach is translated. The members that they use become a struct in global memory and
//! a buffer for each container, which each method gets as further parameters. References become pointers, and since a
//! pointer in OpenCL has an address space, a function is written once for each mix of spaces that it is called with.

mod calls;
mod constants;
mod expression;
mod function;
mod helpers;
mod members;
mod names;
mod places;
mod statement;
mod types;

use std::sync::Arc;

use self::function::{Binding, Instance};
use self::names::Names;
use self::types::Space;
use crate::base::{Diagnostic, Errors, Map, Set, SourceFile, Span, Warning};
use crate::ir::code::{self, Callee, Code, ExprKind, Statement, is_stage, loop_axes};
use crate::ir::{Class, Method, Shape, Syntax};

type Written<T> = Result<T, Diagnostic>;

pub struct Translation {
    pub file: Arc<SourceFile>,
    pub classes: Vec<Class>,
    /// The texts of the user's files that have code.
    pub source: String,
    /// What each line was made from.
    origins: Vec<Span>,
}

/// Each with the word that it was made from.
type Lines = Vec<(String, usize)>;

#[derive(Clone)]
struct Translator<'a> {
    code: &'a Code,
    syntax: Syntax,
    names: Names,
    /// By their names in C++, the structs that are written.
    structs: Map<String, String>,
    instances: Map<(usize, Vec<Binding>), Instance>,
    /// The routines that are being written.
    open: Set<usize>,
    /// The names of the constants and helpers that are written, by what they are.
    written: Map<String, String>,
    types: Lines,
    functions: Lines,
    class: Option<Current<'a>>,
}

/// The class that is being translated.
#[derive(Clone)]
struct Current<'a> {
    source: &'a code::Class,
    /// Its name, and those of its two structs.
    name: String,
    data: String,
    sizes: String,
    used: Set<String>,
}

/// `like` gives the key and the path of the text.
pub fn translate(
    code: &Code,
    classes: &[code::Class],
    syntax: Syntax,
    like: &SourceFile,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Translation, Errors> {
    let (structs, instances, open, written, types, functions, class) = Default::default();
    let names = Names::new(code, classes);
    let mut translator = Translator { code, syntax, names, structs, instances, open, written, types, functions, class };
    let classes = classes.iter().map(|class| translator.class(class, warnings)).collect::<Result<_, _>>()?;
    let lines = translator.types.iter().chain(&translator.functions);
    let lines = Vec::from_iter(lines.flat_map(|(text, at)| text.split('\n').map(move |line| (line, *at))));
    let text = String::from_iter(lines.iter().flat_map(|(line, _)| [line, "\n"]));
    let origins = lines.iter().map(|&(_, at)| code.error(at, "").span.unwrap_or_default()).collect();
    let files =
        code.words.chunk_by(|a, b| Arc::ptr_eq(&a.span.file, &b.span.file)).skip(1).map(|run| &*run[0].span.file.text);
    let source = Vec::from_iter(Set::from_iter(files)).join("\n");
    Ok(Translation {
        file: SourceFile::new(like.key.clone(), like.path.clone(), !like.identity, text),
        classes,
        source,
        origins,
    })
}

impl Translation {
    /// The place in the C++ source that a place in the text comes from.
    pub fn origin(&self, span: &Span) -> Span {
        let origin = self.origins.get(span.line() as usize - 1).filter(|_| Arc::ptr_eq(&span.file, &self.file));
        origin.unwrap_or(span).clone()
    }

    /// An error about the text, as one about the source.
    pub fn restate(&self, mut it: Diagnostic) -> Diagnostic {
        it.span
            .iter_mut()
            .chain(it.related.iter_mut().map(|(span, _)| span))
            .for_each(|span| *span = self.origin(span));
        Diagnostic { message: names::as_written(&it.message), ..it }
    }
}

impl<'a> Translator<'a> {
    fn class(&mut self, source: &'a code::Class, warnings: &mut Vec<Diagnostic>) -> Result<Class, Errors> {
        let own_name = source.ty.name.rsplit("::").next().unwrap_or_default();
        let [data, sizes] = ["Data", "Sizes"].map(|suffix| self.names.fresh(&format!("{own_name}{suffix}")));
        self.class = Some(Current { source, name: own_name.into(), data, sizes, used: Set::default() });
        let (mut methods, mut errors) = (Vec::new(), Errors::new());
        for index in self.control_functions(source) {
            match self.method(index) {
                Ok(method) => methods.push(method),
                Err(error) => {
                    // Several methods may reach one fault.
                    let place = error.span.as_ref().map(Span::place);
                    if errors.iter().all(|it| it.span.as_ref().map(Span::place) != place) {
                        errors.push(error);
                    }
                }
            }
        }
        if methods.is_empty() && errors.is_empty() {
            let error = self.code.error(source.at, format!("`{own_name}` has no loop kernel and no control function"));
            errors.push(error.help(
                "name methods `kernel1D_*`, `kernel2D_*`, `kernel3D_*` or `kernel_*`, and call them from another",
            ));
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let calls = self.construction(source, warnings);
        Ok(Class { name: own_name.into(), doc: source.doc.clone(), constructor: self.constructor(&calls)?, methods })
    }

    /// The methods that call stages or loop kernels, and the loop kernels that none of them calls.
    fn control_functions(&self, class: &code::Class) -> Vec<usize> {
        let routines = &self.code.routines;
        let called = |&index: &usize| {
            let all = routines[index].body.iter().flatten().flat_map(Statement::expressions);
            all.filter_map(
                |it| if let ExprKind::Call(Callee::Routine(callee), _) = it.kind { Some(callee) } else { None },
            )
        };
        let called = Set::from_iter(class.methods.iter().flat_map(called));
        let is_wanted = |index: &usize| {
            let routine = &routines[*index];
            let is_part = is_stage(&routine.name) || routine.is_constructor;
            if loop_axes(&routine.name).is_some() { !called.contains(index) } else { !is_part }
        };
        class.methods.iter().copied().filter(is_wanted).collect()
    }

    fn method(&mut self, index: usize) -> Written<Method> {
        let routine = &self.code.routines[index];
        let parameters = &routine.variables[..routine.parameters];
        if let Some(it) = parameters.iter().find(|it| it.is_reference && !it.is_const) {
            let error =
                self.code.error(it.declarator.start, format!("the host cannot pass `{}` by reference", it.name));
            return Err(error.help("take a pointer, or write to a member"));
        }
        if !matches!(routine.result.ty.shape, Shape::Void) {
            return Err(self
                .code
                .error(routine.at, "a control function cannot return a value")
                .help("write it to a member"));
        }
        let bindings = parameters
            .iter()
            .map(|it| if it.ty.pointee().is_some() { Binding::Pointer(Space::Global) } else { Binding::Value });
        let Instance { name: function, .. } = self.instance(index, bindings.collect(), routine.at)?;
        Ok(Method {
            name: routine.name.clone(),
            doc: routine.doc.clone(),
            span: self.code.words[routine.at].span.clone(),
            function,
            parameters: parameters.len(),
        })
    }

    /// The calls that give the members their first values: the class's constructor, or else their own initialisers.
    fn construction(&mut self, class: &code::Class, warnings: &mut Vec<Diagnostic>) -> Vec<Instance> {
        let subject = format!("the constructor of `{}`", class.ty.name);
        if let Some(call) = class.constructor.and_then(|index| self.attempt(index, &subject, warnings)) {
            return vec![call];
        }
        // An initialiser may name an earlier member, which is then used too.
        let mut calls = Vec::new();
        for (name, &index) in class.initializers.iter().rev() {
            if self.current().used.contains(name) {
                calls.extend(self.attempt(index, &format!("the initialiser of `{name}`"), warnings));
            }
        }
        calls.into_iter().rev().collect()
    }

    /// Writes a constructor, or else nothing but a warning.
    fn attempt(&mut self, index: usize, subject: &str, warnings: &mut Vec<Diagnostic>) -> Option<Instance> {
        let (before, routine) = (self.clone(), &self.code.routines[index]);
        let error = if routine.parameters > 0 {
            self.code.error(routine.at, "it has parameters")
        } else {
            match self.instance(index, Vec::new(), routine.at) {
                Ok(it) if it.members.iter().all(|name| !self.member(name).is_container()) => return Some(it),
                Ok(_) => self.code.error(routine.at, "it uses a container"),
                Err(error) => error,
            }
        };
        *self = before;
        let message = format!("{subject} is not run: {}", error.message);
        warnings
            .push(Diagnostic { kind: Some(Warning::Constructor), message, ..error }.help("set the members from Rust"));
        None
    }

    /// Writes the class's structs and the kernel that makes these calls, and gives its name.
    fn constructor(&mut self, calls: &[Instance]) -> Written<String> {
        let Current { source, name, data, sizes, used } = self.current().clone();
        let members = self.in_order(&used);
        let (containers, fields): (Vec<_>, Vec<_>) = members.iter().partition(|(_, ty)| ty.is_container());
        if !fields.is_empty() {
            self.define_struct(&data, fields.into_iter().copied(), source.at)?;
        }
        if !containers.is_empty() {
            let size = self.size_type(source.at);
            let members = String::from_iter(
                containers.iter().map(|(name, _)| format!("    {size} {};\n", self.names.member(name))),
            );
            self.types.push((format!("typedef struct {sizes} {{\n{members}}} {sizes};\n"), source.at));
        }
        let (name, parameters) = (self.names.fresh(&format!("{name}_new")), self.member_parameters(&used, source.at)?);
        let body = String::from_iter(
            calls.iter().map(|it| format!("    {}({});\n", it.name, self.member_arguments(&it.members).join(", "))),
        );
        let linkage = if self.syntax.is_cpp { "extern \"C\" " } else { "" };
        let head = format!("{linkage}{} void {name}({})", self.syntax.kernel, self.parameter_list(parameters));
        self.functions.push((format!("/// Gives the members their first values.\n{head} {{\n{body}}}\n"), source.at));
        Ok(name)
    }

    fn parameter_list(&self, parameters: Vec<String>) -> String {
        if parameters.is_empty() && !self.syntax.is_cpp { "void".into() } else { parameters.join(", ") }
    }
}
