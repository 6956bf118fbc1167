//! What happens to CUDA modules after they are read: one module is made of the readings for each architecture, template
//! instances are added, nvcc is run if asked for, and kernels are bound to their entries in the PTX.

mod address;
mod bind;
mod checks;
mod instances;
mod merge;
pub mod nvcc;
mod overload;

use std::sync::Arc;

use kernel_registry::Language;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::SourceFile;
use crate::driver::options::Options;
use crate::front::c::read::{Job, Reader};
use crate::front::ptx::Ptx;
use crate::host::nvcc::{Built, Task, build_all};
use crate::host::{Disk, Form, Input};
pub use crate::ir::target::Architecture;
use crate::ir::{Compiled, Module};

/// `modules` has one reading for each job. Gives the finished modules, and the directives that link a library.
pub fn finish(
    options: &Options,
    input: &Input,
    modules: Vec<Module>,
    is_wanted: &dyn Fn(&str) -> bool,
    disk: &mut Disk,
) -> Result<(Vec<Module>, Vec<String>), Vec<Diagnostic>> {
    let mut units = merge::merge(input.jobs.iter().zip(modules));
    instances::add_named(options, &mut units, disk).map_err(|error| vec![error])?;
    for (job, module) in units.iter_mut().filter(|(_, module)| module.language == Language::Cuda) {
        if options.bindings.cuda || matches!(input.forms.get(&job.file.key), Some(Form::Nvcc(_))) {
            module.compiled.checks = Some(SourceFile::in_memory("", checks::write(module)));
        }
    }

    let tasks: Vec<_> = units.iter().filter_map(|(job, module)| nvcc_task(job, module, options, input)).collect();
    let (built, links) = build_all(&tasks, options, &mut disk.watched)?;
    let mut built = built.into_iter();
    let mut errors = Vec::new();
    for (job, module) in &mut units {
        let outcome = match input.forms.get(&job.file.key) {
            Some(Form::Beside(ptx)) => attach(job, module, &[ptx], true, disk),
            Some(Form::Nvcc(_)) => built.next().map_or(Ok(()), |built| attach_built(job, module, built, disk)),
            None => continue,
        };
        errors.extend(outcome.err());
        module.kernels.retain(|kernel| is_wanted(&kernel.name) || kernel.address.is_some());
    }
    if errors.is_empty() { Ok((units.into_iter().map(|(_, module)| module).collect(), links)) } else { Err(errors) }
}

fn nvcc_task<'a>(job: &Job, module: &Module, options: &'a Options, input: &Input) -> Option<Task<'a>> {
    let Form::Nvcc(index) = input.forms.get(&job.file.key)? else { return None };
    let settings = &options.nvcc[*index];
    let source = module.program() + &checks::for_nvcc(module, !settings.is_library(), input.architectures.len());
    Some(Task {
        module: job.file.key.clone(),
        variant: module.variant.clone(),
        source,
        flags: job.setup.flags.clone(),
        settings,
        architectures: input.architectures.clone(),
    })
}

fn attach_built(job: &Job, module: &mut Module, built: Built, disk: &mut Disk) -> Result<(), Diagnostic> {
    let mut all = built.ptx.iter().map(crate::front::ptx::parse).collect::<Result<Vec<_>, _>>()?;
    all.sort_by_key(|ptx| ptx.architecture);
    attach(job, module, &all.iter().collect::<Vec<_>>(), !built.is_library, disk)?;
    if built.is_library || built.fatbin.is_some() {
        module.compiled.ptx.clear();
    }
    module.compiled.fatbin = built.fatbin.map(Arc::from);
    Ok(())
}

fn attach(
    job: &Job,
    module: &mut Module,
    all: &[&Ptx],
    has_instances: bool,
    disk: &mut Disk,
) -> Result<(), Diagnostic> {
    let mut names = bind::instance_names(all);
    names.retain(|name| module.kernels.iter().any(|kernel| name.split('<').next() == Some(&kernel.name)));
    let instances = if names.is_empty() { Vec::new() } else { Reader::new(job.target, disk).instances(job, &names)? };
    bind::bind(module, all, &names.into_iter().zip(instances).collect(), has_instances)?;
    module.hash = all.iter().fold(module.hash, |hash, ptx| crate::base::hash::mix(hash, ptx.file.hash));
    module.compiled = Compiled { checks: module.compiled.checks.take(), ..Compiled::from_ptx(all) };
    bind::name_c_variables(module);
    Ok(())
}
