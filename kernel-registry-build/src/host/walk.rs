//! Finding the modules in the folders and files that the user gave.

use std::path::{Path, PathBuf};

use kernel_registry::Language;
use walkdir::{DirEntry, WalkDir};

use super::keys::Folder;
use super::marks::is_working_file;
use super::{Disk, Locations};
use crate::base::{Diagnostic, Filter, Set, Warning};

/// The location and language of each module that passes the path filter.
pub fn modules(locations: &Locations, disk: &mut Disk) -> Vec<(PathBuf, Language)> {
    let mut found = Vec::new();
    for path in &locations.paths {
        match disk.add_root(path) {
            Ok((folder, None)) => found.extend(walk(&folder, locations, &mut disk.diagnostics)),
            Ok((_, Some(file))) => match language(&file, locations) {
                Some(language) => found.push((file, language)),
                None if is_other(&file, locations) => {}
                None => disk.diagnostics.push(unknown_language(path)),
            },
            Err(error) => disk.diagnostics.push(error),
        }
    }
    let mut seen = Set::default();
    found.retain(|(location, _)| seen.insert(location.as_os_str().to_owned()));
    let keys = disk.keys.name_modules(found.iter().map(|(location, _)| &**location));
    let Ok(filter) = Filter::new(&locations.patterns).map_err(|error| disk.diagnostics.push(error)) else {
        return Vec::new();
    };
    let is_wanted = |key: &String| filter.accepts(key) && locations.only_module.as_ref().is_none_or(|only| only == key);
    found.into_iter().zip(keys).filter(|(_, key)| is_wanted(key)).map(|(module, _)| module).collect()
}

/// The files with the other extensions that no pattern excludes, in the order of their folders, and apart from them the
/// errors of those that are no text. Most are not wanted, so nothing is reported.
#[cfg(feature = "pipelines")]
pub fn other_files(
    locations: &Locations,
    disk: &mut Disk,
) -> (Vec<std::sync::Arc<crate::base::SourceFile>>, Vec<Diagnostic>) {
    let all = locations.paths.iter().flat_map(|top| entries_below(top)).map(DirEntry::into_path);
    let mut paths = Vec::from_iter(all.filter(|path| is_other(path, locations)));
    paths.sort_by(|a, b| (a.parent(), a).cmp(&(b.parent(), b)));
    let patterns = crate::base::Patterns { include: Vec::new(), ..locations.patterns.clone() };
    let (filter, mut seen, reported, mut errors) =
        (Filter::new(&patterns).ok(), Set::default(), disk.diagnostics.len(), Vec::new());
    let mut files =
        Vec::from_iter(paths.iter().filter_map(|path| disk.open_path(path).map_err(|it| errors.push(it)).ok()));
    disk.diagnostics.truncate(reported);
    files.retain(|file| filter.as_ref().is_some_and(|it| it.accepts(&file.key)) && seen.insert(file.identity));
    (files, errors)
}

fn is_other(path: &Path, locations: &Locations) -> bool {
    path.extension().is_some_and(|it| locations.other_extensions.iter().any(|own| it.eq_ignore_ascii_case(own)))
}

fn walk(folder: &Folder, locations: &Locations, diagnostics: &mut Vec<Diagnostic>) -> Vec<(PathBuf, Language)> {
    let entries = WalkDir::new(&folder.location).follow_links(true).into_iter();
    let (mut found, reported) = (Vec::new(), diagnostics.len());
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => found.extend(language(entry.path(), locations).map(|language| (entry.into_path(), language))),
            Err(error) => diagnostics.extend(walk_fault(&error, folder, locations)),
        }
    }
    found.sort_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
    diagnostics[reported..].sort_by(|a, b| a.message.cmp(&b.message));
    found
}

/// A folder and those below it, in sorted order.
pub fn folders(top: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(top).max_depth(depth).sort_by_file_name().into_iter();
    let folders =
        entries.filter_entry(|entry| entry.depth() == 0 || (entry.file_type().is_dir() && !is_ignored(entry)));
    folders.filter_map(Result::ok).map(DirEntry::into_path)
}

/// Every folder in which a new file would be found.
pub fn folders_below(top: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries_below(top).filter(|entry| entry.file_type().is_dir()).map(DirEntry::into_path)
}

/// A folder and all that would be found in it, through links too. A CMake build folder is left out.
pub fn entries_below(top: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_walked = |entry: &DirEntry| {
        entry.depth() == 0 || !(is_ignored(entry) || (entry.file_type().is_dir() && is_build(entry.path())))
    };
    WalkDir::new(top).follow_links(true).into_iter().filter_entry(is_walked).filter_map(Result::ok)
}

/// Hidden files, such as editors' locks; caches, such as Cargo's `target`; and our own copies of the sources.
fn is_ignored(entry: &DirEntry) -> bool {
    is_hidden(entry.path()) || is_working_file(entry.path()) || (entry.file_type().is_dir() && is_cache(entry.path()))
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

pub fn is_build(folder: &Path) -> bool {
    folder.join("CMakeCache.txt").exists()
}

fn walk_fault(error: &walkdir::Error, folder: &Folder, locations: &Locations) -> Option<Diagnostic> {
    let path = error.path().unwrap_or(&folder.location);
    let shown = folder.shown(path).unwrap_or_else(|| path.to_owned());
    let shown = shown.display();
    let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
    Some(if is_hidden(path) {
        return None;
    } else if error.loop_ancestor().is_some() {
        Diagnostic::warning(Warning::BadLink, format!("the link `{shown}` makes a loop: it leads to a folder above it"))
    } else if path.is_symlink() && language(path, locations).is_none() {
        Diagnostic::warning(Warning::BadLink, format!("the link `{shown}` cannot be followed: {cause}"))
    } else {
        Diagnostic::error(format!("cannot read `{shown}`: {cause}"))
    })
}

fn language(path: &Path, locations: &Locations) -> Option<Language> {
    let extension = path.extension()?;
    locations.extensions.iter().rfind(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|(_, language)| *language)
}

fn unknown_language(path: &Path) -> Diagnostic {
    Diagnostic::error(format!("the extension of `{}` belongs to no kernel language", path.display())).help(
        "map it to one with `.extension(…)`, or embed it with `.header(…)`; the CLI has `--extension` and `--header`",
    )
}
