//! Running nvcc. What it compiles is each module's self-contained program, followed by the checks of its bindings.

#[cfg(feature = "nvcc")]
mod cache;
#[cfg(feature = "nvcc")]
mod compile;
#[cfg(feature = "nvcc")]
mod jobs;
#[cfg(feature = "nvcc")]
mod toolkit;

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::base::hash::Set;
use crate::base::source::SourceFile;
use crate::driver::options::Options;
use crate::front::cuda::Architecture;
use crate::front::cuda::nvcc::Nvcc;

pub struct Task<'a> {
    pub module: String,
    pub variant: Option<String>,
    pub source: String,
    pub flags: Vec<String>,
    pub architectures: Vec<Architecture>,
    pub settings: &'a Nvcc,
}

pub struct Built {
    /// One for each architecture.
    pub ptx: Vec<Arc<SourceFile>>,
    pub fatbin: Option<Vec<u8>>,
    pub is_library: bool,
}

/// One result for each task, or none at all in a build for docs, and the directives that link the libraries.
/// Headers that only nvcc has found are added to `watched`.
#[cfg_attr(not(feature = "nvcc"), allow(unused_variables))]
pub fn build_all(
    tasks: &[Task<'_>],
    options: &Options,
    watched: &mut Set<PathBuf>,
) -> Result<(Vec<Built>, Vec<String>), Vec<Diagnostic>> {
    #[cfg(feature = "nvcc")]
    if !tasks.is_empty() && !options.is_docs_build {
        return compile::all(tasks, options, watched);
    }
    Ok(Default::default())
}

/// The compute capabilities of this machine's GPUs, one on each line.
pub fn probe_gpus() -> Result<String, Diagnostic> {
    let output = Command::new("nvidia-smi").args(["--query-gpu=compute_cap", "--format=csv,noheader"]).output();
    let cause = match output {
        Ok(output) if output.status.success() => return Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) => String::from_utf8_lossy(&output.stdout).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    let error = Diagnostic::error(format!("cannot ask `nvidia-smi` for the GPU's architecture: {cause}"));
    Err(error.help("set CUDA_COMPUTE_CAP, such as to 86, or name an architecture in the build script"))
}
