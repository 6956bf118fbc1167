//! One run, from folders to a checked model. It stops between phases once errors have gathered.

mod headers;
pub mod jobs;
pub mod options;
#[cfg(feature = "pipelines")]
mod pipelines;
mod reload;

use std::path::PathBuf;

pub use reload::reload;

use crate::Catalog;
use crate::Error;
use crate::base::diagnostic::{self, Diagnostic};
use crate::base::hash::Set;
use crate::base::limits;
use crate::driver::options::Options;
use crate::front::c::program;
use crate::front::c::read::{Job, Reader};
use crate::front::cuda;
use crate::front::ptx;
use crate::host::depfile::Depfile;
use crate::host::{self, Disk, Filter};
use crate::ir::{Kernel, Model, Module};
use crate::passes::check;

pub struct Outcome {
    pub catalog: Result<Catalog, Error>,
    pub watched: Set<PathBuf>,
}

pub fn run(options: &Options) -> Outcome {
    let mut disk = Disk::new(options);
    // Nested input is read by recursion, and the caller's stack may be as small as 1 MiB.
    let catalog = std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(limits::STACK_SIZE)
            .spawn_scoped(scope, || catalog(options, &mut disk));
        let worker = worker.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    Outcome { catalog, watched: disk.watched }
}

fn catalog(options: &Options, disk: &mut Disk) -> Result<Catalog, Error> {
    let name = check::registry_name(options.name.as_deref())?;
    let kernel_filter = Filter::new(&options.kernel_patterns)?;
    let mut input = host::gather(options, disk);
    let (mut modules, mut warnings) = read_sources(options, &mut input.jobs, disk)?;
    keep_kernels(&mut modules, &kernel_filter);
    let (mut modules, links) = cuda::finish(options, &input, modules, &|name| kernel_filter.accepts(name), disk)
        .map_err(|errors| Error::new(&errors))?;
    input.binaries.extend(input.ptx.iter().map(ptx::module));
    keep_kernels(&mut input.binaries, &kernel_filter);
    modules.append(&mut input.binaries);
    modules.sort_by(|a, b| a.file.key.cmp(&b.file.key));

    let files = headers::files(&modules, input.listed_headers);
    let mut model = Model {
        modules,
        headers: headers::under_each_path(&files, disk),
        bindings: options.bindings.clone(),
        list_headers: if input.lists.is_empty() { Vec::new() } else { headers::under_one_path(&files, disk) },
        lists: input.lists,
        c_prefix: options.c_prefix.clone(),
    };
    check::mappings(&model)?;
    check::c_files(&model, &name)?;
    if options.minify {
        program::minify(&mut model);
    }
    warnings.extend(check::warnings(&model));
    let warnings = diagnostic::group(warnings, &options.levels);
    let denied: Vec<_> = warnings.iter().filter(|group| group.denied).map(|group| group.diagnostic()).collect();
    let depfile = options.depfile.as_ref().map(|path| Depfile::new(path, disk));
    if denied.is_empty() { Ok(Catalog { name, model, warnings, links, depfile }) } else { Err(Error::new(&denied)) }
}

/// A module for each job, and all warnings so far.
fn read_sources(options: &Options, jobs: &mut [Job], disk: &mut Disk) -> Result<(Vec<Module>, Vec<Diagnostic>), Error> {
    let filter = Filter::new(&options.constant_patterns)?;
    let is_constant = |name: &str| filter.accepts(name);
    let constants = (!options.constant_patterns.include.is_empty()).then_some(&is_constant as &dyn Fn(&str) -> bool);
    #[cfg(feature = "pipelines")]
    let generated = if options.pipelines { pipelines::generate(jobs, disk)? } else { Vec::new() };
    let (mut modules, mut found) = read_all(jobs, constants, disk);
    let mut diagnostics = std::mem::take(&mut disk.diagnostics);
    diagnostics.append(&mut found);
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.into_iter().partition(Diagnostic::is_error);
    if !errors.is_empty() {
        return Err(Error::new(&errors));
    }
    modules.sort_by(|a, b| a.file.key.cmp(&b.file.key));
    #[cfg(feature = "pipelines")]
    pipelines::attach(generated, &mut modules)?;
    Ok((modules, warnings))
}

fn read_all(jobs: &[Job], constants: Option<&dyn Fn(&str) -> bool>, disk: &mut Disk) -> (Vec<Module>, Vec<Diagnostic>) {
    let (mut modules, mut diagnostics) = (Vec::new(), Vec::new());
    let mut targets: Vec<_> = jobs.iter().map(|job| job.target).collect();
    targets.sort_by_key(|target| target.is_cuda());
    targets.dedup();
    for target in targets {
        let mut reader = Reader::new(target, disk);
        for job in jobs.iter().filter(|job| job.target == target) {
            match reader.module(job, constants) {
                Ok((module, found)) => {
                    modules.push(module);
                    diagnostics.extend(found);
                }
                Err(error) => diagnostics.push(error),
            }
            // A header that is beyond that limit would cost each of its modules seconds.
            if reader.is_exhausted() && diagnostics.last().is_some_and(Diagnostic::is_error) {
                return (modules, diagnostics);
            }
        }
    }
    (modules, diagnostics)
}

fn keep_kernels(modules: &mut [Module], filter: &Filter) {
    for Module { kernels, pipelines, .. } in modules {
        // A plan needs all its kernels.
        let is_planned = |kernel: &Kernel| !pipelines.is_empty() && kernel.args.iter().any(|arg| arg.extent.is_some());
        kernels.retain(|kernel| filter.accepts(&kernel.name) || is_planned(kernel));
    }
}
