//! How a front end has its sources compiled, without running a compiler itself.

use super::glslc;
#[cfg(feature = "nvcc")]
use super::{Architecture, nvcc};
use crate::base::{Diagnostic, Errors};

pub trait Compiler {
    /// One result for each task, or none at all in a build for docs.
    #[cfg(feature = "nvcc")]
    fn compile_cuda(&mut self, tasks: &[nvcc::Task]) -> Result<Vec<nvcc::Built>, Errors>;

    /// One result for each task. In a build for docs it may be missing.
    fn compile_glsl(&mut self, tasks: &[glslc::Task]) -> Result<Vec<Option<glslc::Built>>, Errors>;

    /// The compute capabilities of this machine's GPUs, one on each line. `None` in a build for docs.
    fn probe_gpus(&self) -> Result<Option<String>, Diagnostic>;

    /// What these arguments tell nvcc, together with those of the environment and of options files.
    #[cfg(feature = "nvcc")]
    fn flags(&self, arguments: &[nvcc::Argument], module: &str) -> Result<nvcc::Flags, Diagnostic>;

    /// What nvcc takes `all`, `all-major` or `native` to stand for. Empty in a build for docs.
    #[cfg(feature = "nvcc")]
    fn architectures(&self, word: &str, flags: &nvcc::Flags) -> Result<Vec<Architecture>, Diagnostic>;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "nvcc"), expect(dead_code))]
pub enum Artifact {
    Ptx,
    Fatbin,
    Library(String),
}

impl Artifact {
    pub fn is_library(&self) -> bool {
        matches!(self, Self::Library(_))
    }
}
