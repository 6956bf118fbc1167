//! Talking to Cargo. Every read of the environment, and every directive, is here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::input::{is_cache, is_hidden};

pub fn out_dir() -> Result<PathBuf, Diagnostic> {
    std::env::var_os("OUT_DIR").map(PathBuf::from).ok_or_else(|| {
        Diagnostic::error("`OUT_DIR` is not set")
            .help("outside a build script, call `read` and then `write` on its result")
    })
}

pub fn target() -> Option<String> {
    std::env::var("TARGET").ok()
}

/// A line break would end the directive, and let the rest of the text be taken for another.
pub fn warn(message: &str) {
    println!("cargo::warning={}", message.replace(char::is_control, " "));
}

/// Asks for another run when any of these paths, or anything below one, changes.
pub fn watch(paths: &BTreeSet<PathBuf>, out_dir: &Path) {
    let out_dir = out_dir.canonicalize().unwrap_or_else(|_| out_dir.to_owned());
    for path in paths
        .iter()
        .filter(|path| !path.ancestors().skip(1).any(|above| paths.contains(above) && !out_dir.starts_with(above)))
    {
        watch_path(path, &out_dir);
    }
    // Without any such directive Cargo would watch the whole package.
    if paths.iter().all(|path| path.starts_with(&out_dir)) && Path::new("build.rs").exists() {
        println!("cargo::rerun-if-changed=build.rs");
    }
}

/// What the build itself writes is never watched, or it would never be up to date.
fn watch_path(path: &Path, out_dir: &Path) {
    if path.starts_with(out_dir) {
        return;
    }
    if out_dir.starts_with(path) {
        let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let entries: BTreeSet<_> = entries
            .filter(|entry| !is_hidden(entry) && entry.exists() && !is_cache(path) && !is_cache(entry))
            .collect();
        return entries.iter().for_each(|entry| watch_path(entry, out_dir));
    }
    // Cargo trims a directive, and can only be told of a path in UTF-8 and on one line.
    match (path.to_str().filter(|text| !text.contains(char::is_control) && text.trim() == *text), path.parent()) {
        (Some(text), _) => println!("cargo::rerun-if-changed={text}"),
        (None, Some(parent)) if !out_dir.starts_with(parent) => watch_path(parent, out_dir),
        (None, _) => warn(&format!("Cargo cannot be told to watch {path:?}; rename it, or changes to it are missed")),
    }
}
