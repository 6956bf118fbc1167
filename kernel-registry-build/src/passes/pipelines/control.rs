//! A control function: locals, stage calls, early exits and counted loops, and nothing else.

use std::sync::Arc;

use kernel_registry::Scalar;
use kernel_registry::pipeline::Input;

use super::local::Local;
use super::loops::{Header, dependence};
use super::{Source, error, expression};
use crate::base::{Diagnostic, Map};
use crate::ir::code::{self, Expr, ExprKind, Operator, Routine, StatementKind, Words, is_stage};
use crate::ir::{Arg, Function, Shape, Type, Word};

pub struct Control<'a> {
    pub index: usize,
    pub function: &'a Function,
    pub parameters: &'a [(Arc<Arg>, String)],
    /// The index of the thread id of each axis among the parameters.
    pub thread_ids: Vec<usize>,
    pub locals: Vec<Local<'a>>,
    pub statements: Vec<Statement<'a>>,
    /// The signed parameters that bound an unsigned counter.
    pub wrapping_bounds: Vec<usize>,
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
const ONLY: &str =
    "a control function can hold only locals, stage calls, `if (…) return;` or `break;`, and counted loops";

/// Without thread ids, host code and the callers of kernels named `kernel_*` are not meant as control functions.
pub fn is_control(index: usize, source: &Source<'_>) -> bool {
    let (function, routine) = (&source.functions[index], &source.code.routines[index]);
    let has_ids = function.parameters.iter().flatten().any(|(arg, _)| THREAD_IDS.contains(&&*arg.name));
    let is_meant = |stage: &str| has_ids || function.is_on_device && source.by_name.contains_key(stage);
    !is_stage(&routine.name) && source.first_call(routine, is_stage).is_some_and(is_meant)
}

struct Reader<'a, 'c> {
    control: &'c mut Control<'a>,
    routine: &'a Routine,
    source: &'c Source<'a>,
    /// By their indices in the routine.
    variables: Map<usize, Variable>,
    loops: usize,
}

impl<'a> Control<'a> {
    pub fn read(index: usize, source: &Source<'a>) -> Result<Self, Diagnostic> {
        let (function, routine) = (&source.functions[index], &source.code.routines[index]);
        let parameters = source.syntax.parameters(function)?;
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
        let (locals, statements, wrapping_bounds) = Default::default();
        let mut control = Self { index, function, parameters, thread_ids, locals, statements, wrapping_bounds };
        let variables = (0..parameters.len()).map(|index| (index, Variable::Parameter(index))).collect();
        let mut reader = Reader { control: &mut control, routine, source, variables, loops: 0 };
        control.statements = reader.block(routine.body.as_deref().unwrap_or_default())?;
        if source.is_class {
            dependence::of_threads(routine, &control.thread_ids, source)?;
        }
        Ok(control)
    }

    pub fn extent_names(&self) -> Vec<String> {
        self.thread_ids.iter().map(|&index| self.parameters[index].0.name.clone()).collect()
    }
}

