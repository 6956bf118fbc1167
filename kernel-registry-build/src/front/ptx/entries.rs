//! Kernels and modules that are known from their PTX alone.

use std::sync::Arc;

use kernel_registry::{AddressSpace, Language};

use super::names::{Demangled, demangle};
use super::{Declared, Entry, Ptx};
use crate::ir::{
    Architecture, Arg, Compiled, Kernel, LaunchBounds, Module, Passing, Shape, Template, Type, Variable,
    architecture_numbers,
};

pub fn module(ptx: &Ptx) -> Module {
    let variable = |declared: &Declared| {
        Some(Arc::new(Variable {
            name: demangle(&declared.name).name,
            spelling: declared.spelling.clone(),
            ty: declared.ty(),
            space: declared.space?,
            is_initialized: declared.is_initialized,
            is_extern: false,
            is_read_only: false,
        }))
    };
    let kernels = ptx.entries.iter().map(|entry| kernel(entry, ptx.architecture).0).collect();
    let mut module = Module {
        variables: ptx.variables.iter().filter_map(variable).collect(),
        compiled: Compiled::from_ptx(&[ptx]),
        ..Module::of_file(&ptx.file, Language::Ptx, kernels)
    };
    module.set_architecture(ptx.architecture);
    module
}

/// Also gives the list of types that a mangled symbol holds.
pub fn kernel(entry: &Entry, architecture: Architecture) -> (Kernel, Option<String>) {
    let Demangled { name, parameters } = demangle(&entry.symbol);
    let args = entry.parameters.iter().map(|parameter| argument(parameter, &entry.symbol)).collect();
    let mut kernel = Kernel {
        template: name.arguments().map(|arguments| Template::Instance(arguments.to_vec())),
        work_group_size: entry.required_size,
        launch_bounds: entry.max_threads.map(|max_threads| LaunchBounds { max_threads, min_blocks: entry.min_blocks }),
        ..Kernel::new(name, Some(entry.symbol.clone()), entry.span.clone(), args)
    };
    kernel.set_architecture(architecture);
    (kernel, parameters)
}

/// PTX says that a parameter is a pointer only if it has `.ptr`, and never what it points to.
fn argument(parameter: &Declared, symbol: &str) -> Arc<Arg> {
    let name = parameter.name.trim_start_matches("__cudaparm_");
    let name = name.strip_prefix(symbol).and_then(|rest| rest.strip_prefix('_')).unwrap_or(name).to_owned();
    let pointer =
        Passing::Pointer { space: parameter.space.or(Some(AddressSpace::Global)), is_const: false, is_restrict: false };
    let (ty, passing) = match parameter.layout.filter(|_| parameter.is_pointer) {
        Some(layout) => (Type::void_pointer(layout.size), pointer),
        None => (parameter.ty(), Passing::Value),
    };
    Arc::new(Arg::new(name, parameter.spelling.clone(), ty, passing))
}

impl Declared {
    fn ty(&self) -> Arc<Type> {
        Type::new(self.spelling.clone(), self.layout, self.scalar.map_or(Shape::Opaque, Shape::Scalar))
    }
}

impl Compiled {
    /// For PTX that is sorted by architecture.
    pub fn from_ptx(all: &[&Ptx]) -> Self {
        let variables = all.iter().flat_map(|ptx| &ptx.variables);
        Self {
            architectures: architecture_numbers(all.iter().map(|ptx| ptx.architecture)),
            ptx: all.iter().map(|ptx| ptx.file.clone()).collect(),
            ptx_version: all.first().map(|ptx| ptx.version.clone()),
            symbols: variables.map(|variable| (demangle(&variable.name).name, variable.name.clone())).collect(),
            ..Self::default()
        }
    }
}
