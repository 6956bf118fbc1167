//! Reading one module of a generated registry again, in the running program.

use kernel_registry::__private::assumed;
use kernel_registry::pipeline as built;

use super::Options;
use crate::base::{Diagnostic, Warning};
use crate::front::{Define, DefineKind, Variant, glsl};
use crate::host::Locations;
use crate::ir::{Pipeline, Step};

pub fn reload(options: &Options, module: &kernel_registry::Module) -> Result<String, Vec<Diagnostic>> {
    let mut variant = Variant::new("");
    module.options().iter().for_each(|option| variant.command_line.push(option));
    variant.command_line.defines.extend(assumed(module).iter().map(|&(name, value)| {
        let kind = if value.is_some() { DefineKind::ForReading } else { DefineKind::Absent };
        Define { kind, ..Define::new(name, value.unwrap_or_default()) }
    }));
    let is_generated = |kernel: &&kernel_registry::Kernel| kernel.args().iter().any(|arg| arg.extent().is_some());
    // Of the options, only those hold that say where files are and what they are called.
    let only_module = Some(module.path().into());
    let (patterns, headers, header_root) = Default::default();
    let locations = Locations { only_module, patterns, headers, header_root, ..options.locations.clone() };
    let mut reading = Options { locations, pipelines: module.kernels().iter().any(is_generated), ..Options::default() };
    reading.front.target.clone_from(&options.front.target);
    // A CUDA module has no record of those that are for reading alone.
    reading.front.defines.extend(options.front.defines.iter().filter(|it| it.kind != DefineKind::Given).cloned());
    reading.front.variants.push((module.path().into(), variant));
    reading.front.cuda.architectures.extend(module.targets().iter().map(ToString::to_string));
    if module.language() == kernel_registry::Language::Glsl {
        let glslc = options.front.glsl.glslc.iter().cloned().chain([glsl::Glslc::new()]).collect();
        reading.front.glsl = glsl::Settings { glslc, skips_compiler: true };
    }
    #[cfg(feature = "wgsl")]
    if module.language() == kernel_registry::Language::Wgsl {
        reading.front.wgsl = crate::front::wgsl::Settings { is_on: true, ..options.front.wgsl };
    }
    if reading.pipelines && !cfg!(feature = "pipelines") {
        let error = Diagnostic::error(format!("`{}` has pipelines", module.path()));
        return Err(error.help("turn on the feature `pipelines` of this dependency on kernel-registry-build").into());
    }
    reading.levels.allow(Warning::All);
    let checked = super::run(&reading).0?;
    let now = checked.model.modules.iter().flat_map(|module| &module.pipelines);
    if let Some(changed) = module.pipelines().iter().find(|built| !now.clone().any(|now| is_same(now, built))) {
        let message = format!("the control function `{}` has changed since the program was built", changed.name());
        return Err(Diagnostic::error(message).help("its plan is part of the Rust code, so build that again").into());
    }
    Ok(checked.program(module.path(), None)?)
}

fn is_same(now: &Pipeline, built: &built::Pipeline) -> bool {
    now.name == built.name()
        && now.scratch.iter().map(|(_, size)| *size).eq(built.scratch().iter().map(built::Scratch::slot_size))
        && are_same(&now.steps, built.steps())
}

fn are_same(now: &[Step], built: &[built::Step]) -> bool {
    let is_same = |pair: (&Step, &built::Step)| match pair {
        (Step::Launch(name, inputs), &built::Step::Launch(kernel, built)) => name == kernel.name() && inputs == built,
        (Step::Loop(start, bound, body), &built::Step::Loop(built_start, built_bound, built)) => {
            (*start, *bound) == (built_start, built_bound) && are_same(body, built)
        }
        _ => false,
    };
    now.len() == built.len() && now.iter().zip(built).all(is_same)
}
