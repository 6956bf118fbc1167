//! Running glslc for each module that has no result yet.

mod cache;
mod expansion;
mod program;
mod unit;

use std::sync::LazyLock;

use self::program::Glslc;
use self::unit::Unit;
use super::{Tools, compiler};
use crate::base::{Errors, Set};
use crate::ir::glslc::{Built, Task};

pub fn compile(tasks: &[Task], tools: &mut Tools) -> Result<Vec<Option<Built>>, Errors> {
    let home = tools.folder("glslc").filter(|_| tasks.iter().any(|task| task.kept_in.is_none()));
    let home = home.as_deref().map(compiler::work_folder).transpose()?;
    let _turn = home.as_deref().and_then(super::lock::folder);
    let glslc: unit::Lazy = LazyLock::new(Glslc::find);
    let units = Vec::from_iter(tasks.iter().map(|task| Unit::new(task, home.as_deref(), &glslc, tools.is_docs_build)));
    let outcomes = compiler::build_all(&units, Unit::build);
    tools.watched.extend(units.iter().flat_map(Unit::inputs));
    let outcomes = outcomes.map_err(without_repeats)?;
    if let Some(home) = &home {
        let current = Set::from_iter(units.iter().filter_map(|unit| unit.path.as_deref()));
        compiler::remove_stale(home, |path| !current.contains(path) && cache::is_ours(path));
    }
    let (built, warnings): (_, Vec<_>) = outcomes.into_iter().unzip();
    tools.warnings.extend(warnings.into_iter().flatten());
    Ok(built)
}

/// A fault in a header is the same for hundreds of variants. The first line of an error only names the module.
fn without_repeats(mut errors: Errors) -> Errors {
    let mut seen = Set::default();
    errors.retain(|error| seen.insert(error.message.split_once('\n').map_or(&*error.message, |it| it.1).to_owned()));
    errors
}
