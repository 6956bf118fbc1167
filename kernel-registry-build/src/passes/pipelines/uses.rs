//! What a generated kernel uses, through all functions that it calls.

use std::collections::BTreeSet;

use kernel_registry::Scalar;

use super::source::Functions;
use super::{RESERVED, Wrapper};
use crate::base::{Map, Set};
use crate::ir::code::is_stage;
use crate::ir::{Arg, Function, Module, Shape, Type, UseKind, Word, WordClass};

type Found<'a> = Vec<(UseKind, &'a str)>;

pub struct Uses<'a> {
    functions: &'a Functions<'a>,
    /// The module's variables and textures, by their names without a namespace.
    data: Map<&'a str, Vec<(UseKind, &'a str)>>,
    /// Those of its classes. They and the other members count as variables.
    containers: Set<&'a str>,
    /// What the functions of each name use themselves. All overloads count.
    direct: Map<&'a str, Found<'a>>,
}

impl<'a> Uses<'a> {
    pub fn new(functions: &'a Functions<'a>, module: &'a Module) -> Self {
        let variables = module.variables.iter().map(|variable| (UseKind::Variable, &variable.name));
        let textures = module.textures.iter().map(|texture| (UseKind::Texture, &texture.name));
        let mut data = Map::<_, Vec<_>>::default();
        variables
            .chain(textures)
            .for_each(|(kind, name)| data.entry(name.identifier()).or_default().push((kind, &**name)));
        let constructors =
            module.kernels.iter().filter(|it| module.classes.iter().any(|class| class.constructor == *it.name));
        let containers =
            constructors.flat_map(|it| &it.args).map(|arg| &*arg.name).filter(|it| !it.starts_with(RESERVED));
        Self { functions, data, containers: containers.collect(), direct: Map::default() }
    }

    /// Sorted, and each once.
    pub fn of(&mut self, wrapper: &'a Wrapper, args: impl Iterator<Item = &'a Arg>) -> Vec<(UseKind, String)> {
        let mut open = self.in_words(&wrapper.runs, args.map(|arg| &*arg.ty).collect(), &Set::default());
        let mut found = BTreeSet::new();
        while let Some(used @ (kind, name)) = open.pop() {
            if found.insert(used) && kind == UseKind::Function {
                if !self.direct.contains_key(name) {
                    let direct = self.functions[name].iter().flat_map(|function| self.in_function(function));
                    self.direct.insert(name, direct.collect::<Set<_>>().into_iter().collect());
                }
                open.extend(&self.direct[name]);
            }
        }
        // A control function or a loop kernel is the kernel, and no part of it.
        let is_part = |name: &str| name != wrapper.origin.text && !name.starts_with(RESERVED) || is_stage(name);
        found.into_iter().filter(|(_, name)| is_part(name)).map(|(kind, name)| (kind, name.to_owned())).collect()
    }

    fn in_function(&self, function: &'a Function) -> Found<'a> {
        let args = || function.parameters.iter().flatten().map(|(arg, _)| arg);
        self.in_words(&function.body, args().map(|arg| &*arg.ty).collect(), &args().map(|arg| &*arg.name).collect())
    }

    /// `types` and `hidden` are the types and the names of the parameters.
    fn in_words(&self, all: &'a [Word], mut types: Vec<&'a Type>, hidden: &Set<&str>) -> Found<'a> {
        let mut found = Found::new();
        for (at, word) in all.iter().enumerate() {
            let before = |count| at.checked_sub(count).map_or("", |at| &all[at].text);
            match (&word.class, &*word.text) {
                (_, name) if matches!(before(2), "kgen_data" | "kgen_sizes") && before(1) == "->" => {
                    found.push((UseKind::Variable, name))
                }
                (_, name) if self.containers.contains(name) && !matches!(before(1), "." | "->") => {
                    found.push((UseKind::Variable, name))
                }
                (_, name) if matches!(before(1), "." | "->") || hidden.contains(name) => {}
                (WordClass::Type(ty), _) => types.extend(ty.as_deref()),
                (_, name) if self.functions.contains_key(name) => found.push((UseKind::Function, name)),
                (_, name) if self.data.contains_key(name) => found.extend(&self.data[name]),
                (_, name) if name.starts_with("atomic") || name.starts_with("atom_") => {
                    found
                        .extend(all.get(at + 1).filter(|next| next.text == "(").map(|_| (UseKind::Feature, "atomics")));
                }
                _ => {}
            }
        }
        found.extend(features(types).map(|feature| (UseKind::Feature, feature)));
        found
    }
}

fn features(mut open: Vec<&Type>) -> impl Iterator<Item = &'static str> {
    let (mut features, mut seen) = (Vec::new(), Set::default());
    while let Some(ty) = open.pop() {
        match &ty.shape {
            _ if !seen.insert(ty) => {}
            Shape::Scalar(Scalar::F64) | Shape::Vector(Scalar::F64, _) => features.push("fp64"),
            Shape::Scalar(Scalar::F16) | Shape::Vector(Scalar::F16, _) => features.push("fp16"),
            Shape::Image => features.push("images"),
            _ => open.extend(ty.parts().map(|part| &**part)),
        }
    }
    features.into_iter()
}
