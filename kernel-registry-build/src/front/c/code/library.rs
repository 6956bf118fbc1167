//! The part of C++'s library that is translated, and the built-in vectors.

use std::sync::Arc;

use kernel_registry::Scalar::{self, *};

use super::expression::unknown;
use super::{Parsed, Parser, operators};
use crate::front::c::builtin::{integer_scalar, split_lanes, vector};
use crate::ir::code::{Callee, ContainerMethod, Expr, ExprKind, Operator, Variable, Words};
use crate::ir::{Number, Shape, Type};

/// By their number of arguments. Each is of floats if all its arguments are, and else of doubles.
const MATHS: [&str; 3] = [
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor log log10 log1p log2 rint \
    round sin sinh sqrt tan tanh trunc isfinite isinf isnan",
    "atan2 copysign fdim fmax fmin fmod hypot pow",
    "fma",
];

pub fn scalar(scalar: Scalar) -> Arc<Type> {
    let name = match scalar {
        Bool => "bool",
        I8 => "char",
        U8 => "unsigned char",
        I16 => "short",
        U16 => "unsigned short",
        I32 => "int",
        U32 => "unsigned int",
        I64 => "long",
        U64 => "unsigned long",
        F32 => "float",
        F64 => "double",
        _ => "(number)",
    };
    Type::scalar(name, scalar)
}

/// The type that has this name without a declaration.
pub fn ty(name: &str) -> Option<Arc<Type>> {
    let sized = name.trim_start_matches('u').strip_prefix("int").and_then(|rest| rest.strip_suffix("_t"));
    Some(scalar(match (name, sized.and_then(|bits| bits.parse::<u64>().ok())) {
        (_, Some(bits @ (8 | 16 | 32 | 64))) => integer_scalar(bits / 8, !name.starts_with('u')),
        ("uchar", _) => U8,
        ("ushort", _) => U16,
        ("uint", _) => U32,
        ("ulong" | "size_t", _) => U64,
        ("ptrdiff_t", _) => I64,
        _ => {
            let (lane, lanes @ 2..=4) = split_lanes(name)? else { return None };
            let (_, lane) = [("float", F32), ("int", I32), ("uint", U32)].into_iter().find(|it| it.0 == lane)?;
            return Some(vector(name, lane, lanes));
        }
    }))
}

