//! The leaf enums, shared by the generator and by generated code.

/// The language of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// OpenCL C.
    OpenCl,
    /// CUDA C++.
    Cuda,
    /// NVIDIA's PTX, in a file without a source beside it.
    Ptx,
    /// A SPIR-V binary.
    SpirV,
    /// A GLSL compute shader, with the SPIR-V that it was compiled to.
    Glsl,
    /// WGSL.
    Wgsl,
}

/// Where a pointer points, or where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressSpace {
    /// Device memory: OpenCL's `global`, and CUDA's `__device__` variables and pointer arguments.
    Global,
    /// Read-only memory: `constant` or `__constant__`.
    Constant,
    /// Memory shared by a work-group: `local` or `__shared__`.
    Local,
    /// Memory of one work-item.
    Private,
    /// OpenCL 2's generic address space.
    Generic,
}

/// What a kernel may do with an image or a pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// `read_only`, the default.
    ReadOnly,
    /// `write_only`.
    WriteOnly,
    /// `read_write`.
    ReadWrite,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArgKind {
    /// By value. An argument of unknown type has this kind too, and no size.
    Value,
    /// As a pointer to a buffer or to local memory.
    Pointer,
    /// As an image object.
    Image,
    /// As a sampler object.
    Sampler,
    /// As an OpenCL 2 pipe object.
    Pipe,
}

/// The form of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// `void`.
    Void,
    /// A number or a `bool`.
    Scalar,
    /// A built-in vector such as `float4`.
    Vector,
    /// A pointer.
    Pointer,
    /// An array.
    Array,
    /// A struct or class.
    Struct,
    /// A union.
    Union,
    /// An enumeration.
    Enum,
    /// One of OpenCL's image types.
    Image,
    /// `sampler_t`.
    Sampler,
    /// A type whose inside is not described: a handle, a function, or a struct that is declared and never defined.
    Opaque,
    /// A name that the sources do not define, such as one that arrives as a `-D` option at run time.
    Unknown,
}

/// A number type, by its size on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// `bool`, one byte.
    Bool,
    /// A signed 8-bit integer.
    I8,
    /// An unsigned 8-bit integer.
    U8,
    /// A signed 16-bit integer.
    I16,
    /// An unsigned 16-bit integer.
    U16,
    /// A signed 32-bit integer.
    I32,
    /// An unsigned 32-bit integer.
    U32,
    /// A signed 64-bit integer.
    I64,
    /// An unsigned 64-bit integer.
    U64,
    /// A signed 128-bit integer.
    I128,
    /// An unsigned 128-bit integer.
    U128,
    /// `half` or `__half`.
    F16,
    /// `__nv_bfloat16`.
    Bf16,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

impl Scalar {
    /// The size in bytes, which is also the alignment.
    pub const fn size(self) -> u64 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
            Self::I128 | Self::U128 => 16,
        }
    }
}

/// What a fetch from a CUDA texture reference returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadMode {
    /// The stored value: `cudaReadModeElementType`.
    ElementType,
    /// An integer scaled to a float in `[0, 1]` or `[-1, 1]`: `cudaReadModeNormalizedFloat`.
    NormalizedFloat,
}
