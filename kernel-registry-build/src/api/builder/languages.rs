//! The options of single languages, and of their compilers.

use std::fmt::Display;

use super::Builder;
use crate::api::{Error, Glslc};
use crate::driver;

/// # CUDA
impl Builder {
    /// Adds an architecture to read and compile CUDA modules for: `80`, `"8.6"` or `"sm_90a"`.
    ///
    /// Without any it is that of a define of `__CUDA_ARCH__`, then `CUDA_COMPUTE_CAP` (in [`generate`](Self::generate)
    /// alone), then the [GPU's](Self::probe_gpu), and then 75.
    pub fn cuda_architecture(mut self, architecture: impl Display) -> Self {
        self.options.front.cuda.architectures.push(architecture.to_string());
        self
    }

    /// Asks `nvidia-smi` for the architecture if nothing else names one. The result then depends on the machine.
    pub fn probe_gpu(mut self) -> Self {
        self.options.front.cuda.probes_gpu = true;
        self
    }

    /// The [architectures](Self::cuda_architecture) that [`generate`](Self::generate) would take now, in rising order and
    /// never none. It is for choosing flags and defines, so those that a module's flags name are not among them.
    ///
    /// # Errors
    ///
    /// If one is misspelled, or if the [GPU](Self::probe_gpu) cannot be asked.
    pub fn chosen_cuda_architectures(&self) -> Result<Vec<kernel_registry::Architecture>, Error> {
        Ok(driver::cuda_architectures(&self.options.front)?)
    }

    /// Sets the Rust target triple whose C++ ABI CUDA follows: the size of `long`, for one. By default it is Cargo's
    /// target for [`generate`](Self::generate), and the running machine for [`read`](Self::read).
    pub fn target(mut self, triple: impl Into<String>) -> Self {
        self.options.front.target = Some(triple.into());
        self
    }

    /// Lists an instance of a kernel template, such as `linalg::scale<float, 8>`, as a kernel of its own, and has the
    /// compiler emit it.
    pub fn instance(mut self, name: impl Into<String>) -> Self {
        self.options.front.cuda.instances.push(name.into());
        self
    }

    /// Compiles CUDA modules with nvcc. Of several calls, each module takes the first whose paths match it.
    ///
    /// Needs the feature `nvcc`.
    #[cfg(feature = "nvcc")]
    pub fn nvcc(mut self, settings: crate::api::Nvcc) -> Self {
        self.options.front.cuda.nvcc.push(settings);
        self
    }

    /// Declares the `extern "C"` host functions of each module of a static library, in its Rust module `host`, and has
    /// nvcc confirm them. It turns on [`types`](Self::types).
    ///
    /// Needs the feature `nvcc`.
    #[cfg(feature = "nvcc")]
    pub fn host_functions(mut self) -> Self {
        self.options.front.cuda.declares_host_functions = true;
        self.types()
    }
}

/// # Shaders
impl Builder {
    /// Makes `.comp` files modules too, and compiles them with glslc. Of several calls, each module takes the first
    /// whose paths match it. A file that none matches is no module.
    pub fn glsl(mut self, settings: Glslc) -> Self {
        self.options.front.glsl.glslc.push(settings);
        self
    }

    /// Makes `.wgsl` files modules too. naga reads and validates them.
    ///
    /// Needs the feature `wgsl`.
    #[cfg(feature = "wgsl")]
    pub fn wgsl(mut self) -> Self {
        self.options.front.wgsl.is_on = true;
        self
    }

    /// Turns on [`wgsl`](Self::wgsl), and has the C preprocessor run on those files first, with the defines, variants
    /// and headers of this builder. It also drops `enable subgroups;`, which naga refuses and does not need.
    ///
    /// Needs the feature `wgsl`.
    #[cfg(feature = "wgsl")]
    pub fn preprocess_wgsl(mut self) -> Self {
        self.options.front.wgsl.is_preprocessed = true;
        self.wgsl()
    }

    /// Checks each instruction of each SPIR-V module against this `spirv.core.grammar.json`, and has
    /// [`read`](Self::read) list them by name.
    ///
    /// Needs the feature `spirv-grammar`.
    #[cfg(feature = "spirv-grammar")]
    pub fn spirv_grammar(mut self, path: impl AsRef<std::path::Path>) -> Self {
        self.options.front.spirv_grammar = Some(path.as_ref().into());
        self
    }
}

/// # Kernels from plain functions and classes
#[cfg(feature = "pipelines")]
impl Builder {
    /// Generates kernels from plain functions: a fused kernel and a split plan for each function that calls stages
    /// named `kernel_*`, and a grid kernel for each `kernel1D_*`, `kernel2D_*` and `kernel3D_*`.
    ///
    /// Needs the feature `pipelines`.
    pub fn pipelines(mut self) -> Self {
        self.options.pipelines = true;
        self
    }

    /// Translates a C++ class to OpenCL C, and gives it a Rust struct with a method for each of its control functions.
    /// Its module is named after the `.cpp` file in the kernel folders that defines its methods, or else its header.
    ///
    /// Needs the feature `pipelines`.
    pub fn class(self, name: impl Into<String>) -> Self {
        self.class_in(name.into(), kernel_registry::Language::OpenCl)
    }

    /// The same as [`class`](Self::class) for CUDA. The module of `stats.cpp` is `stats.cu`.
    pub fn cuda_class(self, name: impl Into<String>) -> Self {
        self.class_in(name.into(), kernel_registry::Language::Cuda)
    }

    fn class_in(mut self, name: String, language: kernel_registry::Language) -> Self {
        self.options.locations.other_extensions = &crate::front::classes::EXTENSIONS;
        self.options.classes.push((name, language));
        self
    }
}
