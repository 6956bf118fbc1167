//! The functions that stand for parts of C++'s library. Each is written when it is first needed.

use kernel_registry::Scalar;

use super::types::{LANES, Space};
use super::{Translator, Written};
use crate::ir::code::Operator;
use crate::ir::{Shape, Type};

impl Translator<'_> {
    /// Gives the name of the function with these parameters, which begins with `stem`.
    fn helper(&mut self, stem: &str, result: &str, parameters: &str, body: &str, at: usize) -> String {
        let key = format!("{stem}({parameters})");
        if !self.written.contains_key(&key) {
            let name =
                if stem.starts_with("operator") { stem.into() } else { self.names.fresh(&stem.replace(' ', "_")) };
            self.functions
                .push((format!("{}{result} {name}({parameters}) {{\n    {body}\n}}\n", self.syntax.function), at));
            self.written.insert(key.clone(), name);
        }
        self.written[&key].clone()
    }

    /// The expression for each lane of a vector, or for a number. `of` is given `.x` and so on, or nothing.
    fn by_lanes(&self, ty: &Type, of: impl Fn(&str) -> String) -> String {
        match ty.shape {
            Shape::Vector(_, lanes) => {
                self.vector(ty, LANES[..lanes.into()].iter().map(|lane| of(&format!(".{lane}"))))
            }
            _ => of(""),
        }
    }

    /// `min`, `max`, `clamp` or `abs`. Those of the devices treat infinities and signs otherwise.
    pub(super) fn comparison(&mut self, name: &str, ty: &Type, at: usize) -> Written<String> {
        let (parameters, value): (&[&str], _) = match name {
            "min" => (&["a", "b"], "b# < a# ? b# : a#"),
            "max" => (&["a", "b"], "a# < b# ? b# : a#"),
            "clamp" => (&["a", "b", "c"], "a < b ? b : c < a ? c : a"),
            _ => (&["a"], "a > 0 ? a : 0 - a"),
        };
        let (value, ty) = (self.by_lanes(ty, |lane| value.replace('#', lane)), self.type_name(ty, at)?);
        let parameters = Vec::from_iter(parameters.iter().map(|name| format!("{ty} {name}"))).join(", ");
        Ok(self.helper(&format!("kgen_{name}_{ty}"), &ty, &parameters, &format!("return {value};"), at))
    }

    /// From a number to all lanes, or from one vector to another.
    pub(super) fn vector_conversion(&mut self, from: &Type, to: &Type, at: usize) -> Written<String> {
        let (lane, source) = (self.scalar(to.lane().unwrap_or(Scalar::F32)), self.type_name(from, at)?);
        let value =
            self.by_lanes(to, |own| if from.number().is_some() { "a".into() } else { format!("({lane})a{own}") });
        Ok(self.helper(
            &format!("kgen_{}_of_{source}", to.name),
            &to.name,
            &format!("{source} a"),
            &format!("return {value};"),
            at,
        ))
    }

    /// CUDA's vectors have no operators. `operands` is 0 for the assignment.
    pub(super) fn vector_operator(&mut self, operator: Operator, operands: usize, ty: &Type, at: usize) {
        if !self.syntax.is_cpp {
            return;
        }
        let (sign, name) = (operator.spelling(), &ty.name);
        let lane =
            |lane: &str| if operands == 1 { format!("{sign}a{lane}") } else { format!("a{lane} {sign} b{lane}") };
        let value = self.by_lanes(ty, lane);
        let (sign, parameters, value) = match operands {
            0 => (format!("{sign}="), format!("{name}& a, {name} b"), format!("a = {value}")),
            1 => (sign.into(), format!("{name} a"), value),
            _ => (sign.into(), format!("{name} a, {name} b"), value),
        };
        self.helper(&format!("operator{sign}"), name, &parameters, &format!("return {value};"), at);
    }

    pub(super) fn swap(&mut self, ty: &Type, [a, b]: [Space; 2], at: usize) -> Written<String> {
        let parameters =
            format!("{} a, {} b", self.pointer_type(ty, a, false, at)?, self.pointer_type(ty, b, false, at)?);
        let body = format!("{} held = *a;\n    *a = *b;\n    *b = held;", self.type_name(ty, at)?);
        Ok(self.helper("kgen_swap", "void", &parameters, &body, at))
    }

    /// Copies elements, or without a source makes them zeros. Between buffers it is a loop kernel.
    pub(super) fn copy(&mut self, ty: &Type, to: Space, from: Option<Space>, at: usize) -> Written<String> {
        let (count, name) = (self.scalar(Scalar::U64), self.type_name(ty, at)?);
        let source =
            from.map(|space| self.pointer_type(ty, space, true, at)).transpose()?.map(|it| format!(" {it} from,"));
        let parameters =
            format!("{} to,{} {count} count", self.pointer_type(ty, to, false, at)?, source.unwrap_or_default());
        let value = if from.is_some() { "from[kgen_i]".into() } else { self.zero(ty, &name) };
        let stem = if to == Space::Global && from != Some(Space::Private) { "kernel1D_copy" } else { "kgen_copy" };
        let body = format!("for ({count} kgen_i = 0; kgen_i < count; kgen_i++) to[kgen_i] = {value};");
        Ok(self.helper(stem, "void", &parameters, &body, at))
    }

    pub(super) fn zero(&self, ty: &Type, name: &str) -> String {
        match ty.shape {
            Shape::Record(_) if self.syntax.is_cpp => format!("{name}{{}}"),
            Shape::Record(_) => format!("({name}){{0}}"),
            _ => self.by_lanes(ty, |_| "0".into()),
        }
    }

    pub(super) fn size_type(&mut self, at: usize) -> &'static str {
        const NAME: &str = "kgen_Size";
        if self.written.insert(NAME.into(), NAME.into()).is_none() {
            self.types
                .push((format!("typedef struct {NAME} {{\n    unsigned size, capacity, lost;\n}} {NAME};\n"), at));
        }
        NAME
    }

    /// An element for which there is no room is only counted, so the size ends at the capacity.
    pub(super) fn push_back(&mut self, element: &Type, at: usize) -> Written<String> {
        let (name, global, size) = (self.type_name(element, at)?, self.syntax.global, self.size_type(at));
        let step = |name: &str, member: &str| match self.syntax.is_cpp {
            true => format!("atomic{}(&sizes->{member}, 1U)", if name == "inc" { "Add" } else { "Sub" }),
            false => format!("atomic_{name}(&sizes->{member})"),
        };
        let (take, give_back, count) = (step("inc", "size"), step("dec", "size"), step("inc", "lost"));
        let body = format!(
            "const unsigned at = {take};\n    if (at < sizes->capacity) elements[at] = value;\n    else {{ {give_back}; {count}; }}"
        );
        Ok(self.helper(
            "kgen_push_back",
            "void",
            &format!("{global}{name}* elements, {global}{size}* sizes, {name} value"),
            &body,
            at,
        ))
    }
}
