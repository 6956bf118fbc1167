//! What the code at some point may name and do.

use super::integer::Integer;

#[derive(Clone, Default)]
pub struct Scope {
    pub scalars: Vec<Place>,
    /// Arrays, pointers and containers, each with a number of elements that it is sure to have.
    pub arrays: Vec<(Place, usize)>,
    /// The type of these places is that of the struct's first field.
    pub pairs: Vec<Place>,
    pub functions: Vec<Function>,
    /// A `uint64_t` that takes in every local before its block ends, so that a wrong value shows.
    pub hash: String,
    pub nesting: usize,
    /// The `break`, `continue` and `return` statements that are allowed here.
    pub exits: Vec<&'static str>,
    pub role: Role,
}

#[derive(Clone, Default)]
pub enum Role {
    #[default]
    Plain,
    /// Scalar code that calls loop kernels.
    Control,
    /// The body of a loop kernel's loop.
    Loop(Vec<Reduction>),
}

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub integer: Integer,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// A local of this very function, and so in private memory.
    Own,
    /// It may be in any address space.
    Write,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub returns: Integer,
    pub parameters: Vec<Parameter>,
    /// Whether the last argument may be left out.
    pub has_default: bool,
}

#[derive(Clone, Copy)]
pub enum Parameter {
    Value(Integer),
    ConstReference(Integer),
    Reference(Integer),
    Pointer(Integer),
}

#[derive(Clone)]
pub enum Reduction {
    Sum(Place),
    Min(Place),
    Max(Place),
    /// Of small whole numbers, whose sum is exact in any order.
    Real,
    Lanes,
}

impl Scope {
    pub fn add(&mut self, text: impl Into<String>, integer: Integer, access: Access) {
        self.scalars.push(Place::new(text, integer, access));
    }

    pub fn add_array(&mut self, text: impl Into<String>, integer: Integer, access: Access, length: usize) {
        self.arrays.push((Place::new(text, integer, access), length));
    }

    pub fn add_pair(&mut self, text: &str, [a, b]: [Integer; 2], access: Access) {
        self.add(format!("{text}.a"), a, access);
        self.add(format!("{text}.b"), b, access);
        self.pairs.push(Place::new(text, a, access));
    }

    /// The same with nothing to write to.
    pub fn frozen(&self) -> Self {
        let mut scope = self.clone();
        let arrays = scope.arrays.iter_mut().map(|(place, _)| place);
        scope.scalars.iter_mut().chain(arrays).chain(&mut scope.pairs).for_each(|place| place.access = Access::Read);
        scope
    }
}

impl Place {
    pub fn new(text: impl Into<String>, integer: Integer, access: Access) -> Self {
        Self { text: text.into(), integer, access }
    }
}

impl Function {
    pub fn is_pure(&self) -> bool {
        self.parameters.iter().all(|parameter| matches!(parameter, Parameter::Value(_) | Parameter::ConstReference(_)))
    }
}
