//! The programs that a run may start.

use std::path::PathBuf;
use std::process::Command;

use crate::base::{Diagnostic, Set};
use crate::ir::{Architecture, Artifact, Built, Compiler, Task};

#[derive(Default)]
#[cfg_attr(not(feature = "nvcc"), expect(dead_code))]
pub struct Tools {
    /// Where nvcc works.
    pub folder: Option<PathBuf>,
    /// The host's triple.
    pub target: Option<String>,
    /// Whether only the API is wanted, as on docs.rs, which has no toolkit.
    pub is_docs_build: bool,
    /// The headers that only a compiler has found, and the folders that it looked in.
    pub watched: Set<PathBuf>,
    /// The Cargo directives that link what was built.
    pub links: Vec<String>,
}

impl Compiler for Tools {
    #[cfg_attr(not(feature = "nvcc"), expect(unused_variables))]
    fn compile(&mut self, tasks: &[Task]) -> Result<Vec<Built>, Vec<Diagnostic>> {
        #[cfg(feature = "nvcc")]
        if !tasks.is_empty() && !self.is_docs_build {
            return super::nvcc::compile(tasks, self);
        }
        Ok(Vec::new())
    }

    #[cfg_attr(not(feature = "nvcc"), expect(unused_variables))]
    fn arguments(&self, flags: &[String], artifact: &Artifact) -> Vec<String> {
        #[cfg(feature = "nvcc")]
        return super::nvcc::arguments(flags, artifact);
        #[cfg(not(feature = "nvcc"))]
        flags.to_vec()
    }

    #[cfg_attr(not(feature = "nvcc"), expect(unused_variables))]
    fn architectures(&self, word: &str) -> Result<Vec<Architecture>, Diagnostic> {
        #[cfg(feature = "nvcc")]
        if !self.is_docs_build {
            return super::nvcc::architectures(word, self);
        }
        Ok(Vec::new())
    }

    fn probe_gpus(&self) -> Result<Option<String>, Diagnostic> {
        if self.is_docs_build {
            return Ok(None);
        }
        let output = Command::new("nvidia-smi").args(["--query-gpu=compute_cap", "--format=csv,noheader"]).output();
        let cause = match output {
            Ok(output) if output.status.success() => {
                return Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned()));
            }
            Ok(output) => String::from_utf8_lossy(&output.stdout).trim().to_owned(),
            Err(error) => error.to_string(),
        };
        let error = Diagnostic::error(format!("cannot ask `nvidia-smi` for the GPU's architecture: {cause}"));
        Err(error.help("set CUDA_COMPUTE_CAP, such as to 86, or name an architecture in the build script"))
    }
}
