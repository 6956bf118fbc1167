//! Kernels and their arguments.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use kernel_registry::spirv::{Descriptor, Resource};
use kernel_registry::{Access, AddressSpace, ArgKind};

use super::contract::{Constant, Contract};
use super::{
    EntryPoint, KernelTarget, Name, Repeats, Shape, TemplateArgument, TemplateParameter, Type, UseKind, Variable,
};
use crate::base::{Span, hash};

#[derive(Clone, Default)]
pub struct Kernel {
    pub name: Name,
    pub symbol: Option<String>,
    /// Its name, or the macro call that makes it.
    pub span: Span,
    pub doc: String,
    pub args: Vec<Arc<Arg>>,
    /// The unknown macro or the parameter pack that may stand for more arguments.
    pub incomplete: Option<String>,
    /// `None` if it is active.
    pub condition: Option<String>,
    /// Whether a doubtful macro has made some of it unknown.
    pub is_doubtful: bool,
    /// Whether a macro that the compiler may supply chooses between it and an inactive kernel of its name.
    pub has_versions: bool,
    /// Those that its launcher takes, if they are others: as they were read, where the device will confirm that, or a
    /// shader's with one for each binding.
    pub presumed: Option<Vec<Arc<Arg>>>,
    /// Whether the compiled code has it as one of several entries, which are listed in its place.
    pub is_unmatched: bool,
    /// Whether it is an instance that the build script has named.
    pub is_requested: bool,
    pub repeats: Repeats,
    pub is_defined: bool,
    pub is_external: bool,
    pub template: Option<Template>,
    pub work_group_size: Option<[u32; 3]>,
    pub launch_bounds: Option<LaunchBounds>,
    pub shared: Vec<Arc<Variable>>,
    pub dynamic_shared: bool,
    /// Those of the module's CUDA architectures that have it, in rising order.
    pub targets: Vec<KernelTarget>,
    /// C++ for its address, which NVRTC turns into its symbol. It holds where the module's checks are compiled.
    pub address: Option<String>,
    pub spirv: Option<EntryPoint>,
    /// If a pipeline generated it.
    pub uses: Vec<(UseKind, String)>,
    /// If a pipeline generated it from expanded text: the macros that could change that text, each with what it stood
    /// for, if that is one text.
    pub baked: Vec<(String, Option<String>)>,
    /// That of the macro that makes it, if it has a contract, with a place right after it.
    pub macro_comment: Option<(String, Span)>,
    /// Those that a contract may name.
    pub constants: Vec<Constant>,
    pub contract: Option<Arc<Contract>>,
}

/// CUDA's `__launch_bounds__`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LaunchBounds {
    pub max_threads: u32,
    pub min_blocks: Option<u32>,
}

/// A function of the host's that has C linkage.
#[derive(Clone)]
pub struct HostFunction {
    /// Its name, place, comment and arguments.
    pub head: Kernel,
    /// An argument without a name. `None` if its type cannot be made out.
    pub result: Option<Arc<Arg>>,
    /// Whether another module that is linked has its symbol too.
    pub has_namesake: bool,
}

impl HostFunction {
    pub fn symbol(&self) -> &str {
        self.head.name.identifier()
    }
}

#[derive(Clone)]
pub enum Template {
    Generic(Vec<TemplateParameter>),
    /// With all that is known of its arguments, which may be more than its name tells.
    Instance(Vec<TemplateArgument>),
}

impl Kernel {
    /// Those that its Rust bindings are made for.
    pub fn bound_args(&self) -> &Vec<Arc<Arg>> {
        self.presumed.as_ref().unwrap_or(&self.args)
    }

    /// The unknown macro or the pack that may stand for more of those.
    pub fn unknown_bound_args(&self) -> Option<&str> {
        self.incomplete.as_deref().filter(|_| self.presumed.is_none())
    }

    /// An active, external definition, of which nothing else is known.
    pub fn new(name: Name, symbol: Option<String>, span: Span, args: Vec<Arc<Arg>>) -> Self {
        Self { name, symbol, span, args, is_defined: true, is_external: true, ..Self::default() }
    }

    pub fn is_active(&self) -> bool {
        self.condition.is_none()
    }

    /// A template's parameters as they are written.
    pub fn template_parameters(&self) -> Vec<&str> {
        let Some(Template::Generic(parameters)) = &self.template else { return Vec::new() };
        parameters.iter().map(|parameter| &*parameter.spelling).collect()
    }

