//! Text or binary to `ir`. `c` is what the C family shares, and each other folder holds all of one language.

pub mod c;
pub mod cuda;
mod job;
pub mod opencl;
pub mod ptx;
mod settings;
pub mod spirv;

use crate::base::{Diagnostic, Loader, Threads};
pub use job::{Job, Sources};
use kernel_registry::Language;
pub use settings::{CommandLine, Define, Settings, Variant};

use crate::ir::{Compiler, Module};

/// A language. The driver calls `plan`, `read` and `compile`, each for all languages before the next.
pub trait FrontEnd {
    fn language(&self) -> Language;

    /// That of its files, without the dot.
    fn extension(&self) -> &'static str;

    fn is_binary(&self) -> bool {
        false
    }

    /// What it is read for, if it is of the C family. Pipelines and minifying work on those.
    fn target(&self) -> Option<c::Target> {
        None
    }

    /// Takes its files out of the sources, and says how often each is to be read.
    fn plan(&mut self, sources: &mut Sources, _: &dyn Compiler) -> Result<Vec<Job>, Diagnostic> {
        Ok(sources.take(self.language()).iter().map(Job::new).collect())
    }

    /// One module for each job, unless an error is among the diagnostics that it adds.
    fn read(
        &self,
        jobs: &[Job],
        loader: &dyn Loader,
        threads: Threads,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Module>;

    /// Gives the modules their compiled form. The readings for several architectures have been merged by now.
    fn compile(
        &self,
        _: &[Job],
        _: &mut [Module],
        _: &dyn Loader,
        _: &mut dyn Compiler,
    ) -> Result<(), Vec<Diagnostic>> {
        Ok(())
    }
}
