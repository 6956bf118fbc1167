//! Statements.

use super::Written;
use super::expression::Piece;
use super::function::{Binding, Body};
use super::places::is_place;
use crate::ir::Shape;
use crate::ir::code::{Callee, Expr, ExprKind, Loop, Statement, StatementKind};

impl Body<'_, '_> {
    pub fn statement(&mut self, it: &Statement) -> Written<()> {
        let at = it.words.start;
        let text = match &it.kind {
            StatementKind::Expr(it) => self.sequenced(it)?,
            StatementKind::Declare(index, value) => self.local(*index, value.as_ref())? + ";",
            StatementKind::Block(all) if all.is_empty() => return Ok(()),
            StatementKind::Block(_) => return self.block(String::new(), it, at).map(|()| self.line("}".into(), at)),
            StatementKind::If(condition, then, otherwise) => {
                let head = format!("if ({}) ", self.truth(condition)?.text);
                self.block(head, then, at)?;
                otherwise.iter().try_for_each(|it| self.block("} else ".into(), it, it.words.start))?;
                "}".into()
            }
            StatementKind::Loop(it) => self.repetition(it, at)?,
            StatementKind::Switch(value, all) => {
                let head = format!("switch ({}) {{", self.number(value)?.text);
                self.line(head, at);
                self.indented(all)?;
                "}".into()
            }
            // In C no declaration can follow a label.
            StatementKind::Label(Some(value)) => format!("case {}: ;", self.number(value)?.text),
            StatementKind::Label(None) => "default: ;".into(),
            StatementKind::Break => "break;".into(),
            StatementKind::Continue => "continue;".into(),
            StatementKind::Return(value) => self.result(value.as_ref())?,
            StatementKind::Unknown(reason) => return self.fault(at, reason),
        };
        self.line(text, at);
        Ok(())
    }

    /// Opens braces after `head`, and leaves them open.
    fn block(&mut self, head: String, body: &Statement, at: usize) -> Written<()> {
        self.line(head + "{", at);
        self.indented(if let StatementKind::Block(all) = &body.kind { all } else { std::slice::from_ref(body) })
    }

    fn indented(&mut self, all: &[Statement]) -> Written<()> {
        self.depth += 1;
        all.iter().try_for_each(|it| self.statement(it))?;
        self.depth -= 1;
        Ok(())
    }

    /// Gives its last line.
    fn repetition(&mut self, it: &Loop, at: usize) -> Written<String> {
        let (start, end) = match &it.start[..] {
            [Statement { kind: StatementKind::Declare(index, value), .. }] => {
                (self.local(*index, value.as_ref())?, "}")
            }
            [Statement { kind: StatementKind::Expr(value), .. }] => (self.value(value)?.text, "}"),
            [] | [_] => (String::new(), "}"),
            all => {
                self.line("{".into(), at);
                self.indented(all).map(|()| (String::new(), "} }"))?
            }
        };
        let condition =
            it.condition.as_ref().map(|it| self.truth(it)).transpose()?.map(|it| it.text).unwrap_or_default();
        let step = it.step.as_ref().map(|it| self.value(it)).transpose()?.map(|it| it.text).unwrap_or_default();
        let (head, end) = match &*self.to.code.words[at].text {
            "do" => ("do ".into(), format!("}} while ({condition});")),
            "while" => (format!("while ({condition}) "), end.into()),
            _ => (format!("for ({start}; {condition}; {step}) "), end.into()),
        };
        self.block(head, &it.body, at).map(|()| end)
    }

