//! The names of enum variants in the generator's JSON. They are spelled out, so that renaming a variant changes none.

use crate::pipeline::Input;
use crate::spirv::Descriptor;
use crate::{Access, AddressSpace, ArgKind, Language, ReadMode, Scalar};

pub trait Word {
    fn word(self) -> &'static str;
}

macro_rules! words {
    ($($ty:ty { $($variant:ident: $word:literal),+ })+) => {$(
        impl Word for $ty {
            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $word,)+
                }
            }
        }
    )+};
}

words! {
    Access { ReadOnly: "read_only", WriteOnly: "write_only", ReadWrite: "read_write" }
    AddressSpace { Global: "global", Constant: "constant", Local: "local", Private: "private", Generic: "generic" }
    ArgKind { Value: "value", Pointer: "pointer", Image: "image", Sampler: "sampler", Pipe: "pipe" }
    Descriptor {
        Sampler: "sampler", CombinedImageSampler: "combined_image_sampler", SampledImage: "sampled_image",
        StorageImage: "storage_image", UniformTexelBuffer: "uniform_texel_buffer",
        StorageTexelBuffer: "storage_texel_buffer", UniformBuffer: "uniform_buffer", StorageBuffer: "storage_buffer",
        InputAttachment: "input_attachment", AccelerationStructure: "acceleration_structure"
    }
    Input { Argument: "argument", Scratch: "scratch", Counter: "counter", Constant: "constant" }
    Language { OpenCl: "opencl", Cuda: "cuda", Ptx: "ptx", SpirV: "spirv", Glsl: "glsl", Wgsl: "wgsl" }
    ReadMode { ElementType: "element_type", NormalizedFloat: "normalized_float" }
    Scalar {
        Bool: "bool", I8: "i8", U8: "u8", I16: "i16", U16: "u16", I32: "i32", U32: "u32", I64: "i64", U64: "u64",
        I128: "i128", U128: "u128", F16: "f16", Bf16: "bf16", F32: "f32", F64: "f64"
    }
}
