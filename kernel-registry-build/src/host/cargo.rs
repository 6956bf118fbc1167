//! Talking to Cargo. Every read of the environment, and every directive, is here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::walk::{is_cache, is_hidden};
use crate::base::Set;

/// The environment variables through which nvcc takes more flags.
pub const NVCC_SETTINGS: [&str; 3] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"];

/// Asks for another run when a variable changes that bears on the result.
pub fn watch_variables(runs_nvcc: bool) {
    let for_nvcc = ["NVCC", "CUDA_PATH", "CUDA_HOME", "CXX", "DOCS_RS"].into_iter().chain(NVCC_SETTINGS);
    for name in ["CUDA_COMPUTE_CAP"].into_iter().chain(for_nvcc.filter(|_| runs_nvcc)) {
        directive(&format!("rerun-if-env-changed={name}"));
    }
}

pub fn out_dir() -> Option<PathBuf> {
    std::env::var_os("OUT_DIR").map(PathBuf::from)
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

pub fn warn(message: &str) {
    directive(&format!("warning={message}"));
}

/// A line break would end the directive, and let the rest of the text be taken for another.
pub fn directive(text: &str) {
    println!("cargo::{}", text.replace(char::is_control, " "));
}

/// Asks for another run when any of these paths, or anything below one, changes.
pub fn watch(paths: &Set<PathBuf>, out_dir: &Path) {
    for directive in watch_directives(paths, &out_dir.canonicalize().unwrap_or_else(|_| out_dir.to_owned())) {
        println!("{directive}");
    }
}

fn watch_directives(paths: &Set<PathBuf>, out_dir: &Path) -> Vec<String> {
    let mut directives = BTreeSet::new();
    for path in paths.iter() {
        watch_path(path, out_dir, &mut directives);
    }
    directives.into_iter().collect()
}

/// What the build itself writes is never watched, or it would never be up to date.
fn watch_path(path: &Path, out_dir: &Path, directives: &mut BTreeSet<String>) {
    if path.starts_with(out_dir) || (out_dir.starts_with(path) && is_cache(path)) {
        return;
    }
    if out_dir.starts_with(path) {
        let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let entries = entries.filter(|entry| !is_hidden(entry) && entry.exists() && !is_cache(entry));
        return entries.for_each(|entry| watch_path(&entry, out_dir, directives));
    }
    // Cargo trims a directive, and can only be told of a path in UTF-8 and on one line.
    let directive =
        match (path.to_str().filter(|text| !text.contains(char::is_control) && text.trim() == *text), path.parent()) {
            (Some(text), _) => format!("cargo::rerun-if-changed={text}"),
            (None, Some(parent)) if !out_dir.starts_with(parent) => return watch_path(parent, out_dir, directives),
            (None, _) => {
                format!("cargo::warning=Cargo cannot be told to watch {path:?}; rename it, or changes to it are missed")
            }
        };
    directives.insert(directive);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn the_target_folder_is_never_watched_and_a_path_is_never_two_directives() {
        let package = tempfile::tempdir().unwrap();
        let path = |below: &str| package.path().join(below);
        for folder in ["target/debug/out/generated", "src/a\ncargo::error=x", ".git"] {
            std::fs::create_dir_all(path(folder)).unwrap();
        }
        std::fs::write(path("target/CACHEDIR.TAG"), "").unwrap();
        let paths = [package.path().into(), path("target/debug/out/generated"), path("src/a\ncargo::error=x")]
            .into_iter()
            .collect();
        let expected = format!("cargo::rerun-if-changed={}", path("src").display());
        assert_eq!(watch_directives(&paths, &path("target/debug/out")), [expected]);
    }
}
