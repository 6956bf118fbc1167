//! The tree of Rust modules: one for each folder, each file and each variant.

use super::names::{self, Case, Ident};
use crate::base::Map;
use crate::ir::Model;

/// One Rust module on the way to a module of the model.
#[derive(Clone, PartialEq)]
pub struct Level<'a> {
    pub ident: Ident,
    /// Its docs: some words, and a name of the user's.
    pub doc: (&'static str, &'a str),
}

/// The index of each of the model's modules with its path, in the order of the generated file.
pub fn paths(model: &Model) -> Vec<(usize, Vec<Level<'_>>)> {
    let (mut root, mut paths) = (Folder::default(), Vec::new());
    for (index, module) in model.modules.iter().enumerate() {
        let mut parts = module.file.key.split('/');
        let file = parts.next_back().unwrap_or_default();
        let folder = parts.fold(&mut root, |folder, name| folder.folders.entry(name).or_default());
        folder.files.entry(file).or_default().push((index, module.variant.as_deref()));
    }
    root.walk(&[], &mut paths);
    paths
}

#[derive(Default)]
struct Folder<'a> {
    folders: Map<&'a str, Folder<'a>>,
    /// The index in the model and the name of each variant of each file.
    files: Map<&'a str, Vec<(usize, Option<&'a str>)>>,
}

impl<'a> Folder<'a> {
    fn walk(mut self, above: &[Level<'a>], paths: &mut Vec<(usize, Vec<Level<'a>>)>) {
        self.folders.sort_keys();
        let mut idents = self.idents(above.is_empty()).into_iter();
        let below = |path: &[Level<'a>], ident, doc| [path, &[Level { ident, doc }]].concat();
        for ((name, folder), ident) in self.folders.into_iter().zip(&mut idents) {
            folder.walk(&below(above, ident, ("The folder", name)), paths);
        }
        for ((name, variants), ident) in self.files.into_iter().zip(idents) {
            let path = below(above, ident, ("The kernels of", name));
            let mut idents = names::allocate(Case::Snake, &[], variants.iter().filter_map(|it| it.1)).into_iter();
            for (index, variant) in variants {
                let inner = variant.zip(idents.next()).map(|(name, ident)| below(&path, ident, ("The variant", name)));
                paths.push((index, inner.unwrap_or_else(|| path.clone())));
            }
        }
    }

    /// Those of its folders, and then of its files. A file keeps its extension only if the name is not its alone.
    fn idents(&self, is_root: bool) -> Vec<Ident> {
        let files = self.files.keys().map(|&name| (name, name.rsplit_once('.').map_or(name, |(stem, _)| stem)));
        let entries = self.folders.keys().map(|&name| (name, name)).chain(files);
        let entries = Vec::from_iter(entries.map(|(name, stem)| (name, stem, names::convert(stem, Case::Snake))));
        let (reserved, mut counts) = (if is_root { &["types"][..] } else { &[] }, Map::<&str, usize>::default());
        for stem in entries.iter().map(|(.., snake)| &**snake).chain(reserved.iter().copied()) {
            *counts.entry(stem).or_default() += 1;
        }
        let wanted = entries.iter().map(|(name, stem, snake)| if counts[&**snake] == 1 { stem } else { name });
        names::allocate(Case::Snake, reserved, wanted)
    }
}
