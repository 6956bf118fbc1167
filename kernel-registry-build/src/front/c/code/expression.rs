//! The grammar of expressions.

use kernel_registry::Scalar;

use super::scope::Entity;
use super::{Parsed, Parser, library, too_deep, types};
use crate::base::limits;
use crate::ir::code::{Expr, ExprKind, Operator, Variable, Words};
use crate::ir::{Shape, Type};

pub fn unknown(reason: String, operands: Vec<Expr>, words: Words) -> Expr {
    Expr::new(ExprKind::Unknown(reason, operands), Type::unknown("(unknown)".into()), words)
}

fn within_limit(it: Expr) -> Parsed<Expr> {
    if it.height > limits::CODE_NESTING { Err(too_deep()) } else { Ok(it) }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.operands(Operator::Comma.precedence())
    }

    /// An expression without a comma, or a list in braces.
    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        if self.peek() == "{" { self.braces() } else { self.operands(Operator::ASSIGNMENT) }
    }

    /// Reads operands with the operators between them that have at least this precedence.
    fn operands(&mut self, least: u8) -> Parsed<Expr> {
        let (start, mut left) = (self.at(), self.prefixed()?);
        loop {
            let text = self.peek();
            let compound = text.strip_suffix('=').filter(|_| Operator::spelled(text).is_none());
            left = within_limit(match (Operator::spelled(text), compound) {
                (Some(operator), _) if operator.precedence() >= least => {
                    self.advance();
                    let right = self.nested(|parser| parser.operands(operator.precedence() + 1))?;
                    self.binary(operator, left, right, start..self.at())
                }
                (_, Some(operator)) if least <= Operator::ASSIGNMENT && !text.starts_with(['"', '\'']) => {
                    self.advance();
                    let value = self.nested(Self::assignment)?;
                    self.assign(Operator::spelled(operator), left, value, start..self.at())
                }
                _ if least <= Operator::ASSIGNMENT && self.consume("?") => {
                    let then = self.nested(Self::expression)?;
                    self.expect(":")?;
                    let otherwise = self.nested(Self::assignment)?;
                    self.select([left, then, otherwise], start..self.at())
                }
                _ => return Ok(left),
            })?;
        }
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let (start, text) = (self.at(), self.peek());
        if text == "(" && self.begins_cast() {
            let ty = self.inside("(", Self::type_name)?;
            let value = if self.peek() == "{" { self.braces()? } else { self.nested(Self::prefixed)? };
            let value = self.cast(&ty, value, start..self.at());
            return self.suffixed(value);
        }
        if !matches!(text, "-" | "+" | "!" | "~" | "*" | "&" | "++" | "--" | "sizeof") {
            let primary = self.primary()?;
            return self.suffixed(primary);
        }
        self.advance();
        if text == "sizeof" {
            let is_type = self.peek() == "(" && self.holds_type(|parser| parser.peek() == "*");
            let ty = if is_type { self.inside("(", Self::type_name)?.ty } else { self.nested(Self::prefixed)?.ty };
            return Ok(Expr::new(ExprKind::SizeOf(ty), library::scalar(Scalar::U64), start..self.at()));
        }
        let (operand, words) = (self.nested(Self::prefixed)?, start..self.at());
        Ok(match (text, Operator::spelled(&text[..1])) {
            ("*", _) => self.deref(operand, words),
            ("++" | "--", Some(operator)) => self.step(operator, operand, false, words),
            ("&", _) | (_, None) => {
                let ty = types::pointer(operand.ty.clone());
                Expr::new(ExprKind::Address(Box::new(operand)), ty, words)
            }
            (_, Some(operator)) => self.unary(operator, operand, words),
        })
    }

    /// Whether the parentheses here hold a type and nothing else.
    fn holds_type(&mut self, is_followed: impl Fn(&Self) -> bool) -> bool {
        let inside = self.at() + 1..self.closers[self.at()].min(self.place.rest.end);
        let read =
            |parser: &mut Self| if parser.begins_type(is_followed) { parser.type_name() } else { Err(String::new()) };
        self.over(inside, read).is_ok()
    }

    /// A name that is not known is a type if only an operand can follow its parentheses.
    fn begins_cast(&mut self) -> bool {
        let next = self.after(self.at());
        let is_operand =
            self.is_name(next) || self.text(next).starts_with(|c: char| c.is_ascii_digit() || "({~".contains(c));
        self.holds_type(|parser| parser.peek() == "*" || is_operand)
    }

    fn suffixed(&mut self, mut it: Expr) -> Parsed<Expr> {
        let start = it.words.start;
        loop {
            it = within_limit(match self.peek() {
                "[" => {
                    let index = self.inside("[", Self::expression)?;
                    self.index(it, index, start..self.at())
                }
                "(" => {
                    let arguments = self.arguments()?;
                    self.method_call(it, "operator()", arguments, start..self.at())
                }
                "." | "->" => self.member(it)?,
                text @ ("++" | "--") => {
                    self.advance();
                    let operator = if text == "++" { Operator::Add } else { Operator::Subtract };
                    self.step(operator, it, true, start..self.at())
                }
                _ => return Ok(it),
            })?;
        }
    }

    /// Reads from a `.` or a `->`.
    fn member(&mut self, whole: Expr) -> Parsed<Expr> {
        let (start, words) = (whole.words.start, whole.words.clone());
        let whole = if self.advance() == "->" { self.deref(whole, words) } else { whole };
        self.consume("template");
        let name = if self.is_name(self.at()) { self.advance() } else { return Err(self.unexpected()) };
        let may_be_template = !self.translates && self.is_cpp && self.field(whole.clone(), name, 0..0).ty.is_unknown();
        if let Some(end) = self.after_angles(self.at()).filter(|&end| may_be_template && self.text(end) == "(") {
            self.go_to(end);
        }
        if self.peek() != "(" {
            let words = start..self.at();
            return Ok(match self.static_member(&whole, name)? {
                Some(value) => Expr { words, ..value },
                None => self.field(whole, name, words),
            });
        }
        let arguments = self.arguments()?;
        Ok(self.method_call(whole, name, arguments, start..self.at()))
    }

    /// A constant of the object's class. The object is dropped, so it must do nothing.
    fn static_member(&mut self, object: &Expr, name: &str) -> Parsed<Option<Expr>> {
        let acts = |it: &Expr| {
            matches!(it.kind, ExprKind::Call(..) | ExprKind::Assign(..) | ExprKind::Step { .. } | ExprKind::Unknown(..))
        };
        let is_record = self.translates && matches!(object.ty.shape, Shape::Record(_));
        Ok(match is_record.then(|| self.find_in(&object.ty.name, name)).flatten() {
            Some((_, Entity::Field(_))) | None => None,
            Some(_) if object.parts().any(acts) => {
                return Err(format!("write `{}::{name}`, since the object is not evaluated", object.ty.name));
            }
            Some((_, Entity::Value(value))) => Some(value),
            Some((_, Entity::Unread(scope, variable, words))) => Some(self.read_constant(&scope, *variable, words)?),
            Some(_) => None,
        })
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.inside("(", |parser| parser.list(Self::argument))
    }

    /// An argument or an initialiser. For a real compiler it may be one that is not understood, such as a lambda.
    pub(super) fn argument(&mut self) -> Parsed<Expr> {
        let start = self.at();
        let reason = match self.assignment() {
            Err(reason) if !self.translates && reason != too_deep() && self.fuel > 0 => reason,
            outcome => return outcome,
        };
        self.place.rest.start = start;
        let words = self.until(&[",", ";"]);
        // GNU's `({ … })` can jump.
        let has_block = words.clone().any(|at| self.text(at) == "(" && self.text(at + 1) == "{");
        let jumps = words.clone().any(|at| matches!(self.text(at), "break" | "continue" | "goto" | "return"));
        if words.is_empty() || has_block && jumps {
            return Err(reason);
        }
        let variables = self.note_variables(words.clone());
        Ok(unknown(reason, variables, words))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (start, text) = (self.at(), self.peek());
        match text {
            "(" => self.inside("(", Self::expression).map(|it| Expr { words: start..self.at(), ..it }),
            "true" | "false" => Ok(self.literal()),
            _ if text.ends_with('"') => {
                let it = self.literal();
                while self.peek().ends_with('"') {
                    self.advance();
                }
                Ok(Expr { words: start..self.at(), ..it })
            }
            _ if text.ends_with('\'') || text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) => {
                Ok(self.literal())
            }
            "this" if self.is_cpp => {
                self.advance();
                let object = self.object(start..self.at());
                let ty = types::pointer(object.ty.clone());
                Ok(Expr::new(ExprKind::Address(Box::new(object)), ty, start..self.at()))
            }
            "static_cast" | "reinterpret_cast" | "const_cast" if self.is_cpp => {
                let end = self.after_angles(start + 1).ok_or_else(|| self.unexpected())?;
                let ty = self.over(start + 2..end - 1, Self::type_name)?;
                self.go_to(end);
                let value = self.inside("(", Self::expression)?;
                Ok(self.cast(&ty, value, start..self.at()))
            }
            "[" if self.is_cpp => Err("a lambda is not translated".into()),
            _ if self.begins_type(|_| false) => {
                let ty = self.specifiers()?.ty;
                let value = match self.peek() {
                    "{" => self.braces().map(|list| self.convert(list, &ty))?,
                    _ => self.arguments().map(|all| self.construct(&ty, all, start..self.at()))?,
                };
                // It is a value, even if its argument is a variable of that type.
                Ok(Expr::new(ExprKind::Convert(Box::new(value)), ty, start..self.at()))
            }
            _ if self.begins_path() => self.name(),
            _ => Err(self.unexpected()),
        }
    }

    /// Reads a variable, a constant, or a call by name.
    fn name(&mut self) -> Parsed<Expr> {
        let (start, path) = (self.at(), self.path());
        let words = start..self.at();
        if let Some(arguments) = &path.arguments {
            self.note_variables(arguments.clone());
        }
        Ok(match path.entity {
            Some(Entity::Variable(index)) => {
                self.place.routine.mentions.insert(start, index);
                Expr::new(ExprKind::Variable(index), self.place.routine.variables[index].ty.clone(), words)
            }
            Some(Entity::Field(owner)) if self.place.routine.owner.as_ref().is_some_and(|ty| ty.name == owner) => {
                self.field(self.object(words.clone()), &path.last, words)
            }
            Some(Entity::Unread(scope, variable, initializer)) => {
                Expr { words, ..self.read_constant(&scope, *variable, initializer)? }
            }
            Some(Entity::Value(value)) => Expr { words, ..value },
            None if path.last == "numeric_limits" && path.arguments.is_some() => {
                self.limit(path.arguments.unwrap_or_default(), start)?
            }
            None | Some(Entity::Functions(_)) if self.peek() == "(" => {
                let arguments = self.arguments()?;
                self.call(path, arguments, start..self.at())
            }
            None if self.peek() == "{" && self.is_cpp => {
                let list = self.braces()?;
                unknown(format!("the type `{}` is not known", self.spell(words)), vec![list], start..self.at())
            }
            Some(Entity::Unknown(reason)) => unknown(reason, Vec::new(), words),
            _ => unknown(
                format!("`{}` is no variable or constant that is known here", self.spell(words.clone())),
                Vec::new(),
                words,
            ),
        })
    }

    pub(super) fn object(&self, words: Words) -> Expr {
        match &self.place.routine.owner {
            Some(ty) => Expr::new(ExprKind::Object, ty.clone(), words),
            None => unknown("there is no object here".into(), Vec::new(), words),
        }
    }

    fn cast(&mut self, to: &Variable, value: Expr, words: Words) -> Expr {
        let is_plain = matches!(to.ty.shape, Shape::Void | Shape::Pointer(_) | Shape::Unknown);
        let value = match value.kind {
            _ if to.is_reference => {
                return unknown("a cast to a reference is not translated".into(), vec![value], words);
            }
            _ if self.translates && to.ty.pointee().is_some() && !to.is_const && self.is_const(&value) => {
                return unknown("a cast that takes `const` away is not translated".into(), vec![value], words);
            }
            ExprKind::List(_) if value.ty.is_unknown() => self.convert(value, &to.ty),
            _ if is_plain => value,
            _ => self.construct(&to.ty, vec![value], words.clone()),
        };
        Expr::new(ExprKind::Convert(Box::new(value)), to.ty.clone(), words)
    }
}
