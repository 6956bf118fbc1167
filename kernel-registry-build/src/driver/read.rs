//! From folders to modules: the front ends' phases, and the passes between them. Diagnostics gather in the disk's list.

use std::sync::{Arc, Mutex};

use kernel_registry::__private::Word;

use super::{Options, lists};
#[cfg(feature = "pipelines")]
use super::{
    classes::{self, Units},
    pipelines::Prepared,
};
use crate::base::{Diagnostic, Errors, Filter, Threads};
use crate::front::{FrontEnd, Host, Job, Sources, Unit};
use crate::host::{self, Disk, Tools};
use crate::ir::{Arg, Kernel, Module};
use crate::passes;

/// One language's share of a run.
pub struct Language<'a> {
    pub front_end: Box<dyn FrontEnd + 'a>,
    jobs: Vec<Job>,
    modules: Vec<Module>,
    #[cfg(feature = "pipelines")]
    units: Units,
}

pub fn plan<'a>(options: &'a Options, disk: &mut Disk, tools: &Tools) -> Result<Vec<Language<'a>>, Errors> {
    let (front_ends, mut locations) = (lists::front_ends(&options.front), options.locations.clone());
    let types = Vec::from_iter(front_ends.iter().map(|front_end| front_end.files()));
    locations.extensions.splice(..0, types.iter().map(|it| (it.extension.to_owned(), it.language)));
    let (found, mut sources) = (host::modules(&locations, disk), Sources(Vec::new()));
    let is_binary = |language| types.iter().any(|it| it.language == language && it.is_binary);
    let files =
        disk.open_modules(&Vec::from_iter(found.iter().map(|(path, language)| (&**path, is_binary(*language)))));
    for (file, (_, language)) in files.into_iter().zip(found) {
        sources.0.extend(file.map(|file| (file, language)).map_err(|error| disk.diagnostics.push(error)));
    }
    #[cfg(feature = "pipelines")]
    let units = classes::find(options, &mut sources, disk).map_err(|all| [errors(disk), all].concat())?;
    sources.0.sort_by(|(a, _), (b, _)| a.key.cmp(&b.key));
    if let Err(error) = locations.forced_includes.iter().try_for_each(|path| disk.force_include(path)) {
        return Err([errors(disk), vec![error]].concat());
    }
    let mut languages = Vec::new();
    for mut front_end in front_ends {
        let jobs = front_end.plan(&mut sources, tools).map_err(|error| disk.diagnostics.push(error));
        languages.push(Language {
            front_end,
            jobs: jobs.unwrap_or_default(),
            modules: Vec::new(),
            #[cfg(feature = "pipelines")]
            units: units.clone(),
        });
    }
    // An extension may name a language that is opt-in.
    if let Some((file, language)) = sources.0.iter().find(|(_, it)| types.iter().all(|on| on.language != *it)) {
        let (path, word) = (file.path.display(), language.word());
        let error = Diagnostic::error(format!("`{path}` is in a language that is not turned on"));
        disk.diagnostics.push(error.help(format!("call the builder's `{word}`, or give `--{word}` to the CLI")));
    }
    if errors(disk).is_empty() {
        disk.diagnostics.extend(check_variants(options, &languages));
    }
    Ok(languages)
}

