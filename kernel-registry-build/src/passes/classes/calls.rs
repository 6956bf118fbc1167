//! Calls: of the user's functions, of a container's methods, and of the library.

use kernel_registry::Scalar;

use super::Written;
use super::expression::Piece;
use super::function::{Binding, Body};
use super::places::is_place;
use super::types::Space;
use crate::ir::code::{Callee, ContainerMethod, Expr, ExprKind, Operator};
use crate::ir::{Shape, Type};

fn call(name: &str, arguments: impl IntoIterator<Item = String>) -> Piece {
    Piece::name(format!("{name}({})", Vec::from_iter(arguments).join(", ")))
}

impl Body<'_, '_> {
    /// Where the result is a reference, its address.
    pub fn call(&mut self, callee: &Callee, arguments: &[Expr], it: &Expr) -> Written<Piece> {
        match callee {
            Callee::Routine(index) => self.routine_call(*index, arguments, it.words.start),
            Callee::Container(method) => self.container_call(*method, arguments),
            Callee::Other(name) => self.library_call(name, arguments, it),
        }
    }

    fn routine_call(&mut self, index: usize, mut arguments: &[Expr], at: usize) -> Written<Piece> {
        let (code, mut given) = (self.to.code, Vec::new());
        let routine = &code.routines[index];
        if let (Some(owner), false, [object, rest @ ..]) = (&routine.owner, routine.is_constructor, arguments) {
            if !object.ty.is_same(owner) {
                return self
                    .value(object)
                    .and_then(|_| self.fault(at, format!("`{}` needs an object of its class", routine.name)));
            } else if self.to.takes_object(routine) && !is_place(object, code) && !routine.result.is_indirect() {
                given.push((Binding::Value, self.value(object)?));
            } else if self.to.takes_object(routine) {
                given.push(self.address(object, routine.is_const).map(|it| (Binding::Pointer(it.space), it))?);
            } else {
                self.own_object(object)?;
            }
            arguments = rest;
        } else if let Some(class) = routine.owner.as_ref().filter(|ty| self.to.is_class(ty)) {
            self.to.type_name(class, at)?;
        }
        for (argument, parameter) in arguments.iter().zip(&routine.variables) {
            // A copy is as good as a reference if nothing else can change what it refers to.
            let is_alone = !is_place(argument, code) || parameter.is_const && !routine.may_write();
            let is_copied = is_alone && !routine.result.is_indirect();
            given.push(match parameter.is_reference && !is_copied {
                true => self.address(argument, parameter.is_const).map(|it| (Binding::Pointer(it.space), it))?,
                false => self
                    .value(argument)
                    .map(|it| (parameter.ty.pointee().map_or(Binding::Value, |_| Binding::Pointer(it.space)), it))?,
            });
        }
        let instance = self.to.instance(index, given.iter().map(|(binding, _)| *binding).collect(), at)?;
        let members = self.to.member_arguments(&instance.members);
        self.members.extend(instance.members);
        Ok(call(&instance.name, given.iter().map(|(_, it)| it.argument()).chain(members)).in_space(instance.result))
    }

    fn container_call(&mut self, method: ContainerMethod, arguments: &[Expr]) -> Written<Piece> {
        let name = self.container(&arguments[0])?;
        let size = Piece::name(format!("kgen_sizes->{name}.size"));
        Ok(match (method, arguments.get(1)) {
            (ContainerMethod::Size, _) => size.after(&format!("({})", self.to.scalar(Scalar::U64))),
            (ContainerMethod::Clear, _) => Piece::new(size.text + " = 0", Operator::ASSIGNMENT),
            (ContainerMethod::PushBack, Some(it)) => {
                let value = self.value(it)?.argument();
                call(&self.to.push_back(&it.ty, it.words.start)?, [name.clone(), format!("&kgen_sizes->{name}"), value])
            }
            (ContainerMethod::Data | ContainerMethod::PushBack, _) => Piece::name(name).in_space(Space::Global),
        })
    }

    fn library_call(&mut self, name: &str, arguments: &[Expr], it: &Expr) -> Written<Piece> {
        let at = it.words.start;
        let function = match (name, arguments) {
            ("memcpy", [to, from, bytes]) => return self.copy(to, Some(from), bytes),
            ("memset", [to, byte, bytes]) if byte.integer() == Some(0) => return self.copy(to, None, bytes),
            ("memset", _) => return self.fault(at, "`memset` is translated only with 0"),
            ("swap", [a, b]) => {
                let both = [self.address(a, false)?, self.address(b, false)?];
                return Ok(call(
                    &self.to.swap(&a.ty, both.each_ref().map(|it| it.space), at)?,
                    both.map(|it| it.argument()),
                ));
            }
            ("min" | "max" | "clamp" | "abs", _) => self.to.comparison(name, &it.ty, at)?,
            _ => name.into(),
        };
        let piece =
            call(&function, arguments.iter().map(|it| Ok(self.value(it)?.argument())).collect::<Written<Vec<_>>>()?);
        Ok(if name.starts_with("is") { piece.with(Operator::Unequal, &Piece::name("0")) } else { piece })
    }

    /// The elements are counted, since a struct may have another size on the device.
    fn copy(&mut self, to: &Expr, from: Option<&Expr>, bytes: &Expr) -> Written<Piece> {
        let element = |it: &Expr| it.ty.parts().next().filter(|_| !matches!(it.ty.shape, Shape::Record(_))).cloned();
        let (target, source) = (self.value(to)?, from.map(|it| self.value(it)).transpose()?);
        let ty = element(to).filter(|ty| from.is_none_or(|from| element(from).is_some_and(|own| own.is_same(ty))));
        let Some((ty, count)) =
            ty.map(|ty| self.count(bytes, &ty).map(|count| Some((ty, count?)))).transpose()?.flatten()
        else {
            return self.fault(
                to.words.start,
                "a copy must be between pointers to one type `T`, of `count * sizeof(T)` bytes",
            );
        };
        let function = self.to.copy(&ty, target.space, source.as_ref().map(|it| it.space), to.words.start)?;
        Ok(call(&function, [target].into_iter().chain(source).chain([count]).map(|it| it.argument())))
    }

    /// A product of which one factor is the size of an element, without that.
    fn count(&mut self, bytes: &Expr, element: &Type) -> Written<Option<Piece>> {
        let long = format!("({})", self.to.scalar(Scalar::U64));
        Ok(match &bytes.kind {
            ExprKind::SizeOf(ty) => match &ty.shape {
                Shape::Array(own, Some(length)) if own.is_same(element) => {
                    Some(Piece::name(length.to_string()).after(&long))
                }
                _ => ty.is_same(element).then(|| Piece::name("1").after(&long)),
            },
            ExprKind::Binary(Operator::Multiply, a, b) => match (self.count(a, element)?, self.count(b, element)?) {
                (Some(count), None) => Some(count.with(Operator::Multiply, &self.number(b)?)),
                (None, Some(count)) => Some(self.number(a)?.with(Operator::Multiply, &count)),
                _ => None,
            },
            _ => None,
        })
    }
}
