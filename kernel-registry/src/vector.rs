//! Vector types that several registries can share, with `Builder::vector_types("kernel_registry::vector")`.
//!
//! They have the fields and methods of the generated ones. `Float3` is OpenCL's, with room for a fourth lane, and
//! `CudaFloat3` is CUDA's.

macro_rules! vector {
    ($name:ident, $lane:ty, $count:literal, $align:literal, $($field:ident)+ $(; $padding:ident)?) => {
        #[doc = concat!($count, " lanes of `", stringify!($lane), "`, aligned to ", $align, " bytes.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($align))]
        #[allow(missing_docs, clippy::exhaustive_structs)]
        pub struct $name {
            $(pub $field: $lane,)+
            $(#[doc(hidden)] pub $padding: crate::data::Padding<{ size_of::<$lane>() }>,)?
        }

        impl $name {
            /// A vector with these lanes.
            #[allow(clippy::too_many_arguments)]
            pub const fn new($($field: $lane),+) -> Self {
                Self { $($field,)+ $($padding: crate::data::Padding::ZERO)? }
            }
        }

        impl From<[$lane; $count]> for $name {
            fn from([$($field),+]: [$lane; $count]) -> Self {
                Self::new($($field),+)
            }
        }

        impl From<$name> for [$lane; $count] {
            fn from(vector: $name) -> Self {
                [$(vector.$field),+]
            }
        }

        #[cfg(feature = "bytemuck")]
        crate::__private::pod!($name: [$lane; size_of::<$name>() / size_of::<$lane>()]);
        #[cfg(feature = "cudarc-0_19")]
        crate::__private::cudarc_0_19::device_repr!($name);
    };
}

/// Each lane with the alignments of one, two, four, eight and sixteen.
macro_rules! vectors {
    ($($lane:ty, [$a1:literal $a2:literal $a4:literal $a8:literal $a16:literal], $v2:ident $v3:ident $v4:ident $v8:ident $v16:ident $cuda3:ident;)*) => {$(
        vector!($v2, $lane, 2, $a2, x y);
        vector!($v3, $lane, 3, $a4, x y z; __padding);
        vector!($v4, $lane, 4, $a4, x y z w);
        vector!($v8, $lane, 8, $a8, s0 s1 s2 s3 s4 s5 s6 s7);
        vector!($v16, $lane, 16, $a16, s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf);
        vector!($cuda3, $lane, 3, $a1, x y z);

        #[cfg(feature = "ocl-0_19")]
        const _: () = {
            use crate::__private::opencl3_0_12::ocl_type;
            ocl_type!($v2, $v2, [$lane; 2]);
            ocl_type!($v3, $v3, [$lane; 3]);
            ocl_type!($v4, $v4, [$lane; 4]);
            ocl_type!($v8, $v8, [$lane; 8]);
            ocl_type!($v16, $v16, [$lane; 16]);
            ocl_type!($cuda3);
        };
    )*};
}

vectors! {
    i8, [1 2 4 8 16], Char2 Char3 Char4 Char8 Char16 CudaChar3;
    u8, [1 2 4 8 16], Uchar2 Uchar3 Uchar4 Uchar8 Uchar16 CudaUchar3;
    i16, [2 4 8 16 32], Short2 Short3 Short4 Short8 Short16 CudaShort3;
    u16, [2 4 8 16 32], Ushort2 Ushort3 Ushort4 Ushort8 Ushort16 CudaUshort3;
    i32, [4 8 16 32 64], Int2 Int3 Int4 Int8 Int16 CudaInt3;
    u32, [4 8 16 32 64], Uint2 Uint3 Uint4 Uint8 Uint16 CudaUint3;
    i64, [8 16 32 64 128], Long2 Long3 Long4 Long8 Long16 CudaLong3;
    u64, [8 16 32 64 128], Ulong2 Ulong3 Ulong4 Ulong8 Ulong16 CudaUlong3;
    f32, [4 8 16 32 64], Float2 Float3 Float4 Float8 Float16 CudaFloat3;
    f64, [8 16 32 64 128], Double2 Double3 Double4 Double8 Double16 CudaDouble3;
}
