//! A control function: locals, stage calls, early exits and counted loops, and nothing else.

use std::sync::Arc;

use kernel_registry::pipeline::Input;

use super::dialect::Dialect;
use super::words::{self, Words, error};
use crate::diagnostic::Diagnostic;
use crate::model::{Arg, Function, Word, WordClass};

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
}

pub enum Statement<'a> {
    Action(Action<'a>),
    Loop { start: i64, bound: Input, body: Vec<Statement<'a>> },
}

/// A stage call, or the initialiser of a local.
pub struct Action<'a> {
    pub words: &'a [Word],
    /// The local that it initialises.
    pub initializes: Option<usize>,
    /// For each word that names a variable of the control function: its index, and the variable.
    pub variables: Vec<(usize, Variable)>,
    pub exit: Option<Exit>,
}

#[derive(Clone, PartialEq, Eq)]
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

/// One flag is for `return`.
const DEEPEST_LOOP: usize = 31;
const DEEPEST_BLOCK: usize = crate::limits::NESTING;

pub fn is_stage(name: &str) -> bool {
    name.starts_with("kernel_")
}

pub fn calls_stage(words: &[Word]) -> bool {
    words.windows(2).any(|pair| is_stage(&pair[0].text) && pair[1].text == "(")
}

struct Parser<'a, 'c> {
    control: &'c mut Control<'a>,
    functions: &'a [Function],
    scope: Vec<(&'a str, Variable)>,
    loops: usize,
    blocks: usize,
}

impl<'a> Control<'a> {
    pub fn parse(function: &'a Function, functions: &'a [Function], dialect: &Dialect) -> Result<Self, Diagnostic> {
        let parameters = dialect.parameters(function)?;
        let position = |name: &str| parameters.iter().position(|(arg, _)| arg.name == name);
        let thread_ids = match ["tid", "tidX", "tidY", "tidZ"].map(position) {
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
        let scope =
            parameters.iter().enumerate().map(|(index, (arg, _))| (&*arg.name, Variable::Parameter(index))).collect();
        let mut control = Self { function, parameters, thread_ids, locals: Vec::new(), statements: Vec::new() };
        let mut parser = Parser { control: &mut control, functions, scope, loops: 0, blocks: 0 };
        control.statements = parser.block(Words { rest: &function.body, fallback: &function.name })?;
        Ok(control)
    }

    pub fn extent_names(&self) -> Vec<String> {
        self.thread_ids.iter().map(|&index| self.parameters[index].0.name.clone()).collect()
    }
}

impl<'a> Parser<'a, '_> {
    fn block(&mut self, mut words: Words<'a>) -> Result<Vec<Statement<'a>>, Diagnostic> {
        if self.blocks == DEEPEST_BLOCK || self.loops > DEEPEST_LOOP {
            return Err(error(words.here(), "loops or blocks are nested too deep for a pipeline"));
        }
        let (names, mut statements) = (self.scope.len(), Vec::new());
        self.blocks += 1;
        while !words.rest.is_empty() {
            match words.peek() {
                ";" => _ = words.take(1),
                "{" => statements.extend(self.block(words.statement())?),
                "for" => statements.push(self.counted_loop(&mut words)?),
                "if" => statements.push(Statement::Action(self.exit(&mut words)?)),
                name if is_stage(name) => statements.push(Statement::Action(self.call(words.until(&[";"]))?)),
                _ => self.declaration(&mut words, &mut statements)?,
            }
        }
        self.blocks -= 1;
        self.scope.truncate(names);
        Ok(statements)
    }

    fn counted_loop(&mut self, words: &mut Words<'a>) -> Result<Statement<'a>, Diagnostic> {
        let header = words.header()?;
        self.scope.push((&header.counter.text, Variable::Counter(self.loops, words::spell(header.ty))));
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
        self.scope.pop();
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
            _ if words.peek() == "else" || !is_stage(condition.peek()) => return Err(fault),
            "return ;" => 1,
            "break ;" if self.loops > 0 => 1 << self.loops,
            _ => return Err(fault),
        };
        Ok(Action { exit: Some(Exit { on, flag }), ..self.call(condition.rest)? })
    }

    fn call(&self, words: &'a [Word]) -> Result<Action<'a>, Diagnostic> {
        let (name, list) = (&words[0], &words[1..]);
        if list.first().is_none_or(|open| open.text != "(") || words::group_length(list) != Some(list.len()) {
            return Err(error(name, "a stage call must stand alone, or as the whole condition of an `if`"));
        }
        if !self.functions.iter().any(|function| function.name.text == name.text && function.is_on_device) {
            return Err(error(
                name,
                format!("the stage `{}` is not defined as a device function in this module", name.text),
            ));
        }
        self.check_expression(list)?;
        Ok(self.action(words, None))
    }

    /// What the threads compute between stages would be lost in the split form, or run at another time.
    fn check_expression(&self, words: &[Word]) -> Result<(), Diagnostic> {
        let is_designator = |at: usize| {
            at > 2 && words[at].text == "=" && words[at - 2].text == "." && matches!(&*words[at - 3].text, "{" | ",")
        };
        if let Some(at) = (0..words.len()).find(|&at| {
            (words::is_assignment(&words[at]) && !is_designator(at)) || calls_stage(&words[at..words.len().min(at + 2)])
        }) {
            return Err(error(
                &words[at],
                "an argument or an initialiser in a control function cannot assign, or call a stage",
            ));
        }
        let has_address_taken = |&at: &usize| {
            let before = words[..at].iter().rposition(|word| word.text != "(");
            before.is_some_and(|before| words[before].text == "&" && !words::follows_operand(words, before))
        };
        let is_shared = |&at: &usize| match self.look_up(&words[at]) {
            Some(Variable::Parameter(index)) => {
                self.control.parameters[index].0.passing == crate::model::Passing::Value
                    || !words.get(at + 1).is_some_and(|next| matches!(&*next.text, "[" | "->"))
            }
            variable => matches!(variable, Some(Variable::Counter(..))),
        };
        match words::variables(words).filter(has_address_taken).find(is_shared) {
            Some(at) => Err(error(
                &words[at],
                "a stage cannot change a parameter or a counter; copy it to a local, and pass that",
            )),
            None => Ok(()),
        }
    }

    fn declaration(&mut self, words: &mut Words<'a>, statements: &mut Vec<Statement<'a>>) -> Result<(), Diagnostic> {
        let fault = error(
            words.here(),
            "a control function can hold only locals, stage calls, `if (…) return;` or `break;`, and counted loops",
        );
        let [ty @ .., name] = words.until(&["=", ",", ";", "["]) else { return Err(fault) };
        let is_type = |word: &Word| !matches!(word.class, WordClass::Other) || matches!(&*word.text, "::" | "<" | ">");
        let is_plain = |word: &Word| {
            !matches!(
                word.text.trim_matches('_'),
                "return" | "goto" | "else" | "static" | "local" | "shared" | "constant" | "auto"
            )
        };
        if ty.is_empty()
            || !ty.iter().all(|word| is_type(word) && is_plain(word))
            || !matches!(name.class, WordClass::Name)
        {
            return Err(fault);
        }
        let ty: Vec<_> = ty
            .iter()
            .filter(|word| !matches!(word.text.trim_matches('_'), "const" | "constexpr" | "private"))
            .cloned()
            .collect();
        let mut name = name;
        loop {
            let bounds = words::spell(words.until(&["=", ",", ";"]));
            if !bounds.is_empty() && !bounds.starts_with('[') {
                return Err(fault);
            }
            let index = self.control.locals.len();
            self.control.locals.push(Local { name: &name.text, ty: words::spell(&ty), bounds });
            self.scope.push((&name.text, Variable::Local(index)));
            if words.consume("=") {
                let value =
                    Some(words.until(&[",", ";"])).filter(|value| !value.is_empty()).ok_or_else(|| fault.clone())?;
                self.check_expression(value)?;
                statements.push(Statement::Action(self.action(value, Some(index))));
            }
            if !words.consume(",") {
                return Ok(());
            }
            name = words
                .take(1)
                .first()
                .filter(|name| matches!(name.class, WordClass::Name))
                .ok_or_else(|| fault.clone())?;
        }
    }

    fn action(&self, words: &'a [Word], initializes: Option<usize>) -> Action<'a> {
        let variables = words::variables(words).filter_map(|at| Some((at, self.look_up(&words[at])?))).collect();
        Action { words, initializes, variables, exit: None }
    }

    fn look_up(&self, word: &Word) -> Option<Variable> {
        self.scope.iter().rev().find(|(name, _)| *name == word.text).map(|(_, variable)| variable.clone())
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
        self.initializes.is_none().then(|| &*self.words[0].text)
    }
}
