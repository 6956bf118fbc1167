//! What was found, owned and free of tokens. Front ends, passes and back ends meet here and nowhere else.

mod abridged;
#[cfg(feature = "pipelines")]
pub mod code;
mod compiled;
mod compiler;
pub mod contract;
mod family;
mod gcn;
pub mod glslc;
#[cfg(feature = "spirv-grammar")]
pub mod grammar;
mod kernel;
mod name;
mod number;
#[cfg(feature = "nvcc")]
pub mod nvcc;
mod output;
#[cfg_attr(not(feature = "pipelines"), expect(dead_code))]
mod pipeline;
mod program;
mod target;
mod title;
mod types;

use std::sync::Arc;

use kernel_registry::{AddressSpace, Language, ReadMode};

pub use abridged::{Repeats, abridged};
pub use compiled::{Binary, Compiled, Entries, Entry, EntryPoint, MangledParameter, SpecializationConstant};
pub use compiler::{Artifact, Compiler};
pub use family::{Family, Member};
pub use gcn::{GcnBlock, GcnParam};
pub use kernel::{Arg, HostFunction, Indirection, Kernel, LaunchBounds, Passing, Template, Written};
pub use name::{Name, Segment, TemplateArgument, TemplateParameter};
pub use number::Number;
pub use output::{Embedded, File, Output, sources_folder};
pub use pipeline::{Chain, Class, Function, Functions, Loop, Method, Pipeline, Step, Syntax, UseKind, Word, WordClass};
pub use program::{Edit, Text};
pub use target::{Architecture, KernelTarget, ModuleTarget, architecture_named, architecture_numbers, plain_form};
pub use title::Titles;
pub use types::{Enumerator, Field, Layout, Naming, Record, Shape, Type};

use crate::base::{Map, SourceFile};

pub struct Model {
    /// Sorted by path, and then in the order of their variants.
    pub modules: Vec<Module>,
    /// In the order of their modules, if they were asked for.
    pub families: Vec<Family>,
    /// Sorted by path. One file may have two paths: below a kernel folder and below an include folder.
    pub headers: Vec<(String, Arc<SourceFile>)>,
    /// The C and C++ files that are to be filled in.
    pub templates: Vec<Arc<SourceFile>>,
    /// Each header once, under the path that templates give it. Sorted by that.
    pub template_headers: Vec<(String, Arc<SourceFile>)>,
}

/// Where a kernel is in the model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KernelId {
    pub module: usize,
    /// Among that module's kernels.
    pub index: usize,
}

impl Model {
    pub fn kernel(&self, id: KernelId) -> &Kernel {
        &self.modules[id.module].kernels[id.index]
    }

    /// All kernels, sorted by name and then as lookup prefers them.
    pub fn kernels_by_name(&self) -> Vec<(&Kernel, KernelId)> {
        let (mut by_name, mut kernels) = (Map::<&str, Vec<_>>::default(), Vec::new());
        for (module_index, module) in self.modules.iter().enumerate() {
            for (index, kernel) in module.kernels.iter().enumerate() {
                by_name.entry(&*kernel.name).or_default().push((kernel, KernelId { module: module_index, index }));
            }
        }
        by_name.sort_keys();
        for mut namesakes in by_name.into_values() {
            namesakes.sort_by_key(|(kernel, _)| kernel.preference());
            let home = self.home_of_first(&namesakes).unwrap_or(0);
            namesakes[..=home].rotate_right(1);
            kernels.append(&mut namesakes);
        }
        kernels
    }

    /// Where one module includes another, the kernel is in both, and only the `source()` of one shows it.
    fn home_of_first(&self, namesakes: &[(&Kernel, KernelId)]) -> Option<usize> {
        let (first, _) = namesakes[0];
        namesakes.iter().position(|&(kernel, id)| {
            self.modules[id.module].file.key == first.span.file.key
                && kernel.span.place() == first.span.place()
                && kernel.preference() == first.preference()
        })
    }
}

pub struct Module {
    pub file: Arc<SourceFile>,
    pub language: Language,
    pub variant: Option<String>,
    pub options: Arc<[String]>,
    /// The self-contained program: defines and forced includes, and then the file.
    pub prelude: Arc<Text>,
    pub text: Arc<Text>,
    pub hash: u64,
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Arc<Variable>>,
    pub textures: Vec<Texture>,
    /// In CUDA, if they were asked for.
    pub host_functions: Vec<Arc<HostFunction>>,
    /// The macros that were asked for and stand for numbers, sorted by name.
    pub constants: Vec<(String, Number)>,
    /// In CUDA, in rising order. The variables and constants above are those that do not differ between them.
    pub targets: Vec<ModuleTarget>,
    pub compiled: Compiled,
    pub pipelines: Vec<Pipeline>,
    pub chains: Vec<Chain>,
    pub classes: Vec<Class>,
    pub gcn_blocks: Vec<GcnBlock>,
}

impl Module {
    /// Whether it has no text.
    pub fn is_binary(&self) -> bool {
        !self.file.bytes.is_empty()
    }

    /// The host functions that the crate is linked with, and wants declared.
    pub fn linked_functions(&self) -> &[Arc<HostFunction>] {
        if self.compiled.declares_host_functions { &self.host_functions } else { &[] }
    }

    pub fn program(&self) -> String {
        let mut program = String::new();
        self.prelude.write(&mut program);
        self.text.write(&mut program);
        program
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: Name,
    pub spelling: String,
    pub ty: Arc<Type>,
    pub space: AddressSpace,
    pub is_initialized: bool,
    pub is_extern: bool,
    /// Whether it is `const` and not `volatile`, which lets the compiler fold its value into the code.
    pub is_read_only: bool,
}

impl Variable {
    /// Whether the host can reach it, in CUDA.
    pub fn is_host_visible(&self) -> bool {
        self.space != AddressSpace::Local && self.ty.layout.is_some() && !self.is_extern
    }
}

#[derive(Clone)]
pub struct Texture {
    pub name: Name,
    #[cfg_attr(not(feature = "inspect"), expect(dead_code))]
    pub spelling: String,
    pub ty: Arc<Type>,
    pub dimensions: Option<u8>,
    pub read_mode: Option<ReadMode>,
}
