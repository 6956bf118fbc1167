//! CUDA C++. A module is read for each architecture, and may have a compiled form: PTX beside it, or what nvcc makes.

mod address;
mod architectures;
mod checks;
mod compiled;
mod constants;
mod dialect;
mod flags;
#[cfg(feature = "nvcc")]
mod headers;
mod host;
mod instances;
#[cfg(feature = "nvcc")]
mod nvcc;
#[cfg(feature = "nvcc")]
mod recipes;
mod types;

pub use architectures::usual as usual_architectures;
pub use dialect::DIALECT;
use kernel_registry::Language;
#[cfg(feature = "nvcc")]
pub use nvcc::Nvcc;

use super::c::{Reader, Target};
use super::ptx::{self, Ptx};
use super::{FileType, FrontEnd, Host, Job, Sources, Unit};
use crate::base::{Diagnostic, Errors, Loader, Map, SourceFile};
use crate::ir::{Artifact, Compiler, Module, Name};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub architectures: Vec<String>,
    /// `CUDA_COMPUTE_CAP`, in a build script.
    pub compute_cap: Option<String>,
    pub probes_gpu: bool,
    pub instances: Vec<String>,
    #[cfg(feature = "nvcc")]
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
    /// The PTX that lies beside a module, by the module's path.
    beside: Map<String, Ptx>,
    #[cfg(feature = "nvcc")]
    recipes: recipes::Recipes<'a>,
}

/// Work on modules that can share a reader.
type Work<'w> = &'w mut dyn FnMut(&mut [Unit<'_>], Target, &dyn Loader) -> Result<(), Diagnostic>;

impl<'a> Cuda<'a> {
    pub fn new(settings: &'a super::Settings) -> Self {
        let target = Target::of_host(&DIALECT, settings.target.as_deref());
        Self {
            settings,
            target,
            beside: Map::default(),
            #[cfg(feature = "nvcc")]
            recipes: recipes::Recipes::new(settings),
        }
    }

    /// Does the work with what each module was read for, and through.
    fn in_groups(&self, units: &mut [Unit<'_>], loader: &dyn Loader, work: Work<'_>) -> Result<(), Diagnostic> {
        #[cfg(feature = "nvcc")]
        return units
            .chunk_by_mut(|a, b| self.recipes.group(&a.jobs[0]) == self.recipes.group(&b.jobs[0]))
            .try_for_each(|units| match self.recipes.surroundings(units[0].jobs, self.target, loader) {
                Some((target, loader)) => work(units, target, &loader),
                None => work(units, self.target, loader),
            });
        #[cfg(not(feature = "nvcc"))]
        work(units, self.target, loader)
    }

    /// What nvcc makes of a module.
    #[cfg_attr(not(feature = "nvcc"), expect(unused_variables))]
    fn artifact(&self, jobs: &[Job]) -> Option<&Artifact> {
        #[cfg(feature = "nvcc")]
        return self.recipes.artifact(&jobs[0]);
        #[cfg(not(feature = "nvcc"))]
        None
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
        #[cfg(feature = "nvcc")]
        self.recipes.compile_patterns()?;
        let (files, mut jobs) = (sources.take(Language::Cuda), Vec::new());
        if files.is_empty() {
            return Ok(jobs);
        }
        check_triple(self.settings.target.as_deref())?;
        let chosen = architectures::chosen(self.settings, compiler)?;
        for file in &files {
            let variants = Job::for_each_variant(file, self.settings);
            // PTX beside a module with variants could be that of any of them, and so stays a module of its own.
            let beside =
                variants[0].variant.is_none().then(|| sources.take_beside(file, "ptx", Language::Ptx)).flatten();
            for job in variants {
                #[cfg(feature = "nvcc")]
                if let Some(planned) = self.recipes.plan(&job, &chosen, compiler)? {
                    jobs.extend(planned);
                    continue;
                }
                let all = match &beside {
                    Some(ptx) => vec![self.beside.entry(file.key.clone()).or_insert(ptx::parse(ptx)?).architecture],
                    None => architectures::of_module(&chosen, &job.command_line.flags, false, &|_| Ok(Vec::new()))?,
                };
                jobs.extend(architectures::jobs(&job, &all, &[], None));
            }
        }
        Ok(jobs)
    }

    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        #[cfg(feature = "nvcc")]
        let (mut modules, diagnostics) = self.recipes.read(self.target, jobs, host);
        #[cfg(not(feature = "nvcc"))]
        let (mut modules, diagnostics) = super::c::read(self.target, self.settings, jobs, host);
        for (job, module) in jobs.iter().zip(&mut modules) {
            if let Some(architecture) = job.architecture {
                module.set_architecture(architecture);
            }
        }
        (modules, diagnostics)
    }

    #[cfg_attr(not(feature = "nvcc"), expect(unused_variables))]
    fn compile(&self, units: &mut [Unit<'_>], loader: &dyn Loader, nvcc: &mut dyn Compiler) -> Result<(), Errors> {
        for Unit { jobs, module } in units.iter_mut().filter(|_| self.settings.cuda.declares_host_functions) {
            module.compiled.declares_host_functions = self.artifact(jobs).is_some_and(Artifact::is_library);
        }
        let is_wanted = |unit: &&mut Unit<'_>| {
            self.settings.cuda.lists_host_functions || unit.module.compiled.declares_host_functions
        };
        let names = Vec::from_iter(self.settings.cuda.instances.iter().map(|name| Name::parse(name)));
        let mut missing = names.clone();
        self.in_groups(units, loader, &mut |units, target, loader| {
            host::add(units.iter_mut().filter(is_wanted).collect(), target, self.settings, loader);
            instances::add_named(&names, &mut missing, units, &mut Reader::new(target, self.settings, loader))
        })?;
        instances::require_none(&missing)?;
        host::mark_namesakes(units);
        for Unit { jobs, module } in units.iter_mut() {
            if self.settings.cuda.confirms_at_run_time || self.artifact(jobs).is_some() {
                module.compiled.checks = Some(SourceFile::in_memory("", checks::write(module)));
            }
        }
        #[cfg(feature = "nvcc")]
        let mut built = {
            let tasks = units.iter().filter_map(|unit| self.recipes.task(&unit.jobs[0], unit.module));
            nvcc.compile_cuda(&Vec::from_iter(tasks))?.into_iter()
        };
        let mut errors = Vec::new();
        self.in_groups(units, loader, &mut |units, target, loader| {
            let mut reader = Reader::new(target, self.settings, loader);
            for unit in units {
                if let Some(ptx) = self.beside.get(&unit.module.file.key) {
                    errors.extend(compiled::attach(unit, &[ptx], true, &mut reader).err());
                }
                #[cfg(feature = "nvcc")]
                if let Some(kind) = self.artifact(unit.jobs)
                    && let Some(built) = built.next()
                {
                    errors.extend(compiled::attach_built(unit, built, kind, &mut reader).err());
                }
            }
            Ok(())
        })?;
        if errors.is_empty() { Ok(()) } else { Err(errors) }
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
