//! Reading what `glslc -E` prints. It alone knows which branches are taken.

use crate::base::Set;

#[derive(Default)]
pub struct Expansion {
    /// Each that a `#line` names.
    pub files: Set<String>,
    /// The file and the line of the name in the definition of `main`.
    pub main: Option<(String, u32)>,
    /// Whether it has a `#pragma shader_stage`.
    pub names_stage: bool,
}

impl Expansion {
    pub fn of(output: &[u8]) -> Self {
        let output = String::from_utf8_lossy(output);
        let (mut found, mut file, mut number, mut offset) = (Self::default(), "", 1u32, 0);
        let main = output.match_indices("main").map(|(at, _)| at).find(|&at| defines_main(&output, at));
        for line in output.split_inclusive('\n') {
            if main.is_some_and(|at| (offset..offset + line.len()).contains(&at)) {
                found.main = Some((file.to_owned(), number));
            }
            (number, offset) = (number.saturating_add(1), offset + line.len());
            found.names_stage |= line.trim().starts_with("#pragma shader_stage");
            if let Some(operands) = line.trim().strip_prefix("#line ") {
                let (next, name) = operands.split_once(' ').unwrap_or((operands, ""));
                number = next.parse().unwrap_or(number);
                file = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(file);
                found.files.insert(file.to_owned());
            }
        }
        found
    }
}

/// Whether the `main` at this offset follows `void`, and has a body.
fn defines_main(text: &str, at: usize) -> bool {
    let after = text[at + "main".len()..].trim_start();
    text[..at].trim_end().ends_with("void")
        && text[..at].ends_with(char::is_whitespace)
        && after.starts_with('(')
        && after.matches(['{', ';']).next() == Some("{")
}
