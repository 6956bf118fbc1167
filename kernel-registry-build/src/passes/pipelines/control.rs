//! A control function: locals, stage calls, early exits and counted loops, and nothing else.

use std::sync::Arc;

use kernel_registry::pipeline::Input;

use super::words::{self, Words, error};
use super::{Functions, expression};
use crate::base::{Diagnostic, Map};
use crate::ir::Syntax;
use crate::ir::{Arg, Function, Shape, Type, Word, WordClass};

pub struct Control<'a> {
    pub function: &'a Function,
    pub parameters: &'a [(Arc<Arg>, String)],
    /// The index of the thread id of each axis among the parameters.
    pub thread_ids: Vec<usize>,
    pub locals: Vec<Local<'a>>,
    pub statements: Vec<Statement<'a>>,
}

pub struct Local<'a> {
    pub name: &'a str,
    /// Without `const`, since its slot is written.
    pub ty: String,
    /// Its array bounds, or nothing.
    pub bounds: String,
    /// By its bounds, or by a typedef.
    pub is_array: bool,
}

pub enum Statement<'a> {
    Action(Action<'a>),
    Loop { start: i64, bound: Input, body: Vec<Statement<'a>> },
}

/// A stage call, or the initialiser of a local.
pub struct Action<'a> {
    pub kind: Kind,
    /// The name of the stage or of the local.
    pub name: &'a Word,
    /// The whole call, or the initialiser without its `=`.
    pub words: &'a [Word],
    /// For each word that names a variable of the control function: its index, and the variable.
    pub variables: Vec<(usize, Variable)>,
    pub exit: Option<Exit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Call,
    /// `T local = words`, with the index of the local.
    Copy(usize),
    /// C++'s `T local words`, where they are `(…)`, `{…}` or none.
    Construct(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Variable {
    Parameter(usize),
    Local(usize),
    /// With the depth of its loop, and its type.
    Counter(usize, String),
}

#[derive(Clone, Copy)]
pub struct Exit {
    /// The stage's result that takes it.
    pub on: bool,
    /// 1 for `return`, and a bit for each depth of loop for `break`.
    pub flag: u32,
}

const THREAD_IDS: [&str; 4] = ["tid", "tidX", "tidY", "tidZ"];
/// One flag is for `return`.
const DEEPEST_LOOP: usize = 31;
const DEEPEST_BLOCK: usize = crate::base::limits::NESTING;

pub fn is_stage(name: &str) -> bool {
    name.starts_with("kernel_")
}

/// The first call of a function with a stage's name, defined or not.
pub fn stage_call<'w>(words: &'w [Word], functions: &Functions<'_>) -> Option<&'w Word> {
    let is_call = |&at: &usize| {
        let (name, next) = (&*words[at - 1].text, &*words[at].text);
        is_stage(name)
            && !words::is_member(words, at - 1)
            && (next == "(" || next == "<" && functions.contains_key(name))
    };
    (1..words.len()).find(is_call).map(|at| &words[at - 1])
}

/// Without thread ids, host code and the callers of kernels named `kernel_*` are not meant as control functions.
pub fn is_control(function: &Function, functions: &Functions<'_>) -> bool {
    let has_ids = function.parameters.iter().flatten().any(|(arg, _)| THREAD_IDS.contains(&&*arg.name));
    let is_meant = |stage: &Word| has_ids || function.is_on_device && functions.contains_key(&*stage.text);
    !is_stage(&function.name.text) && stage_call(&function.body, functions).is_some_and(is_meant)
}

struct Parser<'a, 'c> {
    control: &'c mut Control<'a>,
    functions: &'c Functions<'a>,
    syntax: &'c Syntax,
    /// The innermost is last.
    scopes: Vec<Map<&'a str, Variable>>,
    loops: usize,
}

impl<'a> Control<'a> {
    pub fn parse(function: &'a Function, functions: &Functions<'a>, syntax: &Syntax) -> Result<Self, Diagnostic> {
        let parameters = syntax.parameters(function)?;
        let position = |name: &str| parameters.iter().position(|(arg, _)| arg.name == name);
        let thread_ids = match THREAD_IDS.map(position) {
            [Some(x), None, None, None] | [None, Some(x), None, None] => vec![x],
            [None, Some(x), Some(y), z] => [x, y].into_iter().chain(z).collect(),
            _ => Vec::new(),
        };
        if thread_ids.is_empty() || !thread_ids.iter().all(|&index| parameters[index].0.ty.is_integer()) {
            let message = format!(
                "`{}` calls a stage, so it needs integer thread ids: `tid`, or `tidX`, `tidY`, `tidZ`",
                function.name.text
            );
            return Err(error(&function.name, message));
        }
        if position(&function.name.text).is_some() {
            return Err(error(&function.name, "a control function and its parameter cannot have the same name"));
        }
        let scope =
            parameters.iter().enumerate().map(|(index, (arg, _))| (&*arg.name, Variable::Parameter(index))).collect();
        let mut control = Self { function, parameters, thread_ids, locals: Vec::new(), statements: Vec::new() };
        let mut parser = Parser { control: &mut control, functions, syntax, scopes: vec![scope], loops: 0 };
        control.statements = parser.block(Words { rest: &function.body, fallback: &function.name })?;
        Ok(control)
    }

    pub fn extent_names(&self) -> Vec<String> {
        self.thread_ids.iter().map(|&index| self.parameters[index].0.name.clone()).collect()
    }
}

impl<'a> Parser<'a, '_> {
    fn block(&mut self, mut words: Words<'a>) -> Result<Vec<Statement<'a>>, Diagnostic> {
        if self.scopes.len() > DEEPEST_BLOCK || self.loops > DEEPEST_LOOP {
            return Err(error(words.here(), "loops or blocks are nested too deep for a pipeline"));
        }
        let mut statements = Vec::new();
        self.scopes.push(Map::default());
        while !words.rest.is_empty() {
            match words.peek() {
                ";" => _ = words.take(1),
                "{" => statements.extend(self.block(words.statement())?),
                "for" => statements.push(self.counted_loop(&mut words)?),
                "if" => statements.push(Statement::Action(self.exit(&mut words)?)),
                _ if stage_name(&mut { words }).is_some() => {
                    statements.push(Statement::Action(self.call(Words { rest: words.until(&[";"]), ..words })?))
                }
                _ => self.declaration(&mut words, &mut statements)?,
            }
        }
        self.scopes.pop();
        Ok(statements)
    }

    fn counted_loop(&mut self, words: &mut Words<'a>) -> Result<Statement<'a>, Diagnostic> {
        let header = words.header()?;
        let counter = Variable::Counter(self.loops, words::spell(header.ty));
        self.scopes.push(Map::from_iter([(&*header.counter.text, counter)]));
        let bound = match (words::literal(header.bound), self.look_up(header.bound)) {
            (Some(number), _) => Input::Constant(number),
            (_, Some(Variable::Parameter(index)))
                if self.control.parameters[index].0.ty.is_integer() && !self.control.thread_ids.contains(&index) =>
            {
                Input::Argument(index)
            }
            _ => {
                return Err(error(
                    header.bound,
                    "a loop's bound must be the same in all threads: a literal, or an integer parameter",
                ));
            }
        };
        self.loops += 1;
        let body = self.block(words.statement())?;
        self.loops -= 1;
        self.scopes.pop();
        Ok(Statement::Loop { start: header.start, bound, body })
    }

    /// `if ([!]stage(…)) return;` or `break;`.
    fn exit(&mut self, words: &mut Words<'a>) -> Result<Action<'a>, Diagnostic> {
        let fault = error(
            words.here(),
            "an `if` in a control function must be `if (stage(…)) return;` or `break;`, with or without `!`",
        );
        words.take(1);
        let mut condition = words.group("(").ok_or_else(|| fault.clone())?;
        let on = !condition.consume("!");
        let flag = match &*words::spell(words.statement().rest) {
            _ if words.peek() == "else" || stage_name(&mut { condition }).is_none() => return Err(fault),
            "return ;" => 1,
            "break ;" if self.loops > 0 => 1 << self.loops,
            _ => return Err(fault),
        };
        Ok(Action { exit: Some(Exit { on, flag }), ..self.call(condition)? })
    }

    fn call(&self, mut words: Words<'a>) -> Result<Action<'a>, Diagnostic> {
        let all = words.rest;
        let name = stage_name(&mut words).unwrap_or(words.fallback);
        words.angles();
        if words.group("(").is_none() || !words.rest.is_empty() {
            return Err(error(name, "a stage call must stand alone, or as the whole condition of an `if`"));
        }
        if !self.functions.get(&*name.text).is_some_and(|all| all.iter().any(|function| function.is_on_device)) {
            return Err(error(
                name,
                format!("the stage `{}` is not defined as a device function in this module", name.text),
            ));
        }
        self.action(Kind::Call, name, all)
    }

    fn declaration(&mut self, words: &mut Words<'a>, statements: &mut Vec<Statement<'a>>) -> Result<(), Diagnostic> {
        let fault = error(
            words.here(),
            "a control function can hold only locals, stage calls, `if (…) return;` or `break;`, and counted loops",
        );
        let ty = words.specifiers();
        let is_storage =
            |word: &Word| matches!(word.text.trim_matches('_'), "static" | "local" | "shared" | "constant" | "auto");
        if ty.is_empty() || ty.iter().any(|word| is_storage(word) && matches!(word.class, WordClass::Type(None))) {
            return Err(fault);
        }
        loop {
            let [name @ Word { class: WordClass::Name, .. }] = words.take(1) else { return Err(fault) };
            let index = self.local(ty, name, words.until(&["=", ",", ";", "(", "{"]), &fault)?;
            let kind = if words.consume("=") { Kind::Copy(index) } else { Kind::Construct(index) };
            let value = words.until(&[",", ";"]);
            match (kind, value) {
                (Kind::Copy(_), []) => return Err(fault),
                (Kind::Construct(_), [_, ..]) if !self.syntax.is_cpp => return Err(fault),
                (_, []) if !self.syntax.is_cpp || named_type(ty).is_some_and(lacks_constructor) => {}
                _ => statements.push(Statement::Action(self.action(kind, name, value)?)),
            }
            if !words.consume(",") {
                return Ok(());
            }
        }
    }

    /// Declares a local, and gives its index.
    fn local(&mut self, ty: &[Word], name: &'a Word, bounds: &[Word], fault: &Diagnostic) -> Result<usize, Diagnostic> {
        if bounds.first().is_some_and(|open| open.text != "[") {
            return Err(fault.clone());
        }
        let names_variable = |words: &[Word]| words::variables(words).any(|at| self.look_up(&words[at]).is_some());
        let arguments = &ty[ty.iter().position(|word| word.text == "<").unwrap_or(ty.len())..];
        if names_variable(bounds) || names_variable(arguments) || bounds.get(1).is_some_and(|word| word.text == "]") {
            return Err(error(name, "the size of a local must be written out, with no variable of its function"));
        }
        let is_kept = |word: &&Word| !matches!(word.text.trim_start_matches("__"), "const" | "constexpr" | "private");
        let kept: Vec<_> = ty[..ty.len() - arguments.len()].iter().filter(is_kept).chain(arguments).cloned().collect();
        let is_array = !bounds.is_empty() || named_type(ty).is_some_and(|ty| matches!(ty.shape, Shape::Array(..)));
        let index = self.control.locals.len();
        let (ty, bounds) = (words::spell(&kept), words::spell(bounds));
        self.control.locals.push(Local { name: &name.text, ty, bounds, is_array });
        self.scopes.last_mut().map(|scope| scope.insert(&name.text, Variable::Local(index)));
        Ok(index)
    }

    fn action(&self, kind: Kind, name: &'a Word, words: &'a [Word]) -> Result<Action<'a>, Diagnostic> {
        let variables = words::variables(words).filter_map(|at| Some((at, self.look_up(&words[at])?))).collect();
        let action = Action { kind, name, words, variables, exit: None };
        expression::check(&action, self.control, self.functions).map(|()| action)
    }

    fn look_up(&self, word: &Word) -> Option<Variable> {
        self.scopes.iter().rev().find_map(|scope| scope.get(&*word.text)).cloned()
    }
}

/// Reads a stage's name with its namespaces.
fn stage_name<'a>(words: &mut Words<'a>) -> Option<&'a Word> {
    words.consume("::");
    while words.rest.get(1).is_some_and(|next| next.text == "::") {
        words.take(2);
    }
    let is_declaration = words.rest.get(1).is_some_and(|next| matches!(next.class, WordClass::Name));
    words.take(1).first().filter(|name| is_stage(&name.text) && !is_declaration)
}

/// The type that a declaration names, unless it takes a look into a scope or a template to tell.
fn named_type(specifiers: &[Word]) -> Option<&Type> {
    let mut named = None;
    for word in specifiers {
        match &word.class {
            WordClass::Type(ty) => named = ty.as_deref().or(named),
            _ => return None,
        }
    }
    named
}

fn lacks_constructor(ty: &Type) -> bool {
    match &ty.innermost().shape {
        Shape::Record(record) => record.is_pod == Some(true),
        Shape::Vector(..) => ty.innermost().name != "dim3",
        shape => matches!(shape, Shape::Scalar(_) | Shape::Enum(..) | Shape::Pointer(_)),
    }
}

/// Every action among the statements, in loops too.
pub fn actions<'s, 'a>(statements: &'s [Statement<'a>]) -> Vec<&'s Action<'a>> {
    let within = |statement: &'s Statement<'a>| match statement {
        Statement::Action(action) => vec![action],
        Statement::Loop { body, .. } => actions(body),
    };
    statements.iter().flat_map(within).collect()
}

impl Action<'_> {
    /// The name of the stage that it calls.
    pub fn stage(&self) -> Option<&str> {
        (self.kind == Kind::Call).then_some(&self.name.text)
    }
}
