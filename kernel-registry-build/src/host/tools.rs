//! The programs that a run may start.

use std::path::PathBuf;
use std::process::Command;

#[cfg(feature = "nvcc")]
use super::nvcc;
use crate::base::{Diagnostic, Errors, Set};
#[cfg(feature = "nvcc")]
use crate::ir::Architecture;
#[cfg(feature = "nvcc")]
use crate::ir::nvcc::{Argument, Built, Flags, Task};
use crate::ir::{Compiler, glslc};

#[derive(Default)]
#[cfg_attr(not(feature = "nvcc"), expect(dead_code))]
pub struct Tools {
    /// The registry's path without an extension. Each compiler works in a folder that adds its own name to that.
    pub stem: Option<PathBuf>,
    /// The host's triple.
    pub target: Option<String>,
    /// Whether only the API is wanted, as on docs.rs, which has no toolkit.
    pub is_docs_build: bool,
    /// The headers that only a compiler has found, and the folders that it looked in.
    pub watched: Set<PathBuf>,
    /// The Cargo directives that link what was built.
    pub links: Vec<String>,
    /// What a compiler has warned of.
    pub warnings: Vec<Diagnostic>,
    /// Found when it is first needed.
    #[cfg(feature = "nvcc")]
    pub toolkit: std::cell::OnceCell<Result<nvcc::Toolkit, Diagnostic>>,
}

impl Tools {
    pub(super) fn folder(&self, compiler: &str) -> Option<PathBuf> {
        Some(self.stem.as_ref()?.with_extension(compiler))
    }
}

impl Compiler for Tools {
    fn compile_glsl(&mut self, tasks: &[glslc::Task]) -> Result<Vec<Option<glslc::Built>>, Errors> {
        super::glslc::compile(tasks, self)
    }

    #[cfg(feature = "nvcc")]
    fn compile_cuda(&mut self, tasks: &[Task]) -> Result<Vec<Built>, Errors> {
        if tasks.is_empty() || self.is_docs_build { Ok(Vec::new()) } else { nvcc::compile(tasks, self) }
    }

    #[cfg(feature = "nvcc")]
    fn flags(&self, arguments: &[Argument], module: &str) -> Result<Flags, Diagnostic> {
        nvcc::flags(arguments, module, self)
    }

    #[cfg(feature = "nvcc")]
    fn architectures(&self, word: &str, flags: &Flags) -> Result<Vec<Architecture>, Diagnostic> {
        if self.is_docs_build { Ok(Vec::new()) } else { nvcc::architectures(word, flags, self) }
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
