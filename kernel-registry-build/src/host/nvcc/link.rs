//! Making static libraries of the modules' objects, and telling Cargo what those need.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::toolkit::{Toolkit, run};
use super::unit::Unit;
use super::{arguments, messages, words};
use crate::base::{Diagnostic, Set};
use crate::host::files;
use crate::ir::Artifact;
use crate::ir::nvcc::Flags;

/// Gives the directives that link the libraries.
pub fn libraries(
    units: &[Unit<'_>],
    toolkit: &Toolkit,
    home: &Path,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<String>, Diagnostic> {
    let mut libraries = BTreeMap::<&str, Vec<&Unit<'_>>>::new();
    for unit in units {
        if let Artifact::Library(name) = &unit.task.artifact {
            libraries.entry(files::file_stem(name, "a library")?).or_default().push(unit);
        }
    }
    let mut links = Vec::new();
    for (name, members) in &libraries {
        let what = format!("the library {name}");
        let mut objects = Vec::from_iter(members.iter().map(|unit| unit.file("o")));
        let relocatable = Vec::from_iter(members.iter().copied().filter(|unit| unit.task.flags.is_relocatable));
        if !relocatable.is_empty() {
            let (object, said) = link_device_code(&relocatable, toolkit, &what)?;
            objects.push(object);
            warnings.append(&mut messages::warnings(&said, &what));
        }
        let archive = home.join(if toolkit.is_windows { format!("{name}.lib") } else { format!("lib{name}.a") });
        let _ = fs::remove_file(&archive);
        run(toolkit.command(&members[0].task.flags).args(["-lib", "-o"]).arg(&archive).args(objects), &what)?;
        links.push(format!("rustc-link-lib=static={name}"));
    }
    if !links.is_empty() {
        links.push(format!("rustc-link-search=native={}", home.display()));
        links.extend(runtime(&Vec::from_iter(libraries.values().flatten().map(|unit| &unit.task.flags)), toolkit)?);
    }
    Ok(links)
}

/// Gives the object with the linked code, and what nvcc printed.
fn link_device_code(units: &[&Unit<'_>], toolkit: &Toolkit, what: &str) -> Result<(PathBuf, String), Diagnostic> {
    let (flags, object) = (&units[0].task.flags, units[0].file("link.o"));
    let architectures = BTreeSet::from_iter(units.iter().flat_map(|unit| unit.task.architectures.iter().copied()));
    let mut command = toolkit.command(flags);
    command.args(["-dlink", toolkit.object_flag()]).args(arguments::of_code(&Vec::from_iter(architectures)));
    command.args(arguments::general(flags)).args(&flags.default_architectures).args(&flags.architectures);
    command.args(library_folders(flags).iter().map(|it| format!("-L{}", words::quote_path(&it.to_string_lossy()))));
    let said = run(command.arg("-o").arg(&object).args(units.iter().map(|unit| unit.file("o"))), what)?;
    Ok((object, said))
}

/// The directives that link the CUDA runtime and the C++ library.
fn runtime(all: &[&Flags], toolkit: &Toolkit) -> Result<Vec<String>, Diagnostic> {
    let folders = library_folders(all[0]);
    let mut links = Vec::from_iter(folders.iter().map(|it| format!("rustc-link-search=native={}", it.display())));
    // Without `-bundle`, rustc would copy these into the crate, and would not look in the linker's own folders.
    let archive = if toolkit.is_crt_static && !toolkit.is_windows { "static:-bundle=" } else { "" };
    let is_whole = |flags: &Flags| flags.others.iter().any(|it| it == "-ewp" || it == "--extensible-whole-program");
    if all.iter().any(|it| (it.is_relocatable || is_whole(it)) && it.device_runtime.as_deref() != Some("none")) {
        links.push(format!("rustc-link-lib={archive}cudadevrt"));
    }
    match Vec::from_iter(Set::from_iter(all.iter().filter_map(|flags| flags.runtime.as_deref())))[..] {
        [] | ["static"] => links.push(format!("rustc-link-lib={archive}cudart_static")),
        ["shared"] if !archive.is_empty() => {
            let error = Diagnostic::error("a program with `crt-static` cannot link the shared CUDA runtime");
            return Err(error.help("leave out nvcc's flag `-cudart=shared`"));
        }
        ["shared"] => links.push(format!("rustc-link-lib={}", shared_runtime(folders))),
        [_] => {}
        [first, second, ..] => {
            let message = format!("one module has nvcc's flag `-cudart={first}`, and another `-cudart={second}`");
            return Err(Diagnostic::error(message).help("a program has one CUDA runtime, so give all the same"));
        }
    }
    links.extend((!toolkit.is_windows).then(|| format!("rustc-link-lib={archive}stdc++")));
    Ok(links)
}

fn library_folders(flags: &Flags) -> Vec<&PathBuf> {
    Set::from_iter(flags.toolkit.iter().flat_map(|facts| &facts.libraries)).into_iter().collect()
}

/// NVIDIA's Python packages have the library only under a name with its version.
fn shared_runtime(folders: Vec<&PathBuf>) -> String {
    let entries = folders.into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    match names.filter(|name| name.starts_with("libcudart.so")).min() {
        Some(name) => format!("dylib:+verbatim={name}"),
        None => "dylib=cudart".into(),
    }
}
