//! Telling which of several kernels of one name an entry is, by the types in its mangled name.

use std::sync::Arc;

use crate::ir::{Arg, Entry, Kernel, MangledParameter, Type};

/// The kernels whose parameters fit the entry best, of which an active one comes first. There are several only if they
/// cannot be told apart.
pub fn best<'k>(all: impl Iterator<Item = (usize, &'k Kernel)>, entry: &Entry) -> Vec<usize> {
    let Entry { kernel: entry, mangled, .. } = entry;
    let rank = |kernel: &Kernel| {
        let pairs = || kernel.args.iter().zip(mangled.iter().flatten());
        let counts = LIKENESSES.map(|is_alike| pairs().filter(|(ours, theirs)| is_alike(ours, theirs)).count());
        let layout = (kernel.args.len() == entry.args.len(), has_same_layout(kernel, entry));
        (layout, counts, kernel.is_active(), kernel.is_defined)
    };
    let ranked = Vec::from_iter(all.map(|(index, kernel)| (rank(kernel), index)));
    let Some(&(first @ ((_, fits), _, is_active, _), _)) = ranked.iter().max() else { return Vec::new() };
    let most = if fits && is_active && mangled.is_some() { ranked.len() } else { 1 };
    ranked.iter().filter(|(rank, _)| *rank == first).map(|&(_, index)| index).take(most).collect()
}

/// What holds for the entry whichever of these kernels it is.
pub fn common(kernels: &[&Kernel], entry: &Entry) -> Kernel {
    let mut common = Kernel { is_unmatched: false, address: None, ..kernels[0].clone() };
    // It has more arguments than the entry if they disagree, which is reported later.
    for (at, arg) in common.args.iter_mut().enumerate().take(entry.kernel.args.len()) {
        let (others, plain) = (|| kernels.iter().map(|kernel| &kernel.args[at]), &entry.kernel.args[at]);
        if others().any(|other| other.ty != arg.ty || other.points_to_const() != arg.points_to_const()) {
            let mangled = entry.mangled.as_ref().and_then(|all| all.get(at)?.arg.as_ref());
            *arg = mangled.unwrap_or(plain).with_name(&arg.name);
        }
        if others().any(|other| other.name != arg.name) {
            *arg = arg.with_name(&plain.name);
        }
    }
    if kernels.len() > 1 {
        (common.doc, common.macro_comment, common.shared, common.launch_bounds, common.work_group_size) =
            Default::default();
        common.dynamic_shared = kernels.iter().any(|kernel| kernel.dynamic_shared);
    }
    common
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
