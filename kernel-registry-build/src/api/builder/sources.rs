//! Which files and kernels are read, and with which headers and macros.

use std::fmt::Display;
use std::path::Path;

use kernel_registry::Language;

use super::Builder;
use crate::front::{Define, DefineKind, Variant};

/// # Files and kernels
impl Builder {
    /// Adds a folder. Every `.cl`, `.cu`, `.ptx` and `.spv` file below it is a module, except for hidden ones. Links are followed.
    pub fn dir(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.paths.push(path.as_ref().into());
        self
    }

    /// Adds one module. Its path in the registry is its file name.
    pub fn file(self, path: impl AsRef<Path>) -> Self {
        self.dir(path)
    }

    /// Makes files with this extension modules of a language.
    pub fn extension(mut self, extension: impl AsRef<str>, language: Language) -> Self {
        self.options.locations.extensions.push((extension.as_ref().trim_start_matches('.').into(), language));
        self
    }

    /// Keeps only the modules whose path matches this regular expression, or another one given here.
    ///
    /// The path is that in the registry, such as `blas/saxpy.cl`. A pattern matches anywhere unless it is anchored.
    pub fn include_paths(mut self, pattern: impl Into<String>) -> Self {
        self.options.locations.patterns.include.push(pattern.into());
        self
    }

    /// Leaves out the modules whose path matches. They can still be included by others.
    pub fn exclude_paths(mut self, pattern: impl Into<String>) -> Self {
        self.options.locations.patterns.exclude.push(pattern.into());
        self
    }

    /// Keeps only the kernels whose name matches this regular expression, or another one given here.
    pub fn include_kernels(mut self, pattern: impl Into<String>) -> Self {
        self.options.kernel_patterns.include.push(pattern.into());
        self
    }

    /// Leaves out the kernels whose name matches.
    pub fn exclude_kernels(mut self, pattern: impl Into<String>) -> Self {
        self.options.kernel_patterns.exclude.push(pattern.into());
        self
    }
}

/// # Headers and macros
impl Builder {
    /// Embeds a header even if no module includes it.
    pub fn header(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.headers.push(path.as_ref().into());
        self
    }

    /// Supplies a header as text. `#include` finds it by this name, before it looks in the include folders.
    pub fn header_text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.options.locations.supplied_headers.push((name.into(), text.into()));
        self
    }

    /// Adds a folder for `#include` to search, as `-I` does. One that does not exist is ignored.
    pub fn include_dir(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.include_dirs.push(path.as_ref().into());
        self
    }

    /// Includes a header before the first line of every module, as `-include` does. It may be a path, a name in an
    /// include folder, or a name given to [`header_text`](Self::header_text).
    pub fn force_include(mut self, header: impl AsRef<Path>) -> Self {
        self.options.locations.forced_includes.push(header.as_ref().into());
        self
    }

    /// Defines a macro, as `-D` does. The name may have parameters: `.define("SQUARE(x)", "((x) * (x))")`.
    pub fn define(mut self, name: impl Display, value: impl Display) -> Self {
        self.options.front.defines.push(Define::new(name, value));
        self
    }

    /// Reads the sources as if the device's compiler defined this macro, and does not tell it to.
    ///
    /// [`define`](Self::define) does the same for OpenCL's extension, feature and version macros, such as `cl_khr_fp16`.
    pub fn assume_defined(mut self, name: impl Display, value: impl Display) -> Self {
        self.options.front.defines.push(Define { kind: DefineKind::ForReading, ..Define::new(name, value) });
        self
    }

    /// Says that a macro is defined when the program is built, although the source may have a default under `#ifndef`.
    /// A type that depends on it is then unknown, and becomes a type parameter of an OpenCL launcher.
    pub fn define_at_run_time(self, name: impl Display) -> Self {
        // It is defined, and stands for a word that nothing declares.
        self.assume_defined(&name, &name)
    }

    /// Reads the sources as if neither the device's compiler nor a header that is not read defined this macro.
    pub fn assume_undefined(mut self, name: impl Display) -> Self {
        self.options.front.defines.push(Define { kind: DefineKind::Absent, ..Define::new(name, "") });
        self
    }

    /// Adds a variant of the module at this path. A module with variants is read once for each, and not without one.
    ///
    /// ```
    /// use kernel_registry_build::{Builder, Variant};
    ///
    /// let builder = Builder::new()
    ///     .dir("kernels")
    ///     .variant("blas/scale.cl", Variant::new("f32").define("REAL", "float"))
    ///     .variant("blas/scale.cl", Variant::new("f64").define("REAL", "double"));
    /// ```
    pub fn variant(mut self, module: impl Into<String>, variant: Variant) -> Self {
        self.options.front.variants.push((module.into(), variant));
        self
    }
}
