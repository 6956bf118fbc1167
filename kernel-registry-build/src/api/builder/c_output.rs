//! What is written for C and C++.

use std::fmt::Display;
use std::path::Path;

use super::Builder;

/// # Output for C and C++
impl Builder {
    /// Fills in a C or C++ template, such as oneDNN's kernel list. `list.cpp.in` becomes `$OUT_DIR/list.cpp`.
    ///
    /// | Placeholder | Becomes |
    /// |---|---|
    /// | `@KER_LIST_EXTERN@`, `@KER_HEADERS_EXTERN@` | the definitions of the sources, and of the headers |
    /// | `@KER_LIST_ENTRIES@` | `{ "name", source },` for each kernel |
    /// | `@KER_HEADER_LIST_ENTRIES@` | `{ "path", header },` for each header |
    pub fn template(mut self, path: impl AsRef<Path>) -> Self {
        self.options.back.c.templates.push(path.as_ref().into());
        self
    }

    /// Gives the text that stands for `@name@` in the templates.
    pub fn template_value(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.options.back.c.template_values.push((name.into(), value.to_string()));
        self
    }

    /// Makes `${NAME}` in the templates stand for the same as `@NAME@`, as in CMake's `configure_file`.
    pub fn template_dollars(mut self) -> Self {
        self.options.back.c.fills_dollars = true;
        self
    }

    /// Lists the headers below this folder by their path from it, and not from the first include folder that holds them.
    pub fn header_root(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.header_root = Some(path.as_ref().into());
        self
    }

    /// Writes `kernels.h` and `kernels.c` too, with the functions `get_kernel_source` and `get_kernel_header`.
    pub fn c_table(mut self) -> Self {
        self.options.back.c.table_prefix.get_or_insert_default();
        self
    }

    /// Writes the [C table](Self::c_table) with this before its functions' names, so that a program can have several.
    pub fn c_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.options.back.c.table_prefix = Some(prefix.into());
        self
    }

    /// Writes the [C table](Self::c_table), compiles it and links it into the crate.
    ///
    /// Needs the feature `cc`.
    #[cfg(feature = "cc")]
    pub fn link_c_table(mut self) -> Self {
        self.options.links_c_table = true;
        self.c_table()
    }
}
