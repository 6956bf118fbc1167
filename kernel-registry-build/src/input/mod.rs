//! The reading end: folders and files on disk become a sorted list of jobs, and a loader for their includes.

mod disk;
mod filter;
mod keys;
mod setup;
mod text;
mod walk;

use std::sync::Arc;

pub use disk::Disk;
pub use filter::Filter;
pub use walk::{is_cache, is_hidden};

use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::read::Job;
use crate::source::SourceFile;
use crate::target::Target;

pub struct Input {
    pub jobs: Vec<Job>,
    /// The headers to embed even if nothing includes them.
    pub listed_headers: Vec<Arc<SourceFile>>,
}

/// Whatever cannot be read is left out, and reported in `disk.diagnostics`.
pub fn gather(options: &Options, disk: &mut Disk) -> Input {
    let found = walk::modules(options, disk);
    let mut diagnostics = Vec::new();
    let mut keep = |error: Diagnostic| diagnostics.push(error);
    let includes = setup::forced_includes(options, disk).map_err(&mut keep).unwrap_or_else(|()| setup::no_includes());
    let plain = setup::setup(options, None, &includes).map_err(&mut keep);

    let mut jobs = Vec::new();
    for (location, language) in &found {
        let Ok(file) = disk.open(location).map_err(&mut keep) else { continue };
        let target = Target::new(*language, options.target.as_deref());
        let variants: Vec<_> = options.variants.iter().filter(|(module, _)| *module == file.key).collect();
        for (_, variant) in &variants {
            let setup = setup::setup(options, Some(variant), &includes).map_err(&mut keep);
            jobs.extend(setup.map(|setup| Job {
                file: file.clone(),
                target,
                variant: Some(variant.name.clone()),
                setup,
            }));
        }
        if variants.is_empty() {
            jobs.extend(plain.clone().map(|setup| Job { file, target, variant: None, setup }));
        }
    }
    jobs.sort_by(|a, b| a.file.key.cmp(&b.file.key));
    let listed_headers =
        options.headers.iter().filter_map(|path| disk.open_path(path).map_err(&mut keep).ok()).collect();
    if diagnostics.is_empty() {
        diagnostics.extend(check_variants(options, &jobs));
    }
    disk.diagnostics.extend(diagnostics);
    Input { jobs, listed_headers }
}

fn check_variants(options: &Options, jobs: &[Job]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (index, (module, variant)) in options.variants.iter().enumerate() {
        let name = &variant.name;
        if !jobs.iter().any(|job| job.file.key == *module) {
            let error =
                Diagnostic::error(format!("the variant `{name}` is for `{module}`, but there is no such module"));
            errors.push(error.help("name a module by its path below the kernel folder, such as `blas/gemm.cl`"));
        } else if options.variants[..index].iter().any(|(other, earlier)| other == module && earlier.name == *name) {
            errors.push(Diagnostic::error(format!("`{module}` has two variants called `{name}`")));
        }
    }
    errors
}
