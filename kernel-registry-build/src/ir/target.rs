//! Modules and kernels as each CUDA architecture has them.

use std::sync::Arc;

use kernel_registry::__private::architecture;
pub use kernel_registry::Architecture;

use super::{Kernel, LaunchBounds, Module, Number, Variable};
use crate::base::Set;

pub struct ModuleTarget {
    pub architecture: Architecture,
    pub variables: Vec<Arc<Variable>>,
    pub constants: Vec<(String, Number)>,
}

#[derive(Clone)]
pub struct KernelTarget {
    pub architecture: Architecture,
    pub launch_bounds: Option<LaunchBounds>,
    pub work_group_size: Option<[u32; 3]>,
    pub shared: Vec<Arc<Variable>>,
}

impl Module {
    /// Records that it, with its active kernels, was read for this architecture.
    pub fn set_architecture(&mut self, architecture: Architecture) {
        self.kernels
            .iter_mut()
            .filter(|kernel| kernel.is_active())
            .for_each(|kernel| kernel.set_architecture(architecture));
        let (variables, constants) = (self.variables.clone(), self.constants.clone());
        self.targets = vec![ModuleTarget { architecture, variables, constants }];
    }

    /// Those of all architectures, so several may have one name.
    pub fn all_variables(&self) -> impl Iterator<Item = &Arc<Variable>> {
        let others = self.targets.iter().filter(|it| it.variables != self.variables).flat_map(|it| &it.variables);
        self.variables.iter().chain(others)
    }

    /// The constants that have no one value, each with an architecture that has it.
    pub fn dependent_constants(&self) -> Vec<(&str, Architecture, Number)> {
        let plain: Set<&str> = self.constants.iter().map(|(name, _)| &**name).collect();
        let all =
            self.targets.iter().flat_map(|it| it.constants.iter().map(|(name, n)| (&**name, it.architecture, *n)));
        all.filter(|(name, ..)| !plain.contains(name)).collect()
    }
}

impl Kernel {
    /// Records that it was read for this architecture.
    pub fn set_architecture(&mut self, architecture: Architecture) {
        self.targets = vec![self.as_target(architecture)];
    }

    pub fn as_target(&self, architecture: Architecture) -> KernelTarget {
        let &Self { launch_bounds, work_group_size, ref shared, .. } = self;
        KernelTarget { architecture, launch_bounds, work_group_size, shared: shared.clone() }
    }

    /// Adds the architectures of another reading of it.
    pub fn join(&mut self, other: Self) {
        for constant in &mut self.constants {
            if !other.constants.iter().any(|it| it.name == constant.name && it.value == constant.value) {
                constant.value = Err("__CUDA_ARCH__".into());
            }
        }
        self.targets.extend(other.targets);
        self.dynamic_shared |= other.dynamic_shared;
    }

    pub fn is_in(&self, architecture: Architecture) -> bool {
        self.targets.iter().any(|target| target.architecture == architecture)
    }

    pub fn architectures(&self) -> Vec<u32> {
        architecture_numbers(self.targets.iter().map(|target| target.architecture))
    }
}

/// Each once, of architectures in rising order.
pub fn architecture_numbers(all: impl Iterator<Item = Architecture>) -> Vec<u32> {
    let mut numbers: Vec<_> = all.map(|it| it.number()).collect();
    numbers.dedup();
    numbers
}

/// Reads what follows `sm_`.
pub fn architecture_named(name: &str) -> Option<Architecture> {
    let suffix = name.chars().last().filter(|last| matches!(last, 'a' | 'f'));
    Some(architecture(name[..name.len() - usize::from(suffix.is_some())].parse().ok()?, suffix))
}

/// The form without `a` or `f`.
pub fn plain_form(of: Architecture) -> Architecture {
    architecture(of.number(), None)
}
