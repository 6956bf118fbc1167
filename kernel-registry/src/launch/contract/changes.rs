//! What makes a program another one than the build script read, whose contracts then say nothing of it.

use alloc::format;
use alloc::string::String;

use crate::{Language, Module};

/// The options of clang and of NVRTC that set macros, add text, or bring options from elsewhere.
const PREFIXES: [&str; 16] = [
    "-D",
    "-U",
    "-I",
    "-i",
    "-X",
    "-Wp,",
    "@",
    "-optf",
    "--options-file",
    "--define-macro",
    "--undefine-macro",
    "--pre-include",
    "--include",
    "--imacros",
    "--config",
    "-fmodule",
];

/// Why `run` refuses a program that has this source, these further options and these defines, if it does.
pub fn objection<'a>(
    module: &Module,
    source: Option<&str>,
    options: &'a [String],
    defines: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Option<String> {
    if source.is_some_and(|source| source != module.program()) {
        return Some(refusal("another source"));
    }
    let (mut words, mut defines) =
        (options.iter().flat_map(|it| it.split_whitespace()), alloc::vec::Vec::from_iter(defines));
    while let Some(word) = words.next() {
        let word = word.trim_start_matches(['"', '\'']);
        if let Some(rest) = word.strip_prefix("-D") {
            let define = if rest.is_empty() { words.next().unwrap_or_default() } else { rest };
            defines.push(define.split_once('=').unwrap_or((define, "1")));
        } else if PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
            return Some(refusal(&format!("the option `{word}`")));
        }
    }
    let is_plain = |value: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || " _.".contains(c));
    let (name, _) = defines.into_iter().find(|&(name, value)| !is_left_open(module, name) || !is_plain(value))?;
    Some(refusal(&format!("a define of `{name}`")))
}

pub fn refusal(change: &str) -> String {
    format!("its program was built with {change}, which the contract does not cover; `trust_changes` vouches for that")
}

/// Whether the build script left the macro to run time, or it is a type parameter of a launcher, which only OpenCL has.
fn is_left_open(module: &Module, name: &str) -> bool {
    let args = module.kernels().iter().flat_map(|kernel| kernel.bound_args());
    let mut unknown =
        args.map(|arg| arg.ty().element().unwrap_or(arg.ty())).filter(|ty| ty.kind() == crate::TypeKind::Unknown);
    module.details.assumed.iter().any(|&(macro_name, value)| macro_name == name && value == Some(name))
        || (module.language() == Language::OpenCl
            && unknown.any(|ty| ty.name().split("##").any(|piece| piece.trim() == name)))
}
