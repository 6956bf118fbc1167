//! Expressions that are written to, or whose address is taken.

use super::Written;
use super::expression::Piece;
use super::function::{Binding, Body};
use super::types::{LANES, Space};
use crate::ir::code::{Code, Expr, ExprKind, Operator};
use crate::ir::{Shape, Type};

pub fn is_place(it: &Expr, code: &Code) -> bool {
    it.is_place(&|index| &code.routines[index])
}

impl Body<'_, '_> {
    /// An lvalue in C too.
    pub fn place(&mut self, it: &Expr) -> Written<Piece> {
        match &it.kind {
            ExprKind::Variable(index) if !self.is_behind_pointer(it) => {
                let space = if let Binding::Pointer(space) = self.bindings[*index] { space } else { Space::Private };
                Ok(Piece::name(&self.names[*index]).in_space(space))
            }
            ExprKind::Constant(index) => Ok(Piece::name(self.to.constant(*index)?).in_space(Space::Constant)),
            ExprKind::Field(..) | ExprKind::Index(..) => self.part(it, true),
            _ => Ok(self.address(it, false)?.after("*")),
        }
    }

    fn is_behind_pointer(&self, it: &Expr) -> bool {
        match it.kind {
            ExprKind::Variable(index) => {
                self.routine.variables[index].is_reference && self.bindings[index] != Binding::Value
            }
            ExprKind::Call(..) => is_place(it, self.to.code),
            _ => matches!(it.kind, ExprKind::Object | ExprKind::Deref(_)),
        }
    }

    /// A member, an element or a lane.
    pub fn part(&mut self, it: &Expr, as_place: bool) -> Written<Piece> {
        let (whole, name) = match &it.kind {
            ExprKind::Field(whole, name) if self.to.is_class(&whole.ty) => return self.member(whole, name, it),
            ExprKind::Field(whole, name) => (whole, self.to.names.member(name)),
            ExprKind::Index(whole, index) => match (&whole.ty.shape, index.integer()) {
                (Shape::Vector(_, lanes), Some(lane)) if (0..i128::from(*lanes)).contains(&lane) => {
                    (whole, LANES[lane as usize].into())
                }
                _ => return Ok(self.elements(whole, as_place)?.before(&format!("[{}]", self.number(index)?.text))),
            },
            _ => return self.value(it),
        };
        Ok(match self.is_behind_pointer(whole) {
            true => self.address(whole, false)?.before(&format!("->{name}")),
            false => if as_place { self.place(whole) } else { self.value(whole) }?.before(&format!(".{name}")),
        })
    }

    /// A pointer to the first element of an array or a container, or to the first lane of a vector.
    fn elements(&mut self, whole: &Expr, as_place: bool) -> Written<Piece> {
        match &whole.ty.shape {
            Shape::Vector(lane, _) => {
                let (address, lane) = (self.address(whole, !as_place)?, Type::scalar("", *lane));
                Ok(address
                    .after(&format!("({})", self.to.pointer_type(&lane, address.space, false, whole.words.start)?)))
            }
            Shape::Array(..) if whole.ty.is_container() => {
                self.container(whole).map(|name| Piece::name(name).in_space(Space::Global))
            }
            Shape::Array(..) if is_place(whole, self.to.code) => self.place(whole),
            _ => self.value(whole),
        }
    }

    fn member(&mut self, object: &Expr, name: &str, it: &Expr) -> Written<Piece> {
        let at = it.words.start;
        if it.ty.is_container() {
            return self.fault(at, format!("the container `{name}` can only be indexed, or have a method called"));
        }
        let declared = self.to.declaration(&it.ty, name, at);
        declared.map_err(|error| error.help(format!("it is in the member `{name}`")))?;
        Ok(Piece::name(format!("kgen_data->{}", self.use_member(object, name)?)).in_space(Space::Global))
    }

    /// The name of the parameter that stands for a container.
    pub fn container(&mut self, it: &Expr) -> Written<String> {
        match &it.kind {
            ExprKind::Field(object, name) if self.to.is_class(&object.ty) => {
                it.ty.parts().try_for_each(|element| self.to.type_name(element, it.words.start).map(drop))?;
                self.use_member(object, name)
            }
            _ => self.to.type_name(&it.ty, it.words.start),
        }
    }

    fn use_member(&mut self, object: &Expr, name: &str) -> Written<String> {
        self.own_object(object)?;
        self.members.insert(name.into());
        self.to.current().used.insert(name.into());
        Ok(self.to.names.member(name))
    }

    /// The device has one object of the class.
    pub fn own_object(&mut self, object: &Expr) -> Written<()> {
        if matches!(object.kind, ExprKind::Object) {
            Ok(())
        } else {
            self.to.type_name(&object.ty, object.words.start).map(drop)
        }
    }

    /// `may_copy`: that of a copy will do.
    pub fn address(&mut self, it: &Expr, may_copy: bool) -> Written<Piece> {
        let (at, is_place) = (it.words.start, is_place(it, self.to.code));
        let address = match &it.kind {
            _ if !is_place => None,
            ExprKind::Object if self.to.is_class(&it.ty) => return self.to.type_name(&it.ty, at).map(Piece::name),
            ExprKind::Object => Some(Piece::name("kgen_this").in_space(self.object)),
            ExprKind::Variable(index) if self.is_behind_pointer(it) => match self.bindings[*index] {
                Binding::Pointer(space) => Some(Piece::name(&self.names[*index]).in_space(space)),
                Binding::Value => None,
            },
            ExprKind::Deref(pointer) => Some(self.value(pointer)?),
            ExprKind::Call(callee, arguments) => Some(self.call(callee, arguments, it)?),
            ExprKind::Select(all) => match [self.address(&all[1], may_copy)?, self.address(&all[2], may_copy)?] {
                [a, b] if may_copy && a.space != b.space => None,
                both => Some(self.select(&all[0], both, true)?),
            },
            // OpenCL gives a lane no address.
            ExprKind::Field(whole, name) if matches!(whole.ty.shape, Shape::Vector(..)) => {
                let lane = LANES.iter().position(|lane| lane == name).unwrap_or(0);
                Some(self.elements(whole, !may_copy)?.with(Operator::Add, &Piece::name(lane.to_string())))
            }
            ExprKind::Index(whole, index) if matches!(whole.ty.shape, Shape::Vector(..)) => {
                Some(self.elements(whole, !may_copy)?.with(Operator::Add, &self.number(index)?))
            }
            ExprKind::Assign(..) | ExprKind::Step { .. } | ExprKind::Binary(..) => None,
            _ if it.ty.pointee().is_some() => {
                return self.fault(at, "a pointer or a reference to a pointer is not translated");
            }
            _ => Some(self.place(it)?.after("&")),
        };
        match address {
            Some(address) => Ok(address),
            None if may_copy || !is_place => self.temporary(it),
            None => self.fault(
                at,
                "the result of an assignment or a comma cannot be written to in its turn: split the statement",
            ),
        }
    }

    /// The address of a copy, which is declared before the statement.
    fn temporary(&mut self, it: &Expr) -> Written<Piece> {
        let (value, at) = (self.value(it)?.argument(), it.words.start);
        let name = format!("kgen_copy{}", self.lines.len());
        let declaration = self.to.declaration(&it.ty, &name, at)?;
        self.line(declaration + ";", at);
        Ok(Piece::name(format!("({name} = {value}, &{name})")))
    }
}
