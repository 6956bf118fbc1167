//! C++ that compiles only if the compiler gives each constant the value that the reader did.

use std::fmt::Write;

use super::architectures;
use crate::base::Map;
use crate::front::c::quote;
use crate::ir::contract::{AtEnd, Constant};
use crate::ir::{Module, Number};

/// For each constant that `is_wanted`: the file name that nvcc's errors give its check, and the check.
#[cfg_attr(not(feature = "nvcc"), expect(dead_code))]
pub fn checks(module: &Module, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(String, String)> {
    let all = Vec::from_iter(module.targets.iter().map(|target| target.architecture));
    let mut checks = Map::<String, String>::default();
    for target in &module.targets {
        let test = architectures::test(target.architecture, &all);
        let place = if all.len() > 1 { format!(" for sm_{}", target.architecture) } else { String::new() };
        for (name, value) in target.constants.iter().filter(|(name, _)| is_wanted(name)) {
            let Some((shown, condition)) = comparison(name, *value) else { continue };
            let file = format!("constant {name}");
            let claim = format!(
                "kernel-registry: the Rust bindings are wrong about the constant {name}, read as {shown}{place}"
            );
            let (line, message) = (format!("#line 1 {}", quote(&file)), quote(&claim));
            // What `__LINE__` or `__COUNTER__` goes into has no one value to confirm.
            let is_unsteady = format!("(double)({name}) !=\n#line 1000003\n(double)({name})");
            let _ = writeln!(
                checks.entry(file).or_default(),
                "#if defined(__CUDA_ARCH__) && {test}\n#ifdef {name}\n{line}\nstatic_assert({is_unsteady} || ({condition}), {message});\n\
                 #else\n{line}\nstatic_assert(false, {message});\n#endif\n#endif"
            );
        }
    }
    checks.into_iter().collect()
}

/// For a constant of a contract. NVRTC may compile for an architecture that the reader did not see.
pub fn of_contract(constant: &Constant) -> Option<String> {
    let (name, value) = constant.to_confirm()?;
    let (shown, condition) = comparison(name, value)?;
    let message = quote(&format!("kernel-registry: a contract is wrong about the constant {name}, read as {shown}"));
    let check = format!("static_assert({condition}, {message});");
    Some(if constant.at_end == Some(AtEnd::Macro) { format!("#ifdef {name}\n{check}\n#endif") } else { check })
}

/// The value in words, and a condition that the macro has it. The casts let a scoped enumerator through.
fn comparison(name: &str, value: Number) -> Option<(String, String)> {
    let as_double = |value: f64| value.is_finite().then(|| format!("(double)({name}) == {value:e}"));
    Some(match value {
        Number::Single(value) => (format!("{value:?}"), as_double(value.into())?),
        Number::Double(value) => (format!("{value:?}"), as_double(value)?),
        // A double tells the sign and a fraction, and the low bits tell what a double rounds away.
        Number::Integer { value, .. } => {
            let ty = if value < 0 { "long long" } else { "unsigned long long" };
            let bits = format!("({ty})({name}) == ({ty}){}ULL", value as u64);
            (value.to_string(), format!("{} && {bits}", as_double(value as f64)?))
        }
    })
}
