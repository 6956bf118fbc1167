//! PTX for users to commit beside its source.

use crate::base::Diagnostic;
use crate::ir::Model;

pub fn recorded_ptx(model: &Model, path: &str) -> Result<String, Diagnostic> {
    let module = model.modules.iter().find(|module| module.file.key == path).ok_or_else(|| {
        Diagnostic::error(format!("there is no module `{path}`"))
            .help("name a module by its path below the kernel folder, such as `blas/gemv.cu`")
    })?;
    let (cause, help) = match (&module.compiled.record, &module.compiled.ptx[..]) {
        _ if module.variant.is_some() => ("has variants", "give the defines of one to a builder without variants"),
        (Some(record), [ptx]) => return Ok([record, &*ptx.text].concat()),
        (Some(_), _) => ("has PTX for several architectures", "a `.ptx` file holds one: name the oldest that you need"),
        (None, _) => ("was not compiled to PTX", "it must be a CUDA source that `.nvcc(Nvcc::ptx())` applies to"),
    };
    Err(Diagnostic::error(format!("`{path}` {cause}")).help(help))
}
