//! Whether a program depends on more than its text. A driver does not tell which files it has read, nor where it looks
//! for them, so such a program is never kept.

use alloc::string::String;

use crate::launch::cache::includes::{self, asks_the_time, mentions};
use crate::opencl::compiler::Compiler;
use crate::opencl::text::PREFIX;

/// An `#include` is often in a branch for another compiler. So each is made an `#error`, to see if that `compiles`.
pub fn is_self_contained(compiler: &Compiler, variables: &[[String; 2]], compiles: impl Fn(&str) -> bool) -> bool {
    let mut flags = variables.iter().map(|[_, value]| value).chain([&compiler.options]);
    let mut program = includes::spliced(&compiler.program());
    let found = mentions(&program);
    if flags.any(|flags| flags.split_whitespace().any(names_a_file) || is_doubtful(flags))
        || is_doubtful(&compiler.defines)
        || is_doubtful(&program)
        || found.iter().any(|mention| !mention.is_directive)
    {
        return false;
    }
    for mention in found.iter().rev() {
        program.replace_range(mention.word.clone(), &["error ", PREFIX, "include "].concat());
    }
    found.is_empty() || compiles(&program)
}

/// An `-I` does no harm without an `#include`.
fn names_a_file(flag: &str) -> bool {
    let flag = flag.trim_start_matches(['"', '\'']);
    let starts = ["include", "pre-include", "imacros", "Wp,", "Xclang", "Xpreprocessor", "config", "fmodule"];
    flag.starts_with('@')
        || flag.starts_with('-') && starts.iter().any(|start| flag.trim_start_matches('-').starts_with(start))
}

/// A macro may stand for an operator alone, which then has no `(` after it.
fn is_doubtful(text: &str) -> bool {
    asks_the_time(text) || ["__has_include", "__has_embed"].iter().any(|operator| text.contains(operator))
}

/// PoCL takes none of these flags, so no launch can show it.
#[cfg(test)]
#[test]
fn flags_that_bring_a_file_are_told_from_others() {
    assert!(["-include", "-includebase.h", "--include=base.h", "\"-imacros", "@flags"].into_iter().all(names_a_file));
    assert!(!["-Iinclude", "include", "-Dinclude=1", "-cl-std=CL2.0"].into_iter().any(names_a_file));
}
