//! The tree of Rust modules: one for each folder, each file and each variant.

use super::names::{self, Case, Ident};
use crate::base::Map;
use crate::ir::Model;

#[derive(Default)]
pub struct Folder<'a> {
    folders: Map<&'a str, Folder<'a>>,
    /// The index in the model of each variant of each file.
    files: Map<&'a str, Vec<usize>>,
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
    pub fn entries(&'a self, is_root: bool) -> Vec<(&'a str, Ident, Entry<'a>)> {
        let mut entries: Vec<_> = self.folders.iter().map(|(name, it)| (*name, *name, Entry::Folder(it))).collect();
        entries.sort_by(|a, b| a.0.cmp(b.0));
        for (name, variants) in &self.files {
            entries.push((name, name.rsplit_once('.').map_or(name, |(stem, _)| stem), Entry::File(variants)));
        }
        let reserved: &[&str] = if is_root { &["types"] } else { &[] };
        let stems: Vec<_> = entries.iter().map(|(_, stem, _)| names::convert(stem, Case::Snake)).collect();
        let mut counts = Map::<&str, usize>::default();
        for stem in stems.iter().map(String::as_str).chain(reserved.iter().copied()) {
            *counts.entry(stem).or_default() += 1;
        }
        let wanted = entries
            .iter()
            .zip(&stems)
            .map(|(&(name, stem, _), converted)| if counts[&**converted] == 1 { stem } else { name });
        let idents = names::allocate(Case::Snake, reserved, wanted);
        entries.into_iter().zip(idents).map(|((name, _, entry), ident)| (name, ident, entry)).collect()
    }
}
