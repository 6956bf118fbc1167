//! The host functions of CUDA modules. They take a reading of their own, since nvcc compiles the host's code in a pass
//! that has no `__CUDA_ARCH__`.

use crate::base::{Loader, Threads};
use crate::front::c::{self, Target};
use crate::front::{Define, DefineKind, Host, Job, Settings, Unit};

pub fn add(units: Vec<&mut Unit<'_>>, target: Target, settings: &Settings, loader: &dyn Loader) {
    let job = |unit: &&mut Unit<'_>| {
        let mut job = Job { is_for_host: true, ..unit.0[0].clone() };
        job.predefined.retain(|definition| !definition.starts_with("__CUDA_ARCH_") || definition.contains("_LIST_"));
        job.command_line.defines.push(Define { kind: DefineKind::Absent, ..Define::new("__CUDA_ARCH__", "") });
        job
    };
    let jobs = Vec::from_iter(units.iter().map(job));
    // What is wrong with the device's code has been reported, and a compiler judges the host's.
    let (read, _) = c::read(target, settings, &jobs, Host { loader, threads: Threads::One });
    let mut read = read.into_iter().peekable();
    for (_, module) in units {
        if let Some(host) = read.next_if(|host| host.file.key == module.file.key && host.variant == module.variant) {
            module.host_functions = host.host_functions;
        }
    }
}
