//! CUDA C++. A module is read for each architecture, and may have a compiled form: PTX beside it, or what nvcc makes.

mod address;
mod architectures;
mod checks;
mod compiled;
mod dialect;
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
use crate::ir::{Architecture, Artifact, Compiler, Module, Task};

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
}

pub struct Cuda<'a> {
    settings: &'a super::Settings,
    target: Target,
    architectures: Vec<Architecture>,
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
        Self { settings, target, architectures: Vec::new(), forms: Map::default() }
    }

    fn task(&self, job: &Job, module: &Module) -> Option<Task> {
        let Form::Nvcc(artifact) = self.forms.get(&job.file.key)? else { return None };
        Some(Task {
            module: job.file.key.clone(),
            variant: job.variant.clone(),
            source: module.program() + &checks::for_nvcc(module, !artifact.is_library(), self.architectures.len()),
            flags: job.command_line.flags.clone(),
            architectures: self.architectures.clone(),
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
        if !files.is_empty() {
            check_triple(self.settings.target.as_deref())?;
            self.architectures = architectures::choose(self.settings, compiler)?;
        }
        for file in &files {
            let variants = Job::for_each_variant(file, self.settings);
            // PTX beside a module with variants could be that of any of them, and so stays a module of its own.
            let beside =
                variants[0].variant.is_none().then(|| sources.take_beside(file, "ptx", Language::Ptx)).flatten();
            let mut architectures: Vec<_> = self.architectures.iter().map(|it| it.number).collect();
            let mut flags = CommandLine::default();
            if let Some(rule) = rules.iter().find(|rule| rule.paths.accepts(&file.key)) {
                rule.flags.iter().filter(|(paths, _)| paths.accepts(&file.key)).for_each(|(_, flag)| flags.push(flag));
                self.forms.insert(file.key.clone(), Form::Nvcc(rule.artifact.clone()));
            } else if let Some(beside) = beside {
                let ptx = ptx::parse(&beside)?;
                architectures = vec![ptx.architecture];
                self.forms.insert(file.key.clone(), Form::Beside(ptx));
            }
            for job in variants {
                let job = Job { command_line: flags.followed_by(&job.command_line), ..job };
                for &number in &architectures {
                    let predefined = vec![format!("__CUDA_ARCH__ {number}0")];
                    jobs.push(Job { architecture: Some(number), predefined, ..job.clone() });
                }
            }
        }
        Ok(jobs)
    }

    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        let (mut modules, diagnostics) = c::read(self.target, self.settings, jobs, host);
        for (job, module) in jobs.iter().zip(&mut modules) {
            for kernel in module.kernels.iter_mut().filter(|kernel| kernel.is_active()) {
                kernel.architectures.extend(job.architecture);
            }
        }
        (modules, diagnostics)
    }

    fn compile(&self, units: &mut [Unit<'_>], loader: &dyn Loader, nvcc: &mut dyn Compiler) -> Result<(), Errors> {
        let mut reader = Reader::new(self.target, self.settings, loader);
        instances::add_named(&self.settings.cuda.instances, units, &mut reader)?;
        for (job, module) in units.iter_mut() {
            if self.settings.cuda.confirms_at_run_time || matches!(self.forms.get(&job.file.key), Some(Form::Nvcc(_))) {
                module.compiled.checks = Some(SourceFile::in_memory("", checks::write(module)));
            }
        }
        let tasks: Vec<_> = units.iter().filter_map(|(job, module)| self.task(job, module)).collect();
        let (mut built, mut errors) = (nvcc.compile(&tasks)?.into_iter(), Vec::new());
        for unit in units {
            let outcome = match self.forms.get(&unit.0.file.key) {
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
