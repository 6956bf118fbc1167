//! Compiling a module's embedded program at run time.

mod attempt;
mod cache;
mod dependencies;
mod headers;
mod integers;
mod request;
mod session;
mod target;

use core::fmt::Display;
use core::ptr;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;
use std::{env, format};

use cudarc::driver::CudaContext;

use self::cache::Cache;
#[cfg(fuzzing)]
pub use self::cache::reencode;
use self::integers::Integers;
use self::target::Choice;
use super::{Error, ErrorKind, Program, program};
use crate::launch::baked::LateMacros;
use crate::launch::cache::{Settings, cache_methods};
use crate::launch::contract::changes;
use crate::{Architecture, Kernel, Language, Module};

/// Options for compiling a module with NVRTC, which needs no nvcc at build time and no GPU.
#[derive(Clone, Debug)]
#[must_use]
pub struct Nvrtc {
    module: &'static Module,
    source: Option<String>,
    options: Vec<String>,
    include_dirs: Vec<PathBuf>,
    kernels: Option<Vec<&'static Kernel>>,
    cache: Settings,
    /// How many of the options are the module's own.
    own_options: usize,
    trusts_changes: bool,
}

/// A cubin or PTX from NVRTC, with the symbols that it gave the kernels. [`Program::from_image`] loads it.
#[derive(Clone, Debug)]
pub struct Image {
    pub(super) module: &'static Module,
    bytes: Vec<u8>,
    is_cubin: bool,
    is_from_cache: bool,
    pub(super) target: Architecture,
    /// By the index of a kernel, and by the name of a variable.
    pub(super) kernels: Vec<Option<String>>,
    pub(super) variables: Vec<(&'static str, String)>,
    /// Why `run` refuses its program.
    pub(super) objection: Option<String>,
    pub(super) macros: LateMacros,
}

impl Image {
    /// The cubin, or the PTX with a NUL at its end.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// False if NVRTC does not know the architecture, and has made PTX for an older one.
    pub fn is_cubin(&self) -> bool {
        self.is_cubin
    }

    /// Whether it was read from the [cache](Nvrtc::cache), and nothing was compiled.
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    /// The symbol of a kernel that was compiled.
    pub fn symbol(&self, kernel: &Kernel) -> Option<&str> {
        self.kernels[self.module.kernels().iter().position(|&own| ptr::eq(own, kernel))?].as_deref()
    }
}

impl Nvrtc {
    /// The options of the module's variant, and the headers in `CUDA_PATH`, `CUDA_HOME` or `/usr/local/cuda`.
    pub fn new(module: &'static Module) -> Self {
        // The defines are in the program's text, and flags that were for nvcc would be refused.
        let is_own = |option: &&&str| !option.starts_with("-D") && module.architectures().is_empty();
        let options = Vec::from_iter(module.options().iter().filter(is_own).map(|&option| option.into()));
        let (source, include_dirs, kernels, cache, trusts_changes) = Default::default();
        Self { module, source, own_options: options.len(), options, include_dirs, kernels, cache, trusts_changes }
    }

    /// The module that it compiles.
    pub fn module(&self) -> &'static Module {
        self.module
    }

    /// Defines a macro, in place of any define of the build script's.
    pub fn define(self, name: impl Display, value: impl Display) -> Self {
        self.option(format!("-D{name}={value}"))
    }

    /// Adds one option, such as `--use_fast_math`. A `-D` overrides the build script's.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Adds a folder with headers that the registry does not have, such as NVIDIA's `cuda_fp16.h`.
    pub fn include_dir(mut self, path: impl AsRef<Path>) -> Self {
        self.include_dirs.push(path.as_ref().into());
        self
    }

    /// Compiles this text in place of the embedded program, such as what `Builder::reload` has read from disk. The
    /// bindings are confirmed against it.
    pub fn source(self, program: impl Into<String>) -> Self {
        Self { source: Some(program.into()), ..self }
    }

    /// Names the kernels that are wanted, in place of all active ones. That reaches a kernel which only a newer
    /// architecture or a later `-D` switches on, and does without one that they switch off.
    pub fn kernels(self, kernels: &[&'static Kernel]) -> Self {
        Self { kernels: Some(kernels.into()), ..self }
    }

    /// Lets `run` take the program although its source or its macros are others than the build script read.
    ///
    /// # Safety
    ///
    /// As they are compiled here, the kernels must keep their contracts, with the values that the constants had in the
    /// build script.
    pub unsafe fn trust_changes(self) -> Self {
        Self { trusts_changes: true, ..self }
    }

    cache_methods!();

    /// Compiles for the context's device, and loads the result.
    ///
    /// # Errors
    ///
    /// Those of [`compile`](Self::compile) and [`Program::from_image`].
    pub fn load(&self, context: &Arc<CudaContext>) -> Result<Program, Error> {
        Program::from_image(context, &self.compile(program::architecture(context, self.module)?)?)
    }

    /// Compiles for an architecture, such as 86, and has the compiler confirm the bindings.
    ///
    /// If the module's [target](Module::target_for) for it is an `a` or `f` form, such as `sm_90a`, that is compiled for.
    /// The result is a cubin if NVRTC knows that architecture, since a driver refuses PTX that is newer than itself.
    ///
    /// # Errors
    ///
    /// [`Unavailable`](ErrorKind::Unavailable) without NVRTC, [`Build`](ErrorKind::Build) with its log, or
    /// [`Mismatch`](ErrorKind::Mismatch) if the architecture or a `-D` changes a signature or a layout.
    pub fn compile(&self, architecture: u32) -> Result<Image, Error> {
        let module = self.module;
        let fault = |cause: &str| Error::in_module(ErrorKind::Build, module, cause);
        let checks = module.details.compiled.checks.filter(|_| module.language() == Language::Cuda);
        let checks = checks.map(|source| module.contents().source(source));
        let checks =
            checks.ok_or_else(|| fault("NVRTC takes a CUDA source from a registry with `.cuda_launchers()`"))?;
        let known = session::architectures()?;
        let Choice { option, is_cubin, readings } = target::choose(module, &self.options, architecture, &known)
            .ok_or_else(|| {
                fault(&format!("this NVRTC compiles for the architectures {known:?}, not for {architecture}"))
            })?;
        let mut options = Vec::from_iter(option);
        let folders = self.include_dirs.iter().cloned().chain(toolkit_headers());
        options.extend(folders.map(|folder| format!("--include-path={}", folder.display())));
        options.extend_from_slice(&self.options);

        let cache = Cache::open(&self.cache);
        let attempt = |reading| {
            let with = |integers| self.compile_as(reading, integers, checks, &options, is_cubin, &cache);
            with(Integers::Nvidia)
                .or_else(|error| Integers::FALLBACKS.iter().find_map(|&it| with(it).ok()).ok_or(error))
        };
        let image =
            readings[1..].iter().fold(attempt(readings[0]), |outcome, &next| outcome.or_else(|_| attempt(next)))?;
        let is_from_cache = !cache.has_compiled();
        cache.keep();
        let objection = changes::objection(module, self.source.as_deref(), &self.options[self.own_options..], []);
        Ok(Image { is_from_cache, objection: objection.filter(|_| !self.trusts_changes), ..image })
    }
}

fn toolkit_headers() -> impl Iterator<Item = PathBuf> {
    let homes = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(env::var_os).filter(|home| !home.is_empty());
    let home = homes.map(PathBuf::from).chain(["/usr/local/cuda".into()]).find(|home| home.join("include").is_dir());
    home.into_iter().flat_map(|home| ["include", "include/cccl"].map(|below| home.join(below)))
}
