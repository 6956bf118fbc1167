//! The files to read, and each reading of one.

use std::sync::Arc;

use kernel_registry::Language;

use super::{CommandLine, Settings, Variant};
use crate::base::{Diagnostic, Errors, SourceFile};
use crate::ir::{Architecture, Module};

/// The files that no front end has taken yet, sorted by path.
pub struct Sources(pub Vec<(Arc<SourceFile>, Language)>);

impl Sources {
    pub fn take(&mut self, wanted: Language) -> Vec<Arc<SourceFile>> {
        self.0.extract_if(.., |(_, language)| *language == wanted).map(|(file, _)| file).collect()
    }

    /// The file of this language that differs from the given one only in its extension.
    pub fn take_beside(&mut self, file: &SourceFile, extension: &str, wanted: Language) -> Option<Arc<SourceFile>> {
        let path = file.path.with_extension(extension);
        let index = self.0.iter().position(|(other, language)| *language == wanted && other.path == path)?;
        Some(self.0.remove(index).0)
    }
}

#[derive(Clone)]
pub struct Job {
    pub file: Arc<SourceFile>,
    pub variant: Option<String>,
    pub command_line: CommandLine,
    /// The GPU's, in a language that depends on it.
    pub architecture: Option<Architecture>,
    /// The macros that the compiler defines for it, each as it would follow `#define`.
    pub predefined: Vec<String>,
    /// Whether it is the reading for the host's functions.
    pub is_for_host: bool,
    /// Generated kernels that follow the file.
    pub appendix: Option<Arc<SourceFile>>,
}

impl Job {
    pub fn new(file: &Arc<SourceFile>) -> Self {
        let (variant, command_line, architecture, predefined, is_for_host, appendix) = Default::default();
        Self { file: file.clone(), variant, command_line, architecture, predefined, is_for_host, appendix }
    }

    /// One for each variant of the file, or a plain one if it has none.
    pub fn for_each_variant(file: &Arc<SourceFile>, settings: &Settings) -> Vec<Self> {
        let job = |(_, Variant { name, command_line, .. }): &(_, _)| Self {
            variant: Some(name.clone()),
            command_line: command_line.clone(),
            ..Self::new(file)
        };
        let jobs: Vec<_> = settings.variants.iter().filter(|(module, _)| *module == file.key).map(job).collect();
        if jobs.is_empty() { vec![Self::new(file)] } else { jobs }
    }
}

/// [`FrontEnd::read`](super::FrontEnd::read) for a language whose files stand alone.
pub fn read_each(jobs: &[Job], read: impl Fn(&Arc<SourceFile>) -> Result<Module, Diagnostic>) -> (Vec<Module>, Errors) {
    let mut errors = Vec::new();
    (jobs.iter().filter_map(|job| read(&job.file).map_err(|error| errors.push(error)).ok()).collect(), errors)
}
