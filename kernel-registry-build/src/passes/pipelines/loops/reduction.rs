//! The statements that add to a place, or keep the least or the greatest value in it.

use std::mem::discriminant;

use kernel_registry::Scalar;

use crate::ir::code::{Callee, Code, Expr, ExprKind, Operator, Statement, StatementKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Sum,
    Min,
    Max,
}

pub struct Update<'a> {
    pub operation: Operation,
    /// The target, and then each other place where the statement has it.
    pub targets: Vec<&'a Expr>,
    /// All else that the statement evaluates.
    pub values: Vec<&'a Expr>,
}

impl<'a> Update<'a> {
    pub fn of(statement: &'a Statement, code: &Code) -> Option<Self> {
        let update = match &statement.kind {
            StatementKind::Expr(it) => Self::of_assignment(it, code),
            StatementKind::If(condition, then, None) => match &then.bare().kind {
                StatementKind::Expr(Expr { kind: ExprKind::Assign(None, target, value), .. }) => {
                    Self::of_choice(condition, value, vec![target], code)
                }
                _ => None,
            },
            _ => None,
        };
        let is_number = |lane| !matches!(lane, Scalar::Bool | Scalar::F16 | Scalar::Bf16);
        update.filter(|it| it.targets[0].ty.lane().is_some_and(is_number))
    }

    fn of_assignment(it: &'a Expr, code: &Code) -> Option<Self> {
        let target = it.target()?;
        let (mut targets, mut values) = (vec![target], Vec::new());
        let operation = match &it.kind {
            ExprKind::Assign(None, _, value) => match &stored(value).kind {
                ExprKind::Select(all) => {
                    let (condition, [then, otherwise]) = (&all[0], [&all[1], &all[2]]);
                    if is_same(then, target, code) {
                        let it = Self::of_choice(condition, otherwise, vec![target, then], code)?;
                        let operation = if it.operation == Operation::Min { Operation::Max } else { Operation::Min };
                        return Some(Self { operation, ..it });
                    }
                    is_same(otherwise, target, code).then_some(())?;
                    return Self::of_choice(condition, then, vec![target, otherwise], code);
                }
                ExprKind::Call(callee, arguments) if arguments.len() == 2 => {
                    let own = arguments.iter().position(|it| is_same(it, target, code))?;
                    targets.push(&arguments[own]);
                    values.push(&arguments[1 - own]);
                    extremum(callee, code)?
                }
                _ => {
                    targets.push(term(stored(value), target, &mut values, code)?);
                    Operation::Sum
                }
            },
            ExprKind::Assign(Some(Operator::Add | Operator::Subtract), _, value) => {
                values.push(value);
                Operation::Sum
            }
            ExprKind::Step { .. } => Operation::Sum,
            _ => return None,
        };
        // An integer that is rounded at each step depends on the order.
        let is_rounded = !target.ty.is_floating() && values.iter().any(|it| it.ty.is_floating());
        (!is_rounded).then_some(Self { operation, targets, values })
    }

    /// Whether it adds to an integer what may be a float, for all that is known of its type.
    pub fn may_round(&self) -> bool {
        let is_whole_sum = self.operation == Operation::Sum && !self.targets[0].ty.is_floating();
        is_whole_sum && !self.values.iter().all(|it| is_integer(it))
    }

    /// The target takes `value` if the condition holds.
    fn of_choice(condition: &'a Expr, value: &'a Expr, mut targets: Vec<&'a Expr>, code: &Code) -> Option<Self> {
        let ExprKind::Binary(operator, a, b) = &condition.kind else { return None };
        let (less, greater) = match operator {
            Operator::Less | Operator::AtMost => (a, b),
            Operator::Greater | Operator::AtLeast => (b, a),
            _ => return None,
        };
        let is_min = is_same(greater, targets[0], code);
        let (operation, own, other) =
            if is_min { (Operation::Min, greater, less) } else { (Operation::Max, less, greater) };
        let fits = own.ty.is_floating() || other.ty.is_unknown() || other.ty.is_same(&own.ty);
        let is_value = is_same(other, value, code) || is_same(other, stored(value), code);
        targets.push(own);
        (is_same(own, targets[0], code) && is_value && fits).then(|| Self { operation, targets, values: vec![other] })
    }
}