impl<'a> Reader<'a, '_> {
    fn block(&mut self, all: &'a [code::Statement]) -> Result<Vec<Statement<'a>>, Diagnostic> {
        let (mut statements, code) = (Vec::new(), self.source.code);
        for it in all {
            let first = code.words.get(it.words.start).map_or("", |word| &word.text);
            match &it.kind {
                StatementKind::Block(inner) => statements.extend(self.block(inner)?),
                StatementKind::Declare(index, value) => {
                    statements.extend(self.local(*index, value.as_ref(), &it.words)?)
                }
                _ if first == "for" => statements.push(self.counted_loop(it)?),
                _ if first == "if" => statements.push(Statement::Action(self.exit(it)?)),
                StatementKind::Expr(call) if call.parts().any(|it| self.stage(it).is_some()) => {
                    statements.push(Statement::Action(self.call(call)?));
                }
                _ => return Err(code.error(it.words.start, ONLY)),
            }
        }
        Ok(statements)
    }

    fn counted_loop(&mut self, statement: &'a code::Statement) -> Result<Statement<'a>, Diagnostic> {
        let (code, literal) = (self.source.code, |it: &Expr| u32::try_from(it.integer()?).ok());
        let header = Header::of(statement, self.routine).and_then(|it| Some((literal(it.start)?, it)));
        let (start, header) = header.ok_or_else(|| {
            let message =
                "this loop is not of the form `for (int i = 0; i < n; i++)`, with a literal or a parameter for `n`";
            code.error(statement.words.start, message)
        })?;
        if self.loops == DEEPEST_LOOP {
            return Err(code.error(statement.words.start, "loops are nested too deep for a pipeline"));
        }
        let (counter, ty) = (&self.routine.variables[header.counter], &header.bound.ty);
        let bound = match (&header.bound.kind, literal(header.bound)) {
            (ExprKind::Literal(_), Some(number)) => Input::Constant(number),
            (&ExprKind::Variable(index), _)
                if index < self.routine.parameters && ty.is_integer() && !self.control.thread_ids.contains(&index) =>
            {
                let is_signed =
                    |ty: &Type| matches!(ty.number(), Some(Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64));
                if is_signed(ty)
                    && !is_signed(&counter.ty)
                    && counter.ty.size().is_none_or(|size| Some(size) >= ty.size())
                {
                    self.control.wrapping_bounds.push(index);
                }
                Input::Argument(index)
            }
            _ => {
                let message = "a loop's bound must be the same in all threads: a literal, or an integer parameter";
                return Err(code.error(header.bound.words.start, message));
            }
        };
        self.variables.insert(header.counter, Variable::Counter(self.loops, self.source.spell(&counter.specifiers)));
        self.loops += 1;
        let body = self.block(std::slice::from_ref(header.body))?;
        self.loops -= 1;
        Ok(Statement::Loop { start: start.into(), bound, body })
    }

    /// `if ([!]stage(…)) return;` or `break;`.
    fn exit(&mut self, statement: &'a code::Statement) -> Result<Action<'a>, Diagnostic> {
        let fault = self.source.code.error(
            statement.words.start,
            "an `if` in a control function must be `if (stage(…)) return;` or `break;`, with or without `!`",
        );
        let StatementKind::If(condition, then, None) = &statement.kind else { return Err(fault) };
        let (on, call) = match &condition.kind {
            ExprKind::Unary(Operator::Not, call) => (false, &**call),
            _ => (true, condition),
        };
        let flag = match then.bare().kind {
            _ if !call.parts().any(|it| self.stage(it).is_some()) => return Err(fault),
            StatementKind::Return(None) => 1,
            StatementKind::Break if self.loops > 0 => 1 << self.loops,
            _ => return Err(fault),
        };
        Ok(Action { exit: Some(Exit { on, flag }), ..self.call(call)? })
    }

    fn stage(&self, call: &'a Expr) -> Option<&'a str> {
        self.source.callee(call).filter(|name| is_stage(name))
    }

    fn call(&self, call: &'a Expr) -> Result<Action<'a>, Diagnostic> {
        let code = self.source.code;
        let name =
            self.stage(call).and_then(|name| code.words[call.words.clone()].iter().find(|word| word.text == name));
        let name = name.ok_or_else(|| {
            code.error(call.words.start, "a stage call must stand alone, or as the whole condition of an `if`")
        })?;
        if !self.source.by_name.get(&*name.text).is_some_and(|all| all.iter().any(|function| function.is_on_device)) {
            let message = format!("the stage `{}` is not defined as a device function in this module", name.text);
            return Err(error(name, message));
        }
        self.action(Kind::Call, name, call.words.clone(), Some(call))
    }

    /// Declares a local, and gives its initialiser if it has one.
    fn local(
        &mut self,
        index: usize,
        value: Option<&'a Expr>,
        words: &Words,
    ) -> Result<Option<Statement<'a>>, Diagnostic> {
        let (code, variable, at) = (self.source.code, &self.routine.variables[index], self.control.locals.len());
        let is_copy = !words.is_empty() && code.words[words.start].text == "=";
        let is_plain = code.words[variable.declarator.start].text == variable.name && !variable.is_static;

        if !is_plain || self.source.is_auto(variable) || !is_copy && !words.is_empty() && !self.source.syntax.is_cpp {
            return Err(code.error(variable.declarator.start, ONLY));
        }
        self.control.locals.push(Local::new(variable, self.routine, self.source)?);
        self.variables.insert(index, Variable::Local(at));
        if words.is_empty() && (!self.source.syntax.is_cpp || lacks_constructor(&variable.ty)) {
            return Ok(None);
        }
        let (kind, words) =
            if is_copy { (Kind::Copy(at), words.start + 1..words.end) } else { (Kind::Construct(at), words.clone()) };
        self.action(kind, &code.words[variable.declarator.start], words, value).map(Statement::Action).map(Some)
    }

    fn action(&self, kind: Kind, name: &'a Word, words: Words, value: Option<&Expr>) -> Result<Action<'a>, Diagnostic> {
        let is_fixed = |index| !matches!(self.variables.get(&index), Some(Variable::Local(_)));
        value.into_iter().try_for_each(|it| expression::check(it, kind == Kind::Call, &is_fixed, self.source))?;
        let variable = |at| Some((at - words.start, self.variables.get(self.routine.mentions.get(&at)?)?.clone()));
        let variables = words.clone().filter_map(variable).collect();
        Ok(Action { kind, name, words: &self.source.code.words[words], variables, exit: None })
    }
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
