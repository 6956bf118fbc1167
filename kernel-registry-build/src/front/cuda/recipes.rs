//! The modules that nvcc compiles: which they are, how their flags have them read, and the task for each.

use std::fmt::Write;
use std::sync::{Mutex, PoisonError};

use super::headers::{FORCED, Flagged, Policy};
use super::{Nvcc, architectures, checks, constants, dialect};
use crate::base::{Diagnostic, Loader, Map};
use crate::front::c::{self, LAYOUT_FLAGS, Target};
use crate::front::rule::Rule;
use crate::front::{CommandLine, Define, DefineKind, Host, Job, Settings};
use crate::ir::nvcc::{Argument, Flags, Headers, Macro, Task};
use crate::ir::{Architecture, Artifact, Compiler, Module};

/// What nvcc defines by some flag or from some version on. It has said which, so the others are surely absent.
const OPTIONAL_MACROS: &str = "__CUDACC_RDC__ __CUDACC_EWP__ __CUDACC_DEBUG__ __CUDACC_EXTENDED_LAMBDA__ \
    __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_DEVICE_ATOMIC_BUILTINS__ __NVCC_DIAG_PRAGMA_SUPPORT__";

pub struct Recipes<'a> {
    settings: &'a Settings,
    rules: Vec<(Rule<'a>, &'a Artifact)>,
    all: Map<(Vec<Argument>, &'a Artifact), Recipe>,
    /// The index of each module's, by its path and its variant.
    by_module: Map<(String, Option<String>), usize>,
    /// The modules with the same header flags are read together.
    policies: Mutex<Map<Headers, Policy>>,
}

struct Recipe {
    flags: Flags,
    artifact: Artifact,
    command_line: CommandLine,
    architectures: Vec<Architecture>,
}

impl<'a> Recipes<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let (rules, all, by_module, policies) = Default::default();
        Self { settings, rules, all, by_module, policies }
    }

    pub fn compile_patterns(&mut self) -> Result<(), Diagnostic> {
        let rule = |nvcc: &'a Nvcc| Ok((Rule::new(&nvcc.paths, &nvcc.flags)?, &nvcc.artifact));
        self.rules = self.settings.cuda.nvcc.iter().map(rule).collect::<Result<_, Diagnostic>>()?;
        Ok(())
    }

    /// The job for each architecture, if nvcc compiles this module.
    pub fn plan(
        &mut self,
        job: &Job,
        chosen: &[Architecture],
        nvcc: &dyn Compiler,
    ) -> Result<Option<Vec<Job>>, Diagnostic> {
        let path = &job.file.key;
        let found = self.rules.iter().find_map(|(rule, artifact)| Some((rule.flags(path)?, *artifact)));
        let Some((flags, artifact)) = found else { return Ok(None) };
        let mut arguments = Vec::from_iter(flags.into_iter().map(|flag| Argument::Flag(flag.into())));
        let mut variants = self.settings.variants.iter().filter(|(module, _)| module == path);
        if let Some((_, variant)) = variants.find(|(_, variant)| Some(&variant.name) == job.variant.as_ref()) {
            arguments.extend_from_slice(&variant.arguments);
        }
        let key = (arguments, artifact);
        let index = match self.all.get_index_of(&key) {
            Some(index) => index,
            None => {
                let recipe = Recipe::new(nvcc.flags(&key.0, path)?, artifact, self.settings, chosen, nvcc)?;
                self.all.insert_full(key, recipe).0
            }
        };
        self.by_module.insert((path.clone(), job.variant.clone()), index);
        let Recipe { flags, artifact, command_line, architectures } = &self.all[index];
        let together = if *artifact == Artifact::Ptx { &[][..] } else { architectures };
        let job = Job { command_line: command_line.clone(), ..job.clone() };
        Ok(Some(architectures::jobs(&job, architectures, together, version(flags))))
    }

    fn of(&self, job: &Job) -> Option<&Recipe> {
        Some(&self.all[*self.by_module.get(&(job.file.key.clone(), job.variant.clone()))?])
    }

    pub fn artifact(&self, job: &Job) -> Option<&Artifact> {
        Some(&self.of(job)?.artifact)
    }

    /// Jobs for which this is the same can share a reader.
    pub fn group(&self, job: &Job) -> Option<&Headers> {
        Some(&self.of(job)?.flags.headers)
    }

    /// What the jobs of this one's group are read for, and through.
    pub fn surroundings<'l>(
        &'l self,
        jobs: &[Job],
        target: Target,
        loader: &'l dyn Loader,
    ) -> Option<(Target, Flagged<'l>)> {
        let flags = &self.of(&jobs[0])?.flags;
        let loader = Flagged::new(loader, &flags.headers, self.policy(&flags.headers), jobs);
        Some((Target { version: version(flags), ..target }, loader))
    }

    fn policy(&self, headers: &Headers) -> Policy {
        self.policies.lock().unwrap_or_else(PoisonError::into_inner).get(headers).cloned().unwrap_or_default()
    }

    /// [`c::read`], with each group's headers and version.
    pub fn read(&self, target: Target, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        self.policies.lock().unwrap_or_else(PoisonError::into_inner).clear();
        let mut groups = Map::<_, (Vec<usize>, Vec<Job>)>::default();
        for (index, job) in jobs.iter().enumerate() {
            let (places, jobs) = groups.entry(self.group(job)).or_default();
            places.push(index);
            jobs.push(job.clone());
        }
        let (mut modules, mut diagnostics) = (Vec::new(), Vec::new());
        for (places, jobs) in groups.into_values() {
            let (read, found) = self.read_group(target, &jobs, host);
            modules.extend(places.into_iter().zip(read));
            diagnostics.extend(found);
        }
        modules.sort_by_key(|(place, _)| *place);
        for (place, module) in &mut modules {
            let own = Vec::from_iter(self.of(&jobs[*place]).iter().flat_map(|recipe| own_macros(&recipe.flags)));
            let is_given = |name: &str| self.defines(&jobs[*place]).any(|define| define.name == name);
            module.constants.retain(|(name, _)| !own.iter().any(|it| it.0 == *name) || is_given(name));
        }
        (modules.into_iter().map(|(_, module)| module).collect(), diagnostics)
    }

    fn read_group(&self, target: Target, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        while let Some(((target, loader), headers)) =
            self.surroundings(jobs, target, host.loader).zip(self.group(&jobs[0]))
        {
            let (modules, mut diagnostics) = c::read(target, self.settings, jobs, Host { loader: &loader, ..host });
            let Some(policy) = loader.review(&mut diagnostics) else { return (modules, diagnostics) };
            self.policies.lock().unwrap_or_else(PoisonError::into_inner).insert(headers.clone(), policy);
        }
        c::read(target, self.settings, jobs, host)
    }

    fn defines<'j>(&'j self, job: &'j Job) -> impl Iterator<Item = &'j Define> {
        self.settings.defines.iter().chain(&job.command_line.defines)
    }

    pub fn task(&self, job: &Job, module: &Module) -> Option<Task> {
        let Recipe { flags, artifact, architectures, .. } = self.of(job)?;
        let mut flags = flags.clone();
        if self.policy(&flags.headers).embeds {
            flags.headers.forced.clear();
        }
        // Only the last of each name is passed, since the host's compiler warns of a macro that is defined twice.
        let given = self.settings.defines.iter().map(|it| (it.macro_name(), (it.kind == DefineKind::Given, it)));
        let mut last =
            Map::from_iter(given.chain(job.command_line.defines.iter().map(|it| (it.macro_name(), (true, it)))));
        last.shift_remove("__CUDA_ARCH__");
        let to_macro = |it: &Define| (it.name.clone(), (it.kind == DefineKind::Given).then(|| it.value.clone()));
        flags.macros = last.values().filter(|(is_passed, _)| *is_passed).map(|(_, it)| to_macro(it)).collect();
        let (switches, checks) = checks::for_nvcc(module, !artifact.is_library(), architectures);
        Some(Task {
            module: job.file.key.clone(),
            variant: job.variant.clone(),
            source: module.program(),
            checks,
            switches,
            // A macro that is only assumed is the build script's own word.
            constants: constants::checks(module, &|name| last.get(name).is_none_or(|(is_passed, _)| *is_passed)),
            flags,
            architectures: architectures.clone(),
            artifact: artifact.clone(),
        })
    }
}

