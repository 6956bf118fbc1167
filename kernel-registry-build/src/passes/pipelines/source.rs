//! The functions of one module, as all parts of this pass see them.

use super::{RESERVED, chain, spell};
use crate::base::{Map, Set};
use crate::ir::code::{Callee, Code, Expr, ExprKind, Routine, Statement, StatementKind, Variable, Words};
use crate::ir::{Function, Syntax};

/// By their names without a namespace.
pub type Functions<'a> = Map<&'a str, Vec<&'a Function>>;

pub struct Source<'a> {
    pub functions: &'a [Function],
    pub by_name: Functions<'a>,
    /// It has a routine for each function.
    pub code: &'a Code,
    pub syntax: Syntax,
    /// Whether it was translated from classes, and so must mean what a serial run does.
    pub is_class: bool,
    /// The functions that others call, and those that lead to a parallel loop.
    pub called: Set<usize>,
    pub launching: Set<usize>,
    /// Every name and word of the user's that is known.
    taken: Set<&'a str>,
}

pub fn by_name(functions: &[Function]) -> Functions<'_> {
    let mut by_name = Functions::default();
    functions.iter().for_each(|function| by_name.entry(&function.name.text).or_default().push(function));
    by_name
}

impl<'a> Source<'a> {
    pub fn new(
        functions: &'a [Function],
        others: &'a [String],
        code: &'a Code,
        syntax: Syntax,
        is_class: bool,
    ) -> Self {
        let callers = chain::callers(code);
        let (launching, called) = (chain::launching(code, &callers), callers.into_keys().collect());
        let parameters = functions.iter().flat_map(|it| it.parameters.iter().flatten()).map(|(arg, _)| &arg.name);
        let taken = code.words.iter().map(|word| &word.text).chain(parameters).chain(others).map(|it| &**it).collect();
        Self { functions, by_name: by_name(functions), code, syntax, is_class, called, launching, taken }
    }

    /// The name for a chain's kernel, which gives way to one of the user's.
    pub fn yielding(&self, name: String) -> String {
        if self.taken.contains(&*name) { format!("{RESERVED}{name}") } else { name }
    }

    pub fn spell(&self, words: &Words) -> String {
        spell(&self.code.words[words.clone()])
    }

    pub fn is_auto(&self, variable: &Variable) -> bool {
        self.code.words[variable.specifiers.clone()].iter().any(|word| word.text == "auto")
    }

    /// The name of the function that an expression calls.
    pub fn callee<'e>(&self, it: &'e Expr) -> Option<&'e str>
    where
        'a: 'e,
    {
        match &it.kind {
            ExprKind::Call(Callee::Routine(index), _) => Some(&self.code.routines[*index].name),
            ExprKind::Call(Callee::Other(name), _) => Some(name),
            _ => None,
        }
    }

    /// The first function of such a name that a routine calls, also in a statement that is not understood.
    pub fn first_call(&self, routine: &'a Routine, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (body, words) = (routine.body.iter().flatten(), &self.code.words);
        let unknown = body.clone().flat_map(Statement::parts).filter(|it| matches!(it.kind, StatementKind::Unknown(_)));
        let guessed = unknown.flat_map(|it| words[it.words.start - 1..it.words.end].windows(3));
        let guessed =
            guessed.filter(|it| it[2].text == "(" && !matches!(&*it[0].text, "." | "->")).map(|it| &*it[1].text);
        body.flat_map(Statement::expressions)
            .filter_map(|it| self.callee(it))
            .chain(guessed)
            .find(|name| is_wanted(name))
    }
}
