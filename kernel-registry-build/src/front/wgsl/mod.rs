//! WGSL, which naga parses and validates. Its entry points get the form that those of SPIR-V have.

mod capabilities;
mod depth;
mod entry;
mod faults;
mod outline;
mod overrides;
mod preprocess;
mod program;
mod scan;
mod types;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use kernel_registry::Language;

use self::outline::Outline;
use self::program::Program;
use self::types::Types;
use crate::base::{Diagnostic, Errors, Loader, Set, Span};
use crate::front::{self, DefineKind, FileType, FrontEnd, Host, Job, Sources};
use crate::ir::{Binary, Compiler, Module, contract};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub is_on: bool,
    pub is_preprocessed: bool,
}

pub struct Wgsl<'a>(pub &'a front::Settings);

impl FrontEnd for Wgsl<'_> {
    fn files(&self) -> FileType {
        FileType { language: Language::Wgsl, extension: "wgsl", is_binary: false }
    }

    fn plan(&mut self, sources: &mut Sources, _: &dyn Compiler) -> Result<Vec<Job>, Diagnostic> {
        Ok(sources.take(Language::Wgsl).iter().flat_map(|file| Job::for_each_variant(file, self.0)).collect())
    }

    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        let (mut modules, mut errors) = (Vec::new(), Vec::new());
        for outcome in host.threads.map(jobs.len(), || |index| module(&jobs[index], self.0, host.loader)) {
            modules.extend(outcome.map_err(|found| errors.extend(found)));
        }
        // The variants of a file mostly share their faults.
        errors.dedup_by_key(|error| error.key());
        (modules, errors)
    }
}

fn module(job: &Job, settings: &front::Settings, loader: &dyn Loader) -> Result<Module, Errors> {
    let whole = || Span::new(&job.file, 0, 0);
    let variant = job.variant.as_deref().filter(|name| !name.is_empty());
    let in_variant = |mut error: Diagnostic| {
        error.notes.extend(variant.map(|name| format!("note: in the variant `{name}` of `{}`", job.file.key)));
        error
    };
    let unread = if settings.wgsl.is_preprocessed {
        preprocess::module(job, &settings.defines, loader)
    } else if job.command_line.defines.iter().all(|define| define.kind != DefineKind::Given) {
        Ok(Module::of_file(&job.file, Language::Wgsl, Vec::new()))
    } else {
        Err(Diagnostic::error("a variant defines macros, and WGSL has none")
            .at(whole())
            .help(faults::PREPROCESS)
            .into())
    };
    let unread = unread.map_err(|errors| Vec::from_iter(errors.into_iter().map(in_variant)))?;
    // Some faulty shaders make naga panic.
    let module = catch_unwind(AssertUnwindSafe(|| {
        reflect(Module { variant: job.variant.clone(), ..unread }, settings.contract_names.as_deref())
    }));
    let module = module.unwrap_or_else(|_| Err(Diagnostic::error("naga has crashed on this module").at(whole())));
    Ok(module.map_err(in_variant)?)
}

/// Adds what naga finds in the module's program.
fn reflect(mut module: Module, contract_names: Option<&[String]>) -> Result<Module, Diagnostic> {
    let program = Program::of(&module);
    depth::check(&program)?;
    let shader = naga::front::wgsl::parse_str(&program.text).map_err(|error| faults::of_parser(&error, &program))?;
    let mut outline = Outline::new(&program.text);
    let (info, capabilities) = capabilities::validate(&shader, outline.directives)
        .map_err(|error| faults::of_validator(&error, &program, &outline))?;
    let (types, overrides) = (Types::new(&shader), overrides::list(&shader));
    let kernel = |(index, entry): (usize, &naga::EntryPoint)| {
        let (span, doc) = (outline.span(&entry.name, &program), outline.doc(&entry.name, &program));
        entry::kernel(entry, info.get_entry_point(index), span, doc, &overrides, &types)
    };
    module.kernels = shader.entry_points.iter().enumerate().map(kernel).collect();
    if let Some(given) = contract_names {
        let named = module.kernels.iter().flat_map(|kernel| contract::names(&kernel.doc));
        let named = Set::from_iter(named.chain(given.iter().map(String::as_str)));
        let declared = named.into_iter().filter(|name| outline.constants.contains(name));
        let constants =
            Vec::from_iter(declared.filter_map(|it| overrides::integer_constant(it, &shader, &program.text)));
        module.kernels.iter_mut().for_each(|kernel| kernel.constants.clone_from(&constants));
    }
    // naga puts each after all that it depends on.
    module.kernels.sort_by_key(|kernel| outline.position(&kernel.name));
    let constants = overrides.sorted_by(|_, a, _, b| a.id.cmp(&b.id)).map(|(_, constant)| constant).collect();
    module.compiled.spirv = Some(Binary { bytes: Arc::new([]), capabilities, constants, instructions: Vec::new() });
    Ok(module)
}
