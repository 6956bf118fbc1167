//! How a front end has its sources compiled, without running a compiler itself.

use std::sync::Arc;

use super::Architecture;
use crate::base::{Diagnostic, SourceFile};

pub trait Compiler {
    /// One result for each task, or none at all in a build for docs.
    fn compile(&mut self, tasks: &[Task]) -> Result<Vec<Built>, Vec<Diagnostic>>;

    /// The compute capabilities of this machine's GPUs, one on each line. `None` in a build for docs.
    fn probe_gpus(&self) -> Result<Option<String>, Diagnostic>;

    /// The arguments that nvcc sees if it is given these: with those of the environment and of options files.
    fn arguments(&self, flags: &[String], artifact: &Artifact) -> Vec<String>;

    /// What nvcc takes `all`, `all-major` or `native` to stand for. Empty in a build for docs.
    fn architectures(&self, word: &str) -> Result<Vec<Architecture>, Diagnostic>;
}

#[cfg_attr(not(feature = "nvcc"), expect(dead_code))]
pub struct Task {
    pub module: String,
    pub variant: Option<String>,
    pub source: String,
    pub flags: Vec<String>,
    pub architectures: Vec<Architecture>,
    pub artifact: Artifact,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

pub struct Built {
    /// One for each architecture.
    pub ptx: Vec<Arc<SourceFile>>,
    pub fatbin: Option<Vec<u8>>,
}
