//! The options for compiling GLSL modules in the build script.

use std::path::{Path, PathBuf};

/// Which GLSL modules glslc compiles, and with which flags. See [`Builder::glsl`](crate::Builder::glsl).
///
/// ```
/// use kernel_registry_build::{Builder, Glslc};
///
/// let glslc = Glslc::new().flag("--target-env=vulkan1.2").flag("-O").file_flag("^debug/", "-O0");
/// let builder = Builder::new().dir("shaders").glsl(glslc);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Glslc {
    pub(super) paths: Vec<String>,
    /// Each with the pattern of the modules that it is for.
    pub(super) flags: Vec<(String, String)>,
    pub(super) kept_in: Option<PathBuf>,
}

impl Glslc {
    /// For all GLSL modules, with glslc's own defaults: Vulkan 1.0, and no optimisation.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies only to the modules whose path matches this regular expression, or another one given here.
    pub fn paths(mut self, pattern: impl Into<String>) -> Self {
        self.paths.push(pattern.into());
        self
    }

    /// Passes one argument to glslc. Relative paths are taken from the working folder.
    pub fn flag(self, flag: impl Into<String>) -> Self {
        self.file_flag("", flag)
    }

    /// Like [`flag`](Self::flag), for several arguments: `.flags(["-O", "--target-env=vulkan1.2"])`.
    pub fn flags(self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        flags.into_iter().fold(self, Self::flag)
    }

    /// Like [`flag`](Self::flag), for the modules whose path matches a regular expression.
    pub fn file_flag(mut self, pattern: impl Into<String>, flag: impl Into<String>) -> Self {
        self.flags.push((pattern.into(), flag.into()));
        self
    }

    /// Keeps the compiled code in this folder, which is meant to be committed and published. A module is then compiled
    /// only when its text, headers, defines or flags have changed, so that docs.rs and your users need no glslc.
    pub fn keep_in(mut self, folder: impl AsRef<Path>) -> Self {
        self.kept_in = Some(folder.as_ref().into());
        self
    }
}
