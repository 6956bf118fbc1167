//! The headers to embed, and the paths that they are looked up by.

use std::sync::Arc;

use crate::base::{Map, Set, SourceFile};
use crate::host::Disk;
use crate::ir::{Module, Text};

type ByPath = Map<String, Arc<SourceFile>>;

/// Every file that the user listed or a module includes, by its key.
pub fn files(modules: &[Module], mut files: Vec<Arc<SourceFile>>) -> ByPath {
    let forced = modules.iter().flat_map(|module| &module.prelude.edits).filter_map(|edit| edit.include.as_deref());
    let mut open: Vec<&Text> = modules.iter().map(|module| &*module.text).chain(forced).collect();
    let mut seen = Set::default();
    while let Some(text) = open.pop() {
        for included in text.edits.iter().flat_map(|edit| &edit.include).filter(|it| seen.insert(it.hash)) {
            files.push(included.file.clone());
            open.push(included);
        }
    }
    files.into_iter().map(|file| (file.key.clone(), file)).collect()
}

/// Under its key, and under its alias if that is free.
pub fn under_each_path(files: &ByPath, disk: &Disk) -> Vec<(String, Arc<SourceFile>)> {
    let mut paths = ByPath::default();
    for (key, file) in files {
        paths.insert(key.clone(), file.clone());
        if let Some(alias) = disk.alias(file) {
            paths.entry(alias).or_insert(file.clone());
        }
    }
    paths.sorted_by(|a, _, b, _| a.cmp(b)).collect()
}

/// Under its alias, unless it has none or another file goes by that path. The key that it leaves is free for others.
pub fn under_one_path(files: &ByPath, disk: &Disk) -> Vec<(String, Arc<SourceFile>)> {
    let (mut paths, mut moving) = (ByPath::default(), Vec::new());
    for (key, file) in files {
        match disk.alias(file).filter(|alias| alias != key) {
            Some(alias) => moving.push((alias, file)),
            None => drop(paths.insert(key.clone(), file.clone())),
        }
    }
    for (alias, file) in moving {
        let mut path = if paths.contains_key(&alias) { file.key.clone() } else { alias };
        while paths.contains_key(&path) {
            path.insert_str(0, "_/");
        }
        paths.insert(path, file.clone());
    }
    paths.sorted_by(|a, _, b, _| a.cmp(b)).collect()
}
