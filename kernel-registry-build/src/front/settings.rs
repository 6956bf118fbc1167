//! What a build script can tell the front ends.

use std::fmt::Display;

use super::{cuda, glsl};
use crate::base::Patterns;
#[cfg(feature = "nvcc")]
use crate::ir::nvcc::Argument;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub defines: Vec<Define>,
    /// Each with the path of its module.
    pub variants: Vec<(String, Variant)>,
    /// The macros whose values are wanted.
    pub constants: Patterns,
    /// If contracts are on, the names in those of the build script.
    pub contract_names: Option<Vec<String>>,
    /// The host's triple.
    pub target: Option<String>,
    pub cuda: cuda::Settings,
    pub glsl: glsl::Settings,
    #[cfg(feature = "spirv-grammar")]
    pub spirv_grammar: Option<std::path::PathBuf>,
    #[cfg(feature = "wgsl")]
    pub wgsl: super::wgsl::Settings,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    /// With its parameters, if it has any.
    pub name: String,
    pub value: String,
    pub kind: DefineKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DefineKind {
    /// `-D`: it travels with the program.
    Given,
    /// The compiler is expected to define it, and is not told.
    ForReading,
    /// The compiler is expected not to define it.
    Absent,
}

impl Define {
    pub fn new(name: impl Display, value: impl Display) -> Self {
        Self { name: name.to_string(), value: value.to_string(), kind: DefineKind::Given }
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
    pub(crate) command_line: CommandLine,
    /// The same in its order and spelling, since nvcc has rules of its own for that.
    #[cfg(feature = "nvcc")]
    pub(crate) arguments: Vec<Argument>,
}

impl Variant {
    /// A variant without any define of its own. The name becomes that of a Rust module.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            command_line: CommandLine::default(),
            #[cfg(feature = "nvcc")]
            arguments: Vec::new(),
        }
    }

    /// Defines a macro for this variant. It overrides the builder's define of the same name.
    pub fn define(mut self, name: impl Display, value: impl Display) -> Self {
        #[cfg(feature = "nvcc")]
        self.arguments.push(Argument::Define(name.to_string(), value.to_string()));
        self.command_line.defines.push(Define::new(name, value));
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
            self.command_line.push(option.trim_end());
            #[cfg(feature = "nvcc")]
            self.arguments.push(Argument::Flag(option.trim_end().into()));
            rest = after.trim_start();
        }
        self
    }
}

/// What one module is given beside the builder's defines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CommandLine {
    pub defines: Vec<Define>,
    pub flags: Vec<String>,
    /// Directives for what the compiler does by itself before the source. They are read, and are no part of the program.
    pub preamble: String,
}

impl CommandLine {
    pub fn push(&mut self, argument: &str) {
        match argument.strip_prefix("-D").map(str::trim_start) {
            Some(define) => {
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                self.defines.push(Define::new(name, value));
            }
            None => self.flags.push(argument.to_owned()),
        }
    }
}
