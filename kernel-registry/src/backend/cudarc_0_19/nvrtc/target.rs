//! Which architecture NVRTC compiles for, and which of a module's readings describes the result.

use std::format;
use std::string::String;

use crate::{Architecture, Module};

pub struct Choice {
    /// `None` if the options name an architecture already.
    pub option: Option<String>,
    pub is_cubin: bool,
    /// One of the module's.
    pub target: Architecture,
    /// Whether that is an `a` or `f` form, and the compiler is not given it.
    pub lacks_features: bool,
}

/// `None` if NVRTC, which has the `known` architectures, is too new for the device.
pub fn choose(module: &Module, options: &[String], device: u32, known: &[u32]) -> Option<Choice> {
    let named = options.iter().rev().find_map(|option| named_by(option));
    let (compiled, is_cubin) = match named {
        Some(named) => named,
        None => {
            let number = known.iter().copied().filter(|&known| known <= device).max()?;
            let special = module.target_for(device).filter(|it| it.suffix.is_some() && known.contains(&it.number));
            (special.unwrap_or(Architecture { number, suffix: None }), number == device)
        }
    };
    let all = || module.targets().iter().copied();
    let older = || all().filter(|it| it.number <= compiled.number);
    // A form's macros are those of its own number, and a plain architecture has none of them.
    let fitting = all().find(|&it| it == compiled).or_else(|| older().filter(|it| it.suffix.is_none()).max());
    let target = fitting.or_else(|| older().max()).or_else(|| all().min())?;
    let option = format!("--gpu-architecture={}_{compiled}", if is_cubin { "sm" } else { "compute" });
    let lacks_features = target.suffix.is_some() && target != compiled;
    Some(Choice { option: named.is_none().then_some(option), is_cubin, target, lacks_features })
}

/// The architecture of an option such as `-arch=sm_90a`, and whether it is a real one.
fn named_by(option: &str) -> Option<(Architecture, bool)> {
    let value = option.strip_prefix("-arch").or(option.strip_prefix("--gpu-architecture"))?;
    let (kind, name) = value.trim_start_matches(['=', ' ']).split_once('_')?;
    let suffix = name.chars().last().filter(|last| matches!(last, 'a' | 'f'));
    Some((Architecture { number: name.trim_end_matches(['a', 'f']).parse().ok()?, suffix }, kind == "sm"))
}
