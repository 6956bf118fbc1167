//! GLSL, which glslc compiles. We put its defines and headers in place, and read its kernel from the SPIR-V.

mod branches;
mod compiled;
mod condition;
mod constants;
mod flags;
mod glslc;
mod numbering;
mod outline;
mod program;

use std::sync::{Arc, Mutex, PoisonError};

use kernel_registry::Language;

use self::flags::Flags;
pub use self::glslc::Glslc;
use self::program::{Outlines, Program};
use crate::base::{Diagnostic, Errors, Loader, Map, Span, Threads, hash};
use crate::front::rule::Rule;
use crate::front::{self, FileType, FrontEnd, Host, Job, Sources, Unit};
use crate::ir::glslc::Task;
use crate::ir::{Compiler, Kernel, Module, Name};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Each module takes the first whose paths match it.
    pub glslc: Vec<Glslc>,
    /// Whether only the programs are wanted.
    pub skips_compiler: bool,
}

pub struct Glsl<'a> {
    settings: &'a front::Settings,
    /// One for each job.
    recipes: Vec<(Flags, &'a Glslc)>,
    /// The same, once they are read.
    programs: Mutex<Vec<Program>>,
}

impl<'a> Glsl<'a> {
    pub fn new(settings: &'a front::Settings) -> Self {
        Self { settings, recipes: Vec::new(), programs: Mutex::default() }
    }
}

impl FrontEnd for Glsl<'_> {
    fn files(&self) -> FileType {
        FileType { language: Language::Glsl, extension: "comp", is_binary: false }
    }

    fn plan(&mut self, sources: &mut Sources, _: &dyn Compiler) -> Result<Vec<Job>, Diagnostic> {
        let rules = self.settings.glsl.glslc.iter().map(|glslc| Ok((Rule::new(&glslc.paths, &glslc.flags)?, glslc)));
        let (rules, mut jobs) = (rules.collect::<Result<Vec<_>, Diagnostic>>()?, Vec::new());
        for file in sources.take(Language::Glsl) {
            let found = rules.iter().find_map(|(rule, glslc)| Some((rule.flags(&file.key)?, *glslc)));
            let Some((given, glslc)) = found else { continue };
            for job in Job::for_each_variant(&file, self.settings) {
                self.recipes.push((Flags::new(self.settings, &given, &job)?, glslc));
                jobs.push(job);
            }
        }
        Ok(jobs)
    }

    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        let outcomes = host.threads.map(jobs.len(), || {
            let mut outlines = Outlines::default();
            move |index| Program::new(&jobs[index].file, &self.recipes[index].0, host.loader, &mut outlines)
        });
        let (mut modules, mut programs, mut errors) = (Vec::new(), Vec::new(), Map::default());
        for ((job, (flags, _)), outcome) in jobs.iter().zip(&self.recipes).zip(outcomes) {
            match outcome {
                Ok(program) => {
                    modules.push(module(job, flags, &program));
                    programs.push(program);
                }
                // Many variants may have the same.
                Err(error) => _ = errors.insert(error.key(), error),
            }
        }
        *self.programs.lock().unwrap_or_else(PoisonError::into_inner) = programs;
        (modules, errors.into_values().collect())
    }

    fn compile(&self, units: &mut [Unit<'_>], _: &dyn Loader, compiler: &mut dyn Compiler) -> Result<(), Errors> {
        if self.settings.glsl.skips_compiler {
            return Ok(());
        }
        let programs = &*self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        let tasks = units.iter().zip(&self.recipes).zip(programs);
        let tasks = tasks.map(|((unit, (flags, glslc)), program)| task(unit.module, flags, glslc, program));
        let built = compiler.compile_glsl(&Vec::from_iter(tasks))?;
        let read = |index: usize| built[index].as_ref().map(|built| compiled::read(built, &programs[index]));
        let found = self.recipes.iter().zip(Threads::All.map(built.len(), || read));
        for (Unit { module, .. }, ((flags, _), found)) in units.iter_mut().zip(found) {
            let Some((kernels, binary)) = found.transpose()? else {
                module.kernels.iter_mut().for_each(|it| it.doc = compiled::leading_comment(&module.file));
                continue;
            };
            // The build script may have left the kernel out.
            if !module.kernels.is_empty() {
                module.kernels = kernels;
            }
            if self.settings.contract_names.is_some() {
                let constants = constants::of(&module.program(), &flags.defines);
                module.kernels.iter_mut().for_each(|kernel| kernel.constants.clone_from(&constants));
            }
            module.hash = hash::mix_bytes(module.hash, &binary.bytes);
            module.compiled.spirv = Some(binary);
        }
        Ok(())
    }
}

/// Its kernel is all that can be said without the compiler.
fn module(job: &Job, flags: &Flags, program: &Program) -> Module {
    let main = Kernel::new(Name::plain("main"), Some("main".into()), Span::new(&job.file, 0, 0), Vec::new());
    let main = Kernel { incomplete: Some("layout".into()), is_doubtful: true, ..main };
    let options = Arc::from_iter(flags.options());
    Module {
        variant: job.variant.clone(),
        text: program.text.clone(),
        hash: options.iter().fold(program.text.hash, |hash, option| hash::mix_str(hash, option)),
        options,
        ..Module::of_file(&job.file, Language::Glsl, vec![main])
    }
}

fn task(module: &Module, flags: &Flags, glslc: &Glslc, program: &Program) -> Task {
    const STAGES: &str = "vert frag tesc tese geom comp rgen rahit rchit rmiss rint rcall task mesh";
    let stage = STAGES.split(' ').find(|stage| module.file.path.extension().is_some_and(|it| it == *stage));
    Task {
        module: module.file.key.clone(),
        variant: module.variant.clone(),
        program: program.text.clone(),
        with_true_lines: program.with_true_lines.clone(),
        stage: stage.unwrap_or("comp"),
        arguments: flags.others.clone(),
        settings: program.settings,
        files: program.files.iter().map(|(name, (_, hash))| (name.clone(), *hash)).collect(),
        folders: flags.folders.clone(),
        kept_in: glslc.kept_in.clone(),
    }
}
