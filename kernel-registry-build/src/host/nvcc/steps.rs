//! Reading what `nvcc --dryrun` prints. It tells of the real nvcc, whatever script stands in front of that.

use std::path::PathBuf;

use super::flags::{definition, year};
use crate::base::hash;
use crate::host::verbatim;
use crate::ir::nvcc::{Facts, Macro};

pub fn facts(steps: &str) -> Facts {
    let variable = |name: &str| lines(steps).filter_map(|line| line.strip_prefix(name)?.strip_prefix('=')).last();
    let folders = |name, flag| {
        // A backslash is part of a path here, so this is no text for a shell's rules.
        let words = variable(name).unwrap_or_default().split('"').map(str::trim);
        words.filter_map(move |word| word.strip_prefix(flag)).map(PathBuf::from)
    };
    let top = variable("TOP").map(|path| PathBuf::from(path.trim()));
    // NVIDIA's Python packages have `lib` where their nvcc says `lib64`.
    let usual = top.iter().flat_map(|top| ["lib64", "lib", "lib/x64"].map(|name| top.join(name)));
    let named = folders("LIBRARIES", "-L").chain(folders("LIBRARIES", "/LIBPATH:"));
    let libraries = named.chain(usual).filter(|folder| !folder.ends_with("stubs"));
    let homes = folders("INCLUDES", "-I").chain(top.clone());
    let macros = macros(&preprocessor(steps));
    let number = |name: &str| macros.iter().rfind(|it| it.0 == name)?.1.as_ref()?.parse().ok();
    // The search paths that it hands on differ between Cargo's commands.
    let lasting = lines(steps).filter(|line| !line.split('=').next().is_some_and(|name| name.ends_with("PATH")));
    Facts {
        version: number("__CUDACC_VER_MAJOR__").zip(number("__CUDACC_VER_MINOR__")),
        homes: homes.filter_map(|path| path.canonicalize().ok()).collect(),
        libraries: libraries.filter_map(|path| Some(verbatim::ordinary(&path.canonicalize().ok()?))).collect(),
        steps: lasting.fold(0, hash::mix_str),
        macros,
    }
}

/// The year of the standard that the preprocessor follows. Without a flag it is the host compiler's own.
pub fn standard(steps: &str) -> Option<String> {
    let given = preprocessor(steps).iter().rev().find_map(|word| year(word.strip_prefix("-std=")?));
    given.or_else(|| lines(steps).flat_map(str::split_whitespace).find_map(|word| year(word.strip_prefix("--c")?)))
}

fn lines(steps: &str) -> impl Iterator<Item = &str> {
    steps.lines().filter_map(|line| line.strip_prefix("#$ "))
}

/// The arguments of the step that preprocesses the device's code.
fn preprocessor(steps: &str) -> Vec<String> {
    let line = lines(steps).find(|line| line.contains("-D__CUDA_ARCH__=") && line.contains(" -E "));
    line.and_then(shlex::split).unwrap_or_default()
}

fn macros(arguments: &[String]) -> Vec<Macro> {
    let (mut all, mut rest) = (Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        let Some((flag @ ("-D" | "-U"), joined)) = argument.split_at_checked(2) else { continue };
        let value = if joined.is_empty() { rest.next().map_or("", String::as_str) } else { joined };
        all.push(if flag == "-D" { definition(value) } else { (value.to_owned(), None) });
    }
    all.retain(|(name, _)| !name.starts_with("__CUDA_ARCH"));
    all
}
