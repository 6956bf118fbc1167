//! The reading end: folders and files on disk become a sorted list of jobs, and a loader for their includes.

pub mod architectures;
mod binaries;
#[cfg(feature = "cc")]
pub mod c_table;
pub mod cargo;
pub mod depfile;
mod disk;
pub mod files;
mod filter;
mod keys;
pub mod nvcc;
pub mod setup;
mod template;
mod text;
mod walk;

use std::sync::Arc;

pub use disk::Disk;
pub use filter::Filter;
use kernel_registry::Language;
pub use walk::{folders_below, is_cache, is_hidden};

use crate::base::diagnostic::Diagnostic;
use crate::base::hash::Map;
use crate::base::source::SourceFile;
use crate::driver::jobs;
use crate::driver::options::Options;
use crate::front::c::read::Job;
use crate::front::ptx::{self, Ptx};
use crate::ir::target::Architecture;
use crate::ir::{List, Module};

#[derive(Default)]
pub struct Input {
    /// Sorted by path, then in the order of the variants, and then by architecture.
    pub jobs: Vec<Job>,
    /// By the path of a CUDA module.
    pub forms: Map<String, Form>,
    pub architectures: Vec<Architecture>,
    /// The PTX files that are modules of their own.
    pub ptx: Vec<Ptx>,
    pub binaries: Vec<Module>,
    /// The headers to embed even if nothing includes them.
    pub listed_headers: Vec<Arc<SourceFile>>,
    pub lists: Vec<List>,
}

/// Where a CUDA module's compiled form comes from.
pub enum Form {
    Beside(Ptx),
    /// With the index of its settings.
    Nvcc(usize),
}

/// Whatever cannot be read is left out, and reported in `disk.diagnostics`.
pub fn gather(options: &Options, disk: &mut Disk) -> Input {
    let mut input = Input::default();
    let mut sources = Vec::new();
    let mut errors = Vec::new();
    let (binaries, texts): (Vec<_>, Vec<_>) =
        walk::modules(options, disk).into_iter().partition(|(_, language)| *language == Language::SpirV);
    let binaries: Vec<_> = binaries.into_iter().map(|(location, _)| location).collect();
    for module in binaries::read_all(&binaries, options, disk) {
        input.binaries.extend(module.map_err(|error| errors.push(error)));
    }
    for (location, language) in texts {
        match disk.open(&location) {
            Ok(file) if language == Language::Ptx => {
                input.ptx.extend(ptx::parse(&file).map_err(|error| errors.push(error)))
            }
            Ok(file) => sources.push((file, language)),
            Err(error) => errors.push(error),
        }
    }
    sources.sort_by(|(a, _), (b, _)| a.key.cmp(&b.key));
    errors.extend(jobs::add_all(&sources, options, disk, &mut input).err());
    input.listed_headers = options
        .headers
        .iter()
        .filter_map(|path| disk.open_path(path).map_err(|error| errors.push(error)).ok())
        .collect();
    for path in &options.templates {
        input.lists.extend(template::read(path, &options.template_values, disk).map_err(|found| errors.extend(found)));
    }
    if errors.is_empty() {
        errors.extend(check_variants(options, &input.jobs));
    }
    disk.diagnostics.extend(errors);
    input
}

fn check_variants(options: &Options, jobs: &[Job]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (index, (module, variant)) in options.variants.iter().enumerate() {
        let name = &variant.name;
        if !jobs.iter().any(|job| job.file.key == *module) {
            let error = Diagnostic::error(match options.only_module {
                Some(_) => format!("there is no module `{module}`"),
                None => format!("the variant `{name}` is for `{module}`, but there is no such module"),
            });
            errors.push(error.help("name a module by its path below the kernel folder, such as `blas/gemm.cl`"));
        } else if options.variants[..index].iter().any(|(other, earlier)| other == module && earlier.name == *name) {
            errors.push(Diagnostic::error(format!("`{module}` has two variants called `{name}`")));
        }
    }
    errors
}