/// Built-in functions of OpenCL and CUDA that give an integer for integers.
const KEEP_INTEGERS: &str = "abs abs_diff add_sat bitselect clamp hadd labs llabs mad24 mad_hi mad_sat max min mul24 \
    mul_hi rhadd rotate select sub_sat __mul24 __mulhi __sad __umul24 __umulhi __usad";
/// Those that always give one.
const GIVE_INTEGERS: &str = "all any clz ctz ilogb isfinite isinf isnan isnormal llrint llround lrint lround popcount \
    signbit __clz __clzll __ffs __ffsll __popc __popcll";

/// Whether it is sure to be an integer, or a vector of them, even if it is not known which.
fn is_integer(it: &Expr) -> bool {
    use Operator::*;
    match &it.kind {
        _ if !it.ty.is_unknown() => !it.ty.is_floating(),
        ExprKind::Unary(Add | Subtract, only) => is_integer(only),
        ExprKind::Binary(Add | Subtract | Multiply | Divide | Comma, a, b) => is_integer(a) && is_integer(b),
        ExprKind::Unary(..) | ExprKind::Binary(..) => true,
        ExprKind::Select(all) => all[1..].iter().all(is_integer),
        ExprKind::Call(Callee::Other(name), arguments) => {
            let is_among = |names: &str| names.split(' ').any(|known| known == name);
            let to = name.strip_prefix("convert_").or(name.strip_prefix("as_")).map(|to| to.trim_start_matches('u'));
            let converts = to.is_some_and(|to| ["char", "short", "int", "long"].iter().any(|it| to.starts_with(it)));
            converts || is_among(GIVE_INTEGERS) || is_among(KEEP_INTEGERS) && arguments.iter().all(is_integer)
        }
        _ => false,
    }
}

/// An assignment's value without the conversions to its target's type. Any other may lose something at each step, and so
/// may a cast to an integer of what may be a float.
fn stored(value: &Expr) -> &Expr {
    let ExprKind::Convert(inner) = &value.kind else { return value };
    if inner.ty.is_same(&value.ty) {
        stored(inner)
    } else if inner.ty.is_unknown() && !value.ty.is_floating() {
        value
    } else {
        inner
    }
}

/// By their words, and by their trees in place of their parentheses. A conversion of an integer makes another value of it.
fn is_same(it: &Expr, other: &Expr, code: &Code) -> bool {
    let words = |it: &Expr| {
        code.words[it.words.clone()].iter().map(|word| &word.text).filter(|text| !matches!(&***text, "(" | ")"))
    };
    let node = |it: &Expr| (!it.is_implicit()).then(|| (discriminant(&it.kind), it.operands().len()));
    words(it).eq(words(other))
        && it.parts().filter_map(node).eq(other.parts().filter_map(node))
        && (it.ty.is_floating() || it.ty.is_same(&other.ty))
}

/// Finds the target among the terms that a sum adds, and gathers the others.
fn term<'a>(sum: &'a Expr, target: &Expr, others: &mut Vec<&'a Expr>, code: &Code) -> Option<&'a Expr> {
    let ExprKind::Binary(operator @ (Operator::Add | Operator::Subtract), a, b) = &sum.kind else { return None };
    let (own, other) = if *operator == Operator::Add && is_same(b, target, code) { (b, a) } else { (a, b) };
    others.push(other);
    if is_same(own, target, code) { Some(own) } else { term(own, target, others, code) }
}

fn extremum(callee: &Callee, code: &Code) -> Option<Operation> {
    let name = match callee {
        Callee::Routine(index) => &code.routines[*index].name,
        Callee::Other(name) => name,
        Callee::Container(_) => return None,
    };
    // A class's `std::min` is a function for each type, such as `kgen_min_float`.
    match name.strip_prefix("kgen_").and_then(|rest| rest.split('_').next()).unwrap_or(name) {
        "min" | "fmin" | "fminf" => Some(Operation::Min),
        "max" | "fmax" | "fmaxf" => Some(Operation::Max),
        _ => None,
    }
}
