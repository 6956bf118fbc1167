//! The tree of Rust modules: one for each folder, each file and each variant.

use std::collections::BTreeMap;

use proc_macro2::Ident;

use super::names::{self, Case};
use crate::hash::Map;
use crate::model::Model;

#[derive(Default)]
pub struct Folder<'a> {
    folders: BTreeMap<&'a str, Folder<'a>>,
    /// The index in the model of each variant of each file.
    files: BTreeMap<&'a str, Vec<usize>>,
}

pub enum Entry<'a> {
    Folder(&'a Folder<'a>),
    File(&'a [usize]),
}

impl<'a> Folder<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut root = Self::default();
        for (index, module) in model.modules.iter().enumerate() {
            let mut parts = module.file.key.split('/');
            let file = parts.next_back().unwrap_or_default();
            let folder = parts.fold(&mut root, |folder, name| folder.folders.entry(name).or_default());
            folder.files.entry(file).or_default().push(index);
        }
        root
    }

    /// Each entry with its name on disk and in Rust. A file keeps its extension only if the name is not its alone.
    pub fn entries(&'a self, is_root: bool) -> impl Iterator<Item = (&'a str, Ident, Entry<'a>)> {
        let stem = |file: &'a str| file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let reserved: &[&str] = if is_root { &["types"] } else { &[] };
        let mut claims = Map::<String, usize>::default();
        for name in reserved.iter().chain(self.folders.keys()).copied().chain(self.files.keys().map(|file| stem(file)))
        {
            *claims.entry(names::convert(name, Case::Snake)).or_default() += 1;
        }
        let files = self
            .files
            .keys()
            .map(|&file| if claims[&names::convert(stem(file), Case::Snake)] == 1 { stem(file) } else { file });
        let idents = names::allocate(Case::Snake, reserved, self.folders.keys().copied().chain(files));
        let folders = self.folders.iter().map(|(name, folder)| (*name, Entry::Folder(folder)));
        let entries = folders.chain(self.files.iter().map(|(name, variants)| (*name, Entry::File(variants))));
        entries.zip(idents).map(|((name, entry), ident)| (name, ident, entry))
    }
}
