//! The public face of a checked model.

use std::fmt;
use std::path::Path;

use crate::Error;
use crate::Language;
use crate::Warning;
use crate::back as emit;
use crate::base::diagnostic::{Diagnostic, WarningGroup, render};
use crate::host as output;
use crate::host::depfile::Depfile;
use crate::ir::Model;

/// Everything that [`Builder::read`](crate::Builder::read) found. With the feature `inspect` it displays as a table for
/// people.
pub struct Catalog {
    pub(crate) name: String,
    pub(crate) model: Model,
    pub(crate) warnings: Vec<WarningGroup>,
    /// The Cargo directives that link what nvcc has built.
    pub(crate) links: Vec<String>,
    pub(crate) depfile: Option<Depfile>,
}

impl Catalog {
    /// Each kind of warning that arose, with its text as a compiler would print it.
    pub fn warnings(&self) -> impl Iterator<Item = (Warning, String)> {
        self.warnings.iter().map(|group| (group.kind, render(&group.diagnostic(), false)))
    }

    pub(crate) fn warning_lines(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().map(WarningGroup::summary)
    }

    /// The modules, kernels and arguments as JSON, in the format that `docs/cli.md` describes.
    ///
    /// Needs the feature `inspect`.
    #[cfg(feature = "inspect")]
    pub fn to_json(&self) -> String {
        emit::json(&self.model)
    }

    /// The self-contained program of the module at this path. Without a variant's name, that of its first variant.
    ///
    /// # Errors
    ///
    /// If there is no such module or variant, or if the module is SPIR-V, which has no text.
    pub fn program(&self, module: &str, variant: Option<&str>) -> Result<String, Error> {
        let mut candidates = self.model.modules.iter().filter(|found| found.file.key == module);
        let error = match candidates.find(|found| variant.is_none() || found.variant.as_deref() == variant) {
            Some(found) if found.language != Language::SpirV => return Ok(found.program()),
            Some(_) => Diagnostic::error(format!("`{module}` is a SPIR-V binary, and has no program text")),
            None => {
                let variant = variant.map(|name| format!(" with a variant `{name}`")).unwrap_or_default();
                Diagnostic::error(format!("there is no module `{module}`{variant}"))
                    .help("name a module by its path below the kernel folder, such as `blas/saxpy.cl`")
            }
        };
        Err(error.into())
    }

    /// Writes what a build script would into this folder: `kernels.rs`, the sources in `kernels.sources`, and any
    /// C files.
    ///
    /// A file that would not change is not touched.
    ///
    /// # Errors
    ///
    /// If a file cannot be written. The files of the last good run then stay whole.
    pub fn write(&self, out_dir: impl AsRef<Path>) -> Result<(), Error> {
        let out_dir = out_dir.as_ref();
        let c_files = emit::c_files(&self.model, &self.name);
        output::files::write(out_dir, &self.name, &emit::rust(&self.model, &self.name))?;
        for (name, text) in &c_files {
            output::files::replace(&out_dir.join(name), text.as_bytes())?;
        }
        let Some(depfile) = &self.depfile else { return Ok(()) };
        let registry = format!("{}.rs", self.name);
        let compiled =
            c_files.iter().map(|(name, _)| &**name).filter(|name| name.strip_suffix(".h") != Some(&self.name));
        Ok(depfile.write(out_dir, compiled.chain(c_files.is_empty().then_some(&*registry)))?)
    }
}

#[cfg(feature = "inspect")]
impl fmt::Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        emit::table(&self.model, f)
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog").field("modules", &self.model.modules.len()).finish_non_exhaustive()
    }
}
