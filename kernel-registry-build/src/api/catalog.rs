//! The public face of a checked model.

use std::fmt;
use std::path::Path;

use super::Error;
use crate::base::{Warning, render};
use crate::driver::Checked;
#[cfg(feature = "inspect")]
use crate::driver::Product;

/// Everything that [`Builder::read`](crate::Builder::read) found. With the feature `inspect` it displays as a table for
/// people.
pub struct Catalog(pub(super) Checked);

impl Catalog {
    /// Each kind of warning that arose, with its text as a compiler would print it.
    pub fn warnings(&self) -> impl Iterator<Item = (Warning, String)> {
        self.0.warnings.iter().map(|group| (group.kind, render(&group.diagnostic(), false)))
    }

    /// The modules, kernels and arguments as JSON, in the format that `docs/cli.md` describes.
    ///
    /// Needs the feature `inspect`.
    #[cfg(feature = "inspect")]
    pub fn to_json(&self) -> String {
        self.0.emit(Product::Json).files.remove(0).text
    }

    /// The self-contained program of the module at this path. Without a variant's name, that of its first variant.
    ///
    /// # Errors
    ///
    /// If there is no such module or variant, or if the module is SPIR-V, which has no text.
    pub fn program(&self, module: &str, variant: Option<&str>) -> Result<String, Error> {
        Ok(self.0.program(module, variant)?)
    }

    /// The PTX that [`Nvcc::ptx`](crate::Nvcc::ptx) made of the module at this path, after a record of its source and
    /// headers. Committed as `foo.ptx` beside `foo.cu`, it raises [`Warning::StalePtx`] once one of those changes.
    ///
    /// Needs the feature `nvcc`.
    ///
    /// # Errors
    ///
    /// If there is no such module, if it has variants, or if nvcc did not compile it to PTX for one architecture.
    #[cfg(feature = "nvcc")]
    pub fn ptx(&self, module: &str) -> Result<String, Error> {
        Ok(crate::driver::recorded_ptx(&self.0.model, module)?)
    }

    /// Writes what a build script would into this folder: `kernels.rs`, the sources in `kernels.sources`, and any
    /// C files.
    ///
    /// A file that would not change is not touched.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input or a file that we did not write. The files of the last good
    /// run then stay whole.
    pub fn write(&self, out_dir: impl AsRef<Path>) -> Result<(), Error> {
        Ok(self.0.write(out_dir.as_ref())?)
    }
}

#[cfg(feature = "inspect")]
impl fmt::Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.emit(Product::Table).files[0].text)
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog").field("modules", &self.0.model.modules.len()).finish_non_exhaustive()
    }
}
