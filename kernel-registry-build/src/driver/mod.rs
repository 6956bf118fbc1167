//! One run, from folders to a checked model. It stops between phases once errors have gathered.

mod build_script;
mod changes;
mod checked;
#[cfg(feature = "pipelines")]
mod classes;
mod headers;
mod lists;
#[cfg(feature = "pipelines")]
mod pipelines;
#[cfg(feature = "nvcc")]
mod ptx;
mod read;
mod reload;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use build_script::{cuda_architectures, generate};
pub use checked::Checked;
pub use lists::Product;
#[cfg(feature = "nvcc")]
pub use ptx::recorded_ptx;
pub use reload::reload;

use crate::base::{Diagnostic, Errors, Levels, Opened, Patterns, SourceFile, group, hash, limits};
use crate::host::{self, Depfile, Disk, Tools, Writer};
use crate::ir::Model;
use crate::passes::{abridge, blocks, check, contracts, families, read_only};
use crate::{back, front};

/// What a build script asked for. Nothing is checked until it is used.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub locations: host::Locations,
    pub front: front::Settings,
    pub back: back::Settings,
    pub kernel_patterns: Patterns,
    /// Whether shaders get launchers.
    pub binds_blocks: bool,
    pub read_only: Vec<read_only::Rule>,
    pub contracts: contracts::Settings,
    pub families: families::Settings,
    pub pipelines: bool,
    /// Each with the language that it is translated to.
    #[cfg(feature = "pipelines")]
    pub classes: Vec<(String, kernel_registry::Language)>,
    pub minify: bool,
    pub levels: Levels,
    pub out_dir: Option<PathBuf>,
    pub depfile: Option<PathBuf>,
    #[cfg(feature = "cc")]
    pub links_c_table: bool,
    pub is_build_script: bool,
    /// Whether `DOCS_RS` is set, in a build script.
    pub is_docs_build: bool,
}

/// Also gives the disk, which knows what the outcome depends on.
pub fn run(options: &Options) -> (Result<Checked, Errors>, Disk) {
    let mut disk = Disk::new(&options.locations);
    // Nested input is read by recursion, and the caller's stack may be as small as 1 MiB.
    let outcome = std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(limits::STACK_SIZE)
            .spawn_scoped(scope, || phases(options, &mut disk));
        let worker = worker.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    (outcome, disk)
}

fn phases(options: &Options, disk: &mut Disk) -> Result<Checked, Errors> {
    let name = host::files::file_stem(options.back.name(), "a registry")?;
    let mut tools = Tools {
        stem: options.out_dir.as_ref().map(|out_dir| out_dir.join(name)),
        target: options.front.target.clone(),
        is_docs_build: options.is_docs_build,
        ..Tools::default()
    };
    let mut languages = read::plan(options, disk, &tools)?;
    let listed_headers = open_all(&options.locations.headers, disk, Disk::open_header);
    let templates = open_all(&options.back.c.templates, disk, Disk::open_path);
    read::read(&mut languages, options, disk)?;
    let modules = read::compile(&mut languages, options, disk, &mut tools);
    disk.named.extend(tools.watched);
    disk.diagnostics.extend(tools.warnings);
    let mut modules = modules?;
    if options.binds_blocks || options.contracts.is_on {
        blocks::bind(&mut modules);
    }
    read_only::mark(&mut modules, &options.read_only)?;
    if options.contracts.is_on {
        contracts::attach(&mut modules, &options.contracts)?;
    }

    let files = headers::files(&modules, listed_headers);
    let template_headers = if templates.is_empty() { Vec::new() } else { headers::under_one_path(&files, disk) };
    let headers = headers::under_each_path(&files, disk);
    let mut model = Model { modules, families: Vec::new(), headers, templates, template_headers };
    if options.families.is_on {
        model.families = families::find(&model, &options.families)?;
    }
    abridge(&mut model);
    for back_end in lists::back_ends(Product::Registry) {
        back_end.check(&model, &options.back)?;
    }
    if options.minify {
        front::c::minify(&mut model, languages.iter().filter_map(|it| Some(it.front_end.target()?.dialect)).collect());
    }
    let warnings = group([std::mem::take(&mut disk.diagnostics), check::warnings(&model)].concat(), &options.levels);
    let denied: Vec<_> = warnings.iter().filter(|group| group.denied).map(|group| group.diagnostic()).collect();
    if !denied.is_empty() {
        return Err(denied);
    }
    let writer = Writer {
        name: name.to_owned(),
        depfile: options.depfile.as_ref().map(|path| Depfile::new(path, disk.watched())),
        inputs: disk.inputs(),
        templates: model.templates.clone(),
        builder: hash::mix_str(0, &format!("{options:?}")),
        is_build_script: options.is_build_script,
    };
    Ok(Checked { model, warnings, settings: options.back.clone(), links: tools.links, writer })
}

fn open_all(paths: &[PathBuf], disk: &mut Disk, open: fn(&mut Disk, &Path) -> Opened) -> Vec<Arc<SourceFile>> {
    paths.iter().filter_map(|path| open(disk, path).map_err(|error| disk.diagnostics.push(error)).ok()).collect()
}
