//! WGSL as the preprocessor sees it: without keywords, and without any macro that the sources do not define.

use kernel_registry::Language;

use crate::front::c::{Dialect, OutsideMacros};
use crate::ir::Syntax;

pub static DIALECT: Dialect = Dialect {
    language: Language::Wgsl,
    keywords: &[],
    contextual_keywords: &[],
    predefined: |_| Vec::new(),
    outside_macros: OutsideMacros { table: "", possible: "", absent: "*", in_version: |_, _| None, oldest: &[] },
    defined_by_flag: |_| None,
    belongs_to_device: |_| false,
    architecture_macro: None,
    has_header: |_, _| false,
    // The rest is for C's parser, which never sees WGSL.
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
};
