//! Telling which of several kernels of one name an entry is, by the types in its mangled name.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::base::Diagnostic;
use crate::ir::{Arg, Entry, Kernel, MangledParameter, Type};

/// The kernel whose parameters fit the entry best. An active one comes first, and two that fit as well are an error.
pub fn best<'k>(all: impl Iterator<Item = (usize, &'k Kernel)>, entry: &Entry) -> Result<Option<usize>, Diagnostic> {
    let (Entry { kernel: entry, mangled, .. }, symbol) = (entry, entry.kernel.symbol.as_deref().unwrap_or_default());
    let rank = |kernel: &Kernel| {
        let pairs = || kernel.args.iter().zip(mangled.iter().flatten());
        let counts = LIKENESSES.map(|is_alike| pairs().filter(|(ours, theirs)| is_alike(ours, theirs)).count());
        let layout = (kernel.args.len() == entry.args.len(), has_same_layout(kernel, entry));
        (layout, counts, kernel.is_active(), kernel.is_defined)
    };
    let mut ranked: Vec<_> = all.map(|(index, kernel)| (Reverse(rank(kernel)), index, kernel)).collect();
    ranked.sort_by_key(|&(rank, ..)| rank);
    match ranked[..] {
        [(rank, _, first), (next, _, second), ..]
            if rank == next && first.is_active() && has_same_layout(first, entry) && mangled.is_some() =>
        {
            Err(Diagnostic::error(format!("cannot tell which overload of `{}` is `{symbol}`", first.name))
                .at(first.span.clone())
                .related(second.span.clone(), "this one fits as well")
                .help("write the parameters that differ without typedefs, or give the kernels different names"))
        }
        _ => Ok(ranked.first().map(|&(_, index, _)| index)),
    }
}

/// The weightiest first: the type, the constness of a pointee, and the inner qualifiers and references.
const LIKENESSES: [fn(&Arg, &MangledParameter) -> bool; 3] = [
    |ours, theirs| theirs.ty.as_ref().is_some_and(|ty| words(ty).eq(words(&ours.ty))),
    |ours, theirs| ours.points_to_const() == theirs.indirections.last().is_some_and(|last| last.is_const),
    |ours, theirs| ours.written.indirections == theirs.indirections,
];

/// A type that the reader could not resolve has only its spelling, and a demangler may spell it otherwise.
fn words(ty: &Type) -> impl Iterator<Item = &str> {
    let is_mark = |c| "*<>,()[]".contains(c);
    let words = ty.name.split(move |c| is_mark(c) || c == ' ' || c == ':').chain(ty.name.matches(is_mark));
    words.filter_map(|word| match word {
        "" | "const" | "volatile" | "struct" | "class" | "union" | "enum" => None,
        "false" => Some("0"),
        "true" => Some("1"),
        _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '-') => Some(word.trim_end_matches(['u', 'l'])),
        _ => Some(word),
    })
}

pub fn has_same_layout(kernel: &Kernel, entry: &Kernel) -> bool {
    let fits = |(ours, theirs): (&Arc<Arg>, &Arc<Arg>)| ours.ty.layout.is_none() || ours.ty.layout == theirs.ty.layout;
    kernel.args.len() == entry.args.len() && kernel.args.iter().zip(&entry.args).all(fits)
}
