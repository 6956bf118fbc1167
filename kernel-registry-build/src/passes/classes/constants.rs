//! The constants that are no plain numbers. An array is a table in constant memory, and any other a function.

use super::function::Body;
use super::{Translator, Written};
use crate::ir::Shape;
use crate::ir::code::{Expr, ExprKind, Routine};

impl Translator<'_> {
    /// Gives its name.
    pub(super) fn constant(&mut self, index: usize) -> Written<String> {
        let (key, (name, value)) = (format!("constant {index}"), &self.code.constants[index]);
        if !self.written.contains_key(&key) {
            let name = self.names.numbered(&self.names.member(name));
            if matches!(value.ty.shape, Shape::Array(..)) {
                self.table(&name, value)
            } else {
                self.getter(&name, value)
            }?;
            self.written.insert(key.clone(), name);
        }
        Ok(self.written[&key].clone())
    }

    fn table(&mut self, name: &str, value: &Expr) -> Written<()> {
        let (storage, at) =
            (if self.syntax.is_cpp { "static __device__ const" } else { "__constant" }, value.words.start);
        let text = format!("{storage} {} = {};\n", self.declaration(&value.ty, name, at)?, self.entries(value)?);
        self.functions.push((text, at));
        Ok(())
    }

    /// CUDA's `make_float4` is no constant, so a vector has braces there.
    fn entries(&self, it: &Expr) -> Written<String> {
        let items = match &it.kind {
            ExprKind::Literal(number) => return Ok(self.literal(*number)),
            ExprKind::List(items) => items.iter().map(|item| self.entries(item)).collect::<Written<Vec<_>>>()?,
            _ => return Err(self.code.error(it.words.start, "a constant table must be made of numbers and braces")),
        };
        let items = if items.is_empty() { vec!["0".into()] } else { items };
        Ok(match it.ty.shape {
            Shape::Vector(..) if !self.syntax.is_cpp => self.vector(&it.ty, items.into_iter()),
            Shape::Vector(..) | Shape::Array(..) | Shape::Record(_) => format!("{{{}}}", items.join(", ")),
            _ => items.concat(),
        })
    }

    fn getter(&mut self, name: &str, value: &Expr) -> Written<()> {
        let (routine, at) = (Routine::default(), value.words.start);
        let mut body = Body::new(self, &routine);
        let (text, lines) = (body.value(value)?.text, body.lines);
        let (ty, list) = (self.type_name(&value.ty, at)?, self.parameter_list(Vec::new()));
        self.functions.push((format!("{}{ty} {name}({list}) {{", self.syntax.function), at));
        self.functions.extend(lines.into_iter().chain([(format!("    return {text};\n}}\n"), at)]));
        Ok(())
    }
}
