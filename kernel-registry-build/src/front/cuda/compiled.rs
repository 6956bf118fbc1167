//! Giving a module its PTX, and the entries that its kernels are to be bound to.

use std::sync::Arc;

use crate::base::{Diagnostic, Map, hash};
use crate::front::c::{Reader, Scope};
use crate::front::ptx::{self, Ptx};
use crate::front::{Job, Unit};
use crate::ir::{Arg, Compiled, Entries, Entry, Kernel, MangledParameter, Module};
#[cfg(feature = "nvcc")]
use crate::ir::{Artifact, nvcc::Built};

type Attached = Result<(), Diagnostic>;

#[cfg(feature = "nvcc")]
pub fn attach_built(unit: &mut Unit<'_>, built: Built, kind: &Artifact, reader: &mut Reader<'_>) -> Attached {
    let mut all = built.ptx.iter().map(ptx::parse).collect::<Result<Vec<_>, _>>()?;
    all.sort_by_key(|ptx| ptx.architecture);
    if !all.iter().map(|ptx| Some(ptx.architecture)).eq(unit.jobs.iter().map(|job| job.architecture)) {
        let made: Vec<_> = all.iter().map(|ptx| ptx.architecture.to_string()).collect();
        let message = format!(
            "nvcc compiled {} for {}, which is not what it was read for",
            unit.module.file.key,
            made.join(", ")
        );
        return Err(Diagnostic::error(message).help("name the architectures with `.cuda_architecture(…)`"));
    }
    attach(unit, &Vec::from_iter(&all), !kind.is_library(), reader)?;
    unit.module.compiled.entries.iter_mut().for_each(|entries| entries.is_fresh = true);
    unit.module.compiled.ptx.retain(|_| *kind == Artifact::Ptx);
    unit.module.compiled.is_fresh = *kind == Artifact::Ptx;
    unit.module.compiled.fatbin = built.fatbin.map(Arc::from);
    Ok(())
}

/// `all` has one for each job.
pub fn attach(unit: &mut Unit<'_>, all: &[&Ptx], has_instances: bool, reader: &mut Reader<'_>) -> Attached {
    let Unit { jobs, module } = unit;
    let mut list = Vec::new();
    for (job, ptx) in jobs.iter().zip(all) {
        list.append(&mut entries(job, module, ptx, reader)?);
    }
    let entries = Some(Entries { list, has_instances, is_fresh: false });
    module.hash = all.iter().fold(module.hash, |hash, ptx| hash::mix(hash, ptx.file.hash));
    let Compiled { checks, constant_checks, declares_host_functions, .. } = std::mem::take(&mut module.compiled);
    module.compiled = Compiled { checks, constant_checks, declares_host_functions, entries, ..Compiled::from_ptx(all) };
    Ok(())
}

fn entries(job: &Job, module: &Module, ptx: &Ptx, reader: &mut Reader<'_>) -> Result<Vec<Entry>, Diagnostic> {
    let mut counts = Map::<_, usize>::default();
    module.kernels.iter().for_each(|kernel| *counts.entry(&kernel.name).or_default() += 1);
    // An instance and an overload can be told only with the module's declarations, which take another reading.
    let needs_scope = |Kernel { name, .. }: &Kernel| {
        counts.get(&name.template()).is_some_and(|&count| count > 1 || name.arguments().is_some())
    };
    let found: Vec<_> = ptx.entries.iter().map(|it| ptx::kernel(it, ptx.architecture)).collect();
    let mut scope = found.iter().any(|(kernel, _)| needs_scope(kernel)).then(|| reader.scope(job)).transpose()?;
    let entry = |(kernel, parameters): (Kernel, Option<String>)| match scope.as_mut().filter(|_| needs_scope(&kernel)) {
        Some(scope) => {
            let mangled = parameters.map(|list| scope.parameters(&list));
            let instances = instances(&kernel, mangled.as_deref(), scope);
            Entry { kernel, instances, mangled }
        }
        None => Entry { kernel, instances: Vec::new(), mangled: None },
    };
    Ok(found.into_iter().map(entry).collect())
}

/// What the source's templates make of an entry's name. An overload that the reader can work out may not be the one.
fn instances(entry: &Kernel, mangled: Option<&[MangledParameter]>, scope: &mut Scope<'_, '_>) -> Vec<Kernel> {
    // The demangler may have merged the types of a pack.
    let listed = mangled.filter(|all| all.len() == entry.args.len());
    let actual = Vec::from_iter((0..entry.args.len()).map(|at| listed?[at].arg.clone()));
    let agree = |(ours, theirs): (&Arc<Arg>, &Option<Arc<Arg>>)| {
        let is_known = |theirs: &&Arc<Arg>| !ours.payload().lacks_size() && !theirs.payload().lacks_size();
        theirs.as_ref().filter(is_known).is_none_or(|theirs| ours.has_type_of(theirs))
    };
    let fits = |it: &Kernel| it.args.len() == actual.len() && it.args.iter().zip(&actual).all(agree);
    let exact = scope.instances(&entry.name);
    if entry.name.arguments().is_none() || exact.iter().any(fits) {
        return exact;
    }
    let near = scope.approximate_instances(&entry.name, &ptx::without_inline_namespaces(&entry.name), Some(&actual));
    if exact.is_empty() || near.iter().any(fits) { near } else { exact }
}
