//! Cutting a function into states at its parallel loops. A statement that has none, and no jump past one, stays whole.

use std::fmt::{Arguments, Write};
use std::sync::Arc;

use super::variables::{Call, Replacements};
use crate::base::{Diagnostic, Set, limits};
use crate::ir::code::{Callee, Expr, ExprKind, Loop, Routine, Statement, StatementKind, loop_axes};
use crate::ir::{Arg, Passing, Type, Word};
use crate::passes::pipelines::loops::Nest;
use crate::passes::pipelines::loops::dependence::{self, Outer};
use crate::passes::pipelines::loops::reduction::Operation;
use crate::passes::pipelines::{RESERVED, Source};

/// The state in which the function has returned, or waits for a launch.
pub const STOPPED: usize = 0;

pub struct Machine<'a, 's> {
    pub source: &'s Source<'a>,
    pub root: usize,
    /// The code of each.
    pub states: Vec<String>,
    state: usize,
    /// The declarations of the frame's variables, and of the types that they need.
    pub members: Vec<String>,
    pub types: String,
    /// Those of the pointers that no launch comes between the uses of.
    pub pointers: Vec<String>,
    pub launches: Vec<Launch>,
    /// The functions that are written out, and those of them that are still being written.
    pub copied: Set<usize>,
    open: Vec<usize>,
    pub warnings: Vec<Diagnostic>,
}

/// One parallel nest.
pub struct Launch {
    /// The name of its loop kernel.
    pub origin: Word,
    /// For each axis: the declaration of its counter, and the variable that has its first value.
    pub counters: Vec<(String, String)>,
    /// One iteration.
    pub body: String,
    pub runs: Vec<Word>,
    /// The body names each `kgen_own0` and so on.
    pub reductions: Vec<Reduced>,
}

pub struct Reduced {
    pub operation: Operation,
    pub target: String,
    pub ty: Arc<Type>,
}

/// The states that jumps lead to.
#[derive(Clone, Copy)]
struct Exits {
    on_break: usize,
    on_continue: usize,
    on_return: usize,
}

type Written = Result<(), Diagnostic>;

/// What the kernels call a parameter, so that it hides nothing that a called function names.
pub fn parameter_name(arg: &Arg) -> String {
    if arg.name.starts_with(RESERVED) { arg.name.clone() } else { format!("{RESERVED}arg_{}", arg.name) }
}

impl<'a, 's> Machine<'a, 's> {
    pub fn new(root: usize, source: &'s Source<'a>) -> Self {
        let (members, types, pointers, launches, copied, open, warnings) = Default::default();
        Self {
            source,
            root,
            states: vec![String::new(); 2],
            state: 1,
            members,
            types,
            pointers,
            launches,
            copied,
            open,
            warnings,
        }
    }

    pub fn run(&mut self, routine: &'a Routine, parameters: &[(Arc<Arg>, String)]) -> Written {
        let (mut call, mut given) = (Call::new(routine), Call::new(routine));
        for (index, (arg, _)) in parameters.iter().enumerate() {
            given.variables[index] = Some(Outer::Shared(parameter_name(arg), None));
            call.variables[index] = Some(match arg.passing {
                Passing::Pointer { .. } => {
                    let own = Expr::new(ExprKind::Variable(index), arg.ty.clone(), routine.at..routine.at);
                    self.pointer(&own, index, routine, &given)?
                }
                _ => self.keep_parameter(arg, &parameter_name(arg)),
            });
        }
        self.body(self.root, call, STOPPED)
    }

    pub fn emit(&mut self, line: Arguments<'_>) {
        let _ = writeln!(self.states[self.state], "        {line}");
    }

    fn new_state(&mut self) -> usize {
        self.states.push(String::new());
        self.states.len() - 1
    }

    /// Ends the present state with a choice of the next, and goes on to write another.
    fn jump(&mut self, next: impl std::fmt::Display, written: usize) {
        self.emit(format_args!("kgen_state = {next}; break;"));
        self.state = written;
    }

    fn body(&mut self, index: usize, mut call: Call<'a>, on_return: usize) -> Written {
        let routine = call.routine;
        let statements = routine.body.as_deref().unwrap_or_default();
        let nests = loop_axes(&routine.name)
            .map(|axes| Nest::all(routine, axes, self.source, &mut self.warnings))
            .transpose()?
            .unwrap_or_default();
        let calls = statements.iter().flat_map(Statement::expressions).filter(|it| self.launches(it));
        call.stops = calls.map(|it| it.words.start).chain(nests.iter().map(|it| it.statement.words.start)).collect();
        self.copied.insert(index);
        self.open.push(index);
        for statement in statements {
            match nests.iter().find(|nest| std::ptr::eq(nest.statement, statement)) {
                Some(nest) => self.launch(nest, &call)?,
                None => {
                    self.statement(statement, &mut call, Exits { on_break: STOPPED, on_continue: STOPPED, on_return })?
                }
            }
        }
        self.open.pop();
        self.jump(on_return, on_return);
        Ok(())
    }

