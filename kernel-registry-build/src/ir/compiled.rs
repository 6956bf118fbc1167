//! What a module has beside its source, or in place of one.

use std::sync::Arc;

use kernel_registry::spirv::ExecutionModel;
use kernel_registry::{Language, Scalar};

use super::{Arg, Indirection, Kernel, Module, Name, Text, Type};
use crate::base::{Map, SourceFile};

#[derive(Default)]
pub struct Compiled {
    /// The CUDA architectures that it is compiled for, in rising order.
    pub architectures: Vec<u32>,
    /// One for each of the module's targets, unless it is a fatbin or a library.
    pub ptx: Vec<Arc<SourceFile>>,
    #[cfg_attr(not(feature = "inspect"), expect(dead_code))]
    pub ptx_version: Option<String>,
    /// Whether nvcc made the PTX in this run.
    pub is_fresh: bool,
    /// For such PTX, the lines that say what it was made from.
    pub record: Option<String>,
    pub fatbin: Option<Arc<[u8]>>,
    /// Whether it is part of a static library whose host functions are to be declared.
    pub declares_host_functions: bool,
    /// The symbols of its variables, by name.
    pub symbols: Map<Name, String>,
    /// The C++ that confirms its bindings.
    pub checks: Option<Arc<SourceFile>>,
    /// For each constant: a statement of its value, and the condition under which the device's compiler agrees.
    pub constant_checks: Vec<(String, String)>,
    /// The macros that it was read with and that are left to the device's compiler. One that is absent has no value.
    pub assumed: Arc<[(String, Option<String>)]>,
    pub spirv: Option<Binary>,
    /// What the compiler has emitted, until the kernels are bound to it.
    pub entries: Option<Entries>,
}

pub struct Entries {
    pub list: Vec<Entry>,
    /// False if nothing has made the compiler emit the instances that the module lists.
    pub has_instances: bool,
    /// Whether the compiler made them from the source as it is now.
    pub is_fresh: bool,
}

/// A kernel in the code for one architecture.
#[derive(Clone)]
pub struct Entry {
    /// As the compiled code alone tells it.
    pub kernel: Kernel,
    /// What the reader makes of an instance's name: one kernel for each template that is so called.
    pub instances: Vec<Kernel>,
    /// The parameters that its mangled name gives, if there are overloads to tell apart.
    pub mangled: Option<Vec<MangledParameter>>,
}

#[derive(Clone)]
pub struct MangledParameter {
    pub ty: Option<Arc<Type>>,
    pub indirections: Vec<Indirection>,
    /// As an argument without a name.
    pub arg: Option<Arc<Arg>>,
}

/// A SPIR-V module. One of WGSL has no bytes, and its overrides and what it needs of a device in SPIR-V's terms.
pub struct Binary {
    /// Little-endian, whatever the file was.
    pub bytes: Arc<[u8]>,
    pub capabilities: Vec<u32>,
    pub constants: Vec<SpecializationConstant>,
    /// If a grammar was given: the word offset and the name of each.
    #[cfg_attr(not(feature = "inspect"), expect(dead_code))]
    pub instructions: Vec<(usize, String)>,
}

pub struct SpecializationConstant {
    /// An override without an `@id` has one from [`UNNUMBERED`](Self::UNNUMBERED) on.
    pub id: u32,
    pub name: String,
    pub scalar: Scalar,
    /// `None` for an override that has no default, or one that depends on another.
    pub default_bits: Option<u64>,
}

impl SpecializationConstant {
    #[cfg(any(feature = "wgsl", feature = "inspect"))]
    pub const UNNUMBERED: u32 = 1 << 16;
}

#[derive(Clone)]
pub struct EntryPoint {
    pub model: ExecutionModel,
    /// For each axis of the work-group size, the specialisation constant that it is.
    pub size_ids: [Option<u32>; 3],
    /// The default of each axis. `None` if it has none, or is computed from constants that can change.
    pub size: [Option<u32>; 3],
    /// The work-group memory that it is known to take.
    pub local_bytes: u32,
    /// The set and binding of each argument that the optimiser has removed. `None` is the push constants.
    pub dropped: Vec<Option<(u32, u32)>>,
}

impl Module {
    /// What it has of SPIR-V, unless that is only a description.
    pub fn spirv_binary(&self) -> Option<&Binary> {
        self.compiled.spirv.as_ref().filter(|_| self.language != Language::Wgsl)
    }

    /// A module that needs no preprocessing: its program is its file.
    pub fn of_file(file: &Arc<SourceFile>, language: Language, kernels: Vec<Kernel>) -> Self {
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
            host_functions: Vec::new(),
            constants: Vec::new(),
            targets: Vec::new(),
            compiled: Compiled::default(),
            pipelines: Vec::new(),
            chains: Vec::new(),
            classes: Vec::new(),
            gcn_blocks: Vec::new(),
        }
    }
}
