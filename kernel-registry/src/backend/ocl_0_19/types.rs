//! What makes a generated type an element of `ocl`'s buffers, and lets `ocl`'s vectors pass for the generated ones.

/// Takes a generated type and, if it is a vector that `ocl` has too, the name of that and the array of its lanes.
#[doc(hidden)]
#[macro_export]
macro_rules! __ocl_type {
    // The `Uint8` of `ocl` has lanes of `i8`, by mistake.
    ($name:ty, Uint8, $lanes:ty) => {
        $crate::__ocl_type!($name);
    };
    ($name:ty $(, $vector:ident, $lanes:ty)?) => {
        // SAFETY: it is `repr(C)` with the device's layout, and any bytes are a valid value of it.
        unsafe impl $crate::opencl::ocl::OclPrm for $name {}
        $(
            impl $crate::opencl::Elements<$name> for $crate::opencl::ocl::Buffer<$crate::opencl::ocl::prm::$vector> {}

            const _: () =
                ::core::assert!(::core::mem::size_of::<$name>() == ::core::mem::size_of::<$crate::opencl::ocl::prm::$vector>());

            impl ::core::convert::From<$crate::opencl::ocl::prm::$vector> for $name {
                fn from(vector: $crate::opencl::ocl::prm::$vector) -> Self {
                    <$lanes>::from(vector).into()
                }
            }

            impl ::core::convert::From<$name> for $crate::opencl::ocl::prm::$vector {
                fn from(vector: $name) -> Self {
                    <$lanes>::from(vector).into()
                }
            }
        )?
    };
}

__ocl_type!(crate::data::Half);
