//! Kernels and modules that are known from their PTX alone.

use std::sync::Arc;

use kernel_registry::{AddressSpace, Language};

use super::{Declared, Entry, Ptx, demangle};
use crate::model::{Arg, Compiled, Kernel, Module, Passing, Shape, Template, Text, Type, Variable};
use crate::source::SourceFile;

/// A `.ptx` file without a source beside it.
pub fn module(ptx: &Ptx) -> Module {
    let text = Text::new(ptx.file.clone(), Vec::new());
    let variable = |declared: &Declared| {
        Some(Arc::new(Variable {
            name: demangle(&declared.name).name,
            spelling: declared.spelling.clone(),
            ty: declared.ty(),
            space: declared.space?,
            is_initialized: declared.is_initialized,
            is_extern: false,
        }))
    };
    Module {
        file: ptx.file.clone(),
        language: Language::Ptx,
        variant: None,
        options: Arc::new([]),
        prelude: Text::new(SourceFile::in_memory("", String::new()), Vec::new()),
        hash: text.hash,
        text,
        kernels: ptx.entries.iter().map(|entry| kernel(entry, ptx.architecture)).collect(),
        variables: ptx.variables.iter().filter_map(variable).collect(),
        textures: Vec::new(),
        constants: Vec::new(),
        compiled: Compiled::from_ptx(&[ptx]),
    }
}

pub fn kernel(entry: &Entry, architecture: u32) -> Kernel {
    let name = demangle(&entry.symbol).name;
    Kernel {
        template: name.ends_with('>').then_some(Template::Instance),
        name,
        symbol: Some(entry.symbol.clone()),
        span: entry.span.clone(),
        doc: String::new(),
        args: entry.parameters.iter().map(|parameter| argument(parameter, &entry.symbol)).collect(),
        incomplete: None,
        condition: None,
        is_defined: true,
        is_external: true,
        work_group_size: entry.required_size,
        launch_bounds: entry.max_threads.map(|threads| (threads, entry.min_blocks)),
        shared: Vec::new(),
        dynamic_shared: false,
        architectures: vec![architecture],
        address: None,
    }
}

/// PTX says that a parameter is a pointer only if it has `.ptr`, and never what it points to.
fn argument(parameter: &Declared, symbol: &str) -> Arc<Arg> {
    let name = parameter.name.trim_start_matches("__cudaparm_");
    let name = name.strip_prefix(symbol).and_then(|rest| rest.strip_prefix('_')).unwrap_or(name).to_owned();
    let (ty, passing) = match parameter.layout.filter(|_| parameter.is_pointer) {
        Some(layout) => (
            Type::pointer(Type::new("void".into(), None, Shape::Void), layout.size),
            Passing::Pointer { space: Some(AddressSpace::Global), is_const: false, is_restrict: false },
        ),
        None => (parameter.ty(), Passing::Value),
    };
    Arg::new(name, parameter.spelling.clone(), ty, passing)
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
            architectures: all.iter().map(|ptx| ptx.architecture).collect(),
            ptx: all.iter().map(|ptx| ptx.file.clone()).collect(),
            ptx_version: all.first().map(|ptx| ptx.version.clone()),
            symbols: variables.map(|variable| (demangle(&variable.name).name, variable.name.clone())).collect(),
            ..Self::default()
        }
    }
}
