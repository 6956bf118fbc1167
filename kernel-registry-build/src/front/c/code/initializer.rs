//! Conversions, and the ways in which a variable gets its first value.

use std::sync::Arc;

use super::expression::unknown;
use super::types::{AUTO, decayed};
use super::{Parsed, Parser, constant, library};
use crate::ir::code::{Expr, ExprKind, Variable, Words};
use crate::ir::{Shape, Type};

/// The most elements of an array that are constructed one by one.
const LONGEST_CONSTRUCTED: u64 = 256;

/// Whether it is a list in braces whose type is still to be told.
pub fn is_braces(it: &Expr) -> bool {
    matches!(it.kind, ExprKind::List(_)) && it.ty.is_unknown()
}

impl Parser<'_> {
    pub(super) fn braces(&mut self) -> Parsed<Expr> {
        let (start, mut has_designators) = (self.at(), false);
        let item = |parser: &mut Self| {
            if matches!(parser.peek(), "." | "[") {
                has_designators = true;
                parser.until(&["="]);
                parser.expect("=")?;
            }
            parser.assignment()
        };
        let items = self.inside("{", |parser| parser.list(item))?;
        let it = unknown("designators are not translated".into(), items, start..self.at());
        Ok(match it.kind {
            ExprKind::Unknown(_, items) if !has_designators => Expr { kind: ExprKind::List(items), ..it },
            _ => it,
        })
    }

    /// Reads what follows a declarator, and completes the variable's type by it.
    pub(super) fn initializer(&mut self, variable: &mut Variable) -> Parsed<Option<Expr>> {
        let start = self.at();
        let value = match self.peek() {
            "=" => {
                self.advance();
                self.argument()?
            }
            "{" => self.braces()?,
            "(" if variable.ty.name != AUTO => {
                self.arguments().map(|all| self.construct(&variable.ty, all, start..self.at()))?
            }
            _ => return Ok(self.default_value(&variable.ty, variable.declarator.clone())),
        };
        match (&variable.ty.shape, &value.kind) {
            (Shape::Array(element, None), ExprKind::List(items)) if !variable.ty.is_container() => {
                variable.ty = Type::array(element.clone(), Some(items.len() as u64), "");
            }
            _ if variable.ty.name.trim_end_matches('*') == AUTO => {
                let ty = if variable.is_reference { value.ty.clone() } else { decayed(&value.ty) };
                // In `const auto p`, it is the pointer that is constant.
                variable.is_const &= variable.ty.name != AUTO || ty.pointee().is_none();
                variable.ty = ty;
                variable.is_const |= variable.is_indirect() && self.is_const(&value);
            }
            _ => {}
        }
        Ok(Some(self.convert(value, &variable.ty)))
    }

    /// An implicit conversion.
    pub(super) fn convert(&mut self, it: Expr, ty: &Arc<Type>) -> Expr {
        let words = it.words.clone();
        match it.kind {
            ExprKind::List(items) if it.ty.is_unknown() => self.fill(ty, items, words),
            _ if it.ty.is_same(ty) || decayed(&it.ty).is_same(ty) || it.ty.is_unknown() || ty.is_unknown() => it,
            ExprKind::Literal(_) if self.translates && ty.number().is_some() => {
                self.folded(Expr::new(ExprKind::Convert(Box::new(it)), ty.clone(), words))
            }
            _ if it.ty.number().and(ty.number()).is_some() || ty.pointee().is_some() => {
                Expr::new(ExprKind::Convert(Box::new(it)), ty.clone(), words)
            }
            _ if self.has_constructors(ty) => self.constructor_call(ty, vec![it], words),
            _ => unknown(format!("`{}` is not converted to `{}`", it.ty.name, ty.name), vec![it], words),
        }
    }

    /// `T(arguments)`.
    pub(super) fn construct(&mut self, ty: &Arc<Type>, mut arguments: Vec<Expr>, words: Words) -> Expr {
        match (&ty.shape, &arguments[..]) {
            (_, [only]) if only.ty.is_same(ty) => arguments.remove(0),
            _ if self.has_constructors(ty) => self.constructor_call(ty, arguments, words),
            (Shape::Vector(lane, _), [only]) if only.ty.number().is_some() => {
                let lane = self.convert(arguments.remove(0), &library::scalar(*lane));
                Expr::new(ExprKind::Convert(Box::new(lane)), ty.clone(), words)
            }
            (Shape::Vector(_, lanes), [only]) if matches!(only.ty.shape, Shape::Vector(_, own) if own == *lanes) => {
                Expr::new(ExprKind::Convert(Box::new(arguments.remove(0))), ty.clone(), words)
            }
            (Shape::Vector(_, lanes), all) if all.len() == usize::from(*lanes) => self.aggregate(ty, arguments, words),
            (Shape::Vector(..) | Shape::Record(_) | Shape::Array(..), []) => self.aggregate(ty, arguments, words),
            (Shape::Scalar(_) | Shape::Enum(..), []) => constant::integer(0, ty, words),
            (_, [_]) => self.convert(arguments.remove(0), ty),
            _ => unknown(format!("no `{}` is made of these arguments", ty.name), arguments, words),
        }
    }

    /// `T{items}`.
    fn fill(&mut self, ty: &Arc<Type>, items: Vec<Expr>, words: Words) -> Expr {
        let is_copy = matches!(&items[..], [only] if only.ty.is_same(ty));
        match ty.shape {
            Shape::Record(_) | Shape::Array(..) if !is_copy && !self.has_constructors(ty) => {
                self.aggregate(ty, items, words)
            }
            _ => self.construct(ty, items, words),
        }
    }

    fn aggregate(&mut self, ty: &Arc<Type>, items: Vec<Expr>, words: Words) -> Expr {
        let mut items = items.into_iter().peekable();
        let it = self.take_parts(ty, &mut items, &words);
        match items.peek() {
            None if !ty.is_container() => it,
            _ => unknown(
                format!("no `{}` is made of this list", ty.name),
                [it].into_iter().chain(items).collect(),
                words,
            ),
        }
    }

    /// Takes an item for each part of a type. A part that is an aggregate may lack its braces.
    fn take_parts(
        &mut self,
        ty: &Arc<Type>,
        items: &mut std::iter::Peekable<std::vec::IntoIter<Expr>>,
        words: &Words,
    ) -> Expr {
        let mut parts = Vec::new();
        loop {
            let (part, member) = match &ty.shape {
                Shape::Record(record) => match record.fields.get(parts.len()) {
                    Some(field) => (field.ty.clone(), Some(&*field.name)),
                    None => break,
                },
                Shape::Array(element, length) if length.is_none_or(|length| (parts.len() as u64) < length) => {
                    (element.clone(), None)
                }
                Shape::Vector(lane, lanes) if parts.len() < usize::from(*lanes) => (library::scalar(*lane), None),
                _ => break,
            };
            let is_open = part.parts().next().is_some() && part.pointee().is_none() && !self.has_constructors(&part);
            let lacks_braces = |it: &Expr| is_open && part.size() != Some(0) && it.ty.number().is_some();
            let value = if items.peek().is_some_and(lacks_braces) && self.translates {
                self.nested(|parser| Ok(parser.take_parts(&part, items, words))).ok()
            } else if let Some(item) = items.next() {
                Some(self.convert(item, &part))
            } else if let Some(member) = member.filter(|_| self.translates) {
                let zero = Expr::new(ExprKind::List(Vec::new()), part.clone(), words.clone());
                self.member_default(ty, member).or_else(|| self.default_value(&part, words.clone())).or(Some(zero))
            } else if matches!(ty.shape, Shape::Array(_, Some(..=LONGEST_CONSTRUCTED))) || self.is_zeroed(&part) {
                self.default_value(&part, words.clone()).filter(|_| !self.is_zeroed(&part))
            } else {
                return unknown(
                    format!("at most {LONGEST_CONSTRUCTED} elements are constructed"),
                    parts,
                    words.clone(),
                );
            };
            let Some(value) = value.filter(|_| self.spend()) else { break };
            parts.push(value);
        }
        if self.fuel == 0 || items.peek().is_some() && parts.is_empty() {
            return unknown(
                "this value cannot be followed".into(),
                parts.into_iter().chain(items).collect(),
                words.clone(),
            );
        }
        Expr::new(ExprKind::List(parts), ty.clone(), words.clone())
    }

    fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// Whether zeros are what `T{}` gives.
    fn is_zeroed(&self, ty: &Type) -> bool {
        self.records.get(&ty.innermost().name).is_none_or(|record| record.is_zeroed)
    }

    /// What a variable without an initialiser holds, if it holds anything.
    pub(super) fn default_value(&mut self, ty: &Arc<Type>, words: Words) -> Option<Expr> {
        let record = self.records.get(&ty.innermost().name);
        let has_value = matches!(ty.innermost().shape, Shape::Vector(..)) || record.is_some_and(|it| it.has_default);
        (self.translates && has_value && !ty.is_container()).then(|| self.construct(ty, Vec::new(), words))
    }
}
