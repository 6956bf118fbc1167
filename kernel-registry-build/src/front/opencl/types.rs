//! OpenCL C's built-in types.

use std::sync::Arc;

use kernel_registry::Scalar::*;

use crate::front::c::Target;
use crate::front::c::builtin::{arithmetic, split_lanes, vector};
use crate::ir::{Name, Shape, Type};

pub fn builtin(name: &str, target: Target) -> Option<Arc<Type>> {
    const IMAGES: &str = "1d 1d_array 1d_buffer 2d 2d_array 2d_depth 2d_array_depth 2d_msaa 2d_array_msaa \
        2d_msaa_depth 2d_array_msaa_depth 3d";
    if let Some(form) = name.strip_prefix("image").and_then(|rest| rest.strip_suffix("_t")) {
        return IMAGES.split(' ').any(|known| known == form).then(|| Type::sizeless(name, Shape::Image));
    }
    match name.strip_prefix("atomic_").unwrap_or(name) {
        "sampler_t" => Some(Type::sizeless(name, Shape::Sampler)),
        "event_t" | "queue_t" | "clk_event_t" | "reserve_id_t" | "ndrange_t" => {
            Some(Type::sizeless(name, Shape::Opaque))
        }
        "size_t" | "uintptr_t" => Some(Type::scalar(name, U64)),
        "ptrdiff_t" | "intptr_t" => Some(Type::scalar(name, I64)),
        "cl_mem_fence_flags" => Some(Type::scalar(name, U32)),
        "flag" if name != "flag" => Some(Type::scalar(name, I32)),
        plain if plain != name => number(plain, target).map(|ty| ty.renamed(Name::plain(name))),
        _ => number(name, target).or_else(|| {
            let (base, lanes @ (2 | 3 | 4 | 8 | 16)) = split_lanes(name)? else { return None };
            let Shape::Scalar(scalar) = number(base, target)?.shape else { return None };
            Some(vector(name, scalar, lanes))
        }),
    }
}

fn number(name: &str, target: Target) -> Option<Arc<Type>> {
    match name {
        "half" => Some(Type::scalar(name, F16)),
        "char" | "short" | "int" | "long" | "float" | "double" => arithmetic(name, false, target),
        "uchar" | "ushort" | "uint" | "ulong" => arithmetic(&name[1..], true, target),
        _ => None,
    }
}
