//! Statements.

use super::{Expr, Words};

#[derive(Clone)]
pub struct Statement {
    pub kind: StatementKind,
    pub words: Words,
}

#[derive(Clone)]
pub enum StatementKind {
    Expr(Expr),
    /// One variable, with its first value. The words are its initialiser as written, with any `=`.
    Declare(usize, Option<Expr>),
    /// It is empty for a lone `;`.
    Block(Vec<Statement>),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Expr, Vec<Statement>),
    /// `case`, or `default`.
    Label(Option<Expr>),
    Break,
    Continue,
    Return(Option<Expr>),
    /// With the reason.
    Unknown(String),
}

/// `for`, `while` or `do`.
#[derive(Clone)]
pub struct Loop {
    pub start: Vec<Statement>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Statement,
    pub tests_first: bool,
}

impl Statement {
    pub fn children(&self) -> Vec<&Statement> {
        match &self.kind {
            StatementKind::Block(all) | StatementKind::Switch(_, all) => all.iter().collect(),
            StatementKind::If(_, then, otherwise) => [&**then].into_iter().chain(otherwise.as_deref()).collect(),
            StatementKind::Loop(it) => it.start.iter().chain([&it.body]).collect(),
            _ => Vec::new(),
        }
    }

    /// Itself and all inside it, outer ones first.
    pub fn parts(&self) -> impl Iterator<Item = &Statement> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|next| open.extend(next.children().into_iter().rev())))
    }

    /// Every expression in it, at any depth.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.parts().flat_map(Self::own_expressions).flatten().flat_map(Expr::parts)
    }

    fn own_expressions(&self) -> [Option<&Expr>; 2] {
        use StatementKind::*;
        match &self.kind {
            Expr(it) | If(it, ..) | Switch(it, _) => [Some(it), None],
            Declare(_, it) | Label(it) | Return(it) => [it.as_ref(), None],
            Loop(it) => [it.condition.as_ref(), it.step.as_ref()],
            Block(_) | Break | Continue | Unknown(_) => [None, None],
        }
    }

    /// Without the braces around it and the lone `;` beside it.
    pub fn bare(&self) -> &Statement {
        let StatementKind::Block(all) = &self.kind else { return self };
        let mut others = all.iter().filter(|it| !it.is_empty());
        match (others.next(), others.next()) {
            (Some(only), None) if !matches!(only.kind, StatementKind::Declare(..)) => only.bare(),
            _ => self,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(&self.kind, StatementKind::Block(all) if all.is_empty())
    }

    /// The `return`, `break` and `continue` that leave it.
    pub fn jumps(&self) -> Vec<&Statement> {
        use StatementKind::*;
        let inner = self.children().into_iter().flat_map(Self::jumps);
        match self.kind {
            Break | Continue | Return(_) => vec![self],
            Loop(_) => inner.filter(|it| matches!(it.kind, Return(_))).collect(),
            Switch(..) => inner.filter(|it| !matches!(it.kind, Break)).collect(),
            _ => inner.collect(),
        }
    }
}
