//! The fewest bytes that `wgpu` takes for a block.
//!
//! It lays out SPIR-V by the rules of WGSL too: a vector is aligned to its size, a block has padding at its end, and a
//! run-time array has at least one element.

use crate::{Arg, ArgKind, Field, Kernel, Language, Type, TypeKind};

/// For a buffer or the immediates.
pub fn least(kernel: &Kernel, arg: &Arg) -> u64 {
    let ty = arg.ty().element().filter(|_| arg.kind() == ArgKind::Pointer).unwrap_or(arg.ty());
    let tail = |last: &Field| Some(last.offset()? + last.ty().element()?.size()?);
    let size = ty.size().max(ty.fields().last().and_then(tail)).unwrap_or(1).max(1);
    // Only WGSL has a vector without a block around it.
    let is_bare = ty.kind() == TypeKind::Vector && kernel.module().language() == Language::Wgsl;
    if is_bare { size } else { size.next_multiple_of(alignment(ty)) }
}

/// Whether `wgpu` may want more than [`least`]: an `@align` rounds a block with a run-time array up, and leaves no trace
/// in its type.
pub fn is_in_doubt(arg: &Arg) -> bool {
    let last = arg.ty().element().and_then(|block| block.fields().last());
    last.is_some_and(|last| last.ty().kind() == TypeKind::Array && last.ty().count().unwrap_or(0) == 0)
}

fn alignment(ty: &Type) -> u64 {
    match (ty.kind(), ty.element()) {
        (TypeKind::Vector, _) => ty.size().unwrap_or(1).next_power_of_two(),
        (TypeKind::Array, Some(element)) => alignment(element),
        _ => ty.fields().iter().map(|field| alignment(field.ty())).fold(ty.align().unwrap_or(1), u64::max),
    }
}
