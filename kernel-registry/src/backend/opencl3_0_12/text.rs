//! The little that is done to OpenCL C as text.

use alloc::format;
use alloc::string::String;

/// Begins each name that is added to a program.
pub const PREFIX: &str = "kernel_registry_";

/// Goes after a module. The first line ends a line that the module has left open, and nothing that is added may fail a
/// build with `-Werror`. So a line marker makes the rest a system header: an old clang has no pragma for all warnings.
pub const AFTER_MODULE: &str = "

# 1 \"kernel_registry\" 3
#define kernel_registry_join(a, b) a##b
#define kernel_registry_paste(a, b) kernel_registry_join(a, b)
";

/// Code that expands the operands of each `##` and pastes them, as the module did: `float##WIDTH` gives `float4`.
pub fn pasted(spelling: &str) -> String {
    let Some((before, after)) = spelling.split_once("##") else { return spelling.into() };
    let (head, mut rest) = (before.trim_end().trim_end_matches(is_in_word), after);
    let mut word = String::from(before[head.len()..].trim_end());
    loop {
        let operand = rest.trim_start();
        rest = operand.trim_start_matches(is_in_word);
        word = format!("{PREFIX}paste({word}, {})", &operand[..operand.len() - rest.len()]);
        match rest.trim_start().strip_prefix("##") {
            Some(next) => rest = next,
            None => return [head, &word, &pasted(rest)].concat(),
        }
    }
}

/// The identifiers and keywords of some C.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_in_word(c)).filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
