//! The members that a function uses, and the parameters that stand for them.

use std::sync::Arc;

use super::{Current, Translator, Written};
use crate::base::Set;
use crate::ir::{Shape, Type};

impl<'a> Translator<'a> {
    pub(super) fn current(&mut self) -> &mut Current<'a> {
        self.class.as_mut().expect("functions are only written for a class")
    }

    pub(super) fn is_class(&self, ty: &Type) -> bool {
        self.class.as_ref().is_some_and(|class| class.source.ty.name == ty.name)
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (&'a str, &'a Arc<Type>)> + use<'a> {
        let record = self
            .class
            .as_ref()
            .and_then(|it| if let Shape::Record(record) = &it.source.ty.shape { Some(record) } else { None });
        record.into_iter().flat_map(|it| &it.fields).map(|field| (&*field.name, &field.ty))
    }

    pub(super) fn member(&self, name: &str) -> &'a Arc<Type> {
        self.members().find(|(own, _)| *own == name).expect("only the class's members are used").1
    }

    pub(super) fn in_order(&self, names: &Set<String>) -> Vec<(&'a str, &'a Arc<Type>)> {
        self.members().filter(|(name, _)| names.contains(*name)).collect()
    }

    /// What a function that uses these members is given for them.
    pub(super) fn member_arguments(&self, members: &Set<String>) -> Vec<String> {
        let (containers, fields): (Vec<_>, Vec<_>) =
            self.in_order(members).into_iter().partition(|(_, ty)| ty.is_container());
        let structs =
            [("kgen_data", &fields), ("kgen_sizes", &containers)].into_iter().filter(|(_, all)| !all.is_empty());
        structs.map(|(name, _)| name.into()).chain(containers.iter().map(|(name, _)| self.names.member(name))).collect()
    }

    pub(super) fn member_parameters(&mut self, members: &Set<String>, at: usize) -> Written<Vec<String>> {
        let Current { data, sizes, .. } = self.current().clone();
        let names = self.member_arguments(members);
        let mut elements =
            self.in_order(members).into_iter().filter(|(_, ty)| ty.is_container()).flat_map(|(_, ty)| ty.parts());
        let parameter = |name: String| {
            let ty = match (&*name, name.starts_with("kgen_")) {
                ("kgen_data", _) => data.clone(),
                (_, true) => sizes.clone(),
                _ => elements.next().map_or(Ok(String::new()), |ty| self.type_name(ty, at))?,
            };
            Ok(format!("{}{ty}* {name}", self.syntax.global))
        };
        names.into_iter().map(parameter).collect()
    }
}
