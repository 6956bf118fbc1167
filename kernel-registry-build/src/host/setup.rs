//! Defines and forced includes, as the text that is read before a module.

use std::sync::Arc;

use kernel_registry::Language;

use super::Disk;
use super::disk::COMMAND_LINE;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::SourceFile;
use crate::driver::options::{Define, Options, Variant};
use crate::front::c::lex::{Kind, Scanner, Symbols};
use crate::front::c::read::Setup;

pub fn setup(
    options: &Options,
    variant: &Variant,
    architecture: Option<u32>,
    includes: &Arc<SourceFile>,
) -> Result<Arc<Setup>, Diagnostic> {
    let all: Vec<_> = options.defines.iter().chain(&variant.defines).collect();
    let is_last = |&(index, define): &(usize, &&Define)| {
        !all[index + 1..].iter().any(|later| later.macro_name() == define.macro_name())
    };
    let mut defines = String::new();
    let mut default_defines = String::new();
    let mut flags = Vec::new();
    for (_, define) in all.iter().enumerate().filter(is_last) {
        let (line, name) = (definition(define)?, define.macro_name());
        defines += &line;
        // nvcc leaves this one undefined when it compiles a file's host code.
        if name != "__CUDA_ARCH__" {
            default_defines += &format!("#ifndef {name}\n{line}#endif\n");
        }
        flags.push(format!("-D{}={}", define.name, define.value));
    }
    flags.extend_from_slice(&variant.options);
    defines.extend(variant.options.iter().filter_map(|option| language_version(option)));
    defines.extend(architecture.map(|number| format!("#define __CUDA_ARCH__ {number}0\n")));
    let defines = SourceFile::in_memory("<defines>", defines);
    Ok(Arc::new(Setup {
        defines,
        default_defines,
        includes: includes.clone(),
        options: flags.into(),
        flags: variant.options.clone(),
    }))
}

/// The definition that `-cl-std=CL2.0` or `-std=c++20` makes the compiler give.
fn language_version(option: &str) -> Option<String> {
    if let Some(version) = option.strip_prefix("-cl-std=CL") {
        return Some(format!("#define __OPENCL_C_VERSION__ {}0\n", version.replace('.', "").parse::<u8>().ok()?));
    }
    let value = match option.trim_start_matches('-').strip_prefix("std=c++")? {
        "11" => 201103,
        "14" => 201402,
        "20" => 202002,
        _ => return None,
    };
    Some(format!("#define __cplusplus {value}L\n"))
}

/// The `#define` line, if nothing in the name or the value can reach beyond it.
fn definition(define: &Define) -> Result<String, Diagnostic> {
    let Define { name, value } = define;
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (word, parameters) = name.split_at(define.macro_name().len());
    let is_name = word.chars().all(is_word) && word.starts_with(|c: char| !c.is_ascii_digit());
    let inside = parameters.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let has_parameters = inside.is_some_and(|inside| inside.chars().all(|c| is_word(c) || " ,.".contains(c)));
    let cause = if !is_name || !(parameters.is_empty() || has_parameters) {
        "its name is not that of a macro"
    } else if value.contains(['\n', '\r', '\0']) || value.trim_end().ends_with('\\') {
        "its value has a line break, a NUL or a final backslash"
    } else if leaves_something_open(value) {
        "its value has an unterminated comment or raw string"
    } else {
        return Ok(format!("#define {name} {value}\n"));
    };
    Err(Diagnostic::error(format!("cannot define {name:?} as {value:?}: {cause}")))
}

fn leaves_something_open(value: &str) -> bool {
    if !value.contains("/*") && !value.contains("R\"") {
        return false;
    }
    let mut scanner = Scanner::new(value, 0, true);
    let mut symbols = Symbols::new(Language::Cuda);
    while scanner.token(&mut symbols, true).kind != Kind::End {}
    scanner.unterminated.is_some()
}

/// Finds each forced include as a compiler does: from the working folder, and then among the other headers.
pub fn forced_includes(options: &Options, disk: &mut Disk) -> Result<Arc<SourceFile>, Diagnostic> {
    let mut text = String::new();
    for path in &options.forced_includes {
        let elsewhere = if path.exists() { None } else { disk.search(&path.to_string_lossy(), 0) };
        let file = elsewhere.unwrap_or_else(|| disk.open_path(path))?;
        let name = file.key.replace(['"', '\n', '\r', '\\'], "?");
        text += &format!("#include \"{name}\"\n");
        disk.forced.insert(name, file);
    }
    Ok(SourceFile::in_memory(COMMAND_LINE, text))
}
