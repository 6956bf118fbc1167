//! Reading one module of a generated registry again, in the running program.

use kernel_registry::__private::{assumed, chain};

use super::{Options, changes};
use crate::base::{Diagnostic, Errors, Warning};
use crate::front::{Define, DefineKind, Variant, glsl};
use crate::host::Locations;

pub fn reload(options: &Options, module: &kernel_registry::Module) -> Result<String, Errors> {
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
    let has_plans = !chain::chains(module).is_empty() || !chain::classes(module).is_empty();
    let mut reading =
        Options { locations, pipelines: has_plans || module.kernels().iter().any(is_generated), ..Options::default() };
    #[cfg(feature = "pipelines")]
    for class in chain::classes(module) {
        reading.locations.other_extensions = &crate::front::classes::EXTENSIONS;
        reading.classes.push((class.name.into(), module.language()));
    }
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
    changes::check(&checked.model, module)?;
    Ok(checked.program(module.path(), None)?)
}
