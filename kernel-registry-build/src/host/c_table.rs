//! Compiling the C table into the crate that is being built.

use std::path::Path;

use crate::base::Diagnostic;

/// The whole archive is linked, so that it may come before the library that calls it.
pub fn link(out_dir: &Path, name: &str) -> Result<(), Diagnostic> {
    let mut build = cc::Build::new();
    build.file(out_dir.join(format!("{name}.c"))).out_dir(out_dir).link_lib_modifier("+whole-archive");
    build
        .try_compile(&format!("kernel_registry_{name}"))
        .map_err(|error| Diagnostic::error(format!("cannot compile the C table: {error}")))
}
