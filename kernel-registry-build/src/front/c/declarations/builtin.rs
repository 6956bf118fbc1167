//! The types that need no declaration: each language's own, and those of the CUDA and C++ headers that are not read.

use std::sync::Arc;

use kernel_registry::Scalar::{self, *};

use super::Parser;
use super::attributes::Vector;
use super::library::structure;
use super::ty::Ty;
use crate::front::c::expression::IntegerType;
use crate::front::c::lex::{Keyword, Symbol, Token};
use crate::ir::target::Target;
use crate::ir::{Layout, Shape, Type};

/// The keywords of an arithmetic type, in any order: a bit for each, and one more for a second `long`.
#[derive(Clone, Copy)]
pub struct Words(u32);

impl Words {
    pub const NONE: Self = Self(0);
    const LONG_LONG: u32 = 1 << 31;

    /// False if the keyword is none of them.
    pub fn add(&mut self, keyword: Keyword) -> bool {
        if !keyword.is_type_word() {
            return false;
        }
        self.0 |=
            if self.has(keyword) && matches!(keyword, Keyword::Long) { Self::LONG_LONG } else { 1 << keyword as u32 };
        true
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn has(self, keyword: Keyword) -> bool {
        self.0 & 1 << keyword as u32 != 0
    }

    /// The type's name in C++, without `unsigned`.
    fn base(self) -> Option<&'static str> {
        use Keyword::*;
        Some(match () {
            () if self.has(Complex) || (self.has(Long) && self.has(Double)) => return Option::None,
            () if self.has(Void) => "void",
            () if self.has(Bool) => "bool",
            () if self.has(Float) => "float",
            () if self.has(Double) => "double",
            () if self.has(Char) && self.has(Signed) => "signed char",
            () if self.has(Char) => "char",
            () if self.has(Short) => "short",
            () if self.has(Int128) => "__int128",
            () if self.0 & Self::LONG_LONG != 0 => "long long",
            () if self.has(Long) => "long",
            () => "int",
        })
    }
}

impl Parser<'_> {
    pub(super) fn arithmetic(&mut self, words: Words) -> Option<Arc<Type>> {
        let target = self.target;
        let make = || arithmetic(words.base()?, words.has(Keyword::Unsigned), target);
        self.env.arithmetic.entry(words.0).or_insert_with(make).clone()
    }

    /// The type of this qualified name, if the compiler or its headers define one.
    pub(super) fn builtin(&mut self, name: Symbol) -> Option<Ty> {
        let (text, target) = (self.symbols.text(name), self.target);
        let make = || if target.is_cuda() { cuda(text, target) } else { opencl(text, target) }.map(Ty::new);
        self.env.builtins.entry(name).or_insert_with(make).clone()
    }

    /// The vector that `ext_vector_type` or `vector_size` makes of a scalar.
    pub(super) fn vector_by_attribute(&mut self, element: &Type, size: Vector, name: Token) -> Option<Arc<Type>> {
        let Shape::Scalar(scalar) = element.shape else { return None };
        let lanes = match size {
            Vector::Lanes(lanes) => lanes,
            Vector::Bytes(bytes) => bytes / scalar.size(),
        };
        let lanes = u8::try_from(lanes).ok().filter(|&lanes| lanes > 0 && scalar != Bool)?;
        // Beyond 16 bytes, GCC aligns by the host's instruction set.
        let is_certain = !self.target.is_cuda() || u64::from(lanes) * scalar.size() <= 16;
        is_certain.then(|| opencl_vector(&self.qualified_name(name.symbol), scalar, lanes))
    }
}

pub fn integer_scalar(size: u64, signed: bool) -> Scalar {
    let (signed_form, unsigned_form) = match size {
        1 => (I8, U8),
        2 => (I16, U16),
        4 => (I32, U32),
        8 => (I64, U64),
        _ => (I128, U128),
    };
    if signed { signed_form } else { unsigned_form }
}

/// The name of a type of which only the width and the sign are known: `long` or `long long`, `int` or an enum.
pub const SOME_INTEGER: &str = "(integer)";

/// A type for the value of a constant expression.
pub fn integer(ty: IntegerType) -> Arc<Type> {
    let kind = if ty.bits == 1 { Bool } else { integer_scalar(u64::from(ty.bits / 8), ty.signed) };
    scalar(SOME_INTEGER, kind)
}