    /// Whether it is a template, and no instance of one.
    pub fn is_generic(&self) -> bool {
        matches!(self.template, Some(Template::Generic(_)))
    }

    /// Lower is better, when several kernels have the name that is looked up.
    pub fn preference(&self) -> (bool, bool, bool) {
        (!self.is_defined || self.is_unmatched, !self.is_active(), !self.is_external)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Arg {
    hash: u64,
    pub name: String,
    pub spelling: String,
    pub ty: Arc<Type>,
    pub passing: Passing,
    /// In a Vulkan shader.
    pub resource: Option<Resource>,
    /// The names of a block's members, if it has no instance name and the shader uses them by themselves.
    pub open_members: Option<Vec<String>>,
    /// All payloads, where it stands for several blocks on one binding.
    pub aliases: Vec<Arc<Type>>,
    /// The axis whose number of threads it is, in a kernel that a pipeline generated.
    pub extent: Option<u8>,
    /// Whether the build script says that nothing is written through it, though it lacks a `const`.
    pub is_only_read: bool,
    /// Spelling and name together.
    pub declaration: String,
    pub written: Written,
}

/// What a C++ parameter's own words say, and its type leaves out. A typedef may hide more of each.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Written {
    pub indirections: Vec<Indirection>,
    pub has_volatile: bool,
    pub has_decltype: bool,
}

impl Written {
    /// Whether it has a qualifier that no type's name shows: `volatile`, or a `const` beneath two pointers.
    pub fn has_more(&self) -> bool {
        self.has_volatile || self.indirections.iter().rev().skip(1).any(|it| it.is_const)
    }
}

/// A `*` or a `&`, with the qualifiers of what it leads to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Indirection {
    pub is_reference: bool,
    pub is_const: bool,
    pub is_volatile: bool,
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
    pub fn has_type_of(&self, other: &Self) -> bool {
        self.ty.name == other.ty.name && self.points_to_const() == other.points_to_const()
    }

    pub fn new(name: String, spelling: String, ty: Arc<Type>, passing: Passing) -> Self {
        let access = match passing {
            Passing::Image(Access::WriteOnly) | Passing::Pipe(Access::WriteOnly) => "write_only ",
            Passing::Image(Access::ReadWrite) | Passing::Pipe(Access::ReadWrite) => "read_write ",
            _ => "",
        };
        let declaration = [access, &spelling, if name.is_empty() { "" } else { " " }, &name].concat();
        let (hash, written) = (hash::mix_str(ty.hash, &declaration), Written::default());
        Self {
            hash,
            name,
            spelling,
            ty,
            passing,
            resource: None,
            open_members: None,
            aliases: Vec::new(),
            extent: None,
            is_only_read: false,
            declaration,
            written,
        }
    }

    pub fn with_type(&self, ty: Arc<Type>) -> Arc<Self> {
        Arc::new(Self { hash: hash::mix_str(ty.hash, &self.declaration), ty, aliases: Vec::new(), ..self.clone() })
    }

    pub fn with_name(&self, name: &str) -> Arc<Self> {
        let renamed = Self::new(name.to_owned(), self.spelling.clone(), self.ty.clone(), self.passing);
        Arc::new(Self { resource: self.resource, written: self.written.clone(), ..renamed })
    }

    /// The same with another [`payload`](Self::payload).
    pub fn with_payload(&self, ty: Arc<Type>) -> Arc<Self> {
        self.with_type(match (&self.ty.shape, self.ty.size()) {
            (Shape::Pointer(_), Some(size)) => Type::pointer(ty, size),
            _ => ty,
        })
    }

    /// The set and the binding of a resource.
    pub fn binding(&self) -> Option<(u32, u32)> {
        self.resource.map(|resource| (resource.set(), resource.binding()))
    }

    /// The kind and the number of a resource's descriptors.
    pub fn descriptors(&self) -> Option<(Descriptor, Option<u32>)> {
        self.resource.map(|resource| (resource.descriptor(), resource.count()))
    }

    /// Whether it is the frame that all kernels of a chain take.
    pub fn is_frame(&self) -> bool {
        self.name == "kgen_frame"
    }

    pub fn points_to_const(&self) -> bool {
        matches!(self.passing, Passing::Pointer { is_const: true, .. })
    }

    /// For a pointer, whether the host must expect a write through it.
    pub fn is_written(&self) -> bool {
        !self.points_to_const() && !self.is_only_read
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

impl Hash for Arg {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}
