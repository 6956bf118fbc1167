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

/// The name without the namespaces that the source cannot spell. nvcc puts `static` variables into one.
#[cfg(feature = "demangle")]
fn visible(name: &str) -> String {
    let name = name.strip_prefix("_INTERNAL_").and_then(|rest| rest.split_once("::")).map_or(name, |(_, name)| name);
    name.replace("(anonymous namespace)::", "")
}

/// The C++ libraries have their versions as inline namespaces, such as `__4`.
#[cfg(feature = "demangle")]
fn without_inline_namespaces(types: &str) -> String {
    let is_version = |part: &&str| part.strip_prefix("__").is_some_and(|rest| rest.parse::<u8>().is_ok());
    types.split("::").filter(|part| !is_version(part)).collect::<Vec<_>>().join("::")
}
