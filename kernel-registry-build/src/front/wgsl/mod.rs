//! WGSL, which naga parses and validates. Its entry points get the form that those of SPIR-V have.

mod capabilities;
mod entry;
mod faults;
mod outline;
mod overrides;
mod program;
mod scan;
mod types;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use kernel_registry::Language;

use self::outline::Outline;
use self::program::Program;
use self::types::Types;
use crate::base::{Diagnostic, Span};
use crate::front::{self, FileType, FrontEnd, Host, Job, Sources};
use crate::ir::{Binary, Compiler, Module};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub is_on: bool,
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
        for outcome in host.threads.map(jobs.len(), || |index| module(&jobs[index])) {
            modules.extend(outcome.map_err(|error| errors.push(error)));
        }
        (modules, errors)
    }
}

fn module(job: &Job) -> Result<Module, Diagnostic> {
    let plain = Module { variant: job.variant.clone(), ..Module::without_source(&job.file, Language::Wgsl, vec![]) };
    // Some faulty shaders make naga panic.
    catch_unwind(AssertUnwindSafe(|| reflect(plain)))
        .unwrap_or_else(|_| Err(Diagnostic::error("naga has crashed on this module").at(Span::new(&job.file, 0, 0))))
}

/// Adds what naga finds in the module's program.
fn reflect(mut module: Module) -> Result<Module, Diagnostic> {
    let program = Program::of(&module);
    let shader = naga::front::wgsl::parse_str(&program.text).map_err(|error| faults::of_parser(&error, &program))?;
    let outline = Outline::new(&program.text);
    let (info, capabilities) = capabilities::validate(&shader, outline.directives)
        .map_err(|error| faults::of_validator(&error, &program, &outline))?;
    let (types, overrides) = (Types::new(&shader), overrides::list(&shader));
    let kernel = |(index, entry): (usize, &naga::EntryPoint)| {
        let (span, doc) = outline.function(&entry.name, &program);
        entry::kernel(entry, info.get_entry_point(index), span, doc, &overrides, &types)
    };
    module.kernels = shader.entry_points.iter().enumerate().map(kernel).collect();
    // naga puts each after all that it depends on.
    module.kernels.sort_by_key(|kernel| outline.position(&kernel.name));
    let constants = overrides.sorted_by(|_, a, _, b| a.id.cmp(&b.id)).map(|(_, constant)| constant).collect();
    module.compiled.spirv = Some(Binary { bytes: Arc::new([]), capabilities, constants, instructions: Vec::new() });
    Ok(module)
}
