//! Which GPU architectures to read and compile for, and one module from the readings for several.

use std::fmt;

use crate::collections::{Map, Sort};
use crate::diagnostic::Diagnostic;
use crate::hash;
use crate::model::{Kernel, Module};
use crate::options::Options;
use crate::output::nvcc;
use crate::read::Job;

/// A compute capability. It displays as nvcc spells it after `sm_`: `80`, or `90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture {
    pub number: u32,
    suffix: Option<char>,
}

/// The oldest that CUDA 13 compiles for. The driver translates its PTX for any later GPU.
const BASELINE: &str = "75";

/// Those of the builder, or else of `CUDA_COMPUTE_CAP`, or else of the GPUs if probing is on, or else the baseline.
pub fn architectures(options: &Options) -> Result<Vec<Architecture>, Diagnostic> {
    let defined = options.defines.iter().rev().find(|define| define.name == "__CUDA_ARCH__");
    let list = match (&options.architectures[..], defined.and_then(|define| define.value.strip_suffix('0'))) {
        ([_, ..], _) => options.architectures.join(","),
        ([], Some(number)) => number.to_owned(),
        ([], None) => match options.compute_cap.clone().filter(|list| !list.trim().is_empty()) {
            Some(list) => list,
            None if options.probes_gpu && !options.is_docs_build => nvcc::probe_gpus()?,
            None => BASELINE.to_owned(),
        },
    };
    let mut all = list
        .split([',', ';', ' ', '\n', '\r'])
        .filter(|item| !item.is_empty())
        .map(parse)
        .collect::<Result<Vec<_>, _>>()?;
    all.order();
    all.dedup_by_key(|architecture| architecture.number);
    if all.is_empty() { parse("").map(|none| vec![none]) } else { Ok(all) }
}

fn parse(text: &str) -> Result<Architecture, Diagnostic> {
    let plain = text.trim_start_matches("sm_").trim_start_matches("compute_").replace('.', "");
    let suffix = plain.chars().last().filter(|last| matches!(last, 'a' | 'f'));
    let number =
        plain[..plain.len() - usize::from(suffix.is_some())].parse().ok().filter(|number| (10..1000).contains(number));
    number.map(|number| Architecture { number, suffix }).ok_or_else(|| {
        Diagnostic::error(format!("{text:?} is no CUDA architecture"))
            .help("write one as `80`, `8.0`, `sm_80` or `sm_90a`")
    })
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.suffix.iter().try_for_each(|suffix| write!(f, "{suffix}"))
    }
}

/// Joins the readings of each module, and notes which architectures have each kernel. A kernel whose signature depends
/// on the architecture is listed once for each signature.
pub fn merge<'a>(readings: impl Iterator<Item = (&'a Job, Module)>) -> Vec<(&'a Job, Module)> {
    let mut merged: Vec<(&Job, Module)> = Vec::new();
    for (job, mut module) in readings {
        for kernel in module.kernels.iter_mut().filter(|kernel| kernel.is_active()) {
            kernel.architectures.extend(job.architecture);
        }
        match merged
            .last_mut()
            .filter(|(_, first)| first.file.key == module.file.key && first.variant == module.variant)
        {
            Some((_, first)) => add_reading(first, module),
            None => merged.push((job, module)),
        }
    }
    merged
}

fn add_reading(first: &mut Module, other: Module) {
    let place = |kernel: &Kernel| (kernel.span.place(), hash::mix_str(0, &kernel.name));
    let mut by_place = Map::<_, Vec<usize>>::default();
    first.kernels.iter().enumerate().for_each(|(index, kernel)| by_place.entry(place(kernel)).or_default().push(index));
    for kernel in other.kernels.into_iter().filter(Kernel::is_active) {
        let fits = |known: &Kernel| {
            !known.is_active()
                || known.args.iter().map(|arg| arg.fingerprint).eq(kernel.args.iter().map(|arg| arg.fingerprint))
        };
        match by_place.get(&place(&kernel)).and_then(|twins| twins.iter().find(|&&index| fits(&first.kernels[index]))) {
            Some(&index) if first.kernels[index].is_active() => {
                first.kernels[index].architectures.extend(kernel.architectures)
            }
            Some(&index) => first.kernels[index] = kernel,
            None => first.kernels.push(kernel),
        }
    }
    for variable in other.variables {
        if !first.variables.iter().any(|known| known.name == variable.name) {
            first.variables.push(variable);
        }
    }
}
