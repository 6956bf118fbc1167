//! `#if` and its relatives (C11 6.10.1).

use std::ops::Range;
use std::rc::Rc;

use super::choice::Consulted;
use super::definition::parenthesised;
use super::outside::Freedom;
use super::trace::Depends;
use super::{FileId, Preprocessor};
use crate::base::{Diagnostic, Warning, limits};
use crate::front::c::{
    Column, Context, Counter, Directive, DirectiveKind, Failure, Integer, Kind, LexedFile, Mark, Outcome, Symbol,
    Symbols, Test, Token, Value, Widths, expression, symbol,
};

/// A conditional whose `#endif` is still to come.
#[derive(Clone, Copy)]
pub struct Conditional {
    pub file: FileId,
    /// The index of the directive that begins the current branch.
    pub branch: usize,
    /// The branch that was taken, if one was yet.
    pub taken: Option<usize>,
    /// Whether the current branch is being explored, and not taken.
    pub explored: bool,
    /// The state at its `#if`.
    pub mark: Mark,
    /// In a traced reading: what its tests so far, and those around it, depend on. And of that, their own choices.
    pub depends: Depends,
    pub choices: Depends,
}

impl Preprocessor<'_> {
    pub(super) fn branch(&mut self, file: &LexedFile, index: usize) -> Option<Kind> {
        let directive = &file.directives[index];
        if matches!(directive.kind, DirectiveKind::If(_)) {
            if self.conditionals.len() == limits::CONDITIONAL_NESTING {
                let message = format!("conditionals are nested more than {} deep", limits::CONDITIONAL_NESTING);
                self.fail(Diagnostic::error(message).at(file.directive_span(directive)));
                return None;
            }
            let (file, mark, depends, choices) =
                (self.frame().id, self.state.mark(), self.enclosing(), self.choices_around());
            self.conditionals.push(Conditional {
                file,
                branch: index,
                taken: None,
                explored: false,
                mark,
                depends,
                choices,
            });
        }
        let conditional = self.conditionals.last_mut()?;
        if conditional.explored {
            self.conditionals.pop();
            self.cursor.at = file.directives[directive.last].token + 1;
            return self.end_explored_branch();
        }
        conditional.branch = index;
        let is_open = conditional.taken.is_none();
        if self.files.has_computed_probes {
            self.record_probes(file, index);
        }
        self.expansions += !self.is_between_declarations as u64;
        if is_open && self.is_taken(file, index) {
            self.conditionals.last_mut()?.taken = Some(index);
            if directive.absent_name().is_some() {
                self.state.set(Column::Branch, self.branch_row(index), 1);
            }
            return None;
        }
        if self.error.is_some() {
            return None;
        }
        if self.is_traced {
            self.trace_skipped(file, index);
        }
        self.cursor.at = file.directives[directive.next].token;
        self.report_skipped_branch(file, index)
    }

    pub(super) fn end_conditional(&mut self) -> Option<Kind> {
        let conditional = self.conditionals.pop()?;
        if !self.is_between_declarations {
            self.expansions += 1;
            self.add_to(Counter::Depends, conditional.depends);
            self.trace_inner_conditional(conditional, self.enclosing());
        }
        if conditional.explored { self.end_explored_branch() } else { None }
    }

    fn is_taken(&mut self, file: &LexedFile, index: usize) -> bool {
        self.consulted.clear();
        let value = self.holds(file, &file.directives[index]);
        if self.is_first_reading() && self.exploration.is_none() {
            self.note_doubts(file, index);
        }
        if !self.is_traced {
            return value;
        }
        let (value, depends, own) = self.choose(file, index, value);
        let (depends, choices) = (self.both(self.enclosing(), depends), self.both(self.choices_around(), own));
        let before = self.enclosing();
        if let Some(conditional) = self.conditionals.last_mut() {
            (conditional.depends, conditional.choices) = (depends, choices);
        }
        if let (false, Some(&conditional)) = (self.is_between_declarations, self.conditionals.last()) {
            self.trace_inner_conditional(conditional, before);
        }
        self.add_to_history(depends.0.into());
        value
    }

    /// For `defined` and `#ifdef`.
    fn asks_if_defined(&mut self, name: Symbol) -> bool {
        self.define_for_conditions(name);
        self.consulted.push(Consulted::Defined(name));
        self.is_defined(name)
    }

    /// The number of a branch of the current file among all branches.
    pub(super) fn branch_row(&self, index: usize) -> u32 {
        self.files.get(self.frame().id).first_directive + index as u32
    }

    /// Whether the branch is to be taken. One whose test cannot be evaluated is not.
    fn holds(&mut self, file: &LexedFile, directive: &Directive) -> bool {
        let value = match (directive.kind, directive.subject()) {
            (DirectiveKind::If(Test::Expression) | DirectiveKind::Elif(Test::Expression), _) => {
                self.evaluate(&directive.tokens).map(Integer::is_true)
            }
            (DirectiveKind::If(test) | DirectiveKind::Elif(test), Some(name)) => {
                Ok(self.asks_if_defined(name) == matches!(test, Test::Defined))
            }
            (DirectiveKind::Else, _) => Ok(true),
            _ => Err(Failure::Syntax),
        };
        let cause = match value {
            Ok(value) => return value,
            Err(Failure::TooDeep) => {
                let message = format!("the condition is nested more than {} deep", limits::NESTING);
                self.fail(Diagnostic::error(message).at(file.directive_span(directive)));
                return false;
            }
            // The compiler has a macro here whose body we do not have.
            Err(_) if self.consulted.clone().iter().any(|it| self.doubt(it.name()) == Some(Freedom::Value)) => {
                return false;
            }
            Err(Failure::DivisionByZero) => "divides by zero, or by a macro that is not defined",
            Err(Failure::Unknown) => "calls a macro that is not defined, or is not about integers",
            Err(Failure::Syntax) => "is malformed",
        };
        let warning =
            Diagnostic::warning(Warning::UnknownCondition, format!("a condition {cause}, and counts as false"));
        self.report(warning.at(file.directive_span(directive)));
        false
    }

    pub(super) fn evaluate(&mut self, test: &Rc<[Token]>) -> Outcome {
        if test.is_empty() {
            return Err(Failure::Syntax);
        }
        let (tokens, char_is_signed) = (self.expanded_condition(test, 0..test.len())?, self.target.char_is_signed);
        expression::integer(&tokens, &mut Leftovers { symbols: &self.symbols, char_is_signed })
    }

    pub(super) fn expanded_condition(&mut self, test: &Rc<[Token]>, part: Range<usize>) -> Result<Vec<Token>, Failure> {
        self.budget.begin_call();
        (self.in_condition, self.asks_outside) = (true, true);
        let tokens = self.isolated(test.clone(), part, Self::condition_tokens);
        (self.in_condition, self.asks_outside) = (false, false);
        tokens
    }

    /// Expands a condition, and replaces `defined` and `__has_include` with their values.
    fn condition_tokens(&mut self) -> Result<Vec<Token>, Failure> {
        let mut tokens = Vec::new();
        loop {
            let token = self.next();
            let value = match token.symbol {
                _ if matches!(token.kind, Kind::End) => return Ok(tokens),
                symbol::DEFINED => self.defined_operator(),
                symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT => self.has_include(token.is(symbol::HAS_INCLUDE_NEXT)),
                _ => {
                    tokens.push(token);
                    continue;
                }
            };
            let digit = if value.ok_or(Failure::Syntax)? { symbol::ONE } else { symbol::ZERO };
            tokens.push(Token::new(Kind::Number, digit, token.position));
        }
    }

    fn defined_operator(&mut self) -> Option<bool> {
        let mut name = self.next_unexpanded();
        if name.is(symbol::OPEN_PAREN) {
            name = self.next_unexpanded();
            self.next_unexpanded().is(symbol::CLOSE_PAREN).then_some(())?;
        }
        matches!(name.kind, Kind::Name).then(|| self.asks_if_defined(name.symbol))
    }
}

/// The names that are left after expansion.
struct Leftovers<'a> {
    symbols: &'a Symbols,
    char_is_signed: bool,
}

impl Context for Leftovers<'_> {
    fn symbols(&self) -> &Symbols {
        self.symbols
    }

    fn widths(&self) -> Widths {
        Widths { int: 64, long: 64, char_is_signed: self.char_is_signed }
    }

    /// `true` is 1 in OpenCL C as in C++. Any other name is 0, unless it is called like a macro.
    fn operand(&mut self, tokens: &[Token], _: bool) -> (Outcome<Value>, usize) {
        match parenthesised(&tokens[1..]) {
            Some(arguments) => (Err(Failure::Unknown), arguments.len() + 3),
            None => (Ok(Integer::truth(tokens[0].is(symbol::TRUE), self.widths()).into()), 1),
        }
    }
}
