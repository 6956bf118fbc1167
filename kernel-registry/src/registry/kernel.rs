//! One entry point.

use core::fmt;

use super::details::{CHUNK, KernelDetails, KernelTarget};
use super::record::{getters, record};
use crate::pipeline::Use;
use crate::spirv::EntryPoint;
use crate::{Architecture, Arg, Module, Variable};

/// An OpenCL `kernel`, a CUDA `__global__` function, or an entry of PTX or SPIR-V.
///
/// It displays as its signature: `saxpy(float a, global const float* x, global float* y)`.
pub struct Kernel {
    pub(crate) name: &'static str,
    pub(crate) module: &'static Module,
    /// Its place among the module's kernels.
    pub(crate) index: u32,
    /// An index into the module's table, which compiles faster than a reference.
    pub(crate) details: u32,
    pub(crate) entry_point: Option<&'static EntryPoint>,
}

record! {
    /// The arguments of CUDA's `__launch_bounds__`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct LaunchBounds {
        /// The most threads that a block may have.
        max_threads: u32,
        /// The fewest blocks that should fit on one multiprocessor, if given.
        min_blocks: Option<u32>,
    }
}

impl Kernel {
    getters! { self;
        /// The name, qualified in CUDA (`outer::inner::k`), and with its arguments for a template instance
        /// (`scale<float, 8>`).
        name: &'static str = self.name;
        /// The module that holds the kernel.
        module: &'static Module = self.module;
        /// The arguments in order. See also [`has_complete_args`](Self::has_complete_args).
        args: &'static [&'static Arg] = self.details().args;
        /// False if the parameter list holds an unknown macro or a parameter pack. The kernel may then take more
        /// arguments than are listed, anywhere in the list.
        has_complete_args: bool = self.details().complete;
        /// The file of its module, as written.
        source: &'static str = self.module.source();
        /// The line of its name in [`file`](Self::file), or of the macro call that makes it, counted from 1.
        line: u32 = self.module.line(self.index);
        /// The comment right above it, without the comment marks. Empty if there is none.
        doc: &'static str = self.details().doc;
        /// Whether the compiler sees this kernel, given the defines of the build script.
        is_active: bool = self.details().condition.is_none();
        /// For an inactive kernel, the preprocessor condition that it stands under, such as `defined(USE_FP64)`.
        condition: Option<&'static str> = self.details().condition;
        /// False for an OpenCL kernel of which this module has only a prototype.
        is_defined: bool = self.details().defined;
        /// False for a kernel that is `static` or in an unnamed namespace.
        is_external: bool = self.details().external;
        /// Whether it is a C++ template or an instance of one.
        is_template: bool = self.details().template.is_some();
        /// The size that `reqd_work_group_size` or compiled code requires, if that can be evaluated and is the same
        /// for all CUDA architectures.
        work_group_size: Option<[u32; 3]> = self.details().work_group_size;
        /// Its `__launch_bounds__`, if it has any that can be evaluated and are the same for all architectures.
        launch_bounds: Option<LaunchBounds> = self.details().launch_bounds;
        /// For a kernel that a pipeline generated: the functions, variables, textures and features that it uses, each once.
        uses: &'static [Use] = self.details().uses;
        /// For a kernel of a SPIR-V module: the module's words, its execution model and its specialisation constants.
        spirv: Option<&'static EntryPoint> =
            if matches!(self.module.language(), crate::Language::Wgsl) { None } else { self.entry_point };
        /// Of the CUDA architectures that its module was read or compiled for, those that have it, such as `[80, 90]`.
        architectures: &'static [u32] = self.details().architectures;
        /// The `__shared__` variables that its body declares, without those that differ between the architectures.
        shared_variables: &'static [&'static Variable] = self.details().shared;
        /// Whether it uses, on any architecture, an `extern __shared__` array, whose size is given at launch.
        takes_dynamic_shared_memory: bool = self.details().dynamic_shared;
    }

    /// What the driver is asked for. `None` for a C++ name whose mangled form is not known.
    pub const fn symbol(&self) -> Option<&'static str> {
        match self.details().symbol {
            Some(symbol) => symbol,
            None => Some(self.name),
        }
    }

    /// The self-contained text of its module. See [`Module::program`].
    #[cfg(feature = "alloc")]
    pub fn program(&self) -> alloc::string::String {
        self.module.program()
    }

    /// The path of the file that defines it: its module or a header.
    pub const fn file(&self) -> &'static str {
        match self.details().file {
            Some(file) => file,
            None => self.module.path(),
        }
    }

    /// The parameters of a template as written, such as `typename T` and `int N = 4`. An instance has none.
    pub const fn template_params(&self) -> &'static [&'static str] {
        match self.details().template {
            Some(params) => params,
            None => &[],
        }
    }

    /// Whether the code for one of its module's [`targets`](Module::targets) has it.
    pub fn is_in(&self, target: Architecture) -> bool {
        self.as_in(target).is_some()
    }

    /// Its [`launch_bounds`](Self::launch_bounds) in the code for one target.
    pub fn launch_bounds_for(&self, target: Architecture) -> Option<LaunchBounds> {
        self.as_in(target)?.launch_bounds
    }

    /// Its [`work_group_size`](Self::work_group_size) in the code for one target.
    pub fn work_group_size_for(&self, target: Architecture) -> Option<[u32; 3]> {
        self.as_in(target)?.work_group_size
    }

    /// All its `__shared__` variables in the code for one target.
    pub fn shared_variables_for(&self, target: Architecture) -> &'static [&'static Variable] {
        self.as_in(target).map_or(&[], |it| it.shared)
    }

    fn as_in(&self, architecture: Architecture) -> Option<KernelTarget> {
        let &KernelDetails { targets, architectures, launch_bounds, work_group_size, shared, .. } = self.details();
        if !targets.is_empty() {
            return targets.iter().copied().find(|it| it.architecture == architecture);
        }
        (architectures.contains(&architecture.number) && self.module.targets().contains(&architecture))
            .then_some(KernelTarget { architecture, launch_bounds, work_group_size, shared })
    }

    /// Those that its launcher takes.
    #[cfg(feature = "__launch")]
    pub(crate) fn bound_args(&self) -> &'static [&'static Arg] {
        self.details().presumed.unwrap_or(self.args())
    }

    pub(crate) const fn details(&self) -> &'static KernelDetails {
        &self.module.details.shared.kernels[self.details as usize / CHUNK][self.details as usize % CHUNK]
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", self.name)?;
        let mut separator = "";
        for arg in self.args() {
            write!(f, "{separator}{arg}")?;
            separator = ", ";
        }
        if !self.details().complete {
            write!(f, "{separator}...")?;
        }
        f.write_str(")")
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} at {}:{}", self.file(), self.line())
    }
}
