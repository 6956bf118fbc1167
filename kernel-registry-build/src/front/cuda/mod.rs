//! CUDA C++. A module is read for each architecture, and may have a compiled form: PTX beside it, or what nvcc makes.

mod address;
mod architectures;
mod checks;
mod compiled;
mod dialect;
mod flags;
mod host;
mod instances;
mod nvcc;
mod types;

pub use dialect::DIALECT;
use kernel_registry::Language;
pub use nvcc::Nvcc;

use super::c::{self, Reader, Target};
use super::ptx::{self, Ptx};
use super::{CommandLine, FileType, FrontEnd, Host, Job, Sources, Unit};
use crate::base::{Diagnostic, Errors, Filter, Loader, Map, SourceFile};
use crate::ir::{Artifact, Compiler, Module, Task};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub architectures: Vec<String>,
    /// `CUDA_COMPUTE_CAP`, in a build script.
    pub compute_cap: Option<String>,
    pub probes_gpu: bool,
    pub instances: Vec<String>,
    pub nvcc: Vec<Nvcc>,
    /// Whether launchers will have NVRTC confirm the bindings.
    pub confirms_at_run_time: bool,
    /// Whether the host functions of all modules are wanted, as for JSON.
    pub lists_host_functions: bool,
    /// Whether those of static libraries are to be declared in Rust.
    pub declares_host_functions: bool,
}

pub struct Cuda<'a> {
    settings: &'a super::Settings,
    target: Target,
    /// By the path of a module.
    forms: Map<String, Form>,
}

/// Where a module's compiled form comes from.
enum Form {
    Beside(Ptx),
    Nvcc(Artifact),
}

impl<'a> Cuda<'a> {
    pub fn new(settings: &'a super::Settings) -> Self {
        let target = Target::of_host(&DIALECT, settings.target.as_deref());
        Self { settings, target, forms: Map::default() }
    }

    fn task(&self, jobs: &[Job], module: &Module) -> Option<Task> {
        let (job, architectures) = (&jobs[0], Vec::from_iter(jobs.iter().filter_map(|job| job.architecture)));
        let Form::Nvcc(artifact) = self.forms.get(&job.file.key)? else { return None };
        let given = &job.command_line.flags;
        Some(Task {
            module: job.file.key.clone(),
            variant: job.variant.clone(),
            source: module.program() + &checks::for_nvcc(module, !artifact.is_library(), &architectures),
            // PTX is made in one run for each architecture.
            flags: if *artifact == Artifact::Ptx { flags::others(given) } else { given.clone() },
            architectures,
            artifact: artifact.clone(),
        })
    }
}

