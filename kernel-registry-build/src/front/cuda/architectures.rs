//! Which GPU architectures to read and compile for.

use crate::base::Diagnostic;
use crate::front::Settings;
use crate::ir::{Architecture, Compiler};

/// The oldest that CUDA 13 compiles for. The driver translates its PTX for any later GPU.
const BASELINE: &str = "75";

/// Those of the builder, or else of a define, or else of `CUDA_COMPUTE_CAP`, or else of the GPUs if probing is on,
/// or else the baseline.
pub fn choose(settings: &Settings, compiler: &dyn Compiler) -> Result<Vec<Architecture>, Diagnostic> {
    let defined = settings.defines.iter().rev().find(|define| define.name == "__CUDA_ARCH__");
    let list = match (&settings.cuda.architectures[..], defined.and_then(|define| define.value.strip_suffix('0'))) {
        ([_, ..], _) => settings.cuda.architectures.join(","),
        ([], Some(number)) => number.to_owned(),
        ([], None) => match settings.cuda.compute_cap.clone().filter(|list| !list.trim().is_empty()) {
            Some(list) => list,
            None if settings.cuda.probes_gpu => compiler.probe_gpus()?.unwrap_or(BASELINE.to_owned()),
            None => BASELINE.to_owned(),
        },
    };
    let mut all = list
        .split([',', ';', ' ', '\n', '\r'])
        .filter(|item| !item.is_empty())
        .map(parse)
        .collect::<Result<Vec<_>, _>>()?;
    all.sort();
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
