//! `ir` to tokens or text. `rust` is the registry, and `opencl`, `cuda`, `wgpu` and `ash` add launchers to it.

pub mod ash;
pub mod c;
pub mod cuda;
#[cfg(feature = "spirv-grammar")]
pub mod grammar;
#[cfg(feature = "inspect")]
pub mod json;
pub mod opencl;
pub mod rust;
mod shader;
#[cfg(feature = "inspect")]
pub mod table;
pub mod wgpu;

use crate::base::Errors;
use crate::ir::{Model, Output};

/// An output. It reads no file.
pub trait BackEnd {
    /// Finds all that could keep it from emitting.
    fn check(&self, _: &Model, _: &Settings) -> Result<(), Errors> {
        Ok(())
    }

    fn emit(&self, model: &Model, settings: &Settings, output: &mut Output);
}

/// What a build script can tell the back ends.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub name: Option<String>,
    pub bindings: rust::Bindings,
    pub c: c::Settings,
}

impl Settings {
    /// That of the generated files, without an extension.
    pub fn name(&self) -> &str {
        self.name.as_deref().map_or("kernels", |name| name.strip_suffix(".rs").unwrap_or(name))
    }
}