    fn local(&mut self, index: usize, value: Option<&Expr>) -> Written<String> {
        let variable = &self.routine.variables[index];
        let (at, is_fixed) =
            (variable.declarator.start, |it: &Expr| !matches!(it.kind, ExprKind::Variable(_) | ExprKind::Object));
        if variable.is_static && !(variable.is_const && value.into_iter().flat_map(Expr::parts).all(is_fixed)) {
            return self.fault(at, format!("`{}` is static and no constant, which is not translated", variable.name));
        }
        if variable.is_static && self.routine.result.is_indirect() {
            return self
                .fault(at, format!("the result may lead into the static `{}`: declare it outside", variable.name));
        }
        let (binding, value) = match value {
            Some(it) if variable.is_reference && self.refers_to_argument(it) => {
                return self.fault(
                    at,
                    format!("`{}` would refer to an argument of this call: make it a value", variable.name),
                );
            }
            Some(it) if variable.is_reference && is_place(it, self.to.code) => {
                self.address(it, variable.is_const).map(|it| (Binding::Pointer(it.space), it.text))?
            }
            Some(it) if variable.ty.pointee().is_some() => {
                self.value(it).map(|it| (Binding::Pointer(it.space), it.argument()))?
            }
            Some(it) => (Binding::Value, self.initializer(it)?),
            None if variable.is_indirect() => {
                return self.fault(
                    at,
                    format!("the pointer `{}` needs an initialiser, which tells what memory it is for", variable.name),
                );
            }
            None => return self.declaration(index, Binding::Value),
        };
        Ok(format!("{} = {value}", self.declaration(index, binding)?))
    }

    /// `std::min` and its kin give a reference, and their translations a copy.
    fn refers_to_argument(&self, it: &Expr) -> bool {
        let ExprKind::Call(Callee::Other(name), arguments) = &it.kind else { return false };
        matches!(&**name, "min" | "max" | "clamp") && arguments.iter().any(|it| is_place(it, self.to.code))
    }

    fn result(&mut self, value: Option<&Expr>) -> Written<String> {
        let (result, makes_struct) =
            (&self.routine.result, self.routine.owner.as_ref().is_some_and(|ty| !self.to.is_class(ty)));
        let piece = match value {
            None if self.routine.is_constructor && makes_struct => return Ok("return kgen_object;".into()),
            None => return Ok("return;".into()),
            Some(it) if matches!(result.ty.shape, Shape::Void) => {
                return Ok(format!("{}; return;", self.value(it)?.text));
            }
            Some(it) if result.is_reference => self.address(it, false)?,
            Some(it) => self.value(it)?,
        };
        if let Some(it) =
            value.filter(|_| result.is_indirect() && *self.result.get_or_insert(piece.space) != piece.space)
        {
            return self.fault(
                it.words.start,
                "the results of one function must all lead into locals, or all into buffers and members",
            );
        }
        Ok(format!("return {};", piece.text))
    }

    /// C++ evaluates the right side of an assignment first, and C in any order.
    fn sequenced(&mut self, it: &Expr) -> Written<String> {
        let (operator, target, value) = match &it.kind {
            ExprKind::Assign(operator, target, value) => (operator, target, value),
            ExprKind::Call(callee, arguments) if !it.ty.is_unknown() => {
                return Ok(self.call(callee, arguments, it)?.text + ";");
            }
            _ => return Ok(self.value(it)?.text + ";"),
        };
        let routines = &self.to.code.routines;
        let acts = |it: &Expr| match it.kind {
            ExprKind::Call(Callee::Routine(index), _) => routines[index].may_write(),
            _ => it.target().is_some(),
        };
        let subscripts = || {
            target.parts().filter_map(|it| if let ExprKind::Index(_, index) = &it.kind { Some(index) } else { None })
        };
        let changed = Vec::from_iter(
            value.parts().filter(|it| acts(it)).flat_map(Expr::operands).map(|it| it.changed_variable()),
        );
        let may_change = |it: &Expr| match it.kind {
            ExprKind::Variable(index) if !self.routine.variables[index].is_indirect() => changed.contains(&Some(index)),
            ExprKind::Variable(_) | ExprKind::Object => !changed.is_empty(),
            _ => false,
        };
        if self.to.syntax.is_cpp
            || value.ty.pointee().is_some()
            || !target.parts().any(acts) && !subscripts().flat_map(|it| it.parts()).any(may_change)
        {
            return Ok(self.value(it)?.text + ";");
        }
        let (first, ty) = (self.value(value)?.argument(), self.to.type_name(&value.ty, it.words.start)?);
        let held = Piece::name("kgen_value");
        Ok(format!("{{ {ty} kgen_value = {first}; {}; }}", self.assignment(it, *operator, target, held)?.text))
    }
}