impl Parser<'_> {
    /// The call of a function that needs no declaration. `chosen` is the type of `std::min<T>`.
    pub(super) fn library_call(
        &mut self,
        name: &str,
        chosen: Option<Arc<Type>>,
        arguments: &[Expr],
        words: &Words,
    ) -> Option<Expr> {
        let is_maths = |name: &str| {
            MATHS.get(arguments.len().wrapping_sub(1)).is_some_and(|all| all.split(' ').any(|it| it == name))
        };
        let are_numbers = arguments.iter().all(|it| it.ty.number().is_some());
        let are_alike = arguments.iter().all(|it| it.ty.is_same(&arguments[0].ty));
        let call = |name: &str, arguments, ty| {
            Expr::new(ExprKind::Call(Callee::Other(name.into()), arguments), ty, words.clone())
        };
        let (name, ty) = match (name, arguments) {
            ("memcpy" | "memset", [_, _, _]) | ("swap", [_, _]) => {
                return Some(call(name, arguments.to_vec(), Variable::default().ty));
            }
            ("min" | "max", [first, _]) if are_alike && first.ty.lane().is_some() => {
                (name, chosen.unwrap_or(first.ty.clone()))
            }
            ("min" | "max", [_, _]) | ("clamp", [_, _, _]) if are_numbers => {
                let common = arguments.iter().map(|it| it.ty.clone()).reduce(|a, b| operators::common(&a, &b))?;
                (name, chosen.unwrap_or(if are_alike { arguments[0].ty.clone() } else { common }))
            }
            ("abs", [only]) if are_numbers && only.ty.is_floating() => ("fabs", only.ty.clone()),
            ("abs" | "labs" | "llabs", [only]) if are_numbers && !only.ty.is_floating() => {
                ("abs", if name == "abs" { operators::promoted(&only.ty) } else { scalar(I64) })
            }
            _ if !are_numbers => return None,
            ("lround" | "lroundf" | "llround" | "llroundf" | "lrint" | "lrintf" | "llrint" | "llrintf", _) => {
                let rounded = self.library_call(name.trim_start_matches('l'), None, arguments, words)?;
                return Some(self.convert(rounded, &scalar(I64)));
            }
            _ if is_maths(name) => {
                (name, scalar(if arguments.iter().all(|it| it.ty.number() == Some(F32)) { F32 } else { F64 }))
            }
            _ => (name.strip_suffix('f').filter(|name| is_maths(name))?, scalar(F32)),
        };
        let arguments = arguments.iter().map(|it| self.convert(it.clone(), &ty)).collect();
        Some(call(name, arguments, if name.starts_with("is") { scalar(Bool) } else { ty }))
    }

    /// Reads the `::max()` of `std::numeric_limits<T>`.
    pub(super) fn limit(&mut self, argument: Words, start: usize) -> Parsed<Expr> {
        let ty = self.over(argument, Self::type_name)?.ty;
        self.expect("::")?;
        let name = self.advance();
        self.inside("(", |_| Ok(()))?;
        let index = ["max", "min", "lowest", "infinity", "epsilon"].iter().position(|known| *known == name);
        let (bits, signed) = (8 * ty.size().unwrap_or(1) as u32, matches!(ty.number(), Some(I8 | I16 | I32 | I64)));
        let least = if signed { -1 << (bits - 1) } else { 0 };
        let number = index.and_then(|index| match ty.number()? {
            F32 => Some(Number::Single([f32::MAX, f32::MIN_POSITIVE, f32::MIN, f32::INFINITY, f32::EPSILON][index])),
            F64 => Some(Number::Double([f64::MAX, f64::MIN_POSITIVE, f64::MIN, f64::INFINITY, f64::EPSILON][index])),
            Bool => None,
            _ if matches!(ty.shape, Shape::Enum(..)) => None,
            _ => Some(Number::Integer { value: [least + (1 << bits) - 1, least, least, 0, 0][index], bits, signed }),
        });
        let number = number.ok_or_else(|| format!("`{}` is not translated", self.spell(start..self.at())))?;
        Ok(Expr::new(ExprKind::Literal(number), ty, start..self.at()))
    }

    pub(super) fn container_call(&mut self, container: Expr, name: &str, arguments: Vec<Expr>, words: Words) -> Expr {
        let Shape::Array(element, _) = &container.ty.shape.clone() else { unreachable!("a container is an array") };
        let call = |method, value: Option<Expr>, ty| {
            let arguments = [container.clone()].into_iter().chain(value).collect();
            Expr::new(ExprKind::Call(Callee::Container(method), arguments), ty, words.clone())
        };
        let void = Variable::default().ty;
        match (name, &arguments[..]) {
            ("size", []) => call(ContainerMethod::Size, None, scalar(U64)),
            ("empty", []) => self.unary(Operator::Not, call(ContainerMethod::Size, None, scalar(U64)), words),
            ("data", []) => call(ContainerMethod::Data, None, super::types::pointer(element.clone())),
            ("clear", []) => call(ContainerMethod::Clear, None, void),
            ("resize", [size]) if self.integer_constant(size) == Some(0) => call(ContainerMethod::Clear, None, void),
            ("push_back", [value]) => call(ContainerMethod::PushBack, Some(self.convert(value.clone(), element)), void),
            ("emplace_back", _) => {
                let value = self.construct(element, arguments, words.clone());
                call(ContainerMethod::PushBack, Some(value), void)
            }
            ("resize" | "reserve", _) => {
                let reason = format!("a container cannot grow on the device: call `{name}` from Rust");
                unknown(reason, arguments, words)
            }
            _ => unknown(
                format!("`{name}` is not among the methods of a container that are translated"),
                arguments,
                words,
            ),
        }
    }
}
