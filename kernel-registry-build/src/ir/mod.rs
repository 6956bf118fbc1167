//! What the readers found, owned and free of tokens. Readers and emitters meet here and nowhere else.

mod bindings;
mod compiled;
mod gcn;
mod list;
mod pipeline;
mod program;
pub mod target;
mod types;

use std::sync::Arc;

use kernel_registry::spirv::Resource;
use kernel_registry::{Access, AddressSpace, ArgKind, Language, ReadMode};

pub use bindings::{Bindings, Number, is_called, lane_name};
pub use compiled::{Binary, Compiled, EntryPoint, SpecializationConstant};
pub use gcn::{GcnBlock, GcnParam};
pub use list::{List, Part};
pub use pipeline::{Function, Pipeline, Step, UseKind, Word, WordClass};
pub use program::{Edit, Text};
pub use types::{Enumerator, Field, Layout, Record, Shape, Type};

use crate::base::hash;
use crate::base::hash::Map;
use crate::base::source::{SourceFile, Span};

pub struct Model {
    /// Sorted by path, and then in the order of their variants.
    pub modules: Vec<Module>,
    /// Sorted by path. One file may have two paths: below a kernel folder and below an include folder.
    pub headers: Vec<(String, Arc<SourceFile>)>,
    pub bindings: Bindings,
    /// The users' templates.
    pub lists: Vec<List>,
    /// Each header once, under the path that templates give it. Sorted by that.
    pub list_headers: Vec<(String, Arc<SourceFile>)>,
    /// If the C table is wanted: what its functions' names begin with.
    pub c_prefix: Option<String>,
}

