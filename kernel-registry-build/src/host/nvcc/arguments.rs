//! From what flags mean back to arguments, for an nvcc that runs in another folder than the package's.

use std::path::Path;

use super::words::{for_host, quote_define, quote_path};
use crate::ir::Architecture;
use crate::ir::nvcc::{Flags, Forced, Macro, Role};

/// All but those of macros, headers and architectures.
pub fn general(flags: &Flags) -> Vec<String> {
    let mut all = flags.others.clone();
    all.extend(flags.is_relocatable.then(|| "-rdc=true".into()));
    all.extend(flags.device_runtime.iter().map(|kind| format!("-cudadevrt={kind}")));
    all
}

pub fn of_macro((name, value): &Macro) -> String {
    match value {
        Some(value) => format!("-D{}", quote_define(&format!("{name}={value}"))),
        None => format!("-U{}", quote_define(name)),
    }
}

pub fn of_headers(flags: &Flags) -> Vec<String> {
    let mut all = Vec::new();
    for folder in &flags.headers.folders {
        let path = absolute(&folder.path);
        all.push(match folder.role {
            Role::Quoted => for_host(&format!("-iquote{path}")),
            Role::Plain => format!("-I{}", quote_path(&path)),
            Role::System => format!("-isystem={}", quote_path(&path)),
        });
    }
    for Forced { name, is_hosts } in &flags.headers.forced {
        let name = if Path::new(name).is_file() { absolute(name.as_ref()) } else { name.clone() };
        all.push(if *is_hosts {
            for_host(&format!("-include{name}"))
        } else {
            format!("-include={}", quote_path(&name))
        });
    }
    all
}

/// Those that ask for machine code and PTX for each.
pub fn of_code(all: &[Architecture]) -> Vec<String> {
    let code = |it: &Architecture| {
        // nvcc refuses machine code for both `sm_100` and `sm_100f`, and the latter runs wherever the former does.
        let is_family = |other: &Architecture| other.number() == it.number() && other.suffix() == Some('f');
        let is_covered = it.suffix().is_none() && all.iter().any(is_family);
        let machine_code = if is_covered { String::new() } else { format!("sm_{it},") };
        format!("-gencode=arch=compute_{it},code=[{machine_code}compute_{it}]")
    };
    all.iter().map(code).collect()
}

/// A program that is named without a folder is looked for on the `PATH`.
pub fn program(name: &Path) -> String {
    if name.components().count() > 1 || name.is_dir() { absolute(name) } else { name.display().to_string() }
}

fn absolute(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}
