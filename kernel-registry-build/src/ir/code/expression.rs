//! Expressions. Names are resolved, overloads chosen, and `a->b` is `(*a).b`.

use std::sync::Arc;

use super::{Routine, Words};
use crate::ir::{Number, Shape, Type};

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Arc<Type>,
    pub words: Words,
    /// The levels of operands beneath it.
    pub height: usize,
}

#[derive(Clone)]
pub enum ExprKind {
    /// Also an enumerator, and a constant of the module that is a number.
    Literal(Number),
    /// By its index in the routine.
    Variable(usize),
    /// By its index in the code.
    Constant(usize),
    /// `*this`.
    Object,
    /// A member, or lanes of a vector.
    Field(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    Address(Box<Expr>),
    Unary(Operator, Box<Expr>),
    /// The usual arithmetic conversions of numbers are not spelled out.
    Binary(Operator, Box<Expr>, Box<Expr>),
    Assign(Option<Operator>, Box<Expr>, Box<Expr>),
    /// `++` or `--`, as `Add` or `Subtract`.
    Step {
        operator: Operator,
        place: Box<Expr>,
        is_postfix: bool,
    },
    Select(Box<[Expr; 3]>),
    /// To the expression's type, whether the source says so or not.
    Convert(Box<Expr>),
    /// A method's object is the first argument.
    Call(Callee, Vec<Expr>),
    /// The first members, elements or lanes of a value. The others are zeros.
    List(Vec<Expr>),
    SizeOf(Arc<Type>),
    /// Why, and what it has that is known.
    Unknown(String, Vec<Expr>),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Callee {
    Routine(usize),
    Container(ContainerMethod),
    /// A function of the language or its library, by its last name. The call's type is unknown if the function is.
    Other(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ContainerMethod {
    Size,
    Data,
    PushBack,
    Clear,
}

macro_rules! operators {
    ($($name:ident = $spelling:literal $precedence:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Operator { $($name,)* }

        impl Operator {
            pub fn spelled(text: &str) -> Option<Self> {
                match text { $($spelling => Some(Self::$name),)* _ => None }
            }

            pub fn spelling(self) -> &'static str {
                match self { $(Self::$name => $spelling,)* }
            }

            /// Between two operands. Higher binds tighter, and 0 is for one that does not stand there.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$name => $precedence,)* }
            }
        }
    };
}

operators! {
    Not = "!" 0, Complement = "~" 0,
    Comma = "," 1,
    Or = "||" 3, And = "&&" 4,
    BitOr = "|" 5, BitXor = "^" 6, BitAnd = "&" 7,
    Equal = "==" 8, Unequal = "!=" 8,
    Less = "<" 9, Greater = ">" 9, AtMost = "<=" 9, AtLeast = ">=" 9,
    ShiftLeft = "<<" 10, ShiftRight = ">>" 10,
    Add = "+" 11, Subtract = "-" 11,
    Multiply = "*" 12, Divide = "/" 12, Remainder = "%" 12,
}

impl Operator {
    /// That of `=` and `?:`.
    pub const ASSIGNMENT: u8 = 2;

    pub fn compares(self) -> bool {
        matches!(self.precedence(), 8 | 9)
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Arc<Type>, words: Words) -> Self {
        let mut it = Self { kind, ty, words, height: 0 };
        it.height = it.operands().iter().map(|operand| operand.height + 1).max().unwrap_or(0);
        it
    }

    pub fn operands(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Variable(_) | Constant(_) | Object | SizeOf(_) => Vec::new(),
            Field(a, _) | Deref(a) | Address(a) | Unary(_, a) | Step { place: a, .. } | Convert(a) => vec![a],
            Index(a, b) | Binary(_, a, b) | Assign(_, a, b) => vec![a, b],
            Select(all) => all.iter().collect(),
            Call(_, all) | List(all) | Unknown(_, all) => all.iter().collect(),
        }
    }

    /// Itself and all beneath it, outer ones first.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|next| open.extend(next.operands().into_iter().rev())))
    }

    /// Without the conversions around it.
    pub fn bare(&self) -> &Expr {
        if let ExprKind::Convert(inner) = &self.kind { inner.bare() } else { self }
    }

    /// Whether it is a conversion that the source does not spell out.
    pub fn is_implicit(&self) -> bool {
        matches!(&self.kind, ExprKind::Convert(inner) if inner.words == self.words)
    }

    pub fn integer(&self) -> Option<i128> {
        if let ExprKind::Literal(Number::Integer { value, .. }) = self.bare().kind { Some(value) } else { None }
    }

    /// Whether C++ has it as an lvalue. `routine` gives each by its index.
    pub fn is_place<'r>(&self, routine: &dyn Fn(usize) -> &'r Routine) -> bool {
        use ExprKind::*;
        match &self.kind {
            Variable(_) | Object | Deref(_) | Assign(..) => true,
            Step { is_postfix, .. } => !is_postfix,
            Constant(_) => matches!(self.ty.shape, Shape::Array(..)),
            Index(whole, _) if whole.ty.pointee().is_some() => true,
            Field(whole, _) | Index(whole, _) | Binary(Operator::Comma, _, whole) => whole.is_place(routine),
            Select(all) => all[1].is_place(routine) && all[2].is_place(routine),
            Call(Callee::Routine(index), _) => routine(*index).result.is_reference,
            _ => false,
        }
    }

    /// What it assigns to, or steps.
    pub fn target(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Assign(_, place, _) | ExprKind::Step { place, .. } => Some(place),
            _ => None,
        }
    }

    /// The variable that it is, or is a part of, without a pointer between.
    pub fn variable(&self) -> Option<usize> {
        match &self.kind {
            ExprKind::Variable(index) => Some(*index),
            ExprKind::Field(whole, _) => whole.variable(),
            ExprKind::Index(whole, _) if !matches!(whole.ty.shape, Shape::Pointer(_)) => whole.variable(),
            _ => None,
        }
    }

    /// The variable that can be changed through it, as an operand that is written to or whose address is handed on.
    pub fn changed_variable(&self) -> Option<usize> {
        if let ExprKind::Address(place) = &self.kind { place.variable() } else { self.variable() }
    }

    pub fn is_variable(&self, index: usize) -> bool {
        matches!(self.bare().kind, ExprKind::Variable(own) if own == index)
    }
}
