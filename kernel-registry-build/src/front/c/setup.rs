//! Defines, as the text that is read before a module.

use std::sync::Arc;

use super::Dialect;
use super::lex::{Kind, Scanner, Symbols};
use super::preprocess::LAYOUT_FLAGS;
use crate::base::{Diagnostic, SourceFile};
use crate::front::{Define, DefineKind, Job};

/// Modules with the same options share it.
#[derive(Clone)]
pub struct Setup {
    /// A `#define` for each `-D`.
    pub defines: Arc<SourceFile>,
    /// The same as they travel with a program: each yields to a `-D` that is given at run time.
    pub default_defines: Arc<str>,
    /// The defines and the flags, for a compiler's command line.
    pub options: Arc<[String]>,
}

pub fn setup(defines: &[Define], job: &Job, dialect: &Dialect) -> Result<Setup, Diagnostic> {
    let all: Vec<_> = defines.iter().chain(&job.command_line.defines).collect();
    let is_last = |&(index, define): &(usize, &&Define)| {
        !all[index + 1..].iter().any(|later| later.macro_name() == define.macro_name())
    };
    let (mut defines, mut default_defines, mut flags) = (String::new(), String::new(), Vec::new());
    for (_, define) in all.iter().enumerate().filter(is_last) {
        let (line, name) = (definition(define)?, define.macro_name());
        defines += &if define.kind == DefineKind::Absent { format!("#undef {name}\n") } else { line.clone() };
        if define.kind != DefineKind::Given || (dialect.belongs_to_device)(name) {
            continue;
        }
        if Some(name) != dialect.architecture_macro {
            default_defines += &format!("#ifndef {name}\n{line}#endif\n");
        }
        flags.push(format!("-D{}={}", define.name, define.value));
    }
    flags.extend_from_slice(&job.command_line.flags);
    let implied = job.command_line.flags.iter().filter_map(|flag| (dialect.defined_by_flag)(flag));
    for definition in implied.chain(job.predefined.iter().cloned()) {
        defines.extend(["#define ", &definition, "\n"]);
    }
    for flag in LAYOUT_FLAGS.iter().filter(|&flag| job.command_line.flags.iter().any(|given| given.contains(flag))) {
        defines += &format!("#pragma GCC optimize \"{flag}\"\n");
    }
    defines += &job.command_line.preamble;
    let defines = SourceFile::in_memory("<defines>", defines);
    Ok(Setup { defines, default_defines: default_defines.into(), options: flags.into() })
}

/// The `#define` line, if nothing in the name or the value can reach beyond it.
pub fn definition(define: &Define) -> Result<String, Diagnostic> {
    let Define { name, value, .. } = define;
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
    let mut symbols = Symbols::new(&[]);
    while scanner.token(&mut symbols, true).kind != Kind::End {}
    scanner.unterminated.is_some()
}
