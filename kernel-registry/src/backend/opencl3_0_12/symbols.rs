//! The real names of kernels that are pasted from a macro that comes at run time, such as `scale_##T`.
//!
//! Only the device's preprocessor knows them. So the module is compiled once more, followed by an empty kernel for each
//! name that has that name pasted into its own, and the driver lists those. The module may have undefined the macro by
//! then: each `#undef` is therefore recorded, and they are undone from last to first, with more such kernels after each.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::{ptr, slice};

use opencl3::program::Program as ClProgram;

use super::compiler::{Compiler, kernel_names};
use super::description::{Description, Detail};
use super::text::{AFTER_MODULE, PREFIX, pasted, words};
use crate::Kernel;

/// For each pasted kernel of a module, the kernels of the program that its name can stand for.
pub struct Symbols(Vec<(&'static Kernel, BTreeSet<String>)>);

impl Symbols {
    pub fn find(compiler: &Compiler, built: &ClProgram) -> Self {
        let (kernels, program) = (compiler.module.kernels(), compiler.program());
        let wanted = Vec::from_iter(kernels.iter().copied().filter(|kernel| kernel.symbol().is_none()));
        let probes = Probes::new(&program, &wanted);
        let ask = |steps: &[usize]| compiler.describe(&probes.source(steps), Detail::Names);
        let steps = Vec::from_iter(0..=probes.undefined.len());
        // At some step a macro may stand for what cannot be part of a name, such as `unsigned int`.
        let answers = ask(&steps).map_or_else(
            |_| steps.iter().filter_map(|step| ask(slice::from_ref(step)).ok()).collect(),
            |all| Vec::from([all]),
        );
        let names_of = |index: usize| {
            let prefix = format!("{PREFIX}name_{index}_");
            let names = answers.iter().flat_map(Description::names).filter_map(|name| name.strip_prefix(&prefix));
            let names = names.filter_map(|rest| Some(rest.split_once('_')?.1));
            let mut names: BTreeSet<_> = names.filter(|&name| kernel_names(built).any(|it| it == name)).collect();
            // The module may have given the macro another value, to make a kernel that is known by its name.
            if names.len() > 1 {
                names.retain(|&name| !kernels.iter().any(|it| it.is_active() && it.symbol() == Some(name)));
            }
            names.into_iter().map(String::from).collect()
        };
        Self(wanted.iter().enumerate().map(|(index, &kernel)| (kernel, names_of(index))).collect())
    }

    /// The kernel's one name, or why there is none.
    pub fn of(&self, kernel: &Kernel) -> Result<&str, String> {
        let names = self.0.iter().filter(|(it, _)| ptr::eq(*it, kernel)).flat_map(|(_, names)| names);
        match Vec::from_iter(names.map(String::as_str))[..] {
            [name] => Ok(name),
            [] => Err("the program as built has no kernel of the name that its macros paste".into()),
            ref all => Err(format!("its macros change within the module, and it may be `{}`", all.join("` or `"))),
        }
    }
}

struct Probes<'a> {
    kernels: &'a [&'static Kernel],
    /// With a record of each `#undef` that takes effect.
    program: String,
    undefined: Vec<&'a str>,
}

impl<'a> Probes<'a> {
    fn new(original: &'a str, kernels: &'a [&'static Kernel]) -> Self {
        let (mut program, mut undefined) = (String::new(), Vec::new());
        for line in original.split_inclusive('\n') {
            let mut directive = words(line.trim_start().strip_prefix('#').unwrap_or_default());
            if let (Some("undef"), Some(name)) = (directive.next(), directive.next()) {
                undefined.push(name);
                let _ = writeln!(program, "#pragma push_macro(\"{name}\")\n#define {PREFIX}undef_{}", undefined.len());
            }
            program += line;
        }
        Self { kernels, program, undefined }
    }

    /// Step 0 is the end of the module, and any other the place before the `#undef` of that number.
    fn source(&self, steps: &[usize]) -> String {
        let probes = |step: usize| {
            let probe = |(index, kernel): (_, &&Kernel)| {
                format!(
                    "__kernel void {PREFIX}paste({PREFIX}name_{index}_{step}_, {})(void) {{}}\n",
                    pasted(kernel.name())
                )
            };
            self.kernels.iter().enumerate().filter(|_| steps.contains(&step)).map(probe).collect::<String>()
        };
        let mut source = [&self.program, AFTER_MODULE, &probes(0)].concat();
        for (index, name) in self.undefined.iter().enumerate().rev() {
            let (step, probes) = (index + 1, probes(index + 1));
            let _ = writeln!(source, "#ifdef {PREFIX}undef_{step}\n#pragma pop_macro(\"{name}\")\n{probes}#endif");
        }
        source
    }
}
