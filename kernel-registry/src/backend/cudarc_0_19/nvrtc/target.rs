//! Which architecture NVRTC compiles for, and which of a module's readings describes the result.

use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use crate::{Architecture, Module};

pub struct Choice {
    /// `None` if the options name an architecture already.
    pub option: Option<String>,
    pub is_cubin: bool,
    /// The first is to be tried first, and the others if the compiler does not confirm it.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Copy)]
pub struct Reading {
    /// One of the module's.
    pub target: Architecture,
    /// Whether the compiler may lack some of its kernels, since it is not given the target's `a` or `f` form.
    pub may_lack_kernels: bool,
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
    let option = format!("--gpu-architecture={}_{compiled}", if is_cubin { "sm" } else { "compute" });
    Some(Choice {
        option: named.is_none().then_some(option),
        is_cubin,
        readings: readings(module.targets(), compiled)?,
    })
}

fn readings(all: &[Architecture], compiled: Architecture) -> Option<Vec<Reading>> {
    let older = || all.iter().copied().filter(|it| it.number <= compiled.number);
    let newest = older().max_by_key(|it| (*it == compiled, it.number, it.suffix.is_none()));
    let nearest = newest.or(all.first().copied())?;
    let whole = |target| Reading { target, may_lack_kernels: false };
    if nearest.suffix.is_none() || nearest == compiled {
        return Some(vec![whole(nearest)]);
    }
    // Only the compiler can tell whether the source asks for the form's macros, or for the number alone.
    let partial = Reading { target: nearest, may_lack_kernels: true };
    Some(match older().filter(|it| it.suffix.is_none()).max() {
        Some(plain) => vec![whole(nearest), whole(plain), partial],
        None => vec![partial],
    })
}

/// The architecture of an option such as `-arch=sm_90a`, and whether it is a real one.
fn named_by(option: &str) -> Option<(Architecture, bool)> {
    let value = option.strip_prefix("-arch").or(option.strip_prefix("--gpu-architecture"))?;
    let (kind, name) = value.trim_start_matches(['=', ' ']).split_once('_')?;
    let suffix = name.chars().last().filter(|last| matches!(last, 'a' | 'f'));
    Some((Architecture { number: name.trim_end_matches(['a', 'f']).parse().ok()?, suffix }, kind == "sm"))
}
