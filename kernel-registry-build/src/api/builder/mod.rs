//! The public way in. It only gathers options; the driver does the work.

mod bindings;
mod c_output;
mod languages;
mod sources;

use std::path::Path;

use super::{Catalog, Error};
use crate::base::Warning;
use crate::driver::{self, Options};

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
        // Only JSON shows them, but the headers that they add to a depfile must not depend on a feature.
        options.front.cuda.lists_host_functions = true;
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

    /// Sets the folder that the registry is written to and that compilers work in, in place of `OUT_DIR`.
    pub fn out_dir(mut self, path: impl AsRef<Path>) -> Self {
        self.options.out_dir = Some(path.as_ref().into());
        self
    }

    /// Names the generated file `<name>.rs` instead of `kernels.rs`, so that one crate can have several registries.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.options.back.name = Some(name.into());
        self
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
}
