//! The device's compiler, set up for one module.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::ClError;
use opencl3::program::Program as ClProgram;

use super::{Error, Result};
use crate::{Language, Module};

/// All that it takes to compile the module again.
pub struct Compiler {
    context: Context,
    pub devices: Vec<Device>,
    pub module: &'static Module,
    /// In place of the module's own program.
    pub source: Option<String>,
    /// The directives that go before all else.
    pub defines: String,
    pub options: String,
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
        Ok(Self { context, devices, module, source: None, defines: String::new(), options })
    }

    /// The module's program, with nothing added.
    pub fn program(&self) -> Cow<'_, str> {
        self.source.as_deref().map_or_else(|| self.module.program().into(), Cow::Borrowed)
    }

    pub fn compile(&self, source: &str) -> Result<ClProgram> {
        let failed = |code| Error::build(self.module, ClError(code)).with_code(ClError(code));
        let source = &[&self.defines, source].concat();
        // One string: `opencl3` 0.12 hands several to the driver in the wrong layout.
        let mut object = ClProgram::create_from_source(&self.context, source).map_err(|code| failed(code.0))?;
        match object.build(&Vec::from_iter(self.devices.iter().map(Device::id)), &self.options) {
            Ok(()) => Ok(object),
            Err(code) => {
                let logs = self.devices.iter().filter_map(|device| object.get_build_log(device.id()).ok());
                let mut logs: Vec<_> = logs.map(|log| super::log::relocated(&log, source)).collect();
                logs.dedup();
                Err(failed(code.0).with_log(logs.join("\n").trim().into()))
            }
        }
    }
}

pub fn kernel_names(program: &ClProgram) -> impl Iterator<Item = &str> {
    program.kernel_names().split(';').map(str::trim)
}
