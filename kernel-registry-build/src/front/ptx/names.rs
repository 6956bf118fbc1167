//! From a symbol in PTX back to the name in the source.

use crate::base::{Diagnostic, Span};
use crate::ir::Name;

pub struct Demangled {
    /// Qualified, with its template arguments, and without unnamed namespaces.
    pub name: Name,
    /// The types of a function's parameters, as the demangler spells them. `None` for an `extern "C"` name.
    pub parameters: Option<String>,
}

pub fn demangle(symbol: &str) -> Demangled {
    decode(symbol).unwrap_or_else(|| Demangled { name: Name::plain(symbol), parameters: None })
}

pub fn check_decodable(symbol: &str, place: &Span) -> Result<(), Diagnostic> {
    if cfg!(feature = "demangle") || !(symbol.starts_with("_Z") || symbol.starts_with("__nv_static_")) {
        return Ok(());
    }
    let error = Diagnostic::error(format!("the symbol `{symbol}` is mangled")).at(place.clone());
    Err(error.help("turn on the feature `demangle` of kernel-registry-build"))
}

#[cfg(not(feature = "demangle"))]
fn decode(_: &str) -> Option<Demangled> {
    None
}

#[cfg(feature = "demangle")]
fn decode(symbol: &str) -> Option<Demangled> {
    use cpp_demangle::{DemangleOptions, Symbol};
    // With relocatable device code, nvcc puts a prefix of its own before the symbol of a `static` kernel.
    let mangled = if symbol.starts_with("__nv_static_") { &symbol[symbol.find("__Z")? + 1..] } else { symbol };
    let parsed = Symbol::new(Some(mangled).filter(|mangled| mangled.starts_with("_Z"))?).ok()?;
    let options = DemangleOptions::new().no_return_type();
    let name = parsed.demangle_with_options(&options.no_params()).ok()?;
    let whole = parsed.demangle_with_options(&options).ok()?;
    let list = whole.strip_prefix(&name).and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'));
    Some(Demangled {
        name: Name::parse(&visible(&name)),
        parameters: list.map(|list| without_inline_namespaces(&visible(list))),
    })
}

/// The name without the namespaces that the source cannot spell. nvcc puts what is `static` into one that it names
/// after the file's path.
#[cfg(feature = "demangle")]
fn visible(name: &str) -> String {
    without_namespaces(&name.replace("(anonymous namespace)::", ""), |name| name.starts_with("_INTERNAL_"))
}

/// The C++ libraries have their versions as inline namespaces, such as `__4` and `THRUST_300001_SM_750_NS`.
pub fn without_inline_namespaces(text: &str) -> String {
    let is_version = |name: &str| {
        let rest = ["__", "__cxx", "__v", "_V_", "THRUST_", "CUB_"].into_iter().filter_map(|it| name.strip_prefix(it));
        rest.into_iter().any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    without_namespaces(text, is_version)
}

fn without_namespaces(text: &str, is_hidden: fn(&str) -> bool) -> String {
    let shown = |part: &'_ str| {
        let Some(scope) = part.strip_suffix("::") else { return part.len() };
        let start = scope.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        if is_hidden(&scope[start..]) { start } else { part.len() }
    };
    text.split_inclusive("::").map(|part| &part[..shown(part)]).collect()
}