impl FrontEnd for Cuda<'_> {
    fn files(&self) -> FileType {
        FileType { language: Language::Cuda, extension: "cu", is_binary: false }
    }

    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn plan(&mut self, sources: &mut Sources, compiler: &dyn Compiler) -> Result<Vec<Job>, Diagnostic> {
        let rules = self.settings.cuda.nvcc.iter().map(Rule::new).collect::<Result<Vec<_>, _>>()?;
        let (files, mut jobs) = (sources.take(Language::Cuda), Vec::new());
        if files.is_empty() {
            return Ok(jobs);
        }
        check_triple(self.settings.target.as_deref())?;
        let (chosen, mut by_flags) = (architectures::chosen(self.settings, compiler)?, Map::default());
        for file in &files {
            let variants = Job::for_each_variant(file, self.settings);
            // PTX beside a module with variants could be that of any of them, and so stays a module of its own.
            let beside =
                variants[0].variant.is_none().then(|| sources.take_beside(file, "ptx", Language::Ptx)).flatten();
            let (mut flags, mut artifact, mut of_ptx) = (CommandLine::default(), None, None);
            if let Some(rule) = rules.iter().find(|rule| rule.paths.accepts(&file.key)) {
                rule.flags.iter().filter(|(paths, _)| paths.accepts(&file.key)).for_each(|(_, flag)| flags.push(flag));
                self.forms.insert(file.key.clone(), Form::Nvcc(rule.artifact.clone()));
                artifact = Some(rule.artifact);
            } else if let Some(beside) = beside {
                let ptx = ptx::parse(&beside)?;
                of_ptx = Some(vec![ptx.architecture]);
                self.forms.insert(file.key.clone(), Form::Beside(ptx));
            }
            for job in variants {
                let job = Job { command_line: flags.followed_by(&job.command_line), ..job };
                let key = (job.command_line.flags.clone(), artifact);
                if of_ptx.is_none() && !by_flags.contains_key(&key) {
                    by_flags.insert(key.clone(), architectures::of_module(&chosen, &key.0, artifact, compiler)?);
                }
                let all: &Vec<_> = of_ptx.as_ref().unwrap_or_else(|| &by_flags[&key]);
                let together = if artifact.is_some_and(|it| *it != Artifact::Ptx) { &all[..] } else { &[] };
                for &architecture in all {
                    let predefined = architectures::macros(architecture, together);
                    jobs.push(Job { architecture: Some(architecture), predefined, ..job.clone() });
                }
            }
        }
        Ok(jobs)
    }

    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        let (mut modules, diagnostics) = c::read(self.target, self.settings, jobs, host);
        for (job, module) in jobs.iter().zip(&mut modules) {
            job.architecture.into_iter().for_each(|architecture| module.mark(architecture));
        }
        (modules, diagnostics)
    }

    fn compile(&self, units: &mut [Unit<'_>], loader: &dyn Loader, nvcc: &mut dyn Compiler) -> Result<(), Errors> {
        let mut reader = Reader::new(self.target, self.settings, loader);
        instances::add_named(&self.settings.cuda.instances, units, &mut reader)?;
        for (_, module) in units.iter_mut().filter(|_| self.settings.cuda.declares_host_functions) {
            let form = self.forms.get(&module.file.key);
            module.compiled.declares_host_functions = matches!(form, Some(Form::Nvcc(kind)) if kind.is_library());
        }
        let is_wanted =
            |unit: &&mut Unit<'_>| self.settings.cuda.lists_host_functions || unit.1.compiled.declares_host_functions;
        host::add(units.iter_mut().filter(is_wanted).collect(), self.target, self.settings, loader);
        for (jobs, module) in units.iter_mut() {
            if self.settings.cuda.confirms_at_run_time
                || matches!(self.forms.get(&jobs[0].file.key), Some(Form::Nvcc(_)))
            {
                module.compiled.checks = Some(SourceFile::in_memory("", checks::write(module)));
            }
        }
        let tasks: Vec<_> = units.iter().filter_map(|(jobs, module)| self.task(jobs, module)).collect();
        let (mut built, mut errors) = (nvcc.compile(&tasks)?.into_iter(), Vec::new());
        for unit in units {
            let outcome = match self.forms.get(&unit.1.file.key) {
                Some(Form::Beside(ptx)) => Some(compiled::attach(unit, &[ptx], true, &mut reader)),
                Some(Form::Nvcc(kind)) => built.next().map(|it| compiled::attach_built(unit, it, kind, &mut reader)),
                None => None,
            };
            errors.extend(outcome.and_then(Result::err));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

/// One `Nvcc` with its patterns compiled.
struct Rule<'a> {
    artifact: &'a Artifact,
    paths: Filter,
    flags: Vec<(Filter, &'a str)>,
}

impl<'a> Rule<'a> {
    fn new(Nvcc { artifact, paths, flags }: &'a Nvcc) -> Result<Self, Diagnostic> {
        let flags = flags.iter().map(|(pattern, flag)| Ok((Filter::any_of(std::slice::from_ref(pattern))?, &**flag)));
        Ok(Self { artifact, paths: Filter::any_of(paths)?, flags: flags.collect::<Result<_, Diagnostic>>()? })
    }
}

/// A lone word, such as `windows` or `sm_80`, would pass for a 32-bit target and give wrong sizes.
fn check_triple(triple: Option<&str>) -> Result<(), Diagnostic> {
    match triple {
        Some(word) if !word.contains('-') => Err(Diagnostic::error(format!("{word:?} is no Rust target triple"))
            .help("give the host's, such as `x86_64-unknown-linux-gnu`, to `.target(…)`, or `--target` for the CLI")),
        _ => Ok(()),
    }
}
