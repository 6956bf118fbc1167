//! Types and declarations, in either language.

use std::sync::Arc;

use kernel_registry::Scalar::{self, *};

use super::{Translator, Written};
use crate::ir::{Number, Shape, Type};

pub const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// Where something lies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Private,
    Global,
    Constant,
}

impl Translator<'_> {
    /// A `bool` is a byte, since OpenCL lets no kernel take one.
    pub(super) fn scalar(&self, scalar: Scalar) -> &'static str {
        let [opencl, cuda] = match scalar {
            I8 => ["char", "signed char"],
            I16 => ["short"; 2],
            U16 => ["ushort", "unsigned short"],
            I32 => ["int"; 2],
            U32 => ["uint", "unsigned"],
            I64 => ["long", "long long"],
            U64 => ["ulong", "unsigned long long"],
            F32 => ["float"; 2],
            F64 => ["double"; 2],
            _ => ["uchar", "unsigned char"],
        };
        if self.syntax.is_cpp { cuda } else { opencl }
    }

    pub(super) fn literal(&self, number: Number) -> String {
        let float = |text: String, suffix: &str| match &*text {
            "inf" | "-inf" => format!("({}1.0{suffix} / 0.0{suffix})", text.trim_end_matches("inf")),
            "NaN" => format!("(0.0{suffix} / 0.0{suffix})"),
            _ => text + suffix,
        };
        match number {
            Number::Integer { value, bits, signed } => {
                let long = if self.syntax.is_cpp { "LL" } else { "L" };
                let suffix = [if signed || bits < 32 { "" } else { "U" }, if bits == 64 { long } else { "" }].concat();
                // The least value has no literal.
                if bits >= 32 && value == -1 << (bits - 1) {
                    format!("({}{suffix} - 1)", value + 1)
                } else {
                    format!("{value}{suffix}")
                }
            }
            Number::Single(value) => float(format!("{value:?}"), "f"),
            Number::Double(value) => float(format!("{value:?}"), ""),
        }
    }

    /// Of a type that is no pointer and no array. A struct is written when it is first named.
    pub(super) fn type_name(&mut self, ty: &Type, at: usize) -> Written<String> {
        let fault = |cause: &str| Err(self.code.error(at, format!("the type `{}` {cause}", ty.name)));
        match &ty.shape {
            Shape::Void => Ok("void".into()),
            &Shape::Scalar(scalar) | &Shape::Enum(Some(scalar), _) => Ok(self.scalar(scalar).into()),
            Shape::Vector(..) => Ok(ty.name.clone()),
            Shape::Record(_) if self.is_class(ty) => {
                fault("is the class itself, which cannot be a value: use its members")
            }
            Shape::Record(record) => {
                if !self.structs.contains_key(&ty.name) {
                    let name = self.names.ty(&ty.name, self.structs.values());
                    self.define_struct(&name, record.fields.iter().map(|it| (&*it.name, &it.ty)), at)?;
                    self.structs.insert(ty.name.clone(), name);
                }
                Ok(self.structs[&ty.name].clone())
            }
            Shape::Array(..) if ty.is_container() => fault("is translated only as a member of the class itself"),
            Shape::Pointer(_) | Shape::Array(..) => fault(
                "cannot stand here: only a variable, a parameter or a result can be a pointer, and not to an array or a pointer",
            ),
            _ => fault(
                "is not declared, or is not translated: a template, a union, or a class with a base, a destructor or a copy of its own",
            ),
        }
    }

    pub(super) fn define_struct<'t>(
        &mut self,
        name: &str,
        fields: impl Iterator<Item = (&'t str, &'t Arc<Type>)>,
        at: usize,
    ) -> Written<()> {
        let mut members = String::new();
        for (field, ty) in fields {
            let declaration = self.declaration(ty, &self.names.member(field), at);
            members += &format!(
                "    {};\n",
                declaration.map_err(|error| error.help(format!("it is in the member `{field}` of `{name}`")))?
            );
        }
        let members = if members.is_empty() { "    char kgen_empty;\n" } else { &members };
        self.types.push((format!("typedef struct {name} {{\n{members}}} {name};\n"), at));
        Ok(())
    }

    /// Of a value or an array.
    pub(super) fn declaration(&mut self, ty: &Type, name: &str, at: usize) -> Written<String> {
        match &ty.shape {
            Shape::Array(element, Some(length @ 1..)) => self.declaration(element, &format!("{name}[{length}]"), at),
            _ => Ok(format!("{} {name}", self.type_name(ty, at)?)),
        }
    }

    pub(super) fn pointer_type(&mut self, pointee: &Type, space: Space, is_const: bool, at: usize) -> Written<String> {
        let space = match space {
            Space::Global => self.syntax.global,
            Space::Constant if !self.syntax.is_cpp => "__constant ",
            _ => "",
        };
        Ok(format!("{space}{}{}*", if is_const { "const " } else { "" }, self.type_name(pointee, at)?))
    }

    pub(super) fn vector(&self, ty: &Type, lanes: impl Iterator<Item = String>) -> String {
        let lanes = Vec::from_iter(lanes).join(", ");
        if self.syntax.is_cpp { format!("make_{}({lanes})", ty.name) } else { format!("({})({lanes})", ty.name) }
    }
}
