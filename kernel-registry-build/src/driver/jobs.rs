//! How often each source is read, and with which defines: once for each variant and, in CUDA, for each architecture.

use std::sync::Arc;

use kernel_registry::Language;

use crate::base::diagnostic::Diagnostic;
use crate::base::hash::Map;
use crate::base::source::SourceFile;
use crate::driver::options::{Options, Variant};
use crate::front::c::read::{Job, Setup};
use crate::host::{Disk, Filter, Form, Input, architectures, setup};
use crate::ir::target::{self, Target};

pub fn add_all(
    sources: &[(Arc<SourceFile>, Language)],
    options: &Options,
    disk: &mut Disk,
    input: &mut Input,
) -> Result<(), Diagnostic> {
    let includes = setup::forced_includes(options, disk)?;
    let compilers = compilers(options)?;
    if sources.iter().any(|(_, language)| *language == Language::Cuda) {
        target::check_triple(options.target.as_deref())?;
        input.architectures = architectures::choose(options)?;
    }
    let mut setups = Map::<String, Arc<Setup>>::default();
    for (file, language) in sources {
        let variants: Vec<_> =
            options.variants.iter().filter(|(module, _)| *module == file.key).map(|(_, variant)| variant).collect();
        let compiler =
            compilers.iter().position(|compiler| *language == Language::Cuda && compiler.paths.accepts(&file.key));
        let flags = compiler.map_or(Variant::new(""), |index| compilers[index].flags_for(&file.key));
        let architectures = match language {
            Language::Cuda => choose_form(file, compiler, variants.is_empty(), input),
            _ => vec![None],
        };
        let plain = Variant::new("");
        let target = Target::new(*language, options.target.as_deref());
        for variant in variants.iter().copied().chain(variants.is_empty().then_some(&plain)) {
            let name = (!variants.is_empty()).then(|| variant.name.clone());
            let with_flags = flags.clone().followed_by(variant);
            for &architecture in &architectures {
                let key = format!("{architecture:?} {with_flags:?}");
                if !setups.contains_key(&key) {
                    setups.insert(key.clone(), setup::setup(options, &with_flags, architecture, &includes)?);
                }
                input.jobs.push(Job {
                    file: file.clone(),
                    target,
                    variant: name.clone(),
                    architecture,
                    setup: setups[&key].clone(),
                    appendix: None,
                });
            }
        }
    }
    Ok(())
}

/// Notes where a CUDA module's compiled form comes from, and gives the architectures to read it for. PTX beside a
/// module with variants could be that of any of them, and so stays a module of its own.
fn choose_form(file: &SourceFile, compiler: Option<usize>, is_plain: bool, input: &mut Input) -> Vec<Option<u32>> {
    let sibling = file.path.with_extension("ptx");
    let beside =
        input.ptx.iter().position(|ptx| is_plain && ptx.file.path == sibling).map(|index| input.ptx.remove(index));
    match (compiler, beside) {
        (None, Some(ptx)) => {
            let architecture = ptx.architecture;
            input.forms.insert(file.key.clone(), Form::Beside(ptx));
            vec![Some(architecture)]
        }
        _ => {
            input.forms.extend(compiler.map(|index| (file.key.clone(), Form::Nvcc(index))));
            input.architectures.iter().map(|architecture| Some(architecture.number)).collect()
        }
    }
}

/// One `Nvcc` with its patterns compiled.
struct Compiler<'a> {
    paths: Filter,
    flags: Vec<(Filter, &'a str)>,
}

impl Compiler<'_> {
    /// The flags for the module at this path, as a variant without a name.
    fn flags_for(&self, module: &str) -> Variant {
        let flags = self.flags.iter().filter(|(paths, _)| paths.accepts(module));
        flags.fold(Variant::new(""), |all, (_, flag)| all.argument(flag))
    }
}

fn compilers(options: &Options) -> Result<Vec<Compiler<'_>>, Diagnostic> {
    let mut compilers = Vec::new();
    for nvcc in &options.nvcc {
        let flags =
            nvcc.flags.iter().map(|(pattern, flag)| Ok((Filter::any_of(std::slice::from_ref(pattern))?, &**flag)));
        compilers
            .push(Compiler { paths: Filter::any_of(&nvcc.paths)?, flags: flags.collect::<Result<_, Diagnostic>>()? });
    }
    Ok(compilers)
}
