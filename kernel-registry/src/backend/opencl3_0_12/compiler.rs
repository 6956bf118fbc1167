//! The device's compiler, set up for one module.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::program::Program as ClProgram;

use super::cache::Cache;
use super::description::{Description, Detail};
use super::{Error, Result, handles};
use crate::{Language, Module};

/// All that it takes to compile the module again.
pub struct Compiler {
    pub context: Context,
    pub devices: Vec<Device>,
    pub module: &'static Module,
    /// In place of the module's own program.
    pub source: Option<String>,
    /// The directives that go before all else.
    pub defines: String,
    pub options: String,
    pub cache: Option<Cache>,
}

/// A program that is to be launched.
pub struct Built {
    pub object: ClProgram,
    /// If it was made from a binary, what the driver said when it had the source. It need not say so again.
    pub recorded: Option<Description>,
}

impl Compiler {
    pub fn new(context: Context, module: &'static Module, options: String) -> Result<Self> {
        if module.language() != Language::OpenCl {
            return Err(Error::build(module, "it is not OpenCL C"));
        }
        if options.contains('\0') {
            return Err(Error::build(module, "an option has a NUL character"));
        }
        let devices: Vec<_> = context.devices().iter().copied().map(Device::new).collect();
        if devices.is_empty() {
            return Err(Error::unavailable(None));
        }
        Ok(Self { context, devices, module, source: None, defines: String::new(), options, cache: None })
    }

    /// The same compiler, with a reference of its own to the context and no cache.
    pub fn detached(&self) -> Option<Self> {
        let this = Self::new(handles::retain(&self.context).ok()?, self.module, self.options.clone()).ok()?;
        Some(Self { defines: self.defines.clone(), ..this })
    }

    /// The module's program, with nothing added.
    pub fn program(&self) -> Cow<'_, str> {
        self.source.as_deref().map_or_else(|| self.module.program().into(), Cow::Borrowed)
    }

    pub fn build(&self, source: &str) -> Result<Built> {
        match &self.cache {
            Some(cache) => cache.build(self, source),
            None => Ok(Built { object: self.compile(source)?, recorded: None }),
        }
    }

    /// For a source that is compiled only to see whether it does, and what kernels it has.
    pub fn describe(&self, source: &str, detail: Detail) -> Result<Description> {
        match &self.cache {
            Some(cache) => cache.describe(self, source, detail),
            None => Description::of(&self.compile(source)?, detail).map_err(|code| self.failure(code)),
        }
    }

    /// Asks the driver, whatever the cache has.
    pub fn compile(&self, source: &str) -> Result<ClProgram> {
        let source = &[&self.defines, source].concat();
        // One string: `opencl3` 0.12 hands several to the driver in the wrong layout.
        let mut object = ClProgram::create_from_source(&self.context, source).map_err(|code| self.failure(code))?;
        match object.build(&Vec::from_iter(self.devices.iter().map(Device::id)), &self.options) {
            Ok(()) => Ok(object),
            Err(code) => {
                let logs = self.devices.iter().filter_map(|device| object.get_build_log(device.id()).ok());
                let mut logs: Vec<_> = logs.map(|log| super::log::relocated(&log, source)).collect();
                logs.dedup();
                Err(self.failure(code).with_log(logs.join("\n").trim().into()))
            }
        }
    }

    pub fn failure(&self, ClError(code): ClError) -> Error {
        Error::build(self.module, ClError(code)).with_code(ClError(code))
    }
}

pub fn kernel_names(program: &ClProgram) -> impl Iterator<Item = &str> {
    program.kernel_names().split(';').map(str::trim)
}
