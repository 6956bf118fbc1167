//! The host functions of CUDA modules. They take a reading of their own, since nvcc compiles the host's code in a pass
//! that has no `__CUDA_ARCH__`.

use std::sync::Arc;

use crate::base::{Loader, Map, Threads};
use crate::front::c::{self, Target};
use crate::front::{Define, DefineKind, Host, Job, Settings, Unit};

pub fn add(units: Vec<&mut Unit<'_>>, target: Target, settings: &Settings, loader: &dyn Loader) {
    let job = |unit: &&mut Unit<'_>| {
        let mut job = Job { is_for_host: true, ..unit.jobs[0].clone() };
        job.predefined.retain(|definition| !definition.starts_with("__CUDA_ARCH_") || definition.contains("_LIST_"));
        job.command_line.defines.push(Define { kind: DefineKind::Absent, ..Define::new("__CUDA_ARCH__", "") });
        job
    };
    let jobs = Vec::from_iter(units.iter().map(job));
    // What is wrong with the device's code has been reported, and a compiler judges the host's.
    let (read, _) = c::read(target, settings, &jobs, Host { loader, threads: Threads::One });
    let mut read = read.into_iter().peekable();
    for Unit { module, .. } in units {
        if let Some(host) = read.next_if(|host| host.file.key == module.file.key && host.variant == module.variant) {
            module.host_functions = host.host_functions;
        }
    }
}

/// A linker takes the first object in a library that has a symbol, and says nothing of the others.
pub fn mark_namesakes(units: &mut [Unit<'_>]) {
    let mut counts = Map::<String, usize>::default();
    for function in units.iter().flat_map(|unit| unit.module.linked_functions()) {
        *counts.entry(function.symbol().to_owned()).or_default() += 1;
    }
    for function in units.iter_mut().flat_map(|unit| &mut unit.module.host_functions) {
        if counts.get(function.symbol()) > Some(&1) {
            Arc::make_mut(function).has_namesake = true;
        }
    }
}
