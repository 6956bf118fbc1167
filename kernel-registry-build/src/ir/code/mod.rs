//! The typed bodies of functions.
//!
//! What the parser does not know or follow is kept as `Unknown`, with the reason. A pass that copies words for a real
//! compiler lets that through, and one that translates reports it.

mod expression;
mod statement;

use std::ops::Range;
use std::sync::Arc;

pub use expression::{Callee, ContainerMethod, Expr, ExprKind, Operator};
use kernel_registry::Scalar;
pub use statement::{Loop, Statement, StatementKind};

use super::{Shape, Type, Word};
use crate::base::{Diagnostic, Map};

/// Indices into [`Code::words`].
pub type Words = Range<usize>;

#[derive(Default)]
pub struct Code {
    pub words: Vec<Word>,
    pub routines: Vec<Routine>,
    /// The names and values of the constants that are no plain numbers.
    pub constants: Vec<(String, Expr)>,
}

/// A function, a method or a constructor.
#[derive(Clone, Default)]
pub struct Routine {
    pub name: String,
    /// The word that stands for it in messages.
    pub at: usize,
    pub doc: String,
    /// The type of `this`, if it has one.
    pub owner: Option<Arc<Type>>,
    pub is_constructor: bool,
    /// Whether it is a method that leaves its object as it is.
    pub is_const: bool,
    /// It has no name. A constructor gives its object.
    pub result: Variable,
    /// The parameters come first.
    pub variables: Vec<Variable>,
    pub parameters: usize,
    /// `None` if it is not defined, or nothing has asked for it.
    pub body: Option<Vec<Statement>>,
    /// By the index of a word, the variable that it names.
    pub mentions: Map<usize, usize>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// For a reference, what it refers to.
    pub ty: Arc<Type>,
    pub is_reference: bool,
    /// For a pointer, whether what it points to is.
    pub is_const: bool,
    /// Whether it outlives its block, or other threads have it too.
    pub is_static: bool,
    pub specifiers: Words,
    pub declarator: Words,
}

/// A class that is to be translated. Routines go by their indices.
pub struct Class {
    pub ty: Arc<Type>,
    /// The word that is its name.
    pub at: usize,
    pub doc: String,
    /// The one that takes no arguments, if its source has one.
    pub constructor: Option<usize>,
    /// For each member that has a first value without that, a constructor that gives it only this.
    pub initializers: Map<String, usize>,
    /// The loop kernels, and the methods that name one or a stage.
    pub methods: Vec<usize>,
}

impl Default for Variable {
    fn default() -> Self {
        let (name, is_reference, is_const, is_static, specifiers, declarator) = Default::default();
        Self {
            name,
            ty: Type::sizeless("void", Shape::Void),
            is_reference,
            is_const,
            is_static,
            specifiers,
            declarator,
        }
    }
}

impl Variable {
    /// Whether it is a pointer or a reference.
    pub fn is_indirect(&self) -> bool {
        self.is_reference || self.ty.pointee().is_some()
    }
}

impl Routine {
    /// Whether its signature lets it change anything but its own variables.
    pub fn may_write(&self) -> bool {
        let has_object = self.owner.is_some() && !self.is_const && !self.is_constructor;
        has_object || self.variables[..self.parameters].iter().any(|it| it.is_indirect() && !it.is_const)
    }
}

impl Code {
    /// An empty word is added, at which a statement that is missing at the very end begins.
    pub fn new(mut words: Vec<Word>, routines: Vec<Routine>, constants: Vec<(String, Expr)>) -> Self {
        words.extend(words.last().cloned().map(|last| Word { text: String::new(), ..last }));
        Self { words, routines, constants }
    }

    pub fn error(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.words[at.min(self.words.len() - 1)].span.clone())
    }

    /// As a message quotes them.
    pub fn quote(&self, words: &Words) -> String {
        self.words[words.clone()].iter().map(|word| &*word.text).collect()
    }
}

/// Whether a function of this name is a stage of a pipeline.
pub fn is_stage(name: &str) -> bool {
    name.starts_with("kernel_")
}

/// How many nested loops a function of this name has, if it is a loop kernel.
pub fn loop_axes(name: &str) -> Option<usize> {
    ["kernel1D_", "kernel2D_", "kernel3D_"].iter().position(|prefix| name.starts_with(prefix)).map(|index| index + 1)
}

const CONTAINER: &str = "std::vector";

impl Type {
    pub fn container(element: Arc<Self>) -> Arc<Self> {
        Self::sizeless(format!("{CONTAINER}<{}>", element.name), Shape::Array(element, None))
    }

    pub fn is_container(&self) -> bool {
        matches!(self.shape, Shape::Array(_, None)) && self.name.starts_with(CONTAINER)
    }

    pub fn pointee(&self) -> Option<&Arc<Self>> {
        if let Shape::Pointer(pointee) = &self.shape { Some(pointee) } else { None }
    }

    /// The scalar that a number or an enum is.
    pub fn number(&self) -> Option<Scalar> {
        match self.shape {
            Shape::Scalar(scalar) | Shape::Enum(Some(scalar), _) => Some(scalar),
            _ => None,
        }
    }

    /// The same for a vector's lanes too.
    pub fn lane(&self) -> Option<Scalar> {
        if let Shape::Vector(scalar, _) = self.shape { Some(scalar) } else { self.number() }
    }

    pub fn is_floating(&self) -> bool {
        matches!(self.lane(), Some(Scalar::F16 | Scalar::Bf16 | Scalar::F32 | Scalar::F64))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.shape, Shape::Unknown)
    }

    /// Whether the two are one type, under whatever names.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.shape, &other.shape) {
            (Shape::Scalar(a), Shape::Scalar(b)) => a == b,
            (Shape::Vector(a, a_lanes), Shape::Vector(b, b_lanes)) => (a, a_lanes) == (b, b_lanes),
            (Shape::Pointer(a), Shape::Pointer(b)) => a.is_same(b),
            (Shape::Array(a, a_length), Shape::Array(b, b_length)) => a_length == b_length && a.is_same(b),
            _ => self.name == other.name,
        }
    }
}
