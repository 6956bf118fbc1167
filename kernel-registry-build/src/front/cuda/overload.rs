//! Telling which of several kernels of one name an entry is, by the types in its mangled name.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::front::ptx::{Declared, Demangled, Entry};
use crate::ir::{Arg, Kernel, Passing};

/// The kernel whose parameters fit the entry best. An active one comes first, and two that fit as well are an error.
pub fn best<'k>(
    kernels: impl Iterator<Item = (usize, &'k Kernel)>,
    entry: &Entry,
    demangled: &Demangled,
) -> Result<Option<usize>, Diagnostic> {
    let rank = |kernel: &Kernel| {
        let count = |test: fn(&Arg, &str) -> bool| {
            kernel
                .args
                .iter()
                .zip(demangled.parameters.iter().flatten())
                .filter(|(ours, theirs)| test(ours, theirs))
                .count()
        };
        let layout = (kernel.args.len() == entry.parameters.len(), has_same_layout(kernel, entry));
        (layout, count(has_type), count(has_constness), count(has_levels), kernel.is_active(), kernel.is_defined)
    };
    let mut ranked: Vec<_> = kernels.map(|(index, kernel)| (Reverse(rank(kernel)), index, kernel)).collect();
    ranked.sort_by_key(|&(rank, ..)| rank);
    match ranked[..] {
        [(rank, _, first), (next, _, second), ..]
            if rank == next && first.is_active() && has_same_layout(first, entry) && demangled.parameters.is_some() =>
        {
            Err(Diagnostic::error(format!("cannot tell which overload of `{}` is `{}`", first.name, entry.symbol))
                .at(first.span.clone())
                .related(second.span.clone(), "this one fits as well")
                .help("write the parameters that differ without typedefs, or give the kernels different names"))
        }
        _ => Ok(ranked.first().map(|&(_, index, _)| index)),
    }
}

pub fn has_same_layout(kernel: &Kernel, entry: &Entry) -> bool {
    let fits = |(arg, parameter): (&Arc<Arg>, &Declared)| arg.ty.layout.is_none() || arg.ty.layout == parameter.layout;
    kernel.args.len() == entry.parameters.len() && kernel.args.iter().zip(&entry.parameters).all(fits)
}

/// Whether the demangler's `float const*` is this argument's type, qualifiers aside.
fn has_type(arg: &Arg, demangled: &str) -> bool {
    words(&arg.ty.name) == words(demangled)
}

fn words(ty: &str) -> Vec<String> {
    let spaced = ty.replace('&', "*").replace(['*', '<', '>', ',', '(', ')', '[', ']'], " * ").replace("::", " ");
    let resolved = spaced.split(' ').flat_map(|word| match word {
        "cudaTextureObject_t" | "cudaSurfaceObject_t" => vec!["unsigned", "long", "long"],
        "" | "const" | "volatile" | "restrict" | "struct" | "union" | "enum" => Vec::new(),
        "false" => vec!["0"],
        "true" => vec!["1"],
        // The inline namespaces of the C++ libraries, such as `__4`.
        _ if word.strip_prefix("__").is_some_and(|rest| rest.parse::<u8>().is_ok()) => Vec::new(),
        _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '-') => vec![word.trim_end_matches(['u', 'l'])],
        _ => vec![word],
    });
    resolved.map(str::to_owned).collect()
}

fn has_constness(arg: &Arg, demangled: &str) -> bool {
    matches!(arg.passing, Passing::Pointer { is_const: true, .. })
        == levels(demangled).last().is_some_and(|level| level.is_const)
}

/// A resolved type has lost its inner qualifiers and its references, but the spelling has those that no typedef hides.
fn has_levels(arg: &Arg, demangled: &str) -> bool {
    levels(&arg.spelling) == levels(demangled)
}

/// A `*` or a `&`, with the qualifiers of what it points to.
#[derive(PartialEq)]
struct Level {
    is_reference: bool,
    is_const: bool,
    is_volatile: bool,
}

fn levels(ty: &str) -> Vec<Level> {
    let level = |part: &str| {
        let has = |wanted| part.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == wanted);
        Level { is_reference: part.ends_with('&'), is_const: has("const"), is_volatile: has("volatile") }
    };
    ty.split_inclusive(['*', '&']).filter(|part| part.ends_with(['*', '&'])).map(level).collect()
}
