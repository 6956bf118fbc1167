//! Which GPU architectures to read and compile for, and the macros by which code tells them apart.

use super::flags::Named;
use crate::base::Diagnostic;
use crate::front::{Job, Settings};
use crate::ir::{Architecture, Compiler, architecture_named, architecture_numbers, plain_form};

/// The oldest that CUDA 13 compiles for. The driver translates its PTX for any later GPU.
const BASELINE: &str = "75";

/// Those of the builder, or else of a define, or else of `CUDA_COMPUTE_CAP`, or else of the GPUs if probing is on.
pub fn chosen(settings: &Settings, compiler: &dyn Compiler) -> Result<Vec<Architecture>, Diagnostic> {
    let defined = settings.defines.iter().rev().find(|define| define.name == "__CUDA_ARCH__");
    let list = match (&settings.cuda.architectures[..], defined.and_then(|define| define.value.strip_suffix('0'))) {
        ([_, ..], _) => Some(settings.cuda.architectures.join(",")),
        ([], Some(number)) => Some(number.to_owned()),
        ([], None) => match settings.cuda.compute_cap.clone().filter(|list| !list.trim().is_empty()) {
            None if settings.cuda.probes_gpu => compiler.probe_gpus()?,
            list => list,
        },
    };
    let Some(list) = list else { return Ok(Vec::new()) };
    let items: Vec<_> = list.split([',', ';', ' ', '\n', '\r']).filter(|item| !item.is_empty()).collect();
    if items.is_empty() { parse("").map(|none| vec![none]) } else { items.into_iter().map(parse).collect() }
}

/// Those of a module whose flags name none, in rising order.
pub fn usual(settings: &Settings, compiler: &dyn Compiler) -> Result<Vec<Architecture>, Diagnostic> {
    of_module(&chosen(settings, compiler)?, &[], false, &|_| Ok(Vec::new()))
}

/// Those of a module with these flags, in rising order. A fatbin or an object `holds_several`, which is all that are
/// named, where PTX has room for one. `expand` tells what a word such as `all` stands for.
pub fn of_module(
    chosen: &[Architecture],
    flags: &[String],
    holds_several: bool,
    expand: &dyn Fn(&str) -> Result<Vec<Architecture>, Diagnostic>,
) -> Result<Vec<Architecture>, Diagnostic> {
    let Named { main, added, has_code } = Named::by(flags);
    let mut all = match main {
        Some(word @ ("all" | "all-major" | "native")) => expand(word)?,
        _ => Vec::from_iter(main.map(parse).transpose()?),
    };
    if holds_several && !has_code {
        // To nvcc, `-arch=sm_90a` also asks for plain PTX.
        all.extend(all.clone().into_iter().map(plain_form));
    }
    if holds_several || all.is_empty() {
        all.extend(chosen);
    }
    if all.is_empty() && (holds_several || added.is_empty()) {
        all.push(parse(BASELINE)?);
    }
    added.into_iter().try_for_each(|name| parse(name).map(|architecture| all.push(architecture)))?;
    all.sort();
    all.dedup();
    Ok(all)
}

/// The job for each of `all`. One run of the compiler, which has this version, is for all of `together`.
pub fn jobs(job: &Job, all: &[Architecture], together: &[Architecture], version: Option<(u32, u32)>) -> Vec<Job> {
    let job = |&it| Job { architecture: Some(it), predefined: macros(it, together, version), ..job.clone() };
    all.iter().map(job).collect()
}

/// What nvcc and NVRTC define for an architecture.
fn macros(architecture: Architecture, together: &[Architecture], version: Option<(u32, u32)>) -> Vec<String> {
    let number = architecture.number();
    let mut macros = vec![format!("__CUDA_ARCH__ {number}0")];
    if let numbers @ [_, _, ..] = &architecture_numbers(together.iter().copied())[..] {
        let list: Vec<_> = numbers.iter().map(|number| format!("{number}0")).collect();
        macros.push(format!("__CUDA_ARCH_LIST__ {}", list.join(",")));
    }
    if architecture.suffix().is_some() && version.is_none_or(|version| version >= (12, 9)) {
        macros.push(format!("__CUDA_ARCH_FAMILY_SPECIFIC__ {number}0"));
        macros.extend((architecture.suffix() == Some('a')).then(|| format!("__CUDA_ARCH_SPECIFIC__ {number}0")));
    }
    if architecture.suffix() == Some('a') {
        macros.push(format!("__CUDA_ARCH_FEAT_SM{number}_ALL 1"));
    }
    macros
}

/// An `#if` that holds for this architecture, and for no other of `all`.
pub fn test(architecture: Architecture, all: &[Architecture]) -> String {
    let number = architecture.number();
    // Before CUDA 12.9 the `a` form has this macro alone.
    let (specific, family) =
        (format!("defined(__CUDA_ARCH_FEAT_SM{number}_ALL)"), "defined(__CUDA_ARCH_FAMILY_SPECIFIC__)");
    let form = match architecture.suffix() {
        _ if all.iter().filter(|other| other.number() == number).count() == 1 => String::new(),
        None => format!(" && !{specific} && !{family}"),
        Some('f') => format!(" && !{specific} && {family}"),
        Some(_) => format!(" && {specific}"),
    };
    format!("__CUDA_ARCH__ == {number}0{form}")
}

fn parse(text: &str) -> Result<Architecture, Diagnostic> {
    let name = text.trim_start_matches("sm_").trim_start_matches("compute_").trim_start_matches("lto_");
    architecture_named(&name.replace('.', "")).filter(|it| (10..1000).contains(&it.number())).ok_or_else(|| {
        Diagnostic::error(format!("{text:?} is no CUDA architecture"))
            .help("write one as `80`, `8.0`, `sm_80` or `sm_90a`")
    })
}
