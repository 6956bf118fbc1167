//! What a run leaves: a model that the back ends cannot fail on.

use std::path::Path;

use super::lists::{self, Product};
use crate::back;
use crate::base::{Diagnostic, WarningGroup};
use crate::host::Writer;
use crate::ir::{Model, Output};

pub struct Checked {
    pub model: Model,
    pub warnings: Vec<WarningGroup>,
    pub(super) settings: back::Settings,
    /// The Cargo directives that link what was compiled.
    pub(super) links: Vec<String>,
    pub(super) writer: Writer,
}

impl Checked {
    pub fn emit(&self, product: Product) -> Output {
        let mut output = Output::default();
        lists::back_ends(product).iter().for_each(|back_end| back_end.emit(&self.model, &self.settings, &mut output));
        output
    }

    pub fn write(&self, out_dir: &Path) -> Result<(), Diagnostic> {
        self.writer.write(out_dir, &self.emit(Product::Registry))
    }

    pub fn program(&self, module: &str, variant: Option<&str>) -> Result<String, Diagnostic> {
        let mut candidates = self.model.modules.iter().filter(|found| found.file.key == module);
        Err(match candidates.find(|found| variant.is_none() || found.variant.as_deref() == variant) {
            Some(found) if !found.is_binary() => return Ok(found.program()),
            Some(_) => Diagnostic::error(format!("`{module}` is a SPIR-V binary, and has no program text")),
            None => {
                let variant = variant.map(|name| format!(" with a variant `{name}`")).unwrap_or_default();
                Diagnostic::error(format!("there is no module `{module}`{variant}"))
                    .help("name a module by its path below the kernel folder, such as `blas/saxpy.cl`")
            }
        })
    }
}
