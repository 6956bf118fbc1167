//! What a function uses, through all functions that it calls.

use std::collections::BTreeSet;

use kernel_registry::Scalar;

use crate::collections::Set;
use crate::model::{Function, Module, Shape, Type, UseKind, WordClass};

/// Sorted, and each once. Functions go by their names, so all overloads count.
pub fn of(name: &str, functions: &[Function], module: &Module) -> Vec<(UseKind, String)> {
    let (mut uses, mut open, mut seen) = (BTreeSet::new(), vec![name], Set::default());
    while let Some(name) = open.pop() {
        for function in functions.iter().filter(|function| function.name.text == name) {
            let mut types: Vec<&Type> = function.parameters.iter().flatten().map(|(arg, _)| &*arg.ty).collect();
            let is_hidden = |text: &str| function.parameters.iter().flatten().any(|(arg, _)| arg.name == text);
            let is_member = |at: usize| at > 0 && matches!(&*function.body[at - 1].text, "." | "->");
            for (_, word) in
                function.body.iter().enumerate().filter(|(at, word)| !is_member(*at) && !is_hidden(&word.text))
            {
                let (text, is_this) =
                    (&*word.text, |qualified: &&String| qualified.rsplit("::").next() == Some(&word.text));
                match &word.class {
                    WordClass::Type(ty) => types.extend(ty.as_deref()),
                    WordClass::Name if functions.iter().any(|other| other.name.text == text) => {
                        uses.insert((UseKind::Function, text.to_owned()));
                        open.extend(seen.insert(text).then_some(text));
                    }
                    WordClass::Name if text.starts_with("atomic") || text.starts_with("atom_") => {
                        _ = uses.insert((UseKind::Feature, "atomics".into()))
                    }
                    WordClass::Name => {
                        uses.extend(
                            module
                                .variables
                                .iter()
                                .map(|it| &it.name)
                                .filter(is_this)
                                .map(|it| (UseKind::Variable, it.clone())),
                        );
                        uses.extend(
                            module
                                .textures
                                .iter()
                                .map(|it| &it.name)
                                .filter(is_this)
                                .map(|it| (UseKind::Texture, it.clone())),
                        );
                    }
                    WordClass::Other => {}
                }
            }
            uses.extend(features(types).map(|feature| (UseKind::Feature, feature.to_owned())));
        }
    }
    uses.into_iter().collect()
}

fn features(mut open: Vec<&Type>) -> impl Iterator<Item = &'static str> {
    let (mut features, mut seen) = (BTreeSet::new(), Set::default());
    while let Some(ty) = open.pop() {
        match &ty.shape {
            _ if !seen.insert(ty.fingerprint) => {}
            Shape::Scalar(Scalar::F64) | Shape::Vector(Scalar::F64, _) => _ = features.insert("fp64"),
            Shape::Scalar(Scalar::F16) | Shape::Vector(Scalar::F16, _) => _ = features.insert("fp16"),
            Shape::Image => _ = features.insert("images"),
            Shape::Pointer(inner) | Shape::Array(inner, _) => open.push(inner),
            Shape::Record(record) => open.extend(record.fields.iter().map(|field| &*field.ty)),
            _ => {}
        }
    }
    features.into_iter()
}
