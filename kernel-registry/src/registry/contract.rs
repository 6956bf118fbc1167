//! What a kernel needs of a call, as data. Users never see it.

#![allow(missing_docs)]

use crate::Scalar;

#[derive(Debug)]
pub struct Contract {
    /// Whether the build script vouches for it.
    pub is_trusted: bool,
    pub checks_bounds: bool,
    /// Each as the contract spells it.
    pub inputs: &'static [(&'static str, Source)],
    pub conditions: &'static [Formula],
    /// One for each axis.
    pub threads: &'static [Formula],
    /// The same, or none.
    pub work_group: &'static [Formula],
    /// For each pointer and image.
    pub memory: &'static [Memory],
    /// The arrays in CUDA's dynamic shared memory, which all begin at its start, each with the size of an element.
    pub shared: &'static [(Formula, u64)],
}

/// Where a formula gets a number. The first field is the index of an argument, but for a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An integer at this offset.
    Value(usize, usize, Scalar),
    /// The elements of the memory with this index in the contract.
    Length(usize),
    /// That of an image along an axis.
    Extent(usize, usize),
    /// The specialisation constant with this id.
    Constant(u32),
}

#[derive(Debug)]
pub struct Memory {
    pub arg: usize,
    /// In elements.
    pub least: Formula,
    /// The bytes before the first element.
    pub head: u64,
    /// The bytes of an element. `None` for a type parameter.
    pub unit: Option<u64>,
    pub is_nullable: bool,
    pub is_read: bool,
    pub is_written: bool,
}

/// Its text, and its terms in prefix order.
#[derive(Debug)]
pub struct Formula(pub &'static str, pub &'static [Term]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Number(i128),
    /// By its index in the contract.
    Input(usize),
    /// It takes the two operands that follow.
    Apply(Operator),
    /// C's `?:`, on the three operands that follow.
    Choose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    Unequal,
    Min,
    Max,
    DivideUp,
}

/// Why a formula has no value. It follows the formula's text in a message.
pub type Undefined = &'static str;

/// Takes one operand from the terms, and gives its exact value. A branch that is not chosen may be undefined.
pub fn evaluate(terms: &mut &[Term], input: &impl Fn(usize) -> Result<i128, Undefined>) -> Result<i128, Undefined> {
    match *terms.split_off_first().ok_or("lacks an operand")? {
        Term::Number(number) => Ok(number),
        Term::Input(index) => input(index),
        Term::Apply(operator) => {
            let (left, right) = (evaluate(terms, input), evaluate(terms, input));
            operator.apply(left?, right?)
        }
        Term::Choose => {
            let [condition, then, otherwise] = core::array::from_fn(|_| evaluate(terms, input));
            if condition? != 0 { then } else { otherwise }
        }
    }
}

impl Operator {
    fn apply(self, a: i128, b: i128) -> Result<i128, Undefined> {
        use Operator::*;
        let value = match self {
            Divide | Remainder | DivideUp if b == 0 => return Err("divides by zero"),
            ShiftLeft | ShiftRight if b < 0 => return Err("shifts by a negative number"),
            Add => a.checked_add(b),
            Subtract => a.checked_sub(b),
            Multiply => a.checked_mul(b),
            Divide => a.checked_div(b),
            Remainder => a.checked_rem(b),
            DivideUp => a.checked_div(b).map(|quotient| quotient + i128::from(a % b != 0 && (a < 0) == (b < 0))),
            ShiftLeft => Some(a << b.min(127)).filter(|&it| a == 0 || (b <= 127 && it >> b == a)),
            ShiftRight => Some(a >> b.min(127)),
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            Less => Some((a < b).into()),
            LessOrEqual => Some((a <= b).into()),
            Greater => Some((a > b).into()),
            GreaterOrEqual => Some((a >= b).into()),
            Equal => Some((a == b).into()),
            Unequal => Some((a != b).into()),
            Min => Some(a.min(b)),
            Max => Some(a.max(b)),
        };
        value.ok_or("is beyond 128 bits")
    }
}