fn check_variants(options: &Options, languages: &[Language<'_>]) -> Vec<Diagnostic> {
    let (variants, mut errors) = (&options.front.variants, Vec::new());
    for (index, (module, variant)) in variants.iter().enumerate() {
        let name = &variant.name;
        if !languages.iter().flat_map(|it| &it.jobs).any(|job| job.file.key == *module && job.variant.is_some()) {
            let error = Diagnostic::error(match options.locations.only_module {
                Some(_) => format!("there is no module `{module}`"),
                None => format!("the variant `{name}` is for `{module}`, but there is no such module"),
            });
            errors.push(error.help("name a module by its path below the kernel folder, such as `blas/gemm.cl`"));
        } else if variants[..index].iter().any(|(other, earlier)| other == module && earlier.name == *name) {
            errors.push(Diagnostic::error(format!("`{module}` has two variants called `{name}`")));
        }
    }
    errors
}

#[cfg_attr(not(feature = "pipelines"), expect(unused_variables))]
pub fn read(languages: &mut [Language<'_>], options: &Options, disk: &mut Disk) -> Result<(), Errors> {
    #[cfg(feature = "pipelines")]
    let prepared = prepare(languages, options, disk)?;
    let mut trial = disk.clone();
    read_modules(languages, &mut trial, Threads::All);
    // The first to ask for a header may decide its key. The result must not depend on which thread that was.
    if trial.keys.depends_on_order {
        read_modules(languages, disk, Threads::One);
    } else {
        *disk = trial;
    }
    let errors = errors(disk);
    if !errors.is_empty() {
        return Err(errors);
    }
    #[cfg(feature = "pipelines")]
    for (module, prepared) in languages.iter_mut().flat_map(|it| &mut it.modules).zip(prepared) {
        prepared.attach(module, &mut disk.diagnostics)?;
    }
    Ok(())
}

fn read_modules(languages: &mut [Language<'_>], disk: &mut Disk, threads: Threads) {
    let (earlier, mut diagnostics) = (disk.diagnostics.len(), Vec::new());
    disk.keys.depends_on_order = false;
    for Language { front_end, jobs, modules, .. } in languages {
        let (read, found) = front_end.read(jobs, Host { loader: &Mutex::new(&mut *disk), threads });
        *modules = read;
        diagnostics.extend(found);
    }
    disk.diagnostics[earlier..].sort_by_key(|warning| warning.span.as_ref().map(|span| span.file.key.clone()));
    disk.diagnostics.append(&mut diagnostics);
}

/// One for each job.
#[cfg(feature = "pipelines")]
fn prepare(languages: &mut [Language<'_>], options: &Options, disk: &mut Disk) -> Result<Vec<Prepared>, Errors> {
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    for Language { front_end, jobs, units, .. } in languages {
        for job in jobs {
            let prepared = front_end.target().map(|target| Prepared::new(job, target, units, options, disk));
            all.push(prepared.and_then(|it| it.map_err(|found| errors.extend(found)).ok()).unwrap_or_default());
        }
    }
    if errors.is_empty() { Ok(all) } else { Err(errors) }
}

/// Gives all modules, sorted by path and then in the order of their variants.
pub fn compile(
    languages: &mut [Language<'_>],
    options: &Options,
    disk: &mut Disk,
    tools: &mut Tools,
) -> Result<Vec<Module>, Errors> {
    let filter = Filter::new(&options.kernel_patterns)?;
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    for Language { front_end, jobs, modules, .. } in languages {
        for Module { kernels, pipelines, classes, .. } in modules.iter_mut() {
            // A plan, a chain and a class need all their kernels.
            let is_part = |arg: &Arc<Arg>| arg.extent.is_some() && !pipelines.is_empty() || arg.is_frame();
            let is_planned = |kernel: &Kernel| !classes.is_empty() || kernel.args.iter().any(is_part);
            kernels.retain(|kernel| filter.accepts(&kernel.name) || is_planned(kernel));
        }
        let mut modules = passes::merge(std::mem::take(modules));
        let jobs = jobs.chunk_by(|a, b| a.file.key == b.file.key && a.variant == b.variant);
        let mut units = Vec::from_iter(jobs.zip(&mut modules).map(|(jobs, module)| Unit { jobs, module }));
        front_end.compile(&mut units, &Mutex::new(&mut *disk), tools)?;
        for module in modules.iter_mut().filter(|module| module.compiled.entries.is_some()) {
            errors.extend(passes::bind(module).err());
            // Binding adds the entries that the source does not list.
            module.kernels.retain(|kernel| filter.accepts(&kernel.name) || kernel.address.is_some());
        }
        for module in &mut modules {
            disk.diagnostics.extend(passes::settle(module));
            module.compiled.record = module.compiled.is_fresh.then(|| passes::record::write(module));
        }
        all.append(&mut modules);
    }
    all.sort_by(|a, b| a.file.key.cmp(&b.file.key));
    disk.diagnostics.extend(passes::record::check(&all));
    if errors.is_empty() { Ok(all) } else { Err(errors) }
}

fn errors(disk: &Disk) -> Vec<Diagnostic> {
    disk.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect()
}