impl Model {
    /// The index of each kernel's module and its own in that, sorted by name and then as lookup prefers them.
    pub fn kernels_by_name(&self) -> Vec<(&Kernel, [usize; 2])> {
        let (mut by_name, mut kernels) = (Map::<&str, Vec<_>>::default(), Vec::new());
        for (module_index, module) in self.modules.iter().enumerate() {
            for (index, kernel) in module.kernels.iter().enumerate() {
                by_name.entry(&kernel.name).or_default().push((kernel, [module_index, index]));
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
    fn home_of_first(&self, namesakes: &[(&Kernel, [usize; 2])]) -> Option<usize> {
        let (first, _) = namesakes[0];
        namesakes.iter().position(|&(kernel, [module, _])| {
            self.modules[module].file.key == first.span.file.key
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
    /// The macros that were asked for and stand for numbers, sorted by name.
    pub constants: Vec<(String, Number)>,
    pub compiled: Compiled,
    pub pipelines: Vec<Pipeline>,
    pub gcn_blocks: Vec<GcnBlock>,
}

impl Module {
    pub fn program(&self) -> String {
        let mut program = String::new();
        self.prelude.write(&mut program);
        self.text.write(&mut program);
        program
    }
}

#[derive(Clone)]
pub struct Kernel {
    pub name: String,
    pub symbol: Option<String>,
    /// Its name, or the macro call that makes it.
    pub span: Span,
    pub doc: String,
    pub args: Vec<Arc<Arg>>,
    /// The unknown macro or the parameter pack that may stand for more arguments.
    pub incomplete: Option<String>,
    /// `None` if it is active.
    pub condition: Option<String>,
    pub is_defined: bool,
    pub is_external: bool,
    pub template: Option<Template>,
    pub work_group_size: Option<[u32; 3]>,
    /// The most threads, and the fewest blocks.
    pub launch_bounds: Option<(u32, Option<u32>)>,
    pub shared: Vec<Arc<Variable>>,
    pub dynamic_shared: bool,
    /// Those of the module's CUDA architectures that have it.
    pub architectures: Vec<u32>,
    /// C++ for its address, which NVRTC turns into its symbol. It holds where the module's checks are compiled.
    pub address: Option<String>,
    pub spirv: Option<EntryPoint>,
    /// If a pipeline generated it.
    pub uses: Vec<(UseKind, String)>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Template {
    /// With its parameters as written.
    Generic(Vec<String>),
    Instance,
}

impl Kernel {
    pub fn is_active(&self) -> bool {
        self.condition.is_none()
    }

    /// Whether it is a template, and no instance of one.
    pub fn is_generic(&self) -> bool {
        matches!(self.template, Some(Template::Generic(_)))
    }

    /// Lower is better, when several kernels have the name that is looked up.
    pub fn preference(&self) -> (bool, bool, bool) {
        (!self.is_defined, !self.is_active(), !self.is_external)
    }
}

#[derive(Clone)]
pub struct Arg {
    pub name: String,
    pub spelling: String,
    pub ty: Arc<Type>,
    pub passing: Passing,
    /// In a Vulkan shader.
    pub resource: Option<Resource>,
    /// The axis whose number of threads it is, in a kernel that a pipeline generated.
    pub extent: Option<u8>,
    /// Spelling and name together.
    pub declaration: String,
    /// Equal for equal arguments.
    pub fingerprint: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    Pointer { space: Option<AddressSpace>, is_const: bool, is_restrict: bool },
    Image(Access),
    Sampler,
    Pipe(Access),
}

impl Arg {
    pub fn new(name: String, spelling: String, ty: Arc<Type>, passing: Passing) -> Arc<Self> {
        let (access, detail) = match passing {
            Passing::Image(Access::WriteOnly) | Passing::Pipe(Access::WriteOnly) => ("write_only ", 0),
            Passing::Image(Access::ReadWrite) | Passing::Pipe(Access::ReadWrite) => ("read_write ", 0),
            Passing::Pointer { space, is_const, is_restrict } => {
                ("", space.map_or(0, |space| space as u64 + 1) << 2 | u64::from(is_const) << 1 | u64::from(is_restrict))
            }
            _ => ("", 0),
        };
        let declaration = [access, &spelling, if name.is_empty() { "" } else { " " }, &name].concat();
        let fingerprint = hash::mix(hash::mix_str(ty.fingerprint, &declaration), detail << 32 | name.len() as u64);
        Arc::new(Self { name, spelling, ty, passing, resource: None, extent: None, declaration, fingerprint })
    }

    pub fn with_extent(&self, axis: usize) -> Arc<Self> {
        Arc::new(Self {
            extent: Some(axis as u8),
            fingerprint: hash::mix(self.fingerprint, axis as u64),
            ..self.clone()
        })
    }

    pub fn with_resource(&self, resource: Resource) -> Arc<Self> {
        let fingerprint = hash::mix_str(self.fingerprint, &format!("{resource:?}"));
        Arc::new(Self { resource: Some(resource), fingerprint, ..self.clone() })
    }

    /// The same argument with another type.
    pub fn with_type(&self, ty: Arc<Type>) -> Arc<Self> {
        Self::new(self.name.clone(), self.spelling.clone(), ty, self.passing)
    }

    pub fn kind(&self) -> ArgKind {
        match self.passing {
            Passing::Value => ArgKind::Value,
            Passing::Pointer { .. } => ArgKind::Pointer,
            Passing::Image(_) => ArgKind::Image,
            Passing::Sampler => ArgKind::Sampler,
            Passing::Pipe(_) => ArgKind::Pipe,
        }
    }

    /// What the host supplies: the pointee of a pointer, and otherwise the type itself.
    pub fn payload(&self) -> &Arc<Type> {
        match &self.ty.shape {
            Shape::Pointer(pointee) => pointee,
            _ => &self.ty,
        }
    }
}

pub struct Variable {
    pub name: String,
    pub spelling: String,
    pub ty: Arc<Type>,
    pub space: AddressSpace,
    pub is_initialized: bool,
    pub is_extern: bool,
}

impl Variable {
    /// Whether the host can read and write it, in CUDA.
    pub fn is_host_visible(&self) -> bool {
        self.space != AddressSpace::Local && self.ty.layout.is_some() && !self.is_extern
    }
}

#[derive(Clone)]
pub struct Texture {
    pub name: String,
    pub spelling: String,
    pub ty: Arc<Type>,
    pub dimensions: Option<u8>,
    pub read_mode: Option<ReadMode>,
}
