//! Picking out of what nvcc and its tools print.

use crate::base::{Diagnostic, Warning};

/// How the warnings of nvcc's front end, of the host's compiler, and of nvcc, ptxas and nvlink begin.
const WARNINGS: [&str; 4] = [": warning #", ": warning: ", ": warning C", " warning : "];

/// How the file names of our checks begin. Some warnings come even from a system header.
const CHECKS: [&str; 4] = ["bindings of ", "bindings(", "bindings:", "constant "];

/// The first line of each warning. One that names no file gets the name of what was being compiled.
pub fn warnings(said: &str, what: &str) -> Vec<Diagnostic> {
    // The lines that quote the source are indented.
    let lines = said.lines().filter(|line| !line.starts_with(' ') && !CHECKS.iter().any(|name| line.starts_with(name)));
    let lines = lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let warning = |line: String| {
        let (at, mark) = WARNINGS.iter().filter_map(|mark| Some((line.find(mark)?, mark))).min()?;
        let has_place = mark.starts_with(':') && line[..at].contains(['(', ':']);
        Some(Diagnostic::warning(Warning::Nvcc, if has_place { line } else { format!("{what}: {line}") }))
    };
    lines.filter_map(warning).collect()
}

/// Whether code in the file of this name could not be compiled, as opposed to an assertion that is false.
pub fn is_ill_formed(said: &str, file: &str) -> bool {
    let mut places = said.lines().filter_map(|line| line.strip_prefix(file)?.strip_prefix(['(', ':']));
    places.any(|rest| rest.contains("error") && !rest.contains("static assertion failed"))
}

/// Whether an error lies in an instance of a template.
pub fn is_in_instance(said: &str) -> bool {
    said.contains("detected during")
}

/// Whether one of our assertions is false.
pub fn has_false_check(said: &str) -> bool {
    said.lines().any(|line| line.contains("static assertion failed") && line.contains("kernel-registry: "))
}

/// A line that [`warnings`] takes for one, about the checks in the file of this name.
pub fn unconfirmed(file: &str) -> String {
    format!("nvcc warning : the {file} cannot be confirmed, beyond the sizes of parameters\n")
}
