//! `#if` and its relatives (C11 6.10.1).

use std::ops::Range;
use std::rc::Rc;

use super::definition::parenthesised;
use super::{FileId, Preprocessor};
use crate::base::{Diagnostic, Warning, limits};
use crate::front::c::{
    Column, Context, Directive, DirectiveKind, Failure, Integer, Keyword, Kind, LexedFile, Outcome, Symbols, Test,
    Token, Widths, expression, symbol,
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
            self.conditionals.push(Conditional { file: self.frame().id, branch: index, taken: None, explored: false });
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
        if is_open && self.holds(file, directive) {
            self.conditionals.last_mut()?.taken = Some(index);
            if directive.absent_name().is_some() {
                self.state.set(Column::Branch, self.branch_row(index), 1);
            }
            return None;
        }
        if self.error.is_some() {
            return None;
        }
        self.cursor.at = file.directives[directive.next].token;
        self.report_skipped_branch(file, index)
    }

    pub(super) fn end_conditional(&mut self, file: &LexedFile) -> Option<Kind> {
        let conditional = self.conditionals.pop()?;
        if conditional.explored {
            return self.end_explored_branch();
        }
        let Directive { first, last, .. } = file.directives[conditional.branch];
        if self.reports_branches && may_define(file, first, last) {
            let mut branch = first;
            while branch != last {
                self.mark_tested(&file.directives[branch].tokens);
                branch = file.directives[branch].next;
            }
        }
        None
    }

    fn mark_tested(&mut self, mut test: &[Token]) {
        while let [token, rest @ ..] = test {
            if matches!(token.kind, Kind::Name) && !token.is(symbol::DEFINED) {
                self.state.set(Column::Tested, token.symbol.0, 1);
                self.add_to_history(!(token.symbol.0 as u64));
            }
            test = rest;
        }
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
                Ok(self.is_defined(name) == matches!(test, Test::Defined))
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
        expression::evaluate(&tokens, &mut Leftovers { symbols: &self.symbols, char_is_signed })
    }

    pub(super) fn expanded_condition(&mut self, test: &Rc<[Token]>, part: Range<usize>) -> Result<Vec<Token>, Failure> {
        self.budget.begin_call();
        self.in_condition = true;
        let tokens = self.isolated(test.clone(), part, Self::condition_tokens);
        self.in_condition = false;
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
        matches!(name.kind, Kind::Name).then(|| self.is_defined(name.symbol))
    }
}

/// Whether any branch of the conditional from `first` to `last` may define a macro, a type or a constant.
fn may_define(file: &LexedFile, first: usize, last: usize) -> bool {
    let mut tokens = &file.tokens[file.directives[first].token..file.directives[last].token];
    let mut parens = 0;
    while let [token, rest @ ..] = tokens {
        use {DirectiveKind::*, Keyword::*};
        match token.kind {
            Kind::Directive => match file.directives[token.index()].kind {
                Define | Undef | Include | IncludeNext | Pragma => return true,
                _ => {}
            },
            Kind::Name if matches!(token.keyword, Typedef | Using | Struct | Class | Union | Enum | Constexpr) => {
                return true;
            }
            // A member of a struct, a constant, or a macro that may make either.
            Kind::Punct if token.is(symbol::SEMICOLON) && parens == 0 => return true,
            _ => parens += token.is(symbol::OPEN_PAREN) as i32 - token.is(symbol::CLOSE_PAREN) as i32,
        }
        tokens = rest;
    }
    false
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
    fn operand(&mut self, tokens: &[Token], _: bool) -> (Outcome, usize) {
        match parenthesised(&tokens[1..]) {
            Some(arguments) => (Err(Failure::Unknown), arguments.len() + 3),
            None => (Ok(Integer::truth(tokens[0].is(symbol::TRUE), self.widths())), 1),
        }
    }
}
