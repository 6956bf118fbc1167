//! What a module has beside its source, or in place of one.

use std::sync::Arc;

use kernel_registry::spirv::ExecutionModel;
use kernel_registry::{Language, Scalar};

use super::{Arg, Kernel, Module, Text};
use crate::base::hash::Map;
use crate::base::source::{SourceFile, Span};

#[derive(Default)]
pub struct Compiled {
    /// The CUDA architectures that it is compiled for, in rising order.
    pub architectures: Vec<u32>,
    /// For each of them, the newest architecture that can run its code, if there is such a bound.
    pub newest: Vec<Option<u32>>,
    /// One for each architecture, unless it is a fatbin or a library.
    pub ptx: Vec<Arc<SourceFile>>,
    pub ptx_version: Option<String>,
    pub fatbin: Option<Arc<[u8]>>,
    /// The symbols of its variables, by name.
    pub symbols: Map<String, String>,
    /// The C++ that confirms its bindings.
    pub checks: Option<Arc<SourceFile>>,
    pub spirv: Option<Binary>,
}

/// A SPIR-V module.
pub struct Binary {
    /// Little-endian, whatever the file was.
    pub bytes: Arc<[u8]>,
    pub capabilities: Vec<u32>,
    pub constants: Vec<SpecializationConstant>,
    /// If a grammar was given: the word offset and the name of each.
    pub instructions: Vec<(usize, String)>,
}

pub struct SpecializationConstant {
    pub id: u32,
    pub name: String,
    pub scalar: Scalar,
    pub default_bits: u64,
}

#[derive(Clone, Copy)]
pub struct EntryPoint {
    pub model: ExecutionModel,
    /// The specialisation constants that can change the work-group size.
    pub size_ids: [Option<u32>; 3],
}

impl Module {
    /// A module that needs no preprocessing: its program is its file.
    pub fn without_source(file: &Arc<SourceFile>, language: Language, kernels: Vec<Kernel>) -> Self {
        let text = Text::new(file.clone(), Vec::new());
        Self {
            file: file.clone(),
            language,
            variant: None,
            options: Arc::new([]),
            prelude: Text::new(SourceFile::in_memory("", String::new()), Vec::new()),
            hash: text.hash,
            text,
            kernels,
            variables: Vec::new(),
            textures: Vec::new(),
            constants: Vec::new(),
            compiled: Compiled::default(),
            pipelines: Vec::new(),
            gcn_blocks: Vec::new(),
        }
    }
}

impl Kernel {
    /// An entry of compiled code.
    pub fn compiled(name: String, symbol: String, span: Span, args: Vec<Arc<Arg>>) -> Self {
        Self {
            name,
            symbol: Some(symbol),
            span,
            doc: String::new(),
            args,
            incomplete: None,
            condition: None,
            is_defined: true,
            is_external: true,
            template: None,
            work_group_size: None,
            launch_bounds: None,
            shared: Vec::new(),
            dynamic_shared: false,
            architectures: Vec::new(),
            address: None,
            spirv: None,
            uses: Vec::new(),
        }
    }
}
