//! CUDA's built-in types, and those of the toolkit's and the C++ library's headers, which are not read.

use std::sync::Arc;

use kernel_registry::Scalar::{self, *};

use crate::front::c::builtin::{arithmetic, integer_scalar, opaque, split_lanes};
use crate::front::c::{Target, structure};
use crate::ir::{Layout, Name, Shape, Type};

pub fn builtin(qualified: &str, target: Target) -> Option<Arc<Type>> {
    let name = qualified.strip_prefix("cuda::std::").or(qualified.strip_prefix("std::")).unwrap_or(qualified);
    let pair = |name: &str, scalar| Type::new(name.into(), Layout::natural(4), Shape::Vector(scalar, 2));
    let pointer = target.pointer_size;
    match name {
        _ if is_too_new(name, target) => None,
        "half" | "__half" | "nv_half" | "__nv_half" => Some(library_scalar("__half", F16)),
        "nv_bfloat16" | "__nv_bfloat16" => Some(library_scalar("__nv_bfloat16", Bf16)),
        "half2" | "__half2" | "nv_half2" | "__nv_half2" => Some(pair("__half2", F16)),
        "nv_bfloat162" | "__nv_bfloat162" => Some(pair("__nv_bfloat162", Bf16)),
        "__half_raw" | "__nv_bfloat16_raw" => opaque(name, 2, 2),
        "__half2_raw" | "__nv_bfloat162_raw" => opaque(name, 4, 4),
        "wchar_t" if target.windows => Some(Type::scalar(name, U16)),
        "wchar_t" => Some(Type::scalar(name, if target.char_is_signed { I32 } else { U32 })),
        "char16_t" => Some(Type::scalar(name, U16)),
        "char32_t" => Some(Type::scalar(name, U32)),
        "byte" if name != qualified => Some(library_scalar(qualified, U8)),
        "cudaTextureObject_t" | "cudaSurfaceObject_t" | "CUtexObject" | "CUsurfObject" => {
            arithmetic("long long", true, target)
        }
        "CUdeviceptr" => arithmetic(if pointer == 8 { "long long" } else { "int" }, true, target),
        "cudaStream_t" | "CUstream" | "cudaEvent_t" | "CUevent" | "cudaArray_t" | "cudaGraphExec_t" => {
            opaque(name, pointer, pointer)
        }
        "cudaError_t" => opaque(name, 4, 4),
        "cuFloatComplex" | "cuComplex" | "cufftComplex" => vector("float2", target),
        "cuDoubleComplex" | "cufftDoubleComplex" => vector("double2", target),
        "cufftReal" => arithmetic("float", false, target),
        "cufftDoubleReal" => arithmetic("double", false, target),
        _ if name.starts_with("curandState") => random_state(name.strip_suffix("_t").unwrap_or(name), pointer),
        "CUtensorMap" => opaque(name, 128, if target.is_older_than(13, 0) { 64 } else { 128 }),
        "__int128_t" | "__uint128_t" => arithmetic("__int128", name == "__uint128_t", target),
        "dim3" => vector("uint3", target).map(|ty| ty.renamed(Name::plain(name))),
        "cudaExtent" | "cudaPos" | "cudaPitchedPtr" => geometry(name, target),
        _ => standard_integer(name, target).or_else(|| vector(name, target)).or_else(|| small_float(name)),
    }
}

/// Whether the type came with a later toolkit than the one in use.
fn is_too_new(name: &str, target: Target) -> bool {
    let (major, minor) = match name.strip_prefix("__nv_fp") {
        _ if target.version.is_none() => return false,
        Some(rest) if rest.starts_with('8') && !rest.ends_with("e8m0") => (11, 8),
        Some(_) => (12, 8),
        None if name == "CUtensorMap" => (12, 0),
        None if name.ends_with("_16a") || name.ends_with("_32a") => (13, 0),
        None => return false,
    };
    target.is_older_than(major, minor)
}

