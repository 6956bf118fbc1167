//! A run inside a build script, which takes settings from Cargo and tells Cargo of the outcome.

use super::Options;
use crate::base::{Diagnostic, Errors};
use crate::front::{Settings, cuda};
use crate::host::{Tools, cargo};
use crate::ir::Architecture;

pub fn generate(mut options: Options) -> Result<(), Errors> {
    let out_dir = options.out_dir.or_else(cargo::out_dir).ok_or_else(|| {
        Diagnostic::error("`OUT_DIR` is not set")
            .help("outside a build script, call `read` and then `write` on its result")
    })?;
    #[cfg(feature = "nvcc")]
    let runs_nvcc = !options.front.cuda.nvcc.is_empty();
    #[cfg(not(feature = "nvcc"))]
    let runs_nvcc = false;
    cargo::watch_variables(runs_nvcc, !options.front.glsl.glslc.is_empty());
    options.out_dir = Some(out_dir.clone());
    options.front.target = options.front.target.or_else(|| cargo::variable("TARGET"));
    options.front.cuda.compute_cap = cargo::variable("CUDA_COMPUTE_CAP");
    options.is_docs_build = cargo::variable("DOCS_RS").is_some();
    options.is_build_script = true;

    let (outcome, disk) = super::run(&options);
    cargo::watch(&disk.watched(), &out_dir);
    let checked = outcome?;
    checked.warnings.iter().flat_map(|group| group.lines()).for_each(|line| cargo::warn(&line));
    checked.links.iter().for_each(|link| cargo::directive(link));
    checked.write(&out_dir)?;
    #[cfg(feature = "cc")]
    if options.links_c_table {
        crate::host::c_table::link(&out_dir, options.back.name())?;
    }
    Ok(())
}

/// The CUDA architectures that `generate` would take for a module whose flags name none.
pub fn cuda_architectures(settings: &Settings) -> Result<Vec<Architecture>, Diagnostic> {
    let mut settings = settings.clone();
    settings.cuda.compute_cap = cargo::variable("CUDA_COMPUTE_CAP");
    let tools = Tools { is_docs_build: cargo::variable("DOCS_RS").is_some(), ..Tools::default() };
    cuda::usual_architectures(&settings, &tools)
}
