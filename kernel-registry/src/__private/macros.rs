//! The `unsafe` that generated code needs, in macros so that it can live in a crate that forbids it.

/// For a type whose fields, listed here, cover all its bytes.
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    ($name:ty: $($field:ty),*) => {
        // SAFETY: every field can be zero.
        unsafe impl $crate::__private::bytemuck::Zeroable for $name where $($field: $crate::__private::bytemuck::Pod),* {}
        // SAFETY: the type is `repr(C)`, every field is `Pod`, and the assertion rules out padding between them.
        unsafe impl $crate::__private::bytemuck::Pod for $name where $($field: $crate::__private::bytemuck::Pod),* {}
        const _: () = ::core::assert!(::core::mem::size_of::<$name>() == 0 $(+ ::core::mem::size_of::<$field>())*);
    };
}

/// Refuses a mapped type that cannot hold any bytes. The compiler validates each constant, and an enum, a `bool`, a
/// `char`, a `NonZero` or a reference fails for one of these patterns.
#[doc(hidden)]
#[macro_export]
macro_rules! __any_bytes {
    ($ty:ty) => {
        const _: [$ty; 3] = {
            const SIZE: usize = ::core::mem::size_of::<$ty>();
            // SAFETY: it is only evaluated at compile time, where an invalid value is an error.
            unsafe { ::core::mem::transmute::<[[u8; SIZE]; 3], [$ty; 3]>([[0; SIZE], [0xff; SIZE], [0x5a; SIZE]]) }
        };
    };
}

/// `Default` for a generated type. Arrays of more than 32 elements keep it from being derived.
#[doc(hidden)]
#[macro_export]
macro_rules! __zero_default {
    ($name:ty) => {
        impl ::core::default::Default for $name {
            fn default() -> Self {
                // SAFETY: any bytes are a valid value of a generated type, and of a type that is mapped into one.
                unsafe { ::core::mem::zeroed() }
            }
        }
    };
}

/// The methods for one member of a union, which is a struct of `bytes` so that none of them is ever uninitialised.
#[doc(hidden)]
#[macro_export]
macro_rules! __union_member {
    ($get:ident, $set:ident, $from:ident: $ty:ty) => {
        /// The bytes, read as this member.
        #[must_use]
        pub fn $get(&self) -> $ty {
            let bytes = &self.bytes[..::core::mem::size_of::<$ty>()];
            // SAFETY: the slice has the member's size, and any bytes are a valid value of it.
            unsafe { bytes.as_ptr().cast::<$ty>().read_unaligned() }
        }

        /// Overwrites the bytes of this member.
        pub fn $set(&mut self, value: $ty) {
            let bytes = &mut self.bytes[..::core::mem::size_of::<$ty>()];
            // SAFETY: the slice has the member's size, and the member has no uninitialised bytes.
            unsafe { bytes.as_mut_ptr().cast::<$ty>().write_unaligned(value) }
        }

        /// A union with this member set, and its other bytes zero.
        #[must_use]
        pub fn $from(value: $ty) -> Self {
            let mut union = <Self as ::core::default::Default>::default();
            union.$set(value);
            union
        }
    };
}

/// The traits of the `Launcher<S>` that a back end's macro has declared.
#[doc(hidden)]
#[macro_export]
macro_rules! __launcher_traits {
    ($back_end:ident) => {
        impl<S: $back_end::Signature> $back_end::FromProgram for Launcher<S> {
            fn module() -> &'static $crate::Module {
                $back_end::kernel_of::<S>().module()
            }

            fn from_program(program: &$back_end::Program) -> ::core::result::Result<Self, $back_end::Error> {
                Self::new(program)
            }
        }

        impl<S> ::core::fmt::Debug for Launcher<S> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

/// Makes a method public and, unless the build script trusts the contracts, `unsafe`.
#[doc(hidden)]
#[macro_export]
macro_rules! __run_method {
    (Trusted $(#[$doc:meta])* fn $($rest:tt)*) => {
        $(#[$doc])*
        pub fn $($rest)*
    };
    (Checked $(#[$doc:meta])* fn $($rest:tt)*) => {
        $(#[$doc])*
        ///
        /// # Safety
        ///
        /// The kernel must keep its contract, as `Builder::trust_contracts` describes it.
        pub unsafe fn $($rest)*
    };
}

/// The `run` of a chain, or a method of a class.
#[doc(hidden)]
#[macro_export]
macro_rules! __waiting_method {
    ($(#[$doc:meta])* fn $name:ident [$($generics:tt)*] ($($parameters:tt)*) -> $error:ty { $($body:tt)* }) => {
        $(#[$doc])*
        ///
        /// It returns when the device is done.
        ///
        /// # Safety
        ///
        /// As for a launch: the function must stay inside the memory and the containers that it is given, and nothing
        /// may race with it. No thread may read what another writes in the same loop or pipeline.
        pub unsafe fn $name<$($generics)*>($($parameters)*) -> ::core::result::Result<(), $error> {
            // SAFETY: the generator lists the function's arguments and plain members, and the caller vouches for the rest.
            unsafe { $($body)* }
        }
    };
    ($trust:ident $(#[$doc:meta])* fn $name:ident [$($generics:tt)*] ($($parameters:tt)*) -> $error:ty { $($body:tt)* }) => {
        $crate::__private::run_method! { $trust
            $(#[$doc])*
            ///
            /// It returns when the device is done.
            fn $name<$($generics)*>($($parameters)*) -> ::core::result::Result<(), $error> {
                // SAFETY: the generator lists the function's arguments, and the build script or the caller vouches for the contract.
                unsafe { $($body)* }
            }
        }
    };
}

/// The body of a class's `new`.
#[doc(hidden)]
#[macro_export]
macro_rules! __constructor {
    ($back_end:ident, $program:expr, $queue:expr, $class:expr, $object:ident, [$($data:ident)?], [$($container:ident),*]) => {{
        let object = $crate::__private::Object::new($program, $queue, $class)?;
        // SAFETY: generated and mapped types are plain data, and these are the class's members in their order.
        unsafe {
            let mut this =
                Self { $($data: ::core::mem::zeroed(),)? $($container: $back_end::empty_vector(),)* $object: object };
            let containers = &mut [$($back_end::storage(&mut this.$container)),*];
            #[allow(unused_variables)]
            let data = &mut ();
            $(let data = &mut this.$data;)?
            this.$object.construct($queue, $crate::__private::Members::new(data, containers))?;
            ::core::result::Result::Ok(this)
        }
    }};
}

/// Stands in for the macro of a feature that is off.
#[doc(hidden)]
#[macro_export]
macro_rules! __nothing {
    ($($anything:tt)*) => {};
}
