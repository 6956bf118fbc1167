//! Talking to Cargo. Our own reads of its variables, and our directives, are here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::location;
use super::{Watched, reruns, verbatim};

/// The environment variables through which nvcc takes more flags.
pub const NVCC_SETTINGS: [&str; 3] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"];

/// Asks for another run when a variable changes that bears on the result.
pub fn watch_variables(runs_nvcc: bool, runs_glslc: bool) {
    // The names under which `cc` looks for the host's compiler.
    let target = variable("TARGET").unwrap_or_default();
    let of_target = [format!("CXX_{target}"), format!("CXX_{}", target.replace(['-', '.'], "_"))];
    let compilers = ["CXX", "HOST_CXX", "TARGET_CXX", &of_target[0], &of_target[1]];
    let for_nvcc = ["NVCC", "CUDA_PATH", "CUDA_HOME", "DOCS_RS"].into_iter().chain(NVCC_SETTINGS).chain(compilers);
    let for_glslc = ["GLSLC", "VULKAN_SDK", "DOCS_RS"].into_iter().filter(|_| runs_glslc);
    for name in ["CUDA_COMPUTE_CAP"].into_iter().chain(for_nvcc.filter(|_| runs_nvcc)).chain(for_glslc) {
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

/// Asks for another run when anything changes that the output depends on.
pub fn watch(watched: &Watched, output: &Path) {
    for directive in watch_directives(watched, output, out_dir().as_deref()) {
        println!("{directive}");
    }
}

fn watch_directives(watched: &Watched, output: &Path, out_dir: Option<&Path>) -> BTreeSet<String> {
    // Cargo trims a directive, and can only be told of a path in UTF-8 and on one line.
    let is_plain = |text: &&str| !text.contains(char::is_control) && text.trim() == *text;
    let real = location(output);
    let directive = |path: &PathBuf| {
        let above = path.ancestors().skip(1).take_while(|above| !real.starts_with(above));
        match [&**path].into_iter().chain(above).find_map(|path| path.to_str().filter(is_plain)) {
            Some(text) => format!("cargo::rerun-if-changed={}", verbatim::ordinary(text.as_ref()).display()),
            None => {
                format!("cargo::warning=Cargo cannot be told to watch {path:?}; rename it, or changes to it are missed")
            }
        }
    };
    reruns::paths(watched, output, out_dir).iter().map(directive).collect()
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
        let (mut watched, out_dir) = (Watched::new(), path("target/debug/out"));
        ["", "target/debug/out/generated", "src/a\ncargo::error=x"].iter().for_each(|below| watched.add(&path(below)));
        let expected = format!("cargo::rerun-if-changed={}", path("src").display());
        assert_eq!(watch_directives(&watched, &out_dir, Some(&out_dir)), [expected].into());
    }
}