fn arithmetic(base: &str, unsigned: bool, target: Target) -> Option<Arc<Type>> {
    let size = match base {
        "void" => return Some(Type::new(base.into(), None, Shape::Void)),
        "bool" => return Some(scalar(base, Bool)),
        "float" => return Some(scalar(base, F32)),
        "double" => return Some(scalar(base, F64)),
        "char" | "signed char" => 1,
        "short" => 2,
        "int" => 4,
        "long" => target.long_size,
        // OpenCL C reserves these, and its compilers disagree on their size.
        _ if !target.is_cuda() => return None,
        "long long" => 8,
        _ => 16,
    };
    let prefix = if !unsigned {
        ""
    } else if target.is_cuda() {
        "unsigned "
    } else {
        "u"
    };
    let signed = !unsigned && (base != "char" || target.char_is_signed);
    Some(scalar(&[prefix, base].concat(), integer_scalar(size, signed)))
}

fn scalar(name: &str, scalar: Scalar) -> Arc<Type> {
    Type::new(name.into(), Some(Layout { size: scalar.size(), align: scalar.size() }), Shape::Scalar(scalar))
}

fn opaque(name: &str, size: u64, align: u64) -> Option<Arc<Type>> {
    Some(Type::new(name.into(), Some(Layout { size, align }), Shape::Opaque))
}

/// Splits `uint4` into `uint` and 4.
fn split_lanes(name: &str) -> Option<(&str, u8)> {
    let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((base, name[base.len()..].parse().ok().filter(|_| !name[base.len()..].starts_with('0'))?))
}

/// Three lanes take the room of four (OpenCL C 1.2, 6.1.5).
fn opencl_vector(name: &str, scalar: Scalar, lanes: u8) -> Arc<Type> {
    let size = scalar.size() * u64::from(lanes).next_power_of_two();
    Type::new(name.into(), Some(Layout { size, align: size }), Shape::Vector(scalar, lanes))
}

fn opencl_scalar(name: &str, target: Target) -> Option<Arc<Type>> {
    match name {
        "half" => Some(scalar(name, F16)),
        "char" | "short" | "int" | "long" | "float" | "double" => arithmetic(name, false, target),
        "uchar" | "ushort" | "uint" | "ulong" => arithmetic(&name[1..], true, target),
        _ => None,
    }
}

fn opencl(name: &str, target: Target) -> Option<Arc<Type>> {
    const IMAGES: &str = "1d 1d_array 1d_buffer 2d 2d_array 2d_depth 2d_array_depth 2d_msaa 2d_array_msaa \
        2d_msaa_depth 2d_array_msaa_depth 3d";
    if let Some(form) = name.strip_prefix("image").and_then(|rest| rest.strip_suffix("_t")) {
        return IMAGES.split(' ').any(|known| known == form).then(|| Type::new(name.into(), None, Shape::Image));
    }
    match name.strip_prefix("atomic_").unwrap_or(name) {
        "sampler_t" => Some(Type::new(name.into(), None, Shape::Sampler)),
        "event_t" | "queue_t" | "clk_event_t" | "reserve_id_t" | "ndrange_t" => {
            Some(Type::new(name.into(), None, Shape::Opaque))
        }
        "size_t" | "uintptr_t" => Some(scalar(name, U64)),
        "ptrdiff_t" | "intptr_t" => Some(scalar(name, I64)),
        "cl_mem_fence_flags" => Some(scalar(name, U32)),
        "flag" if name != "flag" => Some(scalar(name, I32)),
        plain if plain != name => opencl_scalar(plain, target).map(|ty| ty.renamed(name.into())),
        _ => opencl_scalar(name, target).or_else(|| {
            let (base, lanes @ (2 | 3 | 4 | 8 | 16)) = split_lanes(name)? else { return None };
            let Shape::Scalar(scalar) = opencl_scalar(base, target)?.shape else { return None };
            Some(opencl_vector(name, scalar, lanes))
        }),
    }
}

