//! OpenCL C.

mod dialect;
mod types;

use std::sync::Arc;

pub use dialect::DIALECT;
use kernel_registry::Language;

use super::c::{self, Target};
use super::{Define, DefineKind, FileType, FrontEnd, Host, Job, Settings, Sources};
use crate::base::{Diagnostic, Map};
use crate::ir::contract::{AtEnd, Constant};
use crate::ir::{Compiler, Module, Number};

pub struct OpenCl<'a>(pub &'a Settings);

impl FrontEnd for OpenCl<'_> {
    fn files(&self) -> FileType {
        FileType { language: Language::OpenCl, extension: "cl", is_binary: false }
    }

    fn target(&self) -> Option<Target> {
        Some(Target::portable(&DIALECT))
    }

    fn plan(&mut self, sources: &mut Sources, _: &dyn Compiler) -> Result<Vec<Job>, Diagnostic> {
        Ok(sources.take(Language::OpenCl).iter().flat_map(|file| Job::for_each_variant(file, self.0)).collect())
    }

    fn read(&self, jobs: &[Job], host: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        let (mut modules, diagnostics) = c::read(Target::portable(&DIALECT), self.0, jobs, host);
        let usual = assumed(self.0.defines.iter());
        for (job, Module { constants, compiled, kernels, .. }) in jobs.iter().zip(&mut modules) {
            let own = &job.command_line.defines;
            compiled.assumed = if own.is_empty() { usual.clone() } else { assumed(self.0.defines.iter().chain(own)) };
            let of_contracts = kernels.iter().filter(|kernel| kernel.is_active()).flat_map(|kernel| &kernel.constants);
            let of_contracts =
                of_contracts.filter(|it| it.at_end == Some(AtEnd::Macro)).filter_map(Constant::to_confirm);
            let all = Map::from_iter(of_contracts.chain(constants.iter().map(|(name, value)| (&**name, *value))));
            compiled.constant_checks.extend(all.into_iter().filter_map(|(name, value)| constant_check(name, value)));
        }
        (modules, diagnostics)
    }
}

/// Those of the defines that hold, and that a module's options do not tell of.
fn assumed<'a>(defines: impl Iterator<Item = &'a Define>) -> Arc<[(String, Option<String>)]> {
    let last = Map::from_iter(defines.map(|define| (define.macro_name(), define)));
    let kept = last.into_iter().filter(|(name, it)| it.kind != DefineKind::Given || (DIALECT.belongs_to_device)(name));
    kept.map(|(_, it)| (it.name.clone(), (it.kind != DefineKind::Absent).then(|| it.value.clone()))).collect()
}

/// That a macro has this value, in words and as a condition for the device's compiler.
fn constant_check(name: &str, value: Number) -> Option<(String, String)> {
    let (shown, condition) = match value {
        Number::Integer { value, .. } => {
            // The least `long` has no literal, and the sign keeps -1 apart from the greatest unsigned number.
            let (sign, literal) =
                if value < 0 { ("<", format!("-{} - 1", -(value + 1))) } else { (">=", format!("{value}U")) };
            (value.to_string(), format!("({name}) {sign} 0 && ({name}) == {literal}"))
        }
        Number::Single(value) if !value.is_finite() => return None,
        Number::Double(value) if !value.is_finite() => return None,
        Number::Single(value) => (format!("{value:?}"), format!("(float)({name}) == {value:e}f")),
        // The device may have the same number as a float: it has no doubles, or its own `M_PI_F` beats a fallback.
        Number::Double(value) => {
            let margin = value.abs() * 1e-6;
            let is_near = format!("({name}) >= {:e} && ({name}) <= {:e}", value - margin, value + margin);
            (format!("{value:?}"), format!("sizeof({name}) == 8 ? ({name}) == {value:e} : {is_near}"))
        }
    };
    Some((format!("the constant `{name}` is {shown}"), condition))
}
