//! The grammar of statements.

use super::scope::Entity;
use super::{Parsed, Parser};
use crate::base::Map;
use crate::ir::Type;
use crate::ir::code::{Expr, ExprKind, Loop, Statement, StatementKind, Variable, Words};

impl Parser<'_> {
    /// Reads all that is left, as a block of its own.
    pub(super) fn statements(&mut self) -> Vec<Statement> {
        self.block(|parser| {
            let mut all = Vec::new();
            while !parser.is_over() {
                parser.statement_into(&mut all);
            }
            all
        })
    }

    fn block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.place.blocks.push(Map::default());
        let result = read(self);
        self.place.blocks.pop();
        self.place.used.retain(|(depth, _)| *depth <= self.place.blocks.len());
        result
    }

    /// The body of an `if` or a loop.
    fn inner(&mut self) -> Parsed<Statement> {
        let (start, mut all) = (self.at(), Vec::new());
        self.nested(|parser| {
            parser.block(|parser| parser.statement_into(&mut all));
            Ok(())
        })?;
        Ok(match all[..] {
            [Statement { kind: StatementKind::Declare(..), .. }] | [] | [_, _, ..] => {
                Statement { kind: StatementKind::Block(all), words: start..self.at() }
            }
            [_] => all.remove(0),
        })
    }

    /// A declaration gives a statement for each variable.
    fn statement_into(&mut self, all: &mut Vec<Statement>) {
        self.skip_attributes();
        let (start, count) = (self.at(), all.len());
        let declared = self.begins_declaration().then(|| self.declarators(all).and_then(|()| self.expect(";")));
        if let Some(Ok(())) = declared {
            return;
        }
        // `T(a).f();` begins as a declaration does.
        self.place.rest.start = start;
        all.truncate(count);
        let kind = self.statement().unwrap_or_else(|reason| {
            self.place.rest.start = start;
            self.skip_statement();
            self.note_names(start..self.at());
            StatementKind::Unknown(declared.and_then(Result::err).unwrap_or(reason))
        });
        all.push(Statement { kind, words: start..self.at() });
    }

    fn statement(&mut self) -> Parsed<StatementKind> {
        let keyword = if self.is_name(self.at()) { "" } else { self.peek() };
        let ended = |parser: &mut Self, kind| parser.expect(";").map(|()| kind);
        match keyword {
            _ if self.translates && self.peek() == "static_assert" => {
                self.until(&[";"]);
                return ended(self, StatementKind::Block(Vec::new()));
            }
            "{" => return self.inside("{", |parser| Ok(parser.statements())).map(StatementKind::Block),
            "typedef" | "using" if self.translates => return self.alias().map(|()| StatementKind::Block(Vec::new())),
            "typedef" | "using" => return self.alias().and(Err("a type is named here".into())),
            "goto" | "try" | "throw" | "asm" => return Err(format!("`{keyword}` is not translated")),
            ";" | "if" | "for" | "while" | "do" | "switch" | "case" | "default" | "break" | "continue" | "return" => {}
            _ => return self.expression().and_then(|it| ended(self, StatementKind::Expr(it))),
        }
        self.advance();
        match keyword {
            "if" => self.block(Self::branches),
            "for" | "while" | "do" => {
                self.block(|parser| parser.repetition(keyword)).map(|it| StatementKind::Loop(Box::new(it)))
            }
            "switch" => {
                Ok(StatementKind::Switch(self.condition()?, self.inside("{", |parser| Ok(parser.statements()))?))
            }
            "case" | "default" => {
                let value = (keyword == "case").then(|| self.assignment().map(|it| self.folded(it))).transpose()?;
                self.expect(":").map(|()| StatementKind::Label(value))
            }
            "break" => ended(self, StatementKind::Break),
            "continue" => ended(self, StatementKind::Continue),
            "return" => {
                let result = self.place.routine.result.ty.clone();
                let read = if self.peek() == "{" { Self::braces } else { Self::expression };
                let value = (self.peek() != ";").then(|| read(self).map(|it| self.convert(it, &result))).transpose()?;
                ended(self, StatementKind::Return(value))
            }
            _ => Ok(StatementKind::Block(Vec::new())),
        }
    }

    /// Reads an `if` from after its keyword. One that declares a variable becomes a block.
    fn branches(&mut self) -> Parsed<StatementKind> {
        let (start, mut all) = (self.at() - 1, Vec::new());
        self.consume("constexpr");
        let condition = self.inside("(", |parser| {
            let declares = parser.begins_declaration() && parser.attempt(|parser| parser.declarators(&mut all));
            match all.last().filter(|_| declares && !parser.consume(";")) {
                Some(Statement { kind: StatementKind::Declare(index, _), .. }) => {
                    let variable = &parser.place.routine.variables[*index];
                    Ok(Expr::new(ExprKind::Variable(*index), variable.ty.clone(), variable.declarator.clone()))
                }
                _ => parser.expression(),
            }
        })?;
        let then = self.inner()?;
        let otherwise = self.consume("else").then(|| self.inner().map(Box::new)).transpose()?;
        let kind = StatementKind::If(condition, Box::new(then), otherwise);
        if all.is_empty() {
            return Ok(kind);
        }
        all.push(Statement { kind, words: start..self.at() });
        Ok(StatementKind::Block(all))
    }

    /// Reads something, or else stays where it was.
    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) -> bool {
        let start = self.at();
        read(self).inspect_err(|_| self.place.rest.start = start).is_ok()
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.inside("(", Self::expression)
    }

    /// Reads a loop from after its keyword.
    fn repetition(&mut self, keyword: &str) -> Parsed<Loop> {
        let (mut start, tests_first) = (Vec::new(), keyword != "do");
        let (condition, step) = match keyword {
            "while" => (Some(self.condition()?), None),
            "for" => self.inside("(", |parser| {
                parser.statement_into(&mut start);
                if let [Statement { kind: StatementKind::Unknown(_), .. }] = start[..] {
                    return Err("this form of `for` is not translated".into());
                }
                let condition = (parser.peek() != ";").then(|| parser.expression()).transpose()?;
                parser.expect(";")?;
                Ok((condition, (!parser.is_over()).then(|| parser.expression()).transpose()?))
            })?,
            _ => (None, None),
        };
        let mut it = Loop { start, condition, step, body: self.inner()?, tests_first };
        if !tests_first {
            self.expect("while")?;
            it.condition = Some(self.condition()?);
            self.expect(";")?;
        }
        Ok(it)
    }

    /// A name that is not known is a type if a declarator follows it.
    fn begins_declaration(&mut self) -> bool {
        self.begins_type(|parser| {
            let name = (parser.at()..).find(|&at| !matches!(parser.text(at), "*" | "&" | "const")).unwrap_or(0);
            parser.is_name(name) && (name == parser.at() || matches!(parser.text(name + 1), "=" | ";" | "," | "["))
        })
    }

    fn declarators(&mut self, all: &mut Vec<Statement>) -> Parsed<()> {
        let shared = self.specifiers()?;
        let declared = self.list(|parser| {
            let mut variable = parser.declarator(&shared)?;
            if variable.name.is_empty() {
                return Err(parser.unexpected());
            }
            let (start, index) = (parser.at(), parser.declare(variable.clone()));
            let value = parser.initializer(&mut variable)?;
            let number = value.as_ref().filter(|_| variable.is_const).and_then(|it| parser.constant(it));
            parser.place.values.extend(number.map(|number| (index, number)));
            parser.place.routine.variables[index] = variable;
            Ok(Statement { kind: StatementKind::Declare(index, value), words: start..parser.at() })
        })?;
        all.extend(declared);
        Ok(())
    }

    pub(super) fn declare(&mut self, variable: Variable) -> usize {
        let index = self.place.routine.variables.len();
        self.bind(&variable.name, Entity::Variable(index));
        self.place.routine.variables.push(variable);
        index
    }

    /// Reads one statement without looking into it.
    fn skip_statement(&mut self) {
        let (start, mut open_ifs) = (self.at(), 0);
        loop {
            while matches!(self.peek(), "for" | "if" | "while" | "switch") {
                open_ifs += usize::from(self.advance() == "if");
                self.group("(");
            }
            if self.is_name(self.at()) && self.text(self.at() + 1) == ":" {
                self.go_to(self.at() + 2);
            } else if self.group("{").is_none() {
                self.until(&[";"]);
                self.advance();
            }
            if open_ifs == 0 || !self.consume("else") {
                return self.go_to(self.at().max(start + 1));
            }
            open_ifs -= 1;
        }
    }

    /// Finds the variables among words that are not understood.
    pub(super) fn note_variables(&mut self, words: Words) -> Vec<Expr> {
        let mut all = Vec::new();
        for at in self.unqualified(words) {
            if let Some((_, Entity::Variable(index))) = self.look_up(&self.words[at].text) {
                self.place.routine.mentions.insert(at, index);
                all.push(Expr::new(
                    ExprKind::Variable(index),
                    self.place.routine.variables[index].ty.clone(),
                    at..at + 1,
                ));
            }
        }
        all
    }

    /// The same for a statement, in which any new name may be one that it declares.
    fn note_names(&mut self, words: Words) {
        for at in self.unqualified(words.clone()) {
            let is_declarator = matches!(self.text(at + 1), "=" | ";" | "," | "]" | "[" | "{" | ")");
            if at > words.start && self.is_name(at) && is_declarator && self.look_up(self.text(at)).is_none() {
                let (name, ty) = (self.text(at).into(), Type::unknown(String::new()));
                self.declare(Variable { name, ty, ..Variable::default() });
            }
        }
        self.note_variables(words);
    }

    /// Those that are not looked up in an object or a scope.
    fn unqualified(&self, words: Words) -> Vec<usize> {
        let start = words.start;
        words.filter(|&at| at == start || !matches!(&*self.words[at - 1].text, "." | "->" | "::")).collect()
    }
}