fn random_state(name: &str, pointer_size: u64) -> Option<Arc<Type>> {
    match name.strip_prefix("curandState")? {
        "" | "XORWOW" => opaque("curandStateXORWOW", 48, 8),
        "Philox4_32_10" => opaque(name, 64, 16),
        "MRG32k3a" => opaque(name, 48, 8),
        "Sobol32" | "ScrambledSobol32" => opaque(name, 140, 4),
        "Sobol64" | "ScrambledSobol64" => opaque(name, 536, 8),
        "Mtgp32" if pointer_size == 8 => opaque(name, 4112, 8),
        _ => None,
    }
}

fn standard_integer(name: &str, target: Target) -> Option<Arc<Type>> {
    let (unsigned, rest) = name.strip_prefix('u').map_or((false, name), |rest| (true, rest));
    let of_size = |size| match size {
        4 => "int",
        _ if target.long_size == 8 => "long",
        _ => "long long",
    };
    let base = match rest {
        "int8_t" | "int_least8_t" if unsigned => "char",
        "int8_t" | "int_least8_t" => "signed char",
        "int16_t" | "int_least16_t" => "short",
        "int32_t" | "int_least32_t" => "int",
        "int64_t" | "int_least64_t" | "intmax_t" => of_size(8),
        "intptr_t" => of_size(target.pointer_size),
        "size_t" if !unsigned => return arithmetic(of_size(target.pointer_size), true, target),
        "ptrdiff_t" | "ssize_t" if !unsigned => of_size(target.pointer_size),
        // From glibc's <sys/types.h>, which nvcc always includes.
        "short" | "int" | "long" if unsigned && !target.windows => rest,
        _ => return None,
    };
    arithmetic(base, unsigned, target)
}

/// One or three lanes are aligned like one, and two or four to their size, up to 16 bytes.
fn vector(name: &str, target: Target) -> Option<Arc<Type>> {
    let (plain, most) =
        name.strip_suffix("_32a").map_or((name.strip_suffix("_16a").unwrap_or(name), 16), |plain| (plain, 32));
    let (base, lanes @ 1..=4) = split_lanes(plain)? else { return None };
    let (unsigned, base) = base.strip_prefix('u').map_or((false, base), |base| (true, base));
    let element = match base {
        "char" if !unsigned => "signed char",
        "longlong" => "long long",
        "char" | "short" | "int" | "long" => base,
        "float" | "double" if !unsigned => base,
        _ => return None,
    };
    let Shape::Scalar(scalar) = arithmetic(element, unsigned, target)?.shape else { return None };
    let size = scalar.size() * u64::from(lanes);
    let align = match (lanes, most) {
        (3, _) => scalar.size(),
        (_, 32) => 32,
        _ => size.min(most),
    };
    let layout = Layout { size: size.next_multiple_of(align), align };
    Some(Type::new(name.into(), Some(layout), Shape::Vector(scalar, lanes)))
}

/// The 8-, 6- and 4-bit floats, alone or in twos and fours: `__nv_fp8x2_e4m3`.
fn small_float(name: &str) -> Option<Arc<Type>> {
    let (form, format) = name.strip_prefix("__nv_fp")?.split_once('_')?;
    let size = match form {
        "8" | "6" | "4" | "4x2" => 1,
        "8x2" | "6x2" | "4x4" => 2,
        "8x4" | "6x4" => 4,
        _ => return None,
    };
    match format {
        "storage_t" => Some(library_scalar(name, integer_scalar(size, false))),
        "e4m3" | "e5m2" | "e8m0" | "e2m3" | "e3m2" | "e2m1" => opaque(name, size, size),
        _ => None,
    }
}

fn geometry(name: &str, target: Target) -> Option<Arc<Type>> {
    let size = standard_integer("size_t", target)?;
    let mut members = Vec::new();
    let names = match name {
        "cudaExtent" => ["width", "height", "depth"],
        "cudaPos" => ["x", "y", "z"],
        _ => {
            members.push(("ptr", Type::void_pointer(target.pointer_size)));
            ["pitch", "xsize", "ysize"]
        }
    };
    members.extend(names.map(|name| (name, size.clone())));
    Some(structure(name, &members, None, target))
}

/// A number that a header declares, and no keyword spells.
fn library_scalar(name: &str, kind: Scalar) -> Arc<Type> {
    Type::scalar(name, kind).renamed(Name::parse(name))
}
