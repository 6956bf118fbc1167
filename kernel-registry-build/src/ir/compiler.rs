//! How a front end has its sources compiled, without running a compiler itself.

use std::fmt;
use std::sync::Arc;

use crate::base::{Diagnostic, SourceFile};

pub trait Compiler {
    /// One result for each task, or none at all in a build for docs.
    fn compile(&mut self, tasks: &[Task]) -> Result<Vec<Built>, Vec<Diagnostic>>;

    /// The compute capabilities of this machine's GPUs, one on each line. `None` in a build for docs.
    fn probe_gpus(&self) -> Result<Option<String>, Diagnostic>;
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

#[derive(Clone, Debug, PartialEq, Eq)]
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

/// A compute capability. It displays as nvcc spells it after `sm_`: `80`, or `90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture {
    pub number: u32,
    pub suffix: Option<char>,
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.suffix.iter().try_for_each(|suffix| write!(f, "{suffix}"))
    }
}
