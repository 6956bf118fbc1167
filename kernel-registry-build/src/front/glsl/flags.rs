//! One module's flags, by what they mean. Defines and include folders are ours to apply, and the rest is for glslc.

use std::path::PathBuf;

use crate::base::Diagnostic;
use crate::front::{CommandLine, Define, DefineKind, Job, Settings};

pub struct Flags {
    /// Of several with one name, only the last.
    pub defines: Vec<Define>,
    pub folders: Vec<PathBuf>,
    pub others: Vec<String>,
}

impl Flags {
    /// From the builder's defines, the flags of its `Glslc`, and the variant, in that order.
    pub fn new(settings: &Settings, given: &[&str], job: &Job) -> Result<Self, Diagnostic> {
        let mut line = CommandLine { defines: settings.defines.clone(), ..CommandLine::default() };
        for &flag in given {
            // To glslc a macro without a value is empty, and not 1.
            let is_bare = flag.starts_with("-D") && !flag.contains('=');
            line.push(&[flag, if is_bare { "=" } else { "" }].concat());
        }
        line.defines.extend_from_slice(&job.command_line.defines);
        line.flags.extend(job.command_line.flags.iter().flat_map(|option| arguments(option)));
        let (mut flags, mut rest) = (Self { defines: vec![], folders: vec![], others: vec![] }, line.flags.into_iter());
        for define in line.defines.into_iter().filter(|define| define.kind == DefineKind::Given) {
            flags.defines.retain(|earlier| earlier.macro_name() != define.macro_name());
            flags.defines.push(define);
        }
        while let Some(flag) = rest.next() {
            let refusal = |cause| Diagnostic::error(format!("the flag `{flag}` for {} {cause}", job.file.key));
            match flag.strip_prefix("-I") {
                Some("") => flags.folders.push(rest.next().ok_or_else(|| refusal("lacks its folder"))?.into()),
                Some(folder) => flags.folders.push(folder.into()),
                None if changes_output(&flag) => return Err(refusal("would keep glslc from giving SPIR-V")),
                None => flags.others.push(flag),
            }
        }
        Ok(flags)
    }

    /// As a module lists them. Its program needs no include folder.
    pub fn options(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|it| format!("-D{}={}", it.name, it.value)).chain(self.others.iter().cloned())
    }
}

/// A variant's option has its operands with it, as in `-fubo-binding-base compute 2`.
fn arguments(option: &str) -> Vec<String> {
    match option.split_once(' ') {
        Some((flag @ ("-I" | "-flimit-file"), path)) => vec![flag.into(), path.trim().into()],
        Some((flag, _)) if !flag.contains('=') && !flag.starts_with("-I") => {
            option.split_whitespace().map(str::to_owned).collect()
        }
        _ => vec![option.into()],
    }
}

fn changes_output(flag: &str) -> bool {
    matches!(flag, "-" | "-E" | "-S" | "-h" | "--help" | "--version" | "--show-limits")
        || flag.starts_with("-M")
        || flag.starts_with("-o")
        || flag.strip_prefix("-mfmt=").is_some_and(|format| format != "bin")
}