    fn launches(&self, it: &Expr) -> bool {
        match &it.kind {
            ExprKind::Call(Callee::Routine(index), _) => self.source.launching.contains(index),
            ExprKind::Call(Callee::Other(name), _) => loop_axes(name).is_some(),
            _ => false,
        }
    }

    /// An expression, which must launch nothing.
    fn plain(&self, it: &Expr, call: &Call<'_>) -> Result<String, Diagnostic> {
        match it.parts().find(|it| self.launches(it)) {
            Some(it) => Err(self.source.code.error(
                it.words.start,
                "the call of a loop kernel must be a statement of its own, and mean one function that is defined",
            )),
            None => Ok(self.spell(&it.words, call)),
        }
    }

    fn statement(&mut self, it: &'a Statement, call: &mut Call<'a>, exits: Exits) -> Written {
        let code = self.source.code;
        let is_unknown = |it: &Statement| matches!(it.kind, StatementKind::Unknown(_));
        let is_whole =
            it.jumps().is_empty() && !it.parts().any(is_unknown) && !it.expressions().any(|it| self.launches(it));
        match &it.kind {
            StatementKind::Declare(index, value) => {
                value.iter().try_for_each(|value| self.plain(value, call).map(drop))?;
                self.declare(*index, value.as_ref(), &it.words, call)?;
            }
            StatementKind::Unknown(reason) => {
                return Err(code.error(it.words.start, format!("a chain of loops cannot be made of this: {reason}")));
            }
            StatementKind::Label(_) => {
                return Err(code.error(it.words.start, "this `case` must stand right in its `switch`"));
            }
            _ if is_whole => self.emit(format_args!("{}", self.spell(&it.words, call))),
            StatementKind::Expr(it) => self.expression(it, call)?,
            StatementKind::Block(all) => all.iter().try_for_each(|inner| self.statement(inner, call, exits))?,
            StatementKind::If(condition, then, otherwise) => {
                let [first, second, end] = [(); 3].map(|()| self.new_state());
                self.jump(format_args!("({}) ? {first} : {second}", self.condition(condition, call)?), first);
                self.statement(then, call, exits)?;
                self.jump(end, second);
                otherwise.iter().try_for_each(|otherwise| self.statement(otherwise, call, exits))?;
                self.jump(end, end);
            }
            StatementKind::Loop(it) => self.repeat(it, call, exits)?,
            StatementKind::Switch(value, all) => self.switch(value, all, call, exits)?,
            StatementKind::Return(Some(_)) => {
                return Err(code.error(it.words.start, "a function that runs loop kernels cannot return a value"));
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Return(None) => {
                let next = match it.kind {
                    StatementKind::Break => exits.on_break,
                    StatementKind::Continue => exits.on_continue,
                    _ => exits.on_return,
                };
                let unreached = self.new_state();
                self.jump(next, unreached);
            }
        }
        Ok(())
    }

    /// OpenCL's `?:` takes no float.
    fn condition(&self, it: &Expr, call: &Call<'_>) -> Result<String, Diagnostic> {
        self.plain(it, call)
            .map(|text| if it.ty.is_floating() || it.ty.is_unknown() { format!("!!({text})") } else { text })
    }

    fn repeat(&mut self, it: &'a Loop, call: &mut Call<'a>, exits: Exits) -> Written {
        it.start.iter().try_for_each(|start| self.statement(start, call, exits))?;
        let [test, body, step, end] = [(); 4].map(|()| self.new_state());
        self.jump(if it.tests_first { test } else { body }, test);
        let condition = it.condition.as_ref().map_or(Ok("1".into()), |it| self.condition(it, call))?;
        self.jump(format_args!("({condition}) ? {body} : {end}"), body);
        self.statement(&it.body, call, Exits { on_break: end, on_continue: step, ..exits })?;
        self.jump(step, step);
        it.step.iter().try_for_each(|step| self.expression(step, call))?;
        self.jump(test, end);
        Ok(())
    }

    fn switch(&mut self, value: &Expr, all: &'a [Statement], call: &mut Call<'a>, exits: Exits) -> Written {
        let (value, start, [unreached, end]) =
            (self.plain(value, call)?, self.state, [(); 2].map(|()| self.new_state()));
        let mut cases = String::new();
        self.state = unreached;
        for statement in all {
            if let StatementKind::Label(_) = statement.kind {
                let state = self.new_state();
                let _ = write!(cases, "{} kgen_state = {state}; break; ", self.spell(&statement.words, call));
                self.jump(state, state);
            } else {
                self.statement(statement, call, Exits { on_break: end, ..exits })?;
            }
        }
        self.jump(end, start);
        self.emit(format_args!("kgen_state = {end}; switch ({value}) {{ {cases}}} break;"));
        self.state = end;
        Ok(())
    }

    fn expression(&mut self, it: &'a Expr, call: &Call<'a>) -> Written {
        let (code, functions) = (self.source.code, self.source.functions);
        let (&ExprKind::Call(Callee::Routine(index), ref arguments), true) = (&it.kind, self.launches(it)) else {
            return self.plain(it, call).map(|text| self.emit(format_args!("{text};")));
        };
        let (function, mut inner) = (&functions[index], Call::new(&code.routines[index]));
        let fault = |cause| {
            Err(code
                .error(it.words.start, format!("`{}` cannot be part of a chain of loops: {cause}", function.name.text)))
        };
        let parameters = match &function.parameters {
            _ if self.open.contains(&index) || self.open.len() > limits::NESTING / 16 => {
                return fault("it is recursive, or called too deep");
            }
            _ if self.states.len() > limits::CHAIN_STATES => return fault("the chain has too many calls"),
            _ if function.namespace != functions[self.root].namespace => return fault("it is in another namespace"),
            Some(all) if all.len() == arguments.len() && !function.is_template => all,
            _ => return fault("it is a template, or is not given each of its parameters"),
        };
        for (at, (argument, (arg, _))) in arguments.iter().zip(parameters).enumerate() {
            let (value, variable) = (self.plain(argument, call)?, &inner.routine.variables[at]);
            inner.variables[at] = Some(match variable.is_indirect() {
                true => self.pointer(argument, at, inner.routine, call)?,
                false => self.keep_parameter(arg, &value),
            });
        }
        let end = self.new_state();
        self.body(index, inner, end)
    }

    /// Counts the iterations of a nest, and stops for its launch if it has any.
    fn launch(&mut self, nest: &Nest<'a>, call: &Call<'a>) -> Written {
        let (source, routine) = (self.source, call.routine);
        let (mut replacements, mut reductions) = (Replacements::default(), Vec::new());
        for (index, it) in dependence::of_loops(nest, routine, &call.variables, source)?.into_iter().enumerate() {
            replacements
                .extend(it.targets.iter().map(|it| (it.words.start, (it.words.end, format!("kgen_own{index}")))));
            let (target, ty) = (self.spell(&it.targets[0].words, call), it.targets[0].ty.clone());
            reductions.push(Reduced { operation: it.operation, target, ty });
        }
        let (mut counters, end) = (Vec::new(), self.new_state());
        for (axis, header) in nest.headers.iter().enumerate().rev() {
            let counter = &routine.variables[header.counter];
            let (ty, start, bound) =
                (source.spell(&counter.specifiers), self.plain(header.start, call)?, self.plain(header.bound, call)?);
            let (first, count) = (self.keep(&ty, &counter.name), format!("kgen.kgen_counts[{axis}]"));
            self.emit(format_args!("{first} = {start};"));
            self.emit(format_args!("if (!({first} < ({bound}))) {{ kgen_state = {end}; break; }}"));
            self.emit(format_args!("{count} = ({bound}) - {first};"));
            // It may be a float, whose fraction is one more iteration.
            if header.bound.ty.is_unknown() {
                self.emit(format_args!("if (({ty})({first} + {count}) < ({bound})) {count}++;"));
            }
            counters.insert(0, (format!("{ty} {}", counter.name), first));
        }
        let (origin, words) = (source.code.words[routine.at].clone(), &nest.body().words);
        let is_free =
            |at: &usize| routine.mentions.get(at).is_none_or(|&index| source.is_class && index < routine.parameters);
        let runs = words.clone().filter(is_free).map(|at| source.code.words[at].clone()).collect();
        let launch = Launch { origin, counters, body: self.spell_with(words, call, &replacements), runs, reductions };
        self.emit(format_args!("kgen.kgen_next = {end}; kgen_frame->kgen_request[0] = {};", self.launches.len() + 1));
        self.emit(format_args!("{}", launch.request()));
        self.launches.push(launch);
        self.jump(STOPPED, end);
        Ok(())
    }
}
