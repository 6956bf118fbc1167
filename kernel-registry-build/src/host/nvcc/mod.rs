//! The nvcc commands for each module and each library.

mod cache;
mod flags;
mod toolkit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

pub use self::flags::arguments;
use self::toolkit::Toolkit;
use super::{Tools, files};
use crate::base::{Diagnostic, SourceFile, Threads, hash};
use crate::ir::{Architecture, Artifact, Built, Task, architecture_named};

/// One module in its own folder, where nvcc runs, so that no absolute path gets into the result.
struct Unit<'a> {
    task: &'a Task,
    flags: Vec<String>,
    folder: PathBuf,
    /// The source's name without `.cu`. Unnamed namespaces are told apart by it when objects are linked.
    stem: String,
}

pub fn compile(tasks: &[Task], tools: &mut Tools) -> Result<Vec<Built>, Vec<Diagnostic>> {
    let home = work_folder(tools)?;
    let _turn = super::lock::folder(&home);
    let toolkit = Toolkit::find(tools.target.as_deref(), &home)?;
    let units: Vec<_> = tasks.iter().map(|task| Unit::new(task, &toolkit, &home)).collect();
    let results = Threads::All.map(units.len(), || |index| units[index].build(&toolkit));
    let errors: Vec<_> = results.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let (built, headers): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    let system = [toolkit.home().unwrap_or_else(|| "/usr".into()), "/usr".into()];
    let is_own = |header: &PathBuf| !system.iter().any(|folder| header.starts_with(folder));
    tools.watched.extend(headers.into_iter().flatten().filter(is_own));
    tools.watched.extend(units.iter().flat_map(|unit| cache::include_dirs(&unit.flags)).filter(is_own));
    for stale in home.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        if cache::is_ours(&stale) && !units.iter().any(|unit| unit.folder == stale) {
            let _ = fs::remove_dir_all(stale);
        }
    }
    tools.links = link(&units, &toolkit, &home)?;
    Ok(built)
}

/// What a word such as `all` stands for, by the steps that nvcc would take for it.
pub fn architectures(word: &str, tools: &Tools) -> Result<Vec<Architecture>, Diagnostic> {
    let home = work_folder(tools)?;
    let mut command = Toolkit::find(tools.target.as_deref(), &home)?.command();
    let flag = format!("-arch={word}");
    let steps = run(command.current_dir(&home).args(["--dryrun", "-fatbin", &flag, "any.cu"]), &format!("for {flag}"))?;
    let names = steps.split("-arch compute_").skip(1).filter_map(|rest| rest.split_whitespace().next());
    Ok(names.filter_map(architecture_named).collect())
}

fn work_folder(tools: &Tools) -> Result<PathBuf, Diagnostic> {
    let folder = tools.folder.as_ref().ok_or_else(|| {
        Diagnostic::error("nvcc needs a folder to work in").help("outside a build script, call `.out_dir(…)`")
    })?;
    fs::create_dir_all(folder).and_then(|()| std::path::absolute(folder)).map_err(|error| cannot_use(folder, &error))
}

impl<'a> Unit<'a> {
    fn new(task: &'a Task, toolkit: &Toolkit, home: &Path) -> Self {
        let flags = absolute_include_dirs(&task.flags);
        let name = hash::mix_str(hash::mix_str(0, &task.module), task.variant.as_deref().unwrap_or_default());
        let settings = format!("{name} {:?} {:?} {flags:?} {}", task.artifact, task.architectures, toolkit.identity);
        let key = hash::mix_str(hash::mix_str(cache::findable_headers(&flags), &task.source), &settings);
        Self { task, flags, folder: home.join(format!("{key:016x}")), stem: format!("m{name:016x}") }
    }

    /// Also gives the headers that nvcc read.
    fn build(&self, toolkit: &Toolkit) -> Result<(Built, Vec<PathBuf>), Diagnostic> {
        let headers = match cache::valid_headers(&self.folder) {
            Some(headers) => headers,
            None => self.compile(toolkit)?,
        };
        Ok((self.collect().map_err(|error| cannot_use(&self.folder, &error))?, headers))
    }

