//! The public way in. It only gathers options; the driver does the work.

use std::fmt::Display;
use std::panic::Location;
use std::path::Path;

use kernel_registry::Language;

use super::{Catalog, Error};
use crate::back;
use crate::base::Warning;
use crate::driver::{self, Options};
use crate::front::{Define, DefineKind, Variant};
use crate::ir::contract;
use crate::passes::contracts::Given;

/// Reads kernel folders and generates a registry of them.
///
/// ```no_run
/// # fn main() -> Result<(), kernel_registry_build::Error> {
/// kernel_registry_build::Builder::new()
///     .dir("kernels")
///     .include_dir("kernels/include")
///     .define("TILE", 16)
///     .generate()?;
/// # Ok(())
/// # }
/// ```
///
/// Relative paths are taken from the working folder, which for a build script is that of its package.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    options: Options,
}

impl Builder {
    /// A builder without any kernel folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes `$OUT_DIR/kernels.rs`, and tells Cargo of the warnings and of when to run again.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or written, if a source is beyond repair or beyond a limit, or if a denied warning
    /// arises. Also if an output would replace an input, a file that we did not write, or the output of another builder
    /// with the same [`name`](Self::name). The files of the last good run then stay as they are.
    pub fn generate(&self) -> Result<(), Error> {
        driver::generate(self.options.clone()).map_err(Error::new)
    }

    /// Reads everything and writes no registry, for tools that are no build script.
    ///
    /// # Errors
    ///
    /// As [`generate`](Self::generate).
    pub fn read(&self) -> Result<Catalog, Error> {
        let mut options = self.options.clone();
        options.front.cuda.lists_host_functions = cfg!(feature = "inspect");
        driver::run(&options).0.map(Catalog).map_err(Error::new)
    }

    /// The self-contained program of one module as it is on disk now, for use at run time while kernels are being
    /// edited. Give it to `ProgramBuilder::source` or `Nvrtc::source`, which confirm the bindings as usual.
    ///
    /// The builder needs the folders and headers that the build script had. The defines are the module's own.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), and if the module is gone, or a control function's plan or a class's members have changed.
    pub fn reload(&self, module: &kernel_registry::Module) -> Result<String, Error> {
        driver::reload(&self.options, module).map_err(Error::new)
    }

    /// Adds a folder. Every `.cl`, `.cu`, `.ptx` and `.spv` file below it is a module, except for hidden ones. Links are followed.
    pub fn dir(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.paths.push(path.as_ref().into());
        self
    }

    /// Adds one module. Its path in the registry is its file name.
    pub fn file(self, path: impl AsRef<Path>) -> Self {
        self.dir(path)
    }

    /// Embeds a header even if no module includes it.
    pub fn header(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.headers.push(path.as_ref().into());
        self
    }

