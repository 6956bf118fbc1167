//! What differs within the C family: between its languages, and between the hosts whose ABI they follow.

use std::sync::Arc;

use kernel_registry::Language;

use super::lex::Spellings;
use crate::ir::{Syntax, Type};

pub struct Dialect {
    pub language: Language,
    /// Beside those of C.
    pub keywords: Spellings,
    /// The words that it gives a meaning in some places, and that are ordinary names elsewhere.
    pub contextual_keywords: &'static [&'static str],
    /// The macros of its compiler, and of the headers that are not read: each as it would follow `#define`.
    pub predefined: fn(Target) -> Vec<String>,
    /// All other macros that may come from outside the sources. They are looked up when a source asks for one.
    pub outside_macros: OutsideMacros,
    /// The macro that a compiler flag defines, in the same form.
    pub defined_by_flag: fn(&str) -> Option<String>,
    /// Whether only the device may say that this macro is defined.
    pub belongs_to_device: fn(&str) -> bool,
    /// The macro that names the architecture. Host code is compiled without it.
    pub architecture_macro: Option<&'static str>,
    /// The type of this qualified name, if the compiler or its headers define one.
    pub builtin_type: fn(&str, Target) -> Option<Arc<Type>>,
    /// The namespaces that have the C++ library's `array`, `pair`, `complex` and type traits.
    pub library_namespaces: &'static [&'static str],
    /// Whether its compiler is sure to find this header.
    pub has_header: fn(&str, Target) -> bool,
    /// How the name of an unsigned type begins.
    pub unsigned_prefix: &'static str,
    /// Whether `long long` and `__int128` have a size.
    pub has_long_long: bool,
    /// Whether an address space is part of a type, and may be a pointee's. Otherwise it is a variable's.
    pub has_spaces_in_types: bool,
    /// Whether host code stands in the same files. A device function must then say that it is one, and a layout is
    /// known only where the host's compiler agrees on it.
    pub has_host_code: bool,
    /// Whether every launcher has the compiler confirm its bindings before it runs.
    pub is_always_confirmed: bool,
    /// Whether the shared memory that a kernel's body declares is listed.
    pub lists_shared_memory: bool,
    /// Whether a lone prototype is listed, since a program may be linked with its definition.
    pub lists_prototypes: bool,
    pub syntax: Syntax,
}

impl Dialect {
    /// For a text that only the preprocessor sees: without keywords, and without any macro that it does not define.
    #[cfg(any(feature = "wgsl", feature = "pipelines"))]
    pub const fn bare(language: Language) -> Self {
        Self {
            language,
            keywords: &[],
            contextual_keywords: &[],
            predefined: |_| Vec::new(),
            outside_macros: OutsideMacros {
                table: "",
                possible: "",
                absent: "*",
                in_version: |_, _| None,
                oldest: &[],
            },
            defined_by_flag: |_| None,
            belongs_to_device: |_| false,
            architecture_macro: None,
            has_header: |_, _| false,
            builtin_type: |_, _| None,
            library_namespaces: &[],
            unsigned_prefix: "",
            has_long_long: false,
            has_spaces_in_types: false,
            has_host_code: false,
            is_always_confirmed: false,
            lists_shared_memory: false,
            lists_prototypes: false,
            syntax: Syntax::NONE,
        }
    }
}

/// Lists have spaces between their names. A name that ends in `*` stands for all that begin so.
pub struct OutsideMacros {
    /// What the real compilers and their standard headers define. `scripts/macros` writes it, and describes its form.
    pub table: &'static str,
    /// What another compiler or another version of one may define.
    pub possible: &'static str,
    /// The marks of other languages and systems, which none does.
    pub absent: &'static str,
    /// The mark and the value that replace the table's, where the compiler is of another version than that was made with.
    pub in_version: fn(&str, Target) -> Option<[&'static str; 2]>,
    /// The least value of a version, among the compilers that can be in use.
    pub oldest: &'static [(&'static str, i128)],
}

/// What a module is read for.
#[derive(Clone, Copy)]
pub struct Target {
    pub dialect: &'static Dialect,
    pub pointer_size: u64,
    pub long_size: u64,
    pub char_is_signed: bool,
    pub windows: bool,
    /// `x86_64`, `aarch64`, or neither.
    pub arch: Option<&'static str>,
    /// The compiler's major and minor version, if it has been asked.
    pub version: Option<(u32, u32)>,
}

impl Target {
    /// For a language whose types are the same on every host.
    pub fn portable(dialect: &'static Dialect) -> Self {
        Self { dialect, pointer_size: 8, long_size: 8, char_is_signed: true, windows: false, arch: None, version: None }
    }

    /// For the C++ ABI of a Rust target triple. Without one, for the machine that runs the generator.
    pub fn of_host(dialect: &'static Dialect, triple: Option<&str>) -> Self {
        let this_machine = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        let triple = triple.unwrap_or(&this_machine);
        let arch = triple.split('-').next().unwrap_or_default();
        let windows = triple.contains("windows");
        let pointer_size = if arch.contains("64") || arch == "s390x" { 8 } else { 4 };
        let unsigned_char = ["aarch64", "arm", "powerpc", "riscv", "s390x"].iter().any(|name| arch.starts_with(name));
        Self {
            dialect,
            pointer_size,
            long_size: if windows { 4 } else { pointer_size },
            char_is_signed: !unsigned_char || windows || triple.contains("apple") || triple.contains("macos"),
            windows,
            arch: ["x86_64", "aarch64"].into_iter().find(|name| *name == arch),
            version: None,
        }
    }

    pub fn is_older_than(&self, major: u32, minor: u32) -> bool {
        self.version.is_some_and(|version| version < (major, minor))
    }

    #[inline(always)]
    pub fn is_cpp(&self) -> bool {
        self.dialect.syntax.is_cpp
    }

    pub fn has_contextual_keyword(&self, word: &str) -> bool {
        self.dialect.contextual_keywords.contains(&word)
    }
}