fn cuda(qualified: &str, target: Target) -> Option<Arc<Type>> {
    let name = qualified.strip_prefix("cuda::std::").or(qualified.strip_prefix("std::")).unwrap_or(qualified);
    let pair =
        |name: &str, scalar| Type::new(name.into(), Some(Layout { size: 4, align: 4 }), Shape::Vector(scalar, 2));
    let pointer = target.pointer_size;
    match name {
        "half" | "__half" | "nv_half" | "__nv_half" => Some(scalar("__half", F16)),
        "nv_bfloat16" | "__nv_bfloat16" => Some(scalar("__nv_bfloat16", Bf16)),
        "half2" | "__half2" | "nv_half2" | "__nv_half2" => Some(pair("__half2", F16)),
        "nv_bfloat162" | "__nv_bfloat162" => Some(pair("__nv_bfloat162", Bf16)),
        "__half_raw" | "__nv_bfloat16_raw" => opaque(name, 2, 2),
        "__half2_raw" | "__nv_bfloat162_raw" => opaque(name, 4, 4),
        "wchar_t" if target.windows => Some(scalar(name, U16)),
        "wchar_t" => Some(scalar(name, if target.char_is_signed { I32 } else { U32 })),
        "char16_t" => Some(scalar(name, U16)),
        "char32_t" => Some(scalar(name, U32)),
        "byte" if name != qualified => Some(scalar(qualified, U8)),
        "cudaTextureObject_t" | "cudaSurfaceObject_t" | "CUtexObject" | "CUsurfObject" => {
            arithmetic("long long", true, target)
        }
        "CUdeviceptr" => arithmetic(if pointer == 8 { "long long" } else { "int" }, true, target),
        "cudaStream_t" | "cudaEvent_t" | "cudaArray_t" | "cudaGraphExec_t" => opaque(name, pointer, pointer),
        "cudaError_t" => opaque(name, 4, 4),
        "cuFloatComplex" | "cuComplex" | "cufftComplex" => cuda_vector("float2", target),
        "cuDoubleComplex" | "cufftDoubleComplex" => cuda_vector("double2", target),
        "cufftReal" => arithmetic("float", false, target),
        "cufftDoubleReal" => arithmetic("double", false, target),
        "curandState" | "curandState_t" | "curandStateXORWOW" | "curandStateXORWOW_t" => {
            opaque("curandStateXORWOW", 48, 8)
        }
        "curandStatePhilox4_32_10" | "curandStatePhilox4_32_10_t" => opaque("curandStatePhilox4_32_10", 64, 16),
        "curandStateMRG32k3a" | "curandStateMRG32k3a_t" => opaque("curandStateMRG32k3a", 48, 8),
        "curandStateSobol32" | "curandStateSobol32_t" => opaque("curandStateSobol32", 140, 4),
        "curandStateScrambledSobol32" | "curandStateScrambledSobol32_t" => {
            opaque("curandStateScrambledSobol32", 140, 4)
        }
        "curandStateSobol64" | "curandStateSobol64_t" => opaque("curandStateSobol64", 536, 8),
        "curandStateScrambledSobol64" | "curandStateScrambledSobol64_t" => {
            opaque("curandStateScrambledSobol64", 536, 8)
        }
        "curandStateMtgp32" | "curandStateMtgp32_t" if pointer == 8 => opaque("curandStateMtgp32", 4112, 8),
        "CUtensorMap" => opaque(name, 128, 128),
        "__int128_t" | "__uint128_t" => arithmetic("__int128", name == "__uint128_t", target),
        "dim3" => cuda_vector("uint3", target).map(|ty| ty.renamed(name.into())),
        "cudaExtent" | "cudaPos" | "cudaPitchedPtr" => cuda_geometry(name, target),
        _ => standard_integer(name, target).or_else(|| cuda_vector(name, target)).or_else(|| cuda_small_float(name)),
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
fn cuda_vector(name: &str, target: Target) -> Option<Arc<Type>> {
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
    let align = if lanes == 3 {
        scalar.size()
    } else if most == 32 {
        32
    } else {
        size.min(most)
    };
    Some(Type::new(
        name.into(),
        Some(Layout { size: size.next_multiple_of(align), align }),
        Shape::Vector(scalar, lanes),
    ))
}

/// The 8-, 6- and 4-bit floats, alone or in twos and fours: `__nv_fp8x2_e4m3`.
fn cuda_small_float(name: &str) -> Option<Arc<Type>> {
    let (form, format) = name.strip_prefix("__nv_fp")?.split_once('_')?;
    let size = match form {
        "8" | "6" | "4" | "4x2" => 1,
        "8x2" | "6x2" | "4x4" => 2,
        "8x4" | "6x4" => 4,
        _ => return None,
    };
    match format {
        "storage_t" => Some(scalar(name, integer_scalar(size, false))),
        "e4m3" | "e5m2" | "e8m0" | "e2m3" | "e3m2" | "e2m1" => opaque(name, size, size),
        _ => None,
    }
}

fn cuda_geometry(name: &str, target: Target) -> Option<Arc<Type>> {
    let size = standard_integer("size_t", target)?;
    let mut members = Vec::new();
    let names = match name {
        "cudaExtent" => ["width", "height", "depth"],
        "cudaPos" => ["x", "y", "z"],
        _ => {
            members.push(("ptr", Type::pointer(arithmetic("void", false, target)?, target.pointer_size)));
            ["pitch", "xsize", "ysize"]
        }
    };
    members.extend(names.map(|name| (name, size.clone())));
    Some(structure(name, &members, None, target))
}
