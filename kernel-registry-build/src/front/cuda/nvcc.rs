//! The options for compiling CUDA modules in the build script.

use crate::ir::Artifact;

/// What nvcc is to make of CUDA modules, and with which flags. See [`Builder::nvcc`](crate::Builder::nvcc).
///
/// ```
/// # #[cfg(feature = "nvcc")] {
/// use kernel_registry_build::{Builder, Nvcc};
///
/// let builder = Builder::new()
///     .dir("kernels")
///     .cuda_architecture("sm_80")
///     .nvcc(Nvcc::static_library("moe").paths("^moe/"))
///     .nvcc(Nvcc::ptx().flag("--use_fast_math").file_flag("^reduce", "-maxrregcount=64"));
/// # }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Nvcc {
    pub(super) artifact: Artifact,
    pub(super) paths: Vec<String>,
    /// Each with the pattern of the modules that it is for.
    pub(super) flags: Vec<(String, String)>,
}

impl Nvcc {
    /// Embeds PTX for each architecture. The driver compiles it when it is loaded.
    pub fn ptx() -> Self {
        Self { artifact: Artifact::Ptx, paths: Vec::new(), flags: Vec::new() }
    }

    /// Embeds a fatbin with machine code and PTX for each architecture.
    pub fn fatbin() -> Self {
        Self { artifact: Artifact::Fatbin, ..Self::ptx() }
    }

    /// Links the modules, with the CUDA runtime, as a static library of this name. That is for files whose own host
    /// code launches their kernels.
    pub fn static_library(name: impl Into<String>) -> Self {
        Self { artifact: Artifact::Library(name.into()), ..Self::ptx() }
    }

    /// Applies only to the modules whose path matches this regular expression, or another one given here.
    pub fn paths(mut self, pattern: impl Into<String>) -> Self {
        self.paths.push(pattern.into());
        self
    }

    /// Passes one argument to nvcc. The module is read with the macros, headers, standard and architectures that the
    /// flags name, however they are spelled. Relative paths are taken from the working folder.
    pub fn flag(self, flag: impl Into<String>) -> Self {
        self.file_flag("", flag)
    }

    /// Like [`flag`](Self::flag), for several arguments: `.flags(["-O3", "-std=c++17"])`.
    pub fn flags(self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        flags.into_iter().fold(self, Self::flag)
    }

    /// Like [`flag`](Self::flag), for the modules whose path matches a regular expression.
    pub fn file_flag(mut self, pattern: impl Into<String>, flag: impl Into<String>) -> Self {
        self.flags.push((pattern.into(), flag.into()));
        self
    }
}
