//! Running nvcc: to learn what flags mean to it, and for each module and each library.

mod arguments;
mod cache;
mod flags;
mod folders;
mod link;
mod messages;
mod prelude;
mod steps;
mod toolkit;
mod unit;
mod words;

use std::path::{Path, PathBuf};

use self::flags::HostCompiler;
pub use self::toolkit::Toolkit;
use self::unit::{Outcome, Unit};
use super::Tools;
use super::compiler::{self, cannot_use};
use crate::base::Diagnostic;
use crate::ir::nvcc::{Argument, Built, Flags, Task};
use crate::ir::{Architecture, architecture_named};

pub fn compile(tasks: &[Task], tools: &mut Tools) -> Result<Vec<Built>, Vec<Diagnostic>> {
    let home = work_folder(tools)?;
    let _turn = super::lock::folder(&home);
    let (toolkit, names) = (toolkit(tools, &home)?.clone(), prelude::Names::default());
    let units: Vec<_> = tasks.iter().map(|task| Unit::new(task, &toolkit, &home)).collect();
    let results = compiler::build_all(&units, |unit| unit.build(&names))?;
    let mut all = Vec::new();
    for (Task { flags, .. }, Outcome { built, headers, warnings }) in tasks.iter().zip(results) {
        let homes = Vec::from_iter(flags.toolkit.iter().flat_map(|facts| &facts.homes));
        let is_own = |path: &PathBuf| !path.starts_with("/usr") && !homes.iter().any(|home| path.starts_with(home));
        tools.watched.extend(headers.into_iter().chain(folders::searched(flags)).filter(is_own));
        tools.watched.extend(flags.options_files.iter().cloned());
        tools.warnings.extend(warnings);
        all.push(built);
    }
    compiler::remove_stale(&home, |path| cache::is_ours(path) && !units.iter().any(|unit| unit.folder == path));
    tools.links = link::libraries(&units, &toolkit, &home, &mut tools.warnings)?;
    Ok(all)
}

pub fn flags(arguments: &[Argument], module: &str, tools: &Tools) -> Result<Flags, Diagnostic> {
    let is_msvc = tools.target.as_ref().map_or(cfg!(windows), |triple| triple.contains("windows"));
    let mut flags = flags::parse(arguments, if is_msvc { HostCompiler::Msvc } else { HostCompiler::Gnu })?;
    if !tools.is_docs_build {
        // With `--keep` the steps name no temporary file, and so are the same each time.
        let given = [arguments::general(&flags), vec!["--keep".into(), "-Wno-deprecated-gpu-targets".into()]].concat();
        let steps = dry_run(&given, &flags, module, tools)?;
        flags.standard = flags.standard.or(steps::standard(&steps).filter(|year| year != "17"));
        flags.toolkit = Some(steps::facts(&steps));
    }
    Ok(flags)
}

/// What a word such as `all` stands for, by the steps that nvcc would take for it.
pub fn architectures(word: &str, flags: &Flags, tools: &Tools) -> Result<Vec<Architecture>, Diagnostic> {
    let flag = format!("-arch={word}");
    let steps = dry_run(std::slice::from_ref(&flag), flags, &format!("for {flag}"), tools)?;
    let names = steps.split("-arch compute_").skip(1).filter_map(|rest| rest.split_whitespace().next());
    Ok(names.filter_map(architecture_named).collect())
}

fn dry_run(arguments: &[String], flags: &Flags, what: &str, tools: &Tools) -> Result<String, Diagnostic> {
    let home = work_folder(tools)?;
    let mut command = toolkit(tools, &home)?.command(flags);
    toolkit::run(command.current_dir(&home).args(arguments).args(["--dryrun", "-fatbin", "any.cu"]), what)
}

fn toolkit<'a>(tools: &'a Tools, home: &Path) -> Result<&'a Toolkit, Diagnostic> {
    tools.toolkit.get_or_init(|| Toolkit::find(tools.target.as_deref(), home)).as_ref().map_err(Clone::clone)
}

fn work_folder(tools: &Tools) -> Result<PathBuf, Diagnostic> {
    let folder = tools.folder("nvcc").ok_or_else(|| {
        Diagnostic::error("nvcc needs a folder to work in").help("outside a build script, call `.out_dir(…)`")
    })?;
    compiler::work_folder(&folder)
}