    fn compile(&self, toolkit: &Toolkit) -> Result<Vec<PathBuf>, Diagnostic> {
        let (source, io_fault) = (format!("{}.cu", self.stem), |error| cannot_use(&self.folder, &error));
        let _ = fs::remove_dir_all(&self.folder);
        fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(self.folder.join(&source), &self.task.source))
            .map_err(io_fault)?;
        let mut rules = String::new();
        for arguments in self.invocations(toolkit) {
            let mut command = toolkit.command();
            command.current_dir(&self.folder).args(arguments).args(&self.flags);
            run(command.args(["-MD", "-MF", "rules.d", &source]), &self.task.module)?;
            rules += &fs::read_to_string(self.folder.join("rules.d")).map_err(io_fault)?;
        }
        // What `--keep` leaves is tens of megabytes.
        for path in self.folder.read_dir().map_err(io_fault)?.flatten().map(|entry| entry.path()) {
            if !["cu", "ptx", "fatbin", "o"].iter().any(|kept| path.extension() == Some(kept.as_ref())) {
                let _ = fs::remove_file(path);
            }
        }
        cache::stamp(&self.folder, &rules).map_err(io_fault)
    }

    /// A fatbin or an object is made in one run, which `--keep` makes leave its PTX behind for binding.
    fn invocations(&self, toolkit: &Toolkit) -> Vec<Vec<String>> {
        let (stem, architectures) = (&self.stem, self.task.architectures.iter());
        let words = |text: String| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let mode = match self.task.artifact {
            Artifact::Ptx => {
                return architectures.map(|it| words(format!("-ptx -arch=compute_{it} -o {stem}.{it}.ptx"))).collect();
            }
            Artifact::Fatbin => format!("-fatbin -o {stem}.fatbin"),
            Artifact::Library(_) => {
                format!("-c -o {stem}.o -Xcompiler={}", if toolkit.is_windows() { "/MD" } else { "-fPIC" })
            }
        };
        let code = |it: &Architecture| {
            // nvcc refuses machine code for both `sm_100` and `sm_100f`, and the latter runs wherever the former does.
            let is_family = |other: &Architecture| other.number() == it.number() && other.suffix() == Some('f');
            let is_covered = it.suffix().is_none() && self.task.architectures.iter().any(is_family);
            let machine_code = if is_covered { String::new() } else { format!("sm_{it},") };
            format!(" -gencode=arch=compute_{it},code=[{machine_code}compute_{it}]")
        };
        let codes: String = architectures.map(code).collect();
        vec![words(format!("{mode} --keep{codes}"))]
    }

    fn collect(&self) -> io::Result<Built> {
        let paths = self.folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()?;
        let read = |path: &PathBuf| {
            let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
            Ok(SourceFile::new(self.task.module.clone(), path.clone(), 0, text))
        };
        let ptx = paths.iter().filter(|path| path.extension() == Some("ptx".as_ref()));
        let ptx = ptx.map(read).collect::<io::Result<_>>()?;
        let fatbin = (self.task.artifact == Artifact::Fatbin)
            .then(|| fs::read(self.folder.join(format!("{}.fatbin", self.stem))));
        Ok(Built { ptx, fatbin: fatbin.transpose()? })
    }
}

/// nvcc does not run in the package's folder, which a relative `-I` is meant from.
fn absolute_include_dirs(flags: &[String]) -> Vec<String> {
    let absolute = |path: &str| std::path::absolute(path).map_or(path.to_owned(), |path| path.display().to_string());
    let before = [""].into_iter().chain(flags.iter().map(String::as_str));
    let convert = |(flag, before): (&String, &str)| match flag.strip_prefix("-I") {
        _ if matches!(before, "-I" | "-isystem" | "--include-path" | "--system-include") => absolute(flag),
        Some(path) if !path.is_empty() => format!("-I{}", absolute(path)),
        _ => flag.clone(),
    };
    flags.iter().zip(before).map(convert).collect()
}

/// Archives each library's objects, and gives the directives that link them.
fn link(units: &[Unit<'_>], toolkit: &Toolkit, home: &Path) -> Result<Vec<String>, Diagnostic> {
    let mut libraries = BTreeMap::<&str, Vec<PathBuf>>::new();
    for unit in units {
        if let Artifact::Library(name) = &unit.task.artifact {
            libraries.entry(name).or_default().push(unit.folder.join(format!("{}.o", unit.stem)));
        }
    }
    let mut links = Vec::new();
    for (name, objects) in &libraries {
        let name = files::file_stem(name, "a library")?;
        let archive = home.join(if toolkit.is_windows() { format!("{name}.lib") } else { format!("lib{name}.a") });
        let _ = fs::remove_file(&archive);
        run(toolkit.command().args(["-lib", "-o"]).arg(&archive).args(objects), &format!("the library {name}"))?;
        links.push(format!("rustc-link-lib=static={name}"));
    }
    if !links.is_empty() {
        links.push(format!("rustc-link-search=native={}", home.display()));
        links.extend(toolkit.runtime_links());
    }
    Ok(links)
}

/// Gives what it printed.
fn run(command: &mut Command, what: &str) -> Result<String, Diagnostic> {
    let output = command.output().map_err(|error| Diagnostic::error(format!("cannot run nvcc for {what}: {error}")))?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        return Ok(said);
    }
    let mut error = Diagnostic::error(format!("nvcc cannot compile {what}\n{}", said.trim_end()));
    error.notes.push(format!("the command was {command:?}"));
    Err(error)
}

fn cannot_use(folder: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot work in `{}`: {error}", folder.display()))
}