    /// Supplies a header as text. `#include` finds it by this name, before it looks in the include folders.
    pub fn header_text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.options.locations.supplied_headers.push((name.into(), text.into()));
        self
    }

    /// Adds a folder for `#include` to search, as `-I` does. One that does not exist is ignored.
    pub fn include_dir(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.include_dirs.push(path.as_ref().into());
        self
    }

    /// Includes a header before the first line of every module, as `-include` does. It may be a path, a name in an
    /// include folder, or a name given to [`header_text`](Self::header_text).
    pub fn force_include(mut self, header: impl AsRef<Path>) -> Self {
        self.options.locations.forced_includes.push(header.as_ref().into());
        self
    }

    /// Defines a macro, as `-D` does. The name may have parameters: `.define("SQUARE(x)", "((x) * (x))")`.
    pub fn define(mut self, name: impl Display, value: impl Display) -> Self {
        self.options.front.defines.push(Define::new(name, value));
        self
    }

    /// Reads the sources as if the device's compiler defined this macro, and does not tell it to.
    ///
    /// [`define`](Self::define) does the same for OpenCL's extension, feature and version macros, such as `cl_khr_fp16`.
    pub fn assume_defined(mut self, name: impl Display, value: impl Display) -> Self {
        self.options.front.defines.push(Define { kind: DefineKind::ForReading, ..Define::new(name, value) });
        self
    }

    /// Says that a macro is defined when the program is built, although the source may have a default under `#ifndef`.
    /// A type that depends on it is then unknown, and becomes a type parameter of an OpenCL launcher.
    pub fn define_at_run_time(self, name: impl Display) -> Self {
        // It is defined, and stands for a word that nothing declares.
        self.assume_defined(&name, &name)
    }

    /// Reads the sources as if neither the device's compiler nor a header that is not read defined this macro.
    pub fn assume_undefined(mut self, name: impl Display) -> Self {
        self.options.front.defines.push(Define { kind: DefineKind::Absent, ..Define::new(name, "") });
        self
    }

    /// Adds a variant of the module at this path. A module with variants is read once for each, and not without one.
    ///
    /// ```
    /// use kernel_registry_build::{Builder, Variant};
    ///
    /// let builder = Builder::new()
    ///     .dir("kernels")
    ///     .variant("blas/scale.cl", Variant::new("f32").define("REAL", "float"))
    ///     .variant("blas/scale.cl", Variant::new("f64").define("REAL", "double"));
    /// ```
    pub fn variant(mut self, module: impl Into<String>, variant: Variant) -> Self {
        self.options.front.variants.push((module.into(), variant));
        self
    }

    /// Makes files with this extension modules of a language.
    pub fn extension(mut self, extension: impl AsRef<str>, language: Language) -> Self {
        self.options.locations.extensions.push((extension.as_ref().trim_start_matches('.').into(), language));
        self
    }

    /// Keeps only the modules whose path matches this regular expression, or another one given here.
    ///
    /// The path is that in the registry, such as `blas/saxpy.cl`. A pattern matches anywhere unless it is anchored.
    pub fn include_paths(mut self, pattern: impl Into<String>) -> Self {
        self.options.locations.patterns.include.push(pattern.into());
        self
    }

    /// Leaves out the modules whose path matches. They can still be included by others.
    pub fn exclude_paths(mut self, pattern: impl Into<String>) -> Self {
        self.options.locations.patterns.exclude.push(pattern.into());
        self
    }

    /// Keeps only the kernels whose name matches this regular expression, or another one given here.
    pub fn include_kernels(mut self, pattern: impl Into<String>) -> Self {
        self.options.kernel_patterns.include.push(pattern.into());
        self
    }

    /// Leaves out the kernels whose name matches.
    pub fn exclude_kernels(mut self, pattern: impl Into<String>) -> Self {
        self.options.kernel_patterns.exclude.push(pattern.into());
        self
    }

    /// Generates a typed launcher for each OpenCL kernel, and the [`types`](Self::types) that they take. The code needs
    /// the feature `opencl3-0_12` of `kernel-registry`.
    pub fn opencl_launchers(mut self) -> Self {
        self.options.back.bindings.launchers.push(back::opencl::NAME);
        self
    }

    /// Generates a typed launcher for each CUDA and PTX kernel, and the [`types`](Self::types) that they take. The code
    /// needs the feature `cudarc-0_19` of `kernel-registry`.
    pub fn cuda_launchers(mut self) -> Self {
        self.options.back.bindings.launchers.push(back::cuda::NAME);
        self.options.front.cuda.confirms_at_run_time = true;
        self
    }

    /// Generates a typed launcher on `wgpu` for each compute shader, and the [`pod`](Self::pod) types that they take. The
    /// code needs the feature `wgpu-31` of `kernel-registry`.
    pub fn wgpu_launchers(self) -> Self {
        self.shader_launchers(back::wgpu::WGPU.name)
    }

    /// Generates a typed launcher on `ash` for each compute shader in GLSL or SPIR-V, and the [`pod`](Self::pod) types that
    /// they take. The code needs the feature `ash-0_38` of `kernel-registry`. Only WGSL is then left to `wgpu`.
    pub fn ash_launchers(self) -> Self {
        self.shader_launchers(back::ash::ASH.name)
    }

    fn shader_launchers(mut self, library: &'static str) -> Self {
        self.options.back.bindings.launchers.push(library);
        self.options.binds_blocks = true;
        self.pod()
    }

    /// Says that the kernels whose name matches this regular expression only read through these pointers, though they
    /// lack a `const`. Their launchers then take a `&` for each: `.read_only("^dense_", ["inputs", "weights"])`.
    pub fn read_only(mut self, kernels: impl Into<String>, arguments: impl IntoIterator<Item: Into<String>>) -> Self {
        self.options.read_only.push((kernels.into(), arguments.into_iter().map(Into::into).collect()));
        self
    }

    /// Reads the contracts in the kernels' comments, and gives each launcher that has one a `run`, which derives the
    /// range and checks the call. That is `unsafe` without [`trust_contracts`](Self::trust_contracts).
    ///
    /// ```c
    /// /// @threads n
    /// /// @length x, y = n
    /// kernel void saxpy(uint n, float a, global const float* x, global float* y)
    /// ```
    pub fn contracts(mut self) -> Self {
        self.options.contracts.is_on = true;
        self.options.front.contract_names.get_or_insert_default();
        self
    }

    /// Turns on [`contracts`](Self::contracts), and gives one to the kernels whose name matches this regular expression,
    /// in place of any in their comments: `.contract("^saxpy$", "@threads n @length x, y = n")`. A pattern with a `#`
    /// matches `path#name`. Of several calls, a kernel takes the last.
    #[track_caller]
    pub fn contract(mut self, kernels: impl Into<String>, contract: impl Into<String>) -> Self {
        let given = Given { pattern: kernels.into(), text: contract.into(), place: Location::caller() };
        self.options
            .front
            .contract_names
            .get_or_insert_default()
            .extend(contract::names(&given.text).map(String::from));
        self.options.contracts.given.push(given);
        self.contracts()
    }

    /// Turns on [`contracts`](Self::contracts), and makes `run` a safe function in OpenCL and CUDA.
    ///
    /// # Safety
    ///
    /// Each kernel that has a contract must keep it. That is, in every call that meets the contract:
    ///
    /// - it stays inside the lengths that are stated, reads through no null pointer, and has no other undefined
    ///   behaviour, whatever its memory and variables hold;
    /// - it does so with work-groups of any size, unless the contract or the kernel sets one, and with more threads
    ///   than are stated if it has `@checks_bounds`;
    /// - it does so on any device, and with any type or number for a macro that is left to run time;
    /// - it writes through no pointer that is `const` or [`read_only`](Self::read_only), and reads through none that is
    ///   `@write_only`;
    /// - in a pipeline, no thread reads what another writes.
    #[allow(unsafe_code)]
    pub unsafe fn trust_contracts(mut self) -> Self {
        self.options.contracts.is_trusted = true;
        self.contracts()
    }

    /// Groups the kernels that differ only in types. `affine_f32` and `affine_f16` get one more launcher, `Affine<T>`,
    /// and so do the instances of a template and the variants of a module.
    pub fn families(mut self) -> Self {
        self.options.families.is_on = true;
        self
    }

    /// Lets a word in kernels' names stand for a type in [`families`](Self::families), which it turns on:
    /// `.type_word("c64", "float2")`. Some kernel must take the type.
    pub fn type_word(mut self, word: impl Into<String>, c_type: impl Into<String>) -> Self {
        self.options.families.words.push((word.into(), c_type.into()));
        self.families()
    }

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
    pub fn nvcc(mut self, settings: super::Nvcc) -> Self {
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

    /// Checks each instruction of each SPIR-V module against this `spirv.core.grammar.json`, and has
    /// [`read`](Self::read) list them by name.
    ///
    /// Needs the feature `spirv-grammar`.
    #[cfg(feature = "spirv-grammar")]
    pub fn spirv_grammar(mut self, path: impl AsRef<Path>) -> Self {
        self.options.front.spirv_grammar = Some(path.as_ref().into());
        self
    }

    /// Makes `.comp` files modules too, and compiles them with glslc. Of several calls, each module takes the first
    /// whose paths match it. A file that none matches is no module.
    pub fn glsl(mut self, settings: super::Glslc) -> Self {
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

    /// Sets the folder that the registry is written to and that compilers work in, in place of `OUT_DIR`.
    pub fn out_dir(mut self, path: impl AsRef<Path>) -> Self {
        self.options.out_dir = Some(path.as_ref().into());
        self
    }

    /// Generates a Rust type with the device's layout for each struct, union, enum and vector that a kernel takes.
    pub fn types(mut self) -> Self {
        self.options.back.bindings.types = true;
        self
    }

    /// Generates the [`types`](Self::types) with `bytemuck::Pod`. The code needs the feature `bytemuck` of
    /// `kernel-registry`.
    pub fn pod(mut self) -> Self {
        self.options.back.bindings.pod = true;
        self
    }

    /// Uses a Rust type of your own for a C type: `.map_type("half", "half::f16")`. Its size is asserted.
    ///
    /// The path must hold from any module, so it begins with a crate's name or with `crate`. The type must be `Copy`,
    /// `Debug` and `PartialEq`, must have no padding, and any bytes must be a valid value of it: generated code relies on
    /// that.
    pub fn map_type(mut self, c_type: impl Into<String>, rust_type: impl Into<String>) -> Self {
        self.options.back.bindings.mapped.push((c_type.into(), rust_type.into()));
        self
    }

    /// Takes the vector types from this module, in place of generating them, so that crates can share them:
    /// `"kernel_registry::vector"`, with the feature `vector` of that crate, or `"ocl::prm"`.
    pub fn vector_types(mut self, module: impl Into<String>) -> Self {
        self.options.back.bindings.vectors = Some(module.into());
        self
    }

    /// Makes CUDA's `size_t` and `uintptr_t` a `usize`, and its `ptrdiff_t`, `ssize_t` and `intptr_t` an `isize`, in place
    /// of the integers beneath them.
    pub fn size_t_is_usize(mut self) -> Self {
        self.options.back.bindings.size_t_is_usize = true;
        self
    }

    /// Makes a Rust constant of each macro whose name matches this regular expression and that stands for a number.
    pub fn constants(mut self, pattern: impl Into<String>) -> Self {
        self.options.front.constants.include.push(pattern.into());
        self
    }

    /// Generates kernels from plain functions: a fused kernel and a split plan for each function that calls stages
    /// named `kernel_*`, and a grid kernel for each `kernel1D_*`, `kernel2D_*` and `kernel3D_*`.
    ///
    /// Needs the feature `pipelines`.
    #[cfg(feature = "pipelines")]
    pub fn pipelines(mut self) -> Self {
        self.options.pipelines = true;
        self
    }

    /// Translates a C++ class to OpenCL C, and gives it a Rust struct with a method for each of its control functions.
    /// Its module is named after the `.cpp` file in the kernel folders that defines its methods, or else its header.
    ///
    /// Needs the feature `pipelines`.
    #[cfg(feature = "pipelines")]
    pub fn class(self, name: impl Into<String>) -> Self {
        self.class_in(name.into(), Language::OpenCl)
    }

    /// The same as [`class`](Self::class) for CUDA. The module of `stats.cpp` is `stats.cu`.
    #[cfg(feature = "pipelines")]
    pub fn cuda_class(self, name: impl Into<String>) -> Self {
        self.class_in(name.into(), Language::Cuda)
    }

    #[cfg(feature = "pipelines")]
    fn class_in(mut self, name: String, language: Language) -> Self {
        self.options.locations.other_extensions = &crate::front::classes::EXTENSIONS;
        self.options.classes.push((name, language));
        self
    }

    /// Fills in a C or C++ template, such as oneDNN's kernel list. `list.cpp.in` becomes `$OUT_DIR/list.cpp`.
    ///
    /// | Placeholder | Becomes |
    /// |---|---|
    /// | `@KER_LIST_EXTERN@`, `@KER_HEADERS_EXTERN@` | the definitions of the sources, and of the headers |
    /// | `@KER_LIST_ENTRIES@` | `{ "name", source },` for each kernel |
    /// | `@KER_HEADER_LIST_ENTRIES@` | `{ "path", header },` for each header |
    pub fn template(mut self, path: impl AsRef<Path>) -> Self {
        self.options.back.c.templates.push(path.as_ref().into());
        self
    }

    /// Gives the text that stands for `@name@` in the templates.
    pub fn template_value(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.options.back.c.template_values.push((name.into(), value.to_string()));
        self
    }

    /// Makes `${NAME}` in the templates stand for the same as `@NAME@`, as in CMake's `configure_file`.
    pub fn template_dollars(mut self) -> Self {
        self.options.back.c.fills_dollars = true;
        self
    }

    /// Lists the headers below this folder by their path from it, and not from the first include folder that holds them.
    pub fn header_root(mut self, path: impl AsRef<Path>) -> Self {
        self.options.locations.header_root = Some(path.as_ref().into());
        self
    }

    /// Writes `kernels.h` and `kernels.c` too, with the functions `get_kernel_source` and `get_kernel_header`.
    pub fn c_table(mut self) -> Self {
        self.options.back.c.table_prefix.get_or_insert_default();
        self
    }

    /// Writes the [C table](Self::c_table) with this before its functions' names, so that a program can have several.
    pub fn c_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.options.back.c.table_prefix = Some(prefix.into());
        self
    }

    /// Writes the [C table](Self::c_table), compiles it and links it into the crate.
    ///
    /// Needs the feature `cc`.
    #[cfg(feature = "cc")]
    pub fn link_c_table(mut self) -> Self {
        self.options.links_c_table = true;
        self.c_table()
    }

    /// Writes the files and folders that the output depends on to this path, as a rule for Make, Ninja or CMake.
    pub fn depfile(mut self, path: impl AsRef<Path>) -> Self {
        self.options.depfile = Some(path.as_ref().into());
        self
    }

    /// Embeds the sources without comments and indentation. No token changes, and each stays on its line.
    pub fn minify(mut self) -> Self {
        self.options.minify = true;
        self
    }

    /// Silences a kind of warning, or [all](Warning::All). Of this and [`deny`](Self::deny), the later call holds.
    pub fn allow(mut self, warning: Warning) -> Self {
        self.options.levels.allow(warning);
        self
    }

    /// Makes a kind of warning, or [all](Warning::All), an error.
    pub fn deny(mut self, warning: Warning) -> Self {
        self.options.levels.deny(warning);
        self
    }

    /// Sets the Rust target triple whose C++ ABI CUDA follows: the size of `long`, for one. By default it is Cargo's
    /// target for [`generate`](Self::generate), and the running machine for [`read`](Self::read).
    pub fn target(mut self, triple: impl Into<String>) -> Self {
        self.options.front.target = Some(triple.into());
        self
    }

    /// Names the generated file `<name>.rs` instead of `kernels.rs`, so that one crate can have several registries.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.options.back.name = Some(name.into());
        self
    }
}
