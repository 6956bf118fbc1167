//! Text or binary to `ir`. `c` is what the C family shares, `shader` what shaders do, and each other folder holds all
//! of one language.

pub mod c;
#[cfg(feature = "pipelines")]
pub mod classes;
mod comment;
pub mod cuda;
pub mod glsl;
mod job;
pub mod opencl;
pub mod ptx;
mod rule;
mod settings;
mod shader;
pub mod spirv;
#[cfg(feature = "wgsl")]
pub mod wgsl;

pub use job::{Job, Sources, read_each};
use kernel_registry::Language;
pub use settings::{CommandLine, Define, DefineKind, Settings, Variant};

use crate::base::{Diagnostic, Errors, Loader, Threads};
use crate::ir::{Compiler, Module};

/// A language. The driver calls `plan`, `read` and `compile`, each for all languages before the next.
pub trait FrontEnd {
    fn files(&self) -> FileType;

    /// What it is read for, if it is of the C family. Pipelines and minifying work on those.
    fn target(&self) -> Option<c::Target> {
        None
    }

    /// Takes its files out of the sources, and says how often each is to be read.
    fn plan(&mut self, sources: &mut Sources, _: &dyn Compiler) -> Result<Vec<Job>, Diagnostic> {
        Ok(sources.take(self.files().language).iter().map(Job::new).collect())
    }

    /// One module for each job, unless an error is among the diagnostics.
    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>);

    /// Gives the modules their compiled form. The readings for several architectures have been merged by now.
    fn compile(&self, _: &mut [Unit<'_>], _: &dyn Loader, _: &mut dyn Compiler) -> Result<(), Errors> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct FileType {
    pub language: Language,
    /// Without the dot.
    pub extension: &'static str,
    pub is_binary: bool,
}

/// What reading may use of the machine.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub loader: &'a dyn Loader,
    pub threads: Threads,
}

/// A module with its jobs, of which CUDA has one for each architecture.
pub struct Unit<'a> {
    pub jobs: &'a [Job],
    pub module: &'a mut Module,
}