impl Recipe {
    fn new(
        flags: Flags,
        artifact: &Artifact,
        settings: &Settings,
        chosen: &[Architecture],
        nvcc: &dyn Compiler,
    ) -> Result<Self, Diagnostic> {
        let define = |(name, value): &Macro| match value {
            Some(value) => Define::new(name, value),
            None => Define { kind: DefineKind::Absent, ..Define::new(name, "") },
        };
        let (defines, preamble) = (flags.macros.iter().map(define).collect(), preamble(&flags, settings));
        let command_line = CommandLine { defines, flags: flags.written.clone(), preamble };
        // The build script's choice comes after `NVCC_PREPEND_FLAGS`, and PTX has room for one.
        let is_overridden = *artifact == Artifact::Ptx && !chosen.is_empty();
        let named = [if is_overridden { &[][..] } else { &flags.default_architectures }, &flags.architectures].concat();
        let expand = |word: &str| nvcc.architectures(word, &flags);
        let architectures = architectures::of_module(chosen, &named, *artifact != Artifact::Ptx, &expand)?;
        Ok(Self { flags, artifact: artifact.clone(), command_line, architectures })
    }
}

/// What nvcc does before the source, beside the defines that it is given.
fn preamble(flags: &Flags, settings: &Settings) -> String {
    let mut text = String::new();
    if flags.toolkit.is_some() {
        let is_given = |name: &&str| {
            flags.macros.iter().any(|it| it.0 == *name) || settings.defines.iter().any(|it| it.name == *name)
        };
        text.extend(OPTIONAL_MACROS.split(' ').filter(|name| !is_given(name)).flat_map(|name| ["#undef ", name, "\n"]));
    }
    for (name, value) in own_macros(flags) {
        let _ = writeln!(text, "#undef {}", name.split('(').next().unwrap_or_default());
        text.extend(value.iter().map(|value| format!("#define {name} {value}\n")));
    }
    text.extend(flags.standard.as_deref().and_then(dialect::standard_macro).map(|it| format!("#define {it}\n")));
    for flag in LAYOUT_FLAGS.iter().filter(|&flag| flags.others.iter().any(|given| given.contains(flag))) {
        let _ = writeln!(text, "#pragma GCC optimize \"{flag}\"");
    }
    if !flags.headers.forced.is_empty() {
        let _ = writeln!(text, "#include \"{FORCED}\"");
    }
    text
}

fn own_macros(flags: &Flags) -> &[Macro] {
    flags.toolkit.as_ref().map_or(&[], |facts| &facts.macros)
}

fn version(flags: &Flags) -> Option<(u32, u32)> {
    flags.toolkit.as_ref()?.version
}
