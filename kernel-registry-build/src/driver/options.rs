//! What a build script asked for, as plain data. [`Builder`](crate::Builder) fills it in, and nothing is checked until
//! it is used.

use std::fmt::Display;
use std::path::PathBuf;

use kernel_registry::Language;

use crate::base::diagnostic::Levels;
use crate::front::cuda::nvcc::Nvcc;
use crate::ir::Bindings;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub paths: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    pub supplied_headers: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    pub forced_includes: Vec<PathBuf>,
    pub defines: Vec<Define>,
    /// Each with the path of its module.
    pub variants: Vec<(String, Variant)>,
    pub extensions: Vec<(String, Language)>,
    pub path_patterns: Patterns,
    /// The path of the one module to read, if the others are not wanted.
    pub only_module: Option<String>,
    pub kernel_patterns: Patterns,
    pub constant_patterns: Patterns,
    pub bindings: Bindings,
    pub templates: Vec<PathBuf>,
    pub template_values: Vec<(String, String)>,
    pub header_root: Option<PathBuf>,
    /// Set if the C table is wanted.
    pub c_prefix: Option<String>,
    #[cfg(feature = "cc")]
    pub links_c_table: bool,
    pub depfile: Option<PathBuf>,
    pub minify: bool,
    pub pipelines: bool,
    pub architectures: Vec<String>,
    pub probes_gpu: bool,
    pub instances: Vec<String>,
    pub nvcc: Vec<Nvcc>,
    #[cfg(feature = "spirv-grammar")]
    pub spirv_grammar: Option<PathBuf>,
    pub out_dir: Option<PathBuf>,
    /// From the environment of a build script: `CUDA_COMPUTE_CAP`, and whether `DOCS_RS` is set.
    pub compute_cap: Option<String>,
    pub is_docs_build: bool,
    pub levels: Levels,
    pub target: Option<String>,
    pub name: Option<String>,
}

impl Options {
    /// The options that say where files are and what they are called, and no others.
    pub fn for_finding_files(&self) -> Self {
        let Self { paths, supplied_headers, include_dirs, forced_includes, extensions, target, .. } = self.clone();
        Self { paths, supplied_headers, include_dirs, forced_includes, extensions, target, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Patterns {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Define {
    /// With its parameters, if it has any.
    pub name: String,
    pub value: String,
}

impl Define {
    pub fn new(name: impl Display, value: impl Display) -> Self {
        Self { name: name.to_string(), value: value.to_string() }
    }

    pub fn macro_name(&self) -> &str {
        self.name.split('(').next().unwrap_or_default()
    }
}

/// A named set of defines and compiler options for one module. See [`Builder::variant`](crate::Builder::variant).
#[derive(Clone, Debug)]
#[must_use]
pub struct Variant {
    pub(crate) name: String,
    pub(crate) defines: Vec<Define>,
    pub(crate) options: Vec<String>,
}

impl Variant {
    /// A variant without any define of its own. The name becomes that of a Rust module.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), defines: Vec::new(), options: Vec::new() }
    }

    /// Defines a macro for this variant. It overrides the builder's define of the same name.
    pub fn define(mut self, name: impl Display, value: impl Display) -> Self {
        self.defines.push(Define::new(name, value));
        self
    }

    /// Adds options for the device's compiler, such as `-cl-fast-relaxed-math`. Several may be given at once, each
    /// beginning with `-`. `-DNAME=VALUE` counts as a define.
    pub fn option(mut self, options: impl AsRef<str>) -> Self {
        let mut rest = options.as_ref().trim();
        while !rest.is_empty() {
            // A value may have a minus after a space too, as in `-DX=a - 1`.
            let begins_option =
                |&(at, _): &(usize, &str)| rest[at + 2..].starts_with(|c: char| c.is_alphabetic() || c == '-');
            let (option, after) =
                rest.split_at(rest.match_indices(" -").find(begins_option).map_or(rest.len(), |(at, _)| at));
            self = self.argument(option.trim_end());
            rest = after.trim_start();
        }
        self
    }

    /// Adds one argument of a command line.
    pub(crate) fn argument(mut self, argument: &str) -> Self {
        match argument.strip_prefix("-D").map(str::trim_start) {
            Some(define) => {
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                self.defines.push(Define::new(name, value));
            }
            None => self.options.push(argument.to_owned()),
        }
        self
    }

    /// Its defines and options, and then the other's.
    pub(crate) fn followed_by(mut self, other: &Self) -> Self {
        self.defines.extend_from_slice(&other.defines);
        self.options.extend_from_slice(&other.options);
        self
    }
}
